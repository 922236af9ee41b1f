"""On the driver: shares jobs among the workers, answers them, and takes back a lost one's."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from mathchat.errors import InputError, MathChatError
from mathchat.models import ModelSpec
from mathchat.plurals import counted
from mathchat.runtime.attempt import Attempt
from mathchat.runtime.journal import Call, Draw, Slot
from mathchat.sandbox import Confinement
from mathchat_eval.records import Key, Record
from mathchat_eval.store.flights import Flight
from mathchat_eval.sweep.config import DaskOptions
from mathchat_eval.sweep.engines.dask import messages as m
from mathchat_eval.sweep.engines.dask.cluster import (
    CHECK_SECONDS,
    Link,
    WorkerLostError,
    WorkerPool,
    connect,
)
from mathchat_eval.sweep.jobs import Halted, Job
from mathchat_eval.sweep.ledger import Ledger, Stop
from mathchat_eval.sweep.plan import Plan
from mathchat_eval.sweep.scheduler import Scheduler, attempts_at_once

MOST_LOSSES = 3
"""An attempt that was on this many lost workers may be what kills them, and becomes an error."""


class WorkerState:
    """Holds a worker's jobs, claims and permits, so that all can be taken back if it is lost."""

    def __init__(
        self, link: Link, ledger: Ledger, gate: Callable[[ModelSpec], asyncio.Semaphore]
    ) -> None:
        """`gate` bounds a model's calls over all workers."""
        self.link = link
        self.jobs: dict[Key, Job] = {}
        self._ledger = ledger
        self._gate = gate
        self._held: dict[int, asyncio.Task[None]] = {}
        self._received: dict[int, int] = {}

    def assign(self, job: Job) -> None:
        """Send a job."""
        self.jobs[job.key] = job
        resumed = self._ledger.store.has_calls(job.key)
        self.link.send(m.Assignment(job.key, job.problem, job.seed, job.examples, resumed))

    async def serve(self, after_events: Callable[[], None]) -> None:
        """Handle the worker's events until cancelled, or until it is lost."""
        async with asyncio.TaskGroup() as group:
            group.create_task(self.link.keep_sending())
            while True:
                for event in await self.link.fetch():
                    self._handle(event, group)
                after_events()

    def _handle(self, event: m.Event, group: asyncio.TaskGroup) -> None:
        ledger = self._ledger
        match event:
            case m.Query(ticket, key, Slot() as slot):
                self.link.send(m.Response(ticket, ledger.store.result(key, slot)))
            case m.Query(ticket, key, Draw() as draw):
                self._held[ticket] = group.create_task(self._hold_claim(ticket, key, draw))
            case m.Query(ticket, key, m.Permit() as permit):
                self._held[ticket] = group.create_task(self._hold_permit(ticket, key, permit))
            case m.Release(ticket) if ticket in self._held:
                self._held.pop(ticket).cancel()
            case m.Received(tokens):
                self._received = tokens
            case m.Keep(key, call):
                ledger.keep(key, call)
            case Record(key):
                ledger.finish(event)
                del self.jobs[key]
            case m.Abandoned(key, reason):
                ledger.halt(Stop("failure", f"On {self.link.title}: {reason}"))
                del self.jobs[key]

    async def _hold_claim(self, ticket: int, key: Key, draw: Draw) -> None:
        async with self._ledger.pool.claim(key, draw) as drawn:
            self.link.send(m.Response(ticket, drawn))
            await asyncio.Event().wait()

    async def _hold_permit(self, ticket: int, key: Key, permit: m.Permit) -> None:
        """Grant a permit when its turn comes, and hold it until cancelled."""
        model = permit.model
        flight = Flight(key, model, permit.size, lambda: self._received.get(ticket, 0))
        try:
            async with self._gate(model), self._ledger.permit(flight):
                self.link.send(m.Response(ticket, None))
                try:
                    await asyncio.Event().wait()
                finally:
                    if ticket in self._held:  # The worker was lost, or the run stops without it.
                        lost = Call(Slot("", "", "lost"), "", model.title, flight.if_lost())
                        self._ledger.keep(key, lost)
        except Halted as halted:
            self.link.send(m.Response(ticket, str(halted)))


