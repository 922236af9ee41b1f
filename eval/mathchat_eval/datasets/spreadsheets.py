"""Rows of CSV, TSV and Excel files, whose cells stand in a grid under a header."""

import csv
import datetime
import re
import warnings
import zipfile
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import dropwhile, filterfalse, islice, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mathchat.errors import InputError, suggest
from mathchat.files import MEGABYTE
from mathchat_eval.datasets.rows import (
    FENCE,
    HEAD_ROWS,
    MAX_MEGABYTES,
    OnFault,
    Row,
    column_key,
    is_sentence,
)
from mathchat_eval.datasets.splits import is_split

if TYPE_CHECKING:
    from _csv import Reader

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
MAX_TITLE_ROWS = 30
MAX_COLUMNS = 1000
MAX_CELL_CHARACTERS = 10_000_000

_DELIMITERS = ",\t;|"
# An empty row, Excel's hint, or a fence.
_NO_CELLS = re.compile(rf'(?:"?sep=.?|{FENCE.pattern})?[,;|"\s]*')
_EXCEL_TEXT = re.compile(r'="([^"]*)"')
_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')

_ANSWER = re.compile(r"\d|^[A-J]$|\\")
_NAME = re.compile(r"[^\W\d]+( \w+)?|")

Cells = tuple[int, list[str]]
"""The line where a row begins, and its cells."""


class Header(NamedTuple):
    """The names of the columns, and the line after which the rows begin."""

    line: int
    names: list[str]
    delimiter: str = ""
    numbered: bool = False
    """Whether the table has no header, so that the names are 1, 2 and so on."""


def csv_rows(
    lines: Callable[[], Iterator[str]], source: str, header: Collection[str], on_fault: OnFault
) -> Iterator[Row]:
    """The rows under the header, which is the early row with the most of the `header` names."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    early = ((n, line) for n, line in enumerate(lines(), 1) if not _NO_CELLS.fullmatch(line))
    candidates = [
        Header(number, _tidy(next(_reader([line[:100_000]], delimiter))), delimiter)
        for number, line in islice(early, MAX_TITLE_ROWS + 1)
        for delimiter in _DELIMITERS
    ]
    if (found := _best_header(candidates, header)) is None:
        return iter(())
    unit = f"{source}, line"
    if not _names_known(found, header):
        # The line that was taken for a header may be the first problem.
        for guess in (other for other in candidates if other.line == found.line):
            with suppress(InputError):
                top = guess._replace(line=0)
                body = list(islice(_body(lines, top, source), HEAD_ROWS))
                if numbered := _numbered_header(body, top.delimiter):
                    return _grid_rows(_body(lines, top, source), numbered, unit, on_fault)
    return _grid_rows(_body(lines, found, source), found, unit, on_fault)


def workbook_rows(
    path: Path, header: Collection[str], on_fault: OnFault, chosen: Collection[str]
) -> Iterator[Row]:
    """The rows of the `chosen` sheets, or else of the sheet whose header fits best."""
    sheets = _read_sheets(path, chosen)
    headers = {name: _sheet_header(body, header) for name, body in sheets.items() if body}
    known = {name: min(_names_known(found, header), 2) for name, found in headers.items()}
    names = [name for name in headers if chosen or known[name] == max(known.values())]
    splits = all(map(is_split, names)) and len(names) > 1
    if len(names) > 1 and not chosen and not splits:
        raise InputError(
            f"{path}: several sheets could be meant ({', '.join(names)}). "
            "Choose with 'config' under 'dataset', or save the sheet as a file of its own."
        )
    for name in names:
        unit = f"{path}, sheet '{name}', row"
        for row in _grid_rows(sheets[name], headers[name], unit, on_fault):
            yield row._replace(values={"split": name} | row.values) if splits else row


def _best_header(candidates: Iterable[Header], wanted: Collection[str]) -> Header | None:
    """The candidate with the most of the `wanted` names."""
    keys = set(map(column_key, wanted))

    def fit(header: Header) -> tuple[int, int, int]:
        named = len(keys & set(map(column_key, header.names)))
        # With no known name to go by, a title is told by its single cell.
        width = sum(map(bool, header.names))
        return named, min(width, 2), -header.line

    best = max(candidates, key=fit, default=None)
    if best:
        best = best._replace(names=list(dropwhile(lambda name: not name, best.names[::-1]))[::-1])
    return best


def _names_known(header: Header, wanted: Collection[str]) -> int:
    """How many of the `wanted` names a header has. A number doesn't count: it may be an answer."""
    keys = {column_key(name) for name in wanted if not name.isdigit()}
    return len(keys & set(map(column_key, header.names)))


def _numbered_header(body: list[Cells], delimiter: str = "") -> Header | None:
    """Numbers for the columns, if the table begins with a problem where a header would be."""
    rows = list(dropwhile(lambda row: not any(row[1][1:]), body))  # A title has only one cell.
    if len({len(cells) for _, cells in rows}) != 1:
        return None
    width = max(number for _, cells in rows for number, cell in enumerate(cells, 1) if cell)
    early = [cells for _, cells in rows[:MAX_TITLE_ROWS]]
    answered = any(map(_ANSWER.search, filterfalse(is_sentence, early[0])))
    # Under a title, a header has no problem in it and no number.
    headed = any(all(map(_NAME.fullmatch, cells)) for cells in early)
    if not answered or headed or sum(any(map(is_sentence, row)) for row in early) * 2 <= len(early):
        return None
    return Header(rows[0][0] - 1, [str(n) for n in range(1, width + 1)], delimiter, numbered=True)


