"""LaTeX's formulas as MathML, which browsers typeset themselves, and its tables as HTML."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from html import escape

from math_core import LatexError, LatexToMathML

# The converter recurses in native code, where running out of stack ends the process. Each level
# takes a brace or a command, so their number bounds the depth.
_MAX_BRACES_AND_COMMANDS = 400
_MAX_LENGTH = 4000
_MACROS = {
    "mbox": r"\text{#1}",
    "textnormal": r"\text{#1}",
    "dotsm": r"\cdots",
    "dotsb": r"\cdots",
    "dotsc": r"\ldots",
    "allowbreak": "",
}
# Definitions can grow without bound, and references and links reach outside the formula.
_REFUSED = re.compile(
    r"\\(?:[egx]?def|let|(?:new|renew|provide)(?:command|environment)|DeclareMathOperator|href|url"
    r"|label|(?:eq)?ref)(?![A-Za-z])"
)
_DISPLAY_ENVIRONMENT = re.compile(r"(\\(?:begin|end)\{)(?:align|eqnarray)\*?\}")
# LaTeX would hide the rest of the line, but a model that writes 50% means the sign.
_BARE_PERCENT = re.compile(r"(?<!\\)%")
_ROW_HEIGHT = re.compile(r"\\renewcommand\{\\arraystretch\}\{[\d.]+\}")
_TEXT = re.compile(r"\\(?:text|mbox)\{((?:[^{}$\\]|\$[^$]{1,200}\$)*+)\}")
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_TABLE = re.compile(
    rf"\s*\\begin\{{(?P<kind>tabular[x*]?|longtable|array)\}}\s*(?:\{{[^{{}}]*width\}})?(?:\[\w\])?"
    rf"\s*(?P<columns>{_GROUP})(?P<body>.*)\\end\{{(?P=kind)\}}(?P<stop>[\s.,]*)",
    re.DOTALL,
)
_MARKS = re.compile(r"\\\\(?:\[[-\d.]+\w\w\])?|\\begin|\\end|\\.|[{}&]", re.DOTALL)
_LAYOUT = re.compile(
    rf"\\(?:hline|(?:top|mid|bottom)rule|(?:small|med|big)skip|centering)(?![A-Za-z])"
    rf"|\\(?:cline|cmidrule|noalign|[hv]space\*?)\s*{_GROUP}"
)
_SPANNING = re.compile(
    rf"\\multicolumn\s*\{{(\d{{1,2}})\}}\s*({_GROUP})\s*\{{(.*)\}}", flags=re.DOTALL
)
_STYLED = re.compile(rf"\\(textbf|textit|emph|underline|text|textrm|mbox)\s*({_GROUP})")
_TAGS = {"textbf": "b", "textit": "i", "emph": "i", "underline": "u"}
_SIDES = {"c": "mc-centre", "r": "mc-right"}
_MOST_CELLS = 5000


def typeset(latex: str, *, block: bool = False) -> str:
    """A formula as MathML, or as its own source where it can't be typeset."""
    return mathml(latex, block) or f'<code class="mc-tex">{escape(latex)}</code>'


@lru_cache(maxsize=4096)
def mathml(latex: str, block: bool) -> str | None:
    """A formula as MathML, if it can be typeset."""
    latex = _TEXT.sub(_without_dollars, _ROW_HEIGHT.sub("", latex))
    is_deep = latex.count("{") + latex.count("\\") > _MAX_BRACES_AND_COMMANDS
    if len(latex) > _MAX_LENGTH or is_deep or _REFUSED.search(latex):
        return None
    source = _BARE_PERCENT.sub(r"\\%", _DISPLAY_ENVIRONMENT.sub(r"\1aligned}", latex))
    try:
        return _converter().convert_with_local_state(source, displaystyle=block)
    except (LatexError, UnicodeError):
        return None


def _without_dollars(text: re.Match[str]) -> str:
    """The converter takes no formula within a text, so the text is put around it."""
    parts = [(index % 2, part) for index, part in enumerate(text[1].split("$")) if part]
    return "".join(f"{{{part}}}" if odd else rf"\text{{{part}}}" for odd, part in parts) or text[0]


@cache
def _converter() -> LatexToMathML:
    return LatexToMathML(macros=_MACROS, fancy_error=False, allow_unreliable_rendering=True)


def render_table(latex: str, as_text: Callable[[str], str]) -> str | None:
    """A `tabular` or an `array`, with its cells written as text or as maths. None for all else."""
    table = _TABLE.fullmatch(latex)
    if not table or latex.count("&") > _MOST_CELLS or latex.count(rf"\begin{{{table['kind']}") > 1:
        return None
    write = typeset if table["kind"] == "array" else lambda cell: _styled(cell, as_text)
    sides = _sides(table["columns"])
    rows = "".join(_row(cells, sides, write) for cells in _rows(table["body"]) if any(cells))
    ruled = " mc-ruled" * ("|" in table["columns"] or "line" in table["body"])
    return f'<div class="mc-tabular{ruled}"><table>{rows}</table></div>'


def _rows(body: str) -> list[list[str]]:
    """The cells, which end at each & and \\\\ that is in no group."""
    body = _LAYOUT.sub("", body)
    rows: list[list[str]] = [[]]
    depth = start = 0
    for mark in _MARKS.finditer(body):
        depth += (mark[0] in ("{", r"\begin")) - (mark[0] in ("}", r"\end"))
        if depth <= 0 and mark[0].startswith(("&", "\\\\")):
            rows[-1].append(body[start : mark.start()].strip())
            rows += [[]] if mark[0] != "&" else []
            start = mark.end()
    rows[-1].append(body[start:].strip())
    return rows


def _sides(columns: str) -> list[str]:
    letters = re.findall("[lcrpmbX]", re.sub(_GROUP, "", columns[1:-1]))
    return [_SIDES.get(letter, "") for letter in letters]


def _row(cells: list[str], sides: list[str], write: Callable[[str], str]) -> str:
    parts, column = [], 0
    for cell in cells:
        span, own = 1, sides[column:]
        if spanning := _SPANNING.fullmatch(cell):
            span, own, cell = int(spanning[1]), _sides(spanning[2]), spanning[3]
        side = own[0] if own else ""
        parts.append(f'<td colspan="{span}" class="{side}">{write(cell) if cell else ""}</td>')
        column += span
    return f"<tr>{''.join(parts)}</tr>"


def _styled(cell: str, as_text: Callable[[str], str]) -> str:
    """A cell of text, in which LaTeX's escapes and its bold and italic type are followed."""
    parts, position = [], 0
    for styled in _STYLED.finditer(cell):
        before = cell[position : styled.start()]
        if (before.count("$") - before.count(r"\$")) % 2 == 0:
            tag = _TAGS.get(styled[1], "span")
            parts += [as_text(before), f"<{tag}>{as_text(styled[2][1:-1])}</{tag}>"]
            position = styled.end()
    return "".join(parts) + as_text(cell[position:])
