"""Selection on small trees whose Q values are worked out in the comments."""

import pytest

from mathchat.runtime.attempt import Tree, TreeNode
from mathchat_eval.evolve.selection import (
    GradedTree,
    Selection,
    select_distant_pairs,
    select_pairs,
    select_trajectories,
    select_values,
)

VERDICTS = {"+": True, "-": False, "?": None}


def tree(shape):
    """A name that ends in + - or ? is an answer, and one that ends in ! is a dead end."""
    nodes = []

    def add(name, below, parent):
        index = len(nodes)
        nodes.append(None)
        branches = below if isinstance(below, dict) else dict.fromkeys(below.split(), "")
        visits = sum(add(*branch, index) for branch in branches.items()) or int(name[-1] in "+-?!")
        answer = name[-1] if name[-1] in VERDICTS else None
        # The stored value is the opposite of the truth, as a bad PPM might have it.
        value = -1.0 if answer == "+" else 1.0
        nodes[index] = TreeNode(parent, name, visits=visits, value=value, answer=answer)
        return visits

    add("root", shape, None)
    return GradedTree(Tree(tuple(nodes)), lambda node: VERDICTS[node.answer])


def names(path):
    return " ".join(step.text for step in path)


def trajectories(*shapes, **options):
    found = select_trajectories([tree(shape) for shape in shapes], Selection(**options))
    return [names(path) for path in found]


def pairs(*shapes, **options):
    found = select_pairs([tree(shape) for shape in shapes], Selection(**options))
    return {(names(pair.chosen), names(pair.rejected)): pair.gap for pair in found}


# Q is 1 for a, 1/3 for b, 0 for c, −1/3 for d, and −1 for e. f was never explored.
FIVE = {"e": "1-", "d": "1+ 2- 3-", "c": "1+ 2-", "b": "1+ 2+ 3-", "a": "1+", "f": ""}


def test_the_two_correct_trajectories_with_the_highest_mean_q_are_taken():
    assert trajectories(FIVE) == ["a 1+", "b 1+"]
    assert trajectories(FIVE, trajectories=9) == ["a 1+", "b 1+", "b 2+", "c 1+", "d 1+"]


def test_the_mean_runs_over_the_whole_path():
    # a x 1+ has (−1/2 + 1 + 1) / 3 = 1/2, and b 1+ has (1/3 + 1) / 2 = 2/3.
    shape = {"a": {"x": "1+", "y": "1- 2- 3-"}, "b": "1+ 2+ 3-"}
    assert trajectories(shape, trajectories=3) == ["b 1+", "b 2+", "a x 1+"]


def test_of_equal_trajectories_the_shorter_is_first_and_none_comes_twice():
    assert trajectories({"long": "1+", "s": "1+"}, {"s": "1+"}) == ["s 1+", "long 1+"]


def test_the_two_best_siblings_are_paired_with_the_two_worst():
    first_steps = {key: gap for key, gap in pairs(FIVE).items() if " " not in key[0]}
    expected = {("a", "e"): 2, ("a", "d"): 4 / 3, ("b", "e"): 4 / 3, ("b", "d"): 2 / 3}
    assert first_steps == pytest.approx(expected)


def test_answers_are_paired_under_their_own_parent_only():
    assert pairs({"a": "1+ 2-", "b": "3+ 4-"}) == {("a 1+", "a 2-"): 2, ("b 3+", "b 4-"): 2}


def test_a_dead_end_lowers_q_but_is_never_the_worse_step():
    assert pairs({"a": "1+ 2!", "b": "1-", "c": "1!"}) == {("a", "b"): 1}


def test_an_undecided_answer_counts_for_neither_side():
    assert pairs({"a": "1+ 2?", "b": "1-", "c": "1?"}) == {("a", "b"): 2}
    assert trajectories({"c": "1?"}) == []


@pytest.mark.parametrize("shape", [{"a": "1+", "b": "2+"}, {"a": "1-", "b": "2-"}, {"a": ""}])
def test_a_pair_needs_a_right_and_a_wrong_answer(shape):
    assert pairs(shape, whole_solutions=True) == {}


def test_the_margin_and_the_cap_keep_the_widest_gaps():
    assert set(pairs(FIVE, margin=1.5).values()) == {2}
    assert list(pairs(FIVE, pairs=3).values()) == [2, 2, 2]


def test_whole_solutions_are_paired_across_trees_on_request():
    assert pairs({"a": "1+"}, {"b": "2-"}) == {}
    assert pairs({"a": "1+"}, {"b": "2-"}, whole_solutions=True) == {("a 1+", "b 2-"): 2}


def test_trees_that_disagree_give_one_pair_with_the_wider_gap():
    found = pairs({"a": "1+ 2!", "b": "3-"}, {"a": "4-", "b": "5+"})
    assert found == {("b", "a"): 2}


def test_a_dead_end_is_the_worse_step_only_on_request():
    shape = {"a": "1+", "b": "x!", "unexplored": ""}
    assert pairs(shape) == {}
    assert pairs(shape, dead_ends=True) == {("a", "b"): 2}


def test_values_cover_every_explored_step_at_every_depth():
    shape = {"a": "1+ 2-", "b": "x!", "c": "1?", "unexplored": ""}
    found = {names(step.path): step.q for step in select_values([tree(shape)] * 2, 99)}
    assert found == {"a": 0, "a 1+": 1, "a 2-": -1, "b": -1, "b x!": -1}
    assert len(select_values([tree(shape)], 2)) == 2


def test_distant_pairs_are_those_that_no_loss_on_siblings_orders():
    found = select_distant_pairs([tree({"a": "1+", "b": "1-"})], 99)
    assert {(names(pair.chosen), names(pair.rejected)) for pair in found} == {
        ("a", "b 1-"),
        ("a 1+", "b"),
        ("a 1+", "b 1-"),
    }
