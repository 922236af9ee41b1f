"""One or more runs, read once into a row for each attempt."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from mathchat.answers import Grade, marks_thinking, split_thinking
from mathchat.models import Usage
from mathchat.runtime.attempt import Attempt
from mathchat_eval.records import Override, Problem, Record, Standing
from mathchat_eval.report import words
from mathchat_eval.report.analysis.lineup import Benchmark, Entry, Lineup, Source, Task
from mathchat_eval.scoring.inquiries import FAILURE_TYPE
from mathchat_eval.scoring.judge import Opinion, Opinions
from mathchat_eval.scoring.misses import Miss, miss_of
from mathchat_eval.stats.intervals import Floats
from mathchat_eval.stats.paired import Stopping
from mathchat_eval.store import Run

CLAIMS = {None: "", True: "correct", False: "not correct"}
"""What an imported file said of an attempt, in words."""
_ATTEMPTS_A_TICK = 20
_UNSCORED = Grade("undecided", "", None)


class Row(NamedTuple):
    """An attempt without its transcript. `problem` is a place in the study's problems."""

    problem: int
    sample: int
    status: str
    verdict: str
    """`error` for an attempt that is not scored, whose `grade` then means nothing."""
    correct: bool
    grade: Grade
    answer: str
    printed: bool
    usage: Usage
    tokens: float
    """NaN, as is `written`, where an imported file doesn't say."""
    written: float
    usd: float
    """NaN where a model has no price."""
    thought: bool
    branches: int
    """How many samples or steps a vote or a search chose from; 0 for any other attempt."""
    miss: Miss | None
    turns: int
    queries: int
    failed_queries: int
    override: Override | None
    failure_type: Opinion | None
    """A judge's label for a wrong answer."""
    error: str
    bug: bool
    claimed: bool | None
    """Whether an imported file called it correct."""

    @property
    def by_user(self) -> bool:
        """Whether the user set its verdict."""
        return bool(self.override and not self.override.judge)

    @property
    def judge(self) -> str:
        """The model that gave a second opinion on it, if one did."""
        return self.override.judge if self.override else ""

    @property
    def is_changed(self) -> bool:
        """Whether the user or a judge has set another verdict than the grader's."""
        return bool(self.override and self.override.grader_verdict != self.verdict)


Reader = Callable[[Task, Entry, Row, Record], None]


