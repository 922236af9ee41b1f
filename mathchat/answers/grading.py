"""Grade a response against a gold: strictly, and with a lenient reading beside that."""

import functools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mathchat.answers.choices import choices_in
from mathchat.answers.compare.conclusions import closing_values
from mathchat.answers.compare.verdict import Grade, compare_texts, read_gold
from mathchat.answers.compare.wording import asked_by
from mathchat.answers.extract.final_answer import after_boxes, extract_answer, has_box
from mathchat.answers.extract.statements import closing_sentence
from mathchat.answers.inputs import (
    Gold,
    Response,
    gold_text,
    number_text,
    problem_text,
    response_text,
)
from mathchat.answers.limits import LimitError, UnreadableError
from mathchat.answers.parse.values import Collection, Words, left_sides, within
from mathchat.answers.parse.vocabulary import is_set_word
from mathchat.answers.patterns import pattern

_NUMBER = pattern(r"\d+(?:\.\d+)?")
_ONLY_NUMBER = pattern(r"[-$\s]*[\d.]+(?:\^\{?\\circ\}?|\\?%|[°$\s])*")
_NEAR = 0.05  # One number this close to another is an approximation, not another way to say it.
_FENCED = pattern(r"\A```\w*\n|\n```\Z")


@dataclass(frozen=True)
class Answer:
    """An extracted answer; `printed` marks a printed Python value."""

    text: str
    printed: bool = False


def grade(
    gold: Gold,
    response: Response,
    *,
    problem: str = "",
    printed: bool = False,
    tolerance: float | None = None,
) -> Grade:
    """Find a response's final answer and compare it with the gold.

    A gold may be a number, a worked solution or a list of parts, and a response a number or a list
    of messages. With `printed`, all of the response is the answer, as Python printed it.
    `tolerance` is the share of a decimal gold by which the answer may miss it.
    """
    problem = problem_text(problem)
    gold = gold_text(gold, problem)
    text = response_text(response, printed=printed)
    graded = functools.partial(grade_answer, gold, problem=problem, tolerance=tolerance)
    if printed or number_text(response) is not None:
        return graded(text, printed=True)
    result = grade_text(gold, text, problem, tolerance)
    if result.lenient or (result.answer and not _is_prose(result.answer, problem)):
        return result
    closings = _closings(gold, closing_sentence(after_boxes(text)), problem)
    return replace(result, unboxed=any(graded(closing).lenient for closing in closings))


def grade_text(gold: str, text: str, problem: str, tolerance: float | None) -> Grade:
    """The strict verdict alone, which is all that a reward needs."""
    graded = functools.partial(grade_answer, gold, problem=problem, tolerance=tolerance)
    result = graded(extract_answer(text, problem))
    if result.verdict != "wrong" or text.count("box") < 2 or gold_fault(gold, problem):
        return result
    value = read_gold(gold, problem)
    if isinstance(value, Collection) and value.joiner != "alternatively":
        in_parts = graded(extract_answer(text, problem, in_parts=True))
        return in_parts if in_parts.correct else result
    return result


def _closings(gold: str, sentence: str, problem: str) -> Iterator[str]:
    """What a sentence closes on, of the gold's kind: one value, a list or some words."""
    if not sentence or sentence.endswith("?") or gold_fault(gold, problem):
        return
    value = read_gold(gold, problem)
    if choices_in(problem) or isinstance(value, Words) or re.fullmatch("[A-Z]", gold):
        count = len(value.text.split()) if isinstance(value, Words) else 1
        words = re.findall(r"[^\W_]+", re.sub(r"\\[A-Za-z]+", " ", sentence))
        if {"not", "or", "nor", "t", "neither"}.isdisjoint(words[-count - 3 : -count]):
            yield "\\text{" + " ".join(words[-count:]) + "}"
    yield from closing_values(sentence, value, asked_by(problem))


def grade_answer(
    gold: str,
    answer: str | None,
    *,
    problem: str = "",
    printed: bool = False,
    tolerance: float | None = None,
) -> Grade:
    """Compare an answer that is already extracted with the gold."""
    final = as_final(Answer(answer or "", printed), problem)
    if not final.text or final == Answer("None", printed=True):
        return Grade("no_answer", "there is no final answer", None)
    choices = choices_in(problem)
    if choices and (result := choices.grade(gold, final.text, final.printed)):
        return result
    return compare_texts(gold, final.text, problem, final.printed, tolerance=tolerance or 0)


def gold_fault(gold: str, problem: str = "") -> str | None:
    """Why a gold can't be read, or None if it can."""
    try:
        read_gold(gold, problem)
    except (UnreadableError, LimitError) as error:
        return str(error)
    return None


def needs_second_opinion(
    gold: str, answer: str, *, problem: str = "", printed: bool = False
) -> bool:
    """Whether a gold or an answer is prose or unreadable, so that a judge may know better.

    Two values that were read and differ never are, even with words around one of them.
    """
    choices = choices_in(problem)
    if choices and choices.picked(answer, printed) is not None:
        return False
    if not (_is_prose(gold, problem) or _is_prose(answer, problem, printed=printed)):
        return False
    numbers = [_NUMBER.findall(text) for text in (gold, answer)]
    if any(len(found) != 1 for found in numbers):
        return True
    first, second = (float(found[0]) for found in numbers)
    is_number = any(_ONLY_NUMBER.fullmatch(text) for text in (gold, answer))
    return first == second or not (is_number or math.isclose(first, second, rel_tol=_NEAR))


def _is_prose(text: str, problem: str = "", *, printed: bool = False) -> bool:
    """Whether a text can't be read as a value, so that it is only compared word for word."""
    try:
        value = read_gold(text, problem, printed=printed)
    except UnreadableError:
        return True
    except LimitError:
        return False
    names = left_sides(within(value))
    words = (part for part in within(value) if isinstance(part, Words) and part not in names)
    return any(not is_set_word(part.text) for part in words)


def as_final(answer: Answer, problem: str) -> Answer:
    """An answer as it is compared. A program may print a sentence with a box in it."""
    if answer.printed and has_box(answer.text):
        return Answer(extract_answer(answer.text, problem) or "")
    return Answer(_FENCED.sub("", answer.text.strip()).strip(), answer.printed)
