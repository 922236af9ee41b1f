"""Records to and from the JSON in the store's columns."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from mathchat.answers import Grade
from mathchat.attempt import Attempt
from mathchat_eval.records import Key, Override, Record

_T = TypeVar("_T")
RECORD_COLUMNS = "model, method, problem_id, sample, grade, override, attempt"


def encode(value: object) -> str:
    """A dataclass as JSON."""
    kind: type = type(value)
    return _adapter(kind).dump_json(value).decode()


def decode(kind: type[_T], text: str) -> _T:
    """A dataclass from JSON."""
    adapter: TypeAdapter[_T] = _adapter(kind)
    return adapter.validate_json(text)


def record_row(record: Record) -> tuple[object, ...]:
    """A record as values for `RECORD_COLUMNS`."""
    grade, override = record.grade, record.override
    return (
        *record.key,
        grade and encode(grade),
        override and encode(override),
        encode(record.attempt),
    )


def row_record(row: tuple[Any, ...]) -> Record:
    """A record from the values of `RECORD_COLUMNS`."""
    *key, grade, override, attempt = row
    return Record(
        Key(*key),
        decode(Attempt, attempt),
        decode(Grade, grade) if grade else None,
        decode(Override, override) if override else None,
    )


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
