"""What a report compares: the entries of its runs, and the benchmarks that they were run on."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from mathchat_eval.datasets.sampling import FILTERS
from mathchat_eval.datasets.splits import is_split
from mathchat_eval.records import PlanCell, Problem, ProblemKey, label_for
from mathchat_eval.report import words
from mathchat_eval.report.analysis.labels import numbered, shorten
from mathchat_eval.report.document import Cell
from mathchat_eval.scoring.matching import Identity, identities
from mathchat_eval.store import Run
from mathchat_eval.store.reader import Progress

# Settings that say how a model is reached or shown, and can't change what it answers.
_HARMLESS = frozenset(
    {"label", "price", "retries", "concurrency", "api_key_env", "timeout", "stream", "server"}
    | {"cache_prompts", "continue_with", "batch", "device", "base_url"}
)
# Two runs' data sets are one benchmark if they share this much of the smaller.
_LEAST_SHARED = 0.1
_PART = re.compile(
    r"[-_. ]?(?:(?:part|shard|half|chunk)[-_. ]?(?:\d+|[a-z])(?:-of-\d+)?|\d+-of-\d+)$", re.I
)

KeyPath = tuple[str, ...]
"""Where a value is in an entry's settings, such as ("method", "prompt", "system")."""


@dataclass(eq=False)
class Source:
    """One of a report's runs. `places` has the place of each of its problems in the report."""

    run: Run
    name: str
    places: dict[ProblemKey, int] = field(default_factory=dict)

    def model(self, label: str) -> dict[str, Any]:
        """What bears on a model's answers. Its address doesn't, but what is served there does."""
        served = {"the model served": self.run.served[label]} if label in self.run.served else {}
        return _bearing(self.run.manifest.models.get(label, {}), _HARMLESS) | served

    def method(self, label: str) -> dict[str, Any]:
        """What bears on a method's answers."""
        return _bearing(self.run.manifest.methods.get(label, {}), {"label"})

    def data(self, label: str) -> dict[str, Any]:
        """The config's keys for a data set. An import has none."""
        config = self.run.manifest.config
        listed = (keys for keys in config.get("datasets") or () if keys.get("label") == label)
        return config.get("dataset") or next(listed, {})


def _bearing(settings: dict[str, Any], harmless: Container[str]) -> dict[str, Any]:
    """These settings less the harmless ones, and likewise the models and methods among them."""
    kept = {key: value for key, value in settings.items() if key not in harmless}
    for key, value in kept.items():
        if isinstance(value, dict):
            kept[key] = _bearing(value, _HARMLESS if "provider" in value else {"label"})
    return kept


def differing(settings: Sequence[dict[str, Any]]) -> list[str]:
    """The keys in which some runs' settings differ. One that a run doesn't state is unknown."""
    first, *rest = settings
    keys = set(first).intersection(*rest)
    return sorted(key for key in keys if any(other[key] != first[key] for other in rest))


@dataclass(eq=False)
class Benchmark:
    """At most one data set of each run. `datasets` has each run's own label for it."""

    label: str
    datasets: dict[Source, str]
    problems: dict[Identity, Problem]
    places: range = range(0)


class Task(NamedTuple):
    """What one run asks of an entry on one benchmark: attempts at the problems in `places`."""

    source: Source
    benchmark: Benchmark
    cell: PlanCell
    progress: Progress
    places: list[int]


@dataclass(eq=False)
class Entry:
    """One model with one method, which may be spread over several runs."""

    index: int
    model: str
    method: str
    tasks: list[Task]
    label: str = ""
    """In full, for programs."""
    short: str = ""
    """For readers."""
    name: str = ""
    """What links call it. Unlike the others, it stays the same as entries are added."""

    @property
    def key(self) -> tuple[str, str]:
        """What its runs call it."""
        return self.model, self.method

    @property
    def model_name(self) -> str:
        """`model` with no absolute path."""
        return words.short_name(self.model)

    @property
    def source(self) -> Source:
        """The first run that has it."""
        return self.tasks[0].source

    @property
    def options(self) -> dict[str, Any]:
        """Its method's."""
        return self.source.run.manifest.methods.get(self.method, {})

    @property
    def cell(self) -> Cell:
        """Its short label, in its colour."""
        return Cell(self.short, colour=self.index, hint=self.label * (self.label != self.short))

    @cached_property
    def settings(self) -> dict[KeyPath, object]:
        """Every value that is set and bears on its results."""
        source = self.source
        model = _bearing(source.run.manifest.models.get(self.model, {}), _HARMLESS)
        own = {"model": model, "method": source.method(self.method)}
        return dict(_leaves(own | {"seed": source.run.manifest.seed}, ()))


