"""Running or resuming a sweep within its budget, and ending it early without losing paid calls."""

import asyncio
import os
import select
import signal
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator
from contextlib import (
    AbstractContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
    nullcontext,
    suppress,
)
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mathchat.plurals import counted
from mathchat_eval.scoring.standings import Standings, replay_race
from mathchat_eval.store import Run, Store, is_run
from mathchat_eval.store.budget import Budget, Meter
from mathchat_eval.store.database import NotStartedError
from mathchat_eval.store.pool import open_cache
from mathchat_eval.store.reader import reading, run_in
from mathchat_eval.sweep.engines import Engine, open_engine
from mathchat_eval.sweep.ledger import Ledger, Stop, Tally
from mathchat_eval.sweep.manifest import in_plan, refuse_changes, store_plan
from mathchat_eval.sweep.plan import Plan
from mathchat_eval.sweep.scheduler import PlainOrder, RaceOrder, Scheduler

GRACE_SECONDS = 5.0
_POLL_SECONDS = 0.05

Watch = Callable[[Ledger], AbstractContextManager[object]]
"""Entered while attempts run, to show the ledger's tally."""


async def supervise(work: Coroutine[Any, Any, None], ledger: Ledger, signals: bool = True) -> None:
    """Run `work`. Once the ledger is stopping, wait for the calls in flight and cancel the rest.

    Being cancelled is a stop like any other. With `signals`, so are Ctrl-C, SIGTERM and SIGHUP.
    """
    task = asyncio.create_task(work)
    deadline = asyncio.create_task(_patience_ends(ledger))
    try:
        with _interrupts(ledger, deadline) if signals else nullcontext():
            await asyncio.wait([task, deadline], return_when=asyncio.FIRST_COMPLETED)
    except asyncio.CancelledError:
        ledger.halt(Stop("interrupt", "Interrupted."))
        await asyncio.wait([task, deadline], return_when=asyncio.FIRST_COMPLETED)
        raise
    finally:
        deadline.cancel()
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


async def _patience_ends(ledger: Ledger) -> None:
    """After a stop, attempts that need no more calls get `GRACE_SECONDS` to finish.

    Calls in flight are waited for in full, except after Ctrl-C, when the user is waiting too.
    """
    await ledger.stopping.wait()
    idle = interrupted = 0.0
    while idle < GRACE_SECONDS and interrupted < ledger.patience:
        await asyncio.sleep(_POLL_SECONDS)
        batches_out = ledger.reserved.calls and ledger.stop and ledger.stop.cause == "budget"
        idle = 0 if ledger.in_flight or batches_out else idle + _POLL_SECONDS
        if ledger.stop and ledger.stop.cause == "interrupt":
            interrupted += _POLL_SECONDS


@contextmanager
def _interrupts(ledger: Ledger, deadline: asyncio.Task[None]) -> Iterator[None]:
    def interrupt() -> None:
        if ledger.stop and ledger.stop.cause == "interrupt":
            deadline.cancel()
        ledger.halt(Stop("interrupt", "Interrupted."))

    def hang_up() -> None:
        # It often comes twice, from the terminal and from the shell, so the second is no hurry.
        _silence_dead_outputs()
        ledger.halt(Stop("interrupt", "The terminal hung up (SIGHUP)."))

    loop = asyncio.get_running_loop()
    handlers = {signal.SIGINT: interrupt, signal.SIGTERM: interrupt}
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As under nohup.
        handlers[signal.SIGHUP] = hang_up
    signals = handlers if threading.current_thread() is threading.main_thread() else {}
    before = {number: signal.getsignal(number) for number in signals}
    for number, handle in signals.items():
        loop.add_signal_handler(number, handle)
    try:
        yield
    finally:
        for number, handler in before.items():
            loop.remove_signal_handler(number)
            if handler is not None:  # A script's own handlers outlast its run.
                signal.signal(number, handler)


def _silence_dead_outputs() -> None:
    """Writing to a terminal that has gone would raise, in the middle of storing calls."""
    outputs = select.poll()
    for descriptor in (1, 2):
        outputs.register(descriptor, select.POLLHUP | select.POLLERR)
    with Path(os.devnull).open("wb") as nowhere:
        for descriptor, _ in outputs.poll(0):
            os.dup2(nowhere.fileno(), descriptor)


