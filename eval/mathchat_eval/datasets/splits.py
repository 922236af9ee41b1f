"""Telling a split from the names of files and problems, and choosing one."""

import re
from collections.abc import Collection
from pathlib import PurePath

from mathchat.errors import InputError

TEST = "test"
TRAIN = "train"
_SPELLINGS = {
    "test": TEST,
    "testing": TEST,
    "train": TRAIN,
    "training": TRAIN,
    "validation": "validation",
    "valid": "validation",
    "val": "validation",
    "dev": "validation",
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ID_PREFIX = re.compile(r"([A-Za-z]+)[/\\_-]")


def split_name(text: str) -> str:
    """The usual name of a split, such as `validation` for `dev`."""
    return _SPELLINGS.get(text.lower(), text)


def is_split(name: str) -> bool:
    """Whether `name` is all the name of a usual split."""
    return name.lower() in _SPELLINGS


def split_of_path(path: PurePath) -> str | None:
    """The split that a word of the file's name tells, or else the name of a folder above it."""
    words = {split_name(word) for word in _WORD.findall(path.stem) if is_split(word)}
    if words:
        return TEST if TEST in words else min(words)
    return next((split_name(name) for name in path.parts[::-1] if is_split(name)), None)


def split_of_id(problem_id: str) -> str | None:
    """The split that an id such as `test/algebra/1.json` begins with."""
    match = _ID_PREFIX.match(problem_id)
    return split_name(match[1]) if match and is_split(match[1]) else None


def as_training(name: str) -> str:
    """A test file's name, turned into that of its training file."""
    return _WORD.sub(lambda word: TRAIN if is_split(word[0]) else word[0], name)


def choose_split(wanted: str | None, present: Collection[str], source: str) -> str:
    """Of the splits `present`, the `wanted` one: by default the test split, or the only one."""
    if wanted in present:
        return str(wanted)
    for split in present:
        if split_name(split) == split_name(wanted or TEST) or (not wanted and len(present) == 1):
            return split
    raise MissingSplitError(
        f"{source} has no split '{wanted or TEST}'. Set 'split' to one of: "
        f"{', '.join(sorted(present))}."
    )


class MissingSplitError(InputError):
    """The data doesn't have the split that was asked for."""
