"""The one pool of samples: a reply is paid for once, and every entry that asks alike gets it.

The pool is the store's own calls, found by their draws. The cache extends it to other runs.
Tool results enter neither.
"""

import asyncio
import sqlite3
from collections import Counter
from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, nullcontext
from pathlib import Path

from mathchat.errors import FatalError
from mathchat.runtime.journal import Call, Draw
from mathchat.serial import digest
from mathchat_eval.records import Key
from mathchat_eval.store.writer import Store


class ReplyCache:
    """Replies by a hash of all that affects them. Several runs may use one cache at once."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "replies-1.sqlite"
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


@contextmanager
def open_cache(folder: Path | None) -> Iterator[ReplyCache | None]:
    """The cache in `folder`, if a run has one."""
    with closing(ReplyCache(folder)) if folder else nullcontext() as cache:
        yield cache


class Pool:
    """Finds replies, and has each that is missing drawn by one attempt while the others wait."""

    def __init__(self, store: Store, cache: ReplyCache | None) -> None:
        self.waiting: set[Key] = set()
        """The attempts that only wait for calls that others are making."""
        self.on_wait: Callable[[], None] = lambda: None
        """Is called when an attempt has begun to wait, which leaves room for another."""
        self._store, self._cache = store, cache
        self._claimed: dict[Hashable, asyncio.Event] = {}
        self._claims: Counter[Key] = Counter()
        self._waits: Counter[Key] = Counter()

    @asynccontextmanager
    async def claim(self, key: Key, draw: Draw) -> AsyncIterator[str | None]:
        """Gives the reply, or else None, and then others who want it wait for the exit."""
        name = _in_cache(key, draw) if self._cache else (key._replace(method=""), _in_store(draw))
        if (result := self._find(key, draw)) is not None:
            # Those who waited for it go on first, so that smaller budgets stay ahead in a thought.
            await asyncio.sleep(0)
        while result is None and name in self._claimed:
            await self._wait(key, self._claimed[name])
            result = self._find(key, draw)
        if result is not None:
            yield result
            return
        self._claimed[name] = asyncio.Event()
        self._count(self._claims, key, 1)
        try:
            yield None
        finally:
            self._count(self._claims, key, -1)
            self._claimed.pop(name).set()

    def keep(self, key: Key, call: Call) -> None:
        """Store an attempt's call, and a reply that it paid for where others will find it."""
        self._store.save_call(key, call, _in_store(call.draw) if call.draw else None)
        if call.draw and self._cache:
            self._cache.put(_in_cache(key, call.draw), call.result)

    def _find(self, key: Key, draw: Draw) -> str | None:
        result = self._store.drawn(key, _in_store(draw))
        return self._cache.get(_in_cache(key, draw)) if self._cache and not result else result

    async def _wait(self, key: Key, drawn: asyncio.Event) -> None:
        self._count(self._waits, key, 1)
        try:
            await drawn.wait()
        finally:
            self._count(self._waits, key, -1)

    def _count(self, counts: Counter[Key], key: Key, change: int) -> None:
        counts[key] += change
        if not counts[key]:
            del counts[key]
        if key in self._claims or key not in self._waits:
            self.waiting.discard(key)
        elif key not in self.waiting:
            self.waiting.add(key)
            asyncio.get_running_loop().call_soon(self.on_wait)


def _in_store(draw: Draw) -> str:
    """The sweep's model is known by its label, so it may move. A role's has only its address."""
    marks = [draw.number] * bool(draw.number) + [draw.location] * bool(draw.role)
    return digest(draw.request, *marks) if marks else draw.request


def _in_cache(key: Key, draw: Draw) -> str:
    return digest(draw.location, draw.request, str(draw.number + 1), key.sample)
