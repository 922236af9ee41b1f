"""On the driver: shares a plan's jobs among the workers, and takes back those of a lost one."""

import asyncio
from collections import Counter, deque
from collections.abc import Iterator

from mathchat.attempt import Attempt
from mathchat.errors import InputError, MathChatError
from mathchat.sandbox import Confinement
from mathchat_eval.records import Key, Record
from mathchat_eval.sweep.engines.dask.crew import ROLL_CALL_SECONDS, Crew
from mathchat_eval.sweep.engines.dask.desk import Desk
from mathchat_eval.sweep.engines.dask.link import Link, WorkerLostError
from mathchat_eval.sweep.jobs import Job
from mathchat_eval.sweep.ledger import Ledger, Stop

MOST_LOSSES = 3
"""An attempt that was on this many lost workers may be what kills them, and becomes an error."""


class Dispatcher:
    """Keeps `concurrency` attempts going over the whole cluster."""

    def __init__(self, crew: Crew, concurrency: int) -> None:
        self._crew = crew
        self._concurrency = concurrency

    @property
    def confinement(self) -> Confinement:
        """The weakest of the workers'."""
        return max((link.confinement for link in self._crew.links), key=lambda it: len(it.missing))

    async def work(self, jobs: Iterator[Job], ledger: Ledger) -> None:
        """Run jobs until there are no more or the ledger is stopping."""
        try:
            await _Shift(self._crew, self._concurrency, jobs, ledger).run()
        except* MathChatError as failures:
            ledger.halt(Stop("failure", str(_first(failures))))


class _Shift:
    def __init__(self, crew: Crew, concurrency: int, jobs: Iterator[Job], ledger: Ledger) -> None:
        self._crew = crew
        self._concurrency = concurrency
        self._jobs = jobs
        self._ledger = ledger
        self._returned: deque[Job] = deque()
        self._losses: Counter[Key] = Counter()
        self._desks: list[Desk] = []
        self._gates: dict[str, asyncio.Semaphore] = {}
        self._tasks: dict[Link | None, asyncio.Task[None]] = {}
        self._done = asyncio.Event()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            for link in self._crew.links:
                self._tasks[link] = group.create_task(self._employ(link))
            self._tasks[None] = group.create_task(self._watch(group))
            await self._done.wait()
            for task in self._tasks.values():
                task.cancel()

    async def _watch(self, group: asyncio.TaskGroup) -> None:
        while True:
            await asyncio.sleep(ROLL_CALL_SECONDS)
            newcomers, gone = await self._crew.roll_call()
            for link in gone:
                self._tasks[link].cancel()
            for link in newcomers:
                self._tasks[link] = group.create_task(self._hire(link))
            self._deal()

    async def _hire(self, link: Link) -> None:
        store = self._ledger.store
        try:
            await self._crew.admit(link)
        except InputError as refusal:
            self._ledger.warn(str(refusal))
        if link in self._crew.links:
            if missing := "; ".join(link.confinement.missing):
                store.add_note(f"A worker that joined later was not fully confined: {missing}.")
            await self._employ(link)

    async def _employ(self, link: Link) -> None:
        desk = Desk(link, self._ledger, self._gates)
        self._desks.append(desk)
        self._deal()
        try:
            await desk.serve(self._deal)
        except* WorkerLostError:
            pass
        finally:
            self._desks.remove(desk)
            if not self._done.is_set() and not self._ledger.stop:
                self._take_back(desk)

    def _take_back(self, desk: Desk) -> None:
        self._crew.forget(desk.link)
        self._ledger.warn(f"Lost {desk.link.title}; its {len(desk.jobs)} attempts go to others.")
        for key, job in desk.jobs.items():
            self._losses[key] += 1
            if self._losses[key] < MOST_LOSSES:
                self._returned.append(job)
            else:
                cause = f"{MOST_LOSSES} workers were lost while they ran this attempt."
                self._ledger.finish(Record(key, Attempt("error", error=cause), None))

    def _deal(self) -> None:
        """Top up the least busy desks, and notice the end."""
        busy = sum(len(desk.jobs) for desk in self._desks)
        share = -(-self._concurrency // max(1, len(self._crew.links)))
        exhausted = self._ledger.stop is not None
        while self._desks and busy < self._concurrency and not exhausted:
            desk = min(self._desks, key=lambda it: len(it.jobs))
            if len(desk.jobs) >= share:
                break
            job = self._returned.popleft() if self._returned else next(self._jobs, None)
            if job is None:
                exhausted = True
            else:
                desk.assign(job)
                busy += 1
        if exhausted and not busy:
            self._done.set()


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
