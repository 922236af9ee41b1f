"""The data sets of a sweep: their settings, their problems, and their labels."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from pydantic import Field, field_validator

from mathchat.errors import InputError
from mathchat.version import __version__
from mathchat_eval.datasets import Dataset, DatasetSpec, load_dataset
from mathchat_eval.datasets.catalogue import OnRows
from mathchat_eval.datasets.loading import fingerprint, public_name
from mathchat_eval.datasets.sampling import FILTERS
from mathchat_eval.datasets.sources import local_path
from mathchat_eval.datasets.splits import is_split
from mathchat_eval.records import DataInfo, Problem, label_for
from mathchat_eval.store import Run
from mathchat_eval.store.migrate import as_first_read, with_stored_defaults

MOST_SAMPLES = 10_000

_KEPT = (
    "The run keeps the problems that it stored, though the data now gives others. "
    "For those, start a new run with --out."
)
_CHOOSING = (*FILTERS, "split", "config", "revision", "encoding", "keep_drawings")


class BenchmarkSpec(DatasetSpec):
    """An item of `datasets`."""

    label: str | None = None
    samples: int | None = Field(default=None, gt=0, le=MOST_SAMPLES)
    """By default the sweep's."""

    @field_validator("label")
    @classmethod
    def _one_short_line(cls, label: str | None) -> str | None:
        if label is not None and not (label.strip() and label.isprintable() and len(label) <= 100):
            raise ValueError("it heads a column, so give one line of at most 100 characters.")
        return label

    @property
    def title(self) -> str:
        """The data set's name in stores and reports."""
        return self.label or default_label(self.source, self.config)

    @property
    def spec(self) -> DatasetSpec:
        """The keys that choose the problems."""
        keys = DatasetSpec.model_fields.keys()
        values = {key: getattr(self, key) for key in keys}
        return DatasetSpec.model_construct(self.model_fields_set & keys, **values)


def default_label(source: str, configs: Sequence[str] = ()) -> str:
    """Files such as `aime24/test.jsonl` go by their folder, and a hub's config is added."""
    name = label_for(source)
    if is_split(name):
        name = PurePath(source).parent.name or name
    return f"{name}-{configs[0]}" if len(configs) == 1 else name


@dataclass(frozen=True)
class Benchmark:
    """A data set as a sweep runs it. Any first few of its problems are a fair sample."""

    label: str
    spec: DatasetSpec
    samples: int
    problems: list[Problem]
    info: DataInfo
    paths: tuple[Path, ...] = ()
    """The local files or folders that hold the golds."""

    @property
    def carried_over(self) -> bool:
        """Whether another release of MathChat first read its problems."""
        return self.info.read_by != __version__


def load_benchmarks(
    suite: Sequence[BenchmarkSpec],
    samples: int,
    seed: int,
    stored: Run | None,
    progress: Callable[[str, int], None] | None = None,
) -> list[Benchmark]:
    """Each data set's problems. `stored` is the run that they are to go on with.

    `progress` is told now and then a data set's label, and how many of its rows have been read.
    """
    benchmarks = []
    for item in suite:
        label = item.title
        on_rows = progress and partial(progress, label)
        before = stored and _as_stored(label, suite, stored)
        stored_settings = before.settings if before and before.agrees(item) else {}
        spec = with_stored_defaults(item, stored_settings).spec
        try:
            if before:
                spec, data = _carried_over(spec, seed, before, on_rows)
            else:
                data = load_dataset(spec, seed, on_rows)
        except InputError as error:
            raise InputError(f"{label}: {error}") if len(suite) > 1 else error from None
        problems = [replace(problem, dataset=label) for problem in data.problems]
        count = item.samples or samples
        benchmarks.append(Benchmark(label, spec, count, problems, data.info, data.paths))
    return benchmarks


