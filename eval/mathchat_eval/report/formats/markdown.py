"""The report as Markdown."""

import re
from collections.abc import Iterator, Sequence

from mathchat_eval.report.document import Cell, Document, Section, Table

_SPECIAL = re.compile(
    r"""[\\`*\[\]|$~] | (?<![^\W_])_ | _(?![^\W_])  # an underscore inside a word is harmless
    | ^[-+](?!\d) | ^[\#=] | (?<=:)/(?=/) | (?<=www)\. | @  # lists, headings and bare links""",
    re.VERBOSE,
)
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_HTML = re.compile(r"[<>]|&(?! )")


def to_markdown(document: Document) -> str:
    """Everything but the browser of attempts. Figures and listings are links to their files."""
    warnings = [f"> **{_text(c.title)}.** {_text(c.text)}" for c in document.caveats if c.serious]
    notes = [f"*{_text(c.title)}.* {_text(c.text)}" for c in document.caveats if not c.serious]
    finding = document.finding
    blocks = [
        f"# MathChat report: {_text(document.title)}",
        *warnings,
        " ".join([f"**{_text(finding.headline)}**", *map(_text, finding.details)]),
        " · ".join(map(_text, document.facts)),
        *notes,
        *(block for section in document.sections for block in _section(section)),
    ]
    return "\n\n".join(blocks) + "\n"


def _section(section: Section) -> Iterator[str]:
    if section.title and section.shown:
        yield f"## {section.title}"
    yield from map(_text, section.paragraphs)
    for figure in section.figures:
        yield f"![{_text(figure.title)}](figures/{figure.name}.svg)"
        if figure.note:
            yield f"*{_text(figure.title)}.* {_text(figure.note)}"
    for table in section.tables:
        if table.title != section.title:
            yield f"### {table.title}"
        yield _table(table)
        if table.note:
            yield _text(table.note)
    for listing in section.listings:
        yield f"[{listing.name}]({listing.name}): {_text(listing.title)}"


def _table(table: Table) -> str:
    rule = [":--" if index in table.wordy else "--:" for index in range(len(table.columns))]
    rows: list[Sequence[str]] = [[_text(column) for column in table.columns], rule]
    rows += [[_cell(cell) for cell in row] for row in table.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(cell: Cell) -> str:
    text = f"**{_text(cell.text)}**" if cell.strong else _text(cell.text)
    return f"{text} ({_text('; '.join(cell.details))})" if cell.details else text


def _text(text: str) -> str:
    escaped = _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))
    return _HTML.sub(lambda found: _ENTITIES[found[0]], escaped)
