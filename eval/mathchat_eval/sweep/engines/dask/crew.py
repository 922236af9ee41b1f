"""On the driver: the cluster's workers, as they come and go."""

import asyncio
import time

from distributed import Client

from mathchat.errors import FatalError, InputError
from mathchat_eval.sweep.engines.dask.link import Link, WorkerLostError
from mathchat_eval.sweep.engines.dask.messages import Brief

ROLL_CALL_SECONDS = 1.0
_ANSWER_SECONDS = 20


class Crew:
    """The links to all usable workers."""

    def __init__(self, client: Client, brief: Brief, patience: float) -> None:
        self.links: set[Link] = set()
        self.brief = brief
        self._client = client
        self._patience = patience
        self._met: dict[str, Link] = {}
        self._empty_since = time.monotonic()

    async def assemble(self) -> None:
        """Start a station on each worker that is there now. An unfit one refuses the run."""
        while not self.links:
            try:
                newcomers, _ = await self.roll_call()
            except FatalError as error:
                raise InputError(str(error)) from None
            failures = await asyncio.gather(*map(self.admit, newcomers), return_exceptions=True)
            if refused := [str(failure) for failure in failures if failure]:
                raise InputError("\n".join(refused))
            if not self.links:
                await asyncio.sleep(ROLL_CALL_SECONDS)

    async def admit(self, link: Link) -> None:
        """Start a station on a worker. One that vanishes meanwhile is passed over."""
        try:
            await link.open(self.brief)
        except WorkerLostError:
            return
        self.links.add(link)

    async def roll_call(self) -> tuple[list[Link], list[Link]]:
        """The workers that are new, and those of the crew that the scheduler has lost."""
        present = await self._workers()
        self._met = {address: link for address, link in self._met.items() if address in present}
        new = [Link(self._client, at, name) for at, name in present.items() if at not in self._met]
        self._met |= {link.address: link for link in new}
        if self.links or new:
            self._empty_since = time.monotonic()
        elif time.monotonic() - self._empty_since > self._patience:
            raise FatalError(
                f"The Dask cluster has had no usable worker for {self._patience:g} s. "
                "Start one with 'dask worker', or raise engine.worker_wait."
            )
        return new, [link for link in self.links if link.address not in present]

    def forget(self, link: Link) -> None:
        """Drop a lost link. If its worker is still there, it gets a new station."""
        self.links.discard(link)
        if self._met.get(link.address) is link:
            del self._met[link.address]

    async def dismiss(self) -> None:
        """End every station."""
        await asyncio.gather(*(link.close() for link in self._met.values()))

    async def _workers(self) -> dict[str, str]:
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                info = await self._client.scheduler.identity(n_workers=-1)  # type: ignore[union-attr]
        except (OSError, AttributeError, RuntimeError):
            self._met = {}
            raise FatalError("The Dask scheduler has stopped answering. Start it again.") from None
        return {address: str(worker["name"]) for address, worker in info["workers"].items()}
