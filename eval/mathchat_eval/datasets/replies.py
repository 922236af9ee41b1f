"""Tables of replies that were made elsewhere, as `grade` and `import` both read them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mathchat.answers import extract_answer, has_box, response_text
from mathchat.config import validate
from mathchat.errors import InputError, suggest
from mathchat.models.types import Message, Usage
from mathchat.runtime.attempt import Attempt
from mathchat_eval.datasets.cells import (
    BadRowError,
    is_blank,
    listed_texts,
    lost_backslash,
    read_cell,
    structure_in,
)
from mathchat_eval.datasets.chats import asked_in, chat_in, opening_of, storable
from mathchat_eval.datasets.choices import GoldIs
from mathchat_eval.datasets.columns import (
    GOLDS_BESIDE_ANSWER,
    REPLY_NAMES,
    USUAL_NAMES,
    Columns,
    ColumnSet,
    cell,
    header_names,
)
from mathchat_eval.datasets.formats import read_rows
from mathchat_eval.datasets.golds import contradicts_solution, doubt_about, same_gold
from mathchat_eval.datasets.problems import SYSTEMATIC, ProblemReader
from mathchat_eval.datasets.rows import Findings, Row, Table, column_key
from mathchat_eval.records import Problem

_TRUE = {"true", "1", "1.0", "c", "correct", "yes"}
_FALSE = {"false", "0", "0.0", "i", "n", "incorrect", "wrong", "no", "no_answer", "undecided"}
_LONGEST_BARE_ANSWER = 60
_COUNT = re.compile(r"(?:\d{1,12}|\d{1,3}(?:,\d{3}){1,3})(?:\.0{1,2})?|\d(?:\.\d+)?[eE]\+?0?\d")
_DECIMAL_COMMAS = str.maketrans(".,", ",.")
_COSTS = ("prompt_tokens", "completion_tokens", "usd")
_CUT = {"length", "max_tokens", "max_output_tokens", "model_length"}
_NUMBERED = re.compile(r"(response|reply|completion|generation|output|sample)(\d+)")
_LIST_OF_REPLIES = re.compile(r"\[\s*[\[{\"']")
_LABELS = ("model", "method", "dataset")


@dataclass(frozen=True)
class ReadOptions:
    """What the user says of a file, where it doesn't say so itself."""

    columns: Mapping[str, str] = field(default_factory=dict)
    gold_is: GoldIs | None = None
    tolerance: float | None = None
    encoding: str | None = None


class Found(NamedTuple):
    """One reply in a file. A label is empty unless the file states it."""

    problem: Problem
    attempt: Attempt
    claimed: bool | None = None
    """Whether the file calls it correct."""
    model: str = ""
    method: str = ""
    dataset: str = ""


class Counts(NamedTuple):
    """A reply's cost as its file gives it. Any part may be missing."""

    prompt: object = None
    completion: object = None
    usd: object = None
    reasoning: object = None
    cached: object = None


def open_table(path: Path, options: ReadOptions, findings: Findings) -> Table:
    """A file's rows, of which there is at least one."""
    header = header_names(options.columns.values(), replies=True)
    table = Table(str(path), partial(read_rows, path, header, findings, options.encoding))
    if not table.head:
        findings.refuse_bad_rows()
        raise InputError(f"{path}: there are no rows in it. Check the file.")
    return table


def problem_in(reader: ProblemReader, row: Row) -> Problem:
    """A row's problem, read as a data set's would be, so that the two match."""
    raw = reader.read(row)
    if reader.names["answer"] and not (raw.answer or raw.solution):
        raise BadRowError(f"no gold answer in '{reader.names['answer'][0]}'. Fill it in.")
    gold, solution = reader.checked_gold(row, raw)
    problem = Problem(raw.id or raw.wording, raw.text, gold, raw.subject, raw.level, solution)
    if doubt := doubt_about(problem, answered=bool(raw.answer)):
        reader.findings.doubt(doubt, row.place)
    return problem


