"""Linux calls that the standard library does not wrap."""

import ctypes
import functools
import os


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(None, use_errno=True)
    library.syscall.restype = ctypes.c_long
    return library


def call(function: str, *arguments: int | bytes | ctypes.Array[ctypes.c_char] | None) -> int:
    """Call a C function, with bytes passed as pointers. Raises OSError if it fails."""
    # Variadic functions read whole words, and ctypes would pass a Python int as half of one.
    words = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(_library(), function)(*words)
    if result == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{function}({arguments[0]!r}): {os.strerror(number)}")
    return result
