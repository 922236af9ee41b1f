"""Grading a file of responses that were made elsewhere."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mathchat.answers import Grade, grade
from mathchat.errors import InputError
from mathchat_eval.datasets import Row, read_rows
from mathchat_eval.datasets.rows import column_key

_COLUMNS = ("gold", "response", "problem", "printed")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


@dataclass(frozen=True)
class _Case:
    row: Row
    gold: str
    response: str
    problem: str
    printed: bool


def grade_file(path: Path) -> Iterator[tuple[Row, Grade]]:
    """Each row with its grade. The whole file is checked before the first is graded."""
    cases = [_case(row) for row in read_rows(path, _COLUMNS)]
    if not cases:
        raise InputError(f"{path}: there are no rows. Each needs a 'gold' and a 'response'.")
    for case in cases:
        yield case.row, grade(case.gold, case.response, problem=case.problem, printed=case.printed)


def _case(row: Row) -> _Case:
    given = {column_key(name): value for name, value in row.values.items()}
    for name in _COLUMNS:
        if isinstance(given.get(name), list | dict):
            raise InputError(f"{row.place}: '{name}' must be text. Write it as one string.")
    cells = {name: "" if given.get(name) is None else str(given[name]) for name in _COLUMNS}
    missing = "response" if cells["gold"].strip() else "gold"
    if missing == "gold" or missing not in given:
        have = ", ".join(row.values)
        raise InputError(f"{row.place}: this row has no '{missing}' (columns: {have}). Add it.")
    printed = _TRUTH.get(cells["printed"].strip().lower())
    if printed is None:
        raise InputError(f"{row.place}: 'printed' is '{cells['printed']}'. Write true or false.")
    return _Case(row, cells["gold"], cells["response"], cells["problem"], printed)
