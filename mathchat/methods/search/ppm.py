"""The `ppm` reward: a trained process preference model, with a scalar head, scores each step."""

import json
import math
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from pydantic import Field, model_validator

from mathchat.config import Prompt
from mathchat.errors import ContextLimitError
from mathchat.methods.search.rewards import Reward, Scores
from mathchat.methods.search.solutions import Solution, Step
from mathchat.models.local.engine import Engine, running
from mathchat.models.local.jobs import Job
from mathchat.models.local.weights import InProcessSpec
from mathchat.models.prices import Price
from mathchat.models.text.template import ChatTemplate
from mathchat.models.types import Completion, Message, Model, Reply, Request
from mathchat.runtime.attempt import Question
from mathchat.runtime.context import Context, side_by_side

if TYPE_CHECKING:
    from torch import Tensor

    from mathchat.models.local.loading import Loaded


class ScorerSpec(InProcessSpec):
    """A sequence classifier with one label. A bare string is its hub id or folder."""

    provider: str = "scorer"
    price: Price | None = Price(input=0, output=0)

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: Any) -> Any:
        return {"name": data} if isinstance(data, str) else data

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Model]:
        async with running(self.weights(), "score") as engine:
            yield _Scorer(engine)


class ScorerInput:
    """Writes a conversation as the tokens at whose end the head is read."""

    def __init__(self, loaded: "Loaded") -> None:
        self._template = ChatTemplate(loaded.tokenizer)
        self._padding = loaded.network.config.get_text_config().pad_token_id

    def __call__(self, messages: Sequence[Message]) -> list[int]:
        """transformers reads the last token that isn't padding, so the tokens end there."""
        tokens = self._template.encode(self._template.text(messages, reply=False))
        while tokens[-1] == self._padding:
            tokens.pop()
        return tokens


class _Scoring(Job):
    def take(self, output: "Tensor") -> float:
        return float(output)


class _Scorer:
    """Replies to a conversation with its score, as a JSON number."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._tokens_of = ScorerInput(engine.loaded)

    async def complete(self, request: Request) -> Completion:
        tokens = self._tokens_of(request.messages)
        if len(tokens) > self._engine.loaded.context:
            raise ContextLimitError("The solution is longer than the reward model can read.")
        (score,) = await self._engine.run([_Scoring(tokens)])
        return Completion((Reply(json.dumps(score)),), len(tokens), 0)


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

    # It was trained on bare outputs, and a transcript wraps each in a request for the next step.
    reads_trees = True

    kind: str = "ppm"
    model: ScorerSpec
    prompt: PpmPrompt = Field(default_factory=PpmPrompt.standard)

    async def score_steps(
        self, question: Question, partials: Sequence[Solution], context: Context
    ) -> Scores:
        scores = (
            self._score(question, partial, context.aside(f"ppm{index}", self.model))
            for index, partial in enumerate(partials)
        )
        return await side_by_side(context, scores)

    async def _score(self, question: Question, partial: Solution, context: Context) -> float | None:
        try:
            (reply,) = await context.ask(self.prompt.messages(question, partial.steps))
        except ContextLimitError:
            return None
        return math.tanh(json.loads(reply.text))
