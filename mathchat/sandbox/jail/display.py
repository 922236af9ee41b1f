"""Shows a value as a notebook does: on one line if it fits, and otherwise an item to a line."""

import contextlib
from collections.abc import Collection
from itertools import islice
from typing import Any

_WIDTH = 79
_MAX_ITEMS = 1000
_BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    dict: ("{", "}"),
    frozenset: ("frozenset({", "})"),
}


def show(value: object) -> str:
    """The text for a block's last bare expression."""
    try:
        return _layout(value, indent=0, taken=0)
    except RecursionError:  # It contains itself, which repr knows how to show.
        return repr(value)


def _layout(value: Any, indent: int, taken: int) -> str:
    """`taken` is how much of the line is used by the text before and after the value."""
    if type(value) not in _BRACKETS or not value:
        return repr(value).replace("\n", "\n" + " " * indent)
    opening, closing = _BRACKETS[type(value)]
    if type(value) is tuple and len(value) == 1:
        closing = ",)"
    indent += len(opening)
    items = [
        label + _layout(item, indent, indent + len(label) + 1) for label, item in _items(value)
    ]
    if len(value) > _MAX_ITEMS:
        items.append("...")
    line = opening + ", ".join(items) + closing
    if taken + len(line) <= _WIDTH and "\n" not in line:
        return line
    return opening + (",\n" + " " * indent).join(items) + closing


def _items(container: Collection[Any]) -> list[tuple[str, object]]:
    if isinstance(container, dict):
        return [(f"{key!r}: ", item) for key, item in islice(container.items(), _MAX_ITEMS)]
    if isinstance(container, set | frozenset):
        container = _sorted(container)
    return [("", item) for item in islice(container, _MAX_ITEMS)]


def _sorted(items: Collection[Any]) -> list[Any]:
    with contextlib.suppress(Exception):  # Symbols and complex numbers have no order.
        return sorted(items)
    return sorted(items, key=str)
