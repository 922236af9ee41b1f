"""Which attempt comes next: the protocol that engines follow, the plain order, and the race."""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Protocol

from mathchat.methods import Method
from mathchat_eval.records import Key, Problem, Record
from mathchat_eval.scoring.standings import Standings
from mathchat_eval.sweep.config import Sweep
from mathchat_eval.sweep.jobs import Job
from mathchat_eval.sweep.plan import Plan
from mathchat_eval.sweep.suite import Benchmark

# How far a race runs ahead of its finished prefix, in multiples of `concurrency` attempts.
MOST_AHEAD = 4
_LEAST_AHEAD = 0.5
# Of the problems that an entry is expected to last, the share that it may be run ahead.
_TRUST = 0.25
# A batch may take a day, so a race in batches goes in few rounds. Each adds this share to the
# problems so far, which bounds what an entry can waste.
_FIRST_ROUND = 20
_ROUND_GROWTH = 0.4


class Scheduler(Protocol):
    """Hands out jobs, and is shown each result."""

    def next_job(self) -> Job | None:
        """A job, or None. A later result may make room for more, so ask again after each."""

    def observe(self, record: Record) -> None:
        """Take in a finished attempt, which has been stored."""


def attempts_at_once(sweep: Sweep) -> int:
    """`concurrency` is for each replica."""
    return sweep.concurrency * max(len(model.replicas()) for model in sweep.models)


def _by_thinking_budget(method: Method) -> float:
    """Smaller budgets go first, so that each larger one extends the thought that they share."""
    budgets = (part.thinking_budget for part in method.parts(Method))
    return min(filter(None, budgets), default=math.inf)


class PlainOrder:
    """Every attempt that is still to make, in an order that is fair wherever it stops.

    Each problem gets all models and methods before the next, the problems alternate between
    subjects, and the data sets keep pace, each by the share of its attempts.
    """

    def __init__(self, plan: Plan, is_done: Callable[[Key], bool]) -> None:
        sweep = plan.sweep
        turns = heapq.merge(*map(_turns, plan.benchmarks), key=itemgetter(0))
        methods = sorted(sweep.methods, key=_by_thinking_budget)
        self._jobs = (
            plan.job(model, method, problem, sample)
            for _, problem, sample in turns
            for model, method in itertools.product(sweep.models, methods)
            if not is_done(Key(model.title, method.title, problem.id, sample, problem.dataset))
        )

    def next_job(self) -> Job | None:
        return next(self._jobs, None)

    def observe(self, record: Record) -> None:
        pass


def _turns(benchmark: Benchmark) -> Iterator[tuple[float, Problem, int]]:
    total = benchmark.samples * len(benchmark.problems)
    tries = itertools.product(range(benchmark.samples), benchmark.problems)
    return ((done / total, problem, sample) for done, (sample, problem) in enumerate(tries))


class RaceOrder:
    """The entries that are still in, on one problem after another.

    Work runs ahead of the finished prefix so that a slow attempt doesn't idle the rest. What is
    ahead when an entry is dropped was wasted, so one that is close to that gets the least.
    `changed` is called after each drop, and at the end.
    """

    def __init__(self, plan: Plan, standings: Standings, changed: Callable[[], None]) -> None:
        self._plan, self._standings, self._changed = plan, standings, changed
        self._race = standings.race
        self._entries = list(itertools.product(plan.sweep.models, plan.sweep.methods))
        self._budgets = [_by_thinking_budget(method) for _, method in self._entries]
        self._at_once = attempts_at_once(plan.sweep)
        self._in_batches = plan.sweep.uses_batches
        self._samples = [standings.samples[problem.dataset] for problem in standings.order]
        self._mean_samples = sum(self._samples) / len(self._samples)
        self._turns = [self._unscored(entry) for entry in range(len(self._entries))]
        self._next = [next(turns) for turns in self._turns]
        self._reach: dict[int, int] = {}
        self._running: dict[Key, tuple[int, Job]] = {}
        self._again: deque[tuple[int, Job]] = deque()
        self._look_ahead()

    def next_job(self) -> Job | None:
        while self._again:
            entry, job = self._again.popleft()
            if entry in self._reach:
                return job
        ready = [
            (self._next[entry], self._budgets[entry], entry)
            for entry, end in self._reach.items()
            if self._next[entry][0] < end
        ]
        if not ready:
            return None
        (step, sample), _, entry = min(ready)
        self._next[entry] = next(self._turns[entry])
        job = self._plan.job(*self._entries[entry], self._standings.order[step], sample)
        self._running[job.key] = entry, job
        return job

    def observe(self, record: Record) -> None:
        first_try, race = self._running.pop(record.key, None), self._race
        if record.grade is None:
            # No decision can pass an error, so it gets a second try before the run gives up.
            self._again.extend([first_try] if first_try else [])
            return
        problems = race.problems
        self._standings.add(record.key, record.grade.correct)
        if race.problems > problems:
            decided = race.ending or len(race.alive) < len(self._reach)
            self._look_ahead()
            if decided:
                self._changed()

    def _unscored(self, entry: int) -> Iterator[tuple[int, int]]:
        """An entry's steps and samples that are still to run, and then one past the end."""
        for step in range(self._race.problems, len(self._samples)):
            for sample in range(self._samples[step]):
                if not self._standings.has(entry, step, sample):
                    yield step, sample
        yield len(self._samples), 0

    def _look_ahead(self) -> None:
        """Set how many of the order's problems each entry that is still in may start."""
        race = self._race
        self._reach = {}
        if race.ending:
            return
        if self._in_batches:
            end = race.problems + max(_FIRST_ROUND, math.ceil(race.problems * _ROUND_GROWTH))
            self._reach = dict.fromkeys(race.alive, min(end, len(self._samples)))
            return
        busy = self._at_once / len(race.alive) / self._mean_samples
        outlooks = race.outlooks()
        # The leader is needed only for as long as a rival lasts.
        longest = sorted(outlooks)[-2]
        for entry, outlook in zip(race.alive, outlooks, strict=True):
            ahead = min(max(_TRUST * min(outlook, longest), _LEAST_AHEAD * busy), MOST_AHEAD * busy)
            self._reach[entry] = min(race.problems + math.ceil(ahead), len(self._samples))
