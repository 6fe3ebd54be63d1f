"""Limits which files a process can open. See landlock(7)."""

from __future__ import annotations

import _struct  # type: ignore[import-not-found, unused-ignore]
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION = 1
RULE_PATH_BENEATH = 1
READ_FILE, READ_DIR = 1 << 2, 1 << 3
# How many file rights each version knows. Later ones know at least 16.
RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}


def restrict(call: Callable[..., int], readable: list[str], listable: str) -> None:
    try:
        version = call("syscall", CREATE_RULESET, None, 0, ASK_VERSION)
    except OSError as error:
        raise OSError(f"Landlock is not enabled in this kernel ({error.strerror})") from None
    every_right = (1 << RIGHTS_BY_VERSION.get(version, 16)) - 1
    ruleset = call("syscall", CREATE_RULESET, _struct.pack("=Q", every_right), 8, 0)

    def allow(path: str, rights: int) -> None:
        try:
            fd = os.open(path, os.O_PATH)
        except OSError:  # Not on this machine.
            return
        call("syscall", ADD_RULE, ruleset, RULE_PATH_BENEATH, _struct.pack("=Qi", rights, fd), 0)
        os.close(fd)

    allow(listable, READ_DIR)
    for path in readable:
        allow(path, READ_FILE | READ_DIR if os.path.isdir(path) else READ_FILE)
    call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
