"""The real zeros of an expression: SymPy's, held against those that a numerical search finds."""

import math
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import mpmath
import sympy as sp

from .checking import (
    FLOAT_DIGITS,
    approximate,
    as_float,
    has_odd_root,
    oscillates,
    precise,
    refutes,
)
from .numerics import Band, Window, bands
from .vocabulary import Value, equals_zero

_MOST_EXACT, _MOST_NUMERIC = 400, 60
_SECONDS_A_TRY = 2.5
_SECONDS_IN_ALL = 4.0
# A number is recognised if it is a simple fraction by one of these roads, there and back.
_FORMS: tuple[tuple[Callable[[Any], Any], Callable[[Value], Value]], ...] = (
    (lambda near: near, lambda fraction: fraction),
    (lambda near: near / mpmath.pi, lambda fraction: fraction * sp.pi),
    (lambda near: near * abs(near), lambda square: sp.sign(square) * sp.sqrt(abs(square))),
)


@dataclass
class Zeros:
    """Where an expression is zero, or where its sign may change."""

    exact: list[Value] = field(default_factory=list)
    """SymPy's candidates, some of which may be false."""
    unforeseen: list[Value] = field(default_factory=list)
    """The roots that only the numerical search found."""
    edges: list[Value] = field(default_factory=list)
    """Its other jumps and ends, and those of the stretches on which it is zero."""
    flat: bool = False
    """Whether there is such a stretch."""
    complete: bool = False
    """Whether SymPy holds that it has missed none."""
    crowded: bool = False
    """Whether there were too many to find them all."""


class _OutOfTime(BaseException):
    """Not an `Exception`, which SymPy would catch in places."""


class RootFinder:
    """Finds zeros in `x`. SymPy's solvers get a few seconds in all, as some would never return."""

    def __init__(self, x: Value) -> None:
        self.x = x
        self._seconds_left = _SECONDS_IN_ALL

    def zeros(
        self, value: Value, window: Window, period: Value = None, edges: bool = False
    ) -> Zeros:
        """All that SymPy finds, within one `period` if any, and what else is in the window."""
        found, crowded = bands(value, self.x, window)
        zeros = self._exact(value, window, period)
        zeros.crowded |= crowded
        places = [as_float(point) for point in zeros.exact]
        if period:
            places += [place + way * float(period) for place in places for way in (-1, 1)]
        unexplained = []
        for band in found:
            if self._is_flat(value, band):
                zeros.flat = True
                ends = (end for end in _ends(band, window) if not _holds_any(end, places))
                zeros.edges += map(_edge, ends)
            elif (edges or not band.is_end) and not _holds_any(band, places):
                unexplained.append(band)
        unexplained.sort(key=lambda band: abs(band.start))
        for count, band in enumerate(unexplained):
            if len(zeros.unforeseen) >= _MOST_NUMERIC or count >= 3 * _MOST_NUMERIC:
                zeros.crowded = True
                break
            if (root := self._root_in(value, band, window)) is not None:
                zeros.unforeseen.append(root)
            elif edges and _is_narrow(band):
                zeros.edges.append(_edge(band))
        return zeros

    def tidied(self, point: Value) -> Value:
        """The number in a simpler form, if it has one."""
        if point.is_Rational or point.has(sp.Float, sp.CRootOf):
            return point
        with mpmath.workdps(50):
            near = mpmath.mpf(approximate(point, 50))
            simple = _recognised(near, abs(near) * mpmath.mpf("1e-40"))
        return simple if simple is not None else self._in_time(sp.simplify, point) or point

    def _exact(self, value: Value, window: Window, period: Value) -> Zeros:
        # SymPy's odd roots of negative numbers are complex, so it would drop true solutions.
        odd = has_odd_root(value)
        found = None if odd else self._in_time(sp.solveset, value, self.x, sp.S.Reals)
        candidates = list(_candidates(found, window))
        complete = None not in candidates
        if not complete and (period or not oscillates(value, self.x)):
            candidates += self._in_time(sp.solve, value, self.x, check=not odd) or []
        points = [point for point in candidates if _is_real_number(point)]
        if period:
            points = [within_period(point, period) for point in points]
        crowded = len(points) > _MOST_EXACT
        return Zeros(points[:_MOST_EXACT], complete=complete, crowded=crowded)

    def _in_time(self, solver: Callable[..., Value], *arguments: Value, **options: bool) -> Value:
        """What the solver returns, or None if it fails or takes too long."""

        def stop(*_: object) -> None:
            raise _OutOfTime

        began, digits = time.process_time(), mpmath.mp.prec
        earlier = signal.signal(signal.SIGVTALRM, stop)
        try:
            with suppress(_OutOfTime, Exception):  # SymPy gives up by errors of every kind.
                seconds = max(0.1, min(_SECONDS_A_TRY, self._seconds_left))
                signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.5)
                return solver(*arguments, **options)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, earlier)
            mpmath.mp.prec = digits
            self._seconds_left -= time.process_time() - began

    def _is_flat(self, value: Value, band: Band) -> bool:
        """Whether it is zero on a whole stretch, and not just too small for floating point."""
        if not band.zeros or band.zeros[1] - band.zeros[0] < 1e-6 * max(1, abs(band.start) / 1e6):
            return False
        first, last = band.zeros
        step = min((last - first) / 7, 0.0137)
        inside = (first + step, last - step, min(max(0.377, first + step), last - step))
        return all(self._is_zero(value, sp.Float(at, FLOAT_DIGITS)) for at in inside)

    def _is_zero(self, value: Value, point: Value) -> bool:
        """Rounded, as SymPy would work out a power such as x^x exactly, however long that takes."""
        return not refutes(equals_zero(value), {self.x: point.evalf(FLOAT_DIGITS)})

    def _root_in(self, value: Value, band: Band, window: Window) -> Value | None:
        if band.start <= window[0] or band.end >= window[1]:
            return None  # It fades there, as e^-x does, or it is beyond the search.
        simple = _recognised(*_centre_and_radius(band)) if _is_narrow(band) else None
        if simple is not None and self._is_zero(value, simple):
            return simple
        if band.end - band.start > max(1, abs(band.start) / 1000):
            return None
        with mpmath.workdps(4 * FLOAT_DIGITS):
            near = _lowest(precise(value, self.x), band)
            simple = _recognised(near, max(abs(near), band.end - band.start) * 1e-25)
            root = sp.Float(near, FLOAT_DIGITS) if simple is None else simple
        return root if self._is_zero(value, root) else None


