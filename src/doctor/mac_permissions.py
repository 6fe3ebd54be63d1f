"""Prints which app macOS holds responsible for this process, and what that app has been granted."""

import ctypes
import json
import os

FRAMEWORKS = "/System/Library/Frameworks"


def responsible_program() -> str:
    system = ctypes.CDLL(None)
    path = ctypes.create_string_buffer(4096)
    system.proc_pidpath(system.responsibility_get_pid_responsible_for_pid(os.getpid()), path, len(path))
    return os.fsdecode(path.value)


def granted(framework: str, question: str) -> bool:
    ask = ctypes.CDLL(f"{FRAMEWORKS}/{framework}.framework/{framework}")[question]
    ask.restype = ctypes.c_bool
    return bool(ask())


answers = {
    "program": responsible_program(),
    "accessibility": granted("ApplicationServices", "AXIsProcessTrusted"),
    "screenRecording": granted("CoreGraphics", "CGPreflightScreenCaptureAccess"),
}
print(json.dumps(answers))