def alike_but_for(
    entries: Iterable[Entry], is_ignored: Callable[[KeyPath], bool]
) -> list[list[Entry]]:
    """The entries in groups whose settings agree, apart from those that are ignored."""
    groups: dict[object, list[Entry]] = {}
    for entry in entries:
        rest = {path: value for path, value in entry.settings.items() if not is_ignored(path)}
        groups.setdefault(frozenset(rest.items()), []).append(entry)
    return list(groups.values())


def _leaves(value: object, path: KeyPath) -> Iterator[tuple[KeyPath, object]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if key != "label":
                yield from _leaves(item, (*path, str(key)))
    elif value is not None:
        yield path, value


class Lineup:
    """The benchmarks, problems and entries of some runs, each in the configs' order."""

    def __init__(self, runs: Sequence[Run]) -> None:
        names = [run.manifest.name for run in runs]
        if len(set(names)) < len(runs):
            names = numbered([run.folder.resolve().name for run in runs])
        self.sources = list(map(Source, runs, names))
        known = dict(zip(self.sources, identities(runs), strict=True))
        self.benchmarks = _join_datasets(known)
        self.problems: list[Problem] = []
        """One benchmark after another. Each one's `dataset` is its benchmark's label."""
        for benchmark in self.benchmarks:
            self._place(benchmark, known)
        self.names = _problem_names(self.problems, is_suite=len(self.benchmarks) > 1)
        """What links call each problem."""
        self.entries = _join_entries(self.sources, self.benchmarks)
        self.shared = _label(self.entries)
        """What the short labels leave out, of the models and of the methods."""

    def _place(self, benchmark: Benchmark, known: dict[Source, dict[ProblemKey, Identity]]) -> None:
        start, label = len(self.problems), benchmark.label
        places = {identity: place for place, identity in enumerate(benchmark.problems, start)}
        benchmark.places = range(start, start + len(places))
        self.problems += [replace(own, dataset=label) for own in benchmark.problems.values()]
        for source, dataset in benchmark.datasets.items():
            own = known[source]
            source.places |= {key: places[own[key]] for key in own if key[0] == dataset}


def _problem_names(problems: Sequence[Problem], *, is_suite: bool) -> list[str]:
    """Runs that are reported together may give one id to different problems."""
    names, uses = [], Counter[str]()
    for problem in problems:
        name = f"{problem.dataset}/{problem.id}" if is_suite else problem.id
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name}~{uses[name]}")
    return names


def _join_datasets(known: dict[Source, dict[ProblemKey, Identity]]) -> list[Benchmark]:
    benchmarks: list[Benchmark] = []
    for source, identity_of in known.items():
        sets = {
            label: Benchmark(label, {source: label}, {}) for label in source.run.manifest.datasets
        }
        for problem in source.run.problems:
            sets[problem.dataset].problems[identity_of[problem.key]] = problem
        matches = [
            (likeness, own.label == other.label, own.label, other)
            for own in sets.values()
            for other in benchmarks
            if (likeness := _likeness(own, other)) is not None
        ]
        # The closest matches go first, so that a subset doesn't take its whole set's place.
        for *_, label, benchmark in sorted(matches, key=lambda match: match[:2], reverse=True):
            if label in sets and source not in benchmark.datasets:
                _absorb(benchmark, sets.pop(label))
        benchmarks += sets.values()
    names = [(data.label, next(iter(data.datasets)).name) for data in benchmarks]
    for benchmark, label in zip(benchmarks, _distinct(names), strict=True):
        benchmark.label = label
    return benchmarks


def _likeness(own: Benchmark, other: Benchmark) -> float | None:
    """The share of their problems that both have. None if they are not one benchmark."""
    shared = len(own.problems.keys() & other.problems.keys())
    least = _LEAST_SHARED * min(len(own.problems), len(other.problems))
    if shared and (own.label == other.label or shared >= least):
        return shared / len(own.problems.keys() | other.problems.keys())
    return 0.0 if _are_parts(own, other) else None


def _are_parts(own: Benchmark, other: Benchmark) -> bool:
    """Whether the same entry was run on both, and they are different problems under one name."""
    (a, a_label), (b, b_label) = (next(iter(data.datasets.items())) for data in (own, other))
    stem = _PART.sub("", a_label)
    if stem != _PART.sub("", b_label):
        return False
    ours, theirs = (_cells(a, a_label), _cells(b, b_label))
    if not any(_run_alike(a, ours[key], b, theirs[key]) for key in ours.keys() & theirs.keys()):
        return False
    specs = a.data(a_label), b.data(b_label)
    is_named = any("label" in spec and stem != label_for(spec["source"]) for spec in specs)
    if is_named or not stem == a_label == b_label:
        return True
    # The name is only a file's, and unrelated files are often both called data.jsonl or test.jsonl.
    ids = {problem.id for problem in other.problems.values()}
    splits = {a.run.manifest.datasets[a_label].split, b.run.manifest.datasets[b_label].split}
    changed = set(differing(specs))
    if len(splits - {None}) > 1 or "config" in changed:
        return False
    is_one_source = not is_split(stem) or not changed.isdisjoint(FILTERS)
    return is_one_source and ids.isdisjoint(problem.id for problem in own.problems.values())


