"""The main table for a paper. It needs only the booktabs package."""

import re
from collections.abc import Sequence

from mathchat_eval.report.caveats import MODEL_WRITTEN, Caveat
from mathchat_eval.report.document import Cell, Table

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
    }
)
# What pdfLaTeX stops at without further packages: all but ASCII and the western accents.
_UNKNOWN = re.compile("[^ -~À-ÏÑ-Ýß-ïñ-ýÿ]")


def to_latex(table: Table, caveats: Sequence[Caveat]) -> str:
    """A `table*` environment. The warnings go in its caption, so they travel with the numbers."""
    warnings = [f"{c.title}." for c in caveats if c.serious]
    warnings += [f"{c.title}, not MATH." for c in caveats if c.title.startswith(MODEL_WRITTEN)]
    caption = " ".join([f"{table.title}.", table.note, *dict.fromkeys(warnings)])
    lines = [
        r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit.",
        r"\begin{table*}",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{_text(caption)}}}\smallskip",
        r"\providecommand{\resizebox}[3]{#3}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * (len(table.columns) - 1)}}}",
        r"\toprule",
        _line([_heading(column) for column in table.columns]),
        r"\midrule",
        "\n\\addlinespace\n".join(_rows(row) for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _heading(column: str) -> str:
    first, _, last = column.rpartition(" ")
    return rf"\shortstack[r]{{{_text(first)}\\{_text(last)}}}" if first else _text(column)


def _rows(cells: Sequence[Cell]) -> str:
    lines = [[rf"\textbf{{{_text(c.text)}}}" if c.strong else _text(c.text) for c in cells]]
    for depth in range(max(len(cell.details) for cell in cells)):
        details = [cell.details[depth : depth + 1] for cell in cells]
        lines.append([rf"{{\scriptsize {_text(each[0])}}}" if each else "" for each in details])
    return "\n".join(map(_line, lines))


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _text(text: str) -> str:
    printable = "".join(filter(str.isprintable, " ".join(text.split())))
    return _UNKNOWN.sub(lambda found: f"(U+{ord(found[0]):04X})", printable.translate(_ESCAPES))
