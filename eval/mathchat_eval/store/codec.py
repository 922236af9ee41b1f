"""Records to and from the JSON in the store's columns."""

from typing import Any

from mathchat.answers import Grade
from mathchat.attempt import Attempt
from mathchat.serial import decode, encode
from mathchat_eval.records import Key, Override, Record

RECORD_COLUMNS = "model, method, problem_id, sample, grade, override, attempt"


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