@dataclass(frozen=True, eq=False)
class Study:
    """Some entries' attempts on some benchmarks. With several it is a suite, and has `parts`."""

    lineup: Lineup
    benchmarks: Sequence[Benchmark]
    attempts: dict[Entry, list[Row]]
    """Each entry's, errors included, by problem and sample."""
    with_text: bool
    """Whether the report may quote problems, golds, answers, and messages that may hold them."""

    def quote(self, text: str) -> str:
        """A text from the data, a model or a server, if it may be shown."""
        return words.without_paths(text) if self.with_text or not text else "(left out)"

    @cached_property
    def entries(self) -> list[Entry]:
        """In the configs' order."""
        return list(self.attempts)

    @cached_property
    def sources(self) -> list[Source]:
        """The runs that have these benchmarks."""
        own = {source for benchmark in self.benchmarks for source in benchmark.datasets}
        return [source for source in self.lineup.sources if source in own]

    @property
    def problems(self) -> list[Problem]:
        """The whole report's, by place. This study's are those at `places`."""
        return self.lineup.problems

    @cached_property
    def places(self) -> list[int]:
        """Of these benchmarks' problems."""
        return [place for benchmark in self.benchmarks for place in benchmark.places]

    @cached_property
    def subjects(self) -> list[str]:
        """The subjects in order; none where the data names none. A blank one comes last."""
        names = {self.problems[place].subject for place in self.places}
        return sorted(names, key=lambda name: (not name, name)) if any(names) else []

    @property
    def is_suite(self) -> bool:
        """Whether there are several benchmarks."""
        return len(self.benchmarks) > 1

    @cached_property
    def parts(self) -> dict[str, Self]:
        """A study of each benchmark, by its label."""
        if not self.is_suite:
            return {self.benchmarks[0].label: self}
        return {benchmark.label: self._part(benchmark) for benchmark in self.benchmarks}

    def _part(self, benchmark: Benchmark) -> Self:
        attempts = {
            entry: [row for row in rows if row.problem in benchmark.places]
            for entry, rows in self.attempts.items()
            if any(task.benchmark is benchmark for task in entry.tasks)
        }
        return replace(self, benchmarks=[benchmark], attempts=attempts)

    def only(self, places: Iterable[int]) -> Self:
        """This study with the attempts at just these problems."""
        kept = set(places)
        return self._with(lambda rows: [row for row in rows if row.problem in kept])

    def leniently(self) -> Self:
        """This study with the lenient reading as its score."""
        return self._with(lambda rows: [row._replace(correct=row.grade.lenient) for row in rows])

    def _with(self, change: Callable[[list[Row]], list[Row]]) -> Self:
        return replace(self, attempts={entry: change(own) for entry, own in self.attempts.items()})

    def tasks(self, entry: Entry) -> list[Task]:
        """What is asked of an entry on these benchmarks."""
        return [task for task in entry.tasks if task.benchmark in self.benchmarks]

    def samples(self, entry: Entry) -> int:
        """The most samples of a problem that an entry is asked for."""
        return max(task.cell.samples for task in self.tasks(entry))

    def wanted(self, entry: Entry) -> dict[int, int]:
        """How many attempts an entry is asked for, by the problem's place."""
        wanted: dict[int, int] = {}
        for task in self.tasks(entry):
            if task.cell.state == "imported":
                stored = Counter(row.problem for row in self.attempts[entry])
                wanted |= {place: stored[place] for place in task.places if place in stored}
            else:
                wanted |= dict.fromkeys(task.places, task.cell.samples)
        return wanted

    @cached_property
    def planned(self) -> int:
        """How many attempts the runs ask for."""
        return sum(task.progress.target for entry in self.entries for task in self.tasks(entry))

    @cached_property
    def complete(self) -> bool:
        """Whether every attempt on these benchmarks is scored, whatever its entry."""
        tasks = (task for entry in self.lineup.entries for task in self.tasks(entry))
        return all(task.progress.scored == task.progress.target for task in tasks)

    @property
    def race(self) -> Standing | None:
        """The standing, if this is one whole run and that is a race."""
        run = self.sources[0].run
        is_whole = len(self.sources) == 1 and len(self.benchmarks) == len(run.manifest.datasets)
        return run.race if is_whole else None

    @property
    def is_raced(self) -> bool:
        """Whether any entry may have been stopped for its results."""
        return any(source.run.race for source in self.sources)

    def stopping(self, entry: Entry) -> Stopping:
        """When a race stopped an entry. Early is also while it runs, or with no last test left."""
        races = [race for task in self.tasks(entry) if (race := task.source.run.race)]
        lasted = (race.last_p is not None and entry.key in race.survivors for race in races)
        return None if not races else "end" if all(lasted) else "early"

    @cached_property
    def survivors(self) -> Self:
        """This study without the entries that a race dropped."""
        left = {
            entry: rows
            for entry, rows in self.attempts.items()
            if all(task.cell.state != "dropped" for task in self.tasks(entry))
        }
        return self if len(left) == len(self.entries) else replace(self, attempts=left)

    @cached_property
    def scored(self) -> dict[Entry, list[Row]]:
        """Each entry's attempts that have a verdict."""
        return self._with(lambda rows: [row for row in rows if row.verdict != "error"]).attempts

    @cached_property
    def errors(self) -> list[tuple[Entry, Row]]:
        """The attempts that have none, each after its entry."""
        attempts = self.attempts.items()
        return [(entry, row) for entry, rows in attempts for row in rows if row.verdict == "error"]

    @cached_property
    def active(self) -> list[Entry]:
        """The entries that have a scored attempt."""
        return [entry for entry, rows in self.scored.items() if rows]

    def where(self, test: Callable[[Row], object]) -> list[tuple[Entry, Row]]:
        """The scored attempts that pass a test, each after its entry."""
        return [(entry, row) for entry, rows in self.scored.items() for row in rows if test(row)]

    @cached_property
    def scores(self) -> dict[Entry, Floats]:
        """Each entry's share of correct samples by the problem's place, or NaN with none."""
        return self._by_problem("correct")

    @cached_property
    def tokens(self) -> dict[Entry, Floats]:
        """The mean tokens of an attempt, laid out as `scores` is."""
        return self._by_problem("tokens")

    @cached_property
    def usd(self) -> dict[Entry, Floats]:
        """The mean dollars of an attempt, laid out as `scores` is."""
        return self._by_problem("usd")

    def _by_problem(self, name: str) -> dict[Entry, Floats]:
        means, size = {}, len(self.problems)
        for entry, rows in self.scored.items():
            places = np.array([row.problem for row in rows], dtype=int)
            totals = np.bincount(places, [float(getattr(row, name)) for row in rows], size)
            counts = np.bincount(places, minlength=size)
            means[entry] = np.divide(totals, counts, np.full(size, np.nan), where=counts > 0)
        return means

    @cached_property
    def common(self) -> list[int]:
        """The places of the problems that every active entry has scored."""
        table = [self.scores[entry] for entry in self.active] or [np.full(1, np.nan)]
        return [int(place) for place in np.flatnonzero(~np.isnan(table).any(axis=0))]

    def means(self, values: dict[Entry, Floats], *entries: Entry) -> list[float]:
        """These entries' means over the problems that all of them have, or else NaN.

        Every benchmark weighs the same.
        """
        table = np.array([values[entry] for entry in entries])
        sets = [part[:, ~np.isnan(part).any(axis=0)] for part in self.by_benchmark(table)]
        if not all(part.size for part in sets):
            return [math.nan] * len(entries)
        return [float(mean) for mean in np.mean([part.mean(axis=1) for part in sets], axis=0)]

    def by_benchmark(self, table: Floats) -> list[Floats]:
        """Each benchmark's part of a table whose last axis is the problems."""
        return [table[..., data.places.start : data.places.stop] for data in self.benchmarks]


