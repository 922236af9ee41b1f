"""The local engine's work when calls go in batches: run until nothing more is asked, then send."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial

from mathchat.errors import InputError, MathChatError
from mathchat.models import ModelSpec
from mathchat.models.batches import batch_api
from mathchat.plurals import counted
from mathchat.runtime.resources import Runtime
from mathchat_eval.records import Key
from mathchat_eval.sweep.batch_queue import ATTEMPT, BatchQueue
from mathchat_eval.sweep.config import Sweep
from mathchat_eval.sweep.jobs import Job, perform
from mathchat_eval.sweep.ledger import Ledger, Stop
from mathchat_eval.sweep.scheduler import Scheduler, attempts_at_once

MOST_BEGUN = 200_000
"""Attempts that have begun and not ended, which is more than any vendor's batch holds."""
MOST_IN_MEMORY = 10_000
"""Waiting attempts, or calls. Beyond that they are put aside, and later resumed from the store."""
_BEGUN_AT_A_TIME = 20
_QUIET_SECONDS = 0.1
_LONGEST_GATHERING = 60.0
"""Seconds after the last new call at which a batch goes without the attempts still at work."""


async def work_in_batches(
    sweep: Sweep, runtime: Runtime, scheduler: Scheduler, ledger: Ledger
) -> None:
    """Run the scheduler's jobs, with the calls of each model that has `batch` in batches."""
    async with asyncio.TaskGroup() as group:
        queue = BatchQueue(ledger, group)
        try:
            apis = []
            for model in sweep.all_models():
                # A model whose `batch` has been switched off may still have requests out.
                with suppress(InputError):
                    apis.append(api := await batch_api(model, runtime.endpoint))
                    (await runtime.endpoint(model)).try_in_batch = partial(queue.complete, api)
            queue.batches.resume(apis)
            await _Rounds(sweep, runtime, scheduler, ledger, queue, group).run()
        except MathChatError as error:
            ledger.halt(Stop("failure", str(error)))
        finally:
            queue.batches.close()
    if not ledger.stop and (left := queue.batches.unclaimed_replies()):
        ledger.warn(
            f"{counted(left, 'reply', 'replies')} came back in batches for attempts that are no "
            "longer planned. They are kept, and their cost is counted only once they are used."
        )


def _models_of(job: Job) -> list[ModelSpec]:
    return [job.model, *job.method.parts(ModelSpec)]


@dataclass(slots=True)
class _Begun:
    job: Job
    place: int
    left: Sequence[str] = ()
    """The requests that it left in the queue when it was last put aside."""


