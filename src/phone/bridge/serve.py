"""Serves one phone's ops from the Phone Harness package: a JSON request per line in, a JSON reply per line out.

The first request names the phone. Ops run on the main thread, whose run loop iPhone Mirroring needs.
"""

from __future__ import annotations

import _thread
import base64
import json
import os
import queue
import shutil
import signal
import sys
import tempfile
import threading
import time
import urllib.error
from pathlib import Path
from typing import IO, Any

UNWIND_SECONDS = 1.0
REFUSAL_STATUSES = (401, 403, 404, 409)


def main(scratch: Path) -> None:
    # Every capture that the package takes lands in this private folder.
    tempfile.tempdir = str(scratch)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    incoming, replies = take_standard_streams()
    requests: queue.Queue[str] = queue.Queue()
    threading.Thread(target=read_requests, args=(incoming, requests, scratch), daemon=True).start()
    print("\nserving", file=replies, flush=True)

    phone = None
    while True:
        request = json.loads(requests.get())
        try:
            if phone is None:
                phone = connect(request["target"])
                result = [op for op in request["ops"] if phone.supports(op)]
            else:
                result = perform(phone, request["op"], request["args"], scratch)
            reply = json.dumps({"result": result}, allow_nan=False)
        except Exception as error:
            reply = json.dumps({"error": describe(error)})
        for capture in scratch.rglob("*.png"):
            capture.unlink()
        print(reply, file=replies, flush=True)


def take_standard_streams() -> tuple[IO[str], IO[str]]:
    """Moves both pipes to private descriptors, out of reach of a stray print or a subprocess."""
    incoming = open(os.dup(0), encoding="utf-8")
    replies = open(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, replies


def read_requests(incoming: IO[str], requests: queue.Queue[str], scratch: Path) -> None:
    """The end of input means that the parent wants us gone, or has died."""
    try:
        for line in incoming:
            requests.put(line)
    finally:
        # An interrupt, unlike a kill, lets the package lift the modifier keys that it holds down.
        if sys.platform == "win32":
            _thread.interrupt_main()
        else:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        time.sleep(UNWIND_SECONDS)
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)


def connect(target: dict[str, str]) -> Any:
    """The target is always explicit: left to choose, the package could pick a phone that nobody approved."""
    from phone_harness import remote, transport  # type: ignore[import-not-found]

    if "url" in target:
        return remote.Remote(target["url"], target["token"])
    return transport.connect(**target)


def perform(phone: Any, op: str, args: dict[str, Any], scratch: Path) -> Any:
    if op != "screen.capture":
        return phone.send(op, **args)
    path, bounds = phone.send(op, path=str(scratch / "capture.png"))
    return {"png": base64.b64encode(Path(path).read_bytes()).decode(), "bounds": bounds}


def describe(error: Exception) -> dict[str, Any]:
    """`refused` is true only when the op is known not to have started."""
    kind = type(error).__name__
    cause = error.__context__
    if isinstance(cause, urllib.error.HTTPError):
        refused = cause.code in REFUSAL_STATUSES
    else:
        # urllib raises URLError only until the request is out.
        refused = isinstance(cause, urllib.error.URLError)
    refused = refused or kind in ("Unsupported", "ValueError", "TypeError")
    return {"type": kind, "message": str(error) or kind, "refused": refused}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    try:
        main(folder)
    except KeyboardInterrupt:
        pass
    finally:
        shutil.rmtree(folder, ignore_errors=True)
