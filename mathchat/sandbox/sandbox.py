"""The sandbox: the guards that this machine offers, one fork server, and its sessions."""

import asyncio
import logging
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from mathchat.errors import FatalError, InfrastructureError, InputError
from mathchat.sandbox.execution import Execution, Limits, failed
from mathchat.sandbox.jail import landlock, seccomp
from mathchat.sandbox.jail.protocol import Block
from mathchat.sandbox.pool import Pool
from mathchat.sandbox.worker import Worker, WorkerLostError

_NO_LANDLOCK = "Landlock (code can read and write your files)"
_NO_SECCOMP = "seccomp (code can use the network, and start or signal processes)"
_NO_MEMORY_LIMIT = "a memory limit (code can fill the machine's memory)"

_ALLOWING = "MATHCHAT_ALLOW_UNCONFINED"
_DEFAULT_LIMITS = Limits()
_MAX_CODE_CHARS = 1_000_000
# A block that only just met its time limit must not miss it when it is replayed.
_REPLAY_ALLOWANCE = 3
_NOT_REPEATABLE = (
    "RuntimeError: this block was not run. An earlier block failed as shown when it was repeated "
    "to restore the variables, so what it defined is lost. Define that again."
)


@dataclass(frozen=True)
class Confinement:
    """How well code is confined. `missing` names each absent guard and what that allows."""

    level: Literal["full", "partial", "limits_only"]
    missing: tuple[str, ...]


def confinement() -> Confinement:
    """Ask the kernel what it offers. This starts no process and changes nothing."""
    if sys.platform != "linux":
        return Confinement("limits_only", (_NO_LANDLOCK, _NO_SECCOMP, _NO_MEMORY_LIMIT))
    offered = {_NO_LANDLOCK: landlock.version() > 0, _NO_SECCOMP: seccomp.available()}
    missing = tuple(guard for guard, present in offered.items() if not present)
    if not missing:
        return Confinement("full", ())
    return Confinement("partial" if any(offered.values()) else "limits_only", missing)


class Session:
    """Runs blocks one after another, each on top of the earlier ones that succeeded.

    The history is the state, and a worker is only a cache of it: whenever there is none (after
    a failure, a branch, an eviction or `close`), a new one replays the history under the same seed.
    """

    def __init__(self, pool: Pool, seed: int, limits: Limits, refusal: str | None) -> None:
        self._pool, self._seed, self._limits = pool, seed, limits
        self._refusal = refusal
        self._history: list[Block] = []
        self._lock = asyncio.Lock()
        self._closed = False

    async def run(self, code: str) -> Execution:
        """Run a block. If it fails or is cancelled, the earlier state stands.

        Raises InfrastructureError when the fault is the sandbox's or the machine's.
        """
        if self._refusal:
            raise FatalError(self._refusal)
        if len(code) > _MAX_CODE_CHARS:
            return failed(
                "", f"ValueError: the code is longer than {_MAX_CODE_CHARS:,} characters."
            )
        self._closed = False
        async with self._lock, self._pool.turn:
            try:
                return await self._run_on_worker(code)
            except WorkerLostError:
                pass  # Killed from outside, so the block is not to blame: it gets a new worker.
            try:
                return await self._run_on_worker(code)
            except WorkerLostError as error:
                raise InfrastructureError(f"The sandbox could not run code: {error}") from error

    def remember(self, code: str, ok: bool) -> None:
        """Add a block whose outcome is already known. It runs only if a later block needs it."""
        if len(code) <= _MAX_CODE_CHARS and (ok or "import" in code):
            self._history.append(Block(code, imports_only=not ok))

    def branch(self) -> "Session":
        """An independent copy of the state as it is now."""
        copy = Session(self._pool, self._seed, self._limits, self._refusal)
        copy._history = self._history.copy()
        return copy

    def close(self) -> None:
        """Free the worker. The history stays, so the session can still be run or branched."""
        self._closed = True
        self._pool.evict(self)

    async def _run_on_worker(self, code: str) -> Execution:
        while True:
            worker = self._pool.take(self)
            keep = False
            try:
                await worker.prepare(self._seed, self._limits.memory_mb)
                if failure := await self._catch_up(worker):
                    if self._demote(worker.blocks_run):
                        return failed(failure.output, _NOT_REPEATABLE)
                    continue
                execution = await worker.run(Block(code), self._limits)
                self.remember(code, execution.ok)
                keep = execution.ok and not self._closed
                return execution
            finally:
                self._pool.give_back(self, worker, keep=keep)

    async def _catch_up(self, worker: Worker) -> Execution | None:
        """Replay the blocks that the worker lacks. Returns the failure, if one of them fails."""
        limits = replace(self._limits, cpu_seconds=self._limits.cpu_seconds * _REPLAY_ALLOWANCE)
        for block in self._history[worker.blocks_run :]:
            replayed = await worker.run(block, limits)
            if not replayed.ok:
                return replayed
        return None

    def _demote(self, index: int) -> bool:
        """Cut a block that can't be replayed down to its imports, or else drop those too.

        Returns whether definitions were lost, which the model then has to be told.
        """
        block = self._history.pop(index)
        if not block.imports_only:
            self._history.insert(index, Block(block.code, imports_only=True))
        return not block.imports_only


class Sandbox:
    """Runs untrusted Python for any number of sessions, from any thread or event loop.

    The fork server starts with the first block, and again if it dies. At most `max_workers`
    workers live at once. `hidden` paths stay unreadable even under a folder of libraries.

    Code that the kernel can't confine fully is refused, unless `require_full` is false, or is
    None and the environment allows it.
    """

    def __init__(
        self,
        *,
        max_workers: int | None = None,
        hidden: Sequence[Path] = (),
        require_full: bool | None = None,
    ) -> None:
        if max_workers is not None and max_workers < 1:
            raise InputError(f"The sandbox's max_workers is {max_workers}. Set it to 1 or more.")
        self._pool = Pool(max_workers, [Path(path).resolve() for path in hidden])
        self._require_full = require_full

    def check(self) -> None:
        """Raise `InputError` if a model's code would be refused, so that nothing is spent first."""
        if self._refusal:
            raise InputError(self._refusal)

    def session(
        self, seed: int = 0, limits: Limits = _DEFAULT_LIMITS, *, trusted: bool = False
    ) -> Session:
        """A new, empty state. It costs nothing until it runs a block.

        `trusted` is for MathChat's own code, which needs the limits alone and is never refused.
        """
        return Session(self._pool, seed, limits, None if trusted else self._refusal)

    @cached_property
    def _refusal(self) -> str | None:
        missing = "; ".join(confinement().missing)
        if not missing:
            return None
        fault = f"This machine can't confine a model's code. Missing: {missing}."
        if self._require_full:
            return f"{fault} The config's sandbox.require_full forbids running it here."
        if self._require_full is None and os.environ.get(_ALLOWING) != "1":
            return (
                f"{fault} Use Linux 5.13 or later, or a method that runs no code. To run it anyway "
                "(as 'sandbox: {require_full: false}' does for one config), enter:\n"
                f"export {_ALLOWING}=1"
            )
        logging.getLogger(__name__).warning("Model code runs unconfined. Missing: %s.", missing)
        return None

    @property
    def live_workers(self) -> int:
        """How many workers exist now, running or idle."""
        return self._pool.live

    async def close(self) -> None:
        """End every process and remove every scratch file. No block runs afterwards."""
        if server := self._pool.close():
            await asyncio.to_thread(server.stop)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
