"""Monte Carlo tree search over steps of Python, by UCT, in the style of rStar-Math."""

import math
from collections import Counter

from pydantic import Field

from mathchat.methods.search.step_search import StepSearch
from mathchat.methods.search.tree import Node, SearchTree
from mathchat.runtime.context import is_capped

# A model that has written one step this many times, and no other, isn't asked there again.
_UNANIMOUS = 8


class Mcts(StepSearch):
    """Search a tree of code-checked steps by UCT, and answer with its best terminal."""

    rollouts: int = Field(default=8, gt=0, le=100_000)
    parallel: int = Field(default=4, gt=0, le=1024)
    exploration: float = Field(default=2.0, ge=0)
    unvisited: float | None = None
    """The UCT score of a node with no value yet. With None, such nodes are visited first."""
    widen: bool = True
    """Whether a node is asked for more candidates when it is busy or the tree is used up."""

    @property
    def paths(self) -> int:
        return self.rollouts

    async def grow(self, tree: SearchTree) -> None:
        await Rollouts(self, tree).run()


class Rollouts:
    """Walks each rollout from the root to an answer or a dead end, several in step.

    A rollout never enters a subtree that has nothing left to expand, so each buys new steps.
    """

    def __init__(self, options: Mcts, tree: SearchTree) -> None:
        self._options, self._tree = options, tree
        self._waiting: list[Node] = []
        """The node at which each running rollout waits for the model."""
        self._pending: Counter[Node] = Counter()
        """The running rollouts at or under each node. Each counts as a loss until it ends."""
        self._leaves: Counter[Node] = Counter({tree.root: 1})
        """The unexpanded nodes at or under each node that no rollout is waiting at."""
        self._passes: Counter[Node] = Counter()
        """The rollouts that have gone through each node."""

    async def run(self) -> None:
        """Make the rollouts, or as many as the token cap and the tree allow."""
        tree, left = self._tree, self._options.rollouts
        # Under a cap, one finished rollout is worth more than several that were only begun.
        at_once = 1 if is_capped(tree.context) else self._options.parallel
        while not tree.capped:
            while left and len(self._waiting) < at_once and (start := self._start()):
                self._wait_at(start)
                left -= 1
            if not self._waiting:
                return
            parents, self._waiting = self._waiting, []
            families = list(zip(parents, await tree.expand(parents), strict=True))
            for parent, children in families:
                new_leaves = [child for child in children if tree.can_grow(child)]
                self._leaves.update(new_leaves)
                for node in parent.lineage():
                    self._pending[node] -= 1
                    self._leaves[node] += len(new_leaves)
            for parent, children in families:
                if onward := self._onward(parent, children):
                    self._wait_at(onward)

    def _start(self) -> Node | None:
        root = self._tree.root
        if self._leaves[root]:
            return self._descend(root)
        return None if self._waiting else self._least_known()

    def _onward(self, parent: Node, children: list[Node]) -> Node | None:
        """Where a rollout goes after an expansion, or None if it has ended."""
        if children:
            best = max(children, key=self._favour)
            return self._descend(best) if self._leaves[best] else None
        return self._descend(self._select(parent)) if self._leaves[parent] else None

    def _descend(self, node: Node) -> Node:
        while True:
            # Progressive widening: a node's candidates grow as the square root of its traffic.
            busy = self._passes[node] >= self._options.candidates * node.asked**2
            self._passes[node] += 1
            if not node.asked or (busy and self._may_ask_again(node)):
                return node
            node = self._select(node)

    def _select(self, parent: Node) -> Node:
        children = (child for child in parent.children if self._leaves[child])
        log_visits = math.log(max(1, parent.visits + self._pending[parent]))
        return max(children, key=lambda child: (self._uct(child, log_visits), self._favour(child)))

    def _favour(self, node: Node) -> tuple[float, bool, int]:
        return *self._tree.promise(node), node.copies

    def _uct(self, node: Node, log_visits: float) -> float:
        total, count = node.evidence()
        total += self._pending[node] * self._options.reward.lowest
        count += self._pending[node]
        if not count:
            return math.inf if self._options.unvisited is None else self._options.unvisited
        return total / count + self._options.exploration * math.sqrt(log_visits / count)

    def _least_known(self) -> Node | None:
        """With no leaf left, the least sampled node on the path that the model favours."""
        path = [self._tree.root]
        while steps := [child for child in path[-1].children if not child.answer]:
            path.append(max(steps, key=self._favour))
        # Where only answers have followed, asking again would buy little more than rewording.
        forks = path[:-1] or path
        return min(filter(self._may_ask_again, forks), key=lambda node: node.asked, default=None)

    def _may_ask_again(self, node: Node) -> bool:
        unanimous = len(node.tried) == 1 and node.asked * self._options.candidates >= _UNANIMOUS
        free = self._tree.can_grow(node) and node not in self._waiting
        return self._options.widen and free and not unanimous

    def _wait_at(self, node: Node) -> None:
        self._waiting.append(node)
        for above in node.lineage():
            self._pending[above] += 1
            self._leaves[above] -= not node.asked
