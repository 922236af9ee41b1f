"""Reading the trees of stored runs, and selecting from them problem by problem."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache

from mathchat.answers import Answer
from mathchat.attempt import Question, TreeNode
from mathchat_eval.evolve.gold import is_right
from mathchat_eval.evolve.selection import (
    GradedTree,
    Pair,
    Selection,
    Steps,
    select_pairs,
    select_trajectories,
)
from mathchat_eval.records import Problem
from mathchat_eval.store import Run


@dataclass(frozen=True)
class Lesson:
    """What one problem's trees have to teach."""

    problem: Problem
    trajectories: list[Steps]
    pairs: list[Pair]

    @property
    def question(self) -> Question:
        """The problem as a method is given it."""
        return Question(self.problem.text, self.problem.subject)


@dataclass
class Harvest:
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


def harvest(runs: Iterable[Run], selection: Selection, method: str | None = None) -> Harvest:
    """Select from all the trees in `runs`, or from those of the method with that label."""
    found = Harvest()
    trees: dict[Problem, list[GradedTree]] = defaultdict(list)
    for run in runs:
        problems = {problem.id: problem for problem in run.problems}
        for record in run.records():
            if method not in (None, record.key.method):
                continue
            problem = problems[record.key.problem_id]
            judge = _judge(problem, found.counts)
            for tree in record.attempt.trees:
                trees[problem].append(GradedTree(tree, judge))
                found.counts.update(node.pruned for node in tree.nodes if node.pruned)
    found.lessons = [
        Lesson(problem, select_trajectories(its, selection), select_pairs(its, selection))
        for problem, its in trees.items()
    ]
    return found


def _judge(problem: Problem, counts: Counter[str]) -> Callable[[TreeNode], bool | None]:
    verdict = cache(lambda answer: is_right(answer, problem))

    def judge(node: TreeNode) -> bool | None:
        right = verdict(Answer(node.answer or "", node.printed))
        counts[{True: "right", False: "wrong", None: "undecided"}[right]] += 1
        return right

    return judge
