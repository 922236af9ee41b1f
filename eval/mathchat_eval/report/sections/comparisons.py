"""Which differences are real, which problems each entry adds, and a router by subject."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mathchat_eval.report import words
from mathchat_eval.report.analysis.lineup import Entry
from mathchat_eval.report.analysis.ranking import Pair, Ranking
from mathchat_eval.report.analysis.study import Study
from mathchat_eval.report.document import Cell, Cells, Listing, Section, count_cell, table_of
from mathchat_eval.report.sections.provenance import to_yaml
from mathchat_eval.store.freshness import REPORT_FOLDER

_FEWEST_TO_ROUTE = 20
_MOST_ROUTERS = 8
_FOLDS = 10
_REPEATS = 10
_ONE_SAMPLE = (
    "Only the problems that one solves and the other doesn't carry evidence, and p is McNemar's "
    "exact test on those."
)
_SEVERAL_SAMPLES = (
    "An entry's score on a problem is the share of its samples that are correct. p is from a "
    "sign-flip test, which is McNemar's exact test extended to several samples."
)
_AVERAGES = "p is from a sign-flip test in which a problem counts by its weight in the average."
_RACED = (
    "In a race, the intervals are wider and p is higher, so that both hold wherever it stopped. "
    "The race itself weighs each entry against all its rivals at once, so it may settle more."
)


def pairs_section(ranking: Ranking) -> Section:
    """Every pair's difference, interval and test."""
    study, pairs = ranking.study, ranking.pairs
    data = {"pairs": list(map(pair_summary, pairs))}
    if not pairs:
        return Section("Pairs", data=data)
    several = any(study.samples(entry) > 1 for entry in study.entries)
    place = {entry: number for number, entry in enumerate(ranking.order)}
    ranked = sorted(map(Pair.leader_first, pairs), key=lambda pair: (place[pair.a], place[pair.b]))
    title = "Every pair" if len(pairs) == ranking.family else "The leader against each"
    if ranking.baselines:
        title = "Each against its baseline, B"
        ranked = sorted(pairs, key=lambda pair: (pair.b.index, -pair.difference.value))
    rows: list[Cells] = []
    for pair in ranked:
        gap, a, b = pair.difference, pair.a.name, pair.b.name
        wins: Cells = {
            "A better" if several else "Only A": count_cell(gap.only_a, outcome=f"{a}>{b}"),
            "B better" if several else "Only B": count_cell(gap.only_b, outcome=f"{b}>{a}"),
        }
        names: Cells = {"A": pair.a.cell, "B": pair.b.cell, "Problems": words.whole(gap.n)}
        rows.append({**names, **wins, **gap_cells(study, pair)})
    text = words.sentences(
        "Each pair is compared on the problems that both have.",
        _AVERAGES if study.is_suite else _SEVERAL_SAMPLES if several else _ONE_SAMPLE,
        f"Holm's p and the intervals allow for the {ranking.family:,} pairs tested, so an interval "
        "leaves out zero exactly when that p is under 0.05." * (ranking.family > 1),
        _RACED * study.is_raced,
    )
    table = table_of(title, rows, "Differences are in percentage points.", wordy="B|Verdict")
    return Section("Pairs", [text], tables=[table], data=data, folded=True)


def gap_cells(study: Study, pair: Pair) -> Cells:
    """A pair's gap, its test, and what that allows one to say."""
    gap, leader = pair.difference, "A" if pair.difference.value > 0 else "B"
    verdict = Cell("can't tell" if study.complete else "incomplete")
    if pair.decided:
        how = "is better" if gap.significant else "won the race"
        verdict = Cell(f"{leader} {how}", strong=True)
    return {
        "A − B": Cell(words.points(gap.value, signed=True), strong=pair.decided),
        "95% interval": words.span(gap.interval),
        "p": words.p_value(gap.p),
        "Holm p": words.p_value(gap.p_holm),
        "Verdict": verdict,
    }


def pair_summary(pair: Pair) -> dict[str, object]:
    """A pair as summary.json has it."""
    gap = pair.difference
    return {
        "a": pair.a.label,
        "b": pair.b.label,
        "n": gap.n,
        "only_a": gap.only_a,
        "only_b": gap.only_b,
        "difference": gap.value,
        "ci_low": gap.interval.low,
        "ci_high": gap.interval.high,
        "p": gap.p,
        "p_holm": gap.p_holm,
        "winner": pair.winner.label if pair.winner else None,
    }


