"""Storing the replies in some files as a run."""

import hashlib
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from mathchat.answers import GRADER_VERSION
from mathchat.errors import InputError
from mathchat.serial import digest
from mathchat.version import __version__
from mathchat_eval.datasets.loading import fingerprint
from mathchat_eval.datasets.replies import Found
from mathchat_eval.datasets.rows import Findings, listed
from mathchat_eval.importers.inspect_logs import read_inspect, retries_of
from mathchat_eval.importers.logs import File, ImportOptions, Log
from mathchat_eval.importers.table_logs import read_log
from mathchat_eval.records import DataInfo, Key, Manifest, PlanCell, Problem, Record, label_for
from mathchat_eval.scoring.verdicts import score, without_cut_thought
from mathchat_eval.store import Store, is_run
from mathchat_eval.store.database import FILE_NAME
from mathchat_eval.store.lock import locked

_BATCH = 500
_DRAFT = ".import-draft"
_IN_A_FOLDER = (
    *("*.eval", "????-??-??T*.json", "samples_*.jsonl", "details_*.parquet"),
    *("output.jsonl", "output-rs*.jsonl", "*_seed*_s*_e*.jsonl"),
)
_SHOWN_SETTINGS = ("temperature", "top_p", "max_tokens", "max_gen_toks", "few_shot")

Cell = tuple[str, str, str]
"""A data set, a model and a method."""


class Imported(NamedTuple):
    """A file that was read, with its format and its number of attempts."""

    path: Path
    kind: str
    attempts: int


def import_files(
    paths: Sequence[Path],
    out: Path,
    options: ImportOptions,
    progress: Callable[[int], None] | None = None,
) -> list[Imported]:
    """Make a run in `out` of the replies in `paths`, whole or not at all.

    `progress` is told now and then how many attempts have been graded.
    """
    made = [folder for folder in (out, *out.parents) if not folder.exists()]
    with locked(out):
        if is_run(out):
            raise InputError(
                f"{out} already holds a run, and is left as it is. Name another --out."
            )
        try:
            _clear_drafts(out)
            # A file that is named twice counts once.
            files = {file.resolve(): file for path in paths for file in _files_at(path)}
            with Store(out / _DRAFT) as store, store.transaction():
                builder = _Builder(store, options, progress)
                builder.add(list(files.values()))
                builder.finish(out.resolve().name)
            (out / _DRAFT / FILE_NAME).rename(out / FILE_NAME)
        finally:
            _clear_drafts(out)
            if made and not is_run(out):
                _unmake(made)
    return builder.imported


def _clear_drafts(out: Path) -> None:
    """With the lock held, any draft is a killed import's. A folder with other files is not one."""
    for draft in out.glob(".import-*/"):
        if all(file.name.startswith((FILE_NAME, ".lock")) for file in draft.iterdir()):
            shutil.rmtree(draft, ignore_errors=True)


def _unmake(folders: list[Path]) -> None:
    """Remove the folders that a failed import made, unless something has been put in them."""
    with suppress(OSError):
        if [file.name for file in folders[0].iterdir()] == [".lock"]:
            (folders[0] / ".lock").unlink()
        for folder in folders:
            folder.rmdir()


def _files_at(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path}: there is no such file. Check the path.")
    if not (files := sorted({file for name in _IN_A_FOLDER for file in path.rglob(name)})):
        raise InputError(f"{path}: no harness's logs are in this folder. Name the files.")
    return files


