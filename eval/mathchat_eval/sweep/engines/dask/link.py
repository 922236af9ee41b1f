"""On the driver: the line to one worker's station."""

import asyncio
import pickle
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from distributed import Client, Future

from mathchat.errors import InfrastructureError, InputError
from mathchat.sandbox import Confinement
from mathchat_eval.sweep.engines.dask import mailbox, versions
from mathchat_eval.sweep.engines.dask import messages as m
from mathchat_eval.sweep.engines.dask.station import LEASE_SECONDS, run_station

_FAREWELL_SECONDS = 10


class WorkerLostError(InfrastructureError):
    """The worker, or the way to it, is gone."""


class Link:
    """Sends orders to a station and fetches its events, each in order."""

    def __init__(self, client: Client, address: str, name: str) -> None:
        self.address = address
        self.title = f"worker {address}" if name == address else f"worker '{name}' ({address})"
        self.confinement = Confinement("full", ())
        self._client = client
        self._station = f"mathchat-station-{uuid.uuid4().hex}"
        self._task: Future[None] | None = None
        self._outbox: list[m.Order] = []
        self._filled = asyncio.Event()

    async def open(self, brief: m.Brief) -> None:
        """Start the station. Raises `InputError`, with the worker's name, if it is unfit."""
        reason = await self._version_fault()
        if reason is None:
            await self._call(mailbox.open_mailbox, self._station)
            self._task = self._client.submit(
                run_station, self._station, brief, key=self._station, workers=[self.address]
            )
            while not (events := await self.fetch()):
                pass
            if isinstance(events[0], m.Ready):
                self.confinement = events[0].confinement
                return
            reason = events[0].reason if isinstance(events[0], m.Unfit) else None
        raise InputError(f"The Dask {self.title} is refused. {reason}")

    def send(self, order: m.Order) -> None:
        """Queue an order. Those queued together travel as one shard."""
        self._outbox.append(order)
        self._filled.set()

    async def keep_sending(self) -> None:
        """Deliver orders until cancelled, or until the worker is lost."""
        while await self._filled.wait():
            self._filled.clear()
            orders, self._outbox = self._outbox, []
            await self._call(mailbox.deliver, self._station, pickle.dumps(orders))

    async def fetch(self) -> list[m.Event]:
        """The station's next events; none if it had nothing to say for a while."""
        events: list[m.Event] = pickle.loads(await self._call(mailbox.collect, self._station))
        return events

    async def close(self) -> None:
        """End the station, and wait for it to clear up."""
        task, self._task = self._task, None
        if task is not None:
            with suppress(Exception):
                async with asyncio.timeout(_FAREWELL_SECONDS):
                    await self._call(mailbox.deliver, self._station, pickle.dumps([m.Dismissal()]))
                    await task

    async def _version_fault(self) -> str | None:
        try:
            return versions.mismatch(await self._call(versions.describe))
        except WorkerLostError as lost:
            if isinstance(lost.__cause__, OSError):
                raise
            return f"It can't run this version of MathChat ({lost}). Install the same there."

    async def _call(self, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            async with asyncio.timeout(LEASE_SECONDS):
                results = await self._client.run(function, *arguments, workers=[self.address])
            return results[self.address]
        except Exception as error:
            # Whatever the worker raised arrives here as it is, so no narrower class will do.
            raise WorkerLostError(f"{type(error).__name__}: {error}") from error
