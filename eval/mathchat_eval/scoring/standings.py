"""A race's decisions, worked out from the verdicts alone.

They rest on the longest prefix of the order that every entry still in has finished. So they don't
depend on what came back first, and can be replayed after any change.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import Field

from mathchat.config import Options
from mathchat.serial import derive_seed, digest
from mathchat_eval.records import Entry, Key, PlanCell, Problem, Standing
from mathchat_eval.store import Store

_LAST_TEST = "last test"


class RaceOptions(Options):
    """Drop the entries that are surely behind."""

    error: float = Field(default=0.05, ge=1e-6, le=0.5)
    """The most that the chance of dropping the best, or naming a false winner, may be."""
    tie: float | None = Field(default=None, gt=0, lt=1)
    """Also stop once the survivors are surely within this much of each other."""


def race_order(problems: Sequence[Problem], seed: int) -> list[Problem]:
    """Each data set in its own order, and the sets mixed at random, as the bets need."""
    sets: dict[str, list[Problem]] = defaultdict(list)
    for problem in problems:
        sets[problem.dataset].append(problem)
    if len(sets) == 1:
        return list(problems)
    queues = [iter(own) for own in sets.values()]
    turns = [(place, n) for place, own in enumerate(sets.values()) for n in range(len(own))]
    turns.sort(key=lambda turn: derive_seed(seed, "race", *turn))
    return [next(queues[place]) for place, _ in turns]


class Standings:
    """A race over `problems`, which have so many `samples` by their data set's label."""

    def __init__(
        self,
        entries: Sequence[Entry],
        problems: Sequence[Problem],
        samples: Mapping[str, int],
        seed: int,
        options: RaceOptions,
    ) -> None:
        from mathchat_eval.stats.race import Race  # NumPy would slow every command

        self.entries, self.samples, self.options = list(entries), samples, options
        self.order = race_order(problems, seed)
        self._sizes = Counter(problem.dataset for problem in problems)
        self.race = Race(len(entries), list(self._sizes.values()), options.error, options.tie)
        self._datasets = {label: place for place, label in enumerate(self._sizes)}
        self._steps = {problem.key: step for step, problem in enumerate(self.order)}
        self._places = {entry: place for place, entry in enumerate(entries)}
        self._verdicts: dict[tuple[int, int], dict[int, bool]] = defaultdict(dict)

    def add(self, key: Key, correct: bool) -> None:
        """Take a scored attempt, in any order, and make the decisions that it allows."""
        entry, step = self._places.get(key[:2]), self._steps.get(key.problem)
        if entry is not None and step is not None and key.sample < self.samples[key.dataset]:
            self._verdicts[entry, step][key.sample] = correct
            if step == self.race.problems:
                self._advance()

    def _advance(self) -> None:
        race = self.race
        while not race.ending:
            dataset = self.order[race.problems].dataset
            count = self.samples[dataset]
            if any(len(self._verdicts[entry, race.problems]) < count for entry in race.alive):
                return
            scores = [
                sum(self._verdicts[entry, race.problems].values()) / count for entry in race.alive
            ]
            race.add(self._datasets[dataset], scores)

    def has(self, entry: int, step: int, sample: int) -> bool:
        """Whether an attempt is scored."""
        return sample in self._verdicts.get((entry, step), ())

    def standing(self, *, last_test: bool = True) -> Standing:
        """Where the race stands. `last_test` says whether that is still to be spent."""
        race = self.race
        winner, p = race.alive[0] if race.ending == "alone" else None, None
        if race.ending == "end" and last_test:
            winner, p = race.last_test()
        return Standing(
            problems=race.problems,
            survivors=tuple(self.entries[entry] for entry in race.alive),
            dropped=tuple((self.entries[entry], after) for entry, after in race.dropped.items()),
            ending=race.ending,
            winner=None if winner is None else self.entries[winner],
            last_p=p,
        )

    def save(self, store: Store) -> Standing:
        """Store the standing, and lower the cells' targets to what the race has needed."""
        design, spent_on = self._design(), store.meta(_LAST_TEST)
        standing = self.standing(last_test=spent_on in (None, design))
        with store.transaction():
            if self.race.ending == "end" and spent_on is None:
                store.save_meta(_LAST_TEST, design)
            store.save_standing(standing)
            store.save_cells([self._limited(cell) for cell in store.cells()])
        return standing

    def _design(self) -> str:
        """What the last test is spent on. A regrade mends that test, and isn't a second one."""
        problems = [(problem.text, self.samples[problem.dataset]) for problem in self.order]
        return digest(sorted(self.entries), problems)

    def _limited(self, cell: PlanCell) -> PlanCell:
        race, entry = self.race, self._places[cell.model, cell.method]
        reach = race.dropped.get(entry, race.problems if race.ending else len(self.order))
        problems = sum(problem.dataset == cell.dataset for problem in self.order[:reach])
        dropped = entry in race.dropped
        return replace(cell, problems=problems, state="dropped" if dropped else "active")


def replay_race(store: Store) -> Standings | None:
    """Make all of a stored race's decisions again, which may revive entries. None if not a race."""
    manifest = store.manifest()
    if manifest is None or not manifest.config.get("race"):
        return None
    cells = store.cells()
    standings = Standings(
        list(dict.fromkeys((cell.model, cell.method) for cell in cells)),
        store.planned_problems(),
        {cell.dataset: cell.samples for cell in cells},
        manifest.seed,
        RaceOptions.model_validate(manifest.config["race"]),
    )
    for key, correct in store.verdicts():
        standings.add(key, correct)
    standings.save(store)
    return standings
