"""Everything that confines a worker: prepared once in the server, applied after each fork."""

import ctypes
import os
import resource
import signal
import struct
import sys
from pathlib import Path

from . import landlock, libc, seccomp
from .protocol import Settings

_FILE_MB = 64
_OPEN_FILES = 64
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_CAPABILITIES_HEADER = struct.pack("=Ii", 0x20080522, 0)
_CAP_DAC_READ_SEARCH = 1 << 2


class Guards:
    """The guards that the settings name. If one of them can't be applied, `apply` raises."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._server = os.getpid()
        self._filter = seccomp.compile_filter() if settings.seccomp else None
        self._hiding = _hiding_ruleset(settings) if settings.landlock else None
        self._capabilities = _kept_capabilities() if sys.platform == "linux" else b""

    def apply(self, scratch: str, memory_mb: int) -> None:
        """Confine this process, which must have a single thread."""
        _lower(resource.RLIMIT_FSIZE, _FILE_MB << 20)
        _lower(resource.RLIMIT_CORE, 1)  # Unlike 0, this stops dumps to a crash reporter too.
        if sys.platform == "linux":
            self._apply_linux(scratch, memory_mb)
        _lower(resource.RLIMIT_NOFILE, _OPEN_FILES)

    def _apply_linux(self, scratch: str, memory_mb: int) -> None:
        _lower(resource.RLIMIT_AS, _address_space() + (memory_mb << 20))
        libc.call("capset", _CAPABILITIES_HEADER, self._capabilities)
        libc.call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        libc.call("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        if os.getppid() != self._server:
            os._exit(1)
        if self._settings.landlock:
            rules = [(path, landlock.READ) for path in self._settings.readable]
            _ruleset(self._settings, rules, scratch).enforce()
        if self._hiding:
            self._hiding.enforce()
        if self._filter:
            seccomp.enforce(self._filter)


def _hiding_ruleset(settings: Settings) -> landlock.Ruleset | None:
    """A second layer that leaves out the hidden paths, if any lies among the readable ones.

    It can take a rule for every installed package, which is too slow to repeat for each worker.
    """
    hidden = {Path(path) for path in settings.hidden}
    readable = [Path(path) for path in settings.readable]
    if not any(secret.is_relative_to(path) for secret in hidden for path in readable):
        return None
    rules = [rule for path in readable for rule in landlock.reading_around(path, hidden)]
    return _ruleset(settings, rules, settings.scratch_root)


def _ruleset(settings: Settings, rules: list[tuple[str, int]], writable: str) -> landlock.Ruleset:
    ruleset = landlock.Ruleset(settings.landlock)
    for path, access in rules:
        ruleset.allow(path, access)
    ruleset.allow(writable, landlock.READ_WRITE)
    ruleset.allow(os.devnull, landlock.READ_WRITE)
    return ruleset


def _kept_capabilities() -> bytes:
    """Root keeps only the right to read past file modes, as its libraries may be another user's."""
    held = ctypes.create_string_buffer(24)
    libc.call("capget", _CAPABILITIES_HEADER, held)
    kept = struct.unpack_from("=I", held)[0] & _CAP_DAC_READ_SEARCH
    return struct.pack("=6I", kept, kept, 0, 0, 0, 0)


def _address_space() -> int:
    descriptor = os.open("/proc/self/statm", os.O_RDONLY)
    try:
        return int(os.read(descriptor, 256).split()[0]) * resource.getpagesize()
    finally:
        os.close(descriptor)


def _lower(limit: int, value: int) -> None:
    _, hard = resource.getrlimit(limit)
    if hard != resource.RLIM_INFINITY:
        value = min(value, hard)
    resource.setrlimit(limit, (value, value))
