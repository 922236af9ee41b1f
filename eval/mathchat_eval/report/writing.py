"""Writes a report's folder. What is slow to import waits until there is a report to make."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from itertools import count
from pathlib import Path

import mathchat
from mathchat.errors import InputError
from mathchat.serial import decode, digest, encode
from mathchat.version import __version__
from mathchat_eval.report.document import Caveat, Document, Opening
from mathchat_eval.store import Run, is_run, open_run
from mathchat_eval.store.freshness import REPORT_FOLDER, Stamp, checksum, claim, read_stamp
from mathchat_eval.store.lock import is_locked, locked

_INDEX, _SUMMARY = "index.html", "summary.json"
_DRAFT = ".report-draft"
_SOURCES = (".py", ".js", ".css", ".jinja")
_LONGEST_NAME = 60

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Report:
    """A report's first screen, and the text of its summary.json."""

    opening: Opening
    summary: str

    @property
    def finding(self) -> str:
        """The headline and what qualifies it."""
        return str(self.opening.finding)

    @property
    def caveats(self) -> Sequence[Caveat]:
        """The warnings, and then the notes."""
        return self.opening.caveats

    def _repr_html_(self) -> str:
        from mathchat_eval.report.render.formats import to_notebook

        return to_notebook(self.opening)


@dataclass(frozen=True)
class Written(Report):
    """A report on disk. `renamed` has its files that left their usual names to the user's."""

    index: Path
    renamed: dict[str, str] = field(default_factory=dict)


def read_report(runs: Sequence[Path | Run]) -> Report:
    """What a report would say. Nothing is drawn or written."""
    from mathchat_eval.report.analysis.ranking import Ranking
    from mathchat_eval.report.analysis.study import read_study
    from mathchat_eval.report.outline import compose

    return _report(*compose(Ranking(read_study(_open_runs(runs)))))


def write_report(
    runs: Sequence[Path | Run],
    *,
    out: Path | None = None,
    text: bool = True,
    typeset: bool = False,
    progress: Progress | None = None,
) -> Written:
    """Write the report on these runs in `out`, or else in a folder of its own in the first.

    Without `text` it holds no problem, gold, answer or transcript. With `typeset`, even a large
    report has all its transcripts typeset. `progress` is told of the attempts read, and of all.
    A run's own report is left as it is if nothing has changed since it was written.
    """
    opened = _open_runs(runs)
    own = opened[0].folder / REPORT_FOLDER
    target = Path(out) if out else own.with_name(_folder_name(opened, text))
    is_own = len(opened) == 1 and text and target.resolve() == own.resolve()
    # Taken before the attempts are, so that a run which goes on leaves the report marked as behind.
    stamp = Stamp(opened[0].state(), _inputs(opened[0]), typeset) if is_own else Stamp()
    if is_own and (written := _if_fresh(target, stamp)):
        return written
    with _drafting(target) as draft:
        report = _draft(opened, draft, text, typeset, progress)
        stamp.opening = encode(report.opening) if is_own else ""
        renamed = _publish(draft, target, stamp, is_named=bool(out) and not is_own)
    return Written(report.opening, report.summary, target / renamed.get(_INDEX, _INDEX), renamed)


def write_document(document: Document, folder: Path, summary: Mapping[str, object]) -> Written:
    """Write a report that is on no run: its page, Markdown, figures and summary."""
    from mathchat_eval.report.render.formats import files_of

    text = _to_json(summary)
    with _drafting(folder) as draft:
        _save(draft, files_of(document, {}) | {_SUMMARY: text})
        renamed = _publish(draft, folder, Stamp(), is_named=False)
    return Written(document, text, folder / renamed.get(_INDEX, _INDEX), renamed)


def _open_runs(runs: Sequence[Path | Run]) -> list[Run]:
    """The runs in these folders. One that is named twice counts once."""
    if not runs:
        raise InputError("A report needs a run. Give the folder that 'mathchat run' wrote.")
    opened = (run if isinstance(run, Run) else open_run(Path(run)) for run in runs)
    return list({run.folder.resolve(): run for run in opened}.values())


def _folder_name(runs: Sequence[Run], text: bool) -> str:
    others = "".join(f"+{run.folder.resolve().name}" for run in runs[1:])
    if len(others) > _LONGEST_NAME:
        others = f"+{len(runs) - 1}-more-{digest(others)[:8]}"
    return REPORT_FOLDER + others + "-no-text" * (not text)


def _inputs(run: Run) -> str:
    """A digest of what a run's report depends on, apart from the store."""
    searches = list(map(checksum, sorted(run.folder.glob("*/result.json"))))
    return digest(_program(), run.scored, not run.complete and is_locked(run.folder), searches)


@cache
def _program() -> str:
    """A digest of the code that writes reports, since a checkout changes within a version."""
    package = Path(__file__).parents[1]
    folders = [package / name for name in ("report", "stats", "scoring")]
    folders.append(Path(mathchat.__file__).with_name("display"))
    paths = sorted(path for root in folders for path in root.rglob("*") if path.suffix in _SOURCES)
    return digest(__version__, list(map(checksum, paths)))


