"""Numbers and names as a reader wants them, with no path of this machine."""

import math
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from mathchat.models.types import Usage
from mathchat.plurals import dollars as dollars
from mathchat.plurals import plural

NOTHING = "–"
_MOST_NAMED = 4
# Two parts at least, since a prompt may be a switch such as /no_think.
ABSOLUTE_PATH = re.compile(r"/[^/\s][^/\n]*(?:/[^/\n]+)+/?")
_FOLDERS_IN_TEXT = re.compile(r"""(?<![^\s'"(=])/(?:[^\s/'"]++/)++""")


def percent(share: float | None) -> str:
    """A share as a percentage with one decimal."""
    return NOTHING if share is None else f"{100 * share:.1f}%"


def points(share: float, *, signed: bool = False) -> str:
    """A share in percentage points, with a second decimal where one would show it as zero."""
    digits = 2 if 0 < abs(share) < 0.0005 else 1
    text = f"{100 * abs(share):.{digits}f}"
    return f"−{text}" if share < 0 else f"+{text}" if signed and share > 0 else text


def span(interval: tuple[float, float]) -> str:
    """An interval of differences, in points."""
    return " to ".join(map(points, interval))


def gap(share: float, interval: tuple[float, float], *, signed: bool = False) -> str:
    """A difference with its interval, as every sentence gives it."""
    return f"{points(share, signed=signed)} points (95% interval {span(interval)})"


def percent_span(low: float, high: float) -> str:
    """A range of accuracies, in percent."""
    return f"{100 * low:.1f}–{100 * high:.1f}"


def p_value(p: float) -> str:
    """A p-value with three decimals."""
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def whole(number: float | None) -> str:
    """A rounded number with thousands separators."""
    return NOTHING if number is None else f"{number:,.0f}"


def roughly(number: int) -> str:
    """An estimate, rounded up to two significant digits."""
    unit = 10 ** max(len(str(number)) - 2, 0)
    return whole(math.ceil(number / unit) * unit)


def bill(usage: Usage) -> str:
    """What some calls cost, in calls, tokens and dollars."""
    calls = usage.calls + usage.lost_calls
    used = [count(calls, "call")] * bool(calls) + [count(usage.tokens, "token"), dollars(usage.usd)]
    return ", ".join(used) if calls or usage.tokens else "no paid calls"


def times(ratio: float, unit: str) -> str:
    """How one amount of `unit` compares with another, as a multiple or as a share of it."""
    if round(ratio, 1) == 1:
        return f"about as many {unit}"
    return f"{ratio:,.1f}× the {unit}" if ratio > 1 else f"{100 * ratio:.2g}% of the {unit}"


def count(number: int, noun: str, many: str | None = None) -> str:
    """A number with its noun."""
    return f"{number:,} {plural(number, noun, many)}"


def listing(items: Sequence[str], last: str = "and") -> str:
    """Items joined as in a sentence."""
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def some(items: Sequence[str], last: str = "and") -> str:
    """The same, but of many only the first few, and how many more there are."""
    more = len(items) - _MOST_NAMED + 1
    return listing([*items[:-more], f"{more:,} more"] if more > 1 else items, last)


def sentences(*texts: str) -> str:
    """Those that aren't empty, as one paragraph."""
    return " ".join(filter(None, texts))


def clipped(text: str, most: int) -> str:
    """A text cut to so many characters."""
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def subject_title(subject: str) -> str:
    """A subject's name, for problems with none too."""
    return subject or "No subject"


def short_name(name: str) -> str:
    """A model or a data source by its last two parts, if it is named by an absolute path."""
    is_path = ABSOLUTE_PATH.fullmatch(name)
    return "/".join(["…", *PurePosixPath(name).parts[2:][-2:]]) if is_path else name


def without_paths(message: str) -> str:
    """A note or an error, with each absolute path cut to its last part."""
    return _FOLDERS_IN_TEXT.sub("…/", message)
