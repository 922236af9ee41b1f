"""Prose with formulas, as HTML in which nothing of the text can become markup, a link or a load."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from mathchat.display.code import render_code, render_output
from mathchat.display.maths import mathml, render_table, typeset

_MAX_FORMATTED = 100_000
LONG_TEXT = 8000
"""The length past which `render_text` can be asked to be quick."""
_TAIL = 800
_UNSET = '<p class="mc-key">This is long, so only its end is typeset.</p>'
# Characters for private use hold a formula's place while Markdown is read.
_MARK = "\ue000"
_MARKED = re.compile(f"{_MARK}(\\d+){_MARK}")
_IN_BRACES = r"(?:[^{}\n]|\{(?:[^{}\n]|\{[^{}\n]*+\})*+\})*+"
# No formula runs past another opening of its kind, which keeps the search linear.
_PIECE = re.compile(
    rf"""(?P<code>```[\s\S]*?(?:```|\Z)|`[^`\n]++`)
    |(?P<wrapper>\$\$?|\\\[|\\begin\{{center\}})?(?(wrapper)\s*+)
        (?P<table>\\begin\{{(?P<kind>tabular[x*]?|longtable)\}}
            (?:[^\\`]|\\(?!(?:begin|end)\{{(?P=kind)\}}).)*+\\end\{{(?P=kind)\}})
        (?(wrapper)\s*+(?:\$\$?|\\\]|\\end\{{center\}}))
    |\$\$(?P<dollars>(?:[^$\\`]|\\.)++)\$\$
    |\\\[(?P<brackets>(?:[^\\`]|\\[^][])++)\\\]
    |(?P<environment>\\begin\{{(?P<name>(?:align|eqnarray|equation|gather)\*?|array)\}}
        [\s\S]{{0,4000}}?\\end\{{(?P=name)\}})
    |\\\((?P<parentheses>(?:[^\\`]|\\[^()])++)\\\)
    |\$(?P<dollar>(?:[^$\\`\n]|\\.|\n(?!\n))++)\$
    |(?P<box>\\boxed\{{{_IN_BRACES}\}})
    |(?P<literal>\\\$)
    |\\\\""",
    re.VERBOSE | re.DOTALL,
)
_BLOCKS = frozenset({"dollars", "brackets", "environment"})
# What follows a dollar sign that is money, and what stands around one that opens a formula.
_PRICE = re.compile(r"\.?\d|[\s),.;/]")
_OPENING = re.compile(r"[\s(\[*_\"'“:=–—-]\$[^\s.,;:!?)]")
_IN_TEXT = re.compile(r"\\[a-z]*(?:text|box|rm|name)[a-z]*\s*\{[^{}]*\}")
_WORD = re.compile(r"(?<![-+=<>] )(?<!\S)[A-Z]?[a-z]{2,}[.,;:!?]?(?!\S)(?! [-+=<>])")
_CHINESE = re.compile("[\u3000-\u9fff]")
_ESCAPED = re.compile(r"\\([%&#_ ])|~|\\q?quad")
_DRAWING = re.compile(r"\[asy\](.*?)(?:\[/asy\]|\Z)", re.DOTALL)
# A star between two operands is a product, and not emphasis.
_PRODUCT = re.compile(r"(?<=[\w)])\*{1,2}(?=[\w(])")


def render_text(text: str, *, quick: bool = False) -> str:
    """A model's Markdown, with its formulas typeset and its code highlighted.

    Of a very long text, or of a long one if `quick`, all but the end stays as it was written.
    """
    if len(text) <= (LONG_TEXT if quick else _MAX_FORMATTED):
        return _with_formulas(text, _markdown().render, markdown=True)
    cut = text.find("\n\n", len(text) - _TAIL)
    if cut < 0 or text.count("```", cut) % 2 or text.count("$$", cut) % 2:
        return render_plain(text)
    return _UNSET + render_plain(text[:cut]) + render_text(text[cut:])


def render_plain(text: str) -> str:
    """Text just as it was written."""
    return f'<div class="mc-plain">{escape(text, quote=False)}</div>'


def render_problem(text: str) -> str:
    """A problem or a prompt. It is not Markdown, so only its formulas and code are marked up."""
    if len(text) > _MAX_FORMATTED:
        return render_output(text)
    parts = _DRAWING.split(text)
    return "".join(
        render_code(part, "asy") if index % 2 else _unformatted(part.strip("\n"))
        for index, part in enumerate(parts)
        if part.strip()
    )


@lru_cache(maxsize=4096)
def render_answer(answer: str, printed: bool = False) -> str:
    """A final answer: a formula, or a value as Python `printed` it."""
    if printed or re.search(r"(?<![\\A-Za-z])[A-Za-z]+ +[A-Za-z]|\d +(?:\d|[A-Za-z]{2})", answer):
        # Typesetting drops spaces, which would make "1 1/2" read as "11/2".
        return f"<code>{escape(answer)}</code>"
    return typeset(answer.strip("$"))


def _unformatted(text: str) -> str:
    return f'<div class="mc-plain">{_with_formulas(text, escape, markdown=False)}</div>'


def _with_formulas(text: str, render: Callable[[str], str], *, markdown: bool) -> str:
    held: list[str] = []

    def hold(html: str) -> str:
        held.append(html)
        return f"{_MARK}{len(held) - 1}{_MARK}"

    def prose(part: str) -> str:
        if not markdown:
            return part
        # A character reference could spell the mark, so it is shown as it was written.
        return _PRODUCT.sub(lambda stars: hold(stars[0]), part.replace("&#", "&amp;#"))

    text, parts, position = text.replace(_MARK, "\ufffd"), [], 0
    for piece in _pieces(text):
        parts.append(prose(text[position : piece.start()]))
        parts.append(piece[0] if markdown and piece["code"] else hold(_piece(piece)))
        position = piece.end()
    html = render("".join(parts) + prose(text[position:]))
    return _MARKED.sub(lambda mark: held[int(mark[1])], html)


def _pieces(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while piece := _PIECE.search(text, position):
        if piece["dollar"] and _is_money(piece):
            position = piece.start() + 1
        else:
            position = piece.end()
            yield piece


def _is_money(piece: re.Match[str]) -> bool:
    """Whether the first of two dollar signs belongs to a price, as in "$10, so $x$"."""
    text, inside = piece.string, piece["dollar"]
    if not _PRICE.match(inside):
        return False
    if text[piece.end() : piece.end() + 1].isdigit():
        return "\\" not in inside or inside[-1].isspace()
    bare = _IN_TEXT.sub("", inside)
    words = len(_WORD.findall(bare)) if len(inside.split()) > 1 else 0
    if _OPENING.match(text, piece.end() - 2):
        return bool(words) or not inside[0].isspace()
    follows_a_number = text[piece.start() - 1 : piece.start()].isdigit()
    least = 1 if inside[-1].isspace() or follows_a_number else 3
    return "\\" not in inside and (words >= least or bool(_CHINESE.search(bare)))


def _piece(piece: re.Match[str]) -> str:
    kind = piece.lastgroup
    if kind == "table":
        return _table(piece[kind]) or escape(piece[0])
    if kind == "literal":
        return "$"
    if kind is None or kind == "code":
        return escape(piece[0])
    # The typesetter knows few of an array's rules and spans.
    if not mathml(piece[kind], kind in _BLOCKS) and (table := _table(piece[kind])):
        return table
    if kind in _BLOCKS:
        return f'<span class="mc-display">{typeset(piece[kind], block=True)}</span>'
    return typeset(piece[kind])


def _table(latex: str) -> str | None:
    def unescape(text: str) -> str:
        return escape(_ESCAPED.sub(lambda sign: sign[1] or " ", text))

    return render_table(latex, lambda cell: _with_formulas(cell, unescape, markdown=False))


def _fence(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    token = tokens[index]
    language = next(iter(token.info.split()), "")
    # A fence of tildes may hold marks, whose digits must not be highlighted apart from them.
    return render_code(token.content, "text" if _MARK in token.content else language)


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
    parser.disable(["link", "image", "autolink", "reference", "code", "lheading"])
    parser.add_render_rule("fence", _fence)
    return parser
