"""Rows of JSON text: an object a line, a list of objects, or such a list inside an object."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, tee
from typing import Any

from mathchat.files import MEGABYTE
from mathchat_eval.datasets.rows import (
    FENCE,
    MAX_MEGABYTES,
    Number,
    OnFault,
    Row,
    column_key,
    refuse,
)
from mathchat_eval.datasets.splits import is_split

MAX_DEPTH = 100

_TOO_DEEP = f"nested over {MAX_DEPTH} levels deep. Flatten it."
_NESTING = {dict, list}
_NEXT_VALUE = re.compile(r"[^\s\x1e,]")
_LAST_COMMA = re.compile(r",\s*[]}]\Z")
_OBJECT = re.compile(r'[\s\x1e]*\{\s*"')


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r:.60} is given twice. Keep one.")
    return data


DECODER = json.JSONDecoder(
    parse_int=Number,
    parse_float=Number,
    parse_constant=lambda name: None if name == "NaN" else name,
    object_pairs_hook=_without_repeats,
    strict=False,
)


def json_rows(
    lines: Iterator[str], source: str, header: Collection[str], on_fault: OnFault
) -> Iterator[Row]:
    """The rows of `lines`. The `header` keys tell a lone row from an object that wraps the rows."""
    for number, data, place in _placed_values(lines, source, header, on_fault):
        if not isinstance(data, dict):
            on_fault(f'{place}: expected an object such as {{"name": "value"}}. Mend this row.')
        elif not _NESTING.isdisjoint(map(type, data.values())) and _too_deep(data):
            on_fault(f"{place}: {_TOO_DEEP}")
        elif any(data.values()) or False in data.values():
            yield Row(number, data, place, escaped=True)


def _placed_values(
    lines: Iterator[str], source: str, header: Collection[str], on_fault: OnFault
) -> Iterator[tuple[int, Any, str]]:
    lines, ahead = tee("\n" if FENCE.fullmatch(line) else line for line in lines)
    filled = (line.rstrip() for line in ahead if not line.isspace())
    first, second = next(filled, ""), next(filled, "")
    values: Iterable[tuple[int, Any]]
    if second and _OBJECT.match(first) and (first.endswith("}") or second.startswith('{"')):
        each = (_values(line, number, source, on_fault) for number, line in enumerate(lines, 1))
        values = chain.from_iterable(each)
    else:
        # Past a fault in a value of many lines, there is no telling how many rows were lost.
        values = list(_values(_whole_text(lines, source), 1, source, refuse))
        if len(values) == 1 and (rows := _unwrapped(values[0][1], header, source)) is not None:
            return ((n, row, f"{source}, row {n}") for n, row in enumerate(rows, 1))
    return ((line, data, f"{source}, line {line}") for line, data in values)


def _whole_text(lines: Iterable[str], source: str) -> str:
    """The text of a file that can't be read a line at a time."""
    parts, size = [], 0
    for line in lines:
        if (size := size + len(line)) > MAX_MEGABYTES * MEGABYTE:
            refuse(f"{source}: over the limit of {MAX_MEGABYTES} MB. Save it as JSONL or Parquet.")
        parts.append(line)
    return "".join(parts)


def _values(text: str, line: int, source: str, on_fault: OnFault) -> Iterator[tuple[int, Any]]:
    """The values that follow one another in `text`, which begins at `line`, with their lines."""
    start = end = 0
    while found := _NEXT_VALUE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            data, end = DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            stop = min(getattr(error, "pos", start), len(text.rstrip()))
            line += text.count("\n", start, stop)
            on_fault(f"{source}, line {line}: {_explain(error)}")
            return
        yield line, data


def _unwrapped(data: Any, header: Collection[str], source: str) -> list[Any] | None:
    """The rows in a file's only value. None if that value is itself a row."""
    if not isinstance(data, dict) or (not header and source.lower().endswith(".jsonl")):
        return data if isinstance(data, list) else None
    names = {column_key(key) for name in header for key in (name, name.split(".")[0])}
    known = _known_keys(data, names)
    if known and (rows := _transposed(data)):
        return rows
    lists = {
        key: rows
        for key, rows in data.items()
        if isinstance(rows, list) and _all_objects(rows) and _known_keys(rows[0], names) >= known
    }
    if lists and all(map(is_split, lists)):
        return [{"split": split} | row for split, rows in lists.items() for row in rows]
    if len(lists) > 1:
        keys = ", ".join(lists)
        refuse(f"{source}: it holds several lists ({keys}). Give each a file of its own.")
    if not lists and not known and _all_objects(data.values()):
        return [{"id": key} | row for key, row in data.items()]
    return next(iter(lists.values()), None)


def _known_keys(data: dict[str, Any], names: set[str]) -> int:
    return len(names.intersection(map(column_key, data)))


def _transposed(data: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of a table saved column by column, as pandas does by default. Else none."""
    columns = [
        dict(enumerate(cells)) if isinstance(cells, list) else cells for cells in data.values()
    ]
    if not _all_objects(columns) or any(cells.keys() != columns[0].keys() for cells in columns):
        return []
    return [dict(zip(data, (cells[key] for cells in columns), strict=True)) for key in columns[0]]


def _all_objects(items: Collection[Any]) -> bool:
    return bool(items) and all(isinstance(item, dict) for item in items)


def _too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(MAX_DEPTH):
        inner = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [item for items in inner for item in items if isinstance(item, (dict, list))]
        if not level:
            return False
    return True


def _explain(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return _TOO_DEEP
    if not isinstance(error, json.JSONDecodeError):
        return str(error)
    advice = "Check its quotes, commas and brackets."
    if "escape" in error.msg:
        advice = r"Write each backslash twice, as in \\sqrt."
    elif error.doc.startswith(("//", "/*", "#"), error.pos):
        advice = "JSON has no comments, so remove this one."
    elif "trailing comma" in error.msg or _LAST_COMMA.search(error.doc[: error.pos + 1][-99:]):
        advice = "Remove the comma before the closing bracket."
    return f"not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting')}). {advice}"
