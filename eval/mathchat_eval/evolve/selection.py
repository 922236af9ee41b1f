"""Choosing what to learn from stored trees, valued by the gold: trajectories and step pairs."""

import asyncio
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from statistics import fmean
from typing import Self, TypeVar

from pydantic import Field, PrivateAttr, model_validator

from mathchat.answers import Answer
from mathchat.config import Options
from mathchat.methods import Method
from mathchat.methods.search import Reward, Scores, Solution, Step, steps_to
from mathchat.runtime.attempt import Question, Tree, TreeNode
from mathchat.runtime.context import Context
from mathchat_eval.records import Problem
from mathchat_eval.scoring.misses import is_right
from mathchat_eval.store import Run

Steps = tuple[Step, ...]
_T = TypeVar("_T")
# Means of the same values in another order can differ in their last digits.
_NOISE = 1e-9


class _GoldReward(Reward):
    """+1 for a right answer and −1 for a wrong one. Steps are left to the reward it replaces."""

    _problem: Problem = PrivateAttr()
    _guide: Reward = PrivateAttr()

    @model_validator(mode="after")
    def _refuse_configs(self) -> Self:
        raise ValueError("gold answers guide only the search of 'mathchat evolve'.")

    async def score_steps(
        self, question: Question, partials: Sequence[Solution], context: Context
    ) -> Scores:
        return await self._guide.score_steps(question, partials, context)

    async def score_solutions(
        self, question: Question, solutions: Sequence[Solution], context: Context
    ) -> Scores:
        def score(solution: Solution) -> float | None:
            right = solution.answer and is_right(solution.answer, self._problem)
            return None if right is None else 1.0 if right else -1.0

        return await asyncio.to_thread(lambda: [score(solution) for solution in solutions])


def gold_guided(search: Method, problem: Problem) -> Method:
    """A copy of a search whose terminals are scored against this problem's gold answer."""
    reward = _GoldReward.model_construct(kind="gold")
    reward._problem, reward._guide = problem, vars(search)["reward"]
    return search.model_copy(update={"reward": reward})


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
    dead_ends: bool = False
    """Whether a step after which no answer was found may be the worse one of a pair."""
    values: int = Field(default=0, ge=0)
    """The most steps of one problem whose Q the PPM learns, which puts all scores on one scale."""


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
            self._branch(end, fmean(self._q(index) for index in list(self._lineage(end))[:-1]))
            for end in self._ends
        ]

    def families(self, *, dead_ends: bool = False) -> list[list[Branch]]:
        """The groups of siblings after which an answer was found, or also a dead end."""
        families = defaultdict(list)
        for index, node in enumerate(self._tree.nodes):
            stuck = dead_ends and node.visits - self._unsure[index] > self._hits[index]
            if node.parent is not None and (self._hits[index] + self._misses[index] or stuck):
                families[node.parent].append(self._branch(index, self._q(index), stuck=stuck))
        return list(families.values())

    def steps(self) -> list[Branch]:
        """Every step that has a Q."""
        return [step for family in self.families(dead_ends=True) for step in family]

    def _branch(self, index: int, q: float, *, stuck: bool = False) -> Branch:
        path = steps_to(self._tree, index)
        return Branch(path, q, self._hits[index] > 0, self._misses[index] > 0 or stuck)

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
    return [branch.path for branch in _best(solutions, selection.trajectories)]


def select_pairs(trees: Sequence[GradedTree], selection: Selection) -> list[Pair]:
    """One problem's preference pairs, the widest gap first."""
    groups = [family for tree in trees for family in tree.families(dead_ends=selection.dead_ends)]
    if selection.whole_solutions:
        groups.append([solution for tree in trees for solution in tree.solutions()])
    found = [pair for group in groups for pair in _pairs_in(group, selection)]
    pairs: dict[frozenset[Steps], Pair] = {}
    # Two trees may hold the same two steps, and may even disagree on which is better.
    for pair in sorted(found, key=lambda pair: -pair.gap):
        pairs.setdefault(frozenset((pair.chosen, pair.rejected)), pair)
    return list(pairs.values())[: selection.pairs]


def select_values(trees: Sequence[GradedTree], most: int) -> list[Branch]:
    """One problem's steps with their Q, from all depths alike."""
    steps = _distinct([step for tree in trees for step in tree.steps()]) if most else []
    return _spread(steps, most)


