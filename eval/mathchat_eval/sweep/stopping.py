"""Ending a run early without throwing away the calls that are already being paid for."""

import asyncio
import signal
import threading
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from mathchat_eval.sweep.ledger import Ledger, Stop

GRACE_SECONDS = 5.0
_POLL_SECONDS = 0.05
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


async def supervise(work: Coroutine[Any, Any, None], ledger: Ledger) -> None:
    """Run `work`. Once the ledger is stopping, wait for the calls in flight and cancel the rest."""
    task = asyncio.create_task(work)
    deadline = asyncio.create_task(_patience_ends(ledger))
    try:
        with _interrupts(ledger, deadline):
            await asyncio.wait([task, deadline], return_when=asyncio.FIRST_COMPLETED)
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
        idle = 0 if ledger.in_flight else idle + _POLL_SECONDS
        if ledger.stop and ledger.stop.cause == "interrupt":
            interrupted += _POLL_SECONDS


@contextmanager
def _interrupts(ledger: Ledger, deadline: asyncio.Task[None]) -> Iterator[None]:
    def interrupt() -> None:
        if ledger.stop and ledger.stop.cause == "interrupt":
            deadline.cancel()
        ledger.halt(Stop("interrupt", "Interrupted."))

    loop = asyncio.get_running_loop()
    signals = _SIGNALS if threading.current_thread() is threading.main_thread() else ()
    for number in signals:
        loop.add_signal_handler(number, interrupt)
    try:
        yield
    finally:
        for number in signals:
            loop.remove_signal_handler(number)
