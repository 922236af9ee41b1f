"""Thinking budgets, which share one thought.

A thought is written in parts. Whoever needs more of it than the pool holds pays for the next part,
which pauses at their own budget. So nobody pays for thinking that no entry uses, and each budget's
thought is the start of the larger ones'. At its budget, a thought is closed and the model answers.
"""

from dataclasses import dataclass, replace
from functools import partial

from mathchat.answers import OPENING, THINKING_MARKS
from mathchat.config import Prompt
from mathchat.models.thinking import read_replies
from mathchat.models.types import Completion, Message, Reply, Request, Usage
from mathchat.runtime.draws import Drawing
from mathchat.serial import derive_seed

_SLACK = 2
"""Tokens by which a server's count may miss the limit that it stopped at."""


class ClosingPrompt(Prompt):
    """The words that end a thought at its budget."""

    default = "thinking"
    variables = frozenset()

    closing: str


@dataclass
class Thought:
    """One call's reply, as far as it has been written or found."""

    drawing: Drawing
    request: Request
    budget: int | None
    closing: str

    def __post_init__(self) -> None:
        self.usage = Usage()
        """What the reply would have cost an entry that shared nothing."""
        self._reply = Reply("", cut=True)
        self._parts = 0

    async def complete(self) -> Completion:
        """The whole reply. For most calls, that is the first part."""
        part = await self._next_part()
        if not part.paused:
            return part
        opening = part.opening
        self._add(part)
        while part.paused:
            self._add(part := await (self._close() if self._is_due else self._next_part()))
        return replace(part, replies=(_as_if_unbroken(self._reply, opening),))

    @property
    def _so_far(self) -> tuple[str | None, str]:
        return self._reply.reasoning, self._reply.text

    @property
    def _is_open(self) -> bool:
        return not (self._reply.text or self._reply.tool_calls)

    @property
    def _room(self) -> int | None:
        """How many more tokens it may think."""
        return self.budget - self.usage.completion_tokens if self.budget and self._is_open else None

    @property
    def _is_due(self) -> bool:
        return self._room is not None and self._room <= _SLACK

    async def _next_part(self) -> Completion:
        request = (
            self._going_on(self._reply.reasoning, self._is_open) if self._parts else self.request
        )
        drawing = self._further("more", *self._so_far) if self._parts else self.drawing
        room = self._room
        pause = room if room is not None and room < (request.max_tokens or room + 1) else None
        limited = replace(request, max_tokens=pause) if pause else request
        settle = partial(self._settled, request=limited, pause=pause)
        part, bought = await drawing.get(limited, settle)
        if not bought and pause and part.completion_tokens > pause + _SLACK:
            if shorter := await self._shortened(part, request, pause):
                part = shorter
            else:
                # With no tokenizer, an exact budget is worth more than a shared thought.
                drawing = self._further("apart", *self._so_far, pause)
                part, bought = await drawing.get(limited, settle)
        return await self._count(drawing, part, bought, calls=int(not self._parts))

    async def _close(self) -> Completion:
        words = f"\n\n{self.closing}\n" if self.closing else ""
        self._reply = replace(self._reply, reasoning=(self._reply.reasoning or "").rstrip() + words)
        request = self._going_on(self._reply.reasoning, is_open=False)

        def forced(answer: Completion) -> Completion:
            return replace(answer, replies=(replace(answer.replies[0], forced=True),))

        drawing = self._further("closed", *self._so_far)
        return await self._count(drawing, *await drawing.get(request, forced), calls=1)

    def _further(self, *marks: object) -> Drawing:
        return self.drawing.further(str(self._parts), *marks)

    def _going_on(self, thought: str | None, is_open: bool) -> Request:
        """The request with the reply so far as the assistant's unfinished turn."""
        request, text = self.request, self._reply.text
        earlier = request.messages[:-1] if request.continues else request.messages
        turn = Message("assistant", text, reasoning=(request.thought or "") + (thought or ""))
        left = request.max_tokens and max(1, request.max_tokens - self.usage.completion_tokens)
        return replace(
            request,
            messages=(*earlier, turn if turn.reasoning else replace(turn, reasoning=None)),
            continues=True,
            in_thought=is_open,
            max_tokens=left,
            seed=derive_seed(request.seed, self._parts, is_open),
        )

    def _settled(self, part: Completion, request: Request, pause: int | None) -> Completion:
        """A part as it is stored. A later one's prompt is the price of sharing, not its own."""
        if self._parts:
            part = replace(part, prompt_tokens=0, cached_tokens=0, cache_write_tokens=0, usd=None)
        if pause is None or not part.replies[0].cut:
            return part
        if part.estimated:
            part = replace(part, completion_tokens=pause)
        if part.completion_tokens < pause - _SLACK:  # It was the context that ran out.
            return part
        (reply,) = read_replies(part, request, self.drawing.model)
        if request.tools:  # Half of a tool call can't be gone on with, so it is written again.
            reply = replace(reply, text="", tool_calls=())
        thinking = part.reasoning_tokens if reply.text else part.completion_tokens
        return _paused(replace(part, reasoning_tokens=thinking), reply)

    async def _shortened(self, part: Completion, request: Request, room: int) -> Completion | None:
        """A longer part, as if it had paused after `room` tokens. None without a tokenizer."""
        (reply,) = read_replies(part, request, self.drawing.model)
        thought = reply.reasoning or ""
        if len(thought.encode(errors="replace")) <= room:
            return part
        start = await self.drawing.first_tokens(thought, room)
        if start is None:
            return None
        if len(start.strip()) >= len(thought.strip()):
            return part
        part = replace(part, completion_tokens=room, reasoning_tokens=room, usd=None)
        return _paused(part, Reply("", cut=True, reasoning=start))

    async def _count(
        self, drawing: Drawing, part: Completion, bought: bool, calls: int
    ) -> Completion:
        if not bought:
            await drawing.use(part)
        usage = self.drawing.model.usage_of(part)
        self.usage += usage if calls else replace(usage, calls=0)
        self._parts += 1
        return part

    def _add(self, part: Completion) -> None:
        before, new = self._reply, part.replies[0]
        self._reply = replace(
            new,
            text=before.text + new.text,
            reasoning=(before.reasoning or "") + (new.reasoning or "") or None,
        )


def _paused(part: Completion, reply: Reply) -> Completion:
    """`part` as `reply`, whose thought is apart, and with a note of how that came."""
    came, opening = part.replies[0], part.opening
    if reply.reasoning and not came.reasoning:
        opening = came.text.partition(reply.reasoning)[0]
    return replace(part, replies=(reply,), paused=True, opening=opening)


def _as_if_unbroken(reply: Reply, opening: str | None) -> Reply:
    """A thought that came in the text goes back there, so that later turns don't show a pause."""
    closing = opening is not None and THINKING_MARKS.get(opening.strip() or OPENING)
    if not (closing and (reply.text or reply.tool_calls)):
        return reply
    return replace(reply, text=f"{opening}{reply.reasoning}{closing}{reply.text}", reasoning=None)
