"""What `mcts` and `beam` share: their options, several trees, and the final answer."""

from collections import Counter
from collections.abc import Sequence

from pydantic import Field

from mathchat.attempt import Attempt, Candidate, Question, Status
from mathchat.context import Context
from mathchat.methods.sandboxed import RunsCode
from mathchat.models.types import Message
from mathchat.search.ballot import support_for
from mathchat.search.consensus import Consensus
from mathchat.search.nodes import Node
from mathchat.search.parallel import side_by_side
from mathchat.search.policy import Policy, policy_messages
from mathchat.search.reading import as_written
from mathchat.search.rewards import AnyReward
from mathchat.search.tree import SearchTree


class StepSearch(RunsCode, Policy):
    """A search over steps of Python that are checked by running them."""

    candidates: int = Field(default=4, gt=0, le=128)
    reward: AnyReward = Field(default_factory=Consensus)
    trees: int = Field(default=1, gt=0, le=1024)
    voters: int = Field(default=5, gt=0)
    stop: tuple[str, ...] = ()
    max_output_chars: int = Field(default=2000, ge=2)

    async def grow(self, tree: SearchTree) -> None:
        """Expand nodes until the search is over or `tree.capped`."""
        raise NotImplementedError

    async def __call__(self, question: Question, context: Context) -> Attempt:
        trees = [SearchTree(self, question, context.child(f"tree{i}")) for i in range(self.trees)]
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
            context.say(Message("assistant", last.step.text))
        if last.step.output:
            context.say(Message("user", last.step.output))


def _why_unanswered(trees: Sequence[SearchTree]) -> Status:
    if any(tree.capped for tree in trees):
        return "truncated"
    dead_ends: Counter[Status] = sum((tree.dead_ends for tree in trees), Counter())
    return dead_ends.most_common(1)[0][0] if dead_ends else "no_answer"
