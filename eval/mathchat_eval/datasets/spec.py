"""The `dataset` section of a config."""

import os
import re
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator, model_validator

from mathchat.config import Options
from mathchat.config.places import Placed, error_at, path_from
from mathchat.errors import suggest
from mathchat_eval.datasets.cells import read_level
from mathchat_eval.datasets.columns import Columns
from mathchat_eval.datasets.presets import HUB_PREFIX, bundled_sources

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class DatasetSpec(Options):
    """Which problems to load. A bare string is the source, and one value is a list of one."""

    source: str
    """A bundled name, `hf:ORG/NAME`, or a file or folder, which is kept as an absolute path."""
    split: str | None = None
    """By default the test split, or else the only one."""
    config: tuple[str, ...] = ()
    """The hub's configs to load; in a local copy, the folders of those names."""
    revision: str | None = None
    """A branch, tag or commit on the hub."""
    columns: Columns = Field(default_factory=Columns)
    levels: tuple[int, ...] = ()
    subjects: tuple[str, ...] = ()
    exclude_subjects: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    exclude_ids: tuple[str, ...] = ()
    per_subject: int | None = Field(default=None, gt=0)
    limit: int | None = Field(default=None, gt=0)
    keep_drawings: bool = False
    skip_bad_rows: bool = False
    """Leave bad rows out and list them in the notes, where the default is to stop."""

    @model_validator(mode="before")
    @classmethod
    def _from_source(cls, data: Any) -> Any:
        return {"source": data} if isinstance(data, str | Path) else data

    @field_validator("source", mode="before")
    @classmethod
    def _anchor(cls, value: object) -> object:
        return _anchored(str(value) if isinstance(value, Path) else value)

    @field_validator("config", "subjects", "exclude_subjects", "ids", "exclude_ids", mode="before")
    @classmethod
    def _listed(cls, value: object) -> list[object]:
        return _as_list(value)

    @field_validator("levels", mode="before")
    @classmethod
    def _read_levels(cls, value: object) -> list[int]:
        levels = [read_level(str(item)) for item in _as_list(value)]
        if None in levels:
            raise ValueError("expected whole numbers, such as [4, 5].")
        return [level for level in levels if level is not None]


def _as_list(value: object) -> list[object]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def _anchored(source: object) -> object:
    if not isinstance(source, str):
        raise ValueError("expected a bundled name, hf:ORG/NAME, or a path in quotes.")
    if source in bundled_sources():
        return source
    if source.startswith(HUB_PREFIX):
        repository = source.removeprefix(HUB_PREFIX).strip().removeprefix("//datasets/")
        if not _HUB_ID.fullmatch(repository):
            raise error_at(source, f"'{source}' is not a hub id. Write it as hf:ORG/NAME.")
        return HUB_PREFIX + repository
    if not source.strip() or not source.isprintable():
        raise error_at(source, f"the data set has no usable name. {suggest('', bundled_sources())}")
    path = path_from(source)
    # A stored config must validate on a machine that lacks the data.
    stored = Path(source).is_absolute() and not isinstance(source, Placed)
    if stored or os.access(path, os.F_OK):
        return str(path)
    raise error_at(source, _explain_unknown(source, path))


def _explain_unknown(source: str, path: Path) -> str:
    if "/" not in source and not path.suffix:
        advice = suggest(source, bundled_sources())
        return f"unknown data set '{source}'. {advice} Or give a path, or hf:ORG/NAME."
    hub_like = _HUB_ID.fullmatch(source) and not path.suffix
    advice = f"For the hub, write {HUB_PREFIX}{source}." if hub_like else "Check the path."
    return f"there is no data file or folder {path}. {advice}"
