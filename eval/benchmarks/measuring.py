"""What the benchmarks share: the cost of a whole process tree, and runs against the replay server.

Measuring needs Linux and psutil.
"""

import contextlib
import ctypes
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

Row = dict[str, Any]

MATHCHAT = Path(sys.executable).with_name("mathchat")
_PR_SET_CHILD_SUBREAPER = 36
_SAMPLE_SECONDS = 0.25


@dataclass(frozen=True)
class Cost:
    """What a command and all its descendants used. `peak_mb` is 0 unless memory was sampled."""

    cpu_seconds: float
    wall_seconds: float
    peak_mb: float
    peak_processes: int
    output: str


def measure(
    command: Sequence[str | Path], *, memory: bool = False, env: Mapping[str, str] | None = None
) -> Cost:
    """Run a command to its end, and that of any orphan it leaves. Exits if it fails.

    Memory is the summed PSS, which counts a page that forks share only once.
    """
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    bystanders = set(psutil.Process().children())
    cpu, start = _children_cpu(), time.perf_counter()
    samples = [(0.0, 0)]
    with tempfile.TemporaryFile("w+") as log:
        with subprocess.Popen(command, stdout=log, stderr=log, env=env) as process:
            while memory and process.poll() is None:
                samples.append(tree_memory(process.pid))
                time.sleep(_SAMPLE_SECONDS)
        while orphans := set(psutil.Process().children()) - bystanders:
            os.waitpid(orphans.pop().pid, 0)
        wall = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if process.returncode:
        sys.exit(f"{command[0]} ended with status {process.returncode}:\n{output[-2000:]}")
    megabytes, processes = zip(*samples, strict=True)
    return Cost(_children_cpu() - cpu, wall, max(megabytes), max(processes), output)


def tree_memory(pid: int) -> tuple[float, int]:
    """The summed PSS in MB of a process and its descendants, and their number."""
    sizes = []
    root = psutil.Process(pid)
    for process in [root, *root.children(recursive=True)]:
        with contextlib.suppress(psutil.Error):  # It has just ended.
            sizes.append(process.memory_full_info().pss / 2**20)
    return sum(sizes), len(sizes)


@contextlib.contextmanager
def replay_server(script: Path, latency: float = 0) -> Iterator[str]:
    """Serve the recorded conversations on a free port of loopback. Yields the base URL."""
    command = [sys.executable, str(script), "--port", "0", "--latency", str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield server.stdout.readline().strip() or sys.exit(f"{script} did not start.")
        finally:
            server.terminate()


def read_rows(path: Path) -> list[Row]:
    """The rows of a JSONL file."""
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def write_rows(path: Path, rows: Iterable[Row]) -> Path:
    """Write a JSONL file, and return its path."""
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


def run_sweep(
    rows: Sequence[Row], base_url: str, *, memory: bool = False, **settings: object
) -> tuple[Cost, list[Row]]:
    """The cost of a whole `mathchat run`, report included, and its exported attempts.

    `rows` are recorded conversations, and `settings` are further keys of the config.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        config = {
            "name": "benchmark",
            "dataset": {"source": str(write_rows(folder / "problems.jsonl", rows))},
            "models": [{"name": "replay", "base_url": base_url}],
            "methods": ["mathchat"],
        }
        path, out = write_rows(folder / "config.yaml", [config | settings]), folder / "out"
        cost = measure([MATHCHAT, "run", path, "--out", out], memory=memory, env=_with_bytecode())
        exported = folder / "attempts.jsonl"
        measure([MATHCHAT, "export", out, "--format", "jsonl", "--out", exported])
        return cost, read_rows(exported)


def measure_sweep(
    rows: Sequence[Row], base_url: str, *, memory: bool = False, **settings: object
) -> Cost:
    """The cost of `run_sweep`. Exits unless every conversation was answered."""
    cost, attempts = run_sweep(rows, base_url, memory=memory, **settings)
    answered = sum(attempt["status"] == "answered" for attempt in attempts)
    if answered != len(rows):
        sys.exit(f"Only {answered} of {len(rows)} conversations were answered.")
    return cost


def _with_bytecode() -> dict[str, str]:
    """An environment in which Python keeps its bytecode, as it does for users and for the peers."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
