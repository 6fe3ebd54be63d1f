"""Locks a script's process down. It can then read Python's library and the system's, and little else."""

import os
import sys

from . import _landlock, _seccomp

LINUX_PATHS = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/etc/localtime", "/usr/share/zoneinfo"]
MACOS_PATHS = ["/usr/lib", "/System/Library", "/System/Volumes/Preboot/Cryptexes", "/var/db/timezone", "/dev/urandom"]
STANDARD_LIBRARY = os.path.realpath(os.path.dirname(os.__file__))
PR_SET_NO_NEW_PRIVS = 38


def lock_down() -> None:
    """Linux. Raises unless both locks hold, and there is no way back."""
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)

    def call(function: str, *args: object) -> int:
        words = [ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args]
        result: int = libc[function](*words)
        if result < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return result

    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _landlock.restrict(call, readable=readable_paths(LINUX_PATHS), listable=STANDARD_LIBRARY)
    _seccomp.restrict(call)


def sandbox_command(launcher: str, *args: str) -> list[str]:
    """macOS. The command that starts the launcher again inside sandbox-exec."""
    python = os.path.realpath(sys.executable)
    launcher = os.path.realpath(launcher)
    # A framework build's python hands over to an app bundle, and its library has no file extension.
    programs = [python, os.path.realpath(f"{sys.base_prefix}/Resources/Python.app")]
    framework = [f"{sys.base_prefix}/Python", f"{sys.base_prefix}/Python3"]
    readable = readable_paths([*MACOS_PATHS, *programs, *filter(os.path.isfile, framework), os.path.dirname(launcher)])

    def each(kind: str, paths: list[str]) -> str:
        quoted = (path.replace("\\", "\\\\").replace('"', '\\"') for path in paths)
        return " ".join(f'({kind} "{path}")' for path in quoted)

    profile = f"""(version 1)
        (deny default)
        (allow file-read-metadata)
        (allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os") (sysctl-name "kern.version")
            (sysctl-name "kern.hostname") (sysctl-name "kern.usrstack64"))
        (deny process-info*)
        (allow process-info* (target self))
        (allow process-exec {each("subpath", programs)})
        (allow file-read* {each("literal", ["/", STANDARD_LIBRARY])} {each("subpath", readable)} (regex #"\\.dylib$"))
    """
    return ["/usr/bin/sandbox-exec", "-p", profile, python, "-I", "-S", "-u", "-X", "utf8", launcher, *args]


def readable_paths(system_paths: list[str]) -> list[str]:
    """Never a whole prefix: Python may be installed in the home folder, with the user's files beside it."""
    modules = [f"{STANDARD_LIBRARY}/{name}" for name in os.listdir(STANDARD_LIBRARY) if name != "site-packages"]
    extensions = [path for path in sys.path if path.endswith(("lib-dynload", ".zip"))]
    folders = filter(os.path.isdir, [f"{sys.base_prefix}/lib", "/usr/local/lib"])
    libraries = [f"{folder}/{name}" for folder in folders for name in os.listdir(folder) if is_library(name)]

    home = os.path.join(os.path.realpath(os.path.expanduser("~")), "")
    if home.startswith(f"{STANDARD_LIBRARY}/"):
        raise OSError("Python's standard library is not in a folder of its own")
    # Most modules are plain files, and resolving them all would take milliseconds.
    paths = [*system_paths, *modules, *extensions, *libraries]
    resolved = (path if path.endswith(".py") else os.path.realpath(path) for path in paths)
    return [path for path in resolved if not home.startswith(os.path.join(path, ""))]


def is_library(name: str) -> bool:
    return name.startswith("lib") and (name.endswith(".so") or ".so." in name)
