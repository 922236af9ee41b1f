"""Memory and time of `mathchat run` with 256 conversations at once, and with 10× the problems.

python eval/benchmarks/sandbox_scale.py CONVERSATIONS REPLAY_SERVER [--problems 120]
"""

import argparse
from pathlib import Path

from measuring import Cost, Row, measure_sweep, read_rows, replay_server

_AT_ONCE = 256
# Slow enough that all the conversations are under way together, as they are with a real model.
_LATENCY_SECONDS = 3


def _copies(rows: list[Row], times: int) -> list[Row]:
    """The same work several times over, worded apart so that no reply comes from the cache."""
    return [
        row | {"unique_id": f"{row['unique_id']}/{n}", "problem": f"{row['problem']} (Copy {n}.)"}
        for n in range(times)
        for row in rows
    ]


def _show(name: str, cost: Cost) -> None:
    times = f"{cost.wall_seconds:.1f} | {cost.cpu_seconds:.1f}"
    print(f"| {name} | {times} | {cost.peak_mb:.0f} | {cost.peak_processes} |", flush=True)


def main() -> None:
    """Print a row for each run, and the ratios of the last two."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conversations", type=Path)
    parser.add_argument("replay_server", type=Path)
    parser.add_argument("--problems", type=int, default=120, help="size of the smaller run")
    options = parser.parse_args()
    rows = read_rows(options.conversations)
    print("| | wall, s | CPU, s | peak PSS, MB | processes |\n|---|---|---|---|---|")
    with replay_server(options.replay_server) as url:
        measure_sweep(rows[:1], url)  # So that no measured run pays for compiling bytecode.
    with replay_server(options.replay_server, _LATENCY_SECONDS) as url:
        longest = sorted(rows, key=lambda row: -len(row["turns"]))[:_AT_ONCE]
        cost = measure_sweep(longest, url, memory=True, concurrency=_AT_ONCE)
    _show(f"{len(longest)} at once", cost)
    base = rows[: options.problems]
    with replay_server(options.replay_server) as url:
        small, large = (measure_sweep(_copies(base, n), url, memory=True) for n in (1, 10))
    _show(f"{len(base)} problems", small)
    _show(f"{10 * len(base)} problems", large)
    print(
        f"\n10× the problems: {large.wall_seconds / small.wall_seconds:.1f}× the time, "
        f"{large.cpu_seconds / small.cpu_seconds:.1f}× the CPU, "
        f"{large.peak_mb / small.peak_mb:.2f}× the memory."
    )


if __name__ == "__main__":
    main()
