"""Helpers for driving a phone. The work is done in the core; here is only what cannot cross a JSON pipe."""

from __future__ import annotations

import os as _os
import time as time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    Box = dict[str, Any]
    Args = dict[str, Any]

    # The runner supplies the first two; prelude.ts appends the others, and the helpers themselves.
    def _call(name: str, /, **args: Any) -> Any: ...

    class Unsupported(RuntimeError): ...

    _ROOT = ""
    _OPS: tuple[str, ...] = ()

# Importing these takes longer than most scripts run, so they load for a script that names them.
_ON_DEMAND = ("hashlib", "importlib", "Path", "transport", "CORE_DIR", "REPO_ROOT", "AGENT_WORKSPACE")


class _Phone:
    """The run's own phone, or one from connect()."""

    def __init__(self, phone_id: str | None = None) -> None:
        self._target = {} if phone_id is None else {"_phone": phone_id}

    @property
    def name(self) -> Any:
        return self._ask("phone_name", {})

    def send(self, op: str, **kw: Any) -> Any:
        return _shaped(op, kw, self._ask("send", {"op": op, "kw": _with_full_path(kw)}))

    def supports(self, op: str) -> Any:
        return self._ask("supports", {"op": op})

    def ops(self) -> Any:
        return self._ask("ops", {})

    def _ask(self, name: str, args: Args) -> Any:
        return _call(name, **_with_full_path(args), **self._target)


phone = _Phone()


def _run(name: str, args: Args) -> Any:
    if name in _IN_PYTHON:
        return _IN_PYTHON[name](**args)
    return _shaped(name, args, phone._ask(name, args))


def _with_full_path(args: Args) -> Args:
    """The core has a working folder of its own."""
    return args if args.get("path") is None else {**args, "path": _os.path.abspath(args["path"])}


def _shaped(name: str, args: Args, result: Any) -> Any:
    """Restores the types that JSON loses, in the result of a helper or an op."""
    if result is None:
        return None
    if name in ("screen", "find_text", "ocr_pixels", "screen.text", "screen.text_pixels"):
        return _boxes(result)
    if name in ("tap_text", "tap_icon", "scroll_to", "wait_for_text"):
        return _boxes([result])[0]
    if name in ("focus_probe", "focus.probe", "screen.capture"):
        return tuple(result)
    if name == "scroll_screen":
        before, after = frozenset(result["before"]), frozenset(result["after"])
        return {"before": before, "after": after, "boxes": _boxes(result["boxes"])}
    if name == "image_point":
        return float(result["x"]), float(result["y"])
    if name == "tap_image_point":
        return {**result, "screen": {axis: float(value) for axis, value in result["screen"].items()}}
    if name in ("shell", "raw") and args.get("binary"):
        from binascii import a2b_base64

        return a2b_base64(result)
    return result


def _boxes(boxes: list[Box]) -> list[Box]:
    for box in boxes:
        for field in ("confidence",) if box["source"] == "tree" else ("confidence", "x", "y", "w", "h"):
            box[field] = float(box[field])
    return boxes


def _screenshot(path: Any) -> Any:
    saved = phone._ask("screenshot", {"path": path})
    print(saved)
    return saved


def _tap_node(node: Any) -> Any:
    phone._ask("tap_node", {"node": node})
    return node


def _find_nodes(nodes: Any, **search: Any) -> Any:
    if nodes is None:
        return phone._ask("find_nodes", search)
    nodes = list(nodes)
    fields = ("text", "desc", "hint", "id", "clickable")
    slim = [{"index": i, **{f: node[f] for f in fields if node.get(f)}} for i, node in enumerate(nodes)]
    return [nodes[found["index"]] for found in phone._ask("find_nodes", {**search, "nodes": slim})]


def _connect(platform: str | None = None, serial: str | None = None) -> _Phone:
    return _Phone(_call("connect", platform=platform, serial=serial))


def _screenfuls(max_scrolls: int, **stride: Any) -> Iterator[list[Box] | None]:
    """The boxes in view, then those after each scroll. None is a scroll that met the end."""
    yield _boxes(phone._ask("scroll_start", {}))
    for _ in range(max_scrolls):
        boxes = phone._ask("scroll_on", stride)
        yield None if boxes is None else _boxes(boxes)


def _scroll_until(done: Callable[[list[Box]], Any], settle: float, **stride: Any) -> Any:
    for boxes in _screenfuls(settle=settle, patience=settle, **stride):
        if boxes is None:
            break
        found = done(boxes)
        if found:
            return found
    return None


def _scroll_collect(
    extract: Callable[[list[Box]], Any] | None,
    key: Callable[[Any], Any] | None,
    on_progress: Callable[[int, int, int], Any] | None,
    end_after: int,
    settle: float,
    **stride: Any,
) -> dict[str, Any]:
    items: dict[Any, Any] = {}
    fruitless = scrolls = 0
    stop = "max-scrolls"
    for scrolls, boxes in enumerate(_screenfuls(settle=settle, patience=settle * end_after / 3, **stride)):
        known = len(items)
        for item in () if boxes is None else (extract or _texts)(boxes):
            items.setdefault(key(item) if key else item, item)
        if scrolls == 0:
            continue
        if on_progress:
            on_progress(scrolls, len(items), len(items) - known)
        fruitless = fruitless + 1 if len(items) == known else 0
        if boxes is None or fruitless >= max(end_after, 1):
            stop = "reached-end"
            break
    return {"items": list(items.values()), "stop": stop, "scrolls": scrolls}


def _texts(boxes: list[Box]) -> list[str]:
    return [box["text"].strip() for box in boxes if box["text"].strip()]


_IN_PYTHON: dict[str, Callable[..., Any]] = {
    "send": lambda op, kw: phone.send(op, **kw),
    "screenshot": _screenshot,
    "tap_node": _tap_node,
    "find_nodes": _find_nodes,
    "connect": _connect,
    "scroll_until": _scroll_until,
    "scroll_collect": _scroll_collect,
}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'phone_harness.helpers' has no attribute {name!r}")
    if name in ("hashlib", "importlib"):
        return __import__(name)
    if name == "transport":
        from types import SimpleNamespace

        return SimpleNamespace(connect=_connect, Unsupported=Unsupported, OPS=_OPS)
    from pathlib import Path

    if name == "Path":
        return Path
    if name == "AGENT_WORKSPACE":
        return Path(_os.environ.get("PH_AGENT_WORKSPACE", ""))
    return Path(_ROOT, "src" if name == "CORE_DIR" else "")
