"""The messages between the harness, the fork server and its workers."""

import enum
import marshal
import os
import struct
from typing import Any, NamedTuple, Self

# The interpreter may need these to start. They are the only variables that the server inherits.
LOADER_VARIABLES = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")
REQUEST = struct.Struct("=BQ")
END = b"\0"
RECEIVED = b"A"
"""What the fork server sends once it holds the descriptors of a request."""
_LENGTH = struct.Struct("=I")


class Settings(NamedTuple):
    """What the fork server is started with. A guard that is named here must apply."""

    parent: int
    scratch_root: str
    import_path: list[str]
    readable: list[str]
    hidden: list[str]
    landlock: int
    seccomp: bool


class Request(enum.IntEnum):
    """What the fork server can be asked to do with the worker of a given number."""

    SPAWN = 1
    END = 2


class Block(NamedTuple):
    """Code to run. Of a block that failed, only the imports are run."""

    code: str
    imports_only: bool = False


class Reply(NamedTuple):
    """A worker's answer. It is plain text, since nothing from a worker may be unmarshalled."""

    ok: bool
    text: str = ""
    grown_mb: int = 0

    def encode(self) -> bytes:
        """The reply as it is sent."""
        text = self.text.encode(errors="replace").replace(END, b"?")
        return b"%d %d %b%b" % (self.ok, self.grown_mb, text, END)

    @classmethod
    def decode(cls, data: bytes) -> Self | None:
        """The reply, or None if this is not one."""
        try:
            ok, grown_mb, text = data.removesuffix(END).split(b" ", 2)
            return cls(bool(int(ok)), text.decode(errors="replace"), max(0, int(grown_mb)))
        except ValueError:
            return None


def encode(*values: str | float) -> bytes:
    """A message for a worker."""
    body = marshal.dumps(values)
    return _LENGTH.pack(len(body)) + body


def receive(descriptor: int) -> tuple[Any, ...]:
    """The values of the next message. Raises EOFError when the harness has gone."""
    (length,) = _LENGTH.unpack(_read_exactly(descriptor, _LENGTH.size))
    return tuple(marshal.loads(_read_exactly(descriptor, length)))


def _read_exactly(descriptor: int, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (chunk := os.read(descriptor, size - len(data))):
            raise EOFError
        data += chunk
    return data
