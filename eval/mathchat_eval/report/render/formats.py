"""One document as HTML, Markdown, LaTeX and CSV. In all of them, text stays text."""

import base64
import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from mathchat.display import script as display_script
from mathchat.display import stylesheet
from mathchat.untrusted import inert
from mathchat_eval.report import words
from mathchat_eval.report.analysis.ranking import Ranking
from mathchat_eval.report.analysis.results import Score
from mathchat_eval.report.document import (
    COLOURS,
    IN_THE_DARK,
    Cell,
    Document,
    Opening,
    Section,
    Table,
)
from mathchat_eval.report.sections.caveats import MODEL_WRITTEN

_MOST_IN_A_COLUMN = 4
_TAG = re.compile(r"<[^>]+>")
_COLOUR = re.compile(r"(?<=: )#[0-9a-f]{6}")
_ID = re.compile(r'( id="|href="#|url\(#)')
_SHARED_STYLE = re.compile(r"<style.*?</style>", re.DOTALL)

_SPECIAL = re.compile(
    r"""[\\`*\[\]|$~] | (?<![^\W_])_ | _(?![^\W_])  # an underscore inside a word is harmless
    | ^[-+](?!\d) | ^[\#=] | (?<=:)/(?=/) | (?<=www)\. | @  # lists, headings and bare links""",
    re.VERBOSE,
)
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_HTML = re.compile(r"[<>]|&(?! )")

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "–": "--",
        "…": r"\dots{}",
        "×": r"$\times$",
    }
)
# What pdfLaTeX stops at without further packages: all but ASCII and the western accents.
_UNKNOWN = re.compile("[^ -~À-ÏÑ-Ýß-ïñ-ýÿ]")


def files_of(document: Document, packs: Mapping[str, str]) -> dict[str, bytes | Iterable[str]]:
    """The page, the Markdown, and the files that they name. `packs` are the browser's data."""
    made: dict[str, bytes | Iterable[str]] = {"report.md": to_markdown(document)}
    drawings = {}
    for section in document.every_section:
        made |= {listing.name: listing.text for listing in section.listings}
        for figure in section.figures:
            from mathchat_eval.report.render.charts import (
                draw,  # Slow, and not every report has a chart.
            )

            svg, made[f"figures/{figure.name}.pdf"] = draw(figure.chart)
            made[f"figures/{figure.name}.svg"] = svg
            drawings[figure.name] = _inlined(figure.name, svg)
    own = ("sections.js", *("data.js", "address.js", "viewer.js", "browser.js") * bool(packs))
    script = "\n".join([display_script(), *map(_asset, own)])
    colours = [f".colour-{n} {{ --entry: {_themed(hue)}; }}" for n, hue in enumerate(COLOURS)]
    styles = [stylesheet(), _asset("report.css"), _asset("browser.css"), *colours]
    # In pieces, as the packs are large.
    made["index.html"] = _template("page").generate(
        document=document,
        drawings=drawings,
        packs=packs,
        style=Markup("\n".join(styles)),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return made


def to_notebook(opening: Opening) -> str:
    """The first screen alone, with no style and no links."""
    return _template("notebook").render(document=opening)


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals["colours"] = len(COLOURS)
    return environment.from_string(_asset(f"{name}.html.jinja"))


def _asset(name: str) -> str:
    return files("mathchat_eval.report.render").joinpath("assets", name).read_text(encoding="utf-8")


def _inlined(name: str, svg: str) -> Markup:
    """A figure's SVG, in the page's theme and with ids that no other figure has."""

    def restyle(tag: re.Match[str]) -> str:
        return _ID.sub(rf"\1{name}-", _COLOUR.sub(lambda colour: _themed(colour[0]), tag[0]))

    return Markup(_TAG.sub(restyle, _SHARED_STYLE.sub("", svg[svg.index("<svg") :])))


def _themed(colour: str) -> str:
    return f"light-dark({colour}, {IN_THE_DARK.get(colour, colour)})"


def to_markdown(document: Document) -> str:
    """Everything but the browser of attempts. Figures and listings are links to their files."""
    blocks = [
        f"# MathChat report: {_markdown_text(document.title)}",
        " · ".join(map(_markdown_text, document.facts)),
        f"**{_markdown_text(document.finding.headline)}**",
        *(_table(document.table) if document.table else ()),
        _markdown_text(" ".join(document.finding.details)),
    ]
    for caveat in document.caveats:
        title, text = _markdown_text(caveat.title), _markdown_text(caveat.text)
        blocks.append(f"> **{title}.** {text}" if caveat.serious else f"*{title}.* {text}")
    blocks += [block for section in document.sections for block in _section(section, "##")]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _section(section: Section, level: str) -> Iterator[str]:
    if not section.shown:
        return
    yield f"{level} {_markdown_text(section.title)}"
    yield from map(_markdown_text, section.paragraphs)
    for figure in section.figures:
        yield f"![{_markdown_text(figure.title)}](figures/{figure.name}.svg)"
        if figure.note:
            yield f"*{_markdown_text(figure.title)}.* {_markdown_text(figure.note)}"
    for table in section.filled:
        if table.title != section.title:
            yield f"{level}# {table.title}"
        yield from _table(table)
    for listing in section.listings:
        yield f"[{listing.name}]({listing.name}): {_markdown_text(listing.title)}"
    for part in section.parts:
        yield from _section(part, f"{level}#")


def _table(table: Table) -> tuple[str, str]:
    rule = [":--" if index in table.wordy else "--:" for index in range(len(table.columns))]
    rows: list[Sequence[str]] = [[_markdown_text(column) for column in table.columns], rule]
    rows += [[_cell(cell) for cell in row] for row in table.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows), _markdown_text(table.note)


def _cell(cell: Cell) -> str:
    text = f"**{_markdown_text(cell.text)}**" if cell.strong else _markdown_text(cell.text)
    return f"{text} ({_markdown_text('; '.join(cell.details))})" if cell.details else text


def _markdown_text(text: str) -> str:
    escaped = _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))
    return _HTML.sub(lambda found: _ENTITIES[found[0]], escaped)


