"""What a run holds. These types are the stored format: a new field needs a default, and
since defaults are not stored, none may change.
"""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

from mathchat.answers import Grade
from mathchat.models import Completion, Usage
from mathchat.runtime.attempt import Attempt

_DATA_SUFFIXES = re.compile(r"(?<=.)(\.(jsonl?|ndjson|[ct]sv|txt|parquet|arrow|xlsx|gz))+$", re.I)

ProblemKey = tuple[str, str]
"""A data set's label and an id. Ids alone repeat between data sets."""


@dataclass(frozen=True)
class Problem:
    """A problem with its gold answer."""

    id: str
    text: str
    gold: str
    subject: str = ""
    """For MATH, one of `mathchat.subjects.MATH_SUBJECTS`; empty where the data has none."""
    level: int | None = None
    solution: str = ""
    drawing_removed: bool = False
    tolerance: float | None = None
    """How far, relatively, an answer may be from a decimal gold."""
    dataset: str = ""
    """The label of its data set, once a plan has given it one."""

    @property
    def key(self) -> ProblemKey:
        """What names it within a run."""
        return self.dataset, self.id


@dataclass(frozen=True)
class DataInfo:
    """Where a run's problems came from. `fingerprint` covers their ids, texts and golds."""

    source: str
    fingerprint: str
    split: str | None = None
    model_written: bool = False
    notes: tuple[str, ...] = ()
    """What a reader should know, such as problems left out for an unreadable gold."""
    warnings: tuple[str, ...] = ()
    """What puts the scores in doubt."""
    read_by: str = ""
    """The version of MathChat that first read the problems."""


def label_for(source: str) -> str:
    """What a data set is called unless it has a `label`: its name, with no folder or suffix."""
    return _DATA_SUFFIXES.sub("", PurePosixPath(source.removeprefix("hf:")).name) or "data"


class Key(NamedTuple):
    """Names one attempt. `model`, `method` and `dataset` are labels; `sample` counts from 0."""

    model: str
    method: str
    problem_id: str
    sample: int
    dataset: str

    @property
    def problem(self) -> ProblemKey:
        """The `key` of its problem."""
        return self.dataset, self.problem_id


@dataclass(frozen=True)
class PlanCell:
    """One method with one model on one data set: `samples` tries at its first `problems`.

    A race lowers `problems` where it needs no more. An imported cell is never run, and asks for
    just the attempts that it has.
    """

    dataset: str
    model: str
    method: str
    problems: int
    samples: int
    state: Literal["active", "dropped", "imported"] = "active"


Entry = tuple[str, str]
"""What a sweep compares: the labels of a model and a method."""


@dataclass(frozen=True)
class Standing:
    """Where a race stands after the first `problems` of its order."""

    problems: int
    survivors: tuple[Entry, ...]
    dropped: tuple[tuple[Entry, int], ...] = ()
    """Each with the number of problems after which it was dropped."""
    ending: Literal["alone", "tie", "end"] | None = None
    """One entry is left, the survivors are within the margin, or the problems ran out."""
    winner: Entry | None = None
    last_p: float | None = None
    """The last test's p. None at the end if an earlier race in the folder spent that test."""


@dataclass(frozen=True)
class Override:
    """A verdict that the user set by hand or a judge gave, and what the grader had said."""

    grader_verdict: str
    note: str = ""
    judge: str = ""
    """The model whose second opinion this is, which may agree with the grader's."""


@dataclass(frozen=True)
class Record:
    """A finished attempt. `grade` is None only for the status `error`, which is not scored."""

    key: Key
    attempt: Attempt
    grade: Grade | None
    override: Override | None = None
    claimed: bool | None = None
    """For an imported attempt, whether its own file called it correct."""


class StoredCall(NamedTuple):
    """A model call of an attempt. `number` counts them from 0, in the order of their positions."""

    key: Key
    number: int
    position: str
    """Its place in the attempt, such as `sample3/1`. The parts of a paused thought add `+0`, ..."""
    called: str
    role: str
    paid: bool
    usd: float | None
    completion: Completion


class Caller(NamedTuple):
    """Whose call it is: the sweep's model and method, and the option that names the one called."""

    model: str
    method: str
    role: str


@dataclass(frozen=True)
class Charge:
    """What was paid to the model `called` that is part of no attempt's cost."""

    purpose: str
    """`lost` for calls that gave no reply, `resent` for paused thoughts that were sent again to go
    on with them, or who asked, such as `judge`."""
    called: str
    usage: Usage
    caller: Caller | None = None


@dataclass(frozen=True)
class Manifest:
    """A run's settings and provenance. Its cells say which attempts it asks for."""

    name: str
    data: DataInfo
    """The first of `datasets`."""
    models: dict[str, dict[str, Any]]
    """Each model's resolved settings by its label, in the config's order."""
    methods: dict[str, dict[str, Any]]
    """Each method's resolved options, prompts included, by its label, in the config's order."""
    samples: int
    """For the data sets that have no number of their own."""
    seed: int
    config: dict[str, Any]
    """The whole resolved config. Saved as YAML, it repeats the run."""
    versions: dict[str, str]
    """Of `mathchat`, `grader`, `sympy` and `python`."""
    confinement: str
    started: str
    notes: tuple[str, ...] = ()
    """What a reader should know, such as a parameter that a server rejected."""
    datasets: dict[str, DataInfo] = field(default_factory=dict)
    """By label, in the config's order. By default there is `data` alone."""

    def __post_init__(self) -> None:
        if not self.datasets:
            self.datasets[label_for(self.data.source)] = self.data

    def cells(self, sizes: dict[str, tuple[int, int]]) -> list[PlanCell]:
        """Every entry on every data set, from each data set's problems and samples."""
        return [
            PlanCell(dataset, model, method, *size)
            for model in self.models
            for method in self.methods
            for dataset, size in sizes.items()
        ]
