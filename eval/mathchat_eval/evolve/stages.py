"""Stages that are made once, each in its own folder."""

import os
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from mathchat.errors import InputError
from mathchat.files import write_whole
from mathchat.serial import digest
from mathchat_eval.progress import Display
from mathchat_eval.store import is_run

_T = TypeVar("_T")
_FILE = "stage.json"
_AFTER = "earlier stages"


@dataclass(frozen=True)
class Done(Generic[_T]):
    """A finished stage. `stamp` changes whenever what it made does."""

    folder: Path
    stamp: str
    result: _T


class _Record(BaseModel):
    inputs: dict[str, str]
    stamp: str | None = None
    result: Any = None
    seconds: float = 0.0
    cpu_seconds: float = 0.0


class Stages:
    """Runs the stages that a folder doesn't hold yet. `records` has the times of all."""

    def __init__(self, folder: Path, display: Display) -> None:
        self.records: list[_Record] = []
        self.any_ran = False
        self._folder, self._display = folder, display

    def run(
        self,
        name: str,
        kind: type[_T],
        work: Callable[[Path], _T],
        *,
        settings: Mapping[str, object],
        after: Sequence[Done[Any] | None] = (),
        derived: bool = False,
    ) -> Done[_T]:
        """The stage's result, stored or else made by `work` in the stage's folder.

        Costly work that was made from other inputs is refused, never mixed in or thrown away.
        A `derived` stage is cheap and gives the same for the same inputs, so it is made again.
        """
        folder, codec = self._folder / name, TypeAdapter(kind)
        inputs = {f"'{key}'": digest(value) for key, value in settings.items()}
        inputs[_AFTER] = digest([stage.stamp for stage in after if stage])
        record = _read(folder) or _Record(inputs=inputs)
        changed = [key for key in inputs if record.inputs.get(key) != inputs[key]]
        # An unfinished stage holds at most a sweep, which checks its own settings.
        if changed and not derived and (record.stamp or _AFTER in changed):
            raise InputError(
                f"{folder} was made with different {' and '.join(changed)}. Change that back, "
                "delete this folder to have it made again, or start afresh with another --out."
            )
        if changed:
            record.inputs, record.stamp = inputs, None
        self.records.append(record)
        if record.stamp:
            self._display.say(f"{name}: stored")
        else:
            note = " (guided by the gold answers: not a test score)" * ("/search" in name)
            self._display.say(name + note, "bold")
            self.any_ran = True
            with _timed(folder, record):
                record.result = codec.dump_python(work(folder), mode="json")
                record.stamp = digest(inputs) if derived else uuid.uuid4().hex
        return Done(folder, record.stamp, codec.validate_python(record.result))


@contextmanager
def _timed(folder: Path, record: _Record) -> Iterator[None]:
    """The record is written first, which marks the folder as ours, and last, however it ends."""
    _write(folder, record)
    began, cpu = time.monotonic(), _cpu_seconds()
    try:
        yield
    finally:
        record.seconds += time.monotonic() - began
        record.cpu_seconds += _cpu_seconds() - cpu
        _write(folder, record)


def _cpu_seconds() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def _read(folder: Path) -> _Record | None:
    try:
        return _Record.model_validate_json((folder / _FILE).read_bytes())
    except FileNotFoundError:
        if not is_run(folder) and any(folder.glob("[!.]*")):
            raise InputError(
                f"{folder} holds files that are not from this evolution. Move them, or choose "
                "another folder with --out."
            ) from None
        return None
    except ValidationError:
        made = "it" if is_run(folder) else "its folder"
        raise InputError(f"{folder / _FILE} is damaged. Delete {made}, and run again.") from None


def _write(folder: Path, record: _Record) -> None:
    with write_whole(folder / _FILE) as file:
        file.write(record.model_dump_json(indent=1).encode())
