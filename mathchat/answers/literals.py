"""Rewrite the many ways of writing a number, and Python's ways of printing, for the lexer."""

import re

from mathchat.answers.notation import rewrite
from mathchat.answers.vocabulary import NUMBER_WORDS

_PYTHON_SIGN = re.compile(
    r"\*I\b|\bI\*|\*E\b|\bE\*|\dj\)|^\[?\{\s*[a-z]\w*:|\) [&|] \(|\b(?:np|sympy|sp|math)\.\w"
    r"|\b(?:Interval|Matrix|array|Eq|Union|FiniteSet|Rational|Fraction|Point[23]D)[.(]"
)
_PYTHON = [
    (r"\b(?:np|numpy|sympy|sp|math|cmath|fractions|decimal|S)\.(?=[A-Za-z])", ""),
    (r"^Poly\((.*?)(?:, [a-z])+, domain=\S+\)$", r"\1"),
    (r"^set\(\)$", "{}"),
    (r",\s*dtype=\w+", ""),
    (r"\bInterval\.(?=\w)", "Interval"),
    (r"\b(float|int|complex)\d+\(", r"\1("),
    (r"'", ""),
    (r"\bdict_(?:keys|values)\(|\bS\(", "("),
    (r"^[Rr]ange\((-?\d+), (-?\d+)(?:, 1)?\)$", r"\1 ≤ n < \2, n ∈ ℤ"),
    (r"\b(True|False)_", r"\1"),
    (r"\bmpc\(real=([^,]*), imag=", r"complex(\1, "),
    (r"\b[Mm]atrix\(\[ ?(\[[^\[\]]*,[^\[\]]*\]) ?\]\)", r"Matrix(\1)^T"),
    # SymPy means the principal root, which is not real.
    (r"\(-(\d+)\)\*\*\((\d+/\d+)\)", r"(\1**(\2)*exp(i*pi*\2))"),
    (r"\b0b([01]+)\b", r"\1_{2}"),
    (r"\b0o([0-7]+)\b", r"\1_{8}"),
    (r"(?<=[{,])\s*([A-Za-z]\w*):", r"\1 ="),
    (r"(?<=[\d.])j\b", "*i"),
    (r"(?<=[^A-Za-z])I\b|\bI(?=\s*[-+*/])|^I$", "i"),
    (r"(?<=[-+*/(])\s*E\b|\bE(?=\s*[-+*/])|^E$", "e"),
    (r"\)\s*&\s*(?=[A-Z(])", ") and "),
    (r"\)\s*\|\s*(?=[A-Z(])", ") or "),
    (r",\s*\)", ")"),
]
_NUMPY_GAP = re.compile(r"(?<=[\d.j\]])\s+(?=-?\d|\[)")
_NUMBERS = [
    (r"(?<![\d.])(\d*\.\d*)\s*\\overline\s*(?:\{\s*(\d+)\s*\}|(\d))", r"\1(\2\3)"),
    (r"(?<![\d.])(\d*\.\d*)\\dot\s*\{?(\d)\}?(\d*)\\dot\s*(?:\{(\d)\}|(\d))", r"\1(\2\3\4\5)"),
    (r"(?<![\d.])(\d*\.\d*)\\dot\s*(?:\{(\d)\}|(\d))", r"\1(\2\3)"),
    (r"(?<![\d.])(\d*\.\d{0,8}?)(?:(\d)\2{2,}|(\d{2,8}?)\3+)\s*…", r"\1(\2\3)"),
    (r"(\.\d+)\s*…", r"\1"),
    (r"(?<![\d.^_/])(?<!frac )(\d+) +(\d+)/(\d+)(?![\d.])", r"\1\\frac{\2}{\3}"),
    (r"(?<![\d.^_])(\d+) +§?and +(?=\\frac\s*\{\d+\}\{\d+\} +§)", r"\1"),
    # A lone "2e-1" is more likely twice Euler's number less one than 0.2.
    (r"(?<![\d.])([2-9]|\d\d)e(?=\+\d\b|-[12]\b)", r"\1 e "),
]
_IN_BASE = re.compile(
    r"(?<![\w.])\(?\s*§?([\dA-Z]+(?:\.[\dA-Z]+)?|\.\d+)\s*\)?\s*"
    r"(?:_\s*\{\s*§?(\w+)\s*\}|_\s*§?(\d+|[a-z]+)|\(?\s*(?:§?in +)?§?base[ -]+§?(\w+)\s*\)?)"
)
_GROUPED = re.compile(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?!\d|,\d)")
_BRACKET = re.compile(r"[()\[\]⦃⦄⟨⟩]")
_SPACED = re.compile(r"(?<![\d.^_])(?<!\d )[1-9]\d{0,2}(?: \d{3})+(?!\d)")


