"""What is read from a store's tables, by its writer and by everyone else."""

import re
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from mathchat.models import Completion, Usage
from mathchat.serial import decode
from mathchat_eval.records import (
    Charge,
    Key,
    Manifest,
    PlanCell,
    Problem,
    ProblemKey,
    Record,
    StoredCall,
)
from mathchat_eval.store.database import COST, IS_KEY, KEY, Explained
from mathchat_eval.store.packing import RECORD_COLUMNS, Packer

_T = TypeVar("_T")
PAGE = 200
_NUMBER = re.compile(r"\d+")
_SCORED = "SELECT DISTINCT {0} FROM attempts WHERE grade NOTNULL"
_WORKED_ON = "SELECT {0} FROM calls UNION " + _SCORED


class Tables:
    """A store of today's format, open for reading. `path` names it in errors."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self.connection, self.path = connection, path
        self.packer, self._explained = Packer(connection), Explained(path)

    def select(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        """The rows of a query."""
        with self._explained:
            return self.connection.execute(query, values).fetchall()

    def meta(self, name: str) -> str | None:
        """The text saved under `name`."""
        return self._text("SELECT value FROM meta WHERE name = ?", name)

    def metas(self, prefix: str) -> dict[str, str]:
        """The texts whose names begin with `prefix`, by name."""
        query = "SELECT name, value FROM meta WHERE name BETWEEN ?1 AND ?1 || char(1114111)"
        return dict(self.select(query, prefix))

    def decoded(self, kind: type[_T], text: str) -> _T:
        """A stored value from its JSON."""
        with self._explained:
            return decode(kind, text)

    def manifest(self) -> Manifest | None:
        """The manifest, if a plan has been stored."""
        text = self.meta("manifest")
        return self.decoded(Manifest, text) if text else None

    def identity(self, kind: str, label: str) -> str | None:
        """The settings, as JSON, that the stored work of a model or method was done under."""
        return self._text("SELECT identity FROM settings WHERE kind = ? AND label = ?", kind, label)

    def cells(self) -> list[PlanCell]:
        """The plan's cells, in its order."""
        return [PlanCell(*row) for row in self.select("SELECT * FROM cells ORDER BY rowid")]

    def problems(self) -> dict[ProblemKey, Problem]:
        """Every problem that has been planned here."""
        return {problem.key: problem for problem in self._problems("")}

    def planned_problems(self) -> list[Problem]:
        """The plan's problems: one data set after another, each in its order."""
        manifest, planned = self.manifest(), "WHERE dataset = ? AND position NOTNULL"
        return [
            problem
            for dataset in (manifest.datasets if manifest else ())
            for problem in self._problems(f"{planned} ORDER BY position", dataset)
        ]

    def worked_on(self, column: Literal["model", "method"], *, scored: bool = False) -> set[str]:
        """The models or methods that have a `scored` attempt, or else that or a stored call."""
        return {
            value for (value,) in self.select((_SCORED if scored else _WORKED_ON).format(column))
        }

    def problems_worked_on(self) -> set[ProblemKey]:
        """The problems that have a stored call or a scored attempt."""
        return set(self.select(_WORKED_ON.format("dataset, problem_id")))

    def verdicts(self) -> list[tuple[Key, bool]]:
        """Whether each scored attempt is correct."""
        correct = "json_extract(grade, '$.verdict') = 'correct'"
        rows = self.select(f"SELECT {KEY}, {correct} FROM attempts WHERE grade NOTNULL")
        return [(Key._make(row[:-1]), bool(row[-1])) for row in rows]

    def records(self, *, texts: bool = True) -> Iterator[Record]:
        """Every stored attempt. They are read in pages, so each may be saved again meanwhile."""
        query = f"SELECT rowid, {RECORD_COLUMNS} FROM attempts WHERE rowid > ? ORDER BY 1 LIMIT ?"
        last = 0
        while rows := self.select(query, last, PAGE):
            last = rows[-1][0]
            with self._explained:
                page = [self.packer.record(row[1:], texts) for row in rows]
            yield from page

    def calls(self, key: Key) -> list[StoredCall]:
        """An attempt's model calls, in an order that doesn't depend on which came back first."""
        query = f"""SELECT position, called, role, paid, usd, result
            FROM calls WHERE {IS_KEY} AND kind = 'model'"""
        rows = sorted(self.select(query, *key), key=lambda row: _NUMBER.sub(_padded, row[0]))
        with self._explained:
            replies = [decode(Completion, self.packer.unpack(row[-1])) for row in rows]
        return [
            StoredCall(key, number, position, called, role, bool(paid), usd, replies[number])
            for number, (position, called, role, paid, usd, _) in enumerate(rows)
        ]

    def charges(self, *, in_flight: bool = False) -> list[Charge]:
        """What was paid outside the attempts' calls: a total for each purpose and model.

        With `in_flight`, calls that were sent and have not ended count as lost.
        """
        totals: dict[object, Charge] = {}
        query = "SELECT charge FROM charges WHERE in_flight <= ? ORDER BY id"
        for (text,) in self.select(query, in_flight):
            charge = self.decoded(Charge, text)
            account = charge.purpose, charge.called, charge.caller
            if account in totals:
                charge = replace(charge, usage=totals[account].usage + charge.usage)
            totals[account] = charge
        return list(totals.values())

    def call_totals(self, *, paid: bool) -> Usage:
        """The model calls that were paid for, or else those that were shared."""
        query = f"""SELECT total(prompt_tokens), total(completion_tokens), count(*), {COST}
            FROM calls WHERE kind = 'model' AND paid = ?"""
        ((prompt, completion, calls, usd),) = self.select(query, paid)
        return Usage(int(prompt), int(completion), calls, usd)

    def spent(self) -> Usage:
        """The paid calls and the charges together."""
        return sum((charge.usage for charge in self.charges()), self.call_totals(paid=True))

    def dollars(self) -> float:
        """What was paid, as far as it has a price."""
        charged = sum(charge.usage.usd or 0 for charge in self.charges())
        return float(self.select("SELECT total(usd) FROM calls WHERE paid")[0][0] + charged)

    def _problems(self, where: str, *values: object) -> list[Problem]:
        rows = self.select(f"SELECT dataset, problem FROM problems {where}", *values)
        return [replace(self.decoded(Problem, text), dataset=dataset) for dataset, text in rows]

    def _text(self, query: str, *values: object) -> str | None:
        rows = self.select(query, *values)
        return rows[0][0] if rows else None


def _padded(number: re.Match[str]) -> str:
    return number[0].zfill(9)
