"""Landlock: which files a process may open. See landlock(7)."""

import os
import stat
import struct
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

from . import libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1

_WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_MOVE, _TRUNCATE = 1 << 13, 1 << 14
_ON_FILES = _READ_FILE | _WRITE_FILE | _TRUNCATE

READ = _READ_FILE | _READ_DIR
READ_WRITE = READ | _ON_FILES | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _MOVE


def version() -> int:
    """The kernel's Landlock ABI version, or 0 if it has none."""
    if sys.platform != "linux":
        return 0
    try:
        return libc.call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


class Ruleset:
    """Denies all that this version of Landlock can deny, except what is allowed by name."""

    def __init__(self, abi: int) -> None:
        rights = {1: 13, 2: 14, 3: 15, 4: 15}.get(abi, 16)
        self._handled = (1 << rights) - 1
        tcp = 0b11 if abi >= 4 else 0
        signals_and_abstract_sockets = 0b11 if abi >= 6 else 0
        handled = struct.pack("=QQQ", self._handled, tcp, signals_and_abstract_sockets)
        self._descriptor = libc.call("syscall", _CREATE_RULESET, handled, len(handled), 0)

    def allow(self, path: str, access: int) -> None:
        """Allow access to a file, or to everything beneath a folder. Links are not followed."""
        descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        try:
            if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
                access &= _ON_FILES
            rule = struct.pack("=Qi", access & self._handled, descriptor)
            libc.call("syscall", _ADD_RULE, self._descriptor, _PATH_BENEATH, rule, 0)
        finally:
            os.close(descriptor)

    def enforce(self) -> None:
        """Bind this process for good, on top of any ruleset that binds it already."""
        libc.call("syscall", _RESTRICT_SELF, self._descriptor, 0)


def reading_around(path: Path, hidden: Collection[Path]) -> Iterator[tuple[str, int]]:
    """Rules that allow reading beneath `path`, less the files of the hidden paths.

    Landlock can only allow, so a folder with something hidden in it is allowed entry by entry.
    It stays listable, as imports need.
    """
    if path in hidden:
        return
    if not any(path in secret.parents for secret in hidden):
        yield str(path), READ
    elif path.is_dir():
        yield str(path), _READ_DIR
        for entry in path.iterdir():
            yield from reading_around(entry, hidden)
