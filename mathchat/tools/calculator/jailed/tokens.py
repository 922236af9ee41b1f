"""Brings typed maths, Unicode signs and LaTeX to one list of tokens."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from .vocabulary import ARCS, CONSTANTS, FUNCTIONS, GREEK, TRIGONOMETRIC

NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4}(?![0-9]))?")

_SAME = {
    "*": r"× · ⋅ ∙ ∗ \cdot \times \ast @ times", "/": r"÷ ∕ ⁄ \div", "-": "− – — ‐ minus",
    "+": "plus", "^": "**",
    "=": "== equals", "<=": r"≤ ⩽ ≦ =< \le \leq \leqq \leqslant",
    ">=": r"≥ ⩾ ≧ \ge \geq \geqq \geqslant",
    "!=": r"≠ \ne \neq", "<": r"\lt", ">": r"\gt", "->": r"→ \to \rightarrow", "%": r"\%",
    "|": r"\vert \lvert \rvert \|", ";": "\\\\ \n and", "°": r"deg degs degree degrees \deg",
    "rad": "rads radian radians", "csc": r"cosec \cosec",
    "pi": "π", "oo": "∞", "sqrt": "√", "cbrt": "∛", r"\int": "∫", r"\sum": "∑ Σ", r"\prod": "∏",
    r"\lim": "lim", r"\frac": r"\dfrac \tfrac \cfrac", r"\binom": r"\dbinom \tbinom",
    "⌊": r"\lfloor", "⌋": r"\rfloor", "⌈": r"\lceil", "⌉": r"\rceil", "mod": r"\bmod \pmod",
    "{": r"\{", "}": r"\}", "conj": r"\overline \bar", "phi": r"\varphi",
    "epsilon": r"\varepsilon", "theta": r"\vartheta",
}  # fmt: skip
_SPELLINGS = {
    other: usual for usual, others in _SAME.items() for other in others.split(" ")
} | GREEK
RELATIONS = ("=", "!=", "<", "<=", ">", ">=")
OPERATOR_WORDS = ("mod", "of", "in", "rad")
Rewrites = tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...]
_MARKUP: Rewrites = (
    (r"\\\\(?:\[\d+\w\w\])?", ";"),
    (r"(?<=\d)(?:\{,\}|,\\!)(?=\d{3})", ""),
    (r"\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])\.?|\\(?:displaystyle|limits|q?quad|boxed)", " "),
    (r"\\[,;:! ()\[\]]|[$~`\u200b\ufeff]|\b(?:sympy|sp|math|np)\.", " "),
    (r"\\(?:operatorname|math(?:rm|bf|it|bb)|text(?:rm|it)?|mbox|vec)\s*\{([^{}]*)\}", r" \1 "),
    (r"[º˚ᵒ]|\\(?:text)?degree\b|(?<=[\d)])(?:∘|\\circ)(?!\s*\w)", "°"),
    (r"(?:\{\})?\^\s*(?:(?:\\circ|[°∘]|o\b)|\{\s*(?:\\circ|[°∘o])\s*\})", "°"),
    (r"(\d+)°\s*(\d+(?:\.\d+)?)\s*['′](?:\s*(\d+(?:\.\d+)?)\s*(?:''|[\"″]))?",
     lambda m: f"{{{m[1]} + {m[2]}/60 + {m[3] or 0}/3600}}°"),
    (r"ᶜ", " rad "),
    (r"∈|\\in(?![A-Za-z])", " in "),
)  # fmt: skip
_REWRITES: Rewrites = (
    (r"[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱˣᵀ]+", r"^{\g<0>}"),
    (r"[₀-₉ₙ]+", r"_{\g<0>}"),
    (r"[¼-¾⅐-⅞]", lambda m: r"\frac{{{}}}{{{}}}".format(*_plain(m[0]).split("⁄"))),
    (r"(\d*)\.(\d*)\\(?:overline|bar)\s*\{(\d+)\}",
     lambda m: f"({m[1] or 0}.{m[2]} + {m[3]}/{'9' * len(m[3])}{'0' * len(m[2])})"),
    (r"\\frac\s*\{\s*(?:d|\\partial)\s*(?:\^\{?(\d)\}?)?\s*\}\s*\{\s*(?:d|\\partial)\s*"
     r"(\\?[^\W\d_]+)\s*(?:\^\{?\d\}?)?\s*\}", lambda m: rf"\derive{{{m[2]}}}{{{m[1] or 1}}}"),
    (r"\bd(?:\^\{?(\d)\}?)?\s*/\s*d([^\W\d_])(?:\^\{?\d\}?)?",
     lambda m: rf"\derive{{{m[2]}}}{{{m[1] or 1}}}"),
    (r"\\([dt]?frac|[dt]?binom)\s*(\d)\s*(\d?)", r"\\\1{\2} \3 "),
    (r"(?<![\w.^/])(\d+) (\d+)/(\d+)(?![\w.^/]|[^\[]*\])", lambda m: _mixed(*m.groups())),
    (r"(?<=\d) +[xX] +(?=\d)", " * "),
    (r"\bdivided by\b", "/"),
    (r"\s(squared|cubed)\b", lambda m: "^2" if m[1] == "squared" else "^3"),
    (r"(\w+) choose (\w+)", r"binomial(\1, \2)"),
    (r"\{([^{}]+)\\choose([^{}]+)\}", r"binomial(\1, \2)"),
    (r"(?<![\w.])(\d+)([CP])(\d+)\b", r"n\2r(\1, \3)"),
    (r"(?<![A-Za-z_])([CP])(?=\([^(),]+,[^(),]+\))", r"n\1r"),
    (r"^N(?=\([^=<>]*\)\s*$)", "evalf"),
    (r"\\sqrt(\d)", r"\\sqrt{\1}"),
    (r"(?<![A-Za-z])log(\d+)(?=\s*\(| +(?!log|ln|and\b)\w)", r"log_{\1}"),
    (r"!=(?<=[\w)]!=)(?= )", "! ="),
)  # fmt: skip
_GROUPED = r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?"
_TOKEN = re.compile(
    rf"(?P<number>{NUMBER.pattern})|\\(?:begin|end)\s*\{{\w+\*?\}}|\\[A-Za-z]+|\\.|"
    r"(?P<letters>[A-Za-z]+(?:_[a-z]{3,})*)(?P<digits>[0-9]*)|\*\*|[<>=!]=|=<|->|!!|[^ \t\r]"
)
_APPLIED = "|".join(
    sorted((*TRIGONOMETRIC, *ARCS[1::2], "cosec", "log", "ln", "sqrt", "exp"), key=len)[::-1]
)
# Run together with known names, these letters are variables: 2pir, xsinx, cosxdx.
_RUN_TOGETHER = re.compile(f"(?i:{_APPLIED})|pi|{'|'.join(GREEK.values())}|[xyzdrtA-Z]")
_APPLIED_TO_LETTER = re.compile(f"({_APPLIED})([a-z])", re.IGNORECASE)
# These look like products, or like a function and its argument.
_WORDS = ("cost", "tank", "sink", "sine", "logs", "pit", "try", "dry", "why", "nth", "add", "day")


class Token(NamedTuple):
    """A token in its usual spelling, and whether a space stands before it."""

    text: str
    spaced: bool
    word: str = ""
    """The letters that were typed in one run, if this is the last token of them."""


def rewritten(text: str, rewrites: Rewrites) -> str:
    """The text after each replacement in turn."""
    for pattern, replacement in rewrites:
        text = re.sub(pattern, replacement, text)
    return text


def without_markup(text: str) -> str:
    """With no LaTeX that only lays text out, and with each way of writing a degree mark as °."""
    return rewritten(text, _MARKUP)


def is_word(token: str) -> bool:
    """Whether it is a name of the writer's own, such as width."""
    known = token in (*FUNCTIONS, *CONSTANTS, *GREEK.values(), *OPERATOR_WORDS)
    return not known and token.isalpha() and (len(token) > 2 or token > "\u2e7f")