class Dispatcher:
    """Keeps so many attempts going over the whole cluster, with so many calls to each server."""

    _scheduler: Scheduler
    _ledger: Ledger

    def __init__(self, pool: WorkerPool, attempts: int, calls: int) -> None:
        self._pool, self._attempts, self._calls = pool, attempts, calls
        self._returned: deque[Job] = deque()
        self._losses: Counter[Key] = Counter()
        self._workers: list[WorkerState] = []
        self._gates: dict[str, asyncio.Semaphore] = {}
        self._tasks: dict[Link | None, asyncio.Task[None]] = {}
        self._done = asyncio.Event()

    @property
    def confinement(self) -> Confinement:
        """The weakest of the workers'."""
        levels = (link.confinement for link in self._pool.links)
        return max(levels, key=lambda level: len(level.missing))

    async def work(self, scheduler: Scheduler, ledger: Ledger) -> None:
        """Run jobs until there are no more or the ledger is stopping. It is called once."""
        self._scheduler, self._ledger = scheduler, ledger
        ledger.pool.on_wait = self._top_up
        try:
            async with asyncio.TaskGroup() as group:
                for link in self._pool.links:
                    self._tasks[link] = group.create_task(self._serve(link))
                self._tasks[None] = group.create_task(self._watch(group))
                await self._done.wait()
                for task in self._tasks.values():
                    task.cancel()
        except* MathChatError as failures:
            ledger.halt(Stop("failure", str(_first(failures))))

    async def _watch(self, group: asyncio.TaskGroup) -> None:
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            newcomers, gone = await self._pool.changes()
            for link in gone:
                self._tasks[link].cancel()
            for link in newcomers:
                self._tasks[link] = group.create_task(self._join(link))
            self._top_up()

    async def _join(self, link: Link) -> None:
        store = self._ledger.store
        try:
            await self._pool.admit(link)
        except InputError as refusal:
            self._ledger.warn(str(refusal))
        if link in self._pool.links:
            if missing := "; ".join(link.confinement.missing):
                store.add_note(f"A worker that joined later was not fully confined: {missing}.")
            await self._serve(link)

    async def _serve(self, link: Link) -> None:
        worker = WorkerState(link, self._ledger, self._gate)
        self._workers.append(worker)
        self._top_up()
        try:
            await worker.serve(self._top_up)
        except* WorkerLostError:
            pass
        finally:
            self._workers.remove(worker)
            if not self._done.is_set() and not self._ledger.stop:
                self._take_back(worker)

    def _gate(self, model: ModelSpec) -> asyncio.Semaphore:
        each = min(self._calls, model.concurrency or self._calls)
        limit = each * len(model.replicas())
        return self._gates.setdefault(model.endpoint_name, asyncio.Semaphore(limit))

    def _take_back(self, worker: WorkerState) -> None:
        self._pool.forget(worker.link)
        moved = counted(len(worker.jobs), "attempt goes", "attempts go")
        self._ledger.warn(f"Lost {worker.link.title}; its {moved} to others.")
        for key, job in worker.jobs.items():
            self._losses[key] += 1
            if self._losses[key] < MOST_LOSSES:
                self._returned.append(job)
            else:
                cause = f"{MOST_LOSSES} workers were lost while they ran this attempt."
                self._ledger.finish(Record(key, Attempt("error", error=cause), None))

    def _top_up(self) -> None:
        """Top up the least busy workers, and notice the end."""
        busy = sum(len(worker.jobs) for worker in self._workers)
        most = self._ledger.most_begun(self._attempts)
        share = -(-most // max(1, len(self._pool.links)))
        exhausted = self._ledger.stop is not None
        while self._workers and busy < most and not exhausted:
            worker = min(self._workers, key=lambda worker: len(worker.jobs))
            if len(worker.jobs) >= share:
                break
            job = self._returned.popleft() if self._returned else self._scheduler.next_job()
            if job is None:
                exhausted = True
            else:
                worker.assign(job)
                busy += 1
        if exhausted and not busy:
            self._done.set()


@asynccontextmanager
async def start_cluster(
    options: DaskOptions, plan: Plan, folder: Path
) -> AsyncIterator[Dispatcher]:
    """The engine, once a worker has passed its checks."""
    config = plan.sweep.model_dump(mode="json", exclude={"engine"})
    setup = m.Setup(config, (*plan.gold_paths, folder.resolve()))
    async with connect(options) as client:
        pool = WorkerPool(client, setup, options.worker_wait)
        try:
            await pool.start()
            yield Dispatcher(pool, attempts_at_once(plan.sweep), plan.sweep.concurrency)
        finally:
            await pool.close()


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
