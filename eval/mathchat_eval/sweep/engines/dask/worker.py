"""On a worker: the task that runs the driver's jobs, and its channel to the driver."""

import asyncio
import hashlib
import itertools
import pickle
import queue
import sys
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from distributed import secede

import mathchat.version
from mathchat.config import validate
from mathchat.errors import MathChatError
from mathchat.models import ModelSpec
from mathchat.models.progress import RequestSize, Try, current_try
from mathchat.runtime.journal import Call, Draw, Journal, Slot
from mathchat.runtime.resources import Runtime
from mathchat.sandbox import confinement
from mathchat_eval.records import Key
from mathchat_eval.sweep.config import Sweep
from mathchat_eval.sweep.engines.dask import messages as m
from mathchat_eval.sweep.jobs import Halted, Job, perform

POLL_SECONDS = 1.0
# Events that come close together share one trip through the scheduler.
_GATHER_SECONDS = 0.02

LEASE_SECONDS = 60
"""A worker that hears nothing for this long takes the driver for dead, and ends."""


class Channel:
    """The orders for one worker and the events from it."""

    def __init__(self) -> None:
        self.orders: queue.SimpleQueue[list[m.Order]] = queue.SimpleQueue()
        self.last_contact = time.monotonic()
        self._events: deque[m.Event] = deque()
        self._arrived = asyncio.Event()
        self._loop = asyncio.get_running_loop()

    def post(self, event: m.Event) -> None:
        """Leave an event for the driver, from any thread."""
        self._events.append(event)
        if not self._arrived.is_set():
            self._loop.call_soon_threadsafe(self._arrived.set)

    async def take(self) -> list[m.Event]:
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


CHANNELS: dict[str, Channel] = {}
"""By task. Several drivers may use one worker."""


@cache
def versions() -> dict[str, str]:
    """What must be the same on the driver and here. Two clones of one release may still differ."""
    source = hashlib.sha256()
    for package in ("mathchat", "mathchat_eval"):
        for path in sorted(Path(sys.modules[package].__path__[0]).rglob("*.py")):
            source.update(path.read_bytes())
    return {
        "MathChat": mathchat.version.__version__,
        "SymPy": metadata.version("sympy"),
        "MathChat's source": source.hexdigest()[:12],
    }


async def open_channel(name: str) -> None:
    """Called by the driver before it starts the task."""
    CHANNELS[name] = Channel()


async def deliver(name: str, orders: bytes) -> None:
    """Called by the driver with pickled orders."""
    CHANNELS[name].orders.put(pickle.loads(orders))


async def collect(name: str) -> bytes:
    """Called by the driver, over and over, for pickled events."""
    return pickle.dumps(await CHANNELS[name].take())


def run_worker(name: str, setup: m.Setup) -> None:
    """The Dask task. It gives up its thread slot, since it mostly waits."""
    secede()
    try:
        asyncio.run(_serve(CHANNELS[name], setup))
    finally:
        del CHANNELS[name]


async def _serve(channel: Channel, setup: m.Setup) -> None:
    try:
        sweep = validate(Sweep, setup.config)
        sandbox = sweep.sandbox.create(setup.hidden)
        async with Runtime(concurrency=sweep.concurrency, sandbox=sandbox) as runtime:
            await runtime.check(*sweep.models, *sweep.methods)
            channel.post(confinement())
            await _Worker(channel, sweep, runtime).serve()
    except MathChatError as error:
        channel.post(m.Unfit(str(error)))
        # The channel has to stay until the driver has read that.
        async for _ in _orders(channel):
            pass


async def _orders(channel: Channel) -> AsyncIterator[m.Order]:
    while time.monotonic() - channel.last_contact < LEASE_SECONDS:
        with suppress(queue.Empty):
            for order in await asyncio.to_thread(channel.orders.get, timeout=POLL_SECONDS):
                if isinstance(order, m.Shutdown):
                    return
                yield order


class _Worker:
    def __init__(self, channel: Channel, sweep: Sweep, runtime: Runtime) -> None:
        self.post = channel.post
        self._tickets = itertools.count()
        self._tries: dict[int, Try] = {}
        """The calls in flight, by their permits' tickets."""
        self._channel = channel
        self._runtime = runtime
        self._models = {model.title: model for model in sweep.models}
        self._methods = {method.title: method for method in sweep.methods}
        self._awaited: dict[int, asyncio.Future[str | None]] = {}

    async def serve(self) -> None:
        running: set[asyncio.Task[None]] = set()
        async with asyncio.TaskGroup() as group:
            running.add(group.create_task(self._tell_progress()))
            async for order in _orders(self._channel):
                if isinstance(order, m.Assignment):
                    task = group.create_task(self._attempt(order))
                    running.add(task)
                    task.add_done_callback(running.discard)
                elif isinstance(order, m.Response):
                    awaited = self._awaited.pop(order.ticket, None)
                    if awaited and not awaited.done():
                        awaited.set_result(order.text)
            for task in running:
                task.cancel()

    @asynccontextmanager
    async def ask(
        self, key: Key, wanted: Slot | Draw | m.Permit, this: Try | None = None
    ) -> AsyncIterator[str | None]:
        """The driver's response, which holds until the exit. `this` is the try of a permit."""
        ticket = next(self._tickets)
        response = self._awaited[ticket] = asyncio.get_running_loop().create_future()
        if this:
            self._tries[ticket] = this
        self.post(m.Query(ticket, key, wanted))
        try:
            yield await response
        finally:
            self._tries.pop(ticket, None)
            self.post(m.Release(ticket))

    async def _tell_progress(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            tokens = {ticket: this.tokens for ticket, this in self._tries.items() if this.tokens}
            if tokens:
                self.post(m.Received(tokens))

    async def _attempt(self, given: m.Assignment) -> None:
        key = given.key
        model, method = self._models[key.model], self._methods[key.method]
        job = Job(key, model, method, given.problem, given.seed, given.examples)
        try:
            self.post(await perform(job, self._runtime, _RemoteJournal(self, key, given.resumed)))
        except MathChatError as error:
            self.post(m.Abandoned(key, str(error)))


@dataclass(frozen=True)
class _RemoteJournal(Journal):
    """Events keep their order, so the driver stores a call before it sees its claim end."""

    worker: _Worker
    key: Key
    resumed: bool

    async def recall(self, slot: Slot) -> str | None:
        if not self.resumed:
            return None
        async with self.worker.ask(self.key, slot) as result:
            return result

    def claim(self, draw: Draw) -> AbstractAsyncContextManager[str | None]:
        return self.worker.ask(self.key, draw)

    @asynccontextmanager
    async def permit(self, model: ModelSpec) -> AsyncIterator[None]:
        this = current_try()
        permit = m.Permit(model, RequestSize.of(this.request))
        async with self.worker.ask(self.key, permit, this) as refusal:
            if refusal:
                raise Halted(refusal)
            yield

    async def keep(self, call: Call) -> None:
        self.worker.post(m.Keep(self.key, call))
