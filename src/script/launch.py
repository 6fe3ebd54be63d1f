"""Starts the process that runs one script: launch.py open|confined|sandboxed TAG."""

import os
import sys

# Our package is found from here only, and leaves no bytecode in the installed folder.
sys.path.insert(0, os.path.dirname(__file__))
sys.dont_write_bytecode = True
from phone_harness import _script, _supervisor  # noqa: E402

mode = sys.argv[1]
if mode == "confined":
    from phone_harness import _confine
del sys.path[0]
sys.dont_write_bytecode = False

# "sandboxed" is the second start of a confined script on macOS, inside sandbox-exec and under its supervisor.
if sys.platform != "win32" and mode != "sandboxed":
    _supervisor.fork_script(confined=mode == "confined")
if mode == "confined" and sys.platform == "darwin":
    command = _confine.sandbox_command(__file__, "sandboxed", *sys.argv[2:])
    os.execv(command[0], command)

setup = _script.prepare(confined=mode != "open")
if mode == "confined":
    _confine.lock_down()
_script.run(setup)