def _if_fresh(folder: Path, wanted: Stamp) -> Written | None:
    stamp = read_stamp(folder)
    is_same = (stamp.state, stamp.inputs) == (wanted.state, wanted.inputs)
    if is_same and stamp.typeset >= wanted.typeset and stamp.is_whole(folder):
        with suppress(ValueError):
            summary = (folder / _SUMMARY).read_text(encoding="utf-8")
            return Written(decode(Opening, stamp.opening), summary, folder / _INDEX)
    return None


def _draft(
    runs: Sequence[Run], folder: Path, text: bool, typeset: bool, progress: Progress | None
) -> Report:
    from mathchat_eval.report.analysis.ranking import Ranking
    from mathchat_eval.report.analysis.study import read_study
    from mathchat_eval.report.outline import compose
    from mathchat_eval.report.render.formats import files_of, to_csv, to_latex
    from mathchat_eval.report.render.transcripts import Transcripts
    from mathchat_eval.report.sections.accuracy import paper_table

    total = sum(run.scored for run in runs)
    transcripts = Transcripts(folder, total, text=text, typeset=typeset)
    study = read_study(runs, transcripts.add, text=text, progress=progress)
    transcripts.finish(study)
    ranking = Ranking(study)
    document, summary = compose(ranking)
    report = _report(document, summary)
    tables = {
        _SUMMARY: report.summary,
        "table.tex": to_latex(paper_table(ranking), document),
        "results.csv": to_csv(ranking),
    }
    _save(folder, files_of(document, transcripts.inline) | tables)
    return report


def _report(whole: Document, summary: Mapping[str, object]) -> Report:
    opening = Opening(whole.title, whole.facts, whole.finding, whole.caveats, table=whole.table)
    return Report(opening, _to_json(summary))


def _to_json(summary: Mapping[str, object]) -> str:
    return json.dumps(summary, default=asdict, allow_nan=False, indent=2) + "\n"


def _save(folder: Path, files: Mapping[str, bytes | Iterable[str]]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        pieces = [content] if isinstance(content, str | bytes) else content
        with (folder / name).open("wb") as file:
            for piece in pieces:
                file.write(piece if isinstance(piece, bytes) else piece.encode(errors="replace"))


@contextmanager
def _drafting(target: Path) -> Iterator[Path]:
    """An empty folder in `target`, which is locked meanwhile.

    That lock is not the run's, so a run that is going can be reported on. One report waits for
    another, but not for a sweep in the very folder that it was told to write in.
    """
    draft = target / _DRAFT
    try:
        with locked(target, wait=not is_run(target)):
            shutil.rmtree(draft, ignore_errors=True)  # A report that was killed left it.
            draft.mkdir()
            try:
                yield draft
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise InputError(
            f"{target}: can't write the report ({error.strerror}). Make room or allow writing "
            "there, then run 'mathchat report'. The run itself is unharmed."
        ) from None


def _publish(draft: Path, target: Path, stamp: Stamp, *, is_named: bool) -> dict[str, str]:
    """Move a whole draft into place. Only the last report's unchanged files make way for it.

    A folder that the user named may be meant for something else, unless it has a stamp.
    """
    old = read_stamp(target) if is_named else claim(target)
    ours = set(old.own_files(target))

    def is_taken(name: str) -> bool:
        return name not in ours and ((target / name).exists() or (target / name).is_symlink())

    names = sorted(str(path.relative_to(draft)) for path in draft.rglob("*") if path.is_file())
    renamed = {}
    for name in filter(is_taken, names):
        if is_named and not old.files:
            raise InputError(
                f"{target / name} is there, and may be yours. Name another folder, or remove it."
            )
        others = (f"{Path(name).with_suffix('')}.new{n or ''}{Path(name).suffix}" for n in count())
        renamed[name] = next(other for other in others if not is_taken(other))
    _relink(draft, renamed)
    stamp.files = [(renamed.get(name, name), checksum(draft / name)) for name in names]
    # If the moves are cut short, the next report must still know both sets as its own.
    Stamp(files=[*old.files, *stamp.files]).save(target)
    # The page goes last, so that all it needs is there.
    for name in sorted(names, key=lambda name: name == _INDEX):
        (target / name).parent.mkdir(exist_ok=True)
        (draft / name).replace(target / renamed.get(name, name))
    old.remove(target, ours - {name for name, _ in stamp.files})
    if renamed:  # It is then written each time, and says each time where its files went.
        stamp.state = ""
    stamp.save(target)
    return renamed


def _relink(draft: Path, renamed: Mapping[str, str]) -> None:
    """The report must not show the user's figure, which may be an old one, as its own."""
    for path in (draft / _INDEX, draft / "report.md") if renamed else ():
        text = path.read_text(encoding="utf-8")
        for name, instead in renamed.items():
            for link in ("]({})", '<a href="{}">'):
                text = text.replace(link.format(name), link.format(instead))
        path.write_text(text, encoding="utf-8")
