"""A suite's average, against counts of every case and in seeded simulations."""

import itertools

import numpy as np
import pytest

from mathchat_eval.stats.intervals import average_interval, clustered_interval
from mathchat_eval.stats.paired import compare_averages
from mathchat_eval.stats.power import ALPHA


@pytest.mark.parametrize("seed", range(6))
def test_the_weighted_test_agrees_with_trying_every_sign(seed):
    rng = np.random.default_rng(seed)
    sets = [(rng.integers(0, 5, n) / 4, rng.integers(0, 3, n) / 4) for n in (3, 11)]
    gaps = np.concatenate([(a - b) / len(a) / 2 for a, b in sets])
    totals = np.array(list(itertools.product([-1, 1], repeat=len(gaps)))) @ gaps
    exact = np.mean(np.abs(totals) >= abs(gaps.sum()) - 1e-12)
    difference = compare_averages(sets)
    assert difference.value == pytest.approx(gaps.sum())
    assert exact - 1e-4 <= difference.p <= exact * 1.15 + 1e-4


def test_a_large_set_does_not_outvote_a_small_one():
    small, large = ([0] * 30, [1] * 15 + [0] * 15), ([1] * 100 + [0] * 900, [0] * 1000)
    difference = compare_averages([small, large])
    assert difference.value == pytest.approx(-0.2) and difference.interval.high < 0
    assert difference.p < ALPHA


def test_the_intervals_cover_and_equals_are_seldom_told_apart():
    rng, trials = np.random.default_rng(0), []
    for _ in range(400):
        own, copies = [], []
        for size, samples in ((30, 8), (40, 1), (400, 1)):
            a, b = rng.binomial(samples, [rng.beta(0.6, 0.9, size)] * 2)
            own.append((a.mean() / samples, clustered_interval(a, [samples] * size)))
            copies.append((a / samples, b / samples))
        (low, high), gap = average_interval(own), compare_averages(copies)
        trials.append(
            [low <= 0.4 <= high, gap.interval.low <= 0 <= gap.interval.high, gap.p < ALPHA]
        )
    covered, gap_covered, told_apart = np.mean(trials, axis=0)
    assert 0.92 <= covered <= 0.98 and 0.93 <= gap_covered <= 0.99 and told_apart <= 0.07