class _Rounds:
    """Begins every job that the scheduler has, whatever `concurrency` says."""

    def __init__(
        self,
        sweep: Sweep,
        runtime: Runtime,
        scheduler: Scheduler,
        ledger: Ledger,
        queue: BatchQueue,
        group: asyncio.TaskGroup,
    ) -> None:
        self._runtime, self._scheduler, self._ledger = runtime, scheduler, ledger
        self._queue, self._group = queue, group
        self._live_places = asyncio.Semaphore(attempts_at_once(sweep))
        self._batched: dict[Key, tuple[_Begun, asyncio.Task[None]]] = {}
        """The running attempts that may add to a batch."""
        self._aside: list[_Begun] = []
        self._woken: deque[_Begun] = deque()
        self._begun = self._running = self._collected = 0

    async def run(self) -> None:
        """Jobs are taken only between rounds, so that a race has seen all of the last one."""
        stopping = self._group.create_task(self._wake_at_stop())
        try:
            while True:
                await self._until_all_have_asked()
                self._queue.changed.clear()
                if not self._ledger.stop and (await self._begin_more() or await self._make_room()):
                    continue
                if not self._running and (self._ledger.stop or not self._aside):
                    return
                try:
                    await self._queue.send()
                except MathChatError as error:
                    self._ledger.halt(Stop("failure", str(error)))
                self._queue.turn_away()
                await self._queue.changed.wait()
        finally:
            stopping.cancel()

    async def _wake_at_stop(self) -> None:
        """Ctrl-C may follow another stop, so this goes on looking."""
        await self._ledger.stopping.wait()
        while True:
            self._queue.changed.set()
            await asyncio.sleep(_QUIET_SECONDS)

    async def _until_all_have_asked(self) -> None:
        parked, sharing = self._queue.parked, self._ledger.pool.waiting
        last_call = time.monotonic()
        while self._batched and not self._ledger.stop:
            calls = self._queue.comings_and_goings
            await asyncio.sleep(_QUIET_SECONDS)
            if calls != self._queue.comings_and_goings:
                last_call = time.monotonic()
                continue
            # One sample of a vote may wait while another still runs code.
            idle = not self._runtime.tools_running
            if idle and all(key in parked or key in sharing for key in self._batched):
                return
            if time.monotonic() - last_call > _LONGEST_GATHERING:
                return

    @property
    def _is_full(self) -> bool:
        return max(len(self._batched), self._queue.calls_parked) >= MOST_IN_MEMORY

    async def _begin_more(self) -> bool:
        self._wake()
        count = 0
        while not (self._is_full or self._ledger.stop) and (begun := self._next()):
            job = begun.job
            in_batches = any(model.batch for model in _models_of(job))
            task = self._group.create_task(self._attempt(begun, in_batches))
            if in_batches:
                self._batched[job.key] = begun, task
            self._running += 1
            if (count := count + 1) % _BEGUN_AT_A_TIME == 0:
                await asyncio.sleep(0)
        return count > 0

    def _next(self) -> _Begun | None:
        if self._woken:
            return self._woken.popleft()
        if self._running + len(self._aside) < MOST_BEGUN and (job := self._scheduler.next_job()):
            self._begun += 1
            return _Begun(job, self._begun)
        return None

    def _wake(self) -> None:
        """One that left no request waited for another's, which may be in any batch."""
        is_new = self._queue.batches.collected > self._collected or not self._queue.calls
        self._collected = self._queue.batches.collected
        if is_new or not self._ledger.reserved.calls:
            aside, self._aside = self._aside, []
            for begun in aside:
                is_due = all(request_id in self._queue.calls for request_id in begun.left)
                waits = is_due and (begun.left or not is_new)
                (self._aside if waits else self._woken).append(begun)

    async def _make_room(self) -> bool:
        """Put waiting attempts aside, as a waiting attempt takes ten times its request's memory."""
        queue = self._queue
        if not self._is_full:
            return False
        leaving = {
            key: (begun, task)
            for key, (begun, task) in self._batched.items()
            if key in queue.parked or key in self._ledger.pool.waiting
            # One that did not take its last replies asks anew each time, and would never end.
            if key not in queue.failed and not any(map(self._is_untaken, begun.left))
            # Cancelling would lose a live call that another part of it is making.
            if all(model.batch for model in _models_of(begun.job)) or not self._ledger.in_flight
        }
        left = queue.leave(leaving)
        for key, (begun, task) in leaving.items():
            begun.left = left[key]
            self._aside.append(begun)
            task.cancel()
        await asyncio.gather(*(task for _, task in leaving.values()), return_exceptions=True)
        return bool(leaving)

    def _is_untaken(self, request_id: str) -> bool:
        return request_id not in self._queue.calls and self._queue.batches.holds(request_id)

    async def _attempt(self, begun: _Begun, in_batches: bool) -> None:
        job, ledger = begun.job, self._ledger
        ATTEMPT.set((begun.place, job.key))
        try:
            async with nullcontext() if in_batches else self._live_places:
                if in_batches or not ledger.stop:
                    ledger.finish(await perform(job, self._runtime, ledger.journal(job.key)))
        except MathChatError as error:
            ledger.halt(Stop("failure", str(error)))
        finally:
            self._running -= 1
            self._batched.pop(job.key, None)
            self._queue.changed.set()
