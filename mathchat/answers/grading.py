"""Grade answers against a gold, and group answers that agree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from mathchat.answers.extract import extract_answer
from mathchat.answers.verdict import Grade


@dataclass(frozen=True)
class Answer:
    """An extracted answer; `printed` marks a printed Python value."""

    text: str
    printed: bool = False


def grade(gold: str, response: str, *, problem: str = "", printed: bool = False) -> Grade:
    """Extract the response's answer and compare it with the gold."""
    answer = response.strip() if printed else extract_answer(response, problem)
    return grade_answer(gold, answer, problem=problem, printed=printed)


def grade_answer(
    gold: str, answer: str | None, *, problem: str = "", printed: bool = False
) -> Grade:
    """Compare an already extracted answer with the gold."""
    if not answer or (printed and answer == "None"):
        return Grade("no_answer", "the response gives no final answer", None)
    if _key(gold) == _key(answer):
        return Grade("correct", "equal values", answer)
    return Grade("wrong", "the values differ", answer)


def gold_fault(gold: str, problem: str = "") -> str | None:
    """Why a gold can't be read, or None."""
    return None if gold.strip() else "it is empty"


def group_equivalent(answers: Sequence[Answer], problem: str = "") -> list[list[int]]:
    """Indices of the answers that agree, in order of first appearance."""
    groups: dict[str, list[int]] = {}
    for index, answer in enumerate(answers):
        groups.setdefault(_key(answer.text), []).append(index)
    return list(groups.values())


def _key(text: str) -> str:
    text = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", text.replace(" ", ""))
    if re.fullmatch(r"-?\d{1,99}(\.\d{1,99}|/[1-9]\d{0,99})?", text):
        return str(Fraction(text))
    return text
