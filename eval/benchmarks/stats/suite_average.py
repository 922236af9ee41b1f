"""How often a suite's intervals cover the truth, and how often equal entries are told apart.

Each trial draws every data set's problems afresh from real models' chances, and then its samples.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from outcomes import OUTCOMES, Chances, read_chances

from mathchat_eval.stats.intervals import average_interval, clustered_interval
from mathchat_eval.stats.paired import compare_averages

# Each data set: which file it is drawn from (0 is AIME, 1 MATH-500), its problems and its samples.
Suite = Sequence[tuple[int, int, int]]
SUITES: dict[str, Suite] = {
    "AIME + MATH-500": [(0, 30, 1), (1, 500, 1)],
    "AIME × 32 + MATH-500": [(0, 30, 32), (1, 500, 1)],
    "4 sets of 30": [(0, 30, 1), (1, 30, 1)] * 2,
    "7 sets of 30 to 1,319": [(0, 30, 8), (0, 30, 8), (1, 40, 8)]
    + [(1, size, 1) for size in (272, 500, 675, 1319)],
}


def trial(files: list[Chances], suite: Suite, rng: np.random.Generator) -> list[bool]:
    """Whether two intervals covered, and whether copies and crossed equals were told apart."""
    a, b = rng.choice(len(files[0]), 2, replace=False)
    truth_a, truth_b = (np.mean([files[file][m].mean() for file, _, _ in suite]) for m in (a, b))
    own, different, copies, crossed = [], [], [], []
    for place, (file, size, samples) in enumerate(suite):
        chances = files[file][:, rng.integers(files[file].shape[1], size=size)]
        first, again, other = rng.binomial(samples, chances[[a, a, b]])
        own.append((first.mean() / samples, clustered_interval(first, [samples] * size)))
        different.append((first / samples, other / samples))
        copies.append((first / samples, again / samples))
        # Equal on average, though each is ahead on one set: by 5 points on the first and the last.
        loss = 0.05 / max(files[file][a].mean(), 0.05) * enough(files, suite, a)
        keeps = [1 - loss * (place == 0), 1 - loss * (place == len(suite) - 1)]
        pair = rng.binomial(samples, np.outer(keeps, chances[a])) / samples
        crossed.append((pair[0], pair[1]))
    low, high = average_interval(own)
    gap = compare_averages(different).interval
    told = [compare_averages(sets).significant for sets in (copies, crossed)]
    return [low <= truth_a <= high, gap.low <= truth_a - truth_b <= gap.high, *told]


def enough(files: list[Chances], suite: Suite, model: int) -> bool:
    """Whether a model has 5 points to lose on every set."""
    return all(files[file][model].mean() >= 0.05 for file, _, _ in suite)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outcomes", type=Path, default=OUTCOMES)
    parser.add_argument("--trials", type=int, default=1000)
    options = parser.parse_args()
    files = read_chances(options.outcomes / "aime25.csv", options.outcomes / "math500.csv")
    print(f"{len(files[0])} models, {options.trials:,} trials a row\n")
    print("| Suite | Average covered | Gap covered | Copies told apart | Crossed told apart |")
    print("|---|--:|--:|--:|--:|")
    for name, suite in SUITES.items():
        rng = np.random.default_rng(0)
        rates = np.mean([trial(files, suite, rng) for _ in range(options.trials)], axis=0)
        print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)


if __name__ == "__main__":
    main()
