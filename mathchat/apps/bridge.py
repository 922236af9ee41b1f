"""Runs async work from ordinary code, even where a loop is already running, as in a notebook."""

import asyncio
import queue
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

_T = TypeVar("_T")
_P = ParamSpec("_P")
_TICK_SECONDS = 0.2


class _LastingExecutor(ThreadPoolExecutor):
    """Python shuts executors down before it closes what a script left open, which needs one."""

    def submit(self, fn: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> Future[_T]:
        try:
            return super().submit(fn, *args, **kwargs)
        except RuntimeError:
            done: Future[_T] = Future()
            done.set_result(fn(*args, **kwargs))
            return done


class Bridge:
    """An event loop in a thread of its own.

    The work's callbacks run in the thread that waits for it, so they can read the keyboard and
    print to the right cell, and Ctrl-C reaches them.
    """

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(_LastingExecutor())
        self._calls: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._loop.run_forever, name="mathchat", daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, _T], tick: Callable[[], object] = lambda: None) -> _T:
        """Wait for `work`, and call `tick` when all is quiet. Any exception here cancels it."""
        calls = self._calls = queue.SimpleQueue()
        task = asyncio.run_coroutine_threadsafe(_started(work), self._loop).result()
        self._loop.call_soon_threadsafe(task.add_done_callback, lambda _: calls.put(None))
        try:
            while True:
                try:
                    call = calls.get(timeout=_TICK_SECONDS)
                except queue.Empty:
                    call = tick
                if call is None:
                    break
                call()
        except BaseException:
            asyncio.run_coroutine_threadsafe(_cancelled(task), self._loop).result()
            raise
        return task.result()

    def tell(self, call: Callable[[], object]) -> None:
        """From the work: have the waiting thread make a call."""
        self._calls.put(call)

    async def ask(self, call: Callable[[], _T]) -> _T:
        """From the work: the result of a call that the waiting thread makes."""
        result: Future[_T] = Future()
        result.set_running_or_notify_cancel()
        self.tell(lambda: result.set_result(call()))
        return await asyncio.wrap_future(result)

    def close(self, last: Callable[[], Coroutine[Any, Any, None]] | None = None) -> None:
        """End the loop and its thread, after running `last`."""
        try:
            if last:
                self.run(last())
        finally:
            self.run(self._loop.shutdown_asyncgens())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()


async def _started(work: Coroutine[Any, Any, _T]) -> asyncio.Task[_T]:
    return asyncio.create_task(work)


async def _cancelled(task: asyncio.Task[Any]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
