"""Limits which system calls a process can make. See seccomp(2)."""

from __future__ import annotations

import _struct  # type: ignore[import-not-found, unused-ignore]
import errno
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Each pair holds the number on x86-64 and on arm64.
MACHINES = ("x86_64", "aarch64")
AUDIT_ARCH = (0xC000003E, 0xC00000B7)
ALLOWED = {
    # Open files and pipes
    "read": (0, 63),
    "write": (1, 64),
    "readv": (19, 65),
    "writev": (20, 66),
    "pread64": (17, 67),
    "lseek": (8, 62),
    "close": (3, 57),
    "dup": (32, 23),
    "dup2": (33, None),
    "dup3": (292, 24),
    "getdents64": (217, 61),
    "poll": (7, None),
    "ppoll": (271, 73),
    "select": (23, None),
    "pselect6": (270, 72),
    # Facts about paths
    "stat": (4, None),
    "fstat": (5, 80),
    "lstat": (6, None),
    "newfstatat": (262, 79),
    "statx": (332, 291),
    "readlink": (89, None),
    "readlinkat": (267, 78),
    "getcwd": (79, 17),
    # Memory
    "brk": (12, 214),
    "mmap": (9, 222),
    "mprotect": (10, 226),
    "mremap": (25, 216),
    "munmap": (11, 215),
    "madvise": (28, 233),
    # Time
    "time": (201, None),
    "gettimeofday": (96, 169),
    "clock_gettime": (228, 113),
    "clock_getres": (229, 114),
    "nanosleep": (35, 101),
    "clock_nanosleep": (230, 115),
    "alarm": (37, None),
    "setitimer": (38, 103),
    "times": (100, 153),
    "getrusage": (98, 165),
    # Its own signals and threads
    "rt_sigaction": (13, 134),
    "rt_sigprocmask": (14, 135),
    "rt_sigreturn": (15, 139),
    "sigaltstack": (131, 132),
    "restart_syscall": (219, 128),
    "futex": (202, 98),
    "set_robust_list": (273, 99),
    "rseq": (334, 293),
    "sched_yield": (24, 124),
    "sched_getaffinity": (204, 123),
    "exit": (60, 93),
    "exit_group": (231, 94),
    # Facts about itself
    "getpid": (39, 172),
    "getppid": (110, 173),
    "gettid": (186, 178),
    "getuid": (102, 174),
    "geteuid": (107, 175),
    "getgid": (104, 176),
    "getegid": (108, 177),
    "uname": (63, 160),
    "getrandom": (318, 278),
}
OPEN, OPENAT, FCNTL, CLONE, CLONE3 = (2, None), (257, 56), (72, 25), (56, 220), (435, 435)

PR_SET_SECCOMP, MODE_FILTER = 22, 2
LOAD, IF_EQUAL, IF_ABOVE, IF_ANY_BIT, RETURN = 0x20, 0x15, 0x25, 0x45, 0x06
NUMBER_AT, ARCH_AT, ARGUMENTS_AT = 0, 4, 16
ALLOW, FAIL = 0x7FFF0000, 0x00050000
# Python raises PermissionError for this, and falls back from ioctl to fcntl, which it does not for EPERM.
REFUSE = FAIL | errno.EACCES
CLONE_THREAD = 0x10000
F_SETFL, F_DUPFD_CLOEXEC = 4, 1030


def restrict(call: Callable[..., int]) -> None:
    import ctypes

    machine = os.uname().machine
    if machine not in MACHINES or sys.maxsize < 2**32:
        raise OSError("confinement needs a 64-bit Python on x86-64 or arm64")
    program = build_filter(MACHINES.index(machine))
    instructions = ctypes.create_string_buffer(b"".join(program))
    call("prctl", PR_SET_SECCOMP, MODE_FILTER, _struct.pack("HP", len(program), ctypes.addressof(instructions)), 0, 0)


def build_filter(machine: int) -> list[bytes]:
    allow, refuse = op(RETURN, ALLOW), op(RETURN, REFUSE)

    def on(numbers: tuple[int, int | None], *body: bytes) -> list[bytes]:
        number = numbers[machine]
        return [] if number is None else [op(IF_EQUAL, number, 0, len(body)), *body]

    def argument(index: int) -> bytes:
        return op(LOAD, ARGUMENTS_AT + 8 * index)

    # Landlock before version 3 does not stop an open from truncating.
    read_only = op(IF_ANY_BIT, os.O_ACCMODE | os.O_CREAT | os.O_TRUNC, 1, 0), allow, refuse
    return [
        *(op(LOAD, ARCH_AT), op(IF_EQUAL, AUDIT_ARCH[machine], 1, 0), refuse, op(LOAD, NUMBER_AT)),
        *(instruction for numbers in ALLOWED.values() for instruction in on(numbers, allow)),
        *on(OPEN, argument(1), *read_only),
        *on(OPENAT, argument(2), *read_only),
        # The higher commands take locks, or have signals sent to other processes.
        *on(FCNTL, argument(1), op(IF_EQUAL, F_DUPFD_CLOEXEC, 1, 0), op(IF_ABOVE, F_SETFL, 1, 0), allow, refuse),
        # Threads, but no processes. A filter cannot see the flags of clone3, so libc is made to fall back on clone.
        *on(CLONE, argument(0), op(IF_ANY_BIT, CLONE_THREAD, 0, 1), allow, refuse),
        *on(CLONE3, op(RETURN, FAIL | errno.ENOSYS)),
        refuse,
    ]


def op(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return bytes(_struct.pack("=HBBI", code, skip_if_true, skip_if_false, value))
