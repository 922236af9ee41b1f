"""Rows read as whole problems, whatever their columns are called."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from mathchat.answers import Answer, Choices, extract_gold, group_equivalent, with_choices
from mathchat.errors import InputError
from mathchat.subjects import subject_name
from mathchat_eval.datasets.cells import (
    BadRowError,
    is_blank,
    is_missing,
    listed_texts,
    lost_backslash,
    read_cell,
    read_level,
)
from mathchat_eval.datasets.chats import asked_in, chat_in
from mathchat_eval.datasets.choices import ChoiceRow, Convention, GoldIs, read_choices, shuffled
from mathchat_eval.datasets.columns import (
    Columns,
    cell,
    find_columns,
    guess_unnamed,
    is_vague,
    suspects,
)
from mathchat_eval.datasets.golds import bare, check_gold, read_gold, same_gold
from mathchat_eval.datasets.rows import Findings, Row, Table, listed
from mathchat_eval.datasets.splits import split_name

SYSTEMATIC = 0.1
"""A fault that more of the rows share than this is the file's, and not each row's."""

_SUMMARY_ROW = re.compile(r"(?:sub|grand)?\W*totals?\W*|sum\W*|average\W*", re.IGNORECASE)
# In a textbook's file, a unit is a chapter.
_CHAPTER = re.compile(r"\d\d?(?:\.\d+)*|(?:unit|chapter|lesson|module)\b.*", re.IGNORECASE)


class RawProblem(NamedTuple):
    """A problem as its row gives it, before its gold is read and its drawings are cut."""

    id: str
    text: str
    wording: str
    """A hash of the text without its unit, the same in every copy of the data."""
    answer: str
    solution: str
    subject: str
    level: int | None
    split: str | None


def wording_of(text: str) -> str:
    """A hash of a problem's text that ignores how its words are spaced."""
    is_tidy = text.isprintable() and "  " not in text
    words = text.strip() if is_tidy else " ".join(text.split())
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:16]


def with_unit(text: str, unit: str) -> str:
    """A problem that says which unit its gold is in."""
    if not unit or is_blank(unit) or _CHAPTER.fullmatch(unit):
        return text
    shown = f"${unit}$" if re.search(r"[\\^]", unit) and "$" not in unit else unit
    return f"{text}\n\nGive the answer in units of {shown}."


