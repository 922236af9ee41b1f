"""Dask's overhead on the recorded conversations, and the driver's memory over a long run.

python eval/benchmarks/cluster.py overhead CONVERSATIONS REPLAY_SERVER [--workers 2]
python eval/benchmarks/cluster.py memory [--attempts 100000]

Both use a cluster that is already running, as `engine.address` does.
"""

import argparse
import contextlib
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from distributed import LocalCluster
from measuring import MATHCHAT, Row, measure_sweep, read_rows, replay_server, write_rows
from sweep_latency import INSTANT_SERVER, short_problems

_PROBLEMS = 1000
_MARKS = 10


@contextlib.contextmanager
def _cluster(workers: int) -> Iterator[dict[str, str]]:
    """The `engine` section for a cluster on loopback."""
    with LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        yield {"kind": "dask", "address": cluster.scheduler_address}


def _overhead(rows: list[Row], server: Path, workers: int, repeats: int) -> None:
    print("| run | local, s | Dask, s | overhead |\n|---|---|---|---|")
    with replay_server(server) as url, _cluster(workers) as engine:
        for number in range(1, repeats + 1):
            local = measure_sweep(rows, url).wall_seconds
            dask = measure_sweep(rows, url, engine=engine).wall_seconds
            print(f"| {number} | {local:.1f} | {dask:.1f} | {dask / local - 1:+.0%} |", flush=True)


def _memory(attempts: int, workers: int) -> None:
    with (
        tempfile.TemporaryDirectory() as name,
        replay_server(INSTANT_SERVER) as url,
        _cluster(workers) as engine,
    ):
        folder = Path(name)
        config = {
            "dataset": str(write_rows(folder / "problems.jsonl", short_problems(_PROBLEMS))),
            "models": [{"name": "instant", "base_url": url}],
            "methods": ["vanilla"],
            "samples": attempts // _PROBLEMS,
            "concurrency": 256,
            "engine": engine,
        }
        path = write_rows(folder / "long.yaml", [config])
        command = [str(MATHCHAT), "run", str(path), "--out", name]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as driver:
            _follow(driver, folder / "run.sqlite", attempts)
            driver.kill()


def _follow(driver: subprocess.Popen[bytes], store: Path, attempts: int) -> None:
    """The last mark is just short of the end, where the report starts to read the whole run."""
    print("| attempts stored | driver's RSS, MB |\n|---|---|")
    for mark in range(1, _MARKS + 1):
        while (stored := _stored(store)) < 0.99 * attempts * mark / _MARKS:
            if driver.poll() is not None:
                raise SystemExit(f"The driver ended with status {driver.returncode}.")
            time.sleep(0.2)
        megabytes = psutil.Process(driver.pid).memory_info().rss / 2**20
        print(f"| {stored} | {megabytes:.0f} |", flush=True)


def _stored(store: Path) -> int:
    try:
        with contextlib.closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True)) as reader:
            return int(reader.execute("SELECT max(rowid) FROM attempts").fetchone()[0] or 0)
    except sqlite3.OperationalError:  # It isn't there yet.
        return 0


def main() -> None:
    """Run one of the two measurements."""
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    overhead, memory = parts.add_parser("overhead"), parts.add_parser("memory")
    overhead.add_argument("conversations", type=Path)
    overhead.add_argument("replay_server", type=Path)
    overhead.add_argument("--repeats", type=int, default=2)
    memory.add_argument("--attempts", type=int, default=100_000)
    for part in (overhead, memory):
        part.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    if options.part == "memory":
        _memory(options.attempts, options.workers)
    else:
        rows = read_rows(options.conversations)
        _overhead(rows, options.replay_server, options.workers, options.repeats)


if __name__ == "__main__":
    main()