class _Builder:
    """Grades and stores replies as they come, and keeps only the problems and the counts."""

    def __init__(
        self, store: Store, options: ImportOptions, progress: Callable[[int], None] | None
    ) -> None:
        self.store, self.options, self.progress = store, options, progress
        self.findings = Findings(flags=True, skip_bad_rows=options.skip_bad_rows)
        self.imported: list[Imported] = []
        self.problems: dict[str, dict[tuple[str, str, int], Problem]] = {}
        self.ids: set[tuple[str, str]] = set()
        self.samples: dict[Cell, Counter[str]] = {}
        self.ways: dict[Cell, list[str]] = {}
        """The digests of the settings that replies have come with, in their order."""
        self.methods: dict[str, dict[str, Any]] = {}
        self.stated: dict[str, set[str]] = {"model": set(), "method": set()}
        self.contents: dict[tuple[str, str, str, bytes], Path] = {}

    def add(self, paths: list[Path]) -> None:
        """Store the replies in some files."""
        retries, done = retries_of(paths), 0
        for path in paths:
            file, tries = File(path, self.options, self.findings), retries.get(path)
            if tries and tries[0] != path:
                continue
            log = read_inspect(file, tries[1:]) if tries else read_log(file)
            if len(paths) > 1 and self._is_a_copy(path, log):
                continue
            records, before = self._records(path, log), done
            while batch := list(islice(records, _BATCH)):
                self.store.save_records(batch)
                done += len(batch)
                if self.progress:
                    self.progress(done)
            self.findings.refuse_bad_rows()
            if done == before:
                raise InputError(
                    f"{path}: it has no usable reply. {listed(self.findings.bad_rows)}"
                )
            self.imported.append(Imported(path, log.kind, done - before))

    def _records(self, path: Path, log: Log) -> Iterator[Record]:
        cells: dict[Cell, Cell] = {}
        namesakes: dict[tuple[str, str, str], list[str]] = {}
        for found in log.replies:
            labels, problem, copy = (found.dataset, found.model, found.method), found.problem, 0
            if labels not in cells:
                cells[labels] = self._cell(found, log, path)
                self.samples.setdefault(cells[labels], Counter())
            dataset, model, method = cell = cells[labels]
            if log.own_ids:  # A data set may hold one problem twice, under two ids.
                ids = namesakes.setdefault((dataset, problem.text, problem.gold), [])
                ids += [problem.id] * (problem.id not in ids)
                copy = ids.index(problem.id)
            problem, samples = self._enrol(dataset, problem, copy), self.samples[cell]
            key = Key(model, method, problem.id, samples[problem.id], dataset)
            samples[problem.id] += 1
            record = score(key, without_cut_thought(found.attempt), problem)
            yield record if found.claimed is None else replace(record, claimed=found.claimed)

    def _is_a_copy(self, path: Path, log: Log) -> bool:
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").digest()
        key = self.options.model or log.model, log.method, log.dataset, content
        if (first := self.contents.setdefault(key, path)) != path:
            self.findings.remark(f"{path.name} is a copy of {first.name}, and counts once.")
        return first != path

    def _cell(self, found: Found, log: Log, path: Path) -> Cell:
        options = self.options
        for what, stated in self.stated.items():
            stated.update(filter(None, [getattr(found, what)]))
            if getattr(options, what) and len(stated) > 1:
                raise InputError(
                    f"--{what} would pool the replies of {listed(sorted(stated))} under one name. "
                    "Leave it out, or import each on its own."
                )
        unnamed = next(iter(self.problems), label_for(path.name))
        dataset = options.dataset or found.dataset or log.dataset or unnamed
        model = options.model or found.model or log.model or "unknown model"
        method = options.method or found.method or log.method or "imported"
        ways, way = self.ways.setdefault((dataset, model, method), []), digest(log.settings)
        ways += [way] * (way not in ways)
        if (number := ways.index(way) + 1) > 1 and not options.method:
            method = f"{method} #{number}"
            self.findings.remark(f"{path.name} was made with other settings, so it is '{method}'.")
        shown = {key: log.settings[key] for key in _SHOWN_SETTINGS if key in log.settings}
        self.methods.setdefault(method, {"kind": "imported", "format": log.kind} | shown)
        self.problems.setdefault(dataset, {})
        return dataset, model, method

    def _enrol(self, dataset: str, problem: Problem, copy: int) -> Problem:
        known, content = self.problems[dataset], (problem.text, problem.gold, copy)
        if content not in known:
            name = problem.id
            if (dataset, name) in self.ids:
                name = f"{name}#{len(known) + 1}"
            self.ids.add((dataset, name))
            tolerance = self.options.tolerance or None
            known[content] = replace(problem, id=name, dataset=dataset, tolerance=tolerance)
        return known[content]

    def finish(self, name: str) -> None:
        """Store the plan, which is just what was read."""
        cells = [
            PlanCell(*cell, len(self.problems[cell[0]]), max(samples.values()), "imported")
            for cell, samples in self.samples.items()
        ]
        problems = [problem for known in self.problems.values() for problem in known.values()]
        self.store.save_plan(self._manifest(name, cells), problems, cells)

    def _gaps(self, label: str) -> Iterator[str]:
        """Signs that the files lack some of one data set's replies."""
        for (dataset, model, method), samples in self.samples.items():
            if dataset != label:
                continue
            if (fewest := min(samples.values())) < (most := max(samples.values())):
                yield (
                    f"{model} / {method} has from {fewest} to {most} replies for a problem. "
                    "Some may be missing from the files."
                )
            if len(samples) < (size := len(self.problems[dataset])):
                yield (
                    f"{model} / {method} has replies to only {len(samples):,} of the {size:,} "
                    "problems, and its accuracy is over those."
                )

    def _manifest(self, name: str, cells: list[PlanCell]) -> Manifest:
        datasets = {
            label: DataInfo(
                f"{label} (imported)",
                fingerprint(list(known.values())),
                warnings=(*self.findings.warnings, *self._gaps(label)),
            )
            for label, known in self.problems.items()
        }
        files = self.imported
        notes = self.findings.notes(None)
        for folder in {f"{path.parent}{os.sep}" for path, _, _ in files if path.parent.name}:
            notes = tuple(note.replace(folder, "") for note in notes)
        return Manifest(
            name=name,
            data=next(iter(datasets.values())),
            datasets=datasets,
            models={cell.model: {"name": cell.model} for cell in cells},
            methods=self.methods,
            samples=max(cell.samples for cell in cells),
            seed=0,
            config={"imported": [{"file": path.name, "format": kind} for path, kind, _ in files]},
            versions={"mathchat": __version__, "grader": GRADER_VERSION},
            confinement="none",
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            notes=notes,
        )
