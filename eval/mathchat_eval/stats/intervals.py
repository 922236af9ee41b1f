"""Intervals for an accuracy: 95% ones, unless `z` gives another normal quantile."""

import math
from collections.abc import Sequence
from importlib import import_module
from statistics import NormalDist
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mathchat_eval.stats.power import ALPHA

_UPPER_TAIL = 1 - ALPHA / 2
Z = NormalDist().inv_cdf(_UPPER_TAIL)

Floats = NDArray[np.float64]


def special() -> ModuleType:
    """SciPy's special functions. They are slow to import, and a run that is no race needs none."""
    return import_module("scipy.special")


class Interval(NamedTuple):
    """The two ends of a range."""

    low: float
    high: float


def wilson(correct: float, n: float, z: float = Z) -> Interval:
    """Wilson's score interval for `correct` of `n` independent tries."""
    if n <= 0:
        return Interval(0.0, 1.0)
    centre = (correct + z**2 / 2) / (n + z**2)
    radius = z * math.sqrt(max(correct * (n - correct) / n, 0) + z**2 / 4) / (n + z**2)
    return Interval(
        0.0 if correct <= 0 else centre - radius, 1.0 if correct >= n else centre + radius
    )


def clustered_interval(correct: ArrayLike, tries: ArrayLike, z: float = Z) -> Interval:
    """The interval for an accuracy, from each problem's correct samples and its tries.

    Samples of one problem tend to agree, so they are worth fewer independent tries. This is
    Wilson's interval at that effective number, with Korn and Graubard's allowance for few
    problems. With one sample a problem it is Wilson's own.
    """
    hits, sizes = np.asarray(correct, dtype=float), np.asarray(tries, dtype=float)
    problems, attempts = len(sizes), float(sizes.sum())
    if attempts == problems:
        return wilson(float(hits.sum()), attempts, z)
    share = float(hits.sum()) / attempts
    effective = float(problems)
    if problems > 1 and 0 < share < 1:
        scatter = float(np.square(hits - share * sizes).sum()) * problems / (problems - 1)
        worth = share * (1 - share) * attempts**2 / scatter if scatter else attempts
        allowance = (Z / float(special().stdtrit(problems - 1, _UPPER_TAIL))) ** 2
        effective = max(effective, min(worth, attempts) * allowance)
    return wilson(share * effective, effective, z)


def curve_intervals(scores: ArrayLike) -> list[Interval]:
    """For pass@k or maj@k, from a row a problem and a column for each k from 1 to its n samples.

    A problem's samples hold n/k independent tries at k. So k = 1 has the accuracy's own interval.
    """
    table = np.asarray(scores, dtype=float)
    problems, n = table.shape
    return [
        clustered_interval(column * (n / k), np.full(problems, n / k))
        for k, column in enumerate(table.T, start=1)
    ]


def average_interval(estimates: Sequence[tuple[float, Interval]]) -> Interval:
    """The interval for the mean of independent accuracies, each with its own interval.

    This is Zou's MOVER: on each side, the distances to the ends add as standard errors do.
    """
    centre = sum(value for value, _ in estimates)
    below = math.hypot(*(value - interval.low for value, interval in estimates))
    above = math.hypot(*(interval.high - value for value, interval in estimates))
    return Interval((centre - below) / len(estimates), (centre + above) / len(estimates))
