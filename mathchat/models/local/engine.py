"""A thread that owns one copy of a model, and batches the jobs of all who use it.

Jobs join and leave between any two steps, so a long reply holds up no other.
"""

import asyncio
import queue
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mathchat.errors import FatalError, InfrastructureError, MathChatError
from mathchat.extras import require
from mathchat.models.local.jobs import Job, Stepper, Task
from mathchat.models.local.weights import Weights, fetch

if TYPE_CHECKING:
    from mathchat.models.local.loading import Loaded


class Engine:
    """Loads a model in the background, then serves jobs until it is stopped."""

    loaded: "Loaded"

    def __init__(self, weights: Weights, task: Task) -> None:
        self.users = 0
        self.ready: Future[None] = Future()
        # A running future can't be cancelled by one of the several who may wait for it.
        self.ready.set_running_or_notify_cancel()
        self._weights = weights
        self._task = task
        self._inbox: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._stopping = False
        self._computing = threading.Lock()
        threading.Thread(target=self._main, name="local-model", daemon=True).start()

    async def run(self, jobs: Sequence[Job]) -> list[Any]:
        """The jobs' results. Cancelling this stops them at the next step."""
        for job in jobs:
            self._inbox.put(job)
        try:
            return await asyncio.gather(*(asyncio.wrap_future(job.result) for job in jobs))
        finally:
            for job in jobs:
                job.result.cancel()

    def stop(self) -> None:
        """End the thread. A download is abandoned, but torch must finish its step."""
        self._stopping = True
        self._inbox.put(None)
        # Python aborts if it exits while another thread is inside torch.
        with self._computing:
            vars(self).pop("loaded", None)

    def _main(self) -> None:
        try:
            folder = fetch(self._weights)
            with self._computing:
                if not self._stopping:
                    self._serve(self._load(folder))
        except Exception as error:
            known = isinstance(error, MathChatError)
            reason = str(error) if known else f"Can't load '{self._weights.name}': {error!r}"
            self.ready.set_exception(FatalError(reason))

    def _load(self, folder: Path) -> Stepper:
        from mathchat.models.local.loading import load
        from mathchat.models.local.steppers import best_stepper

        self.loaded = load(folder, self._weights, self._task)
        stepper = best_stepper(self.loaded, self._weights, self._task)
        self.ready.set_result(None)
        return stepper

    def _serve(self, stepper: Stepper) -> None:
        jobs: list[Job] = []
        while not self._stopping:
            jobs += self._arrivals(wait=not jobs)
            batch = [job for job in jobs if not job.result.done()][: self._weights.batch_size]
            try:
                if batch and not self._stopping:
                    _step(stepper, batch)
            except Exception as error:
                failure = InfrastructureError(
                    f"The local model '{self._weights.name}' failed: {error!r:.300}. "
                    "If memory ran out, lower 'batch_size' or 'cache_gigabytes'."
                )
                for job in batch:
                    _settle(job.result.set_exception, failure)
                stepper.reset()
            over = {job for job in jobs if job.result.done()}
            for job in over:
                stepper.release(job)
            jobs = [job for job in jobs if job not in over]
        for job in jobs:
            job.result.cancel()

    def _arrivals(self, *, wait: bool) -> list[Job]:
        arrived = [self._inbox.get()] if wait else []
        while not self._inbox.empty():
            arrived.append(self._inbox.get())
        return [job for job in arrived if job]


def _step(stepper: Stepper, batch: list[Job]) -> None:
    for job, output in stepper.advance(batch):
        result = job.take(output)
        if result is not None:
            _settle(job.result.set_result, result)


def _settle(setter: Callable[[Any], None], value: object) -> None:
    # The job may have been cancelled during the step.
    with suppress(InvalidStateError):
        setter(value)


_engines: dict[tuple[Weights, Task], Engine] = {}
_lock = threading.Lock()


@asynccontextmanager
async def running(weights: Weights, task: Task) -> AsyncIterator[Engine]:
    """This process's one engine for these weights. It stops when its last user leaves."""
    require("local", f"The local model '{weights.name}'")
    key = weights, task
    with _lock:
        if key not in _engines:
            _engines[key] = Engine(weights, task)
        engine = _engines[key]
        engine.users += 1
    try:
        await asyncio.wrap_future(engine.ready)
        yield engine
    finally:
        with _lock:
            engine.users -= 1
            if last := not engine.users:
                del _engines[key]
        if last:
            engine.stop()
