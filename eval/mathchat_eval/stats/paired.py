"""Entries compared on the problems that they share: one test, and the interval that agrees with it.

A suite's score is the average of its data sets, which weigh the same whatever their sizes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mathchat_eval.stats.betting import EACH_HALF, betting_ends, betting_p
from mathchat_eval.stats.intervals import Floats, Interval, special
from mathchat_eval.stats.power import ALPHA
from mathchat_eval.stats.signs import coarsest_grid, sign_flip_p

Stopping = Literal["early", "end"] | None
"""Whether a race stopped an entry, or could have and didn't. None where there is no race."""

_Ints = NDArray[np.intp]
_NOISE = 1e-12
_FALLBACK_GRID = 1024
_CELLS_A_PASS = 2_000_000
# The padding of shares between 0 and 1, unless a larger gap was seen.
_LEAST_PADDING = 0.5


@dataclass(frozen=True, slots=True)
class Difference:
    """A's accuracy less B's, over `n` shared problems.

    `only_a` counts the problems on which A scored higher: with one sample, those that only A
    solved. `discordance` is the mean squared gap: with one sample, the share that just one solved.
    `p_holm` is `p` corrected for the pairs that were tested with it. The interval leaves out zero
    exactly when that is under the level of the test.
    """

    n: int
    value: float
    interval: Interval
    only_a: int
    only_b: int
    discordance: float
    p: float
    p_holm: float = 1.0

    @property
    def significant(self) -> bool:
        """Whether the two are told apart."""
        return not self.interval.low <= 0 <= self.interval.high

    def reversed(self) -> "Difference":
        """B's accuracy less A's."""
        interval = Interval(0 - self.interval.high, 0 - self.interval.low)
        return replace(
            self, value=0 - self.value, interval=interval, only_a=self.only_b, only_b=self.only_a
        )


def compare(a: ArrayLike, b: ArrayLike) -> Difference:
    """Compare two entries by their scores, from 0 to 1, on at least one shared problem."""
    return compare_averages([(a, b)])


def compare_averages(
    sets: Sequence[tuple[ArrayLike, ArrayLike]], alpha: float = ALPHA
) -> Difference:
    """The same for a suite, from their scores on each data set's shared problems."""
    tables = [np.column_stack(scores) for scores in sets]
    [difference] = compare_pairs(tables, [(0, 1)], alpha=alpha)
    assert difference is not None, "each data set needs a shared problem"
    return difference


def compare_pairs(
    tables: Sequence[ArrayLike],
    pairs: ArrayLike,
    *,
    stopping: Sequence[Stopping] | None = None,
    alpha: float = ALPHA,
) -> list[Difference | None]:
    """Test pairs of columns as one family, with Holm's correction.

    `tables` has a table of scores for each data set: a row a problem, a column an entry, and NaN
    where there is none. A pair that shares no problem in some data set gets None. For a race, give
    each column's `stopping`.
    """
    sets = [_DataSet(np.asarray(table, dtype=float).T) for table in tables]
    wanted = np.asarray(pairs, dtype=np.intp).reshape(-1, 2)
    testable = np.flatnonzero(np.all([data.shared(wanted) for data in sets], axis=0))
    found: list[Difference | None] = [None] * len(wanted)
    if len(testable):
        stops = np.array(stopping or [None] * len(sets[0].steps))[wanted[testable]]
        family = _Family(sets, wanted[testable], stops)
        for place, difference in zip(testable.tolist(), family.differences(alpha), strict=True):
            found[place] = difference
    return found


def holm(p_values: ArrayLike) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    p = np.asarray(p_values, dtype=float)
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return [min(1.0, value) for value in adjusted.tolist()]


def problem_weights(sizes: Sequence[int]) -> list[float]:
    """For each data set, the weight that makes the mean over all problems the sets' average."""
    return [sum(sizes) / len(sizes) / size for size in sizes]


class _Tally(NamedTuple):
    """For each of some pairs, how many problems have each of the `gaps`."""

    gaps: Floats
    counts: Floats


class _DataSet:
    """One data set's scores, a row an entry."""

    def __init__(self, scores: Floats) -> None:
        scored, filled = ~np.isnan(scores), np.nan_to_num(scores)
        self.size = scores.shape[1]
        self.grid = coarsest_grid(filled) or _FALLBACK_GRID
        self.steps, self.scored = np.rint(filled * self.grid).astype(np.int16), scored
        self._shared, self._sums = scored.astype(float) @ scored.T, filled @ scored.T
        self._has_shares = np.asarray(((filled > 0) & (filled < 1)).any(axis=1))

    def shared(self, pairs: _Ints) -> Floats:
        shared: Floats = self._shared[pairs[:, 0], pairs[:, 1]]
        return shared

    def means(self, pairs: _Ints) -> Floats:
        a, b = pairs.T
        means: Floats = (self._sums[a, b] - self._sums[b, a]) / self.shared(pairs)
        return means

    def tally(self, pairs: _Ints) -> _Tally:
        a, b = pairs.T
        width = 2 * self.grid + 2  # the last place is for problems that aren't shared
        steps = self.steps[a] - self.steps[b] + self.grid
        steps[~(self.scored[a] & self.scored[b])] = width - 1
        places = steps + np.arange(len(pairs))[:, None] * width
        counts = np.bincount(places.ravel(), minlength=len(pairs) * width).reshape(-1, width)
        seen = np.flatnonzero(counts[:, :-1].any(axis=0))
        return _Tally((seen - self.grid) / self.grid, counts[:, seen].astype(float))

    def padded(self, pairs: _Ints, tally: _Tally) -> tuple[Floats, Floats]:
        """The mean gap and its variance, after adding a win for each side.

        This is Bonett and Price's adjustment, which allows for gaps that few problems didn't show.
        The least win never grows with the samples, so they can't widen an interval through it.
        """
        least = np.where(self._has_shares[pairs].any(axis=1), _LEAST_PADDING, 1.0)
        wins = np.maximum(least, (np.abs(tally.gaps) * (tally.counts > 0)).max(axis=1))
        n = self.shared(pairs) + 2
        centres = self.means(pairs) * (n - 2) / n
        return centres, ((tally.counts @ tally.gaps**2 + 2 * wins**2) / n - centres**2) / n


