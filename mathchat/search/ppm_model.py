"""A model with a scalar head, served like any other so that its calls are stored and counted."""

import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from pydantic import model_validator

from mathchat.errors import ContextLimitError
from mathchat.models.local.engine import Engine, running
from mathchat.models.local.jobs import Job
from mathchat.models.local.spec import InProcessSpec
from mathchat.models.local.template import ChatTemplate
from mathchat.models.spec import Price
from mathchat.models.types import Completion, Message, Model, Reply, Request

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
