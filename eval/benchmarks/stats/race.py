"""What a race saves and how often it errs, with the real scheduler on real models' chances.

Each trial shuffles the problems, draws every verdict, and runs the race on a simulated clock: 32
attempts at once, of which the hard ones are slow. What ran ahead of a decision counts as spent.
The full sweep gets the same verdicts, and names a winner as its report would.
"""

import argparse
import heapq
import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from outcomes import OUTCOMES, Chances, read_chances

from mathchat.answers import Grade
from mathchat.config import validate
from mathchat.methods import Method
from mathchat.models import ModelSpec
from mathchat.runtime.attempt import Attempt
from mathchat_eval.records import DataInfo, Key, Problem, Record
from mathchat_eval.scoring.standings import RaceOptions, Standings
from mathchat_eval.stats.betting import Z_AT_THE_END, anytime_interval
from mathchat_eval.stats.intervals import average_interval, wilson
from mathchat_eval.stats.paired import compare_pairs
from mathchat_eval.sweep import Sweep
from mathchat_eval.sweep.jobs import Job
from mathchat_eval.sweep.plan import Plan
from mathchat_eval.sweep.scheduler import PlainOrder, RaceOrder, Scheduler
from mathchat_eval.sweep.suite import Benchmark

PAPER = (0.4471, 0.3960, 0.3767, 0.2869)
_TIMED_TRIALS = 50

Draw = Callable[[np.random.Generator], list[Chances]]
"""A trial's entries: for each data set, a row an entry and a column a problem."""


@dataclass(frozen=True)
class Setting:
    """A row of the table."""

    name: str
    draw: Draw
    tie: float | None = None


def settings(chances: Chances) -> list[Setting]:
    """The table's rows. `chances` has the least accurate model first."""

    def at_random(count: int) -> Draw:
        return lambda rng: [chances[rng.choice(len(chances), count, replace=False)]]

    def neighbours(count: int) -> Draw:
        return lambda rng: [chances[rng.integers(len(chances) - count + 1) :][:count]]

    def copies(count: int) -> Draw:
        return lambda rng: [chances[[rng.integers(len(chances))] * count]]

    def suite(rng: np.random.Generator) -> list[Chances]:
        (own,) = at_random(4)(rng)
        small = rng.permutation(int(own.shape[1])) < own.shape[1] // 8
        return [own[:, small], own[:, ~small]]

    def crossed(rng: np.random.Generator) -> list[Chances]:
        """Equal on average, but each 20 points ahead on one set."""
        small, large = (rng.uniform(0.2, 0.6, size) for size in (30, 470))
        return [np.array([small + 0.2, small]), np.array([large, large + 0.2])]

    like_paper = [np.array([_with_accuracy(chances, accuracy, 1192) for accuracy in PAPER])]
    return [
        Setting("4 at random", at_random(4)),
        Setting("8 at random", at_random(8)),
        Setting("4 neighbours in rank", neighbours(4)),
        Setting("4 neighbours, `tie: 0.1`", neighbours(4), 0.1),
        Setting("2 copies of one model", copies(2)),
        Setting("4 copies of one model", copies(4)),
        Setting("The paper's four accuracies, 1,192 problems", lambda _: like_paper),
        Setting("4 at random, as a suite of a small and a large set", suite),
        Setting("2 equal on a suite's average, each ahead on one set", crossed),
    ]


def _with_accuracy(chances: Chances, accuracy: float, problems: int) -> Chances:
    """The chances of the model nearest to `accuracy`, scaled to it and repeated."""
    means = chances.mean(axis=1)
    nearest = chances[min(int(np.searchsorted(means, accuracy)), len(means) - 1)]
    repeated = np.resize(nearest, problems)
    scaled: Chances = repeated * accuracy / repeated.mean()
    return scaled.clip(max=1)


_JOBS: dict[tuple[str, str, str], Job] = {}


class _QuickPlan(Plan):
    """Makes each job once for all trials. Making them would take most of the time."""

    def job(self, model: ModelSpec, method: Method, problem: Problem, sample: int) -> Job:
        key = model.name, problem.dataset, problem.id
        return _JOBS.get(key) or _JOBS.setdefault(key, super().job(model, method, problem, sample))


@cache
def _record(key: Key, correct: bool) -> Record:
    return Record(key, Attempt("answered"), Grade("correct" if correct else "wrong", "", ""))


@cache
def _plan(entries: int, sizes: tuple[int, ...]) -> Plan:
    config = {"name": "race", "dataset": "sample", "methods": ["vanilla"]}
    sweep = validate(Sweep, config | {"models": list(map(str, range(entries)))})
    assert sweep.dataset
    benchmarks = [
        Benchmark(
            str(place),
            sweep.dataset,
            1,
            [Problem(str(n), "", "", dataset=str(place)) for n in range(size)],
            DataInfo("", ""),
        )
        for place, size in enumerate(sizes)
    ]
    return _QuickPlan(
        sweep, benchmarks, {(benchmark.label, "vanilla"): [] for benchmark in benchmarks}
    )


