"""What `mcts` and `beam` share: their options, several trees, and the final answer."""

from collections import Counter
from collections.abc import Sequence

from mathchat.methods.base import Calls
from mathchat.methods.search.policy import as_written, policy_messages
from mathchat.methods.search.solutions import support_for
from mathchat.methods.search.tree import Node, SearchOptions, SearchTree
from mathchat.runtime.attempt import Attempt, Candidate, Question, Status
from mathchat.runtime.context import Context, side_by_side

_USUAL_DEPTH = 3
_USUAL_TOKENS_OF_A_STEP = 120


class StepSearch(SearchOptions):
    """A search over steps of Python that are checked by running them."""

    async def grow(self, tree: SearchTree) -> None:
        """Expand nodes until the search is over or `tree.capped`."""
        raise NotImplementedError

    @property
    def paths(self) -> int:
        """The most paths that a tree follows from its root."""
        raise NotImplementedError

    def expected_calls(self, *, most: bool) -> list[Calls]:
        paths, each, depth = self.trees * self.paths, self.candidates, self.max_depth
        if most:
            steps = Calls(depth, paths, replies=each, output_chars=self.max_output_chars)
            return [steps, *self.reward.expected_calls(paths * depth * each, depth, most=True)]
        depth = min(depth, _USUAL_DEPTH)
        steps = Calls(depth, paths, replies=each, reply_tokens=_USUAL_TOKENS_OF_A_STEP)
        return [steps, *self.reward.expected_calls(paths, 1, most=False)]

    async def __call__(self, question: Question, context: Context) -> Attempt:
        trees = [SearchTree(self, question, context.aside(f"tree{i}")) for i in range(self.trees)]
        bests = await side_by_side(context, (self._search(tree) for tree in trees))
        offers = [node for node in bests if node]
        chosen = await self._elect(offers, question)
        stored = tuple(tree.frozen(chosen) for tree in trees)
        self._narrate(chosen or max(trees[0].nodes, key=lambda n: n.depth), question, context)
        if not chosen or not chosen.answer:
            return Attempt(_why_unanswered(trees), trees=stored)
        candidates = tuple(
            Candidate(node.answer.text, score=node.score, chosen=node is chosen)
            for node in (offers if self.trees > 1 else trees[0].terminals)
            if node.answer
        )
        answer = chosen.answer.text
        response = as_written(chosen.step.output) if chosen.code else chosen.step.text
        return Attempt("answered", answer, response=response, candidates=candidates, trees=stored)

    async def _search(self, tree: SearchTree) -> Node | None:
        await self.grow(tree)
        return await tree.best_terminal()

    async def _elect(self, offers: Sequence[Node], question: Question) -> Node | None:
        """The best-scored offers vote, and a tie goes to the better score."""
        voters = sorted(offers, key=lambda node: -self.reward.or_neutral(node.score))[: self.voters]
        support = await support_for([node.answer for node in voters], question)
        return voters[support.index(max(support))] if voters else None

    def _narrate(self, last: Node, question: Question, context: Context) -> None:
        """Put the path to `last` in the transcript, as a conversation about this problem alone."""
        steps = last.solution().steps
        policy = self.model_copy(update={"demonstrations": 0})
        for message in policy_messages(policy, question, steps[:-1]):
            context.say(message)
        if steps:
            last.show(context)


def _why_unanswered(trees: Sequence[SearchTree]) -> Status:
    if any(tree.capped for tree in trees):
        return "truncated"
    dead_ends: Counter[Status] = sum((tree.dead_ends for tree in trees), Counter())
    return dead_ends.most_common(1)[0][0] if dead_ends else "no_answer"
