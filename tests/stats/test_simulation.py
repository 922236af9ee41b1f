"""Seeded simulations. Problems vary in difficulty, so samples and methods are correlated."""

from itertools import combinations

import numpy as np
import pytest

from mathchat_eval.stats import ALPHA, clustered_interval, compare, holm, problems_needed

TRIALS = 1000
SIZES = [(40, 1), (300, 1), (40, 8), (300, 4)]


def difficulties(rng, problems):
    """Chances of success, whose mean is 0.4."""
    return rng.beta(0.6, 0.9, (TRIALS, problems))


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
    intervals = [compare(*run).interval for run in zip(a, b, strict=True)]
    assert 0.93 <= np.mean([low <= 0.08 <= high for low, high in intervals]) <= 0.985


@pytest.mark.parametrize(("problems", "samples"), SIZES)
def test_equal_methods_are_seldom_called_different(problems, samples):
    rng = np.random.default_rng(3)
    a, b = rng.binomial(samples, [difficulties(rng, problems)] * 2) / samples
    assert np.mean([compare(*run).p < ALPHA for run in zip(a, b, strict=True)]) <= 0.06


def test_among_five_equal_methods_any_winner_is_as_rare():
    rng = np.random.default_rng(4)
    runs = rng.binomial(1, [difficulties(rng, 200)] * 5).swapaxes(0, 1)
    lowest = [min(holm([compare(a, b).p for a, b in combinations(run, 2)])) for run in runs]
    assert np.mean(np.less(lowest, ALPHA)) <= 0.06


@pytest.mark.parametrize(("gap", "discordance"), [(0.05, 0.2), (0.2, 0.3)])
def test_the_problems_needed_find_the_gap_four_times_in_five(gap, discordance):
    chances = [(discordance + gap) / 2, (discordance - gap) / 2, 1 - discordance]
    shape = TRIALS, problems_needed(gap, discordance)
    runs = np.random.default_rng(5).choice([1, -1, 0], shape, p=chances)
    assert 0.77 <= np.mean([compare(run > 0, run < 0).p < ALPHA for run in runs]) <= 0.88
