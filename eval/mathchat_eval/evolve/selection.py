"""Choosing what to learn from a search tree: whole trajectories, and pairs of steps."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean

from pydantic import Field

from mathchat.attempt import Tree, TreeNode
from mathchat.config import Options
from mathchat.search import Step, steps_to

Steps = tuple[Step, ...]
# Means of the same values in another order can differ in their last digits.
_NOISE = 1e-9


class Selection(Options):
    """How much is taken from each problem's trees."""

    trajectories: int = Field(default=2, gt=0)
    """The correct solutions, by highest mean Q, that the policy learns."""
    siblings: int = Field(default=2, gt=0)
    """So many of the best steps are each paired with so many of the worst."""
    margin: float = Field(default=0, ge=0, lt=2)
    """A pair's Q values must be further apart than this."""
    whole_solutions: bool = False
    """Whether right and wrong solutions are paired too, although they are not siblings."""
    pairs: int | None = Field(default=None, gt=0)
    """The most pairs for one problem. Those with the widest gap in Q are kept."""


@dataclass(frozen=True)
class Pair:
    """A better path and a worse one, with the gap between their Q values."""

    chosen: Steps
    rejected: Steps
    gap: float


@dataclass(frozen=True)
class Branch:
    """A path, its Q, and whether a right answer and a wrong one lie at or after its end."""

    path: Steps
    q: float
    right: bool
    wrong: bool


class GradedTree:
    """A tree in which Q is the mean of +1 for each right answer and −1 for any other ending.

    Q is worked out again from the gold answer, so it is the same whichever reward steered the
    search, and a preference model's opinions never come back to it as labels.
    """

    def __init__(self, tree: Tree, is_right: Callable[[TreeNode], bool | None]) -> None:
        self._tree = tree
        count = len(tree.nodes)
        self._hits, self._misses, self._unsure = [0] * count, [0] * count, [0] * count
        self._ends: list[int] = []
        for index, node in enumerate(tree.nodes):
            if node.answer and not node.pruned:
                tally = {True: self._hits, False: self._misses, None: self._unsure}[is_right(node)]
                self._ends.append(index)
                for above in self._lineage(index):
                    tally[above] += max(node.visits, 1)

    def solutions(self) -> list[Branch]:
        """The paths that end in an answer, each with the mean Q of its steps."""
        return [
            self._option(end, fmean(self._q(index) for index in list(self._lineage(end))[:-1]))
            for end in self._ends
        ]

    def families(self) -> list[list[Branch]]:
        """The groups of siblings, without the steps after which no answer was found."""
        families = defaultdict(list)
        for index, node in enumerate(self._tree.nodes):
            if node.parent is not None and self._hits[index] + self._misses[index]:
                families[node.parent].append(self._option(index, self._q(index)))
        return list(families.values())

    def _option(self, index: int, q: float) -> Branch:
        path = steps_to(self._tree, index)
        return Branch(path, q, self._hits[index] > 0, self._misses[index] > 0)

    def _q(self, index: int) -> float:
        hits = self._hits[index]
        endings = self._tree.nodes[index].visits - self._unsure[index]
        return 2 * hits / max(endings, hits + self._misses[index], 1) - 1

    def _lineage(self, start: int) -> Iterator[int]:
        index: int | None = start
        while index is not None:
            yield index
            index = self._tree.nodes[index].parent


def select_trajectories(trees: Sequence[GradedTree], selection: Selection) -> list[Steps]:
    """One problem's best correct solutions. Of equals, the shorter comes first."""
    solutions = [solution for tree in trees for solution in tree.solutions()]
    return [option.path for option in _best(solutions, selection.trajectories)]


def select_pairs(trees: Sequence[GradedTree], selection: Selection) -> list[Pair]:
    """One problem's preference pairs, the widest gap first."""
    groups = [family for tree in trees for family in tree.families()]
    if selection.whole_solutions:
        groups.append([solution for tree in trees for solution in tree.solutions()])
    found = [pair for group in groups for pair in _pairs_in(group, selection)]
    pairs: dict[frozenset[Steps], Pair] = {}
    # Two trees may hold the same two steps, and may even disagree on which is better.
    for pair in sorted(found, key=lambda pair: -pair.gap):
        pairs.setdefault(frozenset((pair.chosen, pair.rejected)), pair)
    return list(pairs.values())[: selection.pairs]


def _pairs_in(group: Sequence[Branch], selection: Selection) -> Iterator[Pair]:
    wrong = sorted((option for option in group if option.wrong), key=lambda option: option.q)
    best, worst = _best(group, selection.siblings), _distinct(wrong)[: selection.siblings]
    for good, bad in product(best, worst):
        if good.q - bad.q > selection.margin + _NOISE and good.path != bad.path:
            yield Pair(good.path, bad.path, good.q - bad.q)


def _best(options: Sequence[Branch], count: int) -> list[Branch]:
    def rank(option: Branch) -> tuple[int, int]:
        return -round(option.q / _NOISE), sum(len(step.text) for step in option.path)

    return _distinct(sorted((option for option in options if option.right), key=rank))[:count]


def _distinct(options: Sequence[Branch]) -> list[Branch]:
    first: dict[Steps, Branch] = {}
    for option in options:
        first.setdefault(option.path, option)
    return list(first.values())
