"""Seeded simulations. Problems vary in difficulty, so samples and methods are correlated."""

from itertools import combinations

import numpy as np
import pytest

from mathchat_eval.stats.intervals import clustered_interval, curve_intervals
from mathchat_eval.stats.paired import compare_pairs
from mathchat_eval.stats.power import ALPHA, problems_needed, smallest_gap
from mathchat_eval.stats.sampling import pass_at_k

TRIALS = 700
SIZES = [(40, 1), (300, 1), (40, 8), (300, 4)]


def difficulties(rng, problems):
    """Chances of success, whose mean is 0.4."""
    return rng.beta(0.6, 0.9, (TRIALS, problems))


def each_alone(a, b):
    """Each row of `a` against that of `b`."""
    return [compare_pairs([np.c_[x, y]], [(0, 1)])[0] for x, y in zip(a, b, strict=True)]


@pytest.mark.parametrize(("problems", "samples"), SIZES)
def test_an_accuracys_interval_covers_about_95_percent(problems, samples):
    rng = np.random.default_rng(1)
    runs = rng.binomial(samples, difficulties(rng, problems))
    intervals = [clustered_interval(correct, [samples] * problems) for correct in runs]
    assert 0.93 <= np.mean([low <= 0.4 <= high for low, high in intervals]) <= 0.975


@pytest.mark.parametrize(("problems", "samples"), SIZES)
def test_a_differences_interval_covers_about_95_percent(problems, samples):
    rng = np.random.default_rng(2)
    chances = difficulties(rng, problems)
    a, b = (rng.binomial(samples, chances * share) / samples for share in (1, 0.8))
    intervals = [gap.interval for gap in each_alone(a, b)]
    assert 0.93 <= np.mean([low <= 0.08 <= high for low, high in intervals]) <= 0.985


@pytest.mark.parametrize(("problems", "samples"), SIZES)
def test_equal_methods_are_seldom_called_different(problems, samples):
    rng = np.random.default_rng(3)
    a, b = rng.binomial(samples, [difficulties(rng, problems)] * 2) / samples
    assert np.mean([gap.p < ALPHA for gap in each_alone(a, b)]) <= 0.06


def test_among_five_equal_methods_any_winner_is_as_rare():
    rng = np.random.default_rng(4)
    runs = rng.binomial(1, [difficulties(rng, 200)] * 5).swapaxes(0, 1)
    families = [compare_pairs([run.T], list(combinations(range(5), 2))) for run in runs]
    assert np.mean([any(gap.significant for gap in family) for family in families]) <= 0.06


@pytest.mark.parametrize(("gap", "discordance"), [(0.05, 0.2), (0.2, 0.3)])
def test_the_problems_needed_find_the_gap_four_times_in_five(gap, discordance):
    chances = [(discordance + gap) / 2, (discordance - gap) / 2, 1 - discordance]
    shape = TRIALS, problems_needed(gap, discordance)
    runs = np.random.default_rng(5).choice([1, -1, 0], shape, p=chances)
    assert 0.77 <= np.mean([gap.significant for gap in each_alone(runs > 0, runs < 0)]) <= 0.88


@pytest.mark.parametrize(("problems", "samples"), [(30, 1), (30, 8), (500, 1)])
def test_the_smallest_gap_is_found_about_four_times_in_five(problems, samples):
    rng, gap = np.random.default_rng(6), smallest_gap([(problems, samples)])
    worse = rng.beta(0.35, 0.35, (300, problems)) * (1 - gap / 2)
    better = worse + (1 - worse) * gap / (1 - worse.mean())
    a, b = rng.binomial(samples, [better, worse]) / samples
    assert 0.65 <= np.mean([found.significant for found in each_alone(a, b)]) <= 0.95


def test_too_few_problems_can_confirm_no_gap():
    assert smallest_gap([(5, 64)]) is None and smallest_gap([(6, 1)], comparisons=3) is None
    assert smallest_gap([(30, 1), (500, 1)]) < smallest_gap([(30, 1)])


def test_a_curves_intervals_cover_about_95_percent():
    chances = difficulties(rng := np.random.default_rng(7), 30)[:500]
    truths = [np.mean(1 - (1 - chances) ** k) for k in range(1, 9)]
    curves = np.array([pass_at_k(8, correct) for correct in range(9)])[rng.binomial(8, chances)]
    lows, highs = np.array([curve_intervals(curve) for curve in curves]).transpose(2, 0, 1)
    covered = ((lows <= truths) & (truths <= highs)).mean(axis=0)
    assert covered.min() >= 0.92 and covered.max() <= 0.985
