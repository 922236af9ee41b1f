"""The `Model` that sends requests to an engine in this process."""

import asyncio
from functools import partial
from typing import Any

from mathchat.answers import is_mark, marks_thinking
from mathchat.errors import ContextLimitError
from mathchat.models.local.engine import Engine
from mathchat.models.local.sampling import Generation, Sampling, Written
from mathchat.models.progress import current_try
from mathchat.models.spec import ModelSpec
from mathchat.models.text.format import TextFormat, numbered
from mathchat.models.text.thoughts import ThinkingMarks, after_thought, as_start_of
from mathchat.models.text.tool_calls import call_of
from mathchat.models.types import Completion, Reply, Request
from mathchat.serial import derive_seed

DEFAULT_MAX_TOKENS = 2048
DEFAULT_TEMPERATURE = 1.0
_CHANNEL_TOKENS = {"<|start|>", "<|channel|>", "<|constrain|>", "<|message|>", "<|end|>"}


class LocalModel:
    """One spec's way of sampling from weights that other specs may share."""

    def __init__(
        self, spec: ModelSpec, engine: Engine, text_format: TextFormat, notes: tuple[str, ...]
    ) -> None:
        self._spec = spec
        self._engine = engine
        self._tokenizer = engine.loaded.tokenizer
        self._context = engine.loaded.context
        self._end_tokens = engine.loaded.end_tokens
        self._format = text_format
        self._unseen = _unseen_tokens(self._tokenizer)
        self._parses_itself = bool(getattr(self._tokenizer, "response_template", None))
        self._notes = notes
        self._marks = ThinkingMarks(self.first_tokens)

    async def complete(self, request: Request) -> Completion:
        """Write `request.n` replies. The prompt is read, and counted, once."""
        if request.thought is None:
            completion = await self._write(request)
            self._marks.learn(completion)
            return completion
        return after_thought(await self._write(await self._marks.written_in(request)), request)

    async def first_tokens(self, text: str, count: int) -> str | None:
        """The start of `text` that is its first `count` tokens."""
        tokens = self._tokenizer.encode(text, add_special_tokens=False)
        if len(tokens) <= count:
            return text
        return as_start_of(text, self._decode(tokens[:count], whole=True))

    async def _write(self, request: Request) -> Completion:
        text = self._format.prompt(request)
        # A template writes the first token itself.
        prompt = self._tokenizer.encode(text, add_special_tokens=not self._format.template)
        sampling = self._sampling(request, len(prompt))
        seeds = [derive_seed(request.seed, index) for index in range(request.n)]
        # Some models mark a tool call, or any part of a reply, with a special token.
        decode = partial(self._decode, whole=bool(request.tools) or self._parses_itself)
        this_try = current_try()
        jobs = [Generation(prompt, sampling, seed, decode, this_try) for seed in seeds]
        if listener := this_try.listener:
            loop = asyncio.get_running_loop()
            jobs[0].show = lambda piece: loop.call_soon_threadsafe(listener.wrote, piece, False)
        written = await self._engine.run(jobs)
        replies = [self._reply(request, text, *pair) for pair in zip(written, seeds, strict=True)]
        tokens = sum(reply.tokens for reply in written)
        return Completion(tuple(replies), len(prompt), tokens, notes=self._notes)

    def _decode(self, tokens: list[int], *, whole: bool) -> str:
        shown = tokens if whole else [token for token in tokens if token not in self._unseen]
        text: str = self._tokenizer.decode(shown, clean_up_tokenization_spaces=False)
        return text

    def _without_unseen(self, text: str) -> str:
        for token in self._unseen.values():
            text = text.replace(token, "")
        return text

    def _reply(self, request: Request, prompt: str, written: Written, seed: int) -> Reply:
        if parsed := self._as_the_tokenizer_says(request, prompt, written, seed):
            return parsed
        text = written.text if request.tools else self._without_unseen(written.text)
        return self._format.reply(request, prompt, text, cut=written.cut, seed=seed)

    def _as_the_tokenizer_says(
        self, request: Request, prompt: str, written: Written, seed: int
    ) -> Reply | None:
        """The reply as the model's own `response_template` reads it, if that finds any parts."""
        if not (self._parses_itself and self._format.template) or request.continues:
            return None
        tools = [{"type": "function", "function": vars(tool)} for tool in request.tools]
        try:
            message = self._tokenizer.parse_response(written.text, prefix=prompt, tools=tools)
            calls = [call_of(call["function"]) for call in message.get("tool_calls") or ()]
        except (ValueError, KeyError, TypeError, RecursionError):
            return None
        calls = calls if request.tools else []
        thought = message.get("reasoning_content") or message.get("thinking")
        # A template may miss a call that is written a little differently, and known marks of
        # thinking are read in one way for all providers.
        if not calls and (not thought or marks_thinking(written.text)):
            return None
        text = self._without_unseen(message.get("content") or "")
        return Reply(text, written.cut, numbered(calls, seed), thought)

    def _sampling(self, request: Request, prompt_tokens: int) -> Sampling:
        room = self._context - prompt_tokens
        if room <= 0:
            raise ContextLimitError(
                f"The prompt has {prompt_tokens:,} tokens, and the model reads {self._context:,}."
            )
        return Sampling(
            DEFAULT_TEMPERATURE if request.temperature is None else request.temperature,
            self._spec.top_p,
            self._spec.top_k,
            min(request.max_tokens or DEFAULT_MAX_TOKENS, room),
            self._end_tokens,
            tuple(filter(None, request.stop)),
        )


def _unseen_tokens(tokenizer: Any) -> dict[int, str]:
    """The special tokens by id, but for those that tell thinking from the answer."""
    added = tokenizer.added_tokens_decoder
    special = {number: str(token) for number, token in added.items() if token.special}
    kept = _CHANNEL_TOKENS if "<|channel|>" in special.values() else set()
    return {n: token for n, token in special.items() if token not in kept and not is_mark(token)}
