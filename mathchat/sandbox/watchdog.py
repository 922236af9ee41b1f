"""Limits that are checked from outside a worker, where its code can't switch them off."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from mathchat.sandbox import failures
from mathchat.sandbox.execution import Limits
from mathchat.sandbox.jail import scratch

TICK_SECONDS = 0.25
_SCRATCH_MB = 256
# A block may wait for this many times its CPU limit. Without /proc, waiting can't be told from
# queueing for a core, so all time counts and the allowance is larger.
_WAIT_FACTOR = 3
_BLIND_WAIT_FACTOR = 12
_SHORTEST_WAIT_SECONDS = 2


@dataclass(frozen=True)
class _Activity:
    cpu_seconds: float
    wants_cpu: bool


class Watchdog:
    """Watches one block. It counts ticks, so a suspended laptop or a stalled loop costs nothing."""

    def __init__(self, pid: int, folder: Path, limits: Limits) -> None:
        self._pid, self._folder, self._limits = pid, folder, limits
        self._last_tick = time.monotonic()
        self._first_cpu: float | None = None
        self._waited = 0.0

    def check(self) -> str | None:
        """The error for a limit that the running block has broken, if it has."""
        now = time.monotonic()
        if now - self._last_tick < TICK_SECONDS * 0.9:
            return None
        self._last_tick = now
        activity = _activity(self._pid)
        return self._check_cpu(activity) or self._check_waiting(activity) or self.check_files()

    def check_files(self) -> str | None:
        """The error for a scratch folder that is too large, if it is."""
        if scratch.exceeds(self._folder, _SCRATCH_MB << 20):
            return failures.filled_scratch(_SCRATCH_MB)
        return None

    def _check_cpu(self, activity: _Activity | None) -> str | None:
        """The worker's own timer normally fires first. This catches code that disarmed it."""
        if activity is None:
            return None
        if self._first_cpu is None:
            self._first_cpu = activity.cpu_seconds
        if activity.cpu_seconds - self._first_cpu > self._limits.cpu_seconds + TICK_SECONDS:
            return failures.out_of_time(self._limits)
        return None

    def _check_waiting(self, activity: _Activity | None) -> str | None:
        if activity is None or not activity.wants_cpu:
            self._waited += TICK_SECONDS
        factor = _WAIT_FACTOR if activity else _BLIND_WAIT_FACTOR
        allowed = max(_SHORTEST_WAIT_SECONDS, factor * self._limits.cpu_seconds)
        return failures.waited(allowed) if self._waited > allowed else None


def _activity(pid: int) -> _Activity | None:
    """A process's CPU time, and whether a thread is running, queued or waiting for the disk."""
    folder = Path("/proc", str(pid))
    fields = _stat(folder)
    if not fields:
        return None
    states = [state for task in folder.glob("task/*") for state in _stat(task)[:1]]
    cpu_seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return _Activity(cpu_seconds, wants_cpu=b"R" in states or b"D" in states)


def _stat(folder: Path) -> list[bytes]:
    try:
        return (folder / "stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return []
