"""Self-consistency: several attempts of any method, and the answer that most of them give."""

from collections.abc import Sequence

from mathchat.attempt import Attempt, Question
from mathchat.context import Context
from mathchat.search.ballot import groups_of, support_for
from mathchat.search.parallel import is_spent
from mathchat.search.sampling import Sampling, settle
from mathchat.search.solutions import answer_of


class Vote(Sampling):
    """Run a method n times and take the commonest answer, counting equivalent ones together."""

    stop_early: bool = False
    """Whether to stop once the attempts that are left couldn't change the winner."""

    async def __call__(self, question: Question, context: Context) -> Attempt:
        attempts: list[Attempt] = []
        while not is_spent(context) and (more := await self._needed(attempts, question)):
            numbers = range(len(attempts), len(attempts) + more)
            attempts += await self.sample(numbers, question, context)
        support = await support_for([answer_of(attempt) for attempt in attempts], question)
        return settle(attempts, [(votes,) for votes in support], context)

    async def _needed(self, attempts: Sequence[Attempt], question: Question) -> int:
        """The fewest further attempts after which the winner could be certain."""
        left = self.n - len(attempts)
        if not self.stop_early or not left:
            return left
        groups = await groups_of([answer_of(attempt) for attempt in attempts], question)
        first, second, *_ = [*sorted(map(len, groups), reverse=True), 0, 0]
        return max(0, (second + left - first) // 2 + 1)
