"""Multiple choice: the choices at the end of a problem, and the one that an answer picks."""

import functools
import re
import string
from collections.abc import Sequence
from dataclasses import dataclass

from mathchat.answers.compare.verdict import Grade, compare_texts
from mathchat.answers.patterns import pattern

LETTERS = string.ascii_uppercase

_HEADING = pattern(r"(?:^|\n)(?:Answer )?(?:Choices|Options):\s*", re.IGNORECASE)
_FIRST_LABEL = pattern(r"\s*([(（]? ?)([Aa])( ?[)）.．:：、])")
_MARKUP = pattern(r"\\(?:text|math)(?:bf|rm|it|sf|normal)?\b|\\[ ,;!]|\\q?quad|[${}~]|\*\*")
_LABELLED = pattern(
    r"(?:(?i:option|choice|answer)[\s:]*)?(?:\(\s*([A-Za-z])\s*\)|([A-Za-z])\s*(?:[).:]|$))"
)
_ANOTHER_LABEL = pattern(r"\([A-Z]\)|(?:^|\s)[A-Z]\)|^(?:,|or|and)\s*[A-Z]\b")


def with_choices(stem: str, values: Sequence[str]) -> str:
    """A problem's text with its choices, as the model is shown them."""
    lines = (f"({letter}) {value}" for letter, value in zip(LETTERS, values, strict=False))
    return "\n".join((stem, "", "Choices:", *lines))


def split_choices(text: str) -> list[str]:
    """The values in a run such as `A) 3 B) 4` or `a ) 3 , b ) 4`. Empty if it isn't one."""
    first = _FIRST_LABEL.match(text)
    if not first:
        return []
    opening, closing = re.escape(first[1]), re.escape(first[3])
    letters = LETTERS if first[2].isupper() else LETTERS.lower()
    # Where each choice has a line, a label within a line is part of a choice.
    on_lines = re.search(rf"\n\s*{opening}{letters[1]}{closing}", text)
    gap = r"\n[ \t]*" if on_lines else r"(?:[,;] ?|\s)"
    values, start = [], first.end()
    for letter in letters[1:]:
        label = f"{opening}{letter}{closing}"
        found = re.compile(rf"{gap}{label}(?!\s{label})").search(text, start)
        if not found:
            break
        values.append(text[start : found.start()].strip())
        start = found.end()
    return [*values, text[start:].strip()] if values else []


@dataclass(frozen=True)
class Choices:
    """A problem without its choices, and their values in the order of their letters."""

    stem: str
    values: tuple[str, ...]

    def index(self, letter: str) -> int | None:
        """The place of the choice with this capital letter."""
        letters = tuple(LETTERS[: len(self.values)])
        return letters.index(letter) if letter in letters else None

    def with_value(self, text: str, printed: bool = False) -> list[int]:
        """The choices written as `text` is or, with none, those that equal it."""
        written = [i for i, value in enumerate(self.values) if _spelling(value) == _spelling(text)]
        return written or [
            i
            for i, value in enumerate(self.values)
            if compare_texts(value, text, self.stem, printed).correct
        ]

    def picked(self, answer: str, printed: bool = False) -> int | None:
        """The one choice that an answer names, by its letter, its value or both."""
        plain = _MARKUP.sub("", answer).strip().strip("'\"")
        label = _LABELLED.match(plain)
        letter = (label[1] or label[2]) if label else ""
        named = self.index(letter.upper())
        rest = plain[label.end() :].strip(" .:") if label else ""
        if named is not None and letter.isupper() and not rest:
            return named
        equal = self.with_value(answer, printed)
        if named is None or (equal and (not rest or answer in self.values)):
            return equal[0] if len({self.values[i] for i in equal}) == 1 else None
        stated = self.with_value(rest) if rest else []
        if stated:
            return named if named in stated else None
        return None if _ANOTHER_LABEL.search(rest) else named

    def grade(self, gold: str, answer: str, printed: bool) -> Grade | None:
        """The verdict on an answer. None where the gold is not the letter of a choice."""
        right = self.index(gold.strip("() "))
        if right is None:
            return None
        picked = self.picked(answer, printed)
        if picked is None:
            return Grade("wrong", "it picks no single choice", answer)
        if self.values[picked] == self.values[right]:
            return Grade("correct", f"it picks the right choice, {LETTERS[right]}", answer)
        return Grade("wrong", f"it picks choice {LETTERS[picked]}", answer)


@functools.lru_cache(maxsize=1024)
def choices_in(problem: str) -> Choices | None:
    """The choices that end a problem, under a heading such as `Choices:`."""
    headings = list(_HEADING.finditer(problem))
    values = split_choices(problem[headings[-1].end() :]) if headings else []
    return Choices(problem[: headings[-1].start()].strip(), tuple(values)) if values else None


def _spelling(text: str) -> str:
    """The text without what only sets its type. Braces stay where they may group."""
    text = re.sub(r"\\(?:text|math)[a-z]*\{([^{}]*)\}", r"\1", text)
    text = re.sub(r"\\left|\\right|\\[ ,;!]|[\s$~]", "", text).rstrip(".")
    return text.casefold() if re.search(r"(?<![\\A-Za-z])[A-Za-z]{3}", text) else text
