"""Scratch folders: one for each fork server, with one in it for each worker."""

import contextlib
import errno
import os
import shutil
from pathlib import Path

PREFIX = "mathchat-sandbox-"
# What an empty file or folder is taken to occupy, so that their number is bounded too.
_ENTRY_BYTES = 16_384


def claim(root: Path) -> None:
    """Create a server's folder, and hold a lock on it for as long as this process lives."""
    while True:
        root.mkdir(mode=0o700)
        # Another server may take the folder for abandoned in the moment before it is locked.
        with contextlib.suppress(FileNotFoundError):
            descriptor = _lock(root, wait=True)
            if root.exists():
                return
            os.close(descriptor)


def remove_abandoned(parent: Path) -> None:
    """Remove the folders of this user's servers that were killed before they could."""
    for folder in parent.glob(f"{PREFIX}{'[0-9a-f]' * 16}"):
        with contextlib.suppress(OSError):
            if folder.lstat().st_uid == os.getuid():
                descriptor = _lock(folder, wait=False)
                remove(folder)
                os.close(descriptor)


def remove(folder: Path) -> None:
    """Remove a folder, whatever a worker has made in it."""
    with contextlib.suppress(OSError, RecursionError):
        shutil.rmtree(folder)
    if folder.exists():  # Its folders are unreadable, or nested too deeply for rmtree.
        import subprocess

        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            with contextlib.suppress(OSError):
                subprocess.run([*command, folder], capture_output=True, check=False)


def exceeds(folder: Path, limit: int) -> bool:
    """Whether a folder takes more than `limit` bytes, or has a part that can't be measured."""
    total, pending = 0, [str(folder)]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    total += max(entry.stat(follow_symlinks=False).st_size, _ENTRY_BYTES)
                    if total > limit:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue  # The running block has just removed it.
        except OSError as error:
            return error.errno in (errno.EACCES, errno.ENAMETOOLONG)
    return False


def _lock(folder: Path, *, wait: bool) -> int:
    import fcntl  # Windows lacks it, and has to get as far as being told to use WSL.

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        # Where the file system has no locks, a server does without and no folder looks abandoned.
        if not wait:
            os.close(descriptor)
            raise
    return descriptor
