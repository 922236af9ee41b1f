"""A first-come, first-served semaphore that tasks of different event loops can share."""

import asyncio
import threading
from collections import deque
from concurrent.futures import Future


class Gate:
    """Lets `width` tasks in at once. asyncio's own semaphore is tied to a single loop."""

    def __init__(self, width: int) -> None:
        self._free = width
        self._waiting: deque[Future[None]] = deque()
        self._lock = threading.Lock()

    async def __aenter__(self) -> None:
        with self._lock:
            if self._free:
                self._free -= 1
                return
            place: Future[None] = Future()
            self._waiting.append(place)
        try:
            await asyncio.wrap_future(place)
        except asyncio.CancelledError:
            if not place.cancel():  # It had been let in already.
                self._leave()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._leave()

    def _leave(self) -> None:
        with self._lock:
            while self._waiting:
                place = self._waiting.popleft()
                if place.set_running_or_notify_cancel():
                    place.set_result(None)
                    return
            self._free += 1
