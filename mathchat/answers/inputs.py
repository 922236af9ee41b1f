"""Take a gold, a response and a problem in the forms that data sets hold them."""

import functools
import math
import numbers
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from reprlib import repr as shown
from typing import Any, TypeAlias

from mathchat.answers.compare.verdict import agree
from mathchat.answers.extract.final_answer import extract_gold
from mathchat.errors import InputError

Number: TypeAlias = int | float | numbers.Real | Decimal
Gold: TypeAlias = str | Number | Sequence[str | Number]
Response: TypeAlias = str | Number | Mapping[str, Any] | Sequence[Any]

# Beside `answer_number`, MGSM's `answer` is a worked solution or empty.
ANSWER_COLUMNS = (
    *("answer_number", "answer", "final_answer", "gold", "gold_answer", "correct_answer"),
    *("expected_answer", "ground_truth", "target", "reward_model.ground_truth", "answers"),
    *("final_ans", "short_answer", "reference_answer", "gt_answer", "gt", "answer_key"),
    *("answer_index", "answer_idx", "lSolutions", "golden_answer", "golden"),
)
"""The usual names of a column of golds, the likeliest first. A dot leads into an object."""

SOLUTION_COLUMNS = ("solution", "worked_solution", "rationale", "reference_solution", "solutions")
"""The usual names of a column of worked solutions, which give the gold where no answer does."""

_ROLES = {"human": "user", "developer": "system", "function": "tool"}
_ROLES |= dict.fromkeys(["gpt", "model", "ai"], "assistant")
_TEXT_PARTS = ("text", "output_text", "input_text")


def gold_text(gold: object, problem: str = "") -> str:
    """A gold as text. The items of a list are the parts of one answer, unless they all agree."""
    gold = _listed(gold)
    parts = gold if isinstance(gold, list) else [gold]
    texts = [part if isinstance(part, str) else number_text(part) for part in parts]
    if not texts or None in texts:
        raise InputError(
            f"The gold must be text, a finite number or a list of those, not {shown(gold)}."
        )
    first, *rest = (_final_answer(text or "", problem) for text in texts)
    is_one = all(agree(first, other, problem) and agree(other, first, problem) for other in rest)
    return first if is_one else ", ".join([first, *rest])


@functools.lru_cache(maxsize=1024)
def _final_answer(gold: str, problem: str) -> str:
    """What a worked solution comes to. Any other gold stays as it is."""
    if re.search(r"\\boxed|\\fbox|####", gold):
        return extract_gold(gold, problem) or ""
    return ("nswer" in gold and extract_gold(gold, problem)) or gold


def response_text(response: object, *, printed: bool) -> str:
    """A response as text. Of a conversation, that is the assistant's last message."""
    response = _listed(response)
    if isinstance(response, list) and len(response) == 1:
        response = response[0]
    text = response if isinstance(response, str) else number_text(response)
    if text is not None:
        return text
    if printed and isinstance(response, list | None) and not any(map(read_turn, response or ())):
        return str(response)
    return _last_message(response, "assistant", "The response must be text, a number")


def problem_text(problem: object) -> str:
    """A problem as text. Of a conversation, that is the user's last message."""
    if problem is None or isinstance(problem, str):
        return problem or ""
    return _last_message(_listed(problem), "user", "The problem must be text")


def number_text(value: object) -> str | None:
    """A finite number's digits, with 27.0 as 27. None for anything else."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        return None
    if isinstance(value, numbers.Integral):
        return str(Decimal(int(value)))  # which, unlike int, has no limit on digits
    if not isinstance(value, numbers.Rational) and not math.isfinite(value):
        return None
    return str(value).removesuffix(".0")


def _listed(value: object) -> object:
    """A tuple or an array as a list."""
    if getattr(value, "ndim", 0) and hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value


def _field(message: object, *names: str) -> object:
    fields = message if isinstance(message, Mapping) else getattr(message, "__dict__", {})
    return next((fields[name] for name in names if fields.get(name) is not None), None)


def read_turn(message: object) -> tuple[str, str] | None:
    """A message's role, by its usual name, and its text. None if it is no message."""
    if not isinstance(role := _field(message, "role", "from"), str):
        return None
    role = role.strip().lower()
    content = _listed(_field(message, "content", "value"))
    if not isinstance(content, str | list | None):
        raise InputError(f"A message's content must be text or a list, not {shown(content)}.")
    parts = content if isinstance(content, list) else [content]
    return _ROLES.get(role, role), "\n".join(filter(None, map(_part_text, parts)))


def _last_message(given: object, role: str, rule: str) -> str:
    turns = [read_turn(message) for message in (given if isinstance(given, list) else [given])]
    texts = [turn[1] for turn in turns if turn and turn[0] == role]
    if not (texts and all(turns)):
        raise InputError(
            f"{rule} or a list of messages with the role '{role}', not {shown(given)}."
        )
    return texts[-1]


def _part_text(part: object) -> str:
    """What one part of a message says. Thinking, images and tool calls say nothing."""
    if isinstance(part, str):
        return part
    text = _field(part, "text")
    return text if isinstance(text, str) and (_field(part, "type") or "text") in _TEXT_PARTS else ""
