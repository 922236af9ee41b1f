"""What an evolution measured on held-out problems, and its figures with their intervals."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, get_args

from mathchat.methods.search import Solution
from mathchat.methods.search.ppm import PpmReward
from mathchat.plurals import counted
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime, together
from mathchat_eval.evolve.selection import Lesson, Selection, select_distant_pairs, select_lessons
from mathchat_eval.scoring.misses import Miss, miss_of
from mathchat_eval.stats.intervals import Interval, clustered_interval, wilson
from mathchat_eval.stats.paired import compare_pairs
from mathchat_eval.store import open_run

# The ways of using a policy that an evaluation compares.
ALONE = "policy alone"
VOTE = "vote"
BEST_OF_N = "best of n by PPM"
SEARCH = "search"
WITH_PPM = "search with PPM"
METHODS = (ALONE, VOTE, BEST_OF_N, SEARCH, WITH_PPM)

_DISTANT_PAIRS = 4
_ENDS_OF_TRAINING = 5


@dataclass(frozen=True)
class DataSummary:
    """What was written. `no_pairs` says why there are none, and what to change."""

    problems: int
    solved: int
    trajectories: int
    steps: int
    pairs: int
    no_pairs: str | None
    values: int = 0

    def __str__(self) -> str:
        steps = f"{counted(self.steps, 'step')} of {counted(self.trajectories, 'solution')}"
        values = f" and {counted(self.values, 'value')}" if self.values else ""
        return f"{steps}, and {counted(self.pairs, 'pair')}{values}"


@dataclass(frozen=True)
class Losses:
    """The mean loss over the first and the last fifth of a training's updates."""

    first: float
    last: float
    updates: int
    examples: int
    too_long: int


