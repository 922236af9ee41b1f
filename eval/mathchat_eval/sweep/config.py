"""The schema of a sweep's config."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    SerializeAsAny,
    ValidationInfo,
    field_validator,
    model_validator,
)

from mathchat.config import Options
from mathchat.config.places import path_from
from mathchat.config.registry import Registry
from mathchat.errors import InputError, suggest
from mathchat.files import cache_folder
from mathchat.methods import AnyMethod, Method
from mathchat.models import AnyModel, ModelSpec
from mathchat.sandbox import Sandbox
from mathchat_eval.datasets import DatasetSpec
from mathchat_eval.records import label_for
from mathchat_eval.scoring.standings import RaceOptions
from mathchat_eval.store.budget import Budget
from mathchat_eval.sweep.edits import count_entries, expand_grids
from mathchat_eval.sweep.suite import MOST_SAMPLES, BenchmarkSpec

MOST_CELLS = 10_000
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}


class SandboxOptions(Options):
    """How model code is confined."""

    require_full: bool | None = None
    """False lets code run where the kernel can't confine it."""
    max_workers: int | None = Field(default=None, gt=0)

    def create(self, hidden: Sequence[Path]) -> Sandbox:
        """A sandbox in which `hidden` can't be read."""
        return Sandbox(max_workers=self.max_workers, hidden=hidden, require_full=self.require_full)


class EngineOptions(Options):
    """Run every attempt in this process."""

    kind: str = "local"


class Tls(Options):
    """The files with which the driver proves itself to the scheduler."""

    ca_file: str
    cert: str
    key: str

    @field_validator("*", mode="before")
    @classmethod
    def _anchor(cls, value: Any) -> Any:
        return str(path_from(value)) if isinstance(value, str) else value


class DaskOptions(EngineOptions):
    """Run on the cluster at `address`, or on `workers` processes started for this run."""

    kind: str = "dask"
    address: str | None = None
    workers: int | None = Field(default=None, gt=0, le=256)
    tls: Tls | None = None
    worker_wait: float = Field(default=60, gt=0)
    """Seconds to wait while the cluster has no usable worker."""

    @model_validator(mode="after")
    def _one_cluster(self) -> Self:
        if (self.address is None) == (self.workers is None):
            raise ValueError("give 'address' for a running cluster, or 'workers' to start one.")
        return self


_ENGINES = Registry(
    "engine",
    EngineOptions,
    {"local": f"{__name__}:EngineOptions", "dask": f"{__name__}:DaskOptions"},
    default="local",
)
AnyEngine = Annotated[SerializeAsAny[EngineOptions], BeforeValidator(_ENGINES.build)]