def select_distant_pairs(trees: Sequence[GradedTree], most: int) -> list[Pair]:
    """Pairs that are not siblings: a step that led only to right answers, and one that never did.

    A search weighs such steps against each other, though a loss on siblings never does.
    """
    steps = _distinct([step for tree in trees for step in tree.steps()])
    good = [step for step in steps if not step.wrong]
    bad = [step for step in steps if not step.right]
    apart = ((a, b) for a, b in product(good, bad) if a.path[:-1] != b.path[:-1])
    return _spread([Pair(a.path, b.path, a.q - b.q) for a, b in apart], most)


def _spread(items: list[_T], most: int) -> list[_T]:
    """At most so many, drawn evenly but always the same."""
    drawn = random.Random(0).sample(range(len(items)), min(most, len(items)))
    return [items[index] for index in sorted(drawn)]


def _pairs_in(group: Sequence[Branch], selection: Selection) -> Iterator[Pair]:
    wrong = sorted((branch for branch in group if branch.wrong), key=lambda branch: branch.q)
    best, worst = _best(group, selection.siblings), _distinct(wrong)[: selection.siblings]
    for good, bad in product(best, worst):
        if good.q - bad.q > selection.margin + _NOISE and good.path != bad.path:
            yield Pair(good.path, bad.path, good.q - bad.q)


def _best(branches: Sequence[Branch], count: int) -> list[Branch]:
    def rank(branch: Branch) -> tuple[int, int]:
        return -round(branch.q / _NOISE), sum(len(step.text) for step in branch.path)

    return _distinct(sorted((branch for branch in branches if branch.right), key=rank))[:count]


def _distinct(branches: Sequence[Branch]) -> list[Branch]:
    first: dict[Steps, Branch] = {}
    for branch in branches:
        first.setdefault(branch.path, branch)
    return list(first.values())


@dataclass(frozen=True)
class Lesson:
    """What one problem's trees have to teach."""

    problem: Problem
    trajectories: list[Steps]
    pairs: list[Pair]
    trees: Sequence[GradedTree] = ()

    @property
    def question(self) -> Question:
        """The problem as a method is given it."""
        return Question(self.problem.text, self.problem.subject)


@dataclass
class Lessons:
    """The lessons of some runs, and counts of `right` and `wrong` answers and of pruned steps."""

    lessons: list[Lesson] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def solved(self) -> list[str]:
        """The ids of the problems for which any branch found the right answer."""
        return [lesson.problem.id for lesson in self.lessons if lesson.trajectories]

    def why_no_pairs(self) -> str | None:
        """If there are no pairs, the reason and what to change."""
        if any(lesson.pairs for lesson in self.lessons):
            return None
        right, wrong = self.counts["right"], self.counts["wrong"]
        if not right and not wrong:
            return (
                f"No branch reached an answer ({self.counts['error']} steps failed to run, and "
                f"{self.counts['empty']} were empty or cut off). Show the model demonstrations, "
                "raise its max_tokens or the search's max_depth, or use a stronger model."
            )
        if not right:
            return (
                f"All {wrong} answers were wrong. Use easier problems, more rollouts or a "
                "stronger model for the first round."
            )
        if not wrong:
            return (
                f"All {right} answers were right, so there is no worse step to compare with. "
                "Use harder problems, a higher temperature or more candidates."
            )
        return (
            f"Of {right} right and {wrong} wrong answers, none lay under sibling steps whose Q "
            "differs by more than the margin. Raise the candidates, the rollouts or the "
            "temperature, or lower the selection's margin."
        )


def select_lessons(runs: Iterable[Run], selection: Selection, method: str | None = None) -> Lessons:
    """Select from all the trees in `runs`, or from those of the method with that label."""
    found = Lessons()
    trees: dict[Problem, list[GradedTree]] = defaultdict(list)
    for run in runs:
        problems = {problem.key: problem for problem in run.problems}
        for record in run.records():
            if method not in (None, record.key.method):
                continue
            problem = problems[record.key.problem]
            judge = _judge(problem, found.counts)
            for tree in record.attempt.trees:
                trees[problem].append(GradedTree(tree, judge))
                found.counts.update(node.pruned for node in tree.nodes if node.pruned)
    found.lessons = [
        Lesson(problem, select_trajectories(own, selection), select_pairs(own, selection), own)
        for problem, own in trees.items()
    ]
    return found


def _judge(problem: Problem, counts: Counter[str]) -> Callable[[TreeNode], bool | None]:
    verdict = cache(lambda answer: is_right(answer, problem))

    def judge(node: TreeNode) -> bool | None:
        right = verdict(Answer(node.answer or "", node.printed))
        counts[{True: "right", False: "wrong", None: "undecided"}[right]] += 1
        return right

    return judge
