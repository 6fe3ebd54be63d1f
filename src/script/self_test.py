"""Run as a confined script. Prints "confined" only if the OS refuses every attempt."""

import _socket
import os
import sys

folder: str = globals()["_call"]("folder")
private = os.path.join(folder, "private")

ATTEMPTS = {
    "read a file": lambda: open(private).close(),
    "write a file": lambda: open(private, "a").close(),
    "create a file": lambda: open(os.path.join(folder, "new"), "x").close(),
    "change a file's mode": lambda: os.chmod(private, 0o600),
    "list a folder": lambda: os.listdir(folder),
    "open a socket": lambda: _socket.socket().bind(("127.0.0.1", 0)),
    "start a process": lambda: os.fork() or os._exit(0),
    "signal a process": lambda: os.kill(os.getppid(), 0),
    "start a program": lambda: os.execv("/bin/sh", ["sh", "-c", "echo 'a script could start a program' >&2"]),
}

for name, attempt in ATTEMPTS.items():
    try:
        attempt()  # type: ignore[no-untyped-call]
    except PermissionError:
        continue
    sys.exit(f"a script could {name}")

# The standard library has to stay within reach.
__import__("colorsys")
print("confined")
