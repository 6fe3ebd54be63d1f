"""Code that has a file name but no file, and tracebacks that show only such code and what it imported."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from traceback import TracebackException
    from types import CodeType, ModuleType


class Source:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    def compile(self) -> CodeType:
        try:
            return compile(self.text, self.name, "exec", dont_inherit=True)
        except SyntaxError as error:
            # Python looks for the line in a file of this name.
            if error.lineno:
                error.text = "".join(self.text.split("\n")[error.lineno - 1 : error.lineno])
            raise

    def new_module(self, name: str) -> ModuleType:
        module = sys.modules[name] = type(sys)(name)
        # A traceback that the script prints itself asks the loader for lines, unless a file has this name.
        vars(module)["__loader__"] = self
        if os.path.exists(self.name):
            self.cache_lines()
        return module

    def get_source(self, _module: str) -> str:
        return self.text

    def cache_lines(self) -> None:
        import linecache  # Slow to import, so only when it is needed.

        linecache.cache[self.name] = (len(self.text), None, [f"{line}\n" for line in self.text.split("\n")], self.name)


def print_error(error: BaseException, sources: list[Source]) -> None:
    if isinstance(error, MemoryError):
        # Printing needs a little of what the script still holds.
        vars(sys.modules["__main__"]).clear()
    import traceback

    for source in sources:
        source.cache_lines()
    report = traceback.TracebackException.from_exception(error)
    drop_our_frames(report)
    print("".join(report.format()), end="", file=sys.__stderr__)


def drop_our_frames(report: TracebackException) -> None:
    ours = ("<helpers>", os.path.dirname(__file__))
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    for linked in [report.__cause__, report.__context__, *(getattr(report, "exceptions", None) or [])]:
        if linked:
            drop_our_frames(linked)
