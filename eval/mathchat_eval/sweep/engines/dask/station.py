"""On a worker: the task that runs the driver's jobs, with one runtime for all of them."""

import asyncio
import itertools
import queue
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from distributed import secede

from mathchat.config import validate
from mathchat.errors import MathChatError
from mathchat.journal import Entry, Slot
from mathchat.models import ModelSpec
from mathchat.runtime import Runtime
from mathchat_eval.sweep.config import Sweep
from mathchat_eval.sweep.engines.dask import messages as m
from mathchat_eval.sweep.engines.dask.mailbox import MAILBOXES, POLL_SECONDS, Mailbox
from mathchat_eval.sweep.jobs import Halted, Job, perform

LEASE_SECONDS = 60
"""A station that hears nothing for this long takes the driver for dead, and ends."""


def run_station(name: str, brief: m.Brief) -> None:
    """The Dask task. It gives up its thread slot, since it mostly waits."""
    secede()
    try:
        asyncio.run(_serve(MAILBOXES[name], brief))
    finally:
        del MAILBOXES[name]


async def _serve(mailbox: Mailbox, brief: m.Brief) -> None:
    try:
        sweep = validate(Sweep, brief.config)
        confinement = sweep.sandbox.verify("It")
        sandbox = sweep.sandbox.create(brief.hidden)
        async with Runtime(concurrency=sweep.concurrency, sandbox=sandbox) as runtime:
            await runtime.check(*sweep.models, *sweep.methods)
            mailbox.post(m.Ready(confinement))
            await _Station(mailbox, sweep, runtime).serve()
    except MathChatError as error:
        mailbox.post(m.Unfit(str(error)))
        # The mailbox has to stay until the driver has read that.
        async for _ in _orders(mailbox):
            pass


async def _orders(mailbox: Mailbox) -> AsyncIterator[m.Order]:
    while time.monotonic() - mailbox.last_contact < LEASE_SECONDS:
        with suppress(queue.Empty):
            for order in await asyncio.to_thread(mailbox.orders.get, timeout=POLL_SECONDS):
                if isinstance(order, m.Dismissal):
                    return
                yield order


class _Station:
    def __init__(self, mailbox: Mailbox, sweep: Sweep, runtime: Runtime) -> None:
        self.post = mailbox.post
        self.sweep = sweep
        self.tickets = itertools.count()
        self._mailbox = mailbox
        self._runtime = runtime
        self._models = {model.title: model for model in sweep.models}
        self._methods = {method.title: method for method in sweep.methods}
        self._awaited: dict[int, asyncio.Future[str | None]] = {}

    async def serve(self) -> None:
        running: set[asyncio.Task[None]] = set()
        async with asyncio.TaskGroup() as group:
            async for order in _orders(self._mailbox):
                if isinstance(order, m.Assignment):
                    task = group.create_task(self._attempt(order))
                    running.add(task)
                    task.add_done_callback(running.discard)
                elif isinstance(order, m.Response):
                    awaited = self._awaited.pop(order.ticket)
                    if not awaited.done():
                        awaited.set_result(order.text)
            for task in running:
                task.cancel()

    async def ask(self, question: m.Permit | m.Recall) -> str | None:
        """The driver's response."""
        response: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
        self._awaited[question.ticket] = response
        self.post(question)
        return await response

    async def _attempt(self, given: m.Assignment) -> None:
        key = given.key
        model, method = self._models[key.model], self._methods[key.method]
        job = Job(key, model, method, given.problem, given.seed, given.examples)
        try:
            self.post(m.Finished(await perform(job, self._runtime, _RemoteJournal(self, given))))
        except MathChatError as error:
            self.post(m.Abandoned(key, str(error)))


@dataclass(frozen=True)
class _RemoteJournal:
    """Events keep their order, so the driver stores a call before it sees the permit's end."""

    station: _Station
    assignment: m.Assignment

    async def recall(self, slot: Slot, model: ModelSpec | None) -> str | None:
        station, stored = self.station, self.assignment.stored.get(slot)
        if stored is None and model and station.sweep.cache:
            ticket = next(station.tickets)
            return await station.ask(m.Recall(ticket, self.assignment.key, slot, model))
        return stored

    @asynccontextmanager
    async def permit(self, model: ModelSpec) -> AsyncIterator[None]:
        station, most = self.station, self.station.sweep.concurrency
        ticket, limit = next(station.tickets), min(most, model.concurrency or most)
        try:
            if refusal := await station.ask(m.Permit(ticket, model.endpoint_name, limit)):
                raise Halted(refusal)
            yield
        finally:
            station.post(m.Release(ticket))

    async def keep(self, entry: Entry, model: ModelSpec | None) -> None:
        for_cache = model if self.station.sweep.cache else None
        self.station.post(m.Keep(self.assignment.key, entry, for_cache))
