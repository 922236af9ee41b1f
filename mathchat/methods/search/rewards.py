"""What a reward is, and the two that need no training: agreement, and a model's mark."""

import inspect
import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, SerializeAsAny

from mathchat.config import Options, Prompt
from mathchat.config.registry import Registry
from mathchat.errors import ContextLimitError, InputError, TokenCapError
from mathchat.methods.base import Calls, first_turns, texts_for
from mathchat.methods.search.solutions import Solution, support_for
from mathchat.models.spec import AnyModel
from mathchat.models.types import Message, Reply
from mathchat.runtime.attempt import Question
from mathchat.runtime.context import Context, is_capped, side_by_side

Scores = Sequence[float | None]
"""One score for each solution asked about, in order. None stands for no opinion."""

_TOP_MARK = 10
_USUAL_TOKENS_OF_A_MARK = 120
_MARK = r"(\d{1,3}(?:\.\d{1,9})?)(?!\d)(?:[ *]{0,3}(?:/|out of) {0,3}(\d{1,3}))?"
_LABEL = r"(?:score|rating|mark)(?: is| of)?[\s*_:=\"$[({]{0,12}(?:\\boxed\{)?"
_WAYS_TO_MARK = (
    re.compile(rf"\b{_LABEL}{_MARK}", re.IGNORECASE),
    re.compile(rf"\\boxed\{{{_MARK}\}}\W{{0,9}}\Z"),
    re.compile(rf"^[ *]{{0,9}}{_MARK}[ *.]{{0,9}}\Z", re.MULTILINE),
    re.compile(r"(?<![\d.-])(\d{1,2}(?:\.\d)?)(?:/| out of )(10)\W{0,9}\Z"),
)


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
    reads_trees: ClassVar[bool] = False
    """Whether a search's attempt is shown as its tree holds it, and not as its transcript does."""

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

    def expected_calls(self, solutions: float, length: float, *, most: bool) -> list[Calls]:
        """What it asks of models to score so many solutions, each as long as `length` replies."""
        return []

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
            (await score_with(reward, question, [solution], context.aside(str(index))))[0]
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
        "consensus": "mathchat.methods.search.rewards:Consensus",
        "judge": "mathchat.methods.search.rewards:JudgeReward",
        "ppm": "mathchat.methods.search.ppm:PpmReward",
    },
    adapt=_reward_from_function,
)

AnyReward = Annotated[SerializeAsAny[Reward], BeforeValidator(REWARDS.build)]
"""The type of an option that names a reward."""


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


class JudgePrompt(Prompt):
    """The requests for a mark, on a step and on a whole solution."""

    default = "judge"
    variables = Prompt.variables | {"steps"}
    variables_in = {"solution": frozenset({"answer"})}
    must_show = {"step": "steps", "solution": "steps"}

    system: str
    work: str
    step: str
    solution: str


class JudgeReward(Reward):
    """A model marks each step and each solution out of 10. Its calls count toward the cost."""

    lowest = 0.0

    kind: str = "judge"
    model: AnyModel | None = None
    """By default, the model that is solving."""
    prompt: JudgePrompt = Field(default_factory=JudgePrompt.standard)
    steps: bool = True
    """Whether to mark unfinished solutions too."""
    temperature: float | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, gt=0)

    def expected_calls(self, solutions: float, length: float, *, most: bool) -> list[Calls]:
        tokens = self.max_tokens if most else _USUAL_TOKENS_OF_A_MARK
        return [Calls(times=solutions, model=self.model, reads=length, reply_tokens=tokens)]

    async def score_steps(
        self, question: Question, partials: Sequence[Solution], context: Context
    ) -> Scores:
        if not self.steps:
            return [None] * len(partials)
        return await self.score_solutions(question, partials, context)

    async def score_solutions(
        self, question: Question, solutions: Sequence[Solution], context: Context
    ) -> Scores:
        marks = (
            self._mark(question, solution, context.aside(str(index), self.model))
            for index, solution in enumerate(solutions)
        )
        return await side_by_side(context, marks)

    async def _mark(self, question: Question, solution: Solution, context: Context) -> float | None:
        answer = solution.answer and solution.answer.text
        text = texts_for(self.prompt, question, steps=solution.steps, answer=answer)
        turns = first_turns(text, "solution" if solution.answer else "step")
        try:
            (reply,) = await context.ask(
                turns, temperature=self.temperature, max_tokens=self.max_tokens
            )
        except ContextLimitError:
            return None
        context.say(Message("assistant", reply.text, speaker="judge"))
        return _read_mark(reply)


def _read_mark(reply: Reply) -> float | None:
    """The reply's last mark as a share, or None if it gives none that is on the scale."""
    text = reply.text.strip()
    # A cut reply's last number may be the start of another, or not a mark at all.
    for way in _WAYS_TO_MARK[:1] if reply.cut else _WAYS_TO_MARK:
        if marks := [m for m in way.finditer(text) if not (reply.cut and m.end() == len(text))]:
            mark, top = float(marks[-1][1]), int(marks[-1][2] or _TOP_MARK)
            return mark / top if top and mark <= top else None
    return None
