"""What a reward is, and how one is found by name."""

import inspect
import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, SerializeAsAny

from mathchat.attempt import Question
from mathchat.config import Options
from mathchat.context import Context
from mathchat.errors import ContextLimitError, InputError, TokenCapError
from mathchat.registry import Registry
from mathchat.search.parallel import is_capped
from mathchat.search.solutions import Solution

Scores = Sequence[float | None]
"""One score for each solution asked about, in order. None stands for no opinion."""


class Reward(Options):
    """Says how good solutions are, from `lowest` to 1. A subclass's fields are its YAML options.

    Each call gets a context of its own. Model calls made through it count toward the attempt's
    cost, and other work that may not repeat exactly belongs in `context.recorded`.
    """

    lowest: ClassVar[float] = -1.0
    """The worst score. A branch that ends with no answer backs it up."""
    by_vote: ClassVar[bool] = False
    """Whether scores come from comparing answers with each other.

    Such a reward is always shown all the solutions so far. Its scores steer a search, and a vote
    picks the final answer.
    """

    kind: str = ""

    async def score_steps(
        self, question: Question, partials: Sequence[Solution], context: Context
    ) -> Scores:
        """Score the last step of each unfinished solution. It becomes that node's first value."""
        return [None] * len(partials)

    async def score_solutions(
        self, question: Question, solutions: Sequence[Solution], context: Context
    ) -> Scores:
        """Score solutions that have an answer. A search backs these scores up to its root."""
        return await self.score_steps(question, solutions, context)

    def or_neutral(self, score: float | None) -> float:
        """`score`, or the middle of the range in place of no opinion."""
        return (self.lowest + 1) / 2 if score is None else score


async def score_with(
    reward: Reward, question: Question, solutions: Sequence[Solution], context: Context
) -> list[float | None]:
    """The reward's scores, checked, for solutions that are all finished or all unfinished."""
    if not solutions:
        return []
    if is_capped(context) and not reward.by_vote and len(solutions) > 1:
        # The calls of one batch would race for what the cap has left.
        return [
            (await score_with(reward, question, [solution], context.child(str(index))))[0]
            for index, solution in enumerate(solutions)
        ]
    ask = reward.score_solutions if solutions[0].answer else reward.score_steps
    try:
        given = await ask(question, solutions, context)
    except (ContextLimitError, TokenCapError):
        return [None] * len(solutions)
    try:
        scores = [None if score is None else float(score) for score in given]
    except (TypeError, ValueError):
        scores = []
    if len(scores) != len(solutions) or not all(math.isfinite(score or 0) for score in scores):
        raise InputError(
            f"The reward '{reward.kind}' must give a finite number or None for each of its "
            f"{len(solutions)} solutions, not {given!r:.80}."
        )
    return scores


@cache
def _reward_from_function(function: Callable[..., Any]) -> type[Reward]:
    class FunctionReward(Reward):
        """Calls `function(question, solution)` for each step and each whole solution."""

        async def score_steps(
            self, question: Question, partials: Sequence[Solution], context: Context
        ) -> Scores:
            scores = []
            for partial in partials:
                score = function(question, partial)
                scores.append(await score if inspect.isawaitable(score) else score)
            return scores

    try:
        inspect.signature(function).bind("question", "solution")
    except TypeError:
        name = getattr(function, "__name__", "reward")
        raise InputError(
            f"'{name}' is not a reward. Write: def {name}(question, solution)."
        ) from None
    return FunctionReward


REWARDS = Registry(
    "reward",
    Reward,
    {
        "consensus": "mathchat.search.consensus:Consensus",
        "judge": "mathchat.search.judge:Judge",
        "ppm": "mathchat.search.ppm:PpmReward",
    },
    adapt=_reward_from_function,
)

AnyReward = Annotated[SerializeAsAny[Reward], BeforeValidator(REWARDS.build)]
"""The type of an option that names a reward."""
