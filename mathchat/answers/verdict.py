"""What the grader says about one answer."""

from dataclasses import dataclass
from typing import Literal

GRADER_VERSION = "1"
"""Raised whenever a change to the grader can change a verdict."""

Verdict = Literal["correct", "wrong", "no_answer", "undecided"]


@dataclass(frozen=True)
class Grade:
    """A verdict with its reason.

    `answer` is the text that was compared. `rounded` marks a wrong answer that is the gold
    rounded to fewer digits, which a lenient grader would accept.
    """

    verdict: Verdict
    reason: str
    answer: str | None
    rounded: bool = False
    grader_version: str = GRADER_VERSION

    @property
    def correct(self) -> bool:
        """Whether the answer counts as right."""
        return self.verdict == "correct"
