"""An evolution's figures with their intervals, as `summary.json` holds them."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from mathchat_eval.evolve.results import (
    ARMS,
    SEARCH,
    WITH_PPM,
    Evolution,
    PairScores,
    Round,
    Trained,
)
from mathchat_eval.evolve.training_data import DataSummary
from mathchat_eval.stats import clustered_interval, compare, holm, wilson

_ENDS_OF_TRAINING = 5


@dataclass(frozen=True)
class Share:
    """So many of `n`, with a 95% interval."""

    correct: int
    n: int
    accuracy: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class Gain:
    """An arm's accuracy less that of the arm `against`, on the same problems."""

    round: int
    arm: str
    against: str
    gain: float
    ci_low: float
    ci_high: float
    p: float
    p_holm: float


@dataclass(frozen=True)
class Losses:
    """The mean loss over the first and the last fifth of a training's updates."""

    first: float
    last: float
    updates: int
    examples: int
    too_long: int


@dataclass(frozen=True)
class RoundSummary:
    """One round's figures."""

    round: int
    train_solved: int | None
    train_solved_share: float | None
    data: DataSummary | None
    no_pairs: str | None
    policy_loss: Losses | None
    ppm_loss: Losses | None
    pair_accuracy: Share | None
    own_pair_accuracy: Share | None
    accuracy: dict[str, Share]


def summarise(this: Round, train_problems: int) -> RoundSummary:
    """A round's shares, intervals and losses."""
    return RoundSummary(
        this.number,
        this.solved,
        None if this.solved is None else this.solved / train_problems,
        this.data,
        this.no_pairs,
        _losses(this.policy),
        _losses(this.ppm),
        _pair_share(this.first_pairs),
        _pair_share(this.own_pairs),
        {arm: _share(this.correct[arm]) for arm in ARMS if arm in this.correct},
    )


def gains(evolution: Evolution) -> list[Gain]:
    """Each arm of each round against round 0, which has no PPM and so offers its plain search."""
    first, *later = evolution.rounds
    return _compared(
        (this, arm, first, arm if arm in first.correct else SEARCH)
        for this in later
        for arm in ARMS
        if arm in this.correct
    )


def ppm_gains(evolution: Evolution) -> list[Gain]:
    """Each round's search with its PPM against the same policy's search without it."""
    rounds = (this for this in evolution.rounds if WITH_PPM in this.correct)
    return _compared((this, WITH_PPM, this, SEARCH) for this in rounds)


def _compared(contests: Iterable[tuple[Round, str, Round, str]]) -> list[Gain]:
    found = []
    for this, arm, other, against in contests:
        now = this.correct[arm]
        before = [other.correct[against][problem] for problem in now]
        found.append((this.number, arm, against, compare(list(now.values()), before)))
    adjusted = holm([difference.p for *_, difference in found])
    return [
        Gain(number, arm, against, it.value, it.interval.low, it.interval.high, it.p, p_holm)
        for (number, arm, against, it), p_holm in zip(found, adjusted, strict=True)
    ]


def _share(verdicts: dict[str, bool]) -> Share:
    correct, n = sum(verdicts.values()), len(verdicts)
    return Share(correct, n, correct / n, *wilson(correct, n))


def _pair_share(scores: PairScores | None) -> Share | None:
    if scores is None or not scores.pairs:
        return None
    right, n = sum(scores.right), sum(scores.pairs)
    return Share(right, n, right / n, *clustered_interval(scores.right, scores.pairs))


def _losses(trained: Trained | None) -> Losses | None:
    if trained is None:
        return None
    losses = trained.losses
    end = max(1, len(losses) // _ENDS_OF_TRAINING)
    first, last = fmean(losses[:end]), fmean(losses[-end:])
    return Losses(first, last, len(losses), trained.examples, trained.too_long)