@dataclass(frozen=True)
class Outcome:
    """How a run ended."""

    run: Run
    tally: Tally
    stop: Stop | None = None

    @property
    def complete(self) -> bool:
        """Whether the run needs no further attempt."""
        return self.run.complete

    @property
    def interrupted(self) -> bool:
        """Whether the user ended it."""
        return self.stop is not None and self.stop.cause == "interrupt"

    @property
    def stopped(self) -> str | None:
        """Why the run is incomplete, if it is."""
        if self.complete:
            return None
        return self.stop.message if self.stop else self.tally.last_error

    def what_is_left(self) -> Iterator[str]:
        """Lines on why the run is incomplete and how to go on, if it is."""
        if self.complete:
            return
        if self.stop:
            yield f"Stopped: {self.stop.message}"
        if self.tally.errors:
            errors = f"Attempts that ended in an error, and are not scored: {self.tally.errors}."
            yield f"{errors} The last: {self.tally.last_error}"
        bound = "at most " * bool(self.run.race)
        planned = counted(self.run.planned, "attempt is", "attempts are")
        advice = how_to_resume(self.stop)
        yield f"Incomplete: {self.run.scored} of {bound}{planned} scored. {advice}"


def how_to_resume(stop: Stop | None) -> str:
    """A sentence on what makes a run go on."""
    is_spent = stop and stop.cause == "budget"
    how = "With a larger budget it resumes" if is_spent else "Run the same command again to resume"
    return f"{how}; no stored call is paid for twice."


@dataclass(frozen=True)
class Work:
    """A plan that is stored, in a folder that is locked. It has an engine if anything is left."""

    plan: Plan
    store: Store
    engine: Engine | None
    standings: Standings | None

    async def run(self, watch: Watch, *, signals: bool) -> Outcome:
        """Make the attempts that are left. With `signals`, Ctrl-C and the like are handled."""
        store, sweep = self.store, self.plan.sweep
        if self.engine is None:
            return Outcome(run_in(store), Tally(0))
        store.begin_work()
        with open_cache(sweep.cache_path) as cache:
            ledger = Ledger(store, _tally_so_far(store), sweep.budget, cache)
            scheduler = _scheduler(self.plan, self.standings, ledger)
            ledger.observe = scheduler.observe
            with watch(ledger):
                await supervise(self.engine.work(scheduler, ledger), ledger, signals)
            store.end_work(ledger.stop.cause if ledger.stop else "tried all")
        replay_race(store)
        return Outcome(run_in(store), ledger.tally, ledger.stop)


@asynccontextmanager
async def open_work(plan: Plan, folder: Path) -> AsyncIterator[Work]:
    """Lock the folder, refuse settings that differ from its own, and store the plan."""
    async with AsyncExitStack() as stack:

        async def start_engine() -> Engine:
            return await stack.enter_async_context(open_engine(plan, folder))

        # A new run is checked before its folder is made; a finished one needs no key or cluster.
        engine = None if is_run(folder) else await start_engine()
        store = stack.enter_context(Store(folder))
        refuse_changes(store, plan, folder)
        # One transaction, so that a missing key leaves the stored plan as it was.
        with store.transaction():
            plan = store_plan(store, plan, engine.confinement.level if engine else None)
            standings = replay_race(store)
            if engine is None and _has_work(plan, store, standings):
                engine = await start_engine()
                store_plan(store, plan, engine.confinement.level)
                standings = replay_race(store)
        yield Work(plan, store, engine, standings)


def _has_work(plan: Plan, store: Store, standings: Standings | None) -> bool:
    if standings:
        return not standings.race.ending
    return PlainOrder(plan, store.is_scored).next_job() is not None


def _scheduler(plan: Plan, standings: Standings | None, ledger: Ledger) -> Scheduler:
    if standings is None:
        return PlainOrder(plan, ledger.store.is_scored)

    def keep_decisions() -> None:
        ledger.tally.follow(standings.save(ledger.store), plan.each)

    keep_decisions()
    return RaceOrder(plan, standings, keep_decisions)


def _tally_so_far(store: Store) -> Tally:
    tally = Tally(sum(cell.problems * cell.samples for cell in store.cells()), store.spent())
    is_planned = in_plan(store)
    for key, correct in store.verdicts():
        if is_planned(key):
            tally.scored[key.model, key.method] += 1
            tally.correct[key.model, key.method] += correct
    tally.resumed = tally.done
    return tally


def budget_left(budget: Budget, others: Iterable[Path]) -> Budget:
    """What a run may spend of a budget that also covers the runs in `others`."""
    meter = _spent_in(others, budget)
    return Budget(
        usd=budget.usd and max(0, budget.usd - meter.usd),
        tokens=budget.tokens and max(0, budget.tokens - meter.spent.tokens),
    )


def budget_stop(budget: Budget, folders: Iterable[Path]) -> Stop:
    """The stop in terms of the whole of such a budget, since that is what the user must raise."""
    meter = _spent_in(folders, budget)
    reached = meter.reached() or "The budget is spent."
    return Stop("budget", f"{reached} {meter.how_to_raise()}")


def _spent_in(folders: Iterable[Path], budget: Budget) -> Meter:
    meter = Meter(budget)
    for folder in filter(is_run, folders) if meter.is_limited else ():
        with suppress(NotStartedError), reading(folder) as tables:
            meter.spent += tables.spent()
            meter.usd += tables.dollars()
    return meter
