"""Counting the answers that agree."""

import asyncio
import math
from collections.abc import Sequence

from mathchat.answers import Answer, group_equivalent
from mathchat.attempt import Question


async def groups_of(answers: Sequence[Answer | None], question: Question) -> list[list[int]]:
    """The indices of the answers that agree, in order of first appearance. None is in no group."""
    places: dict[Answer, list[int]] = {}
    for index, answer in enumerate(answers):
        if answer:
            places.setdefault(answer, []).append(index)
    distinct = list(places)
    if len(distinct) < 2:
        return list(places.values())
    # A comparison can take seconds, during which other attempts should go on.
    groups = await asyncio.to_thread(group_equivalent, distinct, question.problem)
    return [sorted(i for member in group for i in places[distinct[member]]) for group in groups]


async def support_for(
    answers: Sequence[Answer | None], question: Question, weights: Sequence[float] | None = None
) -> list[float]:
    """For each answer, the weight (1 each by default) of all that agree with it, itself too."""
    support = [0.0] * len(answers)
    for group in await groups_of(answers, question):
        total = len(group) if weights is None else math.fsum(weights[index] for index in group)
        for index in group:
            support[index] = total
    return support
