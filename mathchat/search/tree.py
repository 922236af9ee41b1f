"""A tree of steps that grows in rounds, and is valued by a reward."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mathchat.attempt import Question, Status, Tree
from mathchat.context import Context
from mathchat.errors import ContextLimitError, TokenCapError
from mathchat.search.ballot import support_for
from mathchat.search.expansion import propose
from mathchat.search.nodes import Node
from mathchat.search.parallel import side_by_side
from mathchat.search.rewards import score_with
from mathchat.search.solutions import Step

if TYPE_CHECKING:
    from mathchat.search.step_search import StepSearch

# Comparing all answers again after every round would make a search's cost quadratic.
_GROWTH_BEFORE_RECOUNT = 1.125


class SearchTree:
    """Nodes are numbered and valued only between rounds, so the order of replies can't matter."""

    def __init__(self, search: "StepSearch", question: Question, context: Context) -> None:
        self.search, self.question, self.context = search, question, context
        self.root = Node(None, Step(""), context.session(search.limits))
        self.nodes = [self.root]
        self.terminals: list[Node] = []
        self.capped = False
        self.too_long: set[Node] = set()
        self.dead_ends: Counter[Status] = Counter()
        self._scored = 0
        self._reward_calls = 0

    def can_grow(self, node: Node) -> bool:
        """Whether steps may follow a surviving node."""
        return not node.answer and node.depth < self.search.max_depth and node not in self.too_long

    def promise(self, node: Node) -> tuple[float, bool]:
        """What ranks nodes before any is explored: their own scores, and then code before talk."""
        reward = self.search.reward
        if not node.answer and not self.can_grow(node):
            return reward.lowest, False
        score = None if reward.by_vote and node.answer else node.score
        return reward.or_neutral(score), not node.is_talk

    async def expand(self, parents: Sequence[Node]) -> list[list[Node]]:
        """Ask for steps after each of `parents`, and return the new ones that survive, scored."""
        proposed = await side_by_side(self.context, (self._propose(node) for node in parents))
        broods = [self._adopt(*family) for family in zip(parents, proposed, strict=True)]
        steps = [node for brood in broods for node in brood if self.can_grow(node)]
        for node, score in zip(steps, await self._scores(steps), strict=True):
            node.score = score
        recount_due = len(self.terminals) >= self._scored * _GROWTH_BEFORE_RECOUNT
        if recount_due or not self.search.reward.by_vote:
            await self._value_terminals()
        return broods

    async def best_terminal(self) -> Node | None:
        """The best-scored terminal. Among equals, the one whose answer has the most support."""
        await self._value_terminals()
        weights = self._weights()
        answers = [node.answer for node in self.terminals]
        support = await support_for(answers, self.question, [weights[n] for n in self.terminals])
        merit = {
            node: (self.promise(node), round(backing, 9), weights[node])
            for node, backing in zip(self.terminals, support, strict=True)
        }
        return max(merit, key=merit.__getitem__, default=None)

    def frozen(self, chosen: Node | None) -> Tree:
        """The tree as it is stored, with the path to `chosen` marked if it is in this tree."""
        path = set(chosen.lineage()) if chosen else set()
        return Tree(tuple(node.frozen(node in path) for node in self.nodes))

    async def _propose(self, parent: Node) -> list[Node]:
        parent.asked += 1
        context = self.context.child(f"{parent.index}.{parent.asked}")
        try:
            return await propose(self.search, self.question, parent, context)
        except ContextLimitError:
            self.too_long.add(parent)
        except TokenCapError:
            self.capped = True
        return []

    def _adopt(self, parent: Node, proposed: list[Node]) -> list[Node]:
        for node in proposed:
            node.index = len(self.nodes)
            self.nodes.append(node)
        brood = [node for node in proposed if not node.pruned]
        parent.children += brood
        for node in brood:
            if node.answer:
                self.terminals.append(node)
                node.back_up(self.search.reward.or_neutral(None))
            elif not self.can_grow(node):
                self._end_at(node, "max_turns")
        if not parent.children and parent in self.too_long:
            self._end_at(parent, "context_limit")
        elif not parent.children and proposed:
            self._end_at(parent, _why_none_survived(parent))
        return brood

    def _end_at(self, node: Node, why: Status) -> None:
        self.dead_ends[why] += 1
        node.back_up(self.search.reward.lowest)

    async def _value_terminals(self) -> None:
        reward = self.search.reward
        if self._scored == len(self.terminals):
            return
        due = self.terminals if reward.by_vote else self.terminals[self._scored :]
        for node, score in zip(due, await self._scores(due), strict=True):
            node.back_up(reward.or_neutral(score) - reward.or_neutral(node.score), visits=0)
            node.score = score
        self._scored = len(self.terminals)

    async def _scores(self, nodes: Sequence[Node]) -> list[float | None]:
        self._reward_calls += 1
        context = self.context.child(f"reward{self._reward_calls}")
        solutions = [node.solution() for node in nodes]
        return await score_with(self.search.reward, self.question, solutions, context)

    def _weights(self) -> dict[Node, float]:
        """How many votes each node stands for: 1 each, unless the model repeated itself.

        A step that was written three times is explored only once, so what lies under it counts
        for three times as much as what lies under a sibling that was written once.
        """
        weights = {self.root: 1.0}
        for parent in self.nodes:
            steps = [child.copies for child in parent.children if not child.answer]
            usual = sum(steps) / len(steps) if steps else 1
            for child in parent.children:
                weights[child] = weights[parent] * child.copies / (1 if child.answer else usual)
        return weights


def _why_none_survived(parent: Node) -> Status:
    if any(node.pruned == "error" for node in parent.tried.values()):
        return "code_error"
    return "truncated" if any(node.cut for node in parent.tried.values()) else "no_answer"
