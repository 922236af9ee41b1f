"""How well a gap's interval covers, whether it agrees with the test, and the CPU that pairs take.

Each trial draws problems afresh from two real models of similar strength.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from outcomes import OUTCOMES, Chances, read_chances

from mathchat_eval.stats.paired import compare, compare_pairs
from mathchat_eval.stats.power import ALPHA

DESIGNS = [(30, 1), (30, 8), (30, 64), (200, 1), (200, 4)]
NEIGHBOURS = 10
ENTRIES = 900


def trial(chances: Chances, problems: int, samples: int, rng: np.random.Generator) -> list[float]:
    """Whether the interval covered, whether it contradicted the test, and its width."""
    a = rng.integers(len(chances))
    b = np.clip(a + rng.integers(-NEIGHBOURS, NEIGHBOURS + 1), 0, len(chances) - 1)
    drawn = chances[[a, b]][:, rng.integers(chances.shape[1], size=problems)]
    gap = compare(*rng.binomial(samples, drawn) / samples)
    (low, high), truth = gap.interval, chances[a].mean() - chances[b].mean()
    return [low <= truth <= high, (low <= 0 <= high) == (gap.p < ALPHA), high - low]


def seconds_for_a_grid(rng: np.random.Generator) -> float:
    """Every pair of the entries, on 30 problems with 8 samples."""
    table = rng.binomial(8, rng.beta(0.6, 0.9, (30, 1)) * rng.uniform(0.5, 1, ENTRIES)) / 8
    pairs, began = np.column_stack(np.triu_indices(ENTRIES, 1)), time.process_time()
    compare_pairs([table], pairs)
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outcomes", type=Path, default=OUTCOMES / "math500.csv")
    parser.add_argument("--trials", type=int, default=1000)
    options, rng = parser.parse_args(), np.random.default_rng(0)
    [chances] = read_chances(options.outcomes)
    print("| Problems × samples | Covered | Contradicts the test | Width |\n|---|--:|--:|--:|")
    for problems, samples in DESIGNS:
        rates = np.mean([trial(chances, problems, samples, rng) for _ in range(options.trials)], 0)
        print(f"| {problems} × {samples} | {' | '.join(f'{rate:.1%}' for rate in rates)} |")
    print(f"\nAll pairs of {ENTRIES} entries: {seconds_for_a_grid(rng):.1f} s of CPU")


if __name__ == "__main__":
    main()