class ReplyTable:
    """A table with a gold and one or more replies in each row."""

    def __init__(self, table: Table, options: ReadOptions, findings: Findings) -> None:
        self._findings, self._source = findings, table.source
        given = {
            "answer" if part == "gold" else part: name for part, name in options.columns.items()
        }
        for part in given.keys() - REPLY_NAMES.keys() - Columns.model_fields.keys():
            parts = [*REPLY_NAMES, *Columns.model_fields, "gold"]
            raise InputError(f"--column: unknown part '{part}'. {suggest(part, parts)}")
        header = ColumnSet(table.head)
        self.names: dict[str, str] = {}
        for part, usual in REPLY_NAMES.items():
            if part not in given:
                found = header.filled(header.called(usual))
            else:
                found = header.named(given[part], table.source) if given[part] else []
            if found:
                self.names[part] = found[0]
        self.replies = self._reply_columns(header, given)
        own = {part: name for part, name in given.items() if part in Columns.model_fields}
        columns = validate(Columns, own, "--column")
        asked = header.filled(header.called([columns.problem or "", *USUAL_NAMES["problem"]]))
        self._has_problems = bool(set(asked) - set(self.replies))
        problems = Table(table.source, lambda: map(self._without_replies, table))
        self.reader = ProblemReader(problems, columns, options.gold_is, findings, replies=True)
        self._problems: dict[str, Problem] = {}
        if "answer" not in given:
            self._refuse_own_answers(header, table.head)

    def _reply_columns(self, header: ColumnSet, given: Mapping[str, str]) -> list[str]:
        if "reply" in self.names:
            return [self.names.pop("reply")]
        if numbered := [name for name in header.names if _NUMBERED.fullmatch(column_key(name))]:
            return numbered
        if empty := header.called(REPLY_NAMES["reply"]):
            return empty[:1]
        # With no other reply, an answer beside a gold is the model's.
        golds = header.called([given["answer"]] if given.get("answer") else GOLDS_BESIDE_ANSWER)
        if golds and (answers := [name for name in header.called(["answer"]) if name not in golds]):
            return answers[:1]
        raise InputError(
            f"{self._source}: no column holds the replies. There are: "
            f"{', '.join(header.offered()):.300}. Call one 'response', or name it with "
            f"{self._findings.column('reply', 'NAME')}."
        )

    def _without_replies(self, row: Row) -> Row:
        """The row as a data set would have it. A transcript's opening may stand for the problem."""
        values = {name: value for name, value in row.values.items() if name not in self.replies}
        if not self._has_problems:
            with suppress(BadRowError):  # It is raised again when the replies are read.
                if asked := asked_in(chat_in(_samples(cell(row, self.replies[0]))[0])):
                    values.setdefault("content", asked[0])
        return Row(row.line, values, *row[2:])

    def _refuse_own_answers(self, header: ColumnSet, rows: list[Row]) -> None:
        """An `answer` may be the model's, where a solution or a label says otherwise."""
        names = self.reader.names
        if list(map(column_key, names["answer"])) != ["answer"]:
            return
        labels = [name for name in header.called(["label"]) if header.values(name) - _TRUE - _FALSE]
        for other in (*names["solution"][:1], *labels):
            differing = [row for row in rows if self._contradicts(row, other)]
            # A few slips in the solutions are usual, and a label may mean anything.
            often = other not in labels and len(differing) > len(rows) * SYSTEMATIC
            if often or (differing and all(map(self._echoes_reply, rows))):
                raise self.reader.two_golds(differing[0], names["answer"][0], other)

    def _contradicts(self, row: Row, name: str) -> bool:
        with suppress(BadRowError):
            solution = read_cell(cell(row, name), name)
            return contradicts_solution(replace(self._problem(row), solution=solution))
        return False

    def _echoes_reply(self, row: Row) -> bool:
        """Whether nothing shows that the row's gold is more than a copy of its reply's answer."""
        with suppress(BadRowError):
            problem, attempt, *_ = self.read(row)[0]
            said = attempt.answer or extract_answer(attempt.response or "", problem.text)
            return not said or same_gold(problem.gold, said, None)
        return True

    def _problem(self, row: Row) -> Problem:
        """Samples repeat their problem, and reading it takes longer than grading one."""
        row = self._without_replies(row)
        self.reader.notice(row)
        key = repr([cell(row, name) for names in self.reader.names.values() for name in names])
        if key not in self._problems:
            self._problems[key] = problem_in(self.reader, row)
        return self._problems[key]

    def read(self, row: Row) -> list[Found]:
        """The row's replies. Raises `BadRowError`."""
        problem = self._problem(row)
        cells = {part: cell(row, name) for part, name in self.names.items()}
        labels = [read_cell(cells[part], part) if part in cells else "" for part in _LABELS]
        if printed := _is_printed(cells.get("printed")):
            replies = [response_text(cell(row, self.replies[0]), printed=True)]
        else:
            replies = [reply for name in self.replies for reply in _samples(cell(row, name))]
        found = []
        for number, reply in enumerate(replies):
            own = {part: _own(value, part, number, len(replies)) for part, value in cells.items()}
            messages = _transcript(reply, problem, own.get("reasoning"), own.get("transcript"))
            _check_backslashes(messages)
            counts = Counts(*(self._cost(own.get(part), part, row) for part in _COSTS))
            attempt = attempt_of(messages, counts, own.get("finish_reason"))
            if printed:
                attempt = replace(attempt, printed=True, answer=None, response=reply)
            found.append(Found(problem, attempt, claim_in(own.get("verdict")), *labels))
        return found

    def _cost(self, value: object, part: str, row: Row) -> object:
        if value is None or is_blank(value):
            return None
        text = str(value).translate(_DECIMAL_COMMAS) if row.decimal_commas else str(value)
        if _amount(text) != 0 and not (_amount(text) if part == "usd" else _count(text)):
            kind = f"Taken as unknown, as '{self.names[part]}' is no plain number there"
            self._findings.doubt(kind, row.place)
        return text


