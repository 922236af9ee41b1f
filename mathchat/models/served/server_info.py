"""What a server tells at no cost: its models, its program, its context and its tokens."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mathchat.models.served.errors import ErrorResponse, raise_error_in
from mathchat.models.served.protocol import MALFORMED, Json, Wire
from mathchat.models.served.transport import Transport
from mathchat.models.text.thoughts import as_start_of
from mathchat.models.types import TransientError

_SECONDS = 10
_BUSY = (429, 502, 503, 504)
_OF_PROMPT = ("messages", "tools", "documents", "chat_template", "reasoning_effort")


class ServerInfo:
    """Asks the server of one model, and keeps the answers that can't change."""

    def __init__(self, wire: Wire, transport: Transport) -> None:
        self._spec = wire.spec
        self._transport = transport
        self._models_path = wire.models_path
        self._root = wire.spec.url.removesuffix("/v1")
        self._program: str | None = None
        self._has_tokenizer: bool | None = None
        self._context: int | None = None
        self._context_is_known = False
        self._asking = asyncio.Lock()

    async def models(self) -> list[Json]:
        """What the server lists of each model."""
        try:
            data = await self._fetch(self._models_path)
        except ErrorResponse as error:
            if error.status in (404, 405, 501):  # It answers, but keeps no list.
                return []
            raise
        return [model for model in data.get("data") or () if isinstance(model, dict)]

    async def program(self) -> str:
        """`vllm`, `sglang` and `llamacpp` each list themselves as their models' owner."""
        if self._program is None:
            owners = []
            with _unless_lacking():
                owners = [str(model.get("owned_by")) for model in await self.models()]
            self._program = owners[0] if owners else ""
        return self._program

    async def ollama_context(self) -> int | None:
        """Ollama says how large the context of a loaded model is, though not in this protocol."""
        names = (self._spec.name, f"{self._spec.name}:latest")
        async with self._asking:
            if not self._context_is_known:
                with suppress(ErrorResponse, TransientError, *MALFORMED):
                    loaded = (await self._fetch(f"{self._root}/api/ps"))["models"]
                    own = [model for model in loaded if model.get("name") in names]
                    self._context = int(own[0]["context_length"])
                self._context_is_known = True
        return self._context

    async def first_tokens(self, text: str, count: int) -> str | None:
        """The start of `text` that is its first `count` tokens. None if there is no tokenizer."""
        if not text or self._has_tokenizer is False:
            return None if text else ""
        try:
            tokens = (await self._tokenize(text))["tokens"]
            decoded = await self._detokenize(tokens[:count]) if len(tokens) > count else text
            self._has_tokenizer = bool(tokens)
            return as_start_of(text, decoded) if tokens else None
        except (ErrorResponse, TransientError, *MALFORMED) as error:
            if _is_busy(error) or (self._has_tokenizer and isinstance(error, TransientError)):
                raise
            self._has_tokenizer = self._has_tokenizer or False
            return None

    async def prompt(self, chat: Json) -> str | None:
        """The text that vLLM's or SGLang's own template makes of a chat's body, if it tells."""
        asked = {name: chat[name] for name in _OF_PROMPT if name in chat}
        options = {name: chat[name] for name in ("reasoning_effort",) if name in chat}
        asked["chat_template_kwargs"] = options | (chat.get("chat_template_kwargs") or {})
        with _unless_lacking():
            return await self._detokenize((await self._post("tokenize", asked))["tokens"])
        return None

    async def room_after(self, text: str) -> int | None:
        """The tokens of vLLM's context that a prompt leaves."""
        with _unless_lacking():
            counted = await self._tokenize(text)
            return max(1, int(counted["max_model_len"]) - len(counted["tokens"]))
        return None

    async def _tokenize(self, text: str) -> Json:
        # vLLM and SGLang read `prompt`, and llama.cpp `content`. Each ignores the other.
        asked = {"prompt": text, "content": text, "add_special_tokens": False}
        return await self._post("tokenize", asked)

    async def _detokenize(self, tokens: list[int]) -> str:
        data = await self._post("detokenize", {"tokens": tokens, "skip_special_tokens": False})
        texts = [data[key] for key in ("prompt", "text", "content") if key in data]
        return str(texts[0])

    async def _post(self, name: str, body: Json) -> Json:
        return await self._fetch(f"{self._root}/{name}", body | {"model": self._spec.name})

    async def _fetch(self, path: str, body: Json | None = None) -> Json:
        # A busy server answers a POST in its turn.
        seconds = self._spec.timeout if body else min(self._spec.timeout, _SECONDS)
        try:
            async with asyncio.timeout(seconds):
                data = await self._transport.send(path, body, lambda _: None) or {}
        except TimeoutError:
            raise _Silent(f"no reply in {seconds:g} s.") from None
        raise_error_in(data, self._spec)
        return data


class _Silent(TransientError):
    """A lookup got no reply in time."""


@contextmanager
def _unless_lacking() -> Iterator[None]:
    """Passes over a failure which shows that the server has no such lookup."""
    try:
        yield
    except (ErrorResponse, TransientError, *MALFORMED) as error:
        if _is_busy(error):
            raise


def _is_busy(error: Exception) -> bool:
    """Whether a failure says nothing of what the server has."""
    if isinstance(error, TransientError):
        return error.unreachable or isinstance(error, _Silent)
    return isinstance(error, ErrorResponse) and error.status in _BUSY
