"""Records as columns. Each long text is kept once, compressed, however many rows hold it.

A reply is in its call, in a transcript, and again in each entry that shared it. In packed JSON, a
long text is replaced by its row's id between two control characters, which JSON never holds.
"""

import hashlib
import re
import sqlite3
from dataclasses import dataclass, replace
from typing import Any

import zstandard  # It keeps its context, so a short text unpacks in half the time of `zstd`.

from mathchat.answers import Grade
from mathchat.models import Message
from mathchat.runtime.attempt import Attempt, Tree
from mathchat.serial import decode, encode
from mathchat_eval.records import Key, Override, Record
from mathchat_eval.store.database import KEY

RECORD_COLUMNS = f"{KEY}, grade, override, claimed, attempt, transcript"
_LONG = 120
"""A shorter text takes less room than the row that would hold it."""
# Cut at these, a thought is the same text whether it stands in a reply or in a field of its own.
_MARK = re.compile(r"(</?[a-z:]*think[a-z]*>)")
_BLANKS = re.compile(r"(?:\\n| )*+")
_REFERENCE = re.compile("\x01(\\d+)\x02")


@dataclass(frozen=True)
class _Transcript:
    """The bulk of an attempt, which most readers don't need."""

    messages: tuple[Message, ...] = ()
    response: str | None = None
    trees: tuple[Tree, ...] = ()


class Packer:
    """Packs and unpacks with the texts of one store."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self._compress = zstandard.ZstdCompressor(level=7, write_checksum=True).compress
        self._decompress = zstandard.ZstdDecompressor().decompress

    def pack(self, json: str) -> str:
        """`json` with its long texts stored."""
        pieces = _split_at_quotes(json)
        # A reply is often there twice, as a message and as the response.
        long = dict.fromkeys(string for string in pieces[1::2] if len(string) >= _LONG)
        packed = {string: "".join(map(self._pack_part, _MARK.split(string))) for string in long}
        return '"'.join([packed.get(piece, piece) for piece in pieces])

    def unpack(self, packed: str) -> str:
        """The JSON that was packed."""
        return _REFERENCE.sub(self._text, packed)

    def row(self, record: Record) -> tuple[object, ...]:
        """A record as values for `RECORD_COLUMNS`."""
        attempt, grade, override = record.attempt, record.grade, record.override
        bulk = _Transcript(attempt.messages, attempt.response, attempt.trees)
        return (
            *record.key,
            grade and encode(grade),  # In full, as its default version is today's.
            override and encode(override),
            record.claimed,
            encode(replace(attempt, messages=(), response=None, trees=()), defaults=False),
            self.pack(encode(bulk, defaults=False)),
        )

    def record(self, row: tuple[Any, ...], texts: bool = True) -> Record:
        """A record from the values of `RECORD_COLUMNS`, with or without its transcript."""
        *key, grade, override, claimed, attempt, transcript = row
        if texts and transcript != "{}":
            # Two objects joined, so that the attempt is built once.
            attempt = f"{attempt[:-1]},{self.unpack(transcript)[1:]}"
        return Record(
            Key(*key),
            decode(Attempt, attempt),
            decode(Grade, grade) if grade else None,
            decode(Override, override) if override else None,
            None if claimed is None else bool(claimed),
        )

    def _pack_part(self, part: str) -> str:
        start, end = _BLANKS.match(part).end(), len(part)  # type: ignore[union-attr]
        while end > start and part.endswith((" ", "\\n"), start, end):
            end -= 1 if part[end - 1] == " " else 2
        if end - start < _LONG:
            return part
        return f"{part[:start]}\x01{self._store(part[start:end].encode())}\x02{part[end:]}"

    def _store(self, text: bytes) -> int | None:
        name = hashlib.sha256(text).digest()[:16]
        if row := self._execute("SELECT id FROM texts WHERE hash = ?", (name,)).fetchone():
            return int(row[0])
        insert = "INSERT INTO texts VALUES (NULL,?,?)"
        return self._execute(insert, (name, self._compress(text))).lastrowid

    def _text(self, reference: re.Match[str]) -> str:
        row = self._execute("SELECT zstd FROM texts WHERE id = ?", (reference[1],)).fetchone()
        if row is None:
            raise sqlite3.DatabaseError("a text is missing")
        return self._decompress(row[0]).decode()


def _split_at_quotes(json: str) -> list[str]:
    """Every second piece is the inside of a string. A regular expression is slower."""
    if '\\"' not in json:
        return json.split('"')
    masked = json.replace("\\\\", "\x03").replace('\\"', "\x04")
    return [piece.replace("\x04", '\\"').replace("\x03", "\\\\") for piece in masked.split('"')]


def without_texts(packed: str) -> str:
    """Packed JSON with its long texts left out, for a reader of its numbers."""
    return _REFERENCE.sub("", packed)
