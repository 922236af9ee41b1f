"""A report's content, before it is HTML, Markdown or LaTeX. Every string here is plain text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlencode

# Each colour, and its twin on a dark page.
INK, MUTED, GRID, PAPER = "#1c2330", "#5d6879", "#dfe3ea", "#ffffff"
_FRAME = {INK: "#e6e9ef", MUTED: "#9aa5b5", GRID: "#2f3744", PAPER: "#181d26"}
_ENTRIES = {
    "#2a6fdb": "#6ea8ff",
    "#e07000": "#ffa347",
    "#0a9472": "#3fd0a8",
    "#c7408f": "#f27fc0",
    "#7a52d1": "#b39bff",
    "#a68a00": "#e3c83f",
    "#0d96b8": "#55cbea",
    "#d2382f": "#ff7d73",
    "#5c8f1c": "#a0d45a",
    "#8c5a3c": "#cf9f80",
    "#27357e": "#c3cbff",
    "#7b8494": "#848ea0",
}
COLOURS = list(_ENTRIES)
IN_THE_DARK = _FRAME | _ENTRIES
MOST_CURVES = len(COLOURS)

Span = tuple[float, float]


@dataclass(frozen=True)
class Cell:
    """A table's value, with smaller `details` under it.

    In HTML, `shade` (0 to 1) tints it, `link` opens the attempts behind it, `colour` adds an
    entry's dot, and `hint` shows under the pointer.
    """

    text: str
    details: tuple[str, ...] = ()
    strong: bool = False
    shade: float | None = None
    link: str = ""
    colour: int | None = None
    hint: str = ""


@dataclass(frozen=True)
class Table:
    """The columns in `wordy` hold words and the others numbers."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    wordy: tuple[int, ...] = (0,)


Cells = dict[str, Cell | str]
"""A table's row, by the names of its columns."""


def table_of(title: str, rows: Sequence[Cells], note: str = "", *, wordy: str = "") -> Table:
    """A table from rows that name their columns. A column that is empty in every row is left out.

    The first column holds words, as do those whose names are in `wordy`, between bars.
    """
    columns = [name for name in (rows[0] if rows else ()) if any(row[name] for row in rows)]
    cells = [[_as_cell(row[name]) for name in columns] for row in rows]
    worded = (place for place, name in enumerate(columns) if not place or name in wordy.split("|"))
    return Table(title, columns, cells, note, tuple(worded))


def _as_cell(value: Cell | str) -> Cell:
    return value if isinstance(value, Cell) else Cell(value or "–")


@dataclass(frozen=True)
class Estimate:
    """A share with its interval."""

    label: str
    colour: int
    value: float
    interval: Span


@dataclass(frozen=True)
class IntervalChart:
    """A row for each estimate."""

    rows: Sequence[Estimate]
    axis: str


@dataclass(frozen=True)
class Curve:
    """Shares `y` against `x`. One with no label is left out of the legend.

    `marked` has a mark and an interval's bar at each point, `dotted` a band for its intervals,
    `steps` is a grey staircase, and `running` and `stopped` end in a dot and a cross.
    """

    label: str
    colour: int
    x: Sequence[float]
    y: Sequence[float]
    intervals: Sequence[Span] = ()
    style: Literal["marked", "dotted", "steps", "running", "stopped"] = "marked"


@dataclass(frozen=True)
class LineChart:
    """Curves on one pair of axes. `unit` stands before each number on the x axis."""

    curves: Sequence[Curve]
    axis: str
    score: str = "Accuracy"
    unit: str = ""


@dataclass(frozen=True)
class Figure:
    """A chart, saved as `figures/NAME.svg` and `figures/NAME.pdf`."""

    name: str
    title: str
    chart: IntervalChart | LineChart
    note: str = ""


@dataclass(frozen=True)
class Listing:
    """A text to copy, saved as the file `name`."""

    name: str
    title: str
    text: str


@dataclass(frozen=True)
class Caveat:
    """A warning if it is `serious`, and otherwise a note."""

    title: str
    text: str
    serious: bool = True


@dataclass(frozen=True)
class Section:
    """One topic. `data` is its part of summary.json, and a table with no rows is not shown."""

    title: str
    paragraphs: Sequence[str] = ()
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
    listings: Sequence[Listing] = ()
    data: Mapping[str, object] = field(default_factory=dict)
    folded: bool = False
    """Whether the page shows only its title at first, as few readers need it."""
    parts: Sequence["Section"] = ()
    """In a suite, the sections on one benchmark."""
    findings: Sequence[str] = ()
    """What it adds to the first screen, as do its `caveats`."""
    caveats: Sequence[Caveat] = ()

    @property
    def filled(self) -> list[Table]:
        """The tables that have rows."""
        return [table for table in self.tables if table.rows]

    @property
    def shown(self) -> bool:
        """Whether there is anything for a reader."""
        return bool(self.paragraphs or self.figures or self.filled)


@dataclass(frozen=True)
class Finding:
    """One sentence that can stand alone, and those that qualify it."""

    headline: str
    details: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join((self.headline, *self.details))


@dataclass(frozen=True)
class Opening:
    """The first screen, which is the same in every format. `facts` say what was run."""

    title: str
    facts: Sequence[str]
    finding: Finding
    caveats: Sequence[Caveat]
    table: Table | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Document(Opening):
    """The whole report."""

    sections: Sequence[Section]

    @property
    def every_section(self) -> list[Section]:
        """Each section, and after it its parts."""
        return [part for section in self.sections for part in (section, *section.parts)]


def count_cell(number: int, **filters: object) -> Cell:
    """A count that opens the attempts that it counts."""
    return Cell(f"{number:,}", link=browse(**filters) if number else "")


def browse(**filters: object) -> str:
    """A link to the browser of attempts, with these filters set."""
    return f"#{urlencode(filters)}"
