"""Reading text as people save it, and finding the files that ship with the package."""

import codecs
import os
from pathlib import Path

from mathchat.errors import InputError

MEGABYTE = 1024 * 1024
_PACKAGE = Path(__file__).parent
# UTF-32's mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path, *, max_megabytes: int) -> str:
    """A file's text with plain newlines, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    limit = max_megabytes * MEGABYTE
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            # A pipe or a device has no size, so the read is bounded too.
            data = file.read(limit + 1) if size <= limit else b""
    except OSError as error:
        raise InputError(f"{path}: can't read it ({error.strerror}). Check the path.") from None
    if max(size, len(data)) > limit:
        raise InputError(f"{path}: the file is over the limit of {max_megabytes} MB.")
    return decode(data, str(path))


def decode(data: bytes, source: str) -> str:
    """`data` as text with plain newlines. `source` names it in errors."""
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}, line {line}: unreadable bytes. Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{source}: this is not a text file. Save it as UTF-8 text.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:200]
    if head.count(0) > len(head) // 4:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    # Valid multi-byte text means UTF-8, so a stray byte in it is damage, not another encoding.
    if data.isascii() or not data.decode("utf-8", "ignore").isascii():
        return "utf-8"
    return "cp1252"


def bundled(folder: str) -> Path:
    """The shipped `prompts` or `configs`: inside the package in a wheel, beside it in a clone."""
    inside = _PACKAGE / "bundled" / folder
    return inside if inside.is_dir() else _PACKAGE.parent / folder


def cache_folder() -> Path:
    """Where MathChat keeps what it can make again."""
    root = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(root) / "mathchat"
