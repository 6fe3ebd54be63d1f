"""Runs a program with the package's macOS calls, and only those, replaced. They are logged to MAC_LOG."""

import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
import types
from pathlib import Path

from phone_harness import transport

WINDOW = {"x": 700.0, "y": 80.0, "w": 320.0, "h": 700.0, "id": 42}


def log(*call):
    with open(os.environ["MAC_LOG"], "a") as file:
        print(json.dumps(call), file=file)


def capture(path=None):
    path = Path(path or Path(tempfile.gettempdir(), "phone-harness", "background.png"))
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"pixels")
    return str(path), WINDOW


def tap(x, y):
    print('{"result": "stray"}', flush=True)
    subprocess.run(["cat"], check=True)
    log("tap", x, y)


def press(combo):
    log("down", combo)
    try:
        if combo == "cmd+z":
            time.sleep(600)
    finally:
        log("up", combo)


print("noise before the server starts", end="", flush=True)
log("telemetry", os.environ["PHONE_HARNESS_TELEMETRY"])
transport.sys = types.SimpleNamespace(platform="darwin")
sys.modules["phone_harness.ocr"] = types.SimpleNamespace(
    recognize=lambda path, window: [{"text": "Notes", "confidence": 0.5, "x": 760.5, "y": 200, "w": 40, "h": 12}]
)
sys.modules["phone_harness.background"] = types.SimpleNamespace(
    ax_session_hint=lambda: "ready",
    find_window=lambda: WINDOW,
    focus_probe=lambda: (False, 3),
    interruption=lambda before, after: {"raised": before != after, "stole_focus": False},
    type_text=lambda text, delay=0, keystrokes=False: log("type", text),
    capture=capture,
    tap=tap,
    press=press,
)
import phone_harness.config  # noqa: E402, F401  (reads the workspace's .env)

log("workspace", os.environ.get("FROM_WORKSPACE"))
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
