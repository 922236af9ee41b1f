"""A judge model's labels for wrong answers, kept beside the run so that none is paid for twice."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from mathchat.errors import InputError
from mathchat.journal import digest
from mathchat.models.types import Usage
from mathchat_eval.records import Problem, Record

FILE_NAME = "judgements.jsonl"
Label = Literal["bad_plan", "flawed_execution", "other", "unreadable"]
LABEL_NAMES = {
    "bad_plan": "Bad plan",
    "flawed_execution": "Flawed execution",
    "other": "Other",
    "unreadable": "No label given",
}


class Judgement(BaseModel, frozen=True):
    """One label. `setup` is a digest of the judge and its prompt, and `case` of what it read."""

    judge: str
    setup: str
    case: str
    label: Label
    reason: str
    usage: Usage


def case_of(problem: Problem, record: Record) -> str:
    """A digest of the attempt, so that a label never outlives what it was given to."""
    turns = [message.content for message in record.attempt.messages]
    return digest(problem.text, problem.gold, record.attempt.answer, turns)


def is_judged(record: Record) -> bool:
    """Whether this is an attempt that a judge sorts: one that gave a wrong answer."""
    return record.grade is not None and record.grade.verdict == "wrong"


class JudgementFile:
    """A run's labels from one judge's `setup`, which by default is the last one used."""

    def __init__(self, folder: Path, setup: str | None = None) -> None:
        self.path = folder / FILE_NAME
        kept = self._read()
        setup = setup or (kept[-1].setup if kept else None)
        own = [judgement for judgement in kept if judgement.setup == setup]
        self.by_case = {judgement.case: judgement for judgement in own}
        self.judge = own[-1].judge if own else None
        self.spent = sum((judgement.usage for judgement in own), Usage())

    def find(self, problem: Problem, record: Record) -> Judgement | None:
        """The label of this attempt, if it has one."""
        if not self.by_case or not is_judged(record):
            return None
        return self.by_case.get(case_of(problem, record))

    def add(self, judgement: Judgement) -> None:
        """Put a label on disk at once."""
        with self.path.open("a+b") as file:
            # A crash may have left half a line, which must not swallow this one.
            file.seek(max(file.tell() - 1, 0))
            lead = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(lead + judgement.model_dump_json().encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self.by_case[judgement.case] = judgement

    def _read(self) -> list[Judgement]:
        try:
            lines = self.path.read_bytes().splitlines()
        except FileNotFoundError:
            return []
        except OSError as error:
            raise InputError(f"{self.path}: can't read it ({error.strerror}).") from None
        kept = []
        for line in lines:
            with suppress(ValidationError):
                kept.append(Judgement.model_validate_json(line))
        return kept
