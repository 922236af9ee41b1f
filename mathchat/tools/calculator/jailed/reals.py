"""Solves equations and inequalities in one real unknown.

The zeros of the statements cut the line into points and stretches, and each is then tested. What
repeats is solved over one period, and laid out over the range that the other conditions allow.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import sympy as sp

from .checking import (
    FLOAT_DIGITS,
    approximate,
    as_float,
    bends,
    oscillates,
    period,
    satisfies,
)
from .numerics import Window
from .roots import RootFinder, Zeros, within_period
from .vocabulary import Value, equals_zero, gap

USUAL_WINDOW = (-20.0, 20.0)
_WIDE_WINDOW = (-1e9, 1e9)
_MOST_LISTED = 40


@dataclass(frozen=True)
class Piece:
    """A point or an interval. With a `step`, it is moved by n steps for each n in `turns`."""

    start: Value
    end: Value
    left_open: bool = False
    right_open: bool = False
    step: Value = None
    turns: tuple[Value, Value] = (-sp.oo, sp.oo)

    @property
    def is_point(self) -> bool:
        """Whether it has no length."""
        return bool(self.start == self.end)

    def moved(self, distance: Value) -> "Piece":
        """One copy of it."""
        return Piece(self.start + distance, self.end + distance, self.left_open, self.right_open)

    def nearest(self) -> "Piece":
        """Of a family, the copy that is moved least."""
        return self.moved((self.step or 0) * min(max(self.turns[0], 0), self.turns[1]))


class RealSolver:
    """Solves one set of statements, and keeps what limits the answer."""

    def __init__(self, x: Value, usual: Window) -> None:
        """`usual` is the range to search where there is neither a period nor a bound."""
        self.sure = True
        """Whether SymPy holds that nothing is missing, and the numerical search agrees."""
        self.searched: Window | None = None
        """The range that an unsure answer comes from, unless it was a whole period."""
        self.crowded = False
        self._x, self._usual = x, usual
        self._finder = RootFinder(x)

    def solve(self, relations: list[Value]) -> list[Piece]:
        """Where all the relations hold. They must include their own domain."""
        x = self._x
        waves = [relation for relation in relations if oscillates(relation, x)]
        bounds = [relation for relation in relations if relation not in waves]
        if not waves:
            return self._on_the_line(relations)
        if _equations(bounds) and not self._zeros(_equations(bounds)[0], _WIDE_WINDOW).flat:
            return self._on_the_line(bounds + waves)
        allowed = self._on_the_line(bounds)
        if not allowed:
            return []
        if length := period(sp.Tuple(*waves), x):
            return self._repeating(waves, length, allowed)
        for equation in _equations(waves)[:1]:
            if (factors := _factors(equation, x)) != [gap(equation)]:
                others = [relation for relation in relations if relation is not equation]
                cases = ([equals_zero(factor), *others] for factor in factors)
                return _without_repeats([piece for case in cases for piece in self.solve(case)])
        return self._in_range(waves + bounds, allowed[0].start, allowed[-1].end)

    def _on_the_line(self, relations: list[Value]) -> list[Piece]:
        """For statements that have only so many zeros."""
        return self._between(relations, -sp.oo, sp.oo, _WIDE_WINDOW)

    def _in_range(self, relations: list[Value], start: Value, end: Value) -> list[Piece]:
        """For statements that go on changing without a period, of which only a range is known."""
        if not (start.is_finite and end.is_finite):
            low, high = map(sp.Integer, self._usual)
            start, end = (
                start if start.is_finite else min(low, end + low),
                end if end.is_finite else max(high, start + high),
            )
            self._doubt((as_float(start), as_float(end)))
        return self._between(relations, start, end, (as_float(start), as_float(end)))

    def _repeating(self, waves: list[Value], length: Value, allowed: list[Piece]) -> list[Piece]:
        pieces = self._between(waves, sp.S.Zero, length, (0, float(length)), length)
        if pieces == [Piece(sp.S.Zero, length)]:
            return allowed
        if len(pieces) > 1 and pieces[0].start == 0 and pieces[-1].end == length:
            first, last = pieces[0], pieces.pop().moved(-length)
            if not first.left_open:
                pieces[0] = replace(first, start=last.start, left_open=last.left_open)
            else:
                pieces.append(last.moved(length))
        pieces, length = _shortest_period(pieces, length)
        laid = [
            copy for span in allowed for one in pieces for copy in _laid_over(span, one, length)
        ]
        return _listed(laid)

    def _between(
        self, relations: list[Value], start: Value, end: Value, window: Window, length: Value = None
    ) -> list[Piece]:
        """The solutions from `start` to `end`. The numerical search covers `window`."""
        equations = _equations(relations)
        sources = [self._zeros(equation, window, length) for equation in equations[:1]]
        stretches = not sources or sources[0].flat
        if stretches:
            cutting = [*map(gap, relations), *bends(sp.Tuple(*relations), self._x)]
            padded = _padded(window)
            sources = [
                self._finder.zeros(value, padded, length, True) for value in dict.fromkeys(cutting)
            ]
        exact = _distinct([point for zeros in sources for point in zeros.exact])
        found = [point for zeros in sources for point in (*zeros.unforeseen, *zeros.edges)]
        found = [within_period(point, length) for point in found] if length else found
        ends = [point for point in (start, end) if stretches and point.is_finite]
        cuts = _distinct([*ends, *exact, *found])
        cuts = [cut for cut in cuts if _order(start, cut) <= 0 <= _order(end, cut)]
        pieces = [Piece(cut, cut) for cut in cuts if satisfies({self._x: cut}, relations)]
        if stretches:
            line = [*[start][start.is_finite :], *cuts, *[end][end.is_finite :]]
            for left, right in pairwise(line):
                if satisfies({self._x: inside(left, right)}, relations):
                    pieces.append(Piece(left, right, True, True))
            pieces = _joined(pieces)
        used = {point for piece in pieces for point in (piece.start, piece.end)}
        self.crowded |= any(zeros.crowded for zeros in sources)
        is_agreed = used <= {*exact, start, end} and all(zeros.complete for zeros in sources)
        if self.crowded or not is_agreed:
            self._doubt(None if length else window)
        tidy = {point: self._finder.tidied(point) if point.is_finite else point for point in used}
        return [replace(piece, start=tidy[piece.start], end=tidy[piece.end]) for piece in pieces]

    def _zeros(self, equation: Value, window: Window, length: Value = None) -> Zeros:
        return self._finder.zeros(gap(equation), _padded(window), length)

    def _doubt(self, window: Window | None) -> None:
        self.sure = False
        known = [span for span in (self.searched, window) if span]
        self.searched = min(known, key=lambda span: span[1] - span[0], default=None)


def inside(start: Value, end: Value) -> Value:
    """A point between the two that is not far out, and is unlikely to be special."""
    a, b = (approximate(point, FLOAT_DIGITS + 10) for point in (start, end))
    step = sp.Float("0.4142135", FLOAT_DIGITS + 10)
    if a < 0 < b:
        return step * min(b, 1)
    step *= min(b - a, max(1, min(abs(a), abs(b)) / 1000))
    return a + step if a >= 0 else b - step


def _equations(relations: list[Value]) -> list[Value]:
    return [relation for relation in relations if isinstance(relation, sp.Eq)]


def _factors(equation: Value, x: Value) -> list[Value]:
    """The factors that can make it zero, if one of them has a period. Else its whole self."""
    top = sp.factor_terms(sp.numer(sp.together(gap(equation))))
    powers = (factor.as_base_exp() for factor in sp.Mul.make_args(sp.factor(top)))
    factors = [base if power.is_positive else base**power for base, power in powers]
    factors = [factor for factor in factors if factor.has(x)]
    is_simpler = any(period(factor, x) for factor in factors) and not period(gap(equation), x)
    return factors if is_simpler else [gap(equation)]


def _padded(window: Window) -> Window:
    pad = (window[1] - window[0]) / 1000 + 1e-9
    return window[0] - pad, window[1] + pad


def _order(a: Value, b: Value) -> int:
    """-1, 0 or 1, as `a` is below, at or above `b`."""
    rough = 12 if a.has(sp.Float) or b.has(sp.Float) else FLOAT_DIGITS
    a, b = approximate(a, FLOAT_DIGITS + 5), approximate(b, FLOAT_DIGITS + 5)
    if a == b or (a.is_finite and b.is_finite and abs(a - b) * 10**rough <= max(abs(a), abs(b))):
        return 0
    return 1 if a > b else -1


def _distinct(points: list[Value]) -> list[Value]:
    """In ascending order. Of equal points, the one that was given first stays."""
    kept: list[tuple[int, Value]] = []
    for entry in sorted(enumerate(points), key=lambda pair: approximate(pair[1], FLOAT_DIGITS)):
        if kept and _order(kept[-1][1], entry[1]) == 0:
            kept[-1] = min(kept[-1], entry)
        else:
            kept.append(entry)
    return [point for _, point in kept]


def _joined(pieces: list[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for piece in sorted(pieces, key=_position):
        last = joined[-1] if joined else None
        if last and last.end == piece.start and not (last.right_open and piece.left_open):
            joined[-1] = replace(last, end=piece.end, right_open=piece.right_open)
        else:
            joined.append(piece)
    return joined


def _position(piece: Piece) -> tuple[Value, bool]:
    return approximate(piece.start, FLOAT_DIGITS), piece.left_open


def _shortest_period(pieces: list[Piece], length: Value) -> tuple[list[Piece], Value]:
    """0 and π, every 2π, are 0 every π."""
    for count in range(1, len(pieces)):
        step = length * count / len(pieces)
        pairs = zip(pieces, pieces[count:], strict=False)
        if len(pieces) % count == 0 and all(_is_same(a.moved(step), b) for a, b in pairs):
            return pieces[:count], step
    return pieces, length


def _is_same(a: Piece, b: Piece) -> bool:
    same_ends = (a.left_open, a.right_open) == (b.left_open, b.right_open)
    return same_ends and _order(a.start, b.start) == 0 == _order(a.end, b.end)


def _laid_over(span: Piece, piece: Piece, step: Value) -> Iterator[Piece]:
    """The copies of `piece` within `span`: those that are cut short, and the rest as a family."""
    first, last, tried = -sp.oo, sp.oo, set()
    if span.start.is_finite:
        turn = math.floor(as_float((span.start - piece.start) / step))
        first, tried = sp.Integer(turn + 2), {turn - 1, turn, turn + 1}
    if span.end.is_finite:
        turn = math.ceil(as_float((span.end - piece.end) / step))
        last, tried = sp.Integer(turn - 2), tried | {turn - 1, turn, turn + 1}
    copies = {turn: piece.moved(turn * step) for turn in tried}
    parts = {turn: _overlap(copy, span) for turn, copy in copies.items()}
    whole = [sp.Integer(turn) for turn, part in parts.items() if part == copies[turn]]
    yield from (part for turn, part in parts.items() if part and turn not in whole)
    if turns := whole + ([first, last] if first <= last else []):
        yield replace(piece, step=step, turns=(min(turns), max(turns)))


def _overlap(piece: Piece, span: Piece) -> Piece | None:
    if (order := _order(span.start, piece.start)) > 0 or (order == 0 and span.left_open):
        piece = replace(piece, start=span.start, left_open=span.left_open)
    if (order := _order(span.end, piece.end)) < 0 or (order == 0 and span.right_open):
        piece = replace(piece, end=span.end, right_open=span.right_open)
    order = _order(piece.start, piece.end)
    if order == 0 and not (piece.left_open or piece.right_open):
        return replace(piece, end=piece.start)
    return piece if order < 0 else None


def _listed(pieces: list[Piece]) -> list[Piece]:
    """With the families written out that end, unless they are too long."""
    ending = [
        piece for piece in pieces if piece.step and (piece.turns[1] - piece.turns[0]).is_finite
    ]
    if sum(piece.turns[1] - piece.turns[0] + 1 for piece in ending) > _MOST_LISTED:
        ending = []
    copies = [
        piece.moved(n * piece.step)
        for piece in ending
        for n in range(piece.turns[0], piece.turns[1] + 1)
    ]
    return sorted([piece for piece in pieces if piece not in ending] + copies, key=_position)


def _without_repeats(pieces: list[Piece]) -> list[Piece]:
    def is_in(point: Value, family: Piece) -> bool:
        turn = round(as_float((point - family.start) / family.step))
        is_turn = family.turns[0] <= turn <= family.turns[1]
        return bool(is_turn) and _order(family.start + turn * family.step, point) == 0

    families = [piece for piece in pieces if piece.step]
    single = [
        piece
        for piece in dict.fromkeys(pieces)
        if not (piece.step or (piece.is_point and any(is_in(piece.start, f) for f in families)))
    ]
    return sorted(single, key=_position) + families
