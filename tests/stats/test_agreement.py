"""A comparison's test and its interval say the same thing."""

from itertools import combinations

import numpy as np
import pytest

from mathchat_eval.stats.intervals import clustered_interval
from mathchat_eval.stats.paired import compare, compare_pairs
from mathchat_eval.stats.power import ALPHA

PAIRS = list(combinations(range(8), 2))


def width(interval):
    return interval.high - interval.low


def test_a_steady_small_lead_with_one_large_one_is_told_apart():
    gap = compare([1 / 8] * 10 + [1] + [0] * 19, [0] * 30)
    assert gap.p == pytest.approx(2 / 2**11)
    assert 0 < gap.interval.low < gap.value < gap.interval.high


def test_five_wins_are_not_enough_and_six_are():
    five, six = (compare([1] * wins + [0] * (30 - wins), [0] * 30) for wins in (5, 6))
    assert five.interval.low < 0 < six.interval.low and six.p < ALPHA < five.p


@pytest.mark.parametrize("stopping", [None, ["end"] * 4 + ["early"] * 4])
@pytest.mark.parametrize("sets", [[(30, 1)], [(30, 8)], [(150, 3)], [(12, 8), (131, 1)]])
def test_the_interval_leaves_out_zero_exactly_when_the_corrected_test_does(sets, stopping):
    rng, verdicts = np.random.default_rng(0), set()
    for _ in range(15):
        skills = rng.uniform(0, 1, 8)
        tables = [rng.binomial(k, rng.beta(2, 0.5, (n, 1)) * skills) / k for n, k in sets]
        tables[0][rng.random(len(tables[0])) < 0.2, 7] = np.nan
        for family in (PAIRS, [(0, 1)], [(7, 2)]):
            for gap in compare_pairs(tables, family, stopping=stopping):
                assert gap.interval.low <= gap.value <= gap.interval.high
                assert gap.significant == (gap.p_holm < ALPHA)
                verdicts.add(gap.significant)
    assert verdicts == {True, False}


def test_a_pair_has_the_same_p_among_others_as_alone_and_the_other_way_round():
    table = np.random.default_rng(1).binomial([1, 2, 3, 8] * 2, 0.5, (40, 8)) / ([1, 2, 3, 8] * 2)
    for (a, b), gap in zip(PAIRS, compare_pairs([table], PAIRS), strict=True):
        alone, back = compare(table[:, a], table[:, b]), compare(table[:, b], table[:, a])
        assert (gap.value, gap.p) == pytest.approx((alone.value, alone.p))
        assert back.reversed().interval == pytest.approx(alone.interval)


def test_a_pair_that_shares_nothing_in_a_data_set_is_not_tested():
    found = compare_pairs([[[1, 0, 1]], [[1, np.nan, 0]]], [(0, 1), (0, 2)])
    assert found[0] is None and (found[1].n, found[1].value) == (2, 0.5)


def test_entries_that_come_to_agree_with_more_samples_get_no_wider_an_interval():
    base = np.array([0.5] * 10 + [0] * 20)
    leads = [np.eye(30)[0] / samples for samples in (2, 4, 8, 64, np.inf)]
    widths = [width(compare(base + lead, base).interval) for lead in leads]
    assert widths == sorted(widths, reverse=True)


@pytest.mark.parametrize("sharpness", [0.05, 0.6])
def test_more_samples_narrow_the_intervals(sharpness):
    rng = np.random.default_rng(2)
    draws = rng.random((60, 2, 30, 64)) < rng.beta(sharpness, sharpness, (60, 1, 30, 1))
    widths = [
        np.mean(
            [
                [width(compare(a / k, b / k).interval), width(clustered_interval(a, [k] * 30))]
                for a, b in draws[..., :k].sum(axis=3)
            ],
            axis=0,
        )
        for k in (1, 4, 16, 64)
    ]
    assert (np.diff(widths, axis=0) < 0).all()