def read_study(
    runs: Sequence[Run],
    reader: Reader | None = None,
    *,
    text: bool = True,
    progress: Callable[[int, int], None] | None = None,
) -> Study:
    """The study of some runs. `reader` sees each record as it streams past, as none is kept."""
    lineup = Lineup(runs)
    attempts: dict[Entry, list[Row]] = {entry: [] for entry in lineup.entries}
    homes = {
        (task.source, *entry.key, task.cell.dataset): (task, entry, set(task.places))
        for entry in lineup.entries
        for task in entry.tasks
    }
    done, total = 0, sum(run.scored for run in runs)
    for source in lineup.sources:
        types = Opinions(source.run, FAILURE_TYPE)
        for record in source.run.records():
            key = record.key
            home = homes.get((source, key.model, key.method, key.dataset))
            place = source.places.get(key.problem, -1)
            # What ran ahead of a race's decision depends on timing, so it is no part of a score.
            if not home or place not in home[2]:
                continue
            task, entry, _ = home
            attempts[entry].append(row := _row(place, lineup.problems[place], record, types))
            if reader:
                reader(task, entry, row, record)
            if progress and not done % _ATTEMPTS_A_TICK:
                progress(min(done, total), total)
            done += 1
    for rows in attempts.values():
        rows.sort(key=lambda row: (row.problem, row.sample))
    return Study(lineup, lineup.benchmarks, attempts, text)


def _row(place: int, problem: Problem, record: Record, types: Opinions) -> Row:
    attempt, grade, usage = record.attempt, record.grade, record.attempt.usage
    steps = sum(len(tree.nodes) - 1 for tree in attempt.trees)
    return Row(
        problem=place,
        sample=record.key.sample,
        status=attempt.status,
        verdict=grade.verdict if grade else "error",
        correct=bool(grade and grade.correct),
        grade=grade or _UNSCORED,
        answer=attempt.answer or (grade and grade.answer) or "",
        printed=attempt.printed,
        usage=usage,
        tokens=math.nan if attempt.uncounted else usage.tokens,
        written=math.nan if "completion" in attempt.uncounted else usage.completion_tokens,
        usd=math.nan if usage.usd is None else usage.usd,
        thought=_has_thought(attempt),
        branches=max(len(attempt.candidates), steps, len(attempt.trees)),
        miss=miss_of(record, problem),
        turns=sum(message.role == "assistant" for message in attempt.messages),
        queries=attempt.queries,
        failed_queries=attempt.failed_queries,
        override=record.override,
        failure_type=types.find(problem, record),
        error=attempt.error or "",
        bug=attempt.bug,
        claimed=record.claimed,
    )


def _has_thought(attempt: Attempt) -> bool:
    """A reply that was cut off is all kept as reasoning, so by itself that shows nothing."""
    replies = (message for message in attempt.messages if message.role == "assistant")
    return bool(attempt.usage.reasoning_tokens) or any(
        (reply.reasoning or split_thinking(reply.content)[0]).strip()
        for reply in replies
        if (reply.reasoning and (reply.content or reply.tool_calls))
        or marks_thinking(reply.content)
    )
