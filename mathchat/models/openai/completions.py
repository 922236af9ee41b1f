"""The completions protocol: one text in, and its continuation out."""

from dataclasses import replace
from functools import cached_property

from mathchat.models.openai.chat import ChatWire
from mathchat.models.openai.chat_stream import ChatGatherer
from mathchat.models.served.protocol import Gatherer, Json, Write
from mathchat.models.served.settings import ServerSettings
from mathchat.models.text.format import TextFormat
from mathchat.models.text.settings import ToolPrompt
from mathchat.models.text.template import ChatTemplate
from mathchat.models.types import Completion, Request
from mathchat.serial import derive_seed

_WRAPPED = (
    "Ollama puts a completion's prompt into the model's own template. Unless the Modelfile has "
    "'TEMPLATE {{ .Prompt }}', the model saw each prompt as a user's message."
)


class CompletionsWire(ChatWire):
    """`/completions`. But for the prompt, it is the chat protocol with `text` for a message."""

    path = "/completions"
    essential = ("model", "prompt")

    def __init__(self, spec: ServerSettings, template: ChatTemplate | None = None) -> None:
        super().__init__(spec)
        self.length_fields = ("max_tokens",)
        self._template = template

    @cached_property
    def _format(self) -> TextFormat:
        return TextFormat(self._template, ToolPrompt.standard())

    def body(self, request: Request) -> Json:
        body = super().body(replace(request, messages=(), tools=(), continues=False))
        del body["messages"]
        # With no limit, servers stop after 16 tokens.
        limit = request.max_tokens or self.spec.max_tokens
        return body | {"prompt": self._format.prompt(request), "max_tokens": limit}

    def gatherer(self, write: Write | None) -> Gatherer:
        return _Gatherer(write)

    def read(self, data: Json, request: Request) -> Completion:
        completion = super().read(_as_chat(data, "message"), replace(request, tools=()))
        prompt = self._format.prompt(request)
        replies = (
            self._format.reply(
                request, prompt, r.text, cut=r.cut, seed=derive_seed(request.seed, i)
            )
            for i, r in enumerate(completion.replies)
        )
        notes = (*completion.notes, *[_WRAPPED] * self.is_ollama(data))
        return replace(completion, replies=tuple(replies), notes=notes)


class _Gatherer(ChatGatherer):
    def add(self, event: Json) -> int:
        return super().add(_as_chat(event, "delta"))


def _as_chat(data: Json, field: str) -> Json:
    choices = [
        choice | {field: {"content": choice["text"]}} if "text" in choice else choice
        for choice in data.get("choices") or ()
    ]
    return data | {"choices": choices}
