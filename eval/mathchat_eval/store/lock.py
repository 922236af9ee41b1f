"""One writer to a folder."""

import errno
import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mathchat.errors import InputError


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Create `folder` and hold it. The system frees the lock when the process ends, however."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        handle = (folder / ".lock").open("a")
    except OSError as error:
        advice = "Free some space" if error.errno == errno.ENOSPC else "Choose another folder"
        raise InputError(f"{folder}: can't write here ({error.strerror}). {advice}.") from None
    with handle:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"{folder} is in use: another MathChat process is already running in it. "
                "Wait for that to end, or choose another folder with --out."
            ) from None
        except OSError as error:
            raise InputError(
                f"{folder}: this file system can't lock files ({error.strerror}). "
                "Choose a folder on a local disk with --out."
            ) from None
        yield
