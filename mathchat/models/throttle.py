"""A limit on calls in flight that shrinks under rate limits and grows back."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

# One stray 429 among many successes is noise; the limit shrinks when they are this common.
_CONGESTED_SHARE = 0.2
_MEMORY = 0.95


class Throttle:
    """Admits up to `limit` calls at once, first come first served."""

    def __init__(self, most: int) -> None:
        self.limit = float(most)
        self._most = most
        self._active = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._refused_share = 0.0
        self._generation = 0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[int]:
        """Hold a place. The value is a ticket for `refused`."""
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._admit()
        try:
            await turn
            yield self._generation
        finally:
            if turn.done() and not turn.cancelled():
                self._active -= 1
                self._admit()

    def succeeded(self) -> None:
        """Grow by about one place for each full round of successes."""
        self._refused_share *= _MEMORY
        self.limit = min(self._most, self.limit + 1 / self.limit)

    def refused(self, ticket: int) -> None:
        """Halve the limit, once for all the calls that were sent under the same one."""
        self._refused_share = self._refused_share * _MEMORY + 1 - _MEMORY
        if ticket == self._generation and self._refused_share > _CONGESTED_SHARE:
            self._generation += 1
            self.limit = max(1, min(self.limit, self._active) / 2)

    def _admit(self) -> None:
        while self._waiting and self._active < int(self.limit):
            turn = self._waiting.popleft()
            if not turn.done():
                self._active += 1
                turn.set_result(None)
