"""What the driver and a worker say to each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mathchat.models import ModelSpec
from mathchat.models.progress import RequestSize
from mathchat.runtime.attempt import Example
from mathchat.runtime.journal import Call, Draw, Slot
from mathchat.sandbox import Confinement
from mathchat_eval.records import Key, Problem, Record


@dataclass(frozen=True)
class Setup:
    """The resolved config, prompts included, so that a worker needs no shared disk."""

    config: dict[str, Any]
    hidden: tuple[Path, ...]


@dataclass(frozen=True)
class Assignment:
    """A job, and whether any call of its is stored."""

    key: Key
    problem: Problem
    seed: int
    examples: Mapping[str, Sequence[Example]]
    resumed: bool


@dataclass(frozen=True)
class Response:
    """To a `Query`. For a permit, `text` is why it is refused."""

    ticket: int
    text: str | None


@dataclass(frozen=True)
class Shutdown:
    """The run is over."""


Order = Assignment | Response | Shutdown


@dataclass(frozen=True)
class Unfit:
    """The worker can't run this sweep."""

    reason: str


@dataclass(frozen=True)
class Permit:
    """Leave to make a paid call."""

    model: ModelSpec
    size: RequestSize


@dataclass(frozen=True)
class Query:
    """Asks for what a `Journal` gives: a slot's stored result, a claim on a draw, or a permit."""

    ticket: int
    key: Key
    wanted: Slot | Draw | Permit


@dataclass(frozen=True)
class Release:
    """What a query was for is over, or is no longer wanted."""

    ticket: int


@dataclass(frozen=True)
class Received:
    """The tokens that have come for the calls in flight, by their permits' tickets."""

    tokens: dict[int, int]


@dataclass(frozen=True)
class Keep:
    """A result to store."""

    key: Key
    call: Call


@dataclass(frozen=True)
class Abandoned:
    """An attempt met a failure that stops the run."""

    key: Key
    reason: str


Event = Confinement | Unfit | Query | Release | Received | Keep | Record | Abandoned
"""A worker that has passed its checks first sends its confinement. A record ends an assignment."""