def _cells(source: Source, dataset: str) -> dict[tuple[str, str], PlanCell]:
    return {(cell.model, cell.method): cell for cell in source.run.cells if cell.dataset == dataset}


def _run_alike(a: Source, a_cell: PlanCell, b: Source, b_cell: PlanCell) -> bool:
    """Whether two runs' attempts under the same labels may be pooled into one accuracy."""
    models = [source.model(a_cell.model) for source in (a, b)]
    methods = [source.method(a_cell.method) for source in (a, b)]
    return a_cell.samples == b_cell.samples and not differing(models) and not differing(methods)


def _absorb(benchmark: Benchmark, data: Benchmark) -> None:
    benchmark.datasets |= data.datasets
    if data.label != benchmark.label and _PART.search(benchmark.label):
        labels = list(benchmark.datasets.values())
        benchmark.label = _PART.sub("", labels[0]) or "+".join(labels)
    for identity, problem in data.problems.items():
        # An imported copy may lack the subject, or stand within a prompt.
        first = benchmark.problems.setdefault(identity, problem)
        if first.text != identity.text or (problem.subject and not first.subject):
            benchmark.problems[identity] = problem


def _join_entries(sources: Sequence[Source], benchmarks: Sequence[Benchmark]) -> list[Entry]:
    """A model and method that other runs took to other problems is one entry."""
    entries: list[Entry] = []
    namesakes: dict[tuple[str, str], list[Entry]] = {}
    for source in sources:
        for key, tasks in _tasks(source, benchmarks).items():
            earlier = namesakes.setdefault(key, [])
            if entry := next((old for old in earlier if _goes_on_with(old, tasks)), None):
                entry.tasks += tasks
            else:
                entries.append(Entry(len(entries), *key, tasks))
                earlier.append(entries[-1])
    return entries


def _goes_on_with(entry: Entry, tasks: Sequence[Task]) -> bool:
    """Whether these tasks' run has other problems, and runs any benchmark of the entry's alike."""
    source = tasks[0].source
    places = set(source.places.values())
    return all(places.isdisjoint(old.source.places.values()) for old in entry.tasks) and all(
        _run_alike(old.source, old.cell, source, new.cell)
        for old in entry.tasks
        for new in tasks
        if old.benchmark is new.benchmark
    )


def _tasks(source: Source, benchmarks: Sequence[Benchmark]) -> dict[tuple[str, str], list[Task]]:
    homes = {data.datasets[source]: data for data in benchmarks if source in data.datasets}
    places: dict[str, list[int]] = {dataset: [] for dataset in homes}
    for (dataset, _), place in source.places.items():
        places[dataset].append(place)
    tasks: dict[tuple[str, str], list[Task]] = {}
    for cell, progress in source.run.cells.items():
        wanted = places[cell.dataset][: cell.problems]
        task = Task(source, homes[cell.dataset], cell, progress, wanted)
        tasks.setdefault((cell.model, cell.method), []).append(task)
    return tasks


def _label(entries: Sequence[Entry]) -> tuple[str, str]:
    """Give each entry its labels, and return what the short ones leave out."""
    models = list(dict.fromkeys(entry.model_name for entry in entries))
    methods = list(dict.fromkeys(entry.method for entry in entries))
    (short_models, of_models), (short_methods, of_methods) = shorten(models), shorten(methods)
    short_model = dict(zip(models, short_models, strict=True))
    short_method = dict(zip(methods, short_methods, strict=True))
    fulls, shorts = [], []
    for entry in entries:
        full, short = entry.method, short_method[entry.method]
        if entry.options.get("adaptive") and "adaptive" not in full:
            short = f"adaptive {short}"
        if len(models) > 1:
            full = f"{entry.model_name} / {full}"
            short = short_model[entry.model_name] + f" / {short}" * (len(methods) > 1)
        fulls.append((full, entry.source.name))
        shorts.append((short, entry.source.name))
    for entry, (plain, _), full, short in zip(
        entries, fulls, _distinct(fulls), _distinct(shorts), strict=True
    ):
        entry.label, entry.short = full, short
        entry.name = f"{entry.model_name}/{entry.method}" if full == plain else full
    return of_models, of_methods


def _distinct(names: Sequence[tuple[str, str]]) -> list[str]:
    """Each name, with its run's added where it is used twice."""
    uses = Counter(name for name, _ in names)
    return numbered([name if uses[name] == 1 else f"{name} ({run})" for name, run in names])
