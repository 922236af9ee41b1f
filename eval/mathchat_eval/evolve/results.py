"""What an evolution measured. A value is None until its stage has run."""

from dataclasses import dataclass, field

from mathchat_eval.evolve.training_data import DataSummary

ALONE = "policy alone"
SEARCH = "search"
WITH_PPM = "search with PPM"
ARMS = (ALONE, SEARCH, WITH_PPM)


@dataclass(frozen=True)
class Trained:
    """One training: the examples used, those left out for their length, and each update's loss."""

    examples: int
    too_long: int
    losses: tuple[float, ...]


@dataclass(frozen=True)
class PairScores:
    """For each held-out problem with pairs, how many the PPM ranked rightly, and of how many."""

    right: tuple[int, ...]
    pairs: tuple[int, ...]


@dataclass
class Round:
    """One round. Round 0 is the untrained policy, and has only an evaluation."""

    number: int
    solved: int | None = None
    """The training problems for which some branch found the gold answer. Not an accuracy."""
    no_pairs: str | None = None
    data: DataSummary | None = None
    policy: Trained | None = None
    ppm: Trained | None = None
    correct: dict[str, dict[str, bool]] = field(default_factory=dict)
    """The verdicts on held-out problems, by arm and then by problem."""
    first_pairs: PairScores | None = None
    """On pairs from round 0's held-out trees, which are the same in every round."""
    own_pairs: PairScores | None = None
    """On pairs from the held-out trees of this round's policy."""


@dataclass
class Evolution:
    """All rounds so far."""

    name: str
    policy: str
    teacher: str | None
    planned_rounds: int
    train_problems: int
    test_problems: int
    dropped: tuple[str, ...]
    notes: tuple[str, ...]
    rounds: list[Round] = field(default_factory=list)
    complete: bool = False
    seconds: float = 0.0
    cpu_seconds: float = 0.0
