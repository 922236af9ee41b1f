"""A solution, whole or in part, as a policy and a reward are shown it."""

from dataclasses import dataclass
from itertools import pairwise

from mathchat.answers import Answer
from mathchat.attempt import Attempt, Tree
from mathchat.models.types import Message


@dataclass(frozen=True)
class Step:
    """What the model wrote in one turn, and what running it printed."""

    text: str
    output: str = ""


@dataclass(frozen=True)
class Solution:
    """The steps so far, and the answer if the last of them gives one."""

    steps: tuple[Step, ...]
    answer: Answer | None = None


def steps_to(tree: Tree, index: int) -> tuple[Step, ...]:
    """The steps that lead from the root of a stored tree to the node at `index`, its own last."""
    steps = []
    node = tree.nodes[index]
    while node.parent is not None:
        steps.append(Step(node.step, node.output))
        node = tree.nodes[node.parent]
    return tuple(reversed(steps))


def answer_of(attempt: Attempt) -> Answer | None:
    """The answer that an attempt commits to, if any."""
    return Answer(attempt.answer, attempt.printed) if attempt.answer else None


def solution_of(attempt: Attempt) -> Solution:
    """Any method's attempt as a solution: a step for each of the model's turns."""
    turns = pairwise([*attempt.messages, Message("user", "")])
    steps = tuple(
        Step(turn.content, "" if after.role == "assistant" else after.content)
        for turn, after in turns
        if turn.role == "assistant"
    )
    return Solution(steps, answer_of(attempt))
