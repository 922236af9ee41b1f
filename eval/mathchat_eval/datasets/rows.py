"""A row of a data file, and what becomes of one that can't be read."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from mathchat.errors import InputError

OnFault = Callable[[str], None]
"""Takes the message about a bad row. Unless it raises, reading goes on with the next row."""


class Number(str):
    """A number, as the text that it was written as."""


@dataclass(frozen=True)
class Row:
    """Values by column. Text, numbers (as `str`), truth values, None, lists and mappings."""

    line: int
    """Where the row begins, from 1; in a format with no lines, the row's own number."""
    values: dict[str, Any]
    place: str
    """The file and the line, for messages."""
    decimal_commas: bool = False
    """Whether cells are parted by semicolons, as they are where 0,5 means a half."""

    def to_json(self, **added: object) -> str:
        """The row as one line of JSON, with its numbers as they were written and `added` keys."""
        return _to_json(self.values | added)


def refuse(message: str) -> NoReturn:
    """Stop at a bad row."""
    raise InputError(message)


def column_key(name: str) -> str:
    """The same string for `Unique ID`, `unique_id` and `uniqueId`."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def _to_json(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{json.dumps(str(key))}: {_to_json(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_to_json, value)) + "]"
    return value if isinstance(value, Number) else json.dumps(value)
