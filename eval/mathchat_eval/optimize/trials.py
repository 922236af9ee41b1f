"""The search's paid work: attempts at training problems and the reflector's calls.

A sweep starts its engine anew, which may load a model. A search makes hundreds of small batches,
so it keeps one engine. All results are stored, and a resumed search finds them as it runs again.
"""

import asyncio
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import AsyncExitStack, ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from mathchat.errors import MathChatError
from mathchat.methods import Method
from mathchat.models import ModelSpec, Usage
from mathchat.runtime.context import Context
from mathchat.serial import derive_seed
from mathchat_eval.records import Key, Problem, Record
from mathchat_eval.store import Store
from mathchat_eval.store.budget import Budget
from mathchat_eval.store.pool import open_cache
from mathchat_eval.sweep.engines.local import LocalEngine, start_here
from mathchat_eval.sweep.jobs import Job
from mathchat_eval.sweep.ledger import Ledger, Stop, Tally
from mathchat_eval.sweep.manifest import refuse_changes, store_plan
from mathchat_eval.sweep.plan import Plan
from mathchat_eval.sweep.runner import supervise

_T = TypeVar("_T")
_TRIES = 2
REFLECTOR = "reflector"


class Stopped(BaseException):
    """The work can't go on for now. It is no `Exception`, because gepa would swallow one."""

    def __init__(self, stop: Stop) -> None:
        super().__init__(stop.message)
        self.stop = stop


class Trials:
    """Runs prompts on training problems. Its methods block, as gepa expects."""

    def __init__(
        self, plan: Plan, runner: asyncio.Runner, engine: LocalEngine, ledger: Ledger
    ) -> None:
        self.ledger = ledger
        self.attempted: dict[Key, Usage] = {}
        """The attempts that this search has used, with their cost."""
        self.reflections = Usage()
        self._plan = plan
        self._runner = runner
        self._engine = engine
        self._records = {record.key: record for record in ledger.store.records() if record.grade}
        self._waiting: list[Job] = []
        self._asked = 0
        ledger.observe = self.observe

    def next_job(self) -> Job | None:
        """As a `Scheduler`."""
        return self._waiting.pop(0) if self._waiting else None

    def observe(self, record: Record) -> None:
        """As a `Scheduler`."""
        if record.grade:
            self._records[record.key] = record

    def attempt(
        self, method: Method, problems: Sequence[Problem], before_paying: Callable[[int], None]
    ) -> list[Record]:
        """A scored attempt at each problem. A server's failure is never taken for a low score.

        `before_paying` is told how many attempts are about to be made, and may raise `Stopped`.
        """
        jobs = [self._job(method, problem) for problem in problems]
        for _ in range(_TRIES):
            lacking = {job.key: job for job in jobs if job.key not in self._records}
            self._waiting = list(lacking.values())
            if self._waiting:
                before_paying(len(self._waiting))
                self._supervised(self._engine.work(self, self.ledger))
        if any(job.key not in self._records for job in jobs):
            raise Stopped(Stop("failure", self.ledger.tally.last_error))
        records = [self._records[job.key] for job in jobs]
        self.attempted |= {record.key: record.attempt.usage for record in records}
        return records

    def consult(self, model: ModelSpec, ask: Callable[[Context], Coroutine[Any, Any, _T]]) -> _T:
        """The result of `ask`, whose calls to `model` are stored and budgeted like an attempt's."""
        self._asked += 1
        key = Key(model.title, REFLECTOR, str(self._asked), 0, REFLECTOR)
        seed = derive_seed(self._plan.sweep.seed, REFLECTOR, self._asked)
        context = Context(self._engine.runtime, model, seed, journal=self.ledger.journal(key))
        results: list[_T] = []

        async def work() -> None:
            try:
                results.append(await ask(context))
            except MathChatError as error:
                self.ledger.halt(Stop("failure", f"The reflector failed. {error}"))

        self._supervised(work())
        self.reflections += context.usage
        return results[0]

    def _job(self, method: Method, problem: Problem) -> Job:
        sweep = self._plan.sweep
        # One seed for a problem under every prompt, so that luck falls on them alike.
        job = self._plan.job(sweep.models[0], sweep.methods[0], problem, 0)
        return replace(job, key=job.key._replace(method=method.title), method=method)

    def _supervised(self, work: Coroutine[Any, Any, None]) -> None:
        self._runner.run(supervise(work, self.ledger))
        if self.ledger.stop:
            raise Stopped(self.ledger.stop)


@contextmanager
def open_trials(plan: Plan, folder: Path, budget: Budget, reflector: ModelSpec) -> Iterator[Trials]:
    """Check the models and the method, and open the search's store in `folder`."""
    with asyncio.Runner() as runner, ExitStack() as stack:
        resources = AsyncExitStack()
        stack.callback(lambda: runner.run(resources.aclose()))
        engine = runner.run(resources.enter_async_context(start_here(plan, folder.parent)))
        runner.run(engine.runtime.check(*plan.sweep.models, *plan.sweep.methods, reflector))
        store = stack.enter_context(Store(folder))
        refuse_changes(store, plan, folder)
        plan = store_plan(store, plan, engine.confinement.level)
        cache = stack.enter_context(open_cache(plan.sweep.cache_path))
        yield Trials(plan, runner, engine, Ledger(store, Tally(0, store.spent()), budget, cache))
