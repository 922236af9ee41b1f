"""Which files a report wrote, and from what state of the store, which it must not outlive."""

import re
import shutil
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from mathchat.errors import MathChatError
from mathchat.files import write_whole
from mathchat.serial import decode, encode
from mathchat_eval.store.database import read_state

REPORT_FOLDER = "report"
TRANSCRIPTS_FOLDER = "transcripts"
_STAMP = ".stamp.json"
_TITLE = " · MathChat report</title>"
_USUAL = re.compile(
    r"index\.html|summary\.json|report\.md|table\.tex|results\.csv|transcripts/\d+\.js"
    r"|(set\d+-)?((config|router)(-\d+)?\.yaml|prompt\.diff)"
)
_FIGURE = re.compile(r"\]\((figures/[\w-]+)\.svg\)")


@dataclass
class Stamp:
    """What a report was written from, and its files. Only a run's own report has a `state`."""

    state: str = ""
    inputs: str = ""
    """A digest of all else that it depends on."""
    typeset: bool = False
    opening: str = ""
    """Its first screen, as JSON."""
    files: list[tuple[str, int]] = field(default_factory=list)
    """Each one's path in the folder, and its checksum."""

    def save(self, report: Path) -> None:
        """Keep it with the report."""
        with write_whole(report / _STAMP) as file:
            file.write(encode(self).encode())

    def own_files(self, report: Path) -> Iterator[str]:
        """Those that are as they were written. One that was edited has become the user's."""
        for name, written in self.files:
            # A stamp may have come with someone else's folder.
            is_inside = not Path(name).is_absolute() and ".." not in Path(name).parts
            if is_inside and 0 <= written == checksum(report / name):
                yield name

    def is_whole(self, report: Path) -> bool:
        """Whether all its files are as they were written."""
        return len(list(self.own_files(report))) == len(self.files)

    def remove(self, report: Path, names: Iterable[str]) -> None:
        """Remove these files, and any folder that this leaves empty."""
        for name in names:
            with suppress(OSError):
                (report / name).unlink()
                if (report / name).parent != report:
                    (report / name).parent.rmdir()


def checksum(path: Path) -> int:
    """Of a file's content, or -1 if it can't be read."""
    total = 0
    try:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                total = zlib.crc32(block, total)
    except OSError:
        return -1
    return total


def read_stamp(report: Path) -> Stamp:
    """A folder's stamp, which lists no files where there is none that can be read."""
    with suppress(OSError, ValueError):
        return decode(Stamp, (report / _STAMP).read_text(encoding="utf-8"))
    return Stamp()


def claim(report: Path) -> Stamp:
    """The stamp of a folder that is meant for a report, and whose files are about to be replaced.

    A report that has lost its stamp is given one, for the files that reports usually have. Nothing
    shows whether those were edited, so a copy of the folder is kept beside it.
    """
    stamp = read_stamp(report)
    if stamp.files or not ((report / _STAMP).exists() or _TITLE in _text(report / "index.html")):
        return stamp
    stems = _FIGURE.findall(_text(report / "report.md"))
    figures = [f"{stem}.{kind}" for stem in stems for kind in ("svg", "pdf")]
    found = (str(path.relative_to(report)) for path in report.rglob("*"))
    names = [name for name in found if _USUAL.fullmatch(name) or name in figures]
    stamp = Stamp(files=[(name, checksum(report / name)) for name in names])
    if names:
        copies = (report.with_name(f"{report.name}-earlier{n or ''}") for n in count())
        copy = next(copy for copy in copies if not copy.exists())
        shutil.copytree(report, copy, symlinks=True, ignore=shutil.ignore_patterns(".*"))
        stamp.save(report)
    return stamp


def _text(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.is_file() else ""


def is_report_stale(folder: Path, store: sqlite3.Connection) -> bool:
    """Whether a run has a report, and its store is other than the report found it."""
    if not (report := folder / REPORT_FOLDER).is_dir():
        return False
    state = read_stamp(report).state
    return not state or state != read_state(store)


def withdraw_report(folder: Path) -> None:
    """Remove all that a run's report says of it, and nothing that the report didn't write."""
    report = folder / REPORT_FOLDER
    # A folder that can't be written must not stop the run. The next report says what is wrong.
    with suppress(OSError, MathChatError):
        stamp = claim(report)
        # The YAML files stay, as a config may name the report's router table.
        own = [name for name in stamp.own_files(report) if not name.endswith(".yaml")]
        stamp.remove(report, own)
