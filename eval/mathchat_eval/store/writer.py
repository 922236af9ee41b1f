"""Writing a run. A write is committed at once, unless it is in a transaction or a group."""

import asyncio
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any, Self

from mathchat.errors import MathChatError
from mathchat.runtime.journal import Call, Slot
from mathchat.serial import encode
from mathchat_eval.records import Charge, Key, Manifest, PlanCell, Problem, Record, Standing
from mathchat_eval.store.database import (
    FILE_NAME,
    FORMAT_VERSION,
    IS_KEY,
    SCHEMA,
    Explained,
    connect,
    format_of,
)
from mathchat_eval.store.freshness import is_report_stale, withdraw_report
from mathchat_eval.store.lock import locked
from mathchat_eval.store.migrate import migrated
from mathchat_eval.store.packing import RECORD_COLUMNS
from mathchat_eval.store.reader import ENDING, Ending
from mathchat_eval.store.tables import Tables

_SAVE_RECORD = f"""
    INSERT INTO attempts ({RECORD_COLUMNS}) VALUES (?,?,?,?,?,?,?,?,?,?) ON CONFLICT DO UPDATE SET
    grade = excluded.grade, override = excluded.override, attempt = excluded.attempt,
    transcript = excluded.transcript, claimed = coalesce(excluded.claimed, claimed)
"""


