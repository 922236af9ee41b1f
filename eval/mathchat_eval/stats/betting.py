"""Intervals and tests that hold whenever one stops, by betting against a hypothesis.

A gambler starts with 1 and stakes a share of it on each problem, at odds that are fair if the
hypothesis is true. Then the chance of ever holding 1/p is at most p (Ville's inequality).
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from mathchat_eval.stats.intervals import Floats, Interval
from mathchat_eval.stats.power import ALPHA

# The money is split among these stakes. Large ones find a wide gap within dozens of problems, and
# small ones a narrow gap among thousands. They don't depend on the number of problems, so that a
# race with more problems begins with the same decisions.
STAKES = np.array([0.03, 0.08, 0.2, 0.4, 0.6, 0.85])
SPLIT = np.array([0.02, 0.05, 0.15, 0.28, 0.3, 0.2])

# An interval spends half of its error on stopping early, and half on reaching the last problem.
EACH_HALF = 0.5
Z_AT_THE_END = NormalDist().inv_cdf(1 - ALPHA * EACH_HALF / 2)
_STEPS = [0.5**bisection for bisection in range(1, 19)]


def anytime_interval(values: ArrayLike, low: float = 0.0, high: float = 1.0) -> Interval:
    """The interval for the mean of `values` that lie from `low` to `high`, if stopped early."""
    distinct, counts = np.unique(np.asarray(values, dtype=float), return_counts=True)
    if not len(distinct):
        return Interval(low, high)
    [lowest], [highest] = betting_ends(distinct, counts[None].astype(float), low, high, ALPHA)
    return Interval(float(lowest), float(highest))


def betting_ends(
    values: Floats, counts: Floats, low: float, high: float, level: float
) -> tuple[Floats, Floats]:
    """The same for each row of `counts`, which says how often each value was seen."""
    shares, bar = (values - low) / (high - low), 2 / (level * EACH_HALF)
    below, above = _least(shares, counts, bar), _least(1 - shares, counts, bar)
    return low + (high - low) * below, high - (high - low) * above


def betting_p(gaps: Floats, counts: Floats, sides: Floats) -> Floats:
    """Two-sided p against a mean of zero for gaps from −1 to 1, by betting on each row's side."""
    middle = np.full(len(counts), 0.5)
    ahead, behind = (_wealth((1 + side * gaps) / 2, counts, middle) for side in (1, -1))
    return 2 / np.maximum(np.where(sides > 0, ahead, behind), 2)


def _least(shares: Floats, counts: Floats, bar: float) -> Floats:
    """The highest mean that betting on a higher one has ruled out."""
    least = np.zeros(len(counts))
    # The first mean tried is ½, a gap of zero, so that the interval agrees with `betting_p`.
    for step in _STEPS:
        least[_wealth(shares, counts, least + step) > bar] += step
    return np.where(least == 0.5, least + 1e-9, least)


def _wealth(shares: Floats, counts: Floats, means: Floats) -> Floats:
    # Rows that share a mean share its logarithms. For one row, finding those is most of the work.
    distinct, places = np.unique(means, return_inverse=True) if len(means) > 1 else (means, ...)
    payoffs = np.log1p(STAKES[:, None] * (shares / distinct[:, None, None] - 1))
    logs = np.vecdot(payoffs[places], counts[:, None])
    wealth: Floats = np.exp(np.minimum(logs, 500)) @ SPLIT
    return wealth
