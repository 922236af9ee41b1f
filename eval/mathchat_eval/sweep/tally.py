"""The running counts of a sweep, for progress and for its outcome."""

from collections import Counter
from dataclasses import dataclass, field

from mathchat.models import Usage
from mathchat_eval.records import Record


@dataclass
class Tally:
    """Counts over the plan's attempts, those from earlier runs in the folder included."""

    planned: int
    spent: Usage = field(default_factory=Usage)
    scored: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By model and method."""
    correct: Counter[tuple[str, str]] = field(default_factory=Counter)
    resumed: int = 0
    errors: int = 0
    last_error: str = ""

    @property
    def done(self) -> int:
        """The number of scored attempts."""
        return self.scored.total()

    def add(self, record: Record) -> None:
        """Count a finished attempt."""
        if record.grade is None:
            self.errors += 1
            self.last_error = record.attempt.error or ""
        else:
            arm = record.key.model, record.key.method
            self.scored[arm] += 1
            self.correct[arm] += record.grade.correct
