"""A sweep without code, against the time that the server's latency alone forces.

python eval/benchmarks/sweep_latency.py [--waves 40]

Each wave is 256 calls at once, of 1 s each.
"""

import argparse
import json
from pathlib import Path
from urllib.request import urlopen

from measuring import Row, measure_sweep, replay_server

INSTANT_SERVER = Path(__file__).with_name("instant_server.py")
_AT_ONCE = 256
_LATENCY_SECONDS = 1


def short_problems(count: int) -> list[Row]:
    """Distinct problems that cost next to nothing to grade."""
    return [{"problem": f"What is {n} to the power 0?", "answer": "1"} for n in range(1, count + 1)]


def main() -> None:
    """Print the two times, and each one's ratio to the floor."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--waves", type=int, default=40)
    waves = parser.parse_args().waves
    rows, floor = short_problems(waves * _AT_ONCE), waves * _LATENCY_SECONDS
    with replay_server(INSTANT_SERVER, _LATENCY_SECONDS) as url:
        cost = measure_sweep(rows, url, methods=["vanilla"], concurrency=_AT_ONCE)
        with urlopen(f"{url}/span") as response:
            span = json.load(response)
    print(f"{len(rows)} attempts; the latency alone forces {floor} s.\n")
    print("| | seconds | ratio |\n|---|---|---|")
    for name, seconds in (("first call to last reply", span), ("whole command", cost.wall_seconds)):
        print(f"| {name} | {seconds:.1f} | {seconds / floor:.2f}× |")


if __name__ == "__main__":
    main()
