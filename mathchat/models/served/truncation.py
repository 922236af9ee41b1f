"""Finds out a server that silently cuts a prompt to fit its context, as Ollama does.

The sign is a count of prompt tokens that is too low, but a server may also just count badly. So a
suspect prompt is sent again with a few more words in its first turn. If the server counts other
prompts properly and this count doesn't move, those words never reached the model.
"""

import asyncio
import re
from collections import OrderedDict, defaultdict
from dataclasses import replace

from mathchat.errors import FatalError
from mathchat.models import tokens
from mathchat.models.served.sender import Sender
from mathchat.models.served.server_info import ServerInfo
from mathchat.models.types import Completion, Message, Request

UNCHECKED = (
    "the server counted fewer tokens than some prompts seem to have, and couldn't be asked why. "
    "Check that its context is large enough."
)
_PADDING = " one two three four five six seven eight nine ten" * 2
_YARDSTICK = "Repeat these words:" + _PADDING * 3
_YARDSTICK_TOKENS = range(50, 400)
_SMALLEST_CONTEXT = 120
_ROUND = 256
"""Contexts are multiples of this, and a prompt that is cut to one may be a few tokens short."""
_SUSPECT_SHARE = 0.7
_SHORT = 64
_SHORT_THOUGHT = 24
_REMEMBERED = 4096
# Few tokenizers split a text into more pieces than this.
_PIECE = re.compile(rb"[A-Za-z]{1,4}|\S|\s(?![A-Za-z])")
_TOKENS_A_TURN = 8
_TEMPLATE_TOKENS = 40