class Sweep(Options):
    """Every model with every method on every problem, `samples` times."""

    name: str
    dataset: DatasetSpec | None = None
    datasets: tuple[BenchmarkSpec, ...] = ()
    models: tuple[AnyModel, ...]
    methods: tuple[AnyMethod, ...]
    samples: int = Field(default=1, gt=0, le=MOST_SAMPLES)
    baseline: str | None = None
    """A method, a model or `model / method`. The others are tested against it alone."""
    race: RaceOptions | None = None
    seed: int = 41
    concurrency: int = Field(default=32, gt=0, le=4096)
    budget: Budget = Field(default_factory=Budget)
    cache: bool | str = False
    """True for the user's cache folder, or a folder's path."""
    sandbox: SandboxOptions = Field(default_factory=SandboxOptions)
    engine: AnyEngine = Field(default_factory=EngineOptions)

    @field_validator("name")
    @classmethod
    def _usable_as_folder(cls, name: str) -> str:
        if not re.fullmatch(r"[^/\\\x00-\x1f]{1,100}", name) or not name.strip(". "):
            raise ValueError("it names a folder, so give at most 100 characters and no slash.")
        return name

    @field_validator("models", "methods", mode="before")
    @classmethod
    def _expand(cls, entries: Any) -> Any:
        if not entries:
            raise ValueError("list at least one.")
        return expand_grids(entries if isinstance(entries, list | tuple) else [entries])

    @field_validator("datasets", mode="before")
    @classmethod
    def _listed(cls, entries: Any) -> Any:
        return entries if isinstance(entries, list | tuple) else [entries] if entries else []

    @field_validator("datasets", "models", "methods")
    @classmethod
    def _distinct(cls, entries: tuple[BenchmarkSpec | ModelSpec | Method, ...]) -> object:
        for title, count in Counter(entry.title for entry in entries).items():
            if count > 1:
                raise ValueError(f"'{title}' is there {count} times. Give each its own 'label'.")
        return entries

    @model_validator(mode="after")
    def _has_data(self) -> Self:
        if self.dataset is None and not self.datasets:
            raise ValueError("the key 'dataset' is missing. Add it, or list several in 'datasets'.")
        if self.dataset and self.datasets:
            raise ValueError("give 'dataset' or 'datasets', not both. Move the one into the list.")
        return self

    @model_validator(mode="after")
    def _reaches_the_workers(self) -> Self:
        unshared = [method.title for method in self.parts(Method) if "@" in method.kind]
        if unshared and self.engine.kind != "local":
            raise ValueError(
                f"a cluster's workers can't import '{unshared[0]}' from a notebook or a script. "
                "Move it to a module, and import it from there."
            )
        return self

    @model_validator(mode="before")
    @classmethod
    def _not_too_large(cls, data: Any) -> Any:
        """Counted before any entry is built, which for such a grid would take minutes."""
        keys = ("datasets", "models", "methods") if isinstance(data, dict) else ()
        sizes = [count_entries(data.get(key)) for key in keys]
        if math.prod(sizes) > MOST_CELLS:
            raise ValueError(
                f"data sets × models × methods is {' × '.join(f'{size:,}' for size in sizes)}, and "
                f"a run may have at most {MOST_CELLS:,} such cells. Use smaller grids, or "
                "several runs."
            )
        return data

    @field_validator("race", mode="before")
    @classmethod
    def _switch(cls, value: Any) -> Any:
        on = _SWITCHES.get(value.lower(), value) if isinstance(value, str) else value
        if not isinstance(on, bool | dict | RaceOptions | None):
            raise ValueError("give true, false, or its options, as in {error: 0.05, tie: 0.02}.")
        return {} if on is True else None if on is False else on

    @field_validator("race")
    @classmethod
    def _has_rivals(cls, race: RaceOptions | None, info: ValidationInfo) -> RaceOptions | None:
        if race and [len(info.data.get(key, ())) for key in ("models", "methods")] == [1, 1]:
            raise ValueError("a race needs two entries or more. Add a model or a method.")
        return race

    @field_validator("baseline")
    @classmethod
    def _among_the_entries(cls, name: str | None, info: ValidationInfo) -> str | None:
        models = [model.title for model in info.data.get("models", ())]
        methods = [method.title for method in info.data.get("methods", ())]
        names = [*methods, *models, *(f"{a} / {b}" for a in models for b in methods)]
        if name is not None and models and methods and name not in names:
            raise ValueError(f"there is no method or model '{name}'. {suggest(name, names)}")
        return name

    @field_validator("budget", "sandbox", "engine", mode="before")
    @classmethod
    def _empty_is_default(cls, value: Any) -> Any:
        return {} if value is None else value

    @field_validator("cache", mode="before")
    @classmethod
    def _anchor_cache(cls, value: Any) -> Any:
        if isinstance(value, str):
            return _SWITCHES.get(value.lower(), str(path_from(value)))
        return value or False

    @property
    def suite(self) -> tuple[BenchmarkSpec, ...]:
        """The data sets, whether they were given as `dataset` or as `datasets`."""
        if self.dataset is None:
            return self.datasets
        given, label = self.dataset.model_fields_set, label_for(self.dataset.source)
        return (BenchmarkSpec.model_construct(given, **vars(self.dataset), label=label),)

    @property
    def cache_path(self) -> Path | None:
        """The folder of the reply cache, if there is one."""
        if isinstance(self.cache, str):
            return Path(self.cache)
        return cache_folder() if self.cache else None

    def all_models(self) -> list[ModelSpec]:
        """The models of the sweep, and those that its methods name, such as a critic's."""
        return list(self.parts(ModelSpec))

    @property
    def uses_batches(self) -> bool:
        """Whether the calls of any of those go in batches."""
        return any(model.batch for model in self.all_models())

    def require_prices(self) -> None:
        """Raise `InputError` if there is a budget in dollars that could not be held."""
        for model in self.all_models() if self.budget.usd is not None else ():
            if model.lacks_price:
                raise InputError(
                    f"The budget is in dollars, but the model '{model.title}' has no price, so it "
                    "could not be held. Add 'price: {input: ..., output: ...}' (USD a million "
                    "tokens) to the model, or give the budget in tokens."
                )