def looks_like_python(text: str) -> bool:
    """Whether a boxed text was copied from a program's output."""
    return "\\" not in text and bool(_PYTHON_SIGN.search(text))


def from_python(text: str) -> str:
    """A printed Python, NumPy or SymPy value in the notation of other answers."""
    text = " ".join(text.split())
    if text.startswith("[") and "," not in text:
        text = _NUMPY_GAP.sub(",", text)
    text = re.sub(r"\b0x([\da-f]+)\b", lambda digits: digits[1].upper() + "_{16}", text)
    return rewrite(text, _PYTHON)


def with_plain_numbers(text: str, *, commas_separate: bool) -> str:
    """Give repeating decimals, mixed numbers, numerals and long numbers one spelling each.

    `commas_separate` says that `70,110` is two numbers, as it always is between brackets.
    """
    text = re.sub(r"(?:§?in +)?§?binary\b", "§base 2", text)
    if "_" in text or "base" in text:
        text = re.sub(r"(?<=\d) *§([A-F]+) *|§([A-F]+)(?=\d)", r"\1\2", text)
        text = re.sub(r"(?<![\w}^_])\{ *([\dA-F.]*\d[\dA-F.]*) *\}(?= *_)", r"\1", text)
        text = re.sub(r"_ *\{? *\((\d+)\) *\}?$", r"_{\1}", text)
        text = _IN_BASE.sub(_numeral, text)
    text = _SPACED.sub(lambda digits: digits[0].replace(" ", ""), rewrite(text, _NUMBERS))
    return _GROUPED.sub(lambda digits: _ungrouped(digits, commas_separate), text)


def _ungrouped(digits: re.Match[str], commas_separate: bool) -> str:
    before, after = digits.string[: digits.start()], digits.string[digits.end() :]
    bracketed = sum(map(before.count, "([⦃⟨")) > sum(map(before.count, ")]⦄⟩"))
    braced = before.count("{") > before.count("}") and not before.startswith("{")
    # Where the list's own commas have a space after them, the tight ones group digits.
    neighbours = _BRACKET.split(before[::-1], 1)[0][::-1] + _BRACKET.split(after, 1)[0]
    spaced = re.search(r", |;|\b(?:and|or)\b", neighbours)
    certain = ",0" in digits[0] or braced or before.endswith("¤") or spaced
    return (
        digits[0].replace(",", "") if certain or not (bracketed or commas_separate) else digits[0]
    )


def _numeral(match: re.Match[str]) -> str:
    digits, base = match[1], match[2] or match[3] or match[4]
    base = str(NUMBER_WORDS.get(base.lower(), base))
    # A_1 and AB_2 are names; FF_{16} is a numeral.
    named = digits.isalpha() and not (base in ("11", "12", "16") and max(digits) <= "F")
    if named or not (base.isdigit() or len(base) == 1):
        return match[0]
    written = match[0]
    opened, closed = written.count("("), written.count(")")
    return "(" * (opened - closed) + f"‹{digits}_{base}›" + ")" * (closed - opened)
