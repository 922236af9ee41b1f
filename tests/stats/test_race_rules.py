"""Seeded simulations of a race's promises, and of the split of uncertainty."""

import numpy as np
import pytest

from mathchat_eval.stats.betting import anytime_interval
from mathchat_eval.stats.race import Race
from mathchat_eval.stats.sampling import sampling_variance, split_noise


def run(chances, rng, error=0.05, tie=None):
    """`chances` has a table for each data set, with a row an entry and a column a problem."""
    race = Race(len(chances[0]), [table.shape[1] for table in chances], error, tie)
    solved = [(rng.random(table.shape) < table).astype(float).T.tolist() for table in chances]
    order = rng.permutation([place for place, rows in enumerate(solved) for _ in rows])
    for dataset in order:
        row = solved[dataset].pop()
        race.add(dataset, [row[entry] for entry in race.alive])
        if race.ending:
            break
    winner = {"alone": lambda: race.alive[0], "end": lambda: race.last_test()[0]}
    return race, winner.get(race.ending, lambda: None)()


@pytest.mark.parametrize(
    "chances",
    [
        [np.full((2, 150), 0.5)],
        [np.outer([0.5, 0.5, 0.1], np.ones(150))],
        [np.outer([0.7, 0.3], np.ones(30)), np.outer([0.3, 0.7], np.ones(120))],
    ],
    ids=["copies", "copies and a loser", "equal on a suite's average"],
)
def test_equal_entries_give_a_winner_less_often_than_the_error(chances):
    rng = np.random.default_rng(0)
    assert np.mean([run(chances, rng, error=0.2)[1] is not None for _ in range(200)]) <= 0.2


def test_a_clear_best_wins_early():
    rng = np.random.default_rng(1)
    races = [run([np.outer([0.4, 0.8, 0.2, 0.5], np.ones(500))], rng) for _ in range(50)]
    assert {winner for _, winner in races} == {1}
    assert np.mean([race.problems for race, _ in races]) < 100


def test_nothing_is_decided_before_every_data_set_has_had_a_problem():
    race = Race(2, [30, 30], 0.05)
    for _ in range(30):
        race.add(0, [1, 0])
    assert race.ending is None
    race.add(1, [1, 0])
    assert (race.ending, race.dropped) == ("alone", {1: 31})


def test_entries_just_a_margin_apart_are_seldom_called_tied():
    rng = np.random.default_rng(2)
    races = [run([np.outer([0.6, 0.4], np.ones(150))], rng, 0.1, tie=0.2)[0] for _ in range(200)]
    assert np.mean([race.ending == "tie" for race in races]) <= 0.1


def test_an_interval_holds_at_the_worst_moment_to_stop():
    rng, counts, covered = np.random.default_rng(3), np.arange(1, 301), []
    for _ in range(300):
        scores = rng.random(300) < 0.3
        worst = np.argmax(np.abs(scores.cumsum() - 0.3 * counts) / np.sqrt(counts)) + 1
        low, high = anytime_interval(scores[:worst])
        covered.append(low <= 0.3 <= high)
    assert np.mean(covered) >= 0.97 and high - low < 1


def test_the_split_matches_what_reruns_and_new_problems_really_do():
    rng = np.random.default_rng(4)
    chances = rng.beta(0.6, 0.9, (2000, 30))
    shares, again = rng.binomial(8, [chances, chances]) / 8
    noises = [split_noise([(share, sampling_variance(share, [8] * 30))]) for share in shares]
    on_reruns = np.var(shares.mean(axis=1) - again.mean(axis=1)) / 2
    assert np.mean([noise.samples for noise in noises]) == pytest.approx(on_reruns, rel=0.1)
    on_new_problems = chances.mean(axis=1).var()
    assert np.mean([noise.problems for noise in noises]) == pytest.approx(on_new_problems, rel=0.1)


def test_the_chance_of_the_same_order_on_a_rerun_is_calibrated():
    rng, said, happened = np.random.default_rng(5), [], []
    for _ in range(1000):
        chances = rng.beta(0.6, 0.9, 30) * [[1], [rng.uniform(0.6, 1)]]
        (a, b), (c, d) = rng.binomial(8, [chances, chances]) / 8
        variances = sampling_variance(a, [8] * 30) + sampling_variance(b, [8] * 30)
        said.append(split_noise([(a - b, variances)]).same_sign_again)
        happened.append((a - b).sum() * (c - d).sum() > 0)
    assert np.mean(said) == pytest.approx(np.mean(happened), abs=0.05)
