"""Stays above the script, to stop all that it started when it ends or when the host lets go of the lifeline."""

import _signal  # type: ignore[import-not-found]  # `signal` would load `enum`, which takes milliseconds.
import _thread
import os
import sys
import time

LIFELINE = 4
SIGKILL = 9
PR_SET_CHILD_SUBREAPER = 36


def fork_script(confined: bool) -> None:
    """Returns in the script's process only."""
    # A confined script has no descendants to lose sight of.
    sees_all = confined or become_subreaper()
    # A signal that the script sends to its own group must not end the supervisor.
    mask = _signal.pthread_sigmask(_signal.SIG_BLOCK, range(1, 32))
    script = os.fork()
    if script == 0:
        _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)
        os.closerange(LIFELINE, 256)
        return

    os.closerange(1, LIFELINE)
    code = wait_for(script)
    report(code, alone=sees_all and not has_children())
    if not sees_all:
        # The host stops the rest. Should the host die first, the group is all that can be found from here.
        wait_for_host()
        os.killpg(0, SIGKILL)
    while has_children():
        kill_descendants()
        time.sleep(0.002)
    os._exit(0)


def become_subreaper() -> bool:
    """Has orphans handed to this process in place of init."""
    if sys.platform != "linux":
        return False
    try:
        import ctypes
    except ImportError:  # A Python built without libffi.
        return False
    return bool(ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)


def wait_for(script: int) -> int:
    """The script's exit code, as a shell would give it."""
    running = True

    def kill_when_host_lets_go() -> None:
        wait_for_host()
        if running:
            kill(script)

    _thread.start_new_thread(kill_when_host_lets_go, ())
    while running:
        pid, status = os.wait()
        running = pid != script
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


def wait_for_host() -> None:
    try:
        os.read(LIFELINE, 1)
    except OSError:
        pass


def report(code: int, alone: bool) -> None:
    try:
        os.write(LIFELINE, b"%d alone" % code if alone else b"%d" % code)
    except OSError:  # The host has died.
        pass


def has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def kill_descendants() -> None:
    """One pass over /proc. A process that it misses becomes our child, and is found by the next."""
    tree = {os.getpid()}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        try:
            with open(f"/proc/{pid}/stat", "rb", buffering=0) as stat:
                parent = int(stat.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue
        if parent in tree:
            tree.add(pid)
            kill(pid)


def kill(pid: int) -> None:
    try:
        os.kill(pid, SIGKILL)
    except OSError:  # Gone already, or now another user's.
        pass
