"""seccomp: which system calls a process may make. Whatever is not listed is refused."""

import ctypes
import errno
import os
import struct
import sys
from collections.abc import Iterable, Iterator

from . import libc
from .syscalls import HARMLESS, JUDGED

# The column in the tables of numbers, and the kernel's name for the architecture.
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
_ALLOW, _REFUSE, _UNKNOWN = 0x7FFF0000, 0x50000 | errno.EPERM, 0x50000 | errno.ENOSYS
_INSTRUCTION = struct.Struct("=HBBI")
_WORD = 0xFFFFFFFF
# Stands for the worker's process id in a filter that is compiled before the fork.
_OWN_PID = 0x7FFFFFFE

_CLONE_THREAD, _SIGKILL, _AF_UNIX, _SOCK_STREAM = 0x10000, 9, 1, 1
# F_DUPFD to F_SETLKW, and F_DUPFD_CLOEXEC. F_SETOWN is left out: it can signal another process.
_FCNTL_COMMANDS = (*range(8), 1030)
# TCGETS, TIOCGWINSZ, FIONBIO, FIONCLEX and FIOCLEX.
_IOCTL_COMMANDS = (0x5401, 0x5413, 0x5421, 0x5450, 0x5451)


def available() -> bool:
    """Whether the kernel takes filters, and this module knows the machine's system calls."""
    if sys.platform != "linux" or os.uname().machine not in _MACHINES or sys.maxsize < 2**32:
        return False
    try:
        libc.call("prctl", _PR_SET_SECCOMP, _MODE_FILTER, None, 0, 0)
    except OSError as error:
        return error.errno == errno.EFAULT  # It got as far as reading the absent filter.
    return False


def compile_filter() -> bytes:
    """The workers' filter, as a BPF program for `enforce`."""
    column, architecture = _MACHINES[os.uname().machine]
    program = _op(_LOAD, _ARCHITECTURE) + _op(_IF_EQUAL, architecture, 1) + _op(_RETURN, _REFUSE)
    program += _op(_LOAD, _NUMBER)
    for name, verdict in _verdicts().items():
        if (number := JUDGED[name][column]) is not None:
            program += _op(_IF_EQUAL, number, 0, len(verdict) // _INSTRUCTION.size) + verdict
    harmless = {number for row in HARMLESS.values() if (number := row[column]) is not None}
    return program + _search(list(_spans(harmless)))


def enforce(program: bytes) -> None:
    """Bind this process for good."""
    program = program.replace(_op(_IF_EQUAL, _OWN_PID, 1), _op(_IF_EQUAL, os.getpid(), 1))
    address = ctypes.c_void_p.from_buffer(ctypes.c_char_p(program)).value
    header = struct.pack("HP", len(program) // _INSTRUCTION.size, address)
    libc.call("prctl", _PR_SET_SECCOMP, _MODE_FILTER, header, 0, 0)


def _verdicts() -> dict[str, bytes]:
    allow = _op(_RETURN, _ALLOW)
    # Early versions of Landlock let a file that is opened for reading be truncated.
    modes = [os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_WRONLY | os.O_TRUNC, os.O_RDWR | os.O_TRUNC]
    mode_bits = os.O_ACCMODE | os.O_TRUNC
    return {
        "open": _require(1, modes, mode_bits) + allow,
        "openat": _require(2, modes, mode_bits) + allow,
        "fcntl": _require(1, _FCNTL_COMMANDS) + allow,
        "ioctl": _require(1, _IOCTL_COMMANDS) + allow,
        "clone": _require(0, [_CLONE_THREAD], _CLONE_THREAD) + allow,
        # Its flags are out of a filter's sight. Told that it is unknown, libc falls back to clone.
        "clone3": _op(_RETURN, _UNKNOWN),
        # Never SIGKILL, so that a worker which dies of it is known to be killed from outside.
        "kill": _require(0, [_OWN_PID]) + _forbid(1, _SIGKILL) + allow,
        "tgkill": _require(0, [_OWN_PID]) + _forbid(2, _SIGKILL) + allow,
        "prlimit64": _require(0, [0]) + allow,
        # asyncio needs a connected pair, which can reach nothing else.
        "socketpair": _require(0, [_AF_UNIX]) + _require(1, [_SOCK_STREAM], 0xF) + allow,
    }


def _op(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return _INSTRUCTION.pack(code, skip_if_true, skip_if_false, value)


def _require(argument: int, values: Iterable[int], mask: int = _WORD) -> bytes:
    """Refuse the call unless the argument, masked, is one of the values."""
    tests = [_op(_IF_EQUAL, value, skip) for skip, value in enumerate(values, start=1)]
    load = _op(_LOAD, _ARGUMENTS + 8 * argument) + _op(_AND, mask)
    return load + b"".join(reversed(tests)) + _op(_RETURN, _REFUSE)


def _forbid(argument: int, value: int) -> bytes:
    """Refuse the call if the argument is the value."""
    load = _op(_LOAD, _ARGUMENTS + 8 * argument)
    return load + _op(_IF_EQUAL, value, 0, 1) + _op(_RETURN, _REFUSE)


def _spans(allowed: set[int]) -> Iterator[tuple[int, int]]:
    """The first number and the verdict of each run of calls that share a verdict."""
    for number in range(max(allowed) + 2):
        if number == 0 or (number in allowed) != (number - 1 in allowed):
            yield number, _ALLOW if number in allowed else _REFUSE


def _search(spans: list[tuple[int, int]]) -> bytes:
    """A binary search. The kernel tries every call number on a new filter, so depth costs time."""
    if len(spans) == 1:
        return _op(_RETURN, spans[0][1])
    middle = len(spans) // 2
    below, above = _search(spans[:middle]), _search(spans[middle:])
    return _op(_IF_AT_LEAST, spans[middle][0], len(below) // _INSTRUCTION.size) + below + above
