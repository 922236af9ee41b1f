"""Each statistic against SciPy's own, a published value, or a count of every case."""

import random
from collections import Counter
from itertools import combinations, product
from statistics import mean

import numpy as np
import pytest
from scipy.stats import binomtest, hypergeom

from mathchat_eval.report.sections.comparisons import cross_validated_choice
from mathchat_eval.report.sections.cost import pareto_front
from mathchat_eval.stats.intervals import clustered_interval, curve_intervals, wilson
from mathchat_eval.stats.paired import compare, holm
from mathchat_eval.stats.sampling import Bloc, majority_at_k, pass_at_k


@pytest.mark.parametrize(("correct", "n"), [(0, 1), (1, 1), (0, 20), (1, 29), (533, 1192), (7, 7)])
def test_wilson_is_scipys(correct, n):
    expected = binomtest(correct, n).proportion_ci(method="wilson")
    assert wilson(correct, n) == pytest.approx(expected)
    assert clustered_interval([1] * correct + [0] * (n - correct), [1] * n) == wilson(correct, n)


def test_wilson_matches_newcombes_example():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=5e-5)


def test_copies_of_a_sample_do_not_narrow_the_interval():
    assert clustered_interval([8] * 12 + [0] * 28, [8] * 40) == pytest.approx(wilson(12, 40))


@pytest.mark.parametrize(("a", "b"), [(0, 1), (6, 0), (15, 5), (5, 15), (4, 4), (700, 620)])
def test_mcnemar_is_the_exact_binomial_test(a, b):
    expected = binomtest(a, a + b).pvalue
    difference = compare([1] * a + [0] * b + [1, 0], [0] * a + [1] * b + [1, 0])
    assert (difference.only_a, difference.only_b, difference.n) == (a, b, a + b + 2)
    assert difference.p == pytest.approx(expected)


def test_the_interval_of_a_clear_gap_is_bonett_and_prices():
    wins, losses, n = 45, 5, 100
    ahead, behind = (wins + 1) / (n + 2), (losses + 1) / (n + 2)
    radius = 1.959964 * ((ahead + behind - (ahead - behind) ** 2) / (n + 2)) ** 0.5
    found = compare([1] * wins + [0] * 55, [0] * wins + [1] * losses + [0] * 50)
    assert found.value == pytest.approx(0.4)
    assert found.interval == pytest.approx((ahead - behind - radius, ahead - behind + radius))


def test_identical_scores_leave_room_for_doubt():
    same = compare([1, 0, 1], [1, 0, 1])
    assert (same.value, same.p) == (0, 1)
    assert same.interval.low < 0 < same.interval.high


@pytest.mark.parametrize("seed", range(12))
def test_several_samples_are_tested_by_every_flip_of_signs(seed):
    rng, samples = random.Random(seed), 2 + seed
    a, b = ([rng.randint(0, samples) for _ in range(9)] for _ in "ab")
    gaps = np.subtract(a, b)
    totals = np.abs(np.array(list(product([1, -1], repeat=9))) @ gaps)
    expected = (totals >= abs(gaps.sum())).mean()
    assert compare(np.divide(a, samples), np.divide(b, samples)).p == pytest.approx(expected)


def test_holm_by_hand():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.9]) == [1, 1]
    assert holm([]) == []


def vote(ballots):
    counts = Counter(filter(None, ballots))
    winners = [answer for answer, n in counts.items() if n == max(counts.values())]
    return ("right" in winners) / len(winners) if winners else 0


@pytest.mark.parametrize("seed", range(25))
def test_pass_and_majority_average_every_choice_of_samples(seed):
    rng = random.Random(seed)
    answers = rng.choices(["right", "right", "x", "y", "z", None], k=rng.randint(1, 8))
    n, counts = len(answers), Counter(filter(None, answers))
    draws = [list(combinations(answers, k)) for k in range(1, n + 1)]
    blocs = [Bloc(size, size * (answer == "right")) for answer, size in counts.items()]
    passes = [mean("right" in draw for draw in each) for each in draws]
    assert pass_at_k(n, counts["right"]) == pytest.approx(passes)
    assert majority_at_k(n, blocs) == pytest.approx([mean(map(vote, each)) for each in draws])


def test_the_pareto_front_keeps_equals_and_drops_the_dominated():
    front = pareto_front([1, 1, 2, 3, 3, 4], [0.2, 0.2, 0.2, 0.5, 0.4, 0.9])
    assert front == [True, True, False, True, False, True]


def test_choosing_by_subject_finds_real_strengths_and_earns_nothing_from_noise():
    groups = np.arange(600) % 30
    assert cross_validated_choice(np.c_[groups < 15, groups >= 15], groups) == 1
    noise = np.random.default_rng(0).random((600, 6)) < 0.5
    in_sample = np.mean([noise[groups == group].mean(axis=0).max() for group in range(30)])
    assert in_sample > 0.6
    assert cross_validated_choice(noise, groups) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("n", [1100, 2500])
def test_votes_among_thousands_of_samples_match_the_hypergeometric_law(n):
    right = n * 52 // 100
    chances = majority_at_k(n, [Bloc(right, right), Bloc(n - right, 0)])
    for k in (1, 2, 64, 551, n - 100, n):
        law = hypergeom(n, right, k)
        assert chances[k - 1] == pytest.approx(law.sf(k // 2) + law.pmf(k / 2) / 2, abs=1e-9)


def test_a_curves_intervals_run_from_the_accuracys_own_to_wilsons():
    correct = [0, 8, 3, 5, 8, 1, 0, 7, 8, 2]
    intervals = curve_intervals([pass_at_k(8, count) for count in correct])
    assert intervals[0] == pytest.approx(clustered_interval(correct, [8] * 10))
    assert intervals[-1] == pytest.approx(wilson(8, 10))