def _grid_rows(
    body: Iterable[Cells], header: Header, unit: str, on_fault: OnFault
) -> Iterator[Row]:
    """The cells under their names. `unit` is a place without its number."""
    names = header.names
    seen: set[str] = set()
    for name in filter(None, names):
        if name in seen:
            raise InputError(f"{unit} {header.line}: two columns are called '{name}'. Rename one.")
        seen.add(name)
    for line, cells in dropwhile(lambda row: row[0] <= header.line, body):
        place = f"{unit} {line}"
        if header.delimiter and any(cells[len(names) :]):
            on_fault(
                f"{place}: {len(cells)} cells under {len(names)} column names. "
                f"Put double quotes round any cell that holds {header.delimiter!r}."
            )
        elif cells[: len(names)] != names:  # Files that were joined repeat their header.
            values = {name: cell for name, cell in zip_longest(names, cells, fillvalue="") if name}
            yield Row(line, values, place, header.delimiter == ";", header.numbered)


def _body(lines: Callable[[], Iterator[str]], header: Header, source: str) -> Iterator[Cells]:
    """The cells of each row that has any, by the line where the row begins."""

    def rest() -> Iterator[str]:
        return islice(lines(), header.line, None)

    unquoted = header.delimiter == "\t" and _has_bare_quotes(rest, len(header.names))
    reader = _reader(rest(), header.delimiter, strict=True, quoted=not unquoted)
    line = header.line + 1
    try:
        for cells in map(_tidy, reader):
            if any(cells) and (any(cells[1:]) or not _NO_CELLS.fullmatch(cells[0])):
                yield line, cells
            line = header.line + 1 + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{source}, line {line}: the quotes of this row don't pair up ({error}). "
            "Close each quoted cell, and write a quote inside it twice."
        ) from None


def _has_bare_quotes(lines: Callable[[], Iterator[str]], width: int) -> bool:
    """Whether a TSV file was written with no quoting at all, as they often are."""
    try:
        deque(_reader(lines(), "\t", strict=True), maxlen=0)
    except csv.Error:
        return all(line.count("\t") == width - 1 for line in lines() if line.strip())
    return False


def _reader(
    lines: Iterable[str], delimiter: str, *, strict: bool = False, quoted: bool = True
) -> "Reader":
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(
        lines, delimiter=delimiter, skipinitialspace=True, strict=strict, quoting=quoting
    )


def _tidy(cells: list[str]) -> list[str]:
    """Trims the cells, and unwraps `="007"`, which keeps Excel from making a number of it."""
    trimmed = (cell.strip().lstrip("\ufeff") for cell in cells)
    return [match[1] if (match := _EXCEL_TEXT.fullmatch(cell)) else cell for cell in trimmed]


def _sheet_header(body: list[Cells], wanted: Collection[str]) -> Header:
    early = [Header(line, list(cells)) for line, cells in body[: MAX_TITLE_ROWS + 1]]
    found = _best_header(early, wanted) or early[0]
    return found if _names_known(found, wanted) else _numbered_header(body) or found


def _read_sheets(path: Path, chosen: Collection[str]) -> dict[str, list[Cells]]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_MEGABYTES * MEGABYTE:
                raise InputError(f"{path}: unpacked, it is over {MAX_MEGABYTES} MB. Split it.")
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            for name in set(chosen) - set(book.sheetnames):
                raise InputError(f"{path} has no sheet '{name}'. {suggest(name, book.sheetnames)}")
            return {
                sheet.title: _cells(sheet)
                for sheet in book.worksheets
                if sheet.title in chosen or (not chosen and sheet.sheet_state == "visible")
            }
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on the errors of its zip and XML readers.
        raise InputError(
            f"{path}: not readable as a workbook ({error}). Save the sheet as CSV."
        ) from None


def _cells(sheet: Any) -> list[Cells]:
    sheet.reset_dimensions()  # Some writers state too small a size, which would cut the sheet.
    rows = ([_shown(cell) for cell in row[:MAX_COLUMNS]] for row in sheet.iter_rows())
    filled = [(line, cells) for line, cells in enumerate(rows, 1) if any(cells)]
    width = max((i for _, cells in filled for i, cell in enumerate(cells, 1) if cell), default=0)
    return [(line, (cells + [""] * width)[:width]) for line, cells in filled]


def _shown(cell: Any) -> str:
    """A cell as the sheet shows it, but never rounded."""
    value = cell.value
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
    if isinstance(value, datetime.time):
        return f"{value.hour}:{value:%M:%S}".removesuffix(":00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value).replace("_x000D_", "").strip()
    style = _LITERAL.sub("", cell.number_format or "")
    if "%" in style:
        return f"{value * 100:.15g}%"
    if "?/" in style and abs((ratio := Fraction(value).limit_denominator(9999)) - value) < 1e-12:
        return str(ratio)
    if value == int(value) and abs(value) < 1e15:
        return str(int(value)).zfill(len(style) if set(style) == {"0"} else 0)
    # Excel keeps 15 digits. Written as it shows a longer number, the loss gets its note.
    return f"{value:.14E}" if abs(value) >= 1e15 else f"{value:.15g}"