def to_latex(table: Table, opening: Opening) -> str:
    """A table for a paper. The warnings go in its caption, so they travel with the numbers."""
    warnings = [
        f"{caveat.title}." if caveat.serious else f"{caveat.title}, not MATH."
        for caveat in opening.caveats
        if caveat.serious or caveat.title.startswith(MODEL_WRITTEN)
    ]
    caption = _latex_text(" ".join([f"{table.title}.", table.note, *warnings]))
    label = "-".join(re.findall("[a-z0-9]+", opening.title.lower()))[:40] or "accuracy"
    kind = "table" if len(table.columns) <= _MOST_IN_A_COLUMN else "table*"
    spaced = any(cell.details for row in table.rows for cell in row)
    between_rows = "\n\\addlinespace[2pt]\n" if spaced else "\n"
    lines = [
        r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit.",
        rf"\begin{{{kind}}}",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{caption}}}\label{{tab:{label}}}\smallskip",
        r"\providecommand{\resizebox}[3]{#3}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * (len(table.columns) - 1)}}}",
        r"\toprule",
        _line([_heading(column) for column in table.columns]),
        r"\midrule",
        between_rows.join(_rows(row) for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def _heading(column: str) -> str:
    first, _, last = map(_latex_text, column.strip().rpartition(" "))
    return rf"\shortstack[r]{{{first}\\{last}}}" if first else last


def _rows(cells: Sequence[Cell]) -> str:
    texts = ((_latex_text(cell.text), cell.strong) for cell in cells)
    lines = [[rf"\textbf{{{text}}}" if strong else text for text, strong in texts]]
    for depth in range(max(len(cell.details) for cell in cells)):
        details = (cell.details[depth] if depth < len(cell.details) else "" for cell in cells)
        lines.append([text and rf"{{\scriptsize {_latex_text(text)}}}" for text in details])
    return "\n".join(map(_line, lines))


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_text(text: str) -> str:
    printable = "".join(filter(str.isprintable, " ".join(text.split())))
    return _UNKNOWN.sub(lambda found: f"(U+{ord(found[0]):04X})", printable.translate(_ESCAPES))


def to_csv(ranking: Ranking) -> str:
    """For each data set, a row for each entry and subject, and one with no subject for its total.

    A suite's averages are those with no data set.
    """
    out = io.StringIO()
    writer = csv.writer(out)
    scores = [field.name for field in fields(Score)]
    writer.writerow(["label", "model", "method", "subject", *scores, "dataset"])
    label = "" if ranking.parts else ranking.study.benchmarks[0].label
    for dataset, part in [*ranking.parts.items(), (label, ranking)]:
        for entry, result in part.results.items():
            subjects = [(words.subject_title(k), own) for k, own in result.by_subject.items()]
            for subject, score in [("", result.total), *subjects]:
                names = map(inert, [entry.label, entry.model_name, entry.method, subject])
                writer.writerow([*names, *asdict(score).values(), inert(dataset)])
    return out.getvalue()