@dataclass(frozen=True)
class Trained:
    """One training: the examples used, those left out for their length, and each update's loss."""

    examples: int
    too_long: int
    losses: tuple[float, ...]

    def summary(self) -> Losses:
        """What the report shows of it."""
        end = max(1, len(self.losses) // _ENDS_OF_TRAINING)
        first, last = fmean(self.losses[:end]), fmean(self.losses[-end:])
        return Losses(first, last, len(self.losses), self.examples, self.too_long)


@dataclass(frozen=True)
class Share:
    """So many of `n`, with a 95% interval."""

    correct: int
    n: int
    accuracy: float
    ci_low: float
    ci_high: float

    @property
    def interval(self) -> Interval:
        """Its two ends."""
        return Interval(self.ci_low, self.ci_high)


@dataclass(frozen=True)
class PairScores:
    """For each held-out problem with pairs, how many the PPM ranked rightly, and of how many."""

    right: tuple[int, ...]
    pairs: tuple[int, ...]

    def share(self) -> Share | None:
        """The pairs that were ranked rightly, if there were any pairs."""
        right, n = sum(self.right), sum(self.pairs)
        if not n:
            return None
        return Share(right, n, right / n, *clustered_interval(self.right, self.pairs))


@dataclass
class Round:
    """One round. Round 0 has only an evaluation, of a policy that has learnt from no search."""

    number: int
    solved: int | None = None
    """The training problems for which some branch found the gold answer. Not an accuracy."""
    no_pairs: str | None = None
    data: DataSummary | None = None
    policy_loss: Losses | None = None
    ppm_loss: Losses | None = None
    correct: dict[str, dict[str, bool]] = field(default_factory=dict)
    """The verdicts on held-out problems, by method and then by problem."""
    first_pairs: Share | None = None
    """On pairs from round 0's held-out trees, which are the same in every round."""
    own_pairs: Share | None = None
    """On pairs from the held-out trees of this round's policy."""
    distant_pairs: Share | None = None
    """On steps of those trees that are not siblings, at any depths."""
    misses: dict[str, dict[str, Miss]] = field(default_factory=dict)
    """Why an answer was not right, laid out as `correct` is."""
    tokens: dict[str, list[int]] = field(default_factory=dict)
    """What each method spent on each problem, the PPM's tokens included."""

    def read_evaluation(self, folder: Path) -> None:
        """Take in an evaluation's verdicts, misses and tokens."""
        run = open_run(folder)
        problems = {problem.id: problem for problem in run.problems}
        for record in run.records():
            method, problem = record.key.method, problems[record.key.problem_id]
            if record.grade:
                self.correct.setdefault(method, {})[problem.id] = record.grade.correct
                self.tokens.setdefault(method, []).append(record.attempt.usage.tokens)
            if miss := miss_of(record, problem):
                self.misses.setdefault(method, {})[problem.id] = miss

    @property
    def accuracy(self) -> dict[str, Share]:
        """By method."""
        return {name: _share(self.correct[name]) for name in METHODS if name in self.correct}

    @property
    def mean_tokens(self) -> dict[str, float]:
        """By method."""
        return {method: fmean(tokens) for method, tokens in self.tokens.items()}

    @property
    def lost_by_ppm(self) -> dict[str, dict[Miss, list[str]]]:
        """For each other method, the problems that it got right and search with the PPM didn't."""
        return {
            method: self._lost_to(method)
            for method in METHODS
            if method != WITH_PPM and {method, WITH_PPM} <= self.correct.keys()
        }

    def miss_counts(self, method: str) -> dict[Miss, int]:
        """How many of a method's answers were not right, for each reason."""
        reasons = list(self.misses.get(method, {}).values())
        return {why: reasons.count(why) for why in get_args(Miss)}

    def summary(self, train_problems: int) -> dict[str, object]:
        """Its part of `summary.json`."""
        return {
            "round": self.number,
            "train_solved": self.solved,
            "train_solved_share": None if self.solved is None else self.solved / train_problems,
            "data": self.data,
            "no_pairs": self.no_pairs,
            "policy_loss": self.policy_loss,
            "ppm_loss": self.ppm_loss,
            "pair_accuracy": self.first_pairs,
            "own_pair_accuracy": self.own_pairs,
            "accuracy": self.accuracy,
            "distant_pair_accuracy": self.distant_pairs,
            "mean_tokens": self.mean_tokens,
            "misses": {method: self.miss_counts(method) for method in self.correct},
            "lost_by_ppm": self.lost_by_ppm,
        }

    def _lost_to(self, method: str) -> dict[Miss, list[str]]:
        solved = [problem for problem, right in self.correct[method].items() if right]
        missed = self.misses.get(WITH_PPM, {})
        return {why: [p for p in solved if missed.get(p) == why] for why in get_args(Miss)}


def _share(verdicts: dict[str, bool]) -> Share:
    correct, n = sum(verdicts.values()), len(verdicts)
    return Share(correct, n, correct / n, *wilson(correct, n))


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
    token_cap: int | None = None


def score_pairs(
    ppm: PpmReward, evaluations: Sequence[Path], selection: Selection
) -> list[PairScores]:
    """How the PPM ranks the siblings in each evaluation, and then the last one's distant steps.

    No model was trained on these problems, and the trees are those of the search without a PPM,
    so it had no say in which steps were tried.
    """
    siblings = selection.model_copy(update={"whole_solutions": False})
    sets = [select_lessons([open_run(folder)], siblings, SEARCH).lessons for folder in evaluations]
    sets.append(
        [replace(last, pairs=select_distant_pairs(last.trees, _DISTANT_PAIRS)) for last in sets[-1]]
    )

    async def score_all() -> list[PairScores]:
        async with Runtime() as runtime:
            return [await _score(ppm, lessons, runtime) for lessons in sets]

    return asyncio.run(score_all())


async def _score(ppm: PpmReward, lessons: Sequence[Lesson], runtime: Runtime) -> PairScores:
    paired = [lesson for lesson in lessons if lesson.pairs]
    right = await together(_ranked_rightly(ppm, lesson, runtime) for lesson in paired)
    return PairScores(tuple(right), tuple(len(lesson.pairs) for lesson in paired))


async def _ranked_rightly(ppm: PpmReward, lesson: Lesson, runtime: Runtime) -> int:
    """A tie is not a right ranking."""
    paths = list(dict.fromkeys(x for pair in lesson.pairs for x in (pair.chosen, pair.rejected)))
    solutions = [Solution(path) for path in paths]
    scores = await ppm.score_steps(lesson.question, solutions, Context(runtime, ppm.model))
    score = dict(zip(paths, map(ppm.or_neutral, scores), strict=True))
    return sum(score[pair.chosen] > score[pair.rejected] for pair in lesson.pairs)


@dataclass(frozen=True)
class Gain:
    """A method's accuracy less that of the method `against`, on the same problems."""

    round: int
    method: str
    against: str
    gain: float
    ci_low: float
    ci_high: float
    p: float
    p_holm: float

    @property
    def interval(self) -> Interval:
        """Its two ends."""
        return Interval(self.ci_low, self.ci_high)


class Gains(NamedTuple):
    """The comparisons, under their names in the summary."""

    gains: list[Gain]
    """Each round against round 0, which has no PPM and so offers its plain search."""
    ppm_gains: list[Gain]
    """Each round's search with its PPM against the same policy's search without it."""
    search_gains: list[Gain]
    """What a round's methods add to its policy alone, and its search with the PPM to sampling."""


def gains_of(evolution: Evolution) -> Gains:
    """Each list is corrected as one family, and the last by round."""
    first, *later = evolution.rounds
    since = [
        (this, method, first, method if method in first.correct else SEARCH)
        for this in later
        for method in (ALONE, SEARCH, WITH_PPM)
    ]
    rivals = [*((method, ALONE) for method in METHODS[1:]), (WITH_PPM, VOTE), (WITH_PPM, BEST_OF_N)]
    by_round = [_compared((this, own, this, rival) for own, rival in rivals) for this in later]
    with_ppm = _compared((this, WITH_PPM, this, SEARCH) for this in later)
    return Gains(_compared(since), with_ppm, [gain for found in by_round for gain in found])


def _compared(contests: Iterable[tuple[Round, str, Round, str]]) -> list[Gain]:
    listed = [
        (this, own, other, rival)
        for this, own, other, rival in contests
        if own in this.correct and rival in other.correct
    ]
    sides = [(this.correct[own], other.correct[rival]) for this, own, other, rival in listed]
    problems = list(sides[0][0]) if sides else []
    table = [[side[problem] for pair in sides for side in pair] for problem in problems]
    gaps = compare_pairs([table], range(2 * len(sides))) if sides else []
    return [
        Gain(this.number, own, rival, gap.value, *gap.interval, gap.p, gap.p_holm)
        for (this, own, _, rival), gap in zip(listed, gaps, strict=True)
        if gap
    ]
