"""Prepares a problem for a search of the library, which is indexed by its words alone."""

import re
import unicodedata

MAX_QUERY_CHARS = 2000
_DRAWING = re.compile(r"\[asy\].*?\[/asy\]", re.DOTALL)
_MARKUP = re.compile(r"\\(?:[dt]?frac|left|right|text\w*|math\w+|begin|end|cdot)\b|[$\\{}]")
_SIGNS = {
    "logarithm": r"(?<![a-z])(?:log|lg|ln)(?![a-z])",
    "sine": r"(?<![a-z])sin(?![a-z])",
    "cosine": r"(?<![a-z])cos(?![a-z])",
    "tangent": r"(?<![a-z])tan(?![a-z])",
    "complex number": r"[\d+-]\s*b?i(?![a-z])",
    "factorial": r"[\dn)]!",
    "percent": r"\d\\?%",
    "degrees": r"°|\\circ",
    "square root": r"√|sqrt",
    "quadratic": r"^(?!.*\^\{?[3-9])(?!.*[a-wyz]\^).*x\^\{?2\}? ?[-+][^=]{0,20}x",
    "cubic polynomial": r"^(?!.*\^\{?[4-9]).*x\^\{?3\}?\s*[-+]",
    "sequence term": r"\d\s*[,，、]\s*(?:\.\.\.|\\[lc]?dots)",
    "sum of a series": r"\+\s*(?:\.\.\.|\\[lc]?dots)|∑|\\sum",
    "integral": r"∫|\\int",
    "limit": r"(?<![a-z])lim(?![a-z])",
    "derivative": r"d/dx|\{d\}\{dx\}|[fy]'",
    "remainder modulo": r"(?<![a-z])[pb]?mod(?![a-z])|≡",
    "binomial coefficient": r"\\d?binom|\\choose",
    "matrix": r"[pbv]matrix|\[\[",
}


def without_markup(question: str) -> str:
    """The start of the question, with no drawings and no LaTeX that only lays text out."""
    return " ".join(_MARKUP.sub(" ", _start_of(question)).split())


def signs_in(question: str) -> list[str]:
    """Words for the question's notation, such as "factorial" for 10!."""
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ]+", r"^\g<0>", _start_of(question))
    text = unicodedata.normalize("NFKC", text)
    return [name for name, sign in _SIGNS.items() if re.search(sign, text)]


def _start_of(question: str) -> str:
    return " ".join(_DRAWING.sub(" ", question[: 10 * MAX_QUERY_CHARS]).split())[:MAX_QUERY_CHARS]