def tokenize(text: str, unknowns: Collection[str] = ()) -> list[Token]:
    """The tokens of `text`. A name in `unknowns` is kept whole."""
    text = rewritten(without_markup(text), _REWRITES)
    text = _without_thousands(_plain(text).strip().rstrip(".?。"))
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        spaced = text[: match.start()].endswith((" ", "\t"))
        if match["letters"] and match[0] not in unknowns:
            parts = list(_split(match["letters"], match["digits"]))
            tokens += [Token(part, spaced and not index) for index, part in enumerate(parts)]
            tokens[-1] = tokens[-1]._replace(word=match["letters"])
        else:
            tokens.append(Token(_usual(match[0]), spaced))
    return tokens


def _mixed(whole: str, top: str, bottom: str) -> str:
    """2 1/2 is a mixed number. With an improper fraction it is a slip, for the reader to refuse."""
    return f"({whole} + {top}/{bottom})" if int(top) < int(bottom) else f"{whole} {top}/{bottom}"


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _without_thousands(text: str) -> str:
    """Reads 1,000 as a number, except in brackets, where a comma separates."""

    def join(match: re.Match[str]) -> str:
        before = text[: match.start()]
        inside = sum(map(before.count, "([")) > sum(map(before.count, ")]"))
        return match[0] if inside else match[0].replace(",", "")

    return re.sub(rf"(?<![\w.^]){_GROUPED}", join, text)


def _usual(token: str) -> str:
    if token in _SPELLINGS or token == r"\sum":
        return _SPELLINGS.get(token, token)
    if token.isascii() and token.lower() in _SPELLINGS and token.isalpha():
        return _SPELLINGS[token.lower()]
    name = token.removeprefix("\\")
    if name.lower() in FUNCTIONS:
        return name.lower()
    return name if name in CONSTANTS or name in GREEK.values() else token


def _split(letters: str, digits: str) -> Iterator[str]:
    """xy is a product, but width is one unknown, and so is x1."""
    *others, last = map(_usual, _names_in(letters))
    yield from others
    if digits and (last in FUNCTIONS or not last.isalpha()):
        yield from (last, digits)
    else:
        yield last + digits


def _names_in(letters: str) -> list[str]:
    small = letters.lower()
    is_known = small in FUNCTIONS or small in _SPELLINGS or letters in (*CONSTANTS, *GREEK.values())
    if is_known or letters in _WORDS + OPERATOR_WORDS:
        return [letters]
    if applied := _APPLIED_TO_LETTER.fullmatch(letters):
        return list(applied.groups())
    if "".join(parts := _RUN_TOGETHER.findall(letters)) == letters:
        return parts
    is_product = len(letters) < 3 or not re.search("[aeiou]", small) or {*letters} <= {*"abcdxyz"}
    return [*letters] if is_product else [letters]
