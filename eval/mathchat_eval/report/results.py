"""Each arm's accuracy and cost, in all and by subject."""

import math
from collections import Counter
from dataclasses import dataclass

import pandas as pd

from mathchat_eval.report.arms import Arm
from mathchat_eval.report.study import Study
from mathchat_eval.stats import clustered_interval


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


@dataclass(frozen=True)
class Result:
    """An arm's scores, and its mean cost an attempt. `usd` is None where there is no price."""

    arm: Arm
    total: Score
    by_subject: dict[str, Score]
    tokens: float | None
    usd: float | None


def tally(study: Study) -> list[Result]:
    """A result for each arm, in the study's order."""
    return [_result(study, arm) for arm in study.arms]


def known(value: float) -> float | None:
    """A plain float, with None for NaN."""
    return None if math.isnan(value) else float(value)


def _result(study: Study, arm: Arm) -> Result:
    attempts, samples = study.of(arm), study.samples(arm)
    plan = Counter(study.problems[place].subject for place in study.plans[arm.run].values())
    tries = attempts.groupby("problem").agg(
        correct=("correct", "sum"), n=("correct", "size"), subject=("subject", "first")
    )
    return Result(
        arm=arm,
        total=_score(tries, plan.total() * samples),
        by_subject={
            subject: _score(tries[tries.subject == subject], plan[subject] * samples)
            for subject in study.subjects
            if plan[subject]
        },
        tokens=known(attempts.tokens.mean()),
        usd=known(attempts.usd.mean(skipna=False)),
    )


def _score(tries: pd.DataFrame, planned: int) -> Score:
    n, correct = int(tries.n.sum()), int(tries.correct.sum())
    low, high = clustered_interval(tries.correct, tries.n)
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
