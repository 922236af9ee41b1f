"""The reward that needs no model: agreement."""

from collections.abc import Sequence

from mathchat.attempt import Question
from mathchat.context import Context
from mathchat.search.ballot import support_for
from mathchat.search.rewards import Reward, Scores
from mathchat.search.solutions import Solution


class Consensus(Reward):
    """A solution is worth the share of the others that agree with it. One alone earns nothing."""

    lowest = 0.0
    by_vote = True

    kind: str = "consensus"

    async def score_solutions(
        self, question: Question, solutions: Sequence[Solution], context: Context
    ) -> Scores:
        support = await support_for([solution.answer for solution in solutions], question)
        others = max(1, len(solutions) - 1)
        return [max(0.0, agreeing - 1) / others for agreeing in support]
