"""On a worker: where a station's thread meets the driver's calls, which run on Dask's loop."""

import asyncio
import pickle
import queue
import time
from collections import deque

from mathchat_eval.sweep.engines.dask.messages import Event, Order

POLL_SECONDS = 1.0
# Events that come close together share one trip through the scheduler.
_GATHER_SECONDS = 0.02


class Mailbox:
    """The orders for one station and the events from it."""

    def __init__(self) -> None:
        self.orders: queue.SimpleQueue[list[Order]] = queue.SimpleQueue()
        self.last_contact = time.monotonic()
        self._events: deque[Event] = deque()
        self._arrived = asyncio.Event()
        self._loop = asyncio.get_running_loop()

    def post(self, event: Event) -> None:
        """Leave an event for the driver, from any thread."""
        self._events.append(event)
        if not self._arrived.is_set():
            self._loop.call_soon_threadsafe(self._arrived.set)

    async def take(self) -> list[Event]:
        """The events that are waiting, or that come within `POLL_SECONDS`."""
        self.last_contact = time.monotonic()
        if not self._events:
            try:
                await asyncio.wait_for(self._arrived.wait(), POLL_SECONDS)
            except TimeoutError:
                return []
        await asyncio.sleep(_GATHER_SECONDS)
        self._arrived.clear()
        return [self._events.popleft() for _ in range(len(self._events))]


MAILBOXES: dict[str, Mailbox] = {}
"""By station. Several drivers may use one worker."""


async def open_mailbox(station: str) -> None:
    """Called by the driver before it starts the station."""
    MAILBOXES[station] = Mailbox()


async def deliver(station: str, orders: bytes) -> None:
    """Called by the driver with pickled orders."""
    MAILBOXES[station].orders.put(pickle.loads(orders))


async def collect(station: str) -> bytes:
    """Called by the driver, over and over, for pickled events."""
    return pickle.dumps(await MAILBOXES[station].take())
