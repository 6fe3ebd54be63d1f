"""Helper calls to the host: one JSON line out, one back."""

from __future__ import annotations

import _json  # The C half of `json`. The other half loads `re`, which takes as long as starting Python.
import _thread
import builtins
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FD = 3


class Unsupported(RuntimeError):
    """This phone cannot do that, and trying again will not help."""

    __module__ = "builtins"  # Tracebacks then show the bare name.


class TimeoutError(builtins.TimeoutError, RuntimeError):
    """Scripts that catch RuntimeError for any failure of the phone catch this too."""

    __module__ = "builtins"


ERRORS = {**vars(builtins), "Unsupported": Unsupported, "TimeoutError": TimeoutError}


class Pipe:
    def __init__(self) -> None:
        os.set_inheritable(FD, False)
        self._reader = open(FD, "rb", closefd=False)
        self._lock = _thread.allocate_lock()
        self._owner = os.getpid()
        self._last_id = 0
        self.setup = self.receive()

    def receive(self) -> Any:
        line = self._reader.readline()
        if not line:  # The host does not need this process after all.
            os._exit(0)
        return decode(line)

    def call(self, name: str, /, **args: object) -> Any:
        if os.getpid() != self._owner:
            raise RuntimeError("Helpers work only in the script's own process. Use threads in place of a fork.")
        with self._lock:
            self._last_id += 1
            request = encode({"id": self._last_id, "name": name, "args": args})
            if len(request) > (limit := self.setup["callLimit"]):
                raise ValueError(f"This call is {len(request)} bytes, and the limit is {limit}. Send less at a time.")
            reply = self._exchange(request)
        if "error" in reply:
            raise ERRORS[reply["error"]](reply["message"])
        return reply["result"]

    def _exchange(self, request: bytes) -> Any:
        # A signal handler's exception can cut a call short. The first line feed ends what it left of its request,
        # and the id keeps its late reply from being taken for this one.
        unsent = b"\n" + request + b"\n"
        while unsent:
            unsent = unsent[os.write(FD, unsent) :]
        for line in self._reader:
            if line.startswith(b'{"id":%d,' % self._last_id):
                return decode(line)
        raise RuntimeError("Phone Harness has stopped.")


def encode(value: object) -> bytes:
    # Paths become strings. NaN and infinity, which JSON lacks, raise ValueError.
    encoder = _json.make_encoder({}, as_text, _json.encode_basestring_ascii, None, ":", ",", False, False, False)
    return "".join(encoder(value, 0)).encode()


def as_text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    raise TypeError(f"A helper cannot take a value of type {type(value).__name__}.")


class Decoding:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def decode(line: bytes) -> Any:
    return _json.make_scanner(Decoding)(line.decode(), 0)[0]  # type: ignore[arg-type]
