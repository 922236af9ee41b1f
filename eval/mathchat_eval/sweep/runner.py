"""Running a sweep in a folder, or resuming the one that is there."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager, AsyncExitStack, closing, nullcontext
from dataclasses import dataclass
from pathlib import Path

from mathchat.sandbox import Confinement
from mathchat_eval.store import Store, is_run, open_run
from mathchat_eval.store.cache import ReplyCache
from mathchat_eval.sweep.adoption import adopt
from mathchat_eval.sweep.changes import refuse_changes
from mathchat_eval.sweep.config import Sweep
from mathchat_eval.sweep.engines.base import Workforce
from mathchat_eval.sweep.ledger import Allowance, Ledger, Stop
from mathchat_eval.sweep.plan import Plan, Solver, make_plan
from mathchat_eval.sweep.stopping import supervise
from mathchat_eval.sweep.tally import Tally

Display = Callable[[Ledger, Confinement], AbstractContextManager[object]]
"""Entered while attempts run, to show the ledger's tally."""


@dataclass(frozen=True)
class Outcome:
    """How a run ended."""

    tally: Tally
    stop: Stop | None = None

    @property
    def complete(self) -> bool:
        """Whether every attempt of the plan is scored."""
        return self.tally.done == self.tally.planned


def run_sweep(
    sweep: Sweep, folder: Path, *, solver: Solver | None = None, display: Display | None = None
) -> Outcome:
    """Make the attempts of `sweep` that `folder` doesn't hold yet."""
    return run_plan(make_plan(sweep, solver), folder, display)


def run_plan(plan: Plan, folder: Path, display: Display | None = None) -> Outcome:
    """As `run_sweep`, with the data already loaded."""
    return asyncio.run(_run(plan, folder, display))


async def _run(plan: Plan, folder: Path, display: Display | None) -> Outcome:
    async with AsyncExitStack() as stack:

        async def start_engine() -> Workforce:
            return await stack.enter_async_context(plan.sweep.engine.start(plan, folder))

        # A new run is checked before its folder is made; a finished one needs no key or cluster.
        workforce = None if is_run(folder) else await start_engine()
        store = stack.enter_context(Store(folder))
        refuse_changes(store, plan, folder)
        if workforce is None and next(plan.jobs(store.is_scored), None):
            workforce = await start_engine()
        adopt(store, plan, workforce.confinement.level if workforce else None)
        tally = _tally_so_far(folder)
        if workforce is None:
            return Outcome(tally)
        cache_path, budget = plan.sweep.cache_path, plan.sweep.budget
        cache = stack.enter_context(closing(ReplyCache(cache_path))) if cache_path else None
        ledger = Ledger(store, tally, Allowance(budget.usd, budget.tokens), cache)
        with display(ledger, workforce.confinement) if display else nullcontext():
            await supervise(workforce.work(plan.jobs(store.is_scored), ledger), ledger)
        return Outcome(tally, ledger.stop)


def _tally_so_far(folder: Path) -> Tally:
    run = open_run(folder)
    tally = Tally(run.planned, run.spent, resumed=run.scored)
    for record in run.records():
        if record.grade:
            tally.add(record)
    return tally
