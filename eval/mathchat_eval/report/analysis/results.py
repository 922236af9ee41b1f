"""Each entry's accuracy and cost, in all and by subject, with pass@k and maj@k."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

import numpy as np

from mathchat.answers import Answer, group_equivalent
from mathchat_eval.report import words
from mathchat_eval.report.analysis.lineup import Entry
from mathchat_eval.report.analysis.study import Row, Study
from mathchat_eval.stats.betting import Z_AT_THE_END, anytime_interval
from mathchat_eval.stats.intervals import Floats, Interval, Z, average_interval, clustered_interval
from mathchat_eval.stats.sampling import Bloc, majority_at_k, pass_at_k


@dataclass(frozen=True)
class Score:
    """`correct` of `n` scored attempts.

    `lowest` and `highest` are the accuracies that the `missing` attempts still allow.
    """

    n: int
    correct: int
    accuracy: float | None
    ci_low: float
    ci_high: float
    problems: int
    missing: int
    lowest: float
    highest: float

    @property
    def interval(self) -> Interval:
        """The 95% interval. It holds wherever a race stopped."""
        return Interval(self.ci_low, self.ci_high)

    @property
    def bounds(self) -> tuple[str, ...]:
        """What a table says under the accuracy, if any attempts are missing."""
        span = words.percent_span(self.lowest, self.highest)
        return (f"{self.missing:,} missing: {span}",) if self.missing else ()


@dataclass(frozen=True)
class Result:
    """An entry's scores, its mean cost an attempt, and the share of attempts that thought.

    A cost is None where it is unknown. In a suite these are averages, in which every benchmark
    weighs the same. An entry that lacks a benchmark has none.
    """

    entry: Entry
    total: Score
    tokens: float | None
    usd: float | None
    thought: float | None
    by_subject: dict[str, Score] = field(default_factory=dict)
    by_benchmark: dict[str, Score] = field(default_factory=dict)


Results = dict[Entry, Result]


def tally(study: Study) -> Results:
    """A result for each entry on one benchmark, in the study's order."""
    return {entry: _result(study, entry) for entry in study.entries}


def mean(values: Iterable[float]) -> float | None:
    """None where there are no values, or one is NaN."""
    given = list(values)
    return None if not given or math.isnan(total := sum(given)) else total / len(given)


def average(entry: Entry, benchmarks: dict[str, Results]) -> Result:
    """An entry's result on a suite, from the results on each of its benchmarks."""
    parts = {label: results[entry] for label, results in benchmarks.items() if entry in results}
    scores, count = [result.total for result in parts.values()], len(benchmarks)

    def of_all(values: Iterable[float | None]) -> float | None:
        given = [value for value in values if value is not None]
        return mean(given) if len(given) == count else None

    accuracy = of_all(score.accuracy for score in scores)
    estimates = [(score.accuracy or 0, score.interval) for score in scores]
    low, high = (0.0, 1.0) if accuracy is None else average_interval(estimates)
    total = Score(
        n=sum(score.n for score in scores),
        correct=sum(score.correct for score in scores),
        accuracy=accuracy,
        ci_low=low,
        ci_high=high,
        problems=sum(score.problems for score in scores),
        missing=sum(score.missing for score in scores),
        lowest=sum(score.lowest for score in scores) / count,
        highest=1 - sum(1 - score.highest for score in scores) / count,
    )
    return Result(
        entry,
        total,
        tokens=of_all(result.tokens for result in parts.values()),
        usd=of_all(result.usd for result in parts.values()),
        thought=of_all(result.thought for result in parts.values()),
        by_benchmark=dict(zip(parts, scores, strict=True)),
    )


def _result(study: Study, entry: Entry) -> Result:
    rows = study.scored[entry]
    planned: Counter[str] = Counter()
    for place, count in study.wanted(entry).items():
        planned[study.problems[place].subject] += count
    by_subject: dict[str, list[Row]] = {name: [] for name in study.subjects if planned[name]}
    for row in rows if by_subject else ():
        by_subject[study.problems[row.problem].subject].append(row)
    return Result(
        entry,
        total=_score(study, entry, rows, planned.total()),
        tokens=mean(row.tokens for row in rows),
        usd=mean(row.usd for row in rows),
        thought=mean(row.thought for row in rows),
        by_subject={k: _score(study, entry, own, planned[k]) for k, own in by_subject.items()},
    )


def _score(study: Study, entry: Entry, rows: Sequence[Row], planned: int) -> Score:
    tries = Counter(row.problem for row in rows)
    right = Counter(row.problem for row in rows if row.correct)
    sizes, hits = np.array(list(tries.values())), np.array([right[place] for place in tries])
    if (stopping := study.stopping(entry)) == "early":
        low, high = anytime_interval(hits / sizes)
    else:
        low, high = clustered_interval(hits, sizes, Z_AT_THE_END if stopping else Z)
    n, correct = len(rows), right.total()
    return Score(
        n=n,
        correct=correct,
        accuracy=correct / n if n else None,
        ci_low=low,
        ci_high=high,
        problems=len(tries),
        missing=planned - n,
        lowest=correct / planned if planned else 0.0,
        highest=(correct + planned - n) / planned if planned else 1.0,
    )


@dataclass(frozen=True)
class Votes:
    """An entry's expected scores: a row for each of `places`, and a column for each k from 1."""

    entry: Entry
    places: list[int]
    """The problems that have all their samples."""
    passes: Floats
    majority: Floats
    chooses: bool
    """Whether each sample is itself a vote or a search."""


def count_votes(study: Study) -> list[Votes]:
    """The curves of each entry that has several samples of some problem, all scored."""
    found = [_votes(study, entry) for entry in study.active if study.samples(entry) > 1]
    return [votes for votes in found if votes.places]


def _votes(study: Study, entry: Entry) -> Votes:
    n, rows = study.samples(entry), study.scored[entry]
    places, passes, majority = [], [], []
    for place, group in groupby(rows, lambda row: row.problem):
        samples = list(group)
        if len(samples) == n:
            cast = [r for r in samples if r.correct or (r.answer and r.verdict != "no_answer")]
            places.append(place)
            passes.append(pass_at_k(n, sum(row.correct for row in cast)))
            majority.append(majority_at_k(n, _blocs(cast, study.problems[place].text)))
    chooses = any(row.branches for row in rows)
    return Votes(entry, places, np.array(passes), np.array(majority), chooses)


def _blocs(votes: list[Row], problem: str) -> list[Bloc]:
    verdicts: dict[Answer, list[bool]] = {}
    for row in sorted(votes, key=lambda row: row.answer):
        verdicts.setdefault(Answer(row.answer, row.printed), []).append(row.correct)
    alike = list(verdicts.values())
    # Reading answers is the costly part, and can't matter unless one is right and they differ.
    if len(alike) > 1 and any(map(any, alike)):
        groups = _equivalent(tuple(verdicts), problem)
        alike = [[correct for index in group for correct in alike[index]] for group in groups]
    return [Bloc(len(group), sum(group)) for group in alike]


@lru_cache(maxsize=65536)
def _equivalent(answers: tuple[Answer, ...], problem: str) -> Sequence[Sequence[int]]:
    return group_equivalent(list(answers), problem)