class Store(Tables):
    """A run's store, open for writing. A second writer on the same folder is refused.

    A store of an earlier format is migrated at the first write, so a refusal leaves it as it is.
    """

    def __init__(self, folder: Path) -> None:
        path = folder / FILE_NAME
        with ExitStack() as stack, Explained(path):
            stack.enter_context(locked(folder))
            self._file = file = stack.enter_context(closing(connect(path, "rwc")))
            version = format_of(file, path, check=True)
            if not version:
                file.executescript(SCHEMA)
            if 0 < version < FORMAT_VERSION:
                super().__init__(stack.enter_context(closing(migrated(path))), path)
            else:
                self._write_to_file(path)
            self._opened = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Back to a single file, which can be copied, or read from a read-only folder.
        with self._opened, suppress(sqlite3.Error):
            self._file.commit()
            if self._file.total_changes and is_report_stale(self.path.parent, self._file):
                withdraw_report(self.path.parent)
            self._file.execute("PRAGMA busy_timeout = 0")
            self._file.execute("PRAGMA journal_mode = DELETE")

    def _write_to_file(self, path: Path) -> None:
        super().__init__(self._file, path)
        # Each commit reaches the system at once, so it outlives kill -9, and readers don't block.
        self._file.execute("PRAGMA journal_mode = WAL")
        self._file.execute("PRAGMA synchronous = NORMAL")
        # The process that sent these calls has died.
        self._file.execute("UPDATE charges SET in_flight = 0 WHERE in_flight")

    def write(self, query: str, *values: object) -> sqlite3.Cursor:
        """Change the store."""
        with self._explained:
            if self.connection is not self._file:
                self.connection.backup(self._file)
                self._write_to_file(self.path)
            return self.connection.execute(query, values)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All the writes inside, or none."""
        self.write("SAVEPOINT part")
        try:
            yield
            self.write("RELEASE part")
        except BaseException:
            with suppress(sqlite3.Error):
                self.connection.execute("ROLLBACK TO part")
                self.connection.execute("RELEASE part")
            raise

    def group(self, failed: Callable[[MathChatError], None]) -> None:
        """Have all that is written in this turn of the event loop committed together at its end.

        A commit costs more than the rest of a short attempt's storing.
        """

        def commit() -> None:
            try:
                self._commit()
            except MathChatError as error:
                failed(error)

        if not self.connection.in_transaction:
            self.write("BEGIN")
            asyncio.get_running_loop().call_soon(commit)

    def sync(self) -> None:
        """Have what is written outlive a power cut, and not only a kill."""
        self._commit()
        self.write("PRAGMA wal_checkpoint(PASSIVE)")

    def _commit(self) -> None:
        if self.connection.in_transaction:
            self.write("COMMIT")

    def begin_work(self) -> None:
        """Before attempts are made. The report goes first, as a process may die at any time."""
        withdraw_report(self.path.parent)
        self.save_meta(ENDING, "unknown")

    def end_work(self, ending: Ending) -> None:
        """Record why no more attempts are being made."""
        self.save_meta(ENDING, ending)
        self._commit()

    def save_plan(
        self, manifest: Manifest, problems: Iterable[Problem], cells: Sequence[PlanCell] = ()
    ) -> None:
        """Make this the plan. What earlier plans stored is kept.

        Without `cells`, every model and method gets all the problems, `manifest.samples` times.
        """
        sizes: Counter[str] = Counter()
        with self.transaction():
            self.save_meta("manifest", encode(manifest))
            self.write("UPDATE problems SET position = NULL")
            for problem in problems:
                position, text = sizes[problem.dataset], encode(problem, defaults=False)
                self.write("REPLACE INTO problems VALUES (?,?,?,?)", *problem.key, position, text)
                sizes[problem.dataset] += 1
            whole = {label: (sizes[label], manifest.samples) for label in manifest.datasets}
            self.save_cells(cells or manifest.cells(whole))

    def save_cells(self, cells: Sequence[PlanCell]) -> None:
        """Make these the plan's cells."""
        with self.transaction():
            self.write("DELETE FROM cells")
            for cell in cells:
                self.write("INSERT INTO cells VALUES (?,?,?,?,?,?)", *astuple(cell))

    def save_standing(self, standing: Standing) -> None:
        """Keep where the race stands."""
        self.save_meta("standing", encode(standing))

    def relabel(self, old: str, new: str) -> None:
        """Give a data set, with all its work, a label that has none."""
        with self.transaction():
            for table in ("problems", "cells", "calls", "attempts"):
                self.write(f"DELETE FROM {table} WHERE dataset = ?", new)
                self.write(f"UPDATE {table} SET dataset = ? WHERE dataset = ?", new, old)
            kinds = (f"examples for {label}" for label in (new, old))
            self.write("UPDATE OR REPLACE settings SET kind = ? WHERE kind = ?", *kinds)
            if manifest := self.manifest():
                known = manifest.datasets.items()
                sets = {new if label == old else label: info for label, info in known}
                self.save_meta("manifest", encode(replace(manifest, datasets=sets)))

    def save_meta(self, name: str, value: str) -> None:
        """Save a text under `name`."""
        self.write("REPLACE INTO meta VALUES (?,?)", name, value)

    def drop_meta(self, name: str) -> None:
        """Forget the text saved under `name`."""
        self.write("DELETE FROM meta WHERE name = ?", name)

    def save_identity(self, kind: str, label: str, identity: str) -> None:
        """Save the settings that work will be done under."""
        self.write("REPLACE INTO settings VALUES (?,?,?)", kind, label, identity)

    def add_note(self, note: str) -> None:
        """Record something that the report's reader should know, once."""
        self.write("INSERT OR IGNORE INTO notes VALUES (?)", note)

    def charge(self, charge: Charge, *, in_flight: bool = False, number: int | None = None) -> int:
        """Add a charge, or replace the one of this `number`. Returns its number."""
        values = number, in_flight, encode(charge, defaults=False)
        return self.write("REPLACE INTO charges VALUES (?,?,?)", *values).lastrowid or 0

    def drop_charge(self, number: int) -> None:
        """Take back the charge for a call that was in flight."""
        self.write("DELETE FROM charges WHERE id = ?", number)

    def result(self, key: Key, slot: Slot) -> str | None:
        """What a call of an attempt returned."""
        where = f"{IS_KEY} AND position = ? AND digest IN (?, x'') AND kind = ?"
        return self._result(where, *key, slot.position, bytes.fromhex(slot.digest), slot.kind)

    def drawn(self, key: Key, draw: str) -> str | None:
        """The reply of this name that any entry of the same model got for the same sample."""
        # The plus signs keep SQLite to the index of draws.
        where = "draw = ? AND +model = ? AND problem_id = ? AND sample = ? AND dataset = ?"
        return self._result(where, bytes.fromhex(draw), key.model, *key[2:])

    def has_calls(self, key: Key) -> bool:
        """Whether an attempt has been begun before."""
        return bool(self.select(f"SELECT 1 FROM calls WHERE {IS_KEY} LIMIT 1", *key))

    def save_call(self, key: Key, call: Call, draw: str | None = None) -> None:
        """Keep a model call or a tool result. With `draw`, it enters the pool under that name."""
        slot, usage = call.slot, call.usage
        with self._explained:
            result = self.packer.pack(call.result)
        self.write(
            "INSERT OR IGNORE INTO calls VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
            *(*key, slot.position, bytes.fromhex(slot.digest), draw and bytes.fromhex(draw)),
            *(slot.kind, call.called, slot.role, call.paid),
            *(usage.prompt_tokens, usage.completion_tokens, usage.usd),
            result,
        )

    def is_scored(self, key: Key) -> bool:
        """Whether an attempt has a verdict, and so must not run again."""
        return self._text(f"SELECT grade FROM attempts WHERE {IS_KEY}", *key) is not None

    def reopen(self, key: Key) -> None:
        """Forget how an attempt ended, so that it is made again from its stored calls."""
        self.write(f"DELETE FROM attempts WHERE {IS_KEY}", *key)

    def save_record(self, record: Record) -> None:
        """Keep a finished attempt, in place of any with the same key."""
        with self._explained:
            self.write(_SAVE_RECORD, *self.packer.row(record))

    def save_records(self, records: Iterable[Record]) -> None:
        """The same for many, or for none of them."""
        with self._explained, self.transaction():
            self.connection.executemany(_SAVE_RECORD, map(self.packer.row, records))

    def _result(self, where: str, *values: Any) -> str | None:
        packed = self._text(f"SELECT result FROM calls WHERE {where} LIMIT 1", *values)
        with self._explained:
            return packed and self.packer.unpack(packed)
