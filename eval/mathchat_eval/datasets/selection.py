"""Filters, and the seeded sample."""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import replace

from mathchat.errors import InputError, suggest
from mathchat.subjects import MATH_SUBJECTS, subject_key, subject_name
from mathchat_eval.datasets.entries import Entry
from mathchat_eval.datasets.findings import Findings, listed
from mathchat_eval.datasets.spec import DatasetSpec


def with_one_spelling(entries: list[Entry]) -> list[Entry]:
    """The entries with the same name for each subject, so that reports don't split it."""
    spellings = sorted({entry.subject for entry in entries}, reverse=True)
    names = {subject_key(name): name for name in spellings}
    name_for = {name: names[subject_key(name)] for name in spellings}
    return [
        it if name_for[it.subject] == it.subject else replace(it, subject=name_for[it.subject])
        for it in entries
    ]


def filtered(entries: list[Entry], spec: DatasetSpec, findings: Findings) -> list[Entry]:
    """The entries that the filters keep. A name that the data lacks is an error or a note."""
    subjects = {subject_key(name): name for name in {it.subject for it in entries} if name}
    ids = {entry.id for entry in entries}
    for name in (*spec.subjects, *spec.exclude_subjects):
        if subject_key(name) not in subjects and subject_name(name) not in MATH_SUBJECTS:
            advice = f" {suggest(name, map(str.lower, subjects.values()))}" if subjects else ""
            raise InputError(f"No problem has the subject '{name}'.{advice} {_contents(entries)}")
    for name in (*spec.ids, *spec.exclude_ids):
        if name not in ids:
            raise InputError(f"No problem has the id '{name}'. There are: {listed(sorted(ids))}.")
    wanted = {subjects.get(subject_key(name)) for name in spec.subjects}
    unwanted = {subjects.get(subject_key(name)) for name in spec.exclude_subjects}
    wanted_ids, unwanted_ids = set(spec.ids), set(spec.exclude_ids)
    kept = [
        entry
        for entry in entries
        if _passes(entry.level, spec.levels, ())
        and _passes(entry.subject, wanted, unwanted)
        and _passes(entry.id, wanted_ids, unwanted_ids)
    ]
    if not kept:
        raise InputError(f"No problem matches {_filters(spec)}. {_contents(entries)}")
    _note_gaps(entries, kept, spec, findings)
    return kept


def sampled(entries: list[Entry], spec: DatasetSpec, seed: int) -> list[Entry]:
    """The sample in its order. Raising `limit` or `per_subject` only adds to it."""
    if spec.per_subject is None:
        return _interleaved(entries, seed, _in_proportion)[: spec.limit]
    shares = (entry for group in by_subject(entries, seed) for entry in group[: spec.per_subject])
    # Taken in turns, the first `limit` problems don't depend on `per_subject`.
    chosen = _interleaved(shares, seed, lambda rank, _: rank)[: spec.limit]
    return _interleaved(chosen, seed, _in_proportion)


def by_subject(entries: Iterable[Entry], seed: int) -> list[list[Entry]]:
    """Each subject's entries, shuffled by their wording, so that every copy gives one order."""
    groups: dict[str, list[Entry]] = {}
    for entry in sorted(entries, key=lambda it: (_draw(seed, it.wording), it.id)):
        groups.setdefault(entry.subject, []).append(entry)
    return [groups[name] for name in sorted(groups, key=lambda it: _draw(seed, subject_key(it)))]


def _draw(seed: int, text: str) -> bytes:
    return hashlib.sha256(f"{seed}:{text}".encode()).digest()


def _in_proportion(rank: int, size: int) -> float:
    return (rank + 0.5) / size


def _interleaved(
    entries: Iterable[Entry], seed: int, position: Callable[[int, int], float]
) -> list[Entry]:
    placed = [
        (position(rank, len(group)), entry)
        for group in by_subject(entries, seed)
        for rank, entry in enumerate(group)
    ]
    return [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]


def _passes(value: Hashable, wanted: Collection[Hashable], unwanted: Collection[Hashable]) -> bool:
    return (not wanted or value in wanted) and value not in unwanted


def _note_gaps(
    entries: list[Entry], kept: list[Entry], spec: DatasetSpec, findings: Findings
) -> None:
    counts = Counter(entry.subject for entry in kept)
    levels, subjects = {entry.level for entry in kept}, set(map(subject_key, counts))
    unmatched = [f"level {level}" for level in spec.levels if level not in levels]
    unmatched += [name for name in spec.subjects if subject_key(name) not in subjects]
    for name in unmatched:
        findings.doubt("Asked for, but with no problem that passes the filters", name)
    for subject, count in sorted(counts.items()):
        if count < (spec.per_subject or 0):
            kind = f"Subjects with fewer than {spec.per_subject} problems"
            findings.doubt(kind, f"{subject or 'no subject'} has {count}")
    for entry in entries:
        if spec.levels and entry.level is None:
            findings.doubt("Left out by 'levels', as they have no level", entry.place)
        if spec.subjects and not entry.subject:
            findings.doubt("Left out by 'subjects', as they have no subject", entry.place)
    if spec.exclude_subjects and not any(subjects):
        findings.remark("The problems have no subjects, so 'exclude_subjects' left none out.")


def _filters(spec: DatasetSpec) -> str:
    keys = ("levels", "subjects", "exclude_subjects", "ids", "exclude_ids")
    return " and ".join(f"{k}: [{listed(getattr(spec, k))}]" for k in keys if getattr(spec, k))


def _contents(entries: list[Entry]) -> str:
    def counted(what: str, values: Iterable[object]) -> str:
        counts = sorted(Counter(str(value) for value in values if value not in (None, "")).items())
        listing = listed((f"{value} ({count:,})" for value, count in counts), most=30)
        return f"the {what} {listing}" if counts else f"no {what}"

    levels = counted("levels", (entry.level for entry in entries))
    subjects = counted("subjects", (entry.subject for entry in entries))
    return f"The data's {len(entries):,} problems have {levels}, and {subjects}."
