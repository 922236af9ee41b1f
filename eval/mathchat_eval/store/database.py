"""The SQLite file of a run: its tables, and what can go wrong with it."""

import hashlib
import os
import sqlite3
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError
from zstandard import ZstdError

from mathchat.errors import FatalError, InputError, MathChatError

FILE_NAME = "run.sqlite"
FORMAT_VERSION = 3
_APPLICATION_ID = int.from_bytes(b"MChT")
_FAILURES = sqlite3.Error, ValidationError, ZstdError

KEY = "model, method, problem_id, sample, dataset"
IS_KEY = "model = ? AND method = ? AND problem_id = ? AND sample = ? AND dataset = ?"
COST = "iif(count(usd) = count(*), total(usd), NULL)"
"""The dollars of some calls, which are unknown if any of them has no price."""
_KEY_COLUMNS = "model TEXT, method TEXT, problem_id TEXT, sample INTEGER, dataset TEXT"
SCHEMA = f"""
BEGIN;
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE notes (note TEXT PRIMARY KEY);
CREATE TABLE settings (kind TEXT, label TEXT, identity TEXT NOT NULL, PRIMARY KEY (kind, label));
CREATE TABLE problems (
    dataset TEXT, id TEXT,
    position INTEGER,  -- Within its data set; NULL outside the plan.
    problem TEXT NOT NULL, PRIMARY KEY (dataset, id)
);
CREATE TABLE cells (  -- In the plan's order.
    dataset TEXT, model TEXT, method TEXT,
    problems INTEGER NOT NULL, samples INTEGER NOT NULL, state TEXT NOT NULL,
    PRIMARY KEY (dataset, model, method)
);
CREATE TABLE calls (
    {_KEY_COLUMNS}, position TEXT,
    digest BLOB,  -- Of what was asked. An empty one matches any request.
    draw BLOB,  -- Its name in the pool of samples, on the row that brought it there.
    kind TEXT NOT NULL, called TEXT, role TEXT NOT NULL, paid INTEGER NOT NULL,
    prompt_tokens INTEGER NOT NULL, completion_tokens INTEGER NOT NULL, usd REAL,
    result TEXT NOT NULL,  -- Packed.
    PRIMARY KEY ({KEY}, position, digest)
);
CREATE INDEX pool ON calls (draw) WHERE draw NOTNULL;
CREATE TABLE attempts (
    {_KEY_COLUMNS}, grade TEXT, override TEXT, claimed INTEGER, attempt TEXT NOT NULL,
    transcript TEXT NOT NULL,  -- Packed.
    PRIMARY KEY ({KEY})
);
CREATE TABLE charges (id INTEGER PRIMARY KEY, in_flight INTEGER NOT NULL, charge TEXT NOT NULL);
CREATE TABLE texts (id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE, zstd BLOB NOT NULL);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_STATE = (
    "SELECT name, value FROM meta ORDER BY 1",
    "SELECT note FROM notes ORDER BY rowid",
    "SELECT * FROM cells ORDER BY rowid",
    "SELECT * FROM problems ORDER BY 1, 2",
    "SELECT count(*), count(usd), total(usd), total(paid) FROM calls",
    "SELECT charge FROM charges ORDER BY id",
    "SELECT * FROM attempts ORDER BY rowid",
)


class NotStartedError(InputError):
    """A store was made, but its run ended before it stored a plan."""


def connect(path: Path, mode: str) -> sqlite3.Connection:
    """The file, in one of SQLite's modes."""
    address = f"{path.resolve().as_uri()}?mode={mode}"
    if mode == "ro" and not (os.access(path.parent, os.W_OK) or Path(f"{path}-wal").exists()):
        address += "&immutable=1"  # A store that was left in WAL mode would need files beside it.
    return sqlite3.connect(address, uri=True, isolation_level=None, timeout=30)


def format_of(connection: sqlite3.Connection, path: Path, *, check: bool) -> int:
    """The version of a store that can be read, or 0 if it is empty. `check` reads all of it."""

    def value(query: str) -> object:
        return connection.execute(query).fetchone()[0]

    if value("SELECT count(*) FROM sqlite_master") == 0:
        return 0
    version = int(str(value("PRAGMA user_version")))
    if value("PRAGMA application_id") != _APPLICATION_ID or version < 1:
        raise InputError(f"{path}: this is not a MathChat store. Choose another folder.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path}: its format version is {version}, newer than the {FORMAT_VERSION} that this "
            "MathChat reads. Upgrade MathChat. The store was not changed."
        )
    if check and (finding := value("PRAGMA quick_check(1)")) != "ok":
        raise sqlite3.DatabaseError(" ".join(str(finding).split()))
    return version


def read_state(connection: sqlite3.Connection) -> str:
    """A digest of all that a report reads. File times would not survive a copy, or a rerun."""
    state = hashlib.sha256()
    for query in _STATE:
        rows = connection.execute(query)
        while page := rows.fetchmany(200):
            state.update(repr(page).encode())
    return state.hexdigest()


@dataclass(frozen=True)
class Explained(AbstractContextManager["Explained"]):
    """Turns a failure of the store into a message with its remedy. It is around every query."""

    path: Path

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, _FAILURES):
            raise _explain(self.path, error) from None


def _explain(path: Path, error: Exception) -> MathChatError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return FatalError(
            f"{path}: can't write ({error}); the disk may be full. What was stored is safe. "
            "Free some space, then run the same command again."
        )
    if name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")):
        return InputError(f"{path}: can't open it ({error}). Check the folder's permissions.")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return FatalError(f"{path}: another program has it locked. Close that, and try again.")
    cause = "a record is unreadable" if isinstance(error, ValidationError) else error
    return InputError(
        f"{path}: the store is damaged ({cause}), and was left as it is. Restore a backup, "
        "try sqlite3's .recover on a copy, or start again in another folder with --out."
    )