def within_period(point: Value, period: Value) -> Value:
    """The point, moved by whole periods into the first one."""
    return point - period * math.floor(float(approximate(point / period, 20)) + 1e-13)


def _candidates(found: Value, window: Window) -> Iterator[Value | None]:
    """The members of SymPy's set that may matter. None stands for those that it can't list."""
    if isinstance(found, sp.FiniteSet) or found is sp.S.EmptySet:
        yield from found
    elif isinstance(found, sp.Interval):
        yield from (found.start, found.end)
    elif isinstance(found, sp.Union | sp.Intersection):
        for part in found.args:
            yield from _candidates(part, window)
    elif isinstance(found, sp.Complement):
        yield from _candidates(found.args[0], window)
    elif isinstance(found, sp.ConditionSet) and not found.base_set.has(sp.Interval, sp.S.Reals):
        yield from _candidates(found.base_set, window)
    elif isinstance(found, sp.ImageSet) and found.base_sets == (sp.S.Integers,):
        yield from _members(found.lamda, window)
    else:
        yield None


def _members(family: Value, window: Window) -> Iterator[Value | None]:
    start, step = family(0), sp.expand(family.expr.diff(*family.variables))
    if not (_is_real_number(step) and step):
        yield from (None, *map(family, range(-20, 21)))
    elif _is_real_number(start):
        ends = sorted((end - as_float(start)) / float(step) for end in window)
        turns = range(math.floor(ends[0]), math.ceil(ends[1]) + 1)
        yield from map(family, turns[: _MOST_EXACT + 1])


def _is_real_number(point: Value) -> bool:
    if not isinstance(point, sp.Expr) or point.free_symbols:
        return False
    near = approximate(point, 17)
    return bool(near.is_Number and near.is_finite)


def _holds_any(band: Band, places: list[float]) -> bool:
    slack = 1e-12 * abs(band.start) + 1e-18
    return any(band.start - slack <= place <= band.end + slack for place in places)


def _ends(band: Band, window: Window) -> list[Band]:
    first, last = band.zeros or window
    ends = (Band(band.start, first), Band(last, band.end))
    return [end for end in ends if end.start < end.end]


def _is_narrow(band: Band) -> bool:
    return band.end - band.start < 1e-6 * max(1, abs(band.start))


def _centre_and_radius(band: Band) -> tuple[Any, float]:
    centre = (band.start + band.end) / 2
    return mpmath.mpf(centre), 2 * (band.end - band.start) + 1e-13 * abs(centre)


def _edge(band: Band) -> Value:
    centre, radius = _centre_and_radius(band)
    simple = _recognised(centre, radius)
    return sp.Float(f"{float(centre):.12g}", FLOAT_DIGITS) if simple is None else simple


def _recognised(near: Any, radius: Any) -> Value | None:
    """A fraction, a fraction of π or the root of a fraction, if one is that near."""
    for forth, back in _FORMS if abs(near) < 1e15 else ():
        fraction = Fraction(float(forth(near))).limit_denominator(1000)
        simple = back(sp.Rational(fraction))
        is_simple = abs(fraction) < 10**5 or simple.is_Rational
        if is_simple and abs(mpmath.mpf(simple.evalf(60)) - near) <= radius:
            return simple
    return None


def _lowest(function: Callable[[Any], Any], band: Band) -> Any:
    """Where the function is nearest to zero, by golden-section search."""
    pad = band.end - band.start
    a, b = mpmath.mpf(band.start) - pad, mpmath.mpf(band.end) + pad
    tolerance = max(abs(a), abs(b)) * mpmath.mpf(10) ** (-FLOAT_DIGITS - 2)
    inner = a + (b - a) / mpmath.phi
    lowest = abs(function(inner))
    while abs(b - a) > tolerance:
        other = a + b - inner
        if (size := abs(function(other))) < lowest:
            inner, other, lowest = other, inner, size
        a, b = (other, b) if other < inner else (a, other)
    return inner