def drive(
    scheduler: Scheduler, at_once: int, outcome: Callable[[Job], tuple[bool, float]]
) -> tuple[int, float]:
    """Run as an engine does. Returns the attempts made and the time taken."""
    running: list[tuple[float, int, Record]] = []
    started, now = 0, 0.0
    while True:
        while len(running) < at_once and (job := scheduler.next_job()):
            correct, seconds = outcome(job)
            started += 1
            heapq.heappush(running, (now + seconds, started, _record(job.key, correct)))
        if not running:
            return started, now
        now, _, record = heapq.heappop(running)
        scheduler.observe(record)


def trial(setting: Setting, rng: np.random.Generator, *, timed: bool) -> dict[str, float]:
    """One race, beside the full sweep."""
    sets = [rng.permutation(table, axis=1) for table in setting.draw(rng)]
    truth = np.mean([table.mean(axis=1) for table in sets], axis=0).round(9)
    solved = [rng.random(table.shape) < table for table in sets]
    seconds = [rng.lognormal(0, 0.5, table.shape) * (3 - 2 * table) for table in sets]
    outcomes = [
        [list(zip(*rows, strict=True)) for rows in zip(a.tolist(), b.tolist(), strict=True)]
        for a, b in zip(solved, seconds, strict=True)
    ]

    def outcome(job: Job) -> tuple[bool, float]:
        model, _, problem, _, dataset = job.key
        return outcomes[int(dataset)][int(model)][int(problem)]

    plan = _plan(len(truth), tuple(table.shape[1] for table in sets))
    plan = replace(plan, sweep=plan.sweep.model_copy(update={"seed": int(rng.integers(2**31))}))
    sweep = plan.sweep
    entries = [(model.title, method.title) for model in sweep.models for method in sweep.methods]
    samples = {benchmark.label: benchmark.samples for benchmark in plan.benchmarks}
    standings = Standings(entries, plan.problems, samples, sweep.seed, RaceOptions(tie=setting.tie))
    at_once = plan.sweep.concurrency
    attempts, took = drive(RaceOrder(plan, standings, lambda: None), at_once, outcome)
    race, winner = standings.race, standings.standing().winner
    intervals = [_interval(standings, solved, entry) for entry in range(len(truth))]
    too_wide = race.ending == "tie" and np.ptp(truth[race.alive]) >= (setting.tie or 0)
    return {
        "attempts": attempts / plan.size,
        "time": took / drive(PlainOrder(plan, lambda _: False), at_once, outcome)[1]
        if timed
        else np.nan,
        "winner": winner is not None,
        "full": full_sweep_names_one(solved),
        "lost": int(truth.argmax()) in race.dropped,
        "false": bool(winner and (truth >= truth[int(winner[0])]).sum() > 1) or bool(too_wide),
        "covered": float(
            np.mean([a <= true <= b for true, (a, b) in zip(truth, intervals, strict=True)])
        ),
    }


def _interval(standings: Standings, solved: list[np.ndarray], entry: int) -> tuple[float, float]:
    """An entry's interval, as the report gives it."""
    race = standings.race
    seen = [
        problem.dataset for problem in standings.order[: race.dropped.get(entry, race.problems)]
    ]
    scores = [table[entry, : seen.count(str(place))] for place, table in enumerate(solved)]
    if not all(map(len, scores)):
        return 0.0, 1.0
    if race.ending == "end" and entry in race.alive:
        return average_interval(
            [(own.mean(), wilson(own.sum(), len(own), Z_AT_THE_END)) for own in scores]
        )
    return average_interval([(own.mean(), anytime_interval(own)) for own in scores])


def full_sweep_names_one(solved: list[np.ndarray]) -> bool:
    """Whether the leader beats every other entry, by the report's own rule."""
    pairs = list(itertools.combinations(range(len(solved[0])), 2))
    gaps = compare_pairs([table.T for table in solved], pairs)
    leader = np.sum([table.mean(axis=1) for table in solved], axis=0).argmax()
    duels = [gap for pair, gap in zip(pairs, gaps, strict=True) if leader in pair]
    return all(gap and gap.significant for gap in duels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outcomes", type=Path, default=OUTCOMES / "math500.csv")
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--rows", type=int, nargs="*", help="Only these rows, counted from 0.")
    options = parser.parse_args()
    (chances,) = read_chances(options.outcomes)
    print(f"{len(chances)} models, {chances.shape[1]} problems, {options.trials:,} trials a row\n")
    print(
        "| Entries | Attempts | Time | Names a winner | The full sweep does | Best dropped "
        "| False winner or tie | Intervals cover |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    )
    for number, setting in enumerate(settings(chances)):
        if options.rows and number not in options.rows:
            continue
        rng = np.random.default_rng(number)
        trials = [trial(setting, rng, timed=n < _TIMED_TRIALS) for n in range(options.trials)]
        attempts, time, *rates = np.nanmean([list(outcome.values()) for outcome in trials], axis=0)
        cells = [f"{attempts:.3f}", f"{time:.2f}", *(f"{rate:.1%}" for rate in rates)]
        print(f"| {setting.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
