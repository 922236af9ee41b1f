"""On the driver: answers one station's events from the ledger."""

import asyncio
from collections.abc import Callable

from mathchat_eval.records import Key
from mathchat_eval.sweep.engines.dask import messages as m
from mathchat_eval.sweep.engines.dask.link import Link
from mathchat_eval.sweep.jobs import Halted, Job
from mathchat_eval.sweep.ledger import Ledger, Stop


class Desk:
    """Holds a station's jobs and permits, so that both can be taken back if it is lost."""

    def __init__(self, link: Link, ledger: Ledger, gates: dict[str, asyncio.Semaphore]) -> None:
        """`gates` bound each endpoint's calls, and are shared by all desks."""
        self.link = link
        self.jobs: dict[Key, Job] = {}
        self._ledger = ledger
        self._gates = gates
        self._permits: dict[int, asyncio.Task[None]] = {}

    def assign(self, job: Job) -> None:
        """Send a job, with the calls stored for it so far."""
        self.jobs[job.key] = job
        stored = self._ledger.store.results(job.key)
        self.link.send(m.Assignment(job.key, job.problem, job.seed, job.examples, stored))

    async def serve(self, after_events: Callable[[], None]) -> None:
        """Handle the station's events until cancelled, or until it is lost."""
        async with asyncio.TaskGroup() as group:
            group.create_task(self.link.keep_sending())
            while True:
                for event in await self.link.fetch():
                    self._handle(event, group)
                after_events()

    def _handle(self, event: m.Event, group: asyncio.TaskGroup) -> None:
        ledger = self._ledger
        match event:
            case m.Permit(ticket=ticket):
                self._permits[ticket] = group.create_task(self._hold(event))
            case m.Release(ticket=ticket):
                self._permits.pop(ticket).cancel()
            case m.Recall(ticket, key, slot, model):
                self.link.send(m.Response(ticket, ledger.recall(key, slot, model)))
            case m.Keep(key, entry, model):
                ledger.keep(key, entry, model)
            case m.Finished(record):
                ledger.finish(record)
                del self.jobs[record.key]
            case m.Abandoned(key, reason):
                ledger.halt(Stop("failure", f"On {self.link.title}: {reason}"))
                del self.jobs[key]

    async def _hold(self, permit: m.Permit) -> None:
        """Grant a permit when its turn comes, and hold it until cancelled."""
        gate = self._gates.setdefault(permit.endpoint, asyncio.Semaphore(permit.limit))
        try:
            async with gate, self._ledger.permit():
                self.link.send(m.Response(permit.ticket, None))
                await asyncio.Event().wait()
        except Halted as halted:
            self.link.send(m.Response(permit.ticket, str(halted)))
