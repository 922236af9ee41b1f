"""Rows read as problems, whatever their columns are called."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mathchat.subjects import subject_name
from mathchat_eval.datasets.cells import BadRowError, is_missing, read_cell, read_level
from mathchat_eval.datasets.columns import Columns, find_columns
from mathchat_eval.datasets.findings import Findings
from mathchat_eval.datasets.rows import Row, column_key
from mathchat_eval.datasets.splits import split_name

_SUMMARY_ROWS = {"total", "totals", "subtotal", "grandtotal", "sum", "average"}


@dataclass(frozen=True)
class Table:
    """The rows of one file or one of the hub's splits, with what its name tells about them."""

    source: str
    rows: Sequence[Row]
    split: str | None = None
    subject: str = ""
    id: str = ""
    """The id of a table's only row, where each problem has a file of its own."""


@dataclass(frozen=True)
class Entry:
    """A problem as the data gives it, before its gold is read and its drawings are cut."""

    place: str
    id: str
    text: str
    wording: str
    """A hash of the text, the same in every copy of the data."""
    answer: str
    solution: str
    subject: str
    level: int | None
    split: str | None
    decimal_commas: bool


def wording_of(text: str) -> str:
    """A hash of a problem's text that ignores how its words are spaced."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:16]


def read_entries(table: Table, columns: Columns, findings: Findings) -> Iterator[Entry]:
    """The table's problems. Its bad rows go to `findings`."""
    if not table.rows:
        return
    present = dict.fromkeys(name for row in table.rows for name in row.values)
    names = find_columns(columns, present, table.source)
    for row in table.rows:
        try:
            cells = {part: _cell(row, names[part]) for part in names}
            yield _entry(row, cells, table)
        except BadRowError as fault:
            findings.bad_row(f"{row.place}: {fault}")


def without_repeats(entries: list[Entry], findings: Findings) -> list[Entry]:
    """The entries with one for each id. A repeated id is a bad row."""
    by_id: dict[str, Entry] = {}
    disputed = set()
    for entry in entries:
        first = by_id.setdefault(entry.id, entry)
        if first is entry:
            continue
        if entry.id == entry.wording:
            fault = f"the same problem as {first.place}. Remove one, or give each an id."
        else:
            fault = f"duplicate id '{entry.id}', first used at {first.place}. Give each its own."
        findings.bad_problem(entry.place, fault)
        if _content(entry) != _content(first) and entry.id not in disputed:
            # Keeping either would make the choice depend on the order of the rows.
            disputed.add(entry.id)
            findings.bad_problem(first.place, f"it conflicts with {entry.place}.")
    return [entry for entry in by_id.values() if entry.id not in disputed]


def _content(entry: Entry) -> tuple[object, ...]:
    return entry.text, entry.answer, entry.solution, entry.subject, entry.level


def _cell(row: Row, names: list[str]) -> str:
    """The value under the likeliest name that the row has, even where that value is empty."""
    name = next((name for name in names if name in row.values), "")
    return read_cell(row.values[name], name) if name else ""


def _entry(row: Row, cells: dict[str, str], table: Table) -> Entry:
    text = cells["problem"]
    if is_missing(text):
        raise BadRowError("the problem is empty. Fill it in, or remove the row.")
    if column_key(text) in _SUMMARY_ROWS:
        raise BadRowError(f"'{text}' is a spreadsheet's summary, not a problem. Remove the row.")
    given = {part: "" if is_missing(cell) else cell for part, cell in cells.items()}
    wording = wording_of(text)
    return Entry(
        place=row.place,
        id=given["id"] or table.id or wording,
        text=text,
        wording=wording,
        answer=given["answer"],
        solution=given["solution"],
        subject=subject_name(given["subject"] or table.subject),
        level=_level(given["level"]),
        split=split_name(given["split"]) if given["split"] else table.split,
        decimal_commas=row.decimal_commas,
    )


def _level(text: str) -> int | None:
    level = read_level(text)
    if level is None and text and not text.endswith("?"):  # MATH has "Level ?".
        raise BadRowError(
            f"the level {text!r:.40} is not a whole number. Write it as 5 or 'Level 5', "
            "or pass over the column with \"columns: {level: ''}\"."
        )
    return level
