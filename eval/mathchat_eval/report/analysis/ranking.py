"""Entries ranked, and tested in pairs on the problems that both have."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from mathchat_eval.report.analysis.lineup import Entry
from mathchat_eval.report.analysis.results import Result, Results, average, tally
from mathchat_eval.report.analysis.study import Study
from mathchat_eval.stats.paired import Difference, compare_pairs

MOST_LISTED = 64
"""With more entries, every pair is still tested, but only the leader's are listed."""


@dataclass(frozen=True)
class Pair:
    """`a` against `b`. `decided` says whether a winner may be named."""

    a: Entry
    b: Entry
    difference: Difference
    decided: bool

    @property
    def winner(self) -> Entry | None:
        """The better of the two, if that is sure."""
        return self.leader_first().a if self.decided else None

    def starting_with(self, entry: Entry) -> "Pair":
        """The same pair with `entry`, one of its two, as `a`."""
        is_first = entry is self.a
        return self if is_first else Pair(self.b, self.a, self.difference.reversed(), self.decided)

    def leader_first(self) -> "Pair":
        """The same pair with the higher score as `a`."""
        return self.starting_with(self.a if self.difference.value >= 0 else self.b)


class Ranking:
    """A study's entries in order, with the one test that each gap gets anywhere in a report."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.order = _rank(study)
        self.baselines = _baselines(study)
        """The baseline that each other entry is tested against. Empty where every pair is."""
        planned = list(self.baselines.items() or combinations(study.entries, 2))
        tested = zip(planned, differences(study, planned), strict=True)
        self._tests = {entries: difference for entries, difference in tested if difference}
        self.family = len(self._tests)
        """How many pairs were tested together."""

    @property
    def leader(self) -> Entry:
        """The first in order."""
        return self.order[0]

    @cached_property
    def parts(self) -> dict[str, "Ranking"]:
        """A suite's ranking on each benchmark, by its label. Empty for a single benchmark."""
        parts = self.study.parts if self.study.is_suite else {}
        return {label: Ranking(part) for label, part in parts.items()}

    @cached_property
    def results(self) -> Results:
        """Each entry's scores and costs, in the study's order."""
        if not self.parts:
            return tally(self.study)
        benchmarks = {label: part.results for label, part in self.parts.items()}
        return {entry: average(entry, benchmarks) for entry in self.study.entries}

    @property
    def ranked(self) -> list[Result]:
        """The same, the leader's first."""
        return [self.results[entry] for entry in self.order]

    def pair(self, a: Entry, b: Entry) -> Pair | None:
        """`a` against `b`, if they were tested."""
        difference = self._tests.get((a, b))
        if difference is None and (other := self._tests.get((b, a))):
            difference = other.reversed()
        if difference is None:
            return None
        race, ahead = self.study.race, a if difference.value > 0 else b
        # A race's winner beats every other entry, by the race's own rule.
        won = race is not None and race.winner == ahead.key and bool(difference.value)
        return Pair(a, b, difference, self.study.complete and (difference.significant or won))

    @cached_property
    def pairs(self) -> list[Pair]:
        """Those that a report lists, in the study's order."""
        is_few = len(self.order) <= MOST_LISTED or bool(self.baselines)
        listed = (both for both in self._tests if is_few or self.leader in both)
        return [pair for both in listed if (pair := self.pair(*both))]

    @cached_property
    def duels(self) -> list[Pair]:
        """The leader against each that it was tested with, the runner-up first."""
        return [pair for other in self.order[1:] if (pair := self.pair(self.leader, other))]

    @property
    def lead(self) -> Pair | None:
        """The pair that the finding is about: the first duel that is open, or else the closest."""
        if base := self.baselines.get(self.leader):
            return self.pair(self.leader, base)
        open_duels = [duel for duel in self.duels if duel.winner is not self.leader]
        return next(iter(open_duels or self.duels), None)

    @property
    def is_sure(self) -> bool:
        """Whether the leader surely beats its baseline, or else all that it was tested with."""
        if race := self.study.race:
            return self.study.complete and race.winner is not None
        return self.lead is not None and self.lead.winner is self.leader

    def doubt_in(self, other: Study) -> str | None:
        """How the finding differs in another study of the same entries. None if it doesn't."""
        if self.study.race:
            # A race can't be run again, as what it dropped lacks the later problems.
            lost = [e for e in self.order[1:] if self.is_sure or e not in other.survivors.attempts]
            means = {entry: other.means(other.scores, self.leader, entry) for entry in lost}
            rivals = [entry.short for entry, (own, its) in means.items() if own <= its]
            return f"{self.leader.short} is not ahead of {rivals[0]}" if rivals else None
        first, second, *_ = _rank(other)
        (gap,) = differences(other, [(first, second)])
        # What fails alone fails among all the pairs, which in a large grid are slow to test.
        if not (self.is_sure or self.baselines or gap is None or gap.significant):
            return None
        there = Ranking(other)
        if there.is_sure and not (self.is_sure and there.leader is self.leader):
            return f"{there.leader.short} leads, and the lead is sure"
        if self.is_sure and not there.is_sure:
            return f"{there.leader.short} leads, but the lead is not sure"
        return None


def differences(study: Study, pairs: Sequence[tuple[Entry, Entry]]) -> list[Difference | None]:
    """The pairs tested as one family. One that shares no problem in some benchmark gets None."""
    column = {entry: place for place, entry in enumerate(study.entries)}
    table = np.array([study.scores[entry] for entry in column])
    return compare_pairs(
        [part.T for part in study.by_benchmark(table)],
        [(column[a], column[b]) for a, b in pairs],
        stopping=[study.stopping(entry) for entry in column],
    )


def _baselines(study: Study) -> dict[Entry, Entry]:
    """A baseline that names a method is taken with the entry's model, and the other way round."""
    names = (source.run.manifest.config.get("baseline") for source in study.sources)
    name = next(filter(None, names), None)
    bases = [entry for entry in study.entries if name in (*entry.key, " / ".join(entry.key))]
    part = 0 if any(base.method == name for base in bases) else 1
    found = {}
    for entry in study.entries if bases else ():
        base = next((base for base in bases if base.key[part] == entry.key[part]), bases[0])
        if base is not entry:
            found[entry] = base
    return found


def _rank(study: Study) -> list[Entry]:
    """The most accurate on the shared problems first. Ties go to the cheaper.

    Then come those that have no score, and those that a race dropped, the longest-lasting first.
    """
    left = study.survivors.entries
    own = {entry: study.means(study.scores, entry)[0] for entry in study.entries}
    scored = [entry for entry in left if not math.isnan(own[entry])]
    shared = study.means(study.scores, *scored) if scored else []
    accuracy = own | dict(zip(scored, shared, strict=True)) if not np.isnan(shared).any() else own

    def merit(entry: Entry) -> tuple[float, ...]:
        lasted = math.inf if entry in study.survivors.attempts else len(study.wanted(entry))
        share = round(float(np.nan_to_num(accuracy[entry], nan=-1)), 12)
        return -lasted, -share, np.nan_to_num(study.means(study.tokens, entry)[0], nan=math.inf)

    return sorted(study.entries, key=merit)
