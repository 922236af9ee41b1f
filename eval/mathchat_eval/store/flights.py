"""Calls in flight. They count toward the budget, and as lost if the process dies."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from mathchat.errors import MathChatError
from mathchat.models import Completion, ModelSpec, Usage
from mathchat.models.progress import RequestSize
from mathchat_eval.records import Caller, Charge, Key
from mathchat_eval.store.budget import Meter
from mathchat_eval.store.writer import Store

TICK_SECONDS = 0.1
_STORED_EVERY = 10
"""Ticks between updates of what the calls in flight would be charged."""


class Overrun(Exception):
    """A reply with no limit was cut off, since the calls in flight alone had used the budget."""


@dataclass(eq=False)
class Flight:
    """One call, from when it is permitted until it ends."""

    key: Key
    model: ModelSpec
    size: RequestSize
    received: Callable[[], int]
    """How many tokens of its reply have come."""
    sent: float = field(init=False)

    def cost(self, written: int) -> Usage:
        """Its cost, with a reply of so many tokens."""
        return self.model.usage_of(Completion((), self.size.prompt_tokens, written, estimated=True))

    def if_lost(self) -> Usage:
        """What may have been billed, if no more is heard of it."""
        written = self.received() or self.size.lost(time.monotonic() - self.sent).completion_tokens
        return self.cost(written).as_lost()

    def charge(self) -> Charge:
        """The same, for the store."""
        caller = Caller(self.key.model, self.key.method, "")
        return Charge("lost", self.model.title, self.if_lost(), caller)


class Flights:
    """The calls in flight of one run."""

    def __init__(self, store: Store, meter: Meter) -> None:
        self.flying: dict[Flight, tuple[int, asyncio.Timeout]] = {}
        """Each with the number of its charge, and the way to cut it off."""
        self._store, self._meter = store, meter
        self._streamed = Meter(meter.budget)
        self._ticker: asyncio.Task[None] | None = None

    def would_reach(self, extra: Usage) -> bool:
        """Whether what is spent, what has streamed in and `extra` reach the budget together."""
        paid, streamed = self._meter, self._streamed
        total = Meter(paid.budget, paid.spent + streamed.spent, paid.usd + streamed.usd)
        total.add(extra)
        return bool(total.reached())

    @asynccontextmanager
    async def fly(self, flight: Flight) -> AsyncIterator[None]:
        """Hold this around the call. It may end the call by raising `Overrun`."""
        flight.sent = time.monotonic()
        number = self._store.charge(flight.charge(), in_flight=True)
        if self._ticker is None or self._ticker.done():
            self._ticker = asyncio.create_task(self._tick())
        try:
            async with asyncio.timeout(None) as cutoff:
                self.flying[flight] = number, cutoff
                yield
        except TimeoutError:
            if cutoff.expired():
                raise Overrun from None
            raise
        finally:
            del self.flying[flight]
            self._store.drop_charge(number)

    async def _tick(self) -> None:
        ticks = 0
        while True:
            await asyncio.sleep(TICK_SECONDS)
            self._count_streams()
            if not self.flying:
                return
            ticks += 1
            if not ticks % _STORED_EVERY:
                # A store that has failed says so at the next result.
                with suppress(MathChatError), self._store.transaction():
                    for flight, (number, _) in self.flying.items():
                        self._store.charge(flight.charge(), in_flight=True, number=number)

    def _count_streams(self) -> None:
        if not self._meter.is_limited:
            return
        self._streamed = Meter(self._meter.budget)
        for flight in self.flying:
            if written := flight.received():
                self._streamed.add(flight.cost(written))
        # Any other call is left to end, as cutting it off would waste what it has cost.
        for flight, (_, cutoff) in self.flying.items() if self._streamed.reached() else ():
            if flight.size.limit is None and not cutoff.expired():
                cutoff.reschedule(0)