def overlap_section(study: Study) -> Section:
    """Problems that only one entry solves, that only one fails, and that all or none solve."""
    entries = study.active
    if len(entries) < 2 or not study.common:
        return Section("Overlap")
    solved = np.array([study.scores[entry][study.common] for entry in entries]) >= 0.5
    solvers, size = solved.sum(axis=0), len(study.common)
    only_solves = dict(zip(entries, solved[:, solvers == 1].sum(axis=1).tolist(), strict=True))
    failed_alone = ~solved[:, solvers == len(entries) - 1]
    only_fails = dict(zip(entries, failed_alone.sum(axis=1).tolist(), strict=True))
    by_all, by_none = int((solvers == len(entries)).sum()), int((solvers == 0).sum())
    text = words.sentences(
        f"Of {words.count(size, 'problem')}: {by_all:,} solved by every entry, "
        f"{size - by_all - by_none:,} by only some, and {by_none:,} by none. Together the entries "
        f"solve {words.percent(1 - by_none / size)}.",
        "Here an entry solves a problem if at least half of its samples are correct."
        * any(study.samples(entry) > 1 for entry in entries),
        "Those that the race dropped are left out." * study.is_raced,
    )
    rows: list[Cells] = [
        {
            "Entry": entry.cell,
            "Solves": words.whole(own.sum()),
            "Only it solves": count_cell(only_solves[entry], outcome=f"only+{entry.name}"),
            "Only it fails": count_cell(only_fails[entry], outcome=f"only-{entry.name}"),
        }
        for entry, own in zip(entries, solved, strict=True)
    ]
    overlap = {
        "problems": size,
        "all_solve": by_all,
        "none_solve": by_none,
        "only_solves": {entry.label: count for entry, count in only_solves.items()},
        "only_fails": {entry.label: count for entry, count in only_fails.items()},
    }
    routers = list(_routers(study))
    routes: list[Cells] = [
        {"Subject": words.subject_title(subject)}
        | {router.default.model_name: router.routes[subject].cell for router in routers}
        for subject in (routers[0].routes if routers else ())
    ]
    models = "|".join(router.default.model_name for router in routers)
    return Section(
        "Overlap",
        [text, *(router.explained(several=len(routers) > 1) for router in routers)],
        tables=[
            table_of("Problems by who solves them", rows),
            table_of("Proposed router", routes, wordy=models),
        ],
        listings=[
            router.listing(number) for number, router in enumerate(routers, 1) if study.with_text
        ],
        data={"overlap": overlap, "routing": [router.summary() for router in routers]},
        folded=True,
    )


@dataclass(frozen=True)
class _Router:
    """The best of one model's methods in each subject, and overall.

    `in_sample` scores the table on the problems that chose it. The two cross-validated scores
    are for choosing by subject and for choosing one method for all.
    """

    routes: dict[str, Entry]
    default: Entry
    in_sample: float
    by_subject: float
    single_method: float

    def explained(self, *, several: bool) -> str:
        opening = f"With {self.default.model_name}, choosing" if several else "Choosing"
        return (
            f"{opening} a method by subject would score {words.percent(self.by_subject)}, against "
            f"{words.percent(self.single_method)} for choosing one method for all (both by "
            "ten-fold cross-validation). Scored on the very problems that chose it, the table gets "
            f"{words.percent(self.in_sample)}."
        )

    def listing(self, number: int) -> Listing:
        name = "router.yaml" if number == 1 else f"router-{number}.yaml"
        routes = {k: best.options for k, best in self.routes.items() if k and best != self.default}
        usage = f"{{kind: router, routes: RUN/{REPORT_FOLDER}/{name}}}"
        table = to_yaml({"routes": routes, "default": self.default.options})
        return Listing(name, f"The router for {self.default.model_name}. Use it as {usage}", table)

    def summary(self) -> dict[str, object]:
        return {
            "model": self.default.model_name,
            "routes": {subject: entry.label for subject, entry in self.routes.items()},
            "default": self.default.label,
            "in_sample": self.in_sample,
            "cross_validated": self.by_subject,
            "cross_validated_single_method": self.single_method,
        }


def _routers(study: Study) -> Iterator[_Router]:
    """One for each model that has several methods, once there are enough problems."""
    if not study.complete or len(study.subjects) < 2 or len(study.common) < _FEWEST_TO_ROUTE:
        return
    subjects = np.array([study.problems[place].subject for place in study.common])
    for model in list(dict.fromkeys(entry.model for entry in study.active))[:_MOST_ROUTERS]:
        entries = [entry for entry in study.active if entry.model == model]
        if len(entries) < 2:
            continue
        scores = np.array([study.scores[entry][study.common] for entry in entries]).T
        # Ties in a subject go to the best overall. Cross-validation must not see that order.
        order = np.argsort(-scores.mean(axis=0), kind="stable")
        totals = {str(k): scores[subjects == k][:, order].sum(axis=0) for k in np.unique(subjects)}
        yield _Router(
            routes={name: entries[order[own.round(9).argmax()]] for name, own in totals.items()},
            default=entries[order[0]],
            in_sample=float(sum(own.max() for own in totals.values())) / len(scores),
            by_subject=cross_validated_choice(scores, subjects),
            single_method=cross_validated_choice(scores, np.zeros(len(scores))),
        )


def cross_validated_choice(scores: ArrayLike, groups: ArrayLike) -> float:
    """The accuracy of using each group's best method, on problems that had no part in the choice.

    `scores` has a row a problem and a column a method. It is ten-fold cross-validation, ten times
    over. A tie within a group goes to the method that is best overall.
    """
    table = np.asarray(scores, dtype=float)
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    random = np.random.default_rng(0)
    total = 0.0
    for _ in range(_REPEATS):
        fold = random.permutation(len(table)) % _FOLDS
        sums = np.zeros((_FOLDS, len(names), table.shape[1]))
        np.add.at(sums, (fold, group), table)
        seen = sums.sum(axis=0) - sums
        tie_break = seen.sum(axis=1, keepdims=True) * 1e-9
        choice = (seen + tie_break).argmax(axis=2)
        total += float(table[np.arange(len(table)), choice[fold, group]].mean())
    return total / _REPEATS