class _Stored(NamedTuple):
    """A data set as a run holds it."""

    problems: list[Problem]
    """Those of the last plan, in its order."""
    known: list[Problem]
    """Those of every plan."""
    info: DataInfo
    settings: Mapping[str, Any]

    def agrees(self, spec: DatasetSpec, *keys: str) -> bool:
        """Whether `spec` names the same source, with the same values for `keys`."""
        now = spec.model_dump(mode="json", include=set(keys))
        same = all(self.settings.get(key) == now[key] for key in keys)
        return same and public_name(spec.source) == self.info.source


def _as_stored(label: str, suite: Sequence[BenchmarkSpec], run: Run) -> _Stored | None:
    """The stored data set of this label or, for a new label, one that has lost its own.

    None too where this release read it, since reading it again then gives the same.
    """
    sets, config = run.manifest.datasets, run.manifest.config
    if label not in sets:
        free = sets.keys() - {item.title for item in suite}
        source = public_name(next(item.source for item in suite if item.title == label))
        label = min(sorted(free), key=lambda old: sets[old].source != source, default=label)
    if label not in sets or sets[label].read_by == __version__:
        return None
    listed = (item for item in config.get("datasets", ()) if item.get("label") == label)
    planned = [problem for problem in run.problems if problem.dataset == label]
    known = [problem for problem in run.all_problems().values() if problem.dataset == label]
    return _Stored(planned, known, sets[label], config.get("dataset") or next(listed, {}))


def _carried_over(
    spec: DatasetSpec, seed: int, stored: _Stored, progress: OnRows | None
) -> tuple[DatasetSpec, Dataset]:
    """The problems of a run that another release began, and the settings that they are read with.

    The run goes on with the problems that it stored, unless the config now chooses others. The data
    is read only for those, for mended golds, and for edits.
    """
    same_choice = stored.agrees(spec, *_CHOOSING, "limit", "per_subject")
    if same_choice:  # A row that is refused today may be one that the run has stored.
        spec = spec.model_copy(update={"skip_bad_rows": True})
    try:
        today = load_dataset(spec, seed, progress)
    except InputError as error:
        if not same_choice:
            raise
        root = local_path(spec.source)
        cause = str(error).partition("\n")[0].replace(f"{root.parent}/" if root else "", "")
        info = replace(stored.info, warnings=(f"{_KEPT} A new run would be refused: {cause}",))
        problems = [replace(old, tolerance=spec.tolerance or None) for old in stored.problems]
        return spec, Dataset(problems, info, (root,) if root else ())
    problems = as_first_read(today.problems, stored.known)
    if stored.agrees(spec, *_CHOOSING):  # Today's order may differ, so the stored ones come first.
        sample = {problem.id: problem for problem in problems}
        kept = [
            sample.pop(old.id, replace(old, tolerance=spec.tolerance or None))
            for old in stored.problems
        ]
        problems = kept if same_choice else [*kept, *sample.values()][: len(problems)]
    info = replace(today.info, fingerprint=fingerprint(problems), read_by=stored.info.read_by)
    if info.fingerprint != today.info.fingerprint:
        info = replace(info, warnings=(*info.warnings, _KEPT), notes=stored.info.notes)
    return spec, Dataset(problems, info, today.paths)


def former_labels(benchmarks: Sequence[Benchmark], stored: Run) -> dict[str, str]:
    """For each data set with a new label, the one that its stored work is under.

    That is the label, unused by now, with the most of its problems. A lone data set is taken for
    the run's lone one, so that a changed problem is refused whatever its file is called.
    """
    worked, known = stored.problems_worked_on(), stored.all_problems()
    in_use = {label for label, _ in worked}
    free = in_use - {benchmark.label for benchmark in benchmarks}
    lone = len(benchmarks) == 1 and in_use == set(stored.manifest.datasets) and len(in_use) == 1
    former = {}
    for benchmark in (new for new in benchmarks if new.label not in in_use):
        alike: Counter[str] = Counter()
        for label in sorted(free):
            shared = [problem for problem in benchmark.problems if (label, problem.id) in worked]
            same = sum(known[label, problem.id].text == problem.text for problem in shared)
            alike[label] = len(shared) if lone or same * 2 > len(shared) else 0
        for label, _ in (+alike).most_common(1):
            former[benchmark.label] = label
            free.remove(label)
    return former
