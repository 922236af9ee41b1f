"""Short labels, which leave out what all of them share."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from mathchat_eval.report import words

# A grid labels its members "name (option=value, option=value)".
_GRID = re.compile(r"(.*?) \(([\w.]+=.*)\)", re.DOTALL)
_OPTION = re.compile(r"(?:^|, )([\w.]+)=")
_WORD = re.compile(r"(?<=[-_/: ])|(?=[-_/: ])")
_FOLDER = re.compile(r"[\w.…/:-]*")
_NUMBER = re.compile(r"((?<![A-Za-z])\d+(?:\.\d+)?|null|(?<==)none)")
# A name up to this length is easier to know whole.
_SHORT_ENOUGH = 16
_LONGEST_VALUE = 24
_LONGEST = 48


def shorten(labels: Sequence[str]) -> tuple[list[str], str]:
    """A distinct short form of each distinct label, and what they have in common and now lack."""
    parsed = [_parse(label) for label in labels]
    names = list(dict.fromkeys(name for name, _ in parsed))
    short_names, shared = _without_common(names)
    name_of = dict(zip(names, short_names, strict=True))
    shorts = []
    for (name, _), options in zip(parsed, _options([own for _, own in parsed]), strict=True):
        if not options:
            short = name_of[name]
        elif len(names) == 1 < len(labels):
            short = " ".join(options)  # In a sentence, bare commas would part it into several.
        else:
            short = f"{name_of[name]} ({', '.join(options)})"
        shorts.append(_squeezed(short))
    return numbered(shorts), shared


def as_one(labels: Sequence[str]) -> str:
    """What a line through several entries is called: their label, less the numbers that differ."""
    pieces = [_NUMBER.split(label) for label in labels]
    if len({tuple(each[::2]) for each in pieces}) > 1:
        return f"{labels[0]} to {labels[-1]}"
    return "".join(same[0] if len(set(same)) == 1 else "…" for same in zip(*pieces, strict=True))


def numbered(names: Sequence[str]) -> list[str]:
    """Each name, with its place added where it is used twice."""
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} #{n}" for n, name in enumerate(names, 1)]


def _parse(label: str) -> tuple[str, dict[str, str]]:
    if not (grid := _GRID.fullmatch(label)):
        return label, {}
    pieces = _OPTION.split(grid[2])
    return grid[1], dict(zip(pieces[1::2], pieces[2::2], strict=True))


def _options(members: list[dict[str, str]]) -> list[list[str]]:
    """Each member's options. A long value, such as a prompt, is cut to where it differs."""
    paths = list(dict.fromkeys(path for options in members for path in options))
    shown = {}
    for path in paths:
        values = list(dict.fromkeys(options[path] for options in members if path in options))
        cut = ["none" if value == "null" else value for value in values]
        if max(map(len, values)) > _LONGEST_VALUE:
            cut = [_first_words(each) for each in _without_common(values)[0]]
        shown[path] = dict(zip(values, numbered(cut), strict=True))

    def named(options: dict[str, str]) -> list[str]:
        ends = [path.rpartition(".")[2].removeprefix("thinking_") for path in options]
        keys = ends if len(set(ends)) == len(ends) else options
        values = (shown[path][value] for path, value in options.items())
        return [f"{key}={value}" for key, value in zip(keys, values, strict=True)]

    return list(map(named, members))


def _first_words(text: str) -> str:
    return textwrap.shorten(text, _SHORT_ENOUGH, placeholder="…").lstrip("…") or words.clipped(
        text, _SHORT_ENOUGH
    )


def _without_common(names: list[str]) -> tuple[list[str], str]:
    """Less a hub's owners and, where they are long, the words that all begin and end with."""
    folders, _, lasts = zip(*(name.rpartition("/") for name in names), strict=True)
    is_long = max(map(len, names)) > _LONGEST_VALUE
    is_plain = all(lasts) and all(map(_FOLDER.fullmatch, folders))
    if is_plain and (len(set(folders)) == 1 or is_long) and len(set(lasts)) == len(names):
        names = list(lasts)
    if len(names) == 1 or max(map(len, names)) <= _SHORT_ENOUGH:
        return names, names[0] * (len(names) == 1)
    pieces = [_WORD.split(name) for name in names]
    # Every name keeps a word.
    start = _shared_start([each[:-1] for each in pieces])
    end = _shared_start([each[:start:-1] for each in pieces])
    rest = ["".join(each[start : len(each) - end]).strip("-_/: ") for each in pieces]
    if not all(rest) or len(set(rest)) < len(names) or not start + end:
        return names, ""
    return rest, "".join([*pieces[0][:start], "…", *pieces[0][len(pieces[0]) - end :]])


def _shared_start(sequences: list[list[str]]) -> int:
    return len(list(takewhile(lambda same: len(set(same)) == 1, zip(*sequences, strict=False))))


def _squeezed(label: str) -> str:
    half = _LONGEST // 2
    return label if len(label) <= _LONGEST else f"{label[: half - 1]}…{label[-half:]}"
