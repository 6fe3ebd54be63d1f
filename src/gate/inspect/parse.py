"""Parses scripts for the gate and never runs them: one JSON string in and one JSON object out, a line each."""

from __future__ import annotations

import ast
import builtins
import io
import json
import signal
import sys
import tokenize
import warnings
from typing import Any

# Those that `site` adds are missing here, under -S.
BUILTINS = [*dir(builtins), "copyright", "credits", "exit", "help", "license", "quit"]
SYMBOLS = (ast.expr_context, ast.boolop, ast.operator, ast.unaryop, ast.cmpop)


def main() -> None:
    warnings.simplefilter("ignore")
    give_up_seconds = int(sys.argv[1])
    for line in sys.stdin.buffer:
        end_in(give_up_seconds)
        sys.stdout.write(answer(json.loads(line)) + "\n")
        sys.stdout.flush()
        end_in(0)


def end_in(seconds: int) -> None:
    """Ends a stuck parse even when nobody is left to kill this process. On Windows it dies with its parent."""
    if sys.platform != "win32":
        signal.alarm(seconds)


def answer(source: str) -> str:
    try:
        tree = ast.parse(source)
        # Some errors, such as a `return` outside a function, are found only by the compiler.
        compile(source, "<script>", "exec", dont_inherit=True)
        return json.dumps({"status": "parsed", "tree": encode(tree), "tokens": tokens(source), "builtins": BUILTINS})
    except SyntaxError as error:
        return json.dumps({"status": "invalid", "line": error.lineno or 0, "message": error.msg})
    except ValueError as error:
        return json.dumps({"status": "invalid", "line": 0, "message": str(error)})
    except (RecursionError, MemoryError):
        return json.dumps({"status": "failed", "reason": "is nested too deeply to check"})


def encode(value: Any) -> Any:
    if isinstance(value, list):
        return [encode(item) for item in value]
    if isinstance(value, SYMBOLS):
        return type(value).__name__
    if isinstance(value, ast.Constant):
        text = value.value if isinstance(value.value, str) else None
        return {"node": "Constant", "line": value.lineno, "literal": type(value.value).__name__, "text": text}
    if isinstance(value, ast.AST):
        fields = {name: encode(field) for name, field in ast.iter_fields(value)}
        return {"node": type(value).__name__, "line": getattr(value, "lineno", None), **fields}
    return value


def tokens(source: str) -> list[tuple[str, str]] | None:
    """Without positions: some releases miscount the columns of a token that spans lines."""
    try:
        return [(tokenize.tok_name[t.type], t.string) for t in tokenize.generate_tokens(io.StringIO(source).readline)]
    except (tokenize.TokenError, SyntaxError):
        # Before 3.12 this is not the compiler's own tokenizer, and it refuses a few oddly continued lines.
        return None


main()
