"""Whether a new run is surely worse than a base run, for a check in CI."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from mathchat.answers import GRADER_VERSION
from mathchat.errors import InputError, suggest
from mathchat.plurals import plural
from mathchat_eval.records import Entry, ProblemKey
from mathchat_eval.report import words
from mathchat_eval.scoring.matching import Identity, identities
from mathchat_eval.scoring.verdicts import score
from mathchat_eval.stats.paired import Difference, compare_averages
from mathchat_eval.stats.power import ALPHA, problems_needed
from mathchat_eval.store import Run

NOTABLE_DROP = 0.05
"""Beyond the margin: with too few problems to show a drop this large, the gate says so."""

Scores = dict[tuple[Identity, int], tuple[str, float]]
"""For each problem, numbered by the data sets that have it: its set and its share correct."""


@dataclass(frozen=True)
class Gate:
    """The checks on the entries that share problems, and what a reader should know beside them."""

    lines: list[str]
    notes: list[str]
    worse: bool
    unmatched: list[str]
    """The entries that share no problem with their counterparts."""


def check_runs(base: Run, new: Run, margin: float, chosen: tuple[str | None, str | None]) -> Gate:
    """Compare the entries that correspond, or the two that are `chosen` by their labels."""
    old, now = map(_scores, (base, new), identities([base, new]))
    wanted = _named(list(old), chosen[0])
    pairs = _pairs(wanted, _named(list(now), chosen[1]))
    notes = list(_notes(base, new, [entry for entry in wanted if entry not in dict(pairs)]))
    lines, matched, worse = [], set(), False
    for a, b in pairs:
        if len(shared := old[a].keys() & now[b].keys()) < max(len(old[a]), len(now[b])):
            sizes = f"the base's {len(old[a]):,} and the new run's {len(now[b]):,}"
            are = plural(len(shared), "is", "are")
            notes.append(f"{_name(b)}: of {sizes} scored problems, {len(shared):,} {are} shared.")
        if sets := _by_dataset(old[a], now[b]):
            before = fmean(fmean(scores) for _, scores in sets)
            gap = compare_averages(sets, ALPHA / len(pairs))
            name = " against ".join(dict.fromkeys(map(_name, (b, a))))
            lines.append(f"{name}: {_change(before, gap, len(sets))}")
            lines.append(f"  {_verdict(gap, margin, len(pairs))}")
            matched.add(b)
            worse |= gap.interval.high < -margin
    if len(pairs) > 1:
        notes.append(f"The intervals are widened, so that all {len(pairs)} hold together.")
    return Gate(lines, notes, worse, [_name(b) for _, b in pairs if b not in matched])


def _notes(base: Run, new: Run, unpaired: list[Entry]) -> Iterator[str]:
    if any(run.manifest.versions.get("grader") != GRADER_VERSION for run in (base, new)):
        yield "An earlier grader's answers were graded afresh here. No run was changed."
    if names := words.listing(list(map(_name, unpaired))):
        yield f"The new run has nothing to compare with {names}."
    if {old.tolerance for old in base.problems} != {now.tolerance for now in new.problems}:
        yield "The runs were graded with different tolerances."
    if any(cell.state == "dropped" for run in (base, new) for cell in run.cells):
        yield "A race stopped some methods when they were behind, which biases their scores."


def _change(before: float, gap: Difference, datasets: int) -> str:
    sets = f", averaged over {datasets} data sets" * (datasets > 1)
    return (
        f"{words.percent(before)} -> {words.percent(before + gap.value)}, "
        f"{words.gap(gap.value, gap.interval, signed=True)} on "
        f"{words.count(gap.n, 'shared problem')}{sets}. "
        f"Better on {gap.only_a:,} and worse on {gap.only_b:,}."
    )


def _verdict(gap: Difference, margin: float, comparisons: int) -> str:
    by = f" by over {words.points(margin)} points" * bool(margin)
    if gap.interval.high < -margin:
        return f"Surely worse{by}."
    if gap.interval.low >= -margin:
        return f"Surely not worse{by}."
    drop = max(NOTABLE_DROP, -gap.value - margin)
    needed = problems_needed(drop, max(gap.discordance, margin + drop), comparisons)
    possible = f"a drop of up to {words.points(-gap.interval.low)} points is not ruled out"
    if needed <= gap.n:
        return f"Not surely worse{by}, though {possible}."
    return (
        f"There are too few problems to tell: {possible}. About {words.roughly(needed)} would "
        f"show one of {words.points(margin + drop)} points four times in five."
    )


def _name(entry: Entry) -> str:
    return " / ".join(entry)


def _named(entries: list[Entry], label: str | None) -> list[Entry]:
    named = [entry for entry in entries if label in (None, _name(entry), *entry)]
    if not named:
        known = {name for entry in entries for name in (_name(entry), *entry)}
        advice = suggest(label or "", known)
        raise InputError(f"The run has no model or method '{label}'. {advice}")
    return named


def _pairs(old: list[Entry], now: list[Entry]) -> list[tuple[Entry, Entry]]:
    """Entries correspond by their labels, apart from a label of which each run has only one."""

    def varying(entry: Entry) -> tuple[str, ...]:
        return tuple(
            label
            for part, label in enumerate(entry)
            if any(len({other[part] for other in entries}) > 1 for entries in (old, now))
        )

    if not (pairs := [(a, b) for a in old for b in now if varying(a) == varying(b)]):
        raise InputError(
            f"It is unclear what to compare: the base has {words.listing(list(map(_name, old)))}, "
            f"and the new run {words.listing(list(map(_name, now)))}. Choose with --base and --new."
        )
    return pairs


def _scores(run: Run, values: dict[ProblemKey, Identity]) -> dict[Entry, Scores]:
    """Each entry's scores by today's grader, so that no difference is the grader's."""
    copies: Counter[Identity] = Counter()
    names = {}
    for key, identity in values.items():
        copies[identity] += 1
        names[key] = identity, copies[identity]
    marks: defaultdict[tuple[Entry, ProblemKey], list[bool]] = defaultdict(list)
    problems = {problem.key: problem for problem in run.problems}
    for record in run.records():
        if record.grade and record.grade.grader_version != GRADER_VERSION and not record.override:
            record = score(record.key, record.attempt, problems[record.key.problem])
        if record.grade:
            marks[record.key[:2], record.key.problem].append(record.grade.correct)
    scores: dict[Entry, Scores] = {(cell.model, cell.method): {} for cell in run.cells}
    for (entry, key), correct in marks.items():
        scores[entry][names[key]] = key[0], fmean(correct)
    return scores


def _by_dataset(old: Scores, now: Scores) -> list[tuple[list[float], list[float]]]:
    """The new and the old scores of the shared problems, for each of the base's data sets."""
    sets: defaultdict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for name, (dataset, share) in old.items():
        if name in now:
            sets[dataset][0].append(now[name][1])
            sets[dataset][1].append(share)
    return list(sets.values())
