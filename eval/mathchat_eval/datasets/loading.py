"""From a `DatasetSpec` to problems."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from mathchat.errors import InputError
from mathchat.journal import digest
from mathchat_eval.datasets.cells import BadRowError, check_backslashes, cut_drawings
from mathchat_eval.datasets.entries import Entry, read_entries, without_repeats
from mathchat_eval.datasets.findings import Findings, listed
from mathchat_eval.datasets.golds import check_gold, doubt_about, read_gold
from mathchat_eval.datasets.hub import hub_tables
from mathchat_eval.datasets.local import local_path, local_tables
from mathchat_eval.datasets.presets import PRESETS, SAMPLE, preset_for
from mathchat_eval.datasets.selection import filtered, sampled, with_one_spelling
from mathchat_eval.datasets.spec import DatasetSpec
from mathchat_eval.datasets.splits import TEST, choose_split, is_split, split_name, split_of_id
from mathchat_eval.records import DataInfo, Problem

# The wordings of the two problems in MATH's training split whose boxes are empty. They mark a
# local copy of it, in any format.
_MATH_EMPTY_BOXES = frozenset({"79595ba3b4cfcfe2", "81a7fe8e017d681c"})


@dataclass(frozen=True)
class Dataset:
    """The chosen problems, in an order in which any first few are a fair sample."""

    problems: list[Problem]
    info: DataInfo
    paths: tuple[Path, ...] = ()
    """The local files or folders that hold the golds."""


def load_dataset(spec: DatasetSpec, seed: int) -> Dataset:
    """The problems that `spec` names. Raises `InputError` where they can't all be trusted."""
    findings = Findings()
    entries = load_entries(spec, findings)
    usable: dict[Entry, Problem] = {}
    for entry in filtered(entries, spec, findings):
        try:
            if not findings.published:
                check_backslashes(entry.text, entry.answer or entry.solution)
            problem = as_problem(entry, keep_drawings=spec.keep_drawings)
            check_gold(problem.gold, entry)
            usable[entry] = problem
        except BadRowError as fault:
            findings.bad_problem(entry.place, str(fault))
    if not spec.skip_bad_rows:
        findings.refuse_bad_rows()
    if not usable:
        raise InputError(f"{spec.source}: no usable problem. {listed(findings.bad_rows, ' ')}")
    chosen = {entry: usable[entry] for entry in sampled(list(usable), spec, seed)}
    root = local_path(spec.source)
    info = _describe(chosen, spec, root, findings)
    return Dataset(list(chosen.values()), info, (root,) if root else ())


def load_entries(spec: DatasetSpec, findings: Findings) -> list[Entry]:
    """All the entries of the chosen split, before any filter."""
    if preset := preset_for(spec.source):
        tables = hub_tables(preset, spec, findings)
    else:
        tables = local_tables(local_path(spec.source) or Path(), spec, findings)
    entries = [entry for table in tables for entry in read_entries(table, spec.columns, findings)]
    if not entries:
        findings.refuse_bad_rows()
        raise InputError(f"{spec.source}: there are no problems in it. Check the file.")
    is_math = any(entry.wording in _MATH_EMPTY_BOXES for entry in entries)
    findings.published = is_math or preset in PRESETS.values()
    return with_one_spelling(without_repeats(_of_one_split(entries, spec, findings), findings))


def as_problem(entry: Entry, *, keep_drawings: bool) -> Problem:
    """The entry with its gold. Raises `BadRowError` where it has none."""
    text = entry.text if keep_drawings else cut_drawings(entry.text)
    if not text:
        raise BadRowError("the problem is only a drawing. Set 'keep_drawings: true' to use it.")
    gold, solution = read_gold(entry)
    return Problem(entry.id, text, gold, entry.subject, entry.level, solution, text != entry.text)


def split_of(entry: Entry) -> str | None:
    """The entry's split. Its id is believed first, because files get renamed and mixed."""
    return split_of_id(entry.id) or entry.split


def _of_one_split(entries: list[Entry], spec: DatasetSpec, findings: Findings) -> list[Entry]:
    """Where one file mixes splits, the chosen one. Ids alone part them only if one is asked for."""
    named = [entry.split for entry in entries]
    if len(set(named)) == 1 and spec.split:
        named = [split_of(entry) for entry in entries]
    present = {split for split in named if split}
    if len(present) < 2:
        return entries
    chosen = choose_split(spec.split, present, spec.source)
    others = len(entries) - named.count(chosen)
    findings.remark(f"Only the split '{chosen}' was read, and not the {others:,} other rows.")
    return [entry for entry, split in zip(entries, named, strict=True) if split == chosen]


def _describe(
    chosen: dict[Entry, Problem], spec: DatasetSpec, root: Path | None, findings: Findings
) -> DataInfo:
    _note_doubts(chosen, findings)
    split = _told_split(list(chosen), spec, findings)
    is_sample = root is not None and local_path(SAMPLE) in (root, root.parent)
    return DataInfo(
        source=_public_name(spec.source, root),
        fingerprint=digest(sorted((it.id, it.text, it.gold) for it in chosen.values())),
        split=split,
        model_written=is_sample,
        notes=findings.notes(root),
    )


def _public_name(source: str, root: Path | None) -> str:
    """A name for reports. A slash tells a folder called `math` from the bundled name."""
    if root is None or source == SAMPLE:
        return source
    return f"{root.name}/" if root.is_dir() else root.name


def _note_doubts(chosen: dict[Entry, Problem], findings: Findings) -> None:
    have_levels = any(entry.level is not None for entry in chosen)
    have_subjects = any(entry.subject for entry in chosen)
    first_with: dict[str, Entry] = {}
    for entry, problem in chosen.items():
        if doubt := doubt_about(problem.gold, entry):
            findings.doubt(doubt, entry.place)
        if (first := first_with.setdefault(entry.wording, entry)) is not entry:
            findings.doubt("The same problem under two ids", f"{first.id} and {entry.id}")
        if have_levels and entry.level is None:
            findings.doubt("With no level", entry.place)
        if have_subjects and not entry.subject:
            findings.doubt("With no subject", entry.place)


def _told_split(entries: list[Entry], spec: DatasetSpec, findings: Findings) -> str | None:
    """`test` if any problem is known to be a test problem, so that none is trained on."""
    asked = spec.split and split_name(spec.split)
    counts = Counter(filter(None, map(split_of, entries)))
    if len(counts) > 1:
        mix = listed(f"{count:,} from {name}" for name, count in sorted(counts.items()))
        findings.remark(f"By their ids, the problems mix splits: {mix}.")
    is_test = TEST in counts or any(entry.split == TEST for entry in entries)
    told = TEST if is_test else max(sorted(counts), key=counts.__getitem__, default=asked)
    if asked and told != asked and is_split(asked):
        findings.remark(f"The split '{asked}' was asked for, but this data is the split '{told}'.")
    return told