class ProblemReader:
    """Reads the rows of one table. In a table of `replies`, a row needs only its gold."""

    def __init__(
        self,
        table: Table,
        columns: Columns,
        gold_is: GoldIs | None,
        findings: Findings,
        *,
        replies: bool = False,
    ) -> None:
        self.table, self.findings = table, findings
        self._gold_is, self._replies = gold_is, replies
        self._examples = list(table.head)
        self._seen = {name for row in table.head for name in row.values}
        self._shown: set[str] = set()
        first = table.head[0]
        self.columns = guess_unnamed(table, columns, findings) if first.unnamed else columns
        self._guessed = self.columns != columns
        self._find_names()

    def _find_names(self) -> None:
        rows, source = self._examples, self.table.source
        names = find_columns(self.columns, rows, source, self.findings, replies=self._replies)
        if self._guessed and len(rows[0].values) > 3:
            names["each_choice"] = list(rows[0].values)[1:-1]
        self.names = names
        levels = [self._given(row, "level") for row in rows]
        odd = sum(bool(level) and read_level(level) is None for level in levels)
        if not self.columns.level and odd > max(1, len(levels) * SYSTEMATIC):
            self.findings.remark(f"'{names['level'][0]}' was passed over: it isn't whole numbers.")
            names["level"] = []

    def read(self, row: Row) -> RawProblem:
        """The row's problem. Raises `BadRowError`."""
        stem, answer, names = self._stem(row), self.answer(row), self.names
        has_choices = names["choices"] or names["each_choice"]
        values, labels = self._choices(row) if has_choices else ([], ())
        if names["rivals"] and not self.findings.published:
            self._refuse_rivals(row, Choices(stem, tuple(values)) if values else None)
        if names["wrong_choices"] and (wrong := self._cells(row, "wrong_choices")):
            values, answer = shuffled(answer, wrong, stem)
        elif values and answer:
            choices = Choices(stem, tuple(values))
            answer = self._convention.letter(ChoiceRow(choices, answer, labels))
        wording = wording_of(with_choices(stem, values) if values else stem)
        text = with_unit(stem, self._given(row, "unit"))
        answer = "" if is_missing(answer) else answer
        split = self._given(row, "split")
        return RawProblem(
            self._given(row, "id"),
            with_choices(text, values) if values else text,
            wording,
            answer,
            self._given(row, "solution") if answer else self._only_solution(row),
            subject_name(self._given(row, "subject")),
            self._level(row),
            split_name(split) if split else None,
        )

    def checked_gold(self, row: Row, raw: RawProblem) -> tuple[str, str]:
        """The gold and the solution. Raises `BadRowError` if the file has damaged the problem."""
        if not self.findings.published:
            self._check_backslashes(row, raw)
        gold, solution = read_gold(raw.answer, raw.solution, raw.text)
        check_gold(gold, raw.text, decimal_commas=row.decimal_commas and gold == raw.answer)
        return gold, solution

    def _check_backslashes(self, row: Row, raw: RawProblem) -> None:
        parts = ("problem", "context", "choices", "each_choice", "wrong_choices", "unit")
        for part in (*parts, "answer" if raw.answer else "solution"):
            for name in self.names[part]:
                value, answer = cell(row, name), part == "answer"
                if fault := lost_backslash(value, escaped=row.escaped, answer=answer):
                    raise BadRowError(f"in '{name}', {fault}")

    def disclose(self) -> None:
        """Say how the problems were put together, and what may be missing from them."""
        names, findings = self.names, self.findings
        read: list[tuple[Row, str]] = []
        for row in self._examples:
            with suppress(BadRowError):
                read.append((row, self.read(row).text))
        if context := [name for name in names["context"] if name in self._shown]:
            findings.remark(f"Each problem begins with its {_quoted(context)}.")
        if any(with_unit("", self._given(row, "unit")) for row, _ in read):
            findings.remark(
                f"Where '{names['unit'][0]}' is filled, the problem asks for that unit."
            )
        choices = [*names["choices"], *names["each_choice"], *names["wrong_choices"]]
        if any(not is_blank(cell(row, name)) for name in choices for row, _ in read):
            findings.remark(
                f"The choices in {_quoted(choices)} end each problem that has them. The right "
                "one counts by its letter or by its value."
            )
        if not self.columns.answer and any(map(is_vague, names["answer"][:1])):
            findings.remark(f"The answers were read from {_quoted(names['answer'])}.")
        used = [name for part in names if part != "problem" for name in names[part]]
        for name in suspects(read, [*self._shown, *used]) if read else ():
            part = "choices" if re.search("choice|option", name.lower()) else "context"
            if getattr(self.columns, part) != "":
                findings.warn(self._unused(name, part))

    def _unused(self, name: str, part: str) -> str:
        fact = f"The column '{name}' looks like part of the problem, but the model is not shown it."
        if re.search("im(a)?g|figure|diagram|picture", name.lower()):
            return f"{fact} MathChat sends only text, so leave out problems that need a picture."
        return (
            f"{fact} To include it, set {self.findings.column(part, name)}. "
            f"If it is not needed, set {self.findings.column(part, '')}."
        )

    def _value(self, row: Row, part: str) -> tuple[object, str]:
        """The value under the likeliest name that the row has, even where that value is empty."""
        for name in self.names[part]:
            if name in row.values:
                return row.values[name], name
            if "." in name and (value := cell(row, name)) is not None:
                return value, name
        return None, ""

    def notice(self, row: Row) -> None:
        """Take in any new columns of a row, since files that were joined may differ in theirs."""
        if not row.values.keys() <= self._seen:
            self._seen.update(row.values)
            self._examples.append(row)
            self._find_names()

    def _question(self, row: Row) -> str:
        self.notice(row)
        value, name = self._value(row, "problem")
        self._shown.add(name)
        if chat := chat_in(value):
            *earlier, value = asked_in(chat) or [""]
            self.findings.remark(
                f"Each problem is the user's last message in '{name}', with any instructions in it."
            )
            if earlier and not self._replies:
                self.findings.warn(f"Earlier turns in '{name}' are not shown to the model.")
        return read_cell(value, name)

    def _stem(self, row: Row) -> str:
        question = self._question(row)
        if is_missing(question) and not self._replies:
            raise BadRowError("the problem is empty. Fill it in, or remove the row.")
        if _SUMMARY_ROW.fullmatch(question):
            raise BadRowError(f"'{question}' is a spreadsheet's summary. Remove the row.")
        if not self.names["context"]:
            return question
        return "\n\n".join([*self._context(row, question), question])

    def _context(self, row: Row, question: str) -> Iterator[str]:
        for name in self.names["context"]:
            text = read_cell(_as_lines(cell(row, name)), name)
            if not is_blank(text) and text not in question and question not in text:
                self._shown.add(name)
                yield text

    def answer(self, row: Row) -> str:
        """What the answer's column holds, as one text."""
        return self._one_answer(*self._value(row, "answer"))

    def _one_answer(self, value: object, name: str) -> str:
        value = listed_texts(value)
        if not isinstance(value, list) or len(value) < 2:
            return bare(read_cell(value, name))
        answers = [bare(read_cell(item, name)) for item in value]
        if self.names["choices"] and all(re.fullmatch("[A-Z]", letter) for letter in answers):
            return ", ".join(dict.fromkeys(answers))
        return self._agreed(answers, answers, name)

    def _refuse_rivals(self, row: Row, choices: Choices | None) -> None:
        """Leaving out the rows where a model's own answer is wrong would score it in full."""
        value, name = self._value(row, "answer")
        gold = self._one_answer(value, name)
        for rival in self.names["rivals"]:
            other = ""
            with suppress(BadRowError):
                other = "" if rival == name else self._one_answer(cell(row, rival), rival)
            if is_missing(gold) or is_missing(other) or same_gold(gold, other, choices):
                continue
            raise self.two_golds(row, name, rival)

    def two_golds(self, row: Row, *names: str) -> InputError:
        """The refusal of a row in which two columns give different golds."""
        cells = " and ".join(f"'{str(cell(row, name))[-40:]}'" for name in names)
        fixes = " or ".join(self.findings.column("answer", name) for name in names)
        return InputError(
            f"{row.place}: both '{names[0]}' and '{names[1]}' could hold the gold, and they differ "
            f"({cells}). Name the right one with {fixes}."
        )

    def _only_solution(self, row: Row) -> str:
        """The solution where the gold must come from it."""
        value, name = self._value(row, "solution")
        if not isinstance(value, list) or len(value) < 2:
            text = read_cell(value, name)
            return "" if is_missing(text) else text
        solutions = [read_cell(item, name) for item in value]
        stated = {text: gold for text in solutions if (gold := extract_gold(text))}
        return self._agreed(list(stated) or solutions, list(stated.values()) or solutions, name)

    def _agreed(self, texts: list[str], answers: list[str], name: str) -> str:
        """The first of `texts`, whose `answers` must agree."""
        if len(group_equivalent([Answer(text) for text in dict.fromkeys(answers)])) == 1:
            return texts[0]
        if self._replies:  # As `grade()` and the rewards read a list: the parts of one answer.
            return ", ".join(answers)
        raise BadRowError(
            f"'{name}' holds several values that differ: {listed(answers, most=3):.100}. Write "
            f"it as one text, or take the first with {self.findings.column('answer', name + '.0')}."
        )

    def _given(self, row: Row, part: str) -> str:
        """A cell that grading doesn't need: of a list the first, and nothing if unreadable."""
        if not self.names[part]:
            return ""
        value, name = self._value(row, part)
        try:
            text = read_cell(value[:1] if type(value) is list else value, name)
        except BadRowError:
            return ""
        return "" if is_missing(text) else text

    def _level(self, row: Row) -> int | None:
        text = self._given(row, "level")
        level = read_level(text)
        # MATH has "Level ?".
        if level is None and text and not text.endswith("?") and not self._replies:
            raise BadRowError(
                f"the level {text!r:.40} is not a whole number. Write it as 5 or 'Level 5', "
                f"or pass over the column with {self.findings.column('level', '')}."
            )
        return level

    def _choices(self, row: Row) -> tuple[list[str], tuple[str, ...]]:
        if values := self._cells(row, "each_choice"):
            return read_choices(values, self.names["each_choice"][0], self.findings)
        value, name = self._value(row, "choices")
        return read_choices(value, name, self.findings) if name else ([], ())

    def _cells(self, row: Row, part: str) -> list[str]:
        cells = [read_cell(row.values.get(name), name) for name in self.names[part]]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    @cached_property
    def _convention(self) -> Convention:
        """It takes the whole table to tell what its golds mean."""
        return Convention(self._choice_rows(), self._gold_is, self.table.source, self.findings)

    def _choice_rows(self) -> Iterator[tuple[str, ChoiceRow]]:
        for row in self.table:
            with suppress(BadRowError):
                stem, answer = self._stem(row), self.answer(row)
                values, labels = self._choices(row)
                if values and answer:
                    yield row.place, ChoiceRow(Choices(stem, tuple(values)), answer, labels)


def _as_lines(value: object) -> object:
    """Paragraphs, or the rows of a table, as one text."""
    if not isinstance(value, (list, dict)):
        return value
    if chat := chat_in(value):
        return "\n".join(asked_in(chat))
    if isinstance(value, dict):
        value = [
            [key, *(rest if isinstance(rest, list) else [rest])] for key, rest in value.items()
        ]
    lines = (" | ".join(map(str, line)) if isinstance(line, list) else str(line) for line in value)
    return "\n".join(lines)


def _quoted(names: list[str]) -> str:
    return listed(f"'{name}'" for name in names)
