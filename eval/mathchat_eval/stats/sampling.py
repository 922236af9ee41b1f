"""What a problem's samples show: the scores of k of them, and how much of a mean is their luck.

pass@k and maj@k are averaged exactly over every choice of k.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mathchat_eval.stats.intervals import Floats, special

# Over this range of k, the chance of drawing k samples stays well within a float's.
_SAMPLES_A_PASS = 800


class Bloc(NamedTuple):
    """Samples that gave equivalent answers, and how many of them were graded correct."""

    size: int
    correct: int


def pass_at_k(n: int, correct: int) -> Floats:
    """For k from 1 to n, the chance that one of k samples is correct (the unbiased estimate)."""
    drawn = np.arange(n)
    return 1 - np.cumprod(np.maximum(n - correct - drawn, 0) / (n - drawn))


def majority_at_k(n: int, blocs: Sequence[Bloc]) -> Floats:
    """For k from 1 to n, the chance that a vote of k samples is correct.

    Samples in no bloc gave no answer and cast no vote. A tie is settled by lot.
    """
    chances = np.zeros(n)
    for index, bloc in enumerate(blocs):
        if bloc.correct:
            rivals = sorted(other.size for place, other in enumerate(blocs) if place != index)
            chances += _chance_to_win(n, bloc.size, tuple(rivals)) * bloc.correct / bloc.size
    return np.minimum(chances, 1.0)


@lru_cache(maxsize=4096)
def _chance_to_win(n: int, size: int, rivals: tuple[int, ...]) -> Floats:
    """Counts of draws overflow from 1,030 samples on, so this works with chances.

    Each sample is drawn with the chance p. Given that k are, every choice of k is as likely.
    """
    passes = math.ceil(n / _SAMPLES_A_PASS)
    shares = [(number + 0.5) / passes for number in range(passes)]
    wins = np.array([_draws_won(n, size, rivals, p) for p in shares])
    draws = np.array([_drawn(n, p) for p in shares])
    likeliest = draws.argmax(axis=0), np.arange(n + 1)
    return np.asarray(wins[likeliest] / draws[likeliest])[1:]


def _draws_won(n: int, size: int, rivals: tuple[int, ...], p: float) -> Floats:
    """For each k, the chance that k samples are drawn and that the bloc wins among them."""
    own, largest, counts = _drawn(size, p), max(rivals, default=0), Counter(rivals)
    wins = np.convolve(own * (np.arange(size + 1) > largest), _drawn(n - size, p))
    for votes in range(1, min(size, largest) + 1):
        threats = {rival: count for rival, count in counts.items() if rival >= votes}
        harmless = _drawn(n - size - sum(rival * count for rival, count in threats.items()), p)
        # Against t ties the lot gives 1 / (t + 1), which is the integral of u^t from 0 to 1.
        for u, weight in _quadrature(sum(threats.values())):
            others = harmless
            for rival, count in threats.items():
                not_ahead = _drawn(rival, p)[: votes + 1].copy()
                not_ahead[votes] *= u
                others = np.convolve(others, _convolved(not_ahead, count))
            wins[votes : votes + len(others)] += weight * own[votes] * others
    return wins


@lru_cache(maxsize=4096)
def _drawn(n: int, p: float) -> Floats:
    """The binomial distribution."""
    k, gammaln = np.arange(n + 1), special().gammaln
    ways = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
    return np.asarray(np.exp(ways + k * math.log(p) + (n - k) * math.log1p(-p)))


@cache
def _quadrature(degree: int) -> list[tuple[float, float]]:
    """Points and weights that integrate a polynomial of this degree from 0 to 1 exactly."""
    points, weights = np.polynomial.legendre.leggauss(degree // 2 + 1)
    return list(zip((points + 1) / 2, weights / 2, strict=True))


def _convolved(chances: Floats, times: int) -> Floats:
    if times == 1:
        return chances
    half = _convolved(chances, times // 2)
    even = np.convolve(half, half)
    return np.convolve(even, chances) if times % 2 else even


@dataclass(frozen=True)
class Noise:
    """A mean's variance in two parts. More samples shrink the first, and more problems both."""

    value: float
    samples: float
    problems: float

    @property
    def from_samples(self) -> float:
        """The share that more samples could remove."""
        return self.samples / (self.samples + self.problems)

    def narrowing(self, *, samples: float = 1, problems: float = 1) -> float:
        """The share of an interval's width that so many times the samples or problems leave."""
        left = (self.samples / samples + self.problems) / problems
        return math.sqrt(left / (self.samples + self.problems))

    @property
    def same_sign_again(self) -> float:
        """The chance of the same sign on a rerun of these problems. Both runs have their luck."""
        return NormalDist().cdf(abs(self.value) / math.sqrt(2 * self.samples))


def sampling_variance(shares: ArrayLike, samples: ArrayLike) -> Floats:
    """The variance of each problem's share of correct samples, of which it has at least two."""
    shares, counts = np.asarray(shares, dtype=float), np.asarray(samples, dtype=float)
    variances: Floats = shares * (1 - shares) / (counts - 1)
    # Samples that all agree don't prove that there is no luck, so allow for one that differs.
    return variances if variances.any() else 1 / np.square(counts) / len(counts)


def split_noise(sets: Sequence[tuple[Floats, Floats]]) -> Noise:
    """For the average of data sets, from each problem's value and its sampling variance."""
    count = len(sets)
    samples = [float(variances.mean()) / len(values) for values, variances in sets]
    totals = [float(values.var(ddof=1)) / len(values) for values, _ in sets]
    return Noise(
        value=sum(float(values.mean()) for values, _ in sets) / count,
        samples=sum(samples) / count**2,
        problems=sum(max(a - b, 0) for a, b in zip(totals, samples, strict=True)) / count**2,
    )
