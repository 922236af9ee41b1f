"""What a method is given and what it returns. None of these types can hold a gold answer."""

from dataclasses import dataclass, field
from typing import Literal

from mathchat.errors import ContextLimitError, TokenCapError
from mathchat.models.types import Message, Usage

Status = Literal[
    "answered",
    "no_answer",
    "max_turns",
    "truncated",
    "context_limit",
    "code_error",
    "refused",
    "error",
]
Pruned = Literal["error", "duplicate", "empty", "beam"]


def status_at(limit: ContextLimitError | TokenCapError) -> Status:
    """The status of an attempt that a limit has stopped."""
    return "truncated" if isinstance(limit, TokenCapError) else "context_limit"


@dataclass(frozen=True)
class Question:
    """A problem to solve. `text` is what to show the model."""

    text: str
    subject: str = ""
    original: str | None = None
    """The problem alone, when formulas were put before it in `text`."""

    @property
    def problem(self) -> str:
        """The problem's own wording, which is what answers are read against."""
        return self.original or self.text


@dataclass(frozen=True)
class Example:
    """Another problem with its solution, for a few-shot prompt."""

    problem: str
    solution: str


@dataclass(frozen=True)
class TreeNode:
    """A step of a search tree. Its id is its index in the tree; the root is 0."""

    parent: int | None
    step: str
    """The step as the model is shown it again: the text that a policy is trained to write."""
    output: str = ""
    visits: int = 0
    value: float = 0.0
    """The mean of the rewards backed up through this node (Q)."""
    score: float | None = None
    """What the reward said of this node itself."""
    answer: str | None = None
    printed: bool = False
    pruned: Pruned | None = None
    chosen: bool = False


@dataclass(frozen=True)
class Tree:
    """A finished search tree."""

    nodes: tuple[TreeNode, ...]


@dataclass(frozen=True)
class Candidate:
    """One of the answers that a vote or a reward chose from."""

    answer: str | None
    printed: bool = False
    score: float | None = None
    chosen: bool = False
    completion_tokens: int | None = None
    """What its sample cost. None where it is no sample of its own, as in a tree."""
    prompt_tokens: int | None = None
    status: Status | None = None
    forced: bool = False
    """Whether a thought was closed at the budget."""


@dataclass(frozen=True)
class Attempt:
    """One try at one problem. The harness fills in `usage` and the counts of queries."""

    status: Status
    answer: str | None = None
    messages: tuple[Message, ...] = ()
    printed: bool = False
    """Whether `answer` is a printed Python value, not LaTeX."""
    response: str | None = None
    """The text that `answer` was looked for in, so that a later grader can read it again."""
    usage: Usage = field(default_factory=Usage)
    queries: int = 0
    failed_queries: int = 0
    candidates: tuple[Candidate, ...] = ()
    trees: tuple[Tree, ...] = ()
    error: str | None = None
    bug: bool = False
    """Whether the `error` is a bug in the user's own code."""
    uncounted: tuple[Literal["prompt", "completion"], ...] = ()
    """In an imported attempt, the tokens that are unknown, though `usage` has 0 for them."""
