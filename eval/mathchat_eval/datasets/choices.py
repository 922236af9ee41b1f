"""Multiple choice in a file: a row's choices, and which of them its gold names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from mathchat.answers import LETTERS, Choices, split_choices
from mathchat.errors import InputError
from mathchat.serial import digest
from mathchat_eval.datasets.cells import (
    BadRowError,
    is_blank,
    listed_texts,
    read_cell,
    structure_in,
)
from mathchat_eval.datasets.rows import Findings

GoldIs = Literal["letter", "index_from_0", "index_from_1", "value"]

MEANINGS: dict[GoldIs, str] = {
    "letter": "the letter of the right choice",
    "index_from_0": "the place of the right choice, counted from 0",
    "index_from_1": "the place of the right choice, counted from 1",
    "value": "the value of the right choice",
}
_POSSIBLE: dict[str, tuple[GoldIs, ...]] = {
    "letters": ("letter", "value"),
    "numbers": ("index_from_0", "index_from_1", "value"),
}

_LABEL = re.compile(r"[(（]? ?([A-Za-z]) ?[)）.．:：、]\s*")
_LETTER = re.compile(r"\(? ?([A-Za-z]) ?[).]?")
_SEVERAL = re.compile(r"[A-Z](?:[, ]*[A-Z])+")
_WHOLE = re.compile(r"(\d{1,9})(?:\.0+)?")


@dataclass(frozen=True)
class ChoiceRow:
    """A row's choices and its gold, as the file gives them."""

    choices: Choices
    gold: str
    labels: tuple[str, ...] = ()
    """The file's own names for the choices, where it has them."""

    @property
    def kind(self) -> str:
        """What its gold looks like."""
        if self.gold in self.labels or _LETTER.fullmatch(self.gold):
            return "letters"
        return "numbers" if _WHOLE.fullmatch(self.gold) else "texts"

    def pick(self, meaning: GoldIs) -> int | None:
        """The place of the choice that its gold names, if it has this meaning."""
        if meaning == "value":
            equal = self.choices.with_value(self.gold)
            return equal[0] if len({self.choices.values[i] for i in equal}) == 1 else None
        if meaning == "letter":
            if self.gold in self.labels:
                return self.labels.index(self.gold)
            letter = _LETTER.fullmatch(self.gold)
            return self.choices.index(letter[1].upper()) if letter else None
        whole = _WHOLE.fullmatch(self.gold)
        index = int(whole[1]) - (meaning == "index_from_1") if whole else -1
        return index if 0 <= index < len(self.choices.values) else None


def read_choices(
    value: object, column: str, findings: Findings
) -> tuple[list[str], tuple[str, ...]]:
    """The values of a cell's choices, and the file's own labels for them."""
    value, labels = structure_in(listed_texts(value)), []
    if is_blank(value):
        return [], ()
    if isinstance(value, list) and all(isinstance(item, dict) and "text" in item for item in value):
        value = {key: [item.get(key) for item in value] for key in ("text", "label")}
    if isinstance(value, dict) and isinstance(value.get("text"), list):
        labels = [label for label in value.get("label") or () if label is not None]
        value = value["text"]
    elif isinstance(value, dict) and all(len(str(key)) == 1 for key in value):
        labels = sorted(key for key, text in value.items() if text is not None)
        value = [value[key] for key in labels]
    elif isinstance(value, str):
        value = split_choices(value) or re.split(r"\n|;| \| ", value.strip())
    if not isinstance(value, list) or not 1 < len(value) <= len(LETTERS):
        raise BadRowError(
            f"'{column}' is not 2 to {len(LETTERS)} choices. Write it as a list or as "
            f"'A) 3 B) 4', or pass over the column with {findings.column('choices', '')}."
        )
    values = _unlabelled([read_cell(item, column) for item in value])
    return values, tuple(map(str, labels)) if len(labels) == len(values) else ()


def shuffled(right: str, wrong: Sequence[str], stem: str) -> tuple[list[str], str]:
    """Choices in an order that depends only on the problem, and the right one's letter."""
    values = sorted([right, *wrong], key=lambda value: digest([stem, value]))
    return values, LETTERS[values.index(right)]


def _unlabelled(values: list[str]) -> list[str]:
    """`A)21` as `21`, where every choice begins with its own letter."""
    labels = [_LABEL.match(value) for value in values]
    if "".join(label[1].upper() if label else " " for label in labels) != LETTERS[: len(values)]:
        return values
    return [value[label.end() :] for value, label in zip(values, labels, strict=True) if label]


class Convention:
    """What one file's golds mean. It is decided once for its letters and once for its numbers."""

    def __init__(
        self,
        rows: Iterable[tuple[str, ChoiceRow]],
        told: GoldIs | None,
        source: str,
        findings: Findings,
    ) -> None:
        """`rows` are all the file's, each with its place."""
        self._source, self._findings = source, findings
        self._has_values = False
        picks: dict[str, dict[GoldIs, list[int | None]]] = {}
        self._first_misses: dict[tuple[str, GoldIs], str] = {}
        for place, row in rows:
            kind = row.kind
            if kind == "texts" and not self._has_values:
                self._has_values = row.pick("value") is not None
            options = _POSSIBLE.get(kind, ())
            for meaning in [told] if told and told in options else options:
                pick = row.pick(meaning)
                picks.setdefault(kind, {}).setdefault(meaning, []).append(pick)
                if pick is None:
                    self._first_misses.setdefault((kind, meaning), f"'{row.gold}' at {place}")
        self.meanings = {kind: self._decide(kind, picked) for kind, picked in picks.items()}
        for meaning in self.meanings.values():
            if meaning != "letter":
                findings.remark(f"Each answer was read as {MEANINGS[meaning]}.")

    def letter(self, row: ChoiceRow) -> str:
        """The row's gold as a capital letter, or as several where several choices are right."""
        meaning = self.meanings.get(row.kind)
        index = row.pick(meaning) if meaning else row.choices.picked(row.gold)
        if index is not None:
            return LETTERS[index]
        letters = re.findall("[A-Z]", row.gold) if _SEVERAL.fullmatch(row.gold) else []
        if letters and all(row.choices.index(letter) is not None for letter in letters):
            return ", ".join(letters)
        raise BadRowError(
            f"the answer '{row.gold:.60}' is not {MEANINGS[meaning or 'value']}, of the "
            f"{len(row.choices.values)} that the row has. Mend the answer or the choices."
        )

    def _decide(self, kind: str, picks: dict[GoldIs, list[int | None]]) -> GoldIs:
        best = min(picks, key=lambda meaning: picks[meaning].count(None))
        fitting = [meaning for meaning in picks if None not in picks[meaning]]
        if len(picks) == 1:  # The user has said which.
            return best
        if "value" in fitting:
            if self._has_values:
                return "value"
            if all(picks[meaning] == picks["value"] for meaning in fitting):
                return "letter" if "letter" in fitting else "value"
        # A stray letter is a bad row, and leaves the rest clear.
        if (len(fitting) == 1 and not self._has_values) or (kind == "letters" and len(fitting) < 2):
            return best
        if kind == "numbers" and self._has_values:
            return "value"
        if fitting:
            doubt = "each may be " + ", or ".join(MEANINGS[meaning] for meaning in fitting)
        else:
            doubt = f"most may be {MEANINGS[best]}, but not {self._first_misses[kind, best]}"
        raise InputError(
            f"{self._source}: it is unclear what the answers mean: {doubt}. Set "
            f"{self._findings.setting('gold_is')} to one of: {', '.join(fitting or picks)}."
        )
