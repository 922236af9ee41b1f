"""Which reply a call gets: the same one in every entry that asks alike, paid for once.

An attempt's first, second and third sending of a request are draws 0, 1 and 2 of it. So `vanilla`
gets draw 0, a vote of 4 gets draws 0 to 3, and a vote of 32 begins with those same four.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TypeVar

from mathchat.models.progress import Listener
from mathchat.models.spec import ModelSpec
from mathchat.models.types import Completion, Request, Usage
from mathchat.runtime.journal import Call, Draw, Journal, Slot
from mathchat.runtime.resources import Runtime
from mathchat.runtime.turns import Timeline
from mathchat.serial import decode, derive_seed, digest, encode

_T = TypeVar("_T")


class Asked:
    """All that a reply depends on but the seed."""

    def __init__(self, model: ModelSpec, request: Request) -> None:
        # Field by field and without defaults, so that stored digests outlive new fields.
        turns = [
            [m.role, m.content, m.tool_call_id, [[c.id, c.name, c.arguments] for c in m.tool_calls]]
            for m in request.messages
        ]
        tools = [[tool.name, tool.description, tool.parameters] for tool in request.tools]
        settings = model.model_dump(mode="json", context="identity", exclude_defaults=True)
        self._before = settings, turns, tools
        self._sampling = request.n, request.stop, request.temperature, request.max_tokens
        self._after: list[object] = ["continues"] if request.continues else []
        if request.thought or request.thinking_budget:
            self._after.append([request.thought, request.in_thought, request.thinking_budget])
        self._digests: dict[int, str] = {}
        self.thoughts = [turn.reasoning for turn in request.messages if turn.reasoning]
        """No part of the digest. Two budgets may reach the same text by different thoughts."""

    def digest(self, seed: int) -> str:
        """A name for the request with this seed."""
        if seed not in self._digests:
            self._digests[seed] = digest(*self._before, [seed, *self._sampling], *self._after)
        return self._digests[seed]


@dataclass(eq=False)
class _Branch:
    """One of several jobs that run at once."""

    numbering: "Numbering"
    parent: "_Branch | None"
    timeline: Timeline | None
    """That of the innermost job of a `Context.together` which it is, or is part of."""
    number: tuple[int, ...] | None = None
    """That of its first draw. Its later draws are numbered below it."""
    has_branches: bool = False


_BRANCH: ContextVar[_Branch | None] = ContextVar("branch", default=None)


def running_timeline() -> Timeline | None:
    """The timeline of the job that the running code is in."""
    branch = _BRANCH.get()
    return branch.timeline if branch else None


class Numbering:
    """Numbers the draws of one attempt, and seeds them, in a way that timing can't change.

    Jobs that run at once begin in order, so their first draws are numbered 0, 1, 2. What job 2 asks
    later is numbered 2.0, or 2.1 if it asks that again, and so never races with another job's.
    Final zeros are dropped, so a method on its own draws just what sample 0 of its vote does.
    A job that waits for anything before its first draw is numbered then, while still in order.
    """

    def __init__(self, seed: int) -> None:
        self._seed, self._first = seed, derive_seed(seed, "1")
        self._opening: str | None = None
        self._taken: set[tuple[str, tuple[int, ...]]] = set()
        self._counts: Counter[tuple[str, tuple[int, ...]]] = Counter()

    async def branch(self, job: Awaitable[_T], timeline: Timeline | None) -> _T:
        """The result of `job`, which runs beside others, on a `timeline` of its own if given."""
        branch = _Branch(self, self._running(), timeline or running_timeline())
        if branch.parent:
            branch.parent.has_branches = True
        asyncio.get_running_loop().call_soon(self._hold_place, branch)
        token = _BRANCH.set(branch)
        try:
            return await job
        finally:
            _BRANCH.reset(token)

    def take(self, asked: Asked) -> tuple[str, int, int]:
        """The name, number and seed of the next draw of a request.

        The opening request's seeds depend on the problem and the sample alone, so that luck falls
        alike on all prompts. Any other's depend on the request, so that no two calls share one.
        """
        request = asked.digest(self._first)
        request = digest(request, asked.thoughts) if asked.thoughts else request
        number = self._number(request, self._running())
        *above, last = _without_final_zeros(number) or (0,)
        request = digest(request, above) if above else request
        self._opening = self._opening or request
        varied = () if request == self._opening else (request,)
        return request, last, derive_seed(self._seed, str(last + 1), *varied)

    def _hold_place(self, branch: _Branch) -> None:
        if branch.number is None and not branch.has_branches:
            self._number("", branch)

    def _number(self, request: str, branch: _Branch | None) -> tuple[int, ...]:
        fresh = []
        while branch and branch.number is None:
            fresh.append(branch)
            branch = branch.parent
        number = self._next(request, (branch and branch.number) or ())
        for branch in fresh:
            branch.number = number
        return number

    def _next(self, request: str, above: tuple[int, ...]) -> tuple[int, ...]:
        while True:
            number = (*above, self._counts[request, above])
            self._counts[request, above] += 1
            if (name := (request, _without_final_zeros(number))) not in self._taken:
                self._taken.add(name)
                return number

    def _running(self) -> _Branch | None:
        branch = _BRANCH.get()
        return branch if branch and branch.numbering is self else None


def _without_final_zeros(number: tuple[int, ...]) -> tuple[int, ...]:
    return _without_final_zeros(number[:-1]) if number and not number[-1] else number


@dataclass(frozen=True)
class Drawing:
    """Gets the reply for one of an attempt's slots, from the pool or else from the model."""

    runtime: Runtime
    model: ModelSpec
    journal: Journal
    slot: Slot
    draw: Draw
    lose: Callable[[Usage], None]
    """Is told the cost of each try that gave no reply."""
    listener: Listener | None = None

    def further(self, step: str, *marks: object) -> "Drawing":
        """The drawing of another part of the same reply, which `marks` tell from all others."""
        name = digest(self.draw.request, *marks)
        slot = replace(self.slot, position=f"{self.slot.position}+{step}", digest=name)
        return replace(self, slot=slot, draw=replace(self.draw, request=name))

    async def get(
        self, request: Request, settle: Callable[[Completion], Completion]
    ) -> tuple[Completion, bool]:
        """The reply, and whether it was bought now. If so, it is stored as `settle` gives it.

        A reply from the pool is not yet this attempt's: `use` what is used of it.
        """
        async with self.journal.claim(self.draw) as drawn:
            if drawn is not None:
                return decode(Completion, drawn), False
            kept: list[Completion] = []

            async def keep(billed: Completion) -> None:
                kept.append(completion := settle(billed))
                await self._keep(completion, self.draw)
                if completion.prompt_tokens < billed.prompt_tokens:
                    await self._count_resent(billed, completion)

            endpoint = await self.runtime.endpoint(self.model)
            await endpoint.call(
                request, lambda: self.journal.permit(self.model), keep, self._lose, self.listener
            )
            return kept[0], True

    async def use(self, completion: Completion) -> None:
        """Record that the attempt had this from the pool."""
        await self._keep(completion, None)

    async def first_tokens(self, text: str, count: int) -> str | None:
        """The first `count` tokens of `text`, if the model's tokenizer can be had."""
        return await (await self.runtime.endpoint(self.model)).first_tokens(text, count)

    async def _keep(self, completion: Completion, draw: Draw | None) -> None:
        slot, model = self.slot, self.model
        if completion.paused and "+" not in slot.position.rpartition("/")[2]:
            # The slot itself is for a whole reply, which a resumed attempt takes as it stands.
            slot = replace(slot, position=f"{slot.position}+0")
        result, usage = encode(completion, defaults=False), model.usage_of(completion)
        call = Call(slot, result, model.title, usage, completion.notes, completion.model, draw)
        await self.journal.keep(call)

    async def _lose(self, cost: Completion) -> None:
        usage = self.model.usage_of(cost).as_lost()
        self.lose(usage)
        await self.journal.keep(Call(replace(self.slot, kind="lost"), "", self.model.title, usage))

    async def _count_resent(self, billed: Completion, kept: Completion) -> None:
        whole, part = self.model.usage_of(billed).usd, self.model.usage_of(kept).usd
        usage = Usage(
            billed.prompt_tokens,
            usd=whole if whole is None or part is None else max(0.0, whole - part),
            cached_tokens=billed.cached_tokens,
        )
        slot = replace(self.slot, kind="resent")
        await self.journal.keep(Call(slot, "", self.model.title, usage))
