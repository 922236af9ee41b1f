"""Model replies shared between runs. Tool results never enter it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mathchat.errors import FatalError

_FILE_NAME = "replies-1.sqlite"


class ReplyCache:
    """Replies by a hash of all that affects them. Several runs may use one cache at once."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _FILE_NAME
        with self._explained():
            folder.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._path, isolation_level=None, timeout=30)
            self._connection.execute("PRAGMA journal_mode = WAL")
            self._connection.execute("PRAGMA synchronous = NORMAL")
            self._connection.execute(
                "CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, result TEXT NOT NULL)"
            )

    def get(self, key: str) -> str | None:
        """The reply kept under `key`."""
        with self._explained():
            rows = self._connection.execute("SELECT result FROM replies WHERE key = ?", (key,))
            return next((result for (result,) in rows.fetchall()), None)

    def put(self, key: str, result: str) -> None:
        """Keep a reply, unless another run got there first."""
        with self._explained():
            self._connection.execute("INSERT OR IGNORE INTO replies VALUES (?,?)", (key, result))

    def close(self) -> None:
        """Close the file."""
        self._connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise FatalError(
                f"{self._path}: the reply cache failed ({error}). "
                "Delete that file, or run with --set cache=false."
            ) from None