class TruncationCheck:
    """Watches the counts of one model."""

    def __init__(self, sender: Sender, info: ServerInfo) -> None:
        self._spec = sender.wire.spec
        self._sender = sender
        self._info = info
        self._context: int | None = None
        """The size of the context, if the server has said."""
        self._credible: set[int] = set()
        """The first two different counts that suit their prompts."""
        self._counts_well: bool | None = None
        self._most = 0
        """The highest count so far."""
        self._suspect_share = _SUSPECT_SHARE
        self._earlier: OrderedDict[int, int] = OrderedDict()
        """The counts of recent prompts, by their hash."""
        self._turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._findings: dict[int, tuple[str, ...]] = {}
        """The notes on each suspect prompt that has been looked into, by its hash."""

    async def check(self, request: Request, completion: Completion) -> tuple[str, ...]:
        """Raise `FatalError` if the model didn't see all of `request`. Else any notes."""
        counted = completion.prompt_tokens
        if not counted or completion.estimated or self._counts_well is False:
            return ()
        if self._sender.is_ollama:
            self._context = await self._info.ollama_context()
        if self._context and counted >= self._context:
            raise self._cut(counted)
        text = tokens.prompt_text(request)
        needed = tokens.estimate(text)
        suspect = self._is_suspect(request, text, counted, needed)
        self._remember(request, counted, needed)
        notes = await self._investigate_once(request, counted, needed) if suspect else ()
        if self._context and counted + completion.completion_tokens > self._context + 1:
            raise self._failure(
                f"let a reply outgrow its context of {self._context:,} tokens, and dropped the "
                "start of the prompt to go on"
            )
        return notes

    async def holds_thought(self, request: Request, completion: Completion) -> bool | None:
        """Whether the prompt's count includes the thought that was sent. None if it can't tell."""
        counted, needed = completion.prompt_tokens, tokens.estimate(request.thought or "")
        if not counted or self._counts_well is False or needed < _SHORT_THOUGHT:
            return None
        opening = request.without_unfinished_turn()
        before = self._earlier.get(hash(opening.messages)) or await self._sender.count(opening)
        if before is None:
            return None
        said = tokens.estimate(request.messages[-1].content)
        if counted - before >= (needed + said) / tokens.FAR_BELOW:
            return True
        return None if await self._check_counting(counted) is False else False

    def _is_suspect(self, request: Request, text: str, counted: int, needed: int) -> bool:
        if self._context:
            pieces = len(_PIECE.findall(text.encode(errors="replace")))
            turns = _TOKENS_A_TURN * len(request.messages) + _TEMPLATE_TOKENS
            return pieces + turns > self._context
        if counted < _SMALLEST_CONTEXT and not self._credible - {counted}:
            return False
        if needed > _SHORT and counted < needed * self._suspect_share:
            return True
        if _is_round(counted) and self._most <= counted < needed * 2:
            return True
        return self._failed_to_grow(request, counted)

    def _failed_to_grow(self, request: Request, counted: int) -> bool:
        """Whether a conversation's count rose by much less than its new turns need."""
        messages = request.messages
        last = max((n for n, turn in enumerate(messages) if turn.role == "assistant"), default=0)
        before = self._earlier.get(hash(messages[:last]))
        if before is None or not self._credible - {counted}:
            return False
        added = tokens.prompt_text(Request(messages[last:]))
        return counted - before < tokens.estimate(added) * self._suspect_share - _TOKENS_A_TURN

    def _remember(self, request: Request, counted: int, needed: int) -> None:
        self._most = max(self._most, counted)
        if len(self._credible) < 2 and counted >= needed * _SUSPECT_SHARE:
            self._credible.add(counted)
        self._earlier[hash(request.messages)] = counted
        if len(self._earlier) > _REMEMBERED:
            self._earlier.popitem(last=False)

    async def _investigate_once(
        self, request: Request, counted: int, needed: int
    ) -> tuple[str, ...]:
        """The samples of a vote have one prompt, and come back together."""
        prompt = hash((request.messages, counted))
        async with self._turns[prompt]:
            if prompt not in self._findings:
                self._findings[prompt] = await self._investigate(request, counted, needed)
            return self._findings[prompt]

    async def _investigate(self, request: Request, counted: int, needed: int) -> tuple[str, ...]:
        padded = await self._sender.count(_padded(request))
        if padded is not None and abs(padded - counted) > 1:
            # This tokenizer is thriftier than the estimate, so don't pay to learn that again.
            self._suspect_share = min(self._suspect_share, 0.9 * counted / max(needed, counted))
            return ()
        counts_well = await self._check_counting(counted)
        far_below = counted < needed / 2
        if counts_well is False:
            return ()
        is_shown = counts_well and (padded is not None or far_below)
        if is_shown or (far_below and _is_round(counted)):
            raise self._cut(counted)
        return (UNCHECKED,)

    async def _check_counting(self, counted: int) -> bool | None:
        """Whether the server's counts follow the text at all. None if that can't be found out."""
        if self._credible - {counted} or self._context:
            return True
        if self._counts_well is None:
            known = await self._sender.count(Request((Message("user", _YARDSTICK),)))
            if known is not None:
                self._counts_well = known != counted and known in _YARDSTICK_TOKENS
        return self._counts_well

    def _cut(self, counted: int) -> FatalError:
        return self._failure(f"cut a prompt to fit its context: it read only {counted:,} tokens")

    def _failure(self, what: str) -> FatalError:
        for_ollama = (
            "start Ollama with a larger OLLAMA_CONTEXT_LENGTH, or set num_ctx in a Modelfile"
        )
        remedy = for_ollama if self._sender.is_ollama else f"for Ollama, {for_ollama}"
        return FatalError(
            f"{self._spec.url} silently {what}, so '{self._spec.name}' didn't see the whole "
            f"problem. That reply is not scored. Give the server a larger context ({remedy}), "
            "and run again."
        )


def _is_round(counted: int) -> bool:
    return counted >= _ROUND - 4 and -counted % _ROUND <= 4


def _padded(request: Request) -> Request:
    """With more words in the oldest turn that a server may drop, which is never the system's."""
    messages = list(request.messages)
    first = next((n for n, turn in enumerate(messages) if turn.role != "system"), 0)
    messages[first] = replace(messages[first], content=messages[first].content + _PADDING)
    return replace(request, messages=tuple(messages))