class _Family:
    """Pairs that are tested together. `stops` has the `Stopping` of each one's two entries."""

    def __init__(self, sets: list[_DataSet], pairs: _Ints, stops: NDArray[np.str_]) -> None:
        self.sets, self.pairs = sets, pairs
        self.weights = problem_weights([data.size for data in sets])
        self.early = (stops == "early").any(axis=1)
        # A race spends half of the error on stopping early, and half on reaching the end.
        self.share = np.where(self.early | (stops == "end").any(axis=1), EACH_HALF, 1.0)
        self.shared = np.column_stack([data.shared(pairs) for data in sets])
        values = np.mean([data.means(pairs) for data in sets], axis=0)
        self.values: Floats = np.where(np.abs(values) < _NOISE, 0.0, values)

    def differences(self, alpha: float) -> Iterator[Difference]:
        measures = np.empty((6, len(self.pairs)))
        for rows, tallies in self._passes(np.arange(len(self.pairs))):
            measures[:, rows] = self._measure(rows, tallies)
        only_a, only_b, discordance, centres, errors, own_p = measures
        p = np.minimum(own_p / self.share, 1.0)
        p_holm = np.array(holm(p))
        apart = p_holm < alpha
        # Holm's procedure stops at this level. Every pair that it told apart is under it, and no
        # other is, so intervals at this level agree with it.
        level = alpha / max(1, int((~apart).sum()))
        low, high = _ends(self.values, centres, errors, own_p, level * self.share, apart)
        largest = max(self.weights)
        for rows, tallies in self._passes(np.flatnonzero(self.early)):
            gaps, counts = _joined(tallies, self.weights)
            low[rows], high[rows] = betting_ends(gaps, counts, -largest, largest, level)
        columns = (
            self.shared.sum(axis=1).astype(int),
            self.values,
            np.clip(low, -1, self.values),
            np.clip(high, self.values, 1),
            *(only_a.astype(int), only_b.astype(int), discordance, p, p_holm),
        )
        for n, value, lowest, highest, *rest in zip(*(c.tolist() for c in columns), strict=True):
            yield Difference(n, value, Interval(lowest, highest), *rest)

    def _passes(self, rows: _Ints) -> Iterator[tuple[_Ints, list[_Tally]]]:
        """These pairs a few at a time, with a tally for each data set."""
        kinds = np.zeros(len(rows), dtype=np.intp)
        if len(self.sets) > 1:  # a gap's weight then depends on how many problems the pair shares
            kinds = np.unique(self.shared[rows], axis=0, return_inverse=True)[1].ravel()
        most = max(1, _CELLS_A_PASS // sum(data.size + 2 * data.grid for data in self.sets))
        for kind in np.unique(kinds):
            alike = rows[kinds == kind]
            for start in range(0, len(alike), most):
                some = alike[start : start + most]
                yield some, [data.tally(self.pairs[some]) for data in self.sets]

    def _measure(self, rows: _Ints, tallies: list[_Tally]) -> list[Floats]:
        values, early, count = self.values[rows], self.early[rows], len(self.sets)
        gaps, counts = _joined(tallies, problem_weights(self.shared[rows[0]].tolist()))
        p = np.ones(len(rows))
        p[~early] = sign_flip_p(gaps, counts[~early])
        if early.any():
            bets, largest = _joined(tallies, self.weights), max(self.weights)
            p[early] = betting_p(bets.gaps / largest, bets.counts[early], np.sign(values[early]))
        padded = map(_DataSet.padded, self.sets, [self.pairs[rows]] * count, tallies)
        centres, variances = np.sum(list(padded), axis=0)
        return [
            counts @ (gaps > 0),
            counts @ (gaps < 0),
            counts @ gaps**2 / counts.sum(axis=1),
            # The padding's pull toward zero would not average out, so the sets share one's worth.
            values + (centres / count - values) / count,
            np.sqrt(variances) / count,
            np.where(values == 0, 1.0, p),
        ]


def _joined(tallies: Sequence[_Tally], weights: Sequence[float]) -> _Tally:
    gaps = [tally.gaps * weight for tally, weight in zip(tallies, weights, strict=True)]
    return _Tally(np.concatenate(gaps), np.hstack([tally.counts for tally in tallies]))


def _ends(
    values: Floats,
    centres: Floats,
    errors: Floats,
    p: Floats,
    levels: Floats,
    apart: NDArray[np.bool_],
) -> tuple[Floats, Floats]:
    """The padded normal interval, with the end that faces zero set by the test.

    The test puts zero `z_test` deviations from the gap, and the end lies `z` deviations from it.
    """
    z, z_test = -special().ndtri(levels / 2), -special().ndtri(np.maximum(p, 1e-300) / 2)
    sides = np.where(values < 0, -1, 1)
    gaps, centres = values * sides, centres * sides
    short_of_zero = np.maximum(gaps * (1 - z / np.maximum(z_test, z)), centres - z * errors)
    past_zero = (z_test - z) * errors
    near = np.where(apart, np.maximum(short_of_zero, _NOISE), np.minimum(past_zero, 0))
    far = centres + z * errors
    return np.where(sides > 0, near, -far), np.where(sides > 0, far, 0 - near)
