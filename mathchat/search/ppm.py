"""The `ppm` reward: a trained process preference model scores each step."""

import json
import math
from collections.abc import Sequence

from pydantic import Field

from mathchat.attempt import Question
from mathchat.config import Prompt
from mathchat.context import Context
from mathchat.errors import ContextLimitError
from mathchat.models.types import Message
from mathchat.runtime import together
from mathchat.search.ppm_model import ScorerSpec
from mathchat.search.rewards import Reward, Scores
from mathchat.search.solutions import Solution, Step


class PpmPrompt(Prompt):
    """How a solution is laid out for the model. It must be as the model saw it in training."""

    default = "ppm"
    variables_in = {"step": frozenset({"text", "output"})}
    must_show = {"opening": "problem", "step": "text"}

    opening: str
    step: str

    def messages(self, question: Question, steps: Sequence[Step]) -> list[Message]:
        """The problem and the steps as one exchange, which is what reward models are given."""
        values = {"problem": question.problem, "subject": question.subject}
        shown = [self.render("step", text=s.text, output=s.output, **values) for s in steps]
        return [
            Message("user", self.render("opening", **values)),
            Message("assistant", "\n\n".join(shown)),
        ]


class PpmReward(Reward):
    """The output of a model's scalar head, squashed by tanh."""

    kind: str = "ppm"
    model: ScorerSpec
    prompt: PpmPrompt = Field(default_factory=PpmPrompt.standard)

    async def score_steps(
        self, question: Question, partials: Sequence[Solution], context: Context
    ) -> Scores:
        return await together(
            self._score(question, partial, context.child(f"ppm{index}", self.model))
            for index, partial in enumerate(partials)
        )

    async def _score(self, question: Question, partial: Solution, context: Context) -> float | None:
        try:
            (reply,) = await context.ask(self.prompt.messages(question, partial.steps))
        except ContextLimitError:
            return None
        return math.tanh(json.loads(reply.text))
