"""The reward that knows the answer. It makes training data, and no config can name it."""

import asyncio
from collections.abc import Sequence
from typing import Self

from pydantic import PrivateAttr, model_validator

from mathchat.answers import Answer, grade_answer
from mathchat.attempt import Question
from mathchat.context import Context
from mathchat.methods import Method
from mathchat.search import Reward, Scores, Solution
from mathchat_eval.records import Problem


def is_right(answer: Answer, problem: Problem) -> bool | None:
    """Whether an answer is right, or None where a limit stopped the comparison."""
    grade = grade_answer(problem.gold, answer.text, problem=problem.text, printed=answer.printed)
    return None if grade.verdict == "undecided" else grade.correct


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
