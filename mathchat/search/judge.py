"""The reward that asks a model for a mark."""

import re
from collections.abc import Sequence

from pydantic import Field

from mathchat.answers import strip_thinking
from mathchat.attempt import Question
from mathchat.config import Prompt
from mathchat.context import Context
from mathchat.errors import ContextLimitError
from mathchat.models.spec import AnyModel
from mathchat.models.types import Message, Reply
from mathchat.runtime import together
from mathchat.search.rewards import Reward, Scores
from mathchat.search.solutions import Solution

_TOP_MARK = 10
_MARK = r"(\d{1,3}(?:\.\d{1,9})?)(?!\d)(?:[ *]{0,3}(?:/|out of) {0,3}(\d{1,3}))?"
_LABEL = r"(?:score|rating|mark)(?: is| of)?[\s*_:=\"$[({]{0,12}(?:\\boxed\{)?"
_WAYS_TO_MARK = (
    re.compile(rf"\b{_LABEL}{_MARK}", re.IGNORECASE),
    re.compile(rf"\\boxed\{{{_MARK}\}}\W{{0,9}}\Z"),
    re.compile(rf"^[ *]{{0,9}}{_MARK}[ *.]{{0,9}}\Z", re.MULTILINE),
    re.compile(r"(?<![\d.-])(\d{1,2}(?:\.\d)?)(?:/| out of )(10)\W{0,9}\Z"),
)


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


class Judge(Reward):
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
            self._mark(question, solution, context.child(str(index), self.model))
            for index, solution in enumerate(solutions)
        )
        return await together(marks)

    async def _mark(self, question: Question, solution: Solution, context: Context) -> float | None:
        values = {"problem": question.text, "subject": question.subject, "steps": solution.steps}
        if solution.answer:
            request = self.prompt.render("solution", answer=solution.answer.text, **values)
        else:
            request = self.prompt.render("step", **values)
        system = self.prompt.render("system", **values)
        messages = [Message("system", system)] if system else []
        try:
            (reply,) = await context.ask(
                [*messages, Message("user", request)],
                temperature=self.temperature,
                max_tokens=self.max_tokens,
            )
        except ContextLimitError:
            return None
        context.say(Message("assistant", reply.text, speaker="judge"))
        return _read_mark(reply)


def _read_mark(reply: Reply) -> float | None:
    """The reply's last mark as a share, or None if it gives none that is on the scale."""
    text = strip_thinking(reply.text).strip()
    # A cut reply's last number may be the start of another, or not a mark at all.
    for way in _WAYS_TO_MARK[:1] if reply.cut else _WAYS_TO_MARK:
        if marks := [m for m in way.finditer(text) if not (reply.cut and m.end() == len(text))]:
            mark, top = float(marks[-1][1]), int(marks[-1][2] or _TOP_MARK)
            return mark / top if top and mark <= top else None
    return None
