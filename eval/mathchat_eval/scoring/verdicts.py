"""From an attempt to its record."""

from dataclasses import replace

from mathchat.answers import grade, grade_answer
from mathchat.attempt import Attempt
from mathchat_eval.records import Key, Problem, Record


def score(key: Key, attempt: Attempt, problem: Problem) -> Record:
    """Grade an attempt. Where its final text was kept, the answer is read from that afresh."""
    if attempt.status == "error":
        return Record(key, attempt, None)
    gold, text, printed = problem.gold, problem.text, attempt.printed
    if attempt.response is None:
        return Record(
            key, attempt, grade_answer(gold, attempt.answer, problem=text, printed=printed)
        )
    result = grade(gold, attempt.response, problem=text, printed=printed)
    status = attempt.status
    if status in ("answered", "no_answer"):
        status = "no_answer" if result.answer is None else "answered"
    return Record(key, replace(attempt, status=status, answer=result.answer), result)
