"""Rows of CSV and TSV text, as spreadsheets and people write them. Every cell stays text."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from mathchat.errors import InputError
from mathchat_eval.datasets.rows import OnFault, Row, column_key

if TYPE_CHECKING:
    from _csv import Reader

MAX_TITLE_ROWS = 30
MAX_CELL_CHARACTERS = 10_000_000

_DELIMITERS = ",\t;|"
_EXCEL_HINT = re.compile(r'\A"?sep=.?"?[,;\t]*$', re.MULTILINE)
_EXCEL_TEXT = re.compile(r'="([^"]*)"')


class _Header(NamedTuple):
    line: int
    names: list[str]
    delimiter: str


def csv_rows(text: str, source: str, header: Collection[str], on_fault: OnFault) -> Iterator[Row]:
    """The rows under the header, which is the early row with the most of the `header` names."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    lines = io.StringIO(_EXCEL_HINT.sub("", text)).readlines()
    found = _find_header(lines, {column_key(name) for name in header})
    if found is None:
        return
    names = found.names
    _check_names(names, f"{source}, line {found.line}")
    for line, cells in _body(lines, found, source):
        place = f"{source}, line {line}"
        if any(cells[len(names) :]):
            on_fault(
                f"{place}: {len(cells)} cells under {len(names)} column names. "
                f"Put double quotes round any cell that holds {found.delimiter!r}."
            )
        elif cells[: len(names)] != names:  # Files that were joined repeat their header.
            values = {name: cell for name, cell in zip_longest(names, cells, fillvalue="") if name}
            yield Row(line, values, place, decimal_commas=found.delimiter == ";")


def _find_header(lines: list[str], wanted: set[str]) -> _Header | None:
    def fit(header: _Header) -> tuple[int, int, int]:
        named = len(wanted & set(map(column_key, header.names)))
        # With no known name to go by, a title is told by its single cell.
        width = sum(map(bool, header.names))
        return named, min(width, 2), -header.line

    filled = ((n, line) for n, line in enumerate(lines, 1) if line.strip(_DELIMITERS + ' "\n'))
    candidates = [
        _Header(number, _tidy(next(_reader([line[:100_000]], delimiter))), delimiter)
        for number, line in islice(filled, MAX_TITLE_ROWS + 1)
        for delimiter in _DELIMITERS
    ]
    best = max(candidates, key=fit, default=None)
    while best and best.names and not best.names[-1]:
        best.names.pop()
    return best


def _check_names(names: list[str], place: str) -> None:
    seen: set[str] = set()
    for name in filter(None, names):
        if name in seen:
            raise InputError(f"{place}: two columns are called '{name}'. Rename one.")
        seen.add(name)


def _body(lines: list[str], header: _Header, source: str) -> list[tuple[int, list[str]]]:
    """The cells of each row that has any, by the line where the row begins."""
    rest, first = lines[header.line :], header.line + 1
    reader = _reader(rest, header.delimiter, strict=True)
    rows, line = [], first
    try:
        for cells in reader:
            rows.append((line, cells))
            line = first + reader.line_num
    except csv.Error as error:
        # TSV is often written with no quoting at all.
        rows = list(enumerate((text.split("\t") for text in rest), first))
        regular = all(len(cells) == len(header.names) for _, cells in rows if any(_tidy(cells)))
        if header.delimiter != "\t" or not regular:
            raise InputError(
                f"{source}, line {line}: the quotes of this row don't pair up ({error}). "
                "Close each quoted cell, and write a quote inside it twice."
            ) from None
    tidied = ((line, _tidy(cells)) for line, cells in rows)
    return [(line, cells) for line, cells in tidied if any(cells)]


def _reader(lines: list[str], delimiter: str, *, strict: bool = False) -> "Reader":
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _tidy(cells: list[str]) -> list[str]:
    """Trims the cells, and unwraps `="007"`, which keeps Excel from making a number of it."""
    trimmed = (cell.strip().lstrip("\ufeff") for cell in cells)
    return [match[1] if (match := _EXCEL_TEXT.fullmatch(cell)) else cell for cell in trimmed]
