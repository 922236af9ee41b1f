"""Reading single values: text, levels and drawings."""

import re
import unicodedata

MAX_CHARACTERS = 100_000

_LEVEL = re.compile(r"(?:(?:level|lvl|l)[ _:-]*)?\+?(\d{1,4})(?:[.,]0+)?(?:e\+?0+)?", re.IGNORECASE)
_ODD_SPACE = re.compile("[\u00a0\u2007\u202f]")
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\u200b\u2060\ufeff]|\r(?=\n)")
_NO_VALUE = re.compile(r"|n/a|#n/a|nan|null|tbd|\\N|\?+|[-–—]+|#[A-Z/0]+[!?]", re.IGNORECASE)
# In JSON, the start of \boxed, \frac, \times or \right written with one backslash is an escape.
_MANGLED_LATEX = re.compile(r"[\b]|\f(?=[a-z])|\t(?=imes|ext\w*\{|heta|frac)|\r(?=ight)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_DRAWING = re.compile(r"\[asy\](?:(?!\[asy\]).)*?\[/asy\]", re.DOTALL | re.IGNORECASE)


class BadRowError(Exception):
    """What is wrong with a row, and the fix. Whoever catches it adds the row's place."""


def read_cell(value: object, column: str) -> str:
    """A value as trimmed text, which is empty where there is no value."""
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else None
    if isinstance(value, list | dict):
        raise BadRowError(f"'{column}' holds several values. Write it as one text.")
    text = "" if value is None else str(value)
    if len(text) > MAX_CHARACTERS:
        raise BadRowError(f"'{column}' is over {MAX_CHARACTERS:,} characters. Shorten it.")
    if _SURROGATE.search(text):
        raise BadRowError(f"'{column}' holds half of a Unicode character. Type it again.")
    text = unicodedata.normalize("NFC", _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text)))
    # Trimming would hide a control code at the start from `check_backslashes`.
    return text if _MANGLED_LATEX.match(text) else text.strip()


def check_backslashes(*texts: str) -> None:
    """Raise `BadRowError` if a LaTeX command in `texts` was read as an escape."""
    text = " ".join(texts)
    if match := _MANGLED_LATEX.search(text):
        raise BadRowError(
            f"a control code stands where LaTeX was meant, at {text[match.start() :][:12]!r}. "
            r"In JSON, write each backslash twice, as in \\frac."
        )


def is_missing(text: str) -> bool:
    """Whether a cell is empty or stands for a gap, as `N/A` and `#VALUE!` do."""
    return _NO_VALUE.fullmatch(text) is not None


def read_level(text: str) -> int | None:
    """The number in `Level 5`, `5` or `5.0`."""
    match = _LEVEL.fullmatch(unicodedata.normalize("NFKC", text).strip())
    return int(match[1]) if match else None


def cut_drawings(text: str) -> str:
    """`text` without its `[asy]` drawings."""
    return _DRAWING.sub("", text).strip()
