"""Whether a new run is surely worse than a base run, for a check in CI."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist, fmean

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
class Check:
    """One entry of the new run against one of the base. `difference` is new less base."""

    base: Entry
    new: Entry
    before: float
    difference: Difference
    datasets: int
    worse: bool


@dataclass(frozen=True)
class Gate:
    """The checks on the entries that share problems, and what a reader should know beside them."""

    checks: list[Check]
    notes: list[str]
    margin: float
    unmatched: list[str]
    """The entries that share no problem with their counterparts."""

    def lines(self) -> Iterator[str]:
        """Each check in words."""
        for check in self.checks:
            gap, before = check.difference, check.before
            name = " against ".join(dict.fromkeys(map(_name, (check.new, check.base))))
            sets = f", averaged over {check.datasets} data sets" * (check.datasets > 1)
            yield (
                f"{name}: {words.percent(before)} -> {words.percent(before + gap.value)}, "
                f"{words.points(gap.value, signed=True)} points (95% interval "
                f"{words.span(gap.interval)}) on {words.count(gap.n, 'shared problem')}{sets}. "
                f"Better on {gap.only_a:,} and worse on {gap.only_b:,}."
            )
            yield f"  {self._verdict(check)}"

    def _verdict(self, check: Check) -> str:
        gap, by = (
            check.difference,
            f" by over {words.points(self.margin)} points" * bool(self.margin),
        )
        if check.worse:
            return f"Surely worse{by}."
        if gap.interval.low >= -self.margin:
            return f"Surely not worse{by}."
        drop = max(NOTABLE_DROP, -gap.value - self.margin)
        discordance = max(gap.discordance, self.margin + drop)
        needed = problems_needed(drop, discordance, len(self.checks))
        possible = f"a drop of up to {words.points(-gap.interval.low)} points is not ruled out"
        if needed <= gap.n:
            return f"Not surely worse{by}, though {possible}."
        return (
            f"There are too few problems to tell: {possible}. About {words.roughly(needed)} would "
            f"show one of {words.points(self.margin + drop)} points four times in five."
        )


def check_runs(base: Run, new: Run, margin: float, chosen: tuple[str | None, str | None]) -> Gate:
    """Compare the entries that correspond, or the two that are `chosen` by their labels."""
    values = identities([base, new])
    old, now = map(_scores, (base, new), values)
    pairs = _pairs(_named(_entries(base), chosen[0]), _named(_entries(new), chosen[1]))
    notes = []
    if any(run.manifest.versions.get("grader") != GRADER_VERSION for run in (base, new)):
        notes.append("An earlier grader's answers were graded afresh here. No run was changed.")
    if left := [
        _name(entry) for entry in _named(_entries(base), chosen[0]) if entry not in dict(pairs)
    ]:
        notes.append(f"The new run has nothing to compare with {words.listing(left)}.")
    if {each.tolerance for each in base.problems} != {each.tolerance for each in new.problems}:
        notes.append("The runs were graded with different tolerances.")
    if any(cell.state == "dropped" for run in (base, new) for cell in run.cells):
        notes.append(
            "A race stopped some methods when they were behind, which biases their scores."
        )
    z = NormalDist().inv_cdf(1 - ALPHA / 2 / len(pairs))
    checks = []
    for a, b in pairs:
        if len(shared := old[a].keys() & now[b].keys()) < max(len(old[a]), len(now[b])):
            sizes = f"the base's {len(old[a]):,} and the new run's {len(now[b]):,}"
            are = plural(len(shared), "is", "are")
            notes.append(f"{_name(b)}: of {sizes} scored problems, {len(shared):,} {are} shared.")
        if sets := _by_dataset(old[a], now[b]):
            before = fmean(fmean(scores) for _, scores in sets)
            gap = compare_averages(sets, z)
            checks.append(Check(a, b, before, gap, len(sets), worse=gap.interval.high < -margin))
    if len(pairs) > 1:
        notes.append(f"The intervals are widened, so that all {len(pairs)} hold together.")
    unmatched = [_name(b) for _, b in pairs if all(check.new != b for check in checks)]
    return Gate(checks, notes, margin, unmatched)


def _name(entry: Entry) -> str:
    return " / ".join(entry)


def _entries(run: Run) -> list[Entry]:
    return list(dict.fromkeys((cell.model, cell.method) for cell in run.cells))


def _named(entries: list[Entry], label: str | None) -> list[Entry]:
    named = [entry for entry in entries if label in (None, _name(entry), *entry)]
    if not named:
        advice = suggest(
            label or "", {name for entry in entries for name in (_name(entry), *entry)}
        )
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
    scores: dict[Entry, Scores] = {entry: {} for entry in _entries(run)}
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
