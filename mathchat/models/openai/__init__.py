"""`provider: openai`: any server that speaks one of OpenAI's protocols."""

from contextlib import AbstractAsyncContextManager, aclosing
from typing import Any, Literal, Self
from urllib.parse import quote

from pydantic import Field, model_validator

from mathchat.models.openai.chat import ChatWire
from mathchat.models.openai.completions import CompletionsWire
from mathchat.models.openai.responses import ResponsesWire
from mathchat.models.served.protocol import Wire
from mathchat.models.served.settings import ServerSettings
from mathchat.models.text.settings import TemplateSource
from mathchat.models.text.template import ChatTemplate, JinjaTokenizer
from mathchat.models.types import Model

_COMPLETION_TOKENS = 4096


class OpenAISpec(ServerSettings):
    """Any OpenAI-compatible endpoint: OpenAI, Azure, DeepSeek, vLLM, Ollama, llama.cpp."""

    operational = ServerSettings.operational | {
        "api_version",
        "max_tokens_field",
        "supports_n",
        "continue_with",
    }
    vendor = "OPENAI"

    provider: str = "openai"
    base_url: str | tuple[str, ...] = "https://api.openai.com/v1"
    api: Literal["chat", "responses", "completions"] = "chat"
    api_version: str | None = None
    """For Azure's dated API. The model's `name` is then the deployment's."""
    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    supports_n: bool = True
    continue_with: Literal["prefill", "continue_final_message", "prefix"] | None = None
    """How the server's chat is asked to go on with an unfinished turn, if it can."""
    chat_template: TemplateSource | None = None
    """For completions. Without one, the prompt is plain text."""
    template_options: dict[str, bool | int | str] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _limit_by_default(cls, data: Any) -> Any:
        """With no limit, a completion ends after 16 tokens."""
        completes = isinstance(data, dict) and data.get("api") == "completions"
        if completes and data.get("max_tokens") is None:
            return data | {"max_tokens": _COMPLETION_TOKENS}
        return data

    @model_validator(mode="after")
    def _template_is_used(self) -> Self:
        if self.chat_template and self.api != "completions":
            raise ValueError("'chat_template' is for 'api: completions'. Add that, or remove it.")
        if self.template_options and not self.chat_template:
            raise ValueError(
                "'template_options' is for a 'chat_template' of your own. For the server's, "
                "write: extra_body: {chat_template_kwargs: {...}}."
            )
        return self

    def why_not_continued(self) -> str | None:
        if self.api == "completions" or (self.api == "chat" and self.continue_with):
            return None
        return (
            f"its API ({self.api}) may not take an unfinished turn. Set 'api: completions', "
            "with a 'chat_template' for a chat model. Or, if the server's chat can go on with a "
            "turn, use its preset (vllm, sglang, llama_cpp) or set 'continue_with'. If it "
            "has neither, as for OpenAI's chat models, use the method 'mathchat' or 'tool_agent'."
        )

    def why_no_thinking_budget(self, budget: int | None = None) -> str | None:
        """A server that is not known to be unable is tried, and its replies are checked."""
        if self.server == "ollama":
            return "Ollama can't go on with a thought. Serve it with llama.cpp, vLLM or SGLang."
        is_vendor = self.api_version or self.host_vendor
        if is_vendor and self.why_not_continued():
            return (
                "its vendor can't close a thought. Compare the vendor's own levels instead, "
                "as in: extra_body: {reasoning_effort: low}."
            )
        if self.api == "responses":
            return "the Responses API can't go on with a thought. Set 'api: chat'."
        return None

    def headers(self) -> dict[str, str]:
        key = self.api_key()
        named = {
            "Api-Key": key if self.api_version else "",
            "Authorization": f"Bearer {key}" if key and not self.api_version else "",
            "Openai-Organization": self._vendor_variable("ORG_ID"),
            "Openai-Project": self._vendor_variable("PROJECT_ID"),
        }
        return super().headers() | {name: value for name, value in named.items() if value}

    def query(self) -> dict[str, str]:
        return {"api-version": self.api_version} if self.api_version else {}

    def open(self) -> AbstractAsyncContextManager[Model]:
        from mathchat.models.served.model import ServedModel

        wire = self._wire()
        wire.unsupported = () if self.supports_n else ("n",)
        if self.api_version:
            deployment = f"/deployments/{quote(self.name, safe='')}" * (self.api != "responses")
            wire.path, wire.models_path = f"/openai{deployment}{wire.path}", "/openai/models"
        return aclosing(ServedModel(wire))

    def _wire(self) -> Wire:
        if self.api == "responses":
            return ResponsesWire(self)
        if source := self.chat_template:
            tokenizer = JinjaTokenizer(source.text, source.eos_token)
            return CompletionsWire(self, ChatTemplate(tokenizer, self.template_options))
        if self.api == "completions":
            return CompletionsWire(self)
        wire = ChatWire(self, self.max_tokens_field, self.continue_with)
        # The template has written the first token, and special tokens may mark the thought.
        raw = self.extra_body | {"add_special_tokens": False, "skip_special_tokens": False}
        wire.as_text = CompletionsWire(self.model_copy(update={"extra_body": raw}))
        return wire
