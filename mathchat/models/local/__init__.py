"""`provider: local`: a transformers model that runs in this process."""

import copy
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Literal

from pydantic import Field

from mathchat.models.local.engine import running
from mathchat.models.local.weights import InProcessSpec
from mathchat.models.text.format import TextFormat
from mathchat.models.text.settings import TemplateSource, ToolPrompt
from mathchat.models.text.template import ChatTemplate
from mathchat.models.types import Model

_NO_TEMPLATE = "the model has no chat template, so it was shown plain text."


class LocalSpec(InProcessSpec):
    """A language model that transformers can load."""

    provider: str = "local"
    api: Literal["chat", "completions"] | None = None
    """`completions` shows plain text. By default, only a model with no chat template gets it."""
    chat_template: TemplateSource | None = None
    """A template in place of the model's own."""
    template_options: dict[str, bool | int | str] = Field(default_factory=dict)
    """Variables for the chat template, such as `enable_thinking`."""
    tool_prompt: ToolPrompt = Field(default_factory=ToolPrompt.standard)

    def why_not_continued(self) -> None:
        return None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Model]:
        async with running(self.weights(), "generate") as engine:
            from mathchat.models.local.model import LocalModel

            template = self._template(engine.loaded.tokenizer)
            notes = () if template or self.api else (_NO_TEMPLATE,)
            yield LocalModel(self, engine, TextFormat(template, self.tool_prompt), notes)

    def _template(self, tokenizer: Any) -> ChatTemplate | None:
        if self.chat_template:
            # Other specs may share the tokenizer.
            tokenizer = copy.copy(tokenizer)
            tokenizer.chat_template = self.chat_template.text
        elif self.api == "completions" or not (self.api or tokenizer.chat_template):
            return None
        return ChatTemplate(tokenizer, self.template_options)
