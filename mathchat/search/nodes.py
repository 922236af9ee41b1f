"""The nodes of a tree while it grows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from mathchat.answers import Answer
from mathchat.attempt import TreeNode
from mathchat.recorded_session import RecordedSession
from mathchat.search.solutions import Solution, Step

Pruned = Literal["error", "duplicate", "empty", "beam"]


@dataclass(eq=False, repr=False)
class Node:
    """A step, the state that it leaves, and what the search has learnt of it."""

    parent: "Node | None"
    step: Step
    session: RecordedSession
    code: str = ""
    answer: Answer | None = None
    pruned: Pruned | None = None
    cut: bool = False
    index: int = 0
    copies: int = 1
    """How many times the model wrote this step here."""
    asked: int = 0
    """How many times the model was asked for the steps that follow this one."""
    tried: dict[str, "Node"] = field(default_factory=dict)
    """Each different step that was proposed after this one, by its text."""
    children: list["Node"] = field(default_factory=list)
    """Those of them that survived."""
    score: float | None = None
    visits: int = 0
    total: float = 0.0

    def __post_init__(self) -> None:
        self.depth: int = self.parent.depth + 1 if self.parent else 0

    @property
    def is_talk(self) -> bool:
        """Whether this is a step with neither code nor an answer."""
        return self.parent is not None and not self.code and not self.answer

    def lineage(self) -> Iterator["Node"]:
        """This node and each one above it, the root last."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def solution(self) -> Solution:
        """The path from the root to here."""
        steps = [node.step for node in self.lineage() if node.parent]
        return Solution(tuple(reversed(steps)), self.answer)

    def back_up(self, reward: float, visits: int = 1) -> None:
        """Add a reward here and all the way up. With no visits, it corrects an earlier one."""
        for node in self.lineage():
            node.total += reward
            node.visits += visits

    def evidence(self) -> tuple[float, int]:
        """The sum and the number of this node's rewards. A step's own score is the first."""
        if self.score is None or self.answer:
            return self.total, self.visits
        return self.total + self.score, self.visits + 1

    def frozen(self, chosen: bool) -> TreeNode:
        """The node as it is stored."""
        total, count = self.evidence()
        return TreeNode(
            parent=self.parent.index if self.parent else None,
            step=self.step.text,
            output=self.step.output,
            visits=self.visits,
            # Corrections leave rounding errors, which would order nodes that are equal.
            value=round(total / count, 10) + 0.0 if count else 0.0,
            score=self.score,
            answer=self.answer.text if self.answer else None,
            pruned=self.pruned,
            chosen=chosen,
        )
