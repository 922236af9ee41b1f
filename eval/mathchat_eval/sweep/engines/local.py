"""The default engine: one process, with nothing to start."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from mathchat.errors import MathChatError
from mathchat.models.batches import batch_api
from mathchat.plurals import counted
from mathchat.runtime.resources import Runtime
from mathchat.sandbox import Confinement, confinement
from mathchat_eval.sweep.batches import has_batches
from mathchat_eval.sweep.config import Sweep
from mathchat_eval.sweep.engines.batched import work_in_batches
from mathchat_eval.sweep.jobs import Job, perform
from mathchat_eval.sweep.ledger import Ledger, Stop
from mathchat_eval.sweep.plan import Plan
from mathchat_eval.sweep.scheduler import Scheduler, attempts_at_once


@dataclass(frozen=True)
class LocalEngine:
    """Runs attempts as tasks of this event loop."""

    sweep: Sweep
    runtime: Runtime
    confinement: Confinement

    async def work(self, scheduler: Scheduler, ledger: Ledger) -> None:
        if (most := self.runtime.calls_at_once()) < self.runtime.concurrency:
            ledger.warn(
                f"this machine's limit on open files allows only {counted(most, 'call')} at once "
                f"to each model, not {self.runtime.concurrency}. For more, raise 'ulimit -n'."
            )
        if self.sweep.uses_batches or has_batches(ledger.store):
            await work_in_batches(self.sweep, self.runtime, scheduler, ledger)
        else:
            await self._work_live(scheduler, ledger)

    async def _work_live(self, scheduler: Scheduler, ledger: Ledger) -> None:
        running, most = 0, attempts_at_once(self.sweep)

        def top_up() -> None:
            nonlocal running
            while running < ledger.most_begun(most) and not ledger.stop:
                if (job := scheduler.next_job()) is None:
                    return
                running += 1
                group.create_task(attempt(job))

        async def attempt(job: Job) -> None:
            nonlocal running
            try:
                ledger.finish(await perform(job, self.runtime, ledger.journal(job.key)))
                running -= 1
                top_up()
            except MathChatError as error:
                ledger.halt(Stop("failure", str(error)))

        try:
            async with asyncio.TaskGroup() as group:
                ledger.pool.on_wait = top_up
                top_up()
        finally:
            most = 0  # A call to `on_wait` may still be due.


@asynccontextmanager
async def start_here(plan: Plan, folder: Path) -> AsyncIterator[LocalEngine]:
    """The engine, with the runtime that its attempts share."""
    sweep = plan.sweep
    sandbox = sweep.sandbox.create([*plan.gold_paths, folder])
    async with Runtime(concurrency=sweep.concurrency, sandbox=sandbox) as runtime:
        await runtime.check(*sweep.models, *sweep.methods)
        for model in sweep.all_models():
            if model.batch:
                await (await batch_api(model, runtime.endpoint)).check()
            elif len(model.replicas()) > 1:
                await runtime.endpoint(model)  # Which refuses replicas of different models.
        yield LocalEngine(sweep, runtime, confinement())
