"""What a judge can be asked: for a second opinion on an answer, or what type a failure is."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from mathchat.answers import Verdict, needs_second_opinion
from mathchat.models import Message
from mathchat.serial import digest
from mathchat_eval.records import Override, Problem, Record
from mathchat_eval.scoring.judge import Case, Inquiry, Opinion, ReviewPrompt

LABEL_NAMES = {
    "bad_plan": "Bad plan",
    "flawed_execution": "Flawed execution",
    "other": "Other",
    "unreadable": "No label given",
}
_LONGEST_TRANSCRIPT = 12_000


class SecondOpinionPrompt(ReviewPrompt):
    """Asks whether an answer says what the gold says."""

    default = "second_opinion"
    variables = frozenset({"problem", "gold", "answer"})
    must_show = {"request": "answer"}


def _open_answer(problem: Problem, record: Record) -> Case | None:
    """An answer that the grader could only compare word for word. The method is not shown."""
    grade, override = record.grade, record.override
    if grade is None or not grade.answer or (override and not override.judge):
        return None
    if (override.grader_verdict if override else grade.verdict) not in ("wrong", "undecided"):
        return None
    printed = record.attempt.printed
    if not needs_second_opinion(problem.gold, grade.answer, problem=problem.text, printed=printed):
        return None
    values = {"problem": problem.text, "gold": problem.gold, "answer": grade.answer}
    return Case(digest(values), values)


SECOND_OPINION = Inquiry(
    name="opinion",
    in_use="judge",
    prompt=SecondOpinionPrompt,
    case_of=_open_answer,
    pattern=re.compile(r"\bverdict[\s*]*:[\s*\"'`]*(same|different)\b\S*", re.I),
    verdicts={"same": "correct", "different": "wrong"},
)


def with_opinion(record: Record, opinion: Opinion | None) -> Record:
    """`record`, freshly graded, with the verdict of a second opinion where that gives one."""
    if opinion is None or (grade := record.grade) is None:
        return record
    override = Override(grade.verdict, opinion.reason, opinion.judge)
    if opinion.verdict and opinion.verdict != grade.verdict:
        reason = f"model-labelled by {opinion.judge}; the grader said {grade.verdict}"
        verdict = cast(Verdict, opinion.verdict)
        grade = replace(grade, verdict=verdict, reason=f"{reason}: {grade.reason}")
    return replace(record, grade=grade, override=override)


class FailureTypesPrompt(ReviewPrompt):
    """Asks which of the paper's three types a failure is."""

    default = "failure_types"
    variables = frozenset({"problem", "gold", "solution", "transcript", "answer"})
    must_show = {"request": "transcript"}


def _wrong_attempt(problem: Problem, record: Record) -> Case | None:
    """Named by its whole transcript, so that a label never outlives what it was given to."""
    if record.grade is None or record.grade.verdict != "wrong":
        return None
    attempt = record.attempt
    values = {
        "problem": problem.text,
        "gold": problem.gold,
        "solution": problem.solution,
        "transcript": transcript_of(attempt.messages, _LONGEST_TRANSCRIPT),
        "answer": attempt.answer,
    }
    turns = [message.content for message in attempt.messages]
    return Case(digest(problem.text, problem.gold, attempt.answer, turns), values)


FAILURE_TYPE = Inquiry(
    name="failure type",
    in_use="judge of failure type",
    prompt=FailureTypesPrompt,
    case_of=_wrong_attempt,
    pattern=re.compile(
        r"\btype[\s*]*:[\s*\"'`]*(?:bad |flawed )?(plan|execution|other)\b\S*", re.I
    ),
    verdicts={"plan": "bad_plan", "execution": "flawed_execution", "other": "other"},
    unclear="unreadable",
)


def transcript_of(messages: Sequence[Message], most_chars: int) -> str:
    """The turns from the model's first on."""
    first = next((n for n, message in enumerate(messages) if message.role == "assistant"), 0)
    text = "\n\n".join(
        "\n".join([f"[{_who(turn)}] {turn.content}", *(call.arguments for call in turn.tool_calls)])
        for turn in messages[first:]
    )
    return shortened(text, most_chars)


def _who(message: Message) -> str:
    return f"{message.role}, {message.speaker}" if message.speaker else message.role


def shortened(text: str, most_chars: int) -> str:
    """A text that is too long keeps its start and its end."""
    half = most_chars // 2
    return text if len(text) <= most_chars else f"{text[:half]}\n[…]\n{text[-half:]}"