def _is_printed(flag: object) -> bool:
    if flag not in (None, "") and claim_in(flag) is None:
        raise BadRowError(f"'printed' is '{flag!s:.30}'. Write true or false.")
    return bool(claim_in(flag))


def _check_backslashes(messages: list[Message]) -> None:
    """A model may write control codes too, but then its other commands have their backslashes."""
    text = messages[-1].content if messages else ""
    if "\\" not in text and (fault := lost_backslash(text, escaped=False)):
        raise BadRowError(f"in the reply, {fault}")


def _samples(value: Any) -> list[Any]:
    """The replies in a cell: each a text, a chat or None."""
    if isinstance(value, str) and _LIST_OF_REPLIES.match(value) and not chat_in(value):
        value = structure_in(listed_texts(value))
    return value if isinstance(value, list) and value and not chat_in(value) else [value]


def _own(value: Any, part: str, number: int, count: int) -> Any:
    """One reply's share of a cell. One value for several replies says nothing about each."""
    if part == "transcript" and (chat := chat_in(value)):
        return None if chat[-1].role == "assistant" and count > 1 else value
    value = structure_in(value) if isinstance(value, str) and value[:1] == "[" else value
    if isinstance(value, list):
        return value[number] if len(value) == count else None
    return value if count == 1 or part in ("prompt_tokens", "transcript") else None


def _transcript(reply: Any, problem: Problem, reasoning: Any, asked: Any) -> list[Message]:
    """A reply with what led to it: the chat or the prompt `asked`, or else the problem."""
    opening = opening_of(asked) if asked else [Message("user", problem.text)]
    unanswered = opening[:-1] if opening[-1].role == "assistant" else opening
    if chat := chat_in(reply):
        return chat if chat[0].role != "assistant" else unanswered + chat
    if isinstance(reply, dict):
        if not (keys := [key for key in ("text", "content") if key in reply]):
            raise BadRowError("a reply is not a text or a chat. Name it with --column reply=A.B.")
        reply = reply[keys[0]]
    if reply is None or reply == []:
        return [message for message in opening if message.role != "assistant"]
    if isinstance(reply, list):  # The parts of one message.
        return unanswered + chat_in({"role": "assistant", "content": reply})
    return [*unanswered, answer_message(reply, reasoning)]


def answer_message(reply: object, reasoning: object = None) -> Message:
    """A model's reply, with its thought where the file keeps that apart."""
    return Message("assistant", storable(reply), reasoning=storable(reasoning) or None)


def attempt_of(
    messages: list[Message], counts: Counts, finish: object = None, error: str | None = None
) -> Attempt:
    """The attempt that a transcript ends with, still to be graded."""
    prompt, completion = _count(counts.prompt), _count(counts.completion)
    replies = [message.content for message in messages if message.role == "assistant"]
    if not replies and not error:
        error = "the file has no reply here"
    # Harnesses write 0 where the server gave no count. No prompt, and no reply, is that short.
    unknown: list[Literal["prompt", "completion"]] = [] if prompt else ["prompt"]
    unknown += [] if completion else ["completion"]
    cut = str(finish).lower() in _CUT
    usage = Usage(
        prompt,
        completion,
        calls=len(replies),
        usd=_amount(counts.usd),
        cut_replies=int(cut),
        reasoning_tokens=_count(counts.reasoning),
        cached_tokens=_count(counts.cached),
    )
    # As in a run, only a finished box counts in a reply that was cut off.
    readable = not error and (not cut or has_box(replies[-1]))
    bare = _bare_answer(replies[-1]) if readable else None
    return Attempt(
        "error" if error else "truncated" if cut else "answered",
        answer=bare,
        messages=tuple(messages),
        response=replies[-1] if readable and not bare else None,
        usage=usage,
        queries=sum(len(message.tool_calls) for message in messages),
        error=error,
        uncounted=tuple(unknown),
    )


def _bare_answer(reply: str) -> str | None:
    """A reply that is only a value, such as `3/4`. Prompts that end in `Answer:` ask for one."""
    text = reply.strip()
    is_value = len(text) <= _LONGEST_BARE_ANSWER and not re.search(r"[A-Za-z]{2} |\n", text)
    return text if text and is_value and extract_answer(text) is None else None


def _amount(value: object) -> float | None:
    with suppress(ValueError):
        if value is not None and 0 <= (amount := float(str(value))) < 1e12:
            return amount
    return None


def _count(value: object) -> int:
    """A whole number, or 0 for anything else, such as 1.200, which may mean two things."""
    text = "" if value is None else "".join(str(value).split())
    return round(float(text.replace(",", ""))) if _COUNT.fullmatch(text) else 0


def claim_in(value: object) -> bool | None:
    """A file's verdict. None for a share, a partial score or anything else."""
    text = "" if value is None else str(value).strip().lower()
    return True if text in _TRUE else False if text in _FALSE else None
