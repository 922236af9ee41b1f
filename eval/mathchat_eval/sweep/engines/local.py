"""The default engine: one process, with nothing to start."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mathchat.errors import MathChatError
from mathchat.runtime import Runtime
from mathchat.sandbox import Confinement
from mathchat_eval.sweep.engines.base import Engine, Workforce
from mathchat_eval.sweep.jobs import Job, perform
from mathchat_eval.sweep.ledger import Ledger, Stop

if TYPE_CHECKING:
    from mathchat_eval.sweep.plan import Plan


class LocalEngine(Engine):
    """Run every attempt in this process."""

    kind: str = "local"

    @asynccontextmanager
    async def start(self, plan: "Plan", folder: Path) -> AsyncIterator[Workforce]:
        sweep = plan.sweep
        confinement = sweep.sandbox.verify()
        sandbox = sweep.sandbox.create([*plan.gold_paths, folder])
        async with Runtime(concurrency=sweep.concurrency, sandbox=sandbox) as runtime:
            await runtime.check(*sweep.models, *sweep.methods)
            yield _Tasks(runtime, confinement)


@dataclass(frozen=True)
class _Tasks:
    runtime: Runtime
    confinement: Confinement

    async def work(self, jobs: Iterator[Job], ledger: Ledger) -> None:
        async with asyncio.TaskGroup() as group:
            for _ in range(self.runtime.concurrency):
                group.create_task(self._take_jobs(jobs, ledger))

    async def _take_jobs(self, jobs: Iterator[Job], ledger: Ledger) -> None:
        try:
            while not ledger.stop and (job := next(jobs, None)):
                ledger.finish(await perform(job, self.runtime, ledger.journal(job.key)))
                # A method that never waits would otherwise keep Ctrl-C from being seen.
                await asyncio.sleep(0)
        except MathChatError as error:
            ledger.halt(Stop("failure", str(error)))
