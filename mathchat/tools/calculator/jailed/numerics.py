"""Searches for solutions in floating point, which owes nothing to SymPy's solvers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp

from .checking import Solution, approximate
from .vocabulary import Value, letters_in

Array = Any
Window = tuple[float, float]

_ROUNDING = 1e-15
_UNDEFINED = 2
_ZOOMS, _ZOOM = 20, np.arange(1, 8) / 8
_MOST_CELLS = 4000
_STARTS, _NEWTON_STEPS = 24, 80
_factorial = np.vectorize(lambda x: math.gamma(x + 1) if -1 < x < 170 else math.nan)
_FUNCTIONS: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, name) for name in ("exp", "log", "floor", "sign", "conjugate")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan")},
    **{f"a{name}h": getattr(np, f"arc{name}h") for name in ("sin", "cos", "tan")},
    "cot": lambda x: 1 / np.tan(x),
    "sec": lambda x: 1 / np.cos(x),
    "csc": lambda x: 1 / np.sin(x),
    "coth": lambda x: 1 / np.tanh(x),
    "acot": lambda x: np.arctan(1 / x),
    "asec": lambda x: np.arccos(1 / x),
    "acsc": lambda x: np.arcsin(1 / x),
    "acoth": lambda x: np.arctanh(1 / x),
    "Abs": np.abs,
    "ceiling": np.ceil,
    "re": np.real,
    "im": np.imag,
    "Mod": np.mod,
    "Pow": np.power,
    "Mul": lambda *factors: reduce(np.multiply, factors),
    "Max": lambda *values: reduce(np.maximum, values),
    "Min": lambda *values: reduce(np.minimum, values),
    "erf": np.vectorize(math.erf),
    "factorial": _factorial,
    "binomial": lambda n, k: _factorial(n) / _factorial(k) / _factorial(n - k),
}


@dataclass(frozen=True)
class Band:
    """A stretch in which a function is zero, changes its sign, or ends."""

    start: float
    end: float
    zeros: Window | None = None
    """The first and the last point at which it can't be told from zero."""
    is_end: bool = False
    """Whether the function only ends here."""


def can_evaluate(value: Value, x: Value) -> bool:
    """Whether `bands` knows every function in it."""
    try:
        with np.errstate(all="ignore"):
            _floats(value, x, np.ones(1))
    except (KeyError, TypeError):
        return False
    return True


def bands(value: Value, x: Value, window: Window) -> tuple[list[Band], bool]:
    """Every band in the window, and whether there were too many to look at them all.

    A grid is made finer wherever the sign changes or the size dips, so that it finds a root that
    only touches zero, and one that lies next to a pole or to another root.
    """
    points, crowded = _grid(*window), False
    with np.errstate(all="ignore"):
        heights, errors = _floats(value, x, points)
        for _ in range(_ZOOMS):
            cells = _unresolved(points, heights, errors)
            if not cells.size:
                break
            crowded |= cells.size > _MOST_CELLS
            cells = cells[np.argsort(abs(points[cells]))[:_MOST_CELLS]]
            more = (points[cells, None] + np.diff(points)[cells, None] * _ZOOM).ravel()
            points, order = np.unique(np.concatenate([points, more]), return_index=True)
            pairs = zip((heights, errors), _floats(value, x, more), strict=True)
            heights, errors = (np.concatenate(pair)[order] for pair in pairs)
        return _bands(points, _signs(heights, errors)), crowded


def _grid(start: float, end: float) -> Array:
    steps = np.geomspace(1e-9, 1e15, 4000)
    near = np.arange(-10_000, 10_001) / 100  # Whole numbers count: (-2)^x is real only there.
    points = np.concatenate([np.linspace(start, end, 20_001), near, steps, -steps])
    return np.unique(points[(start <= points) & (points <= end)])


def _floats(value: Value, x: Value, points: Array) -> tuple[Array, Array]:
    """The real values at the points, NaN where there is none, and bounds on their rounding."""
    if value == x or not value.has(x):
        plain = points if value == x else np.full_like(points, float(value))
        return plain, abs(plain) * _ROUNDING
    is_root = value.is_Pow and value.exp.is_Rational
    parts = [_floats(part, x, points) for part in ([value.base] if is_root else value.args)]
    arguments, errors = zip(*parts, strict=True)
    if value.is_Add:
        return sum(arguments), sum(errors)
    function = _power(value.exp) if is_root else _FUNCTIONS[type(value).__name__]
    result = function(*arguments)
    if value.is_Mul or value.is_Pow or isinstance(value, sp.exp):
        has_underflowed = (result == 0) & np.all(arguments, axis=0)
        result = np.where(has_underflowed, np.copysign(math.ulp(0), result), result)
    error = abs(result) * _ROUNDING
    for index, (argument, slack) in enumerate(parts):
        moved = function(*arguments[:index], argument + slack, *arguments[index + 1 :])
        error = error + np.nan_to_num(abs(moved - result), posinf=0)
    return result, error


def _power(exponent: Value) -> Callable[..., Array]:
    if exponent.q % 2 == 0:
        return lambda base: base ** float(exponent)
    return lambda base: (np.sign(base) if exponent.p % 2 else 1) * abs(base) ** float(exponent)


def _signs(heights: Array, errors: Array) -> Array:
    is_zero = (abs(heights) <= 4 * errors) & np.isfinite(heights)
    return np.where(np.isnan(heights), _UNDEFINED, np.where(is_zero, 0, np.sign(heights)))


def _unresolved(points: Array, heights: Array, errors: Array) -> Array:
    """The cells of the grid that are worth a closer look."""
    signs, sizes = _signs(heights, errors), abs(heights)
    is_faint = sizes <= 40 * errors
    cells = (signs[:-1] != signs[1:]) & ~(is_faint[:-1] & is_faint[1:])
    middle, before, after = sizes[1:-1], sizes[:-2], sizes[2:]
    dips = (middle <= np.minimum(before, after)) & (signs[1:-1] != 0)
    dips &= middle * 1.001 + errors[1:-1] < np.maximum(before, after)
    dips &= (middle < before) & (middle < after) | (middle * 2 < np.maximum(before, after))
    cells[:-1] |= dips
    cells[1:] |= dips
    return np.flatnonzero(cells & (np.diff(points) > 2 * _ROUNDING * abs(points[1:])))


def _bands(points: Array, signs: Array) -> list[Band]:
    firsts = [0, *(np.flatnonzero(signs[:-1] != signs[1:]) + 1)]
    found = []
    for first, after in zip(firsts, [*firsts[1:], len(points)], strict=True):
        start = float(points[max(first - 1, 0)])
        if signs[first] == 0:
            end = float(points[min(after, len(points) - 1)])
            found.append(Band(start, end, (float(points[first]), float(points[after - 1]))))
        elif first and signs[first - 1] != 0:
            is_end = _UNDEFINED in signs[first - 1 : first + 1]
            found.append(Band(start, float(points[first]), is_end=is_end))
    return found


def misses_a_solution(equations: list[Value], unknowns: list[Value], found: list[Solution]) -> bool:
    """Whether Newton's method, from random complex starts, reaches a solution that isn't `found`.

    The equations are quotients of polynomials. Their other letters are given random values.
    """
    random = np.random.default_rng(0)
    others = sorted(letters_in(equations) - {*unknowns}, key=str)
    fixed = {letter: sp.Rational(int(random.integers(101, 300)), 97) for letter in others}
    tops, bottoms = zip(*(e.subs(fixed).as_numer_denom() for e in equations), strict=True)
    system = sp.Matrix([_without_repeats(top, unknowns) for top in tops])
    heights, slopes, divisors = (
        sp.lambdify([unknowns], part.evalf(), "numpy", dummify=True)
        for part in (system, system.jacobian(unknowns), sp.Matrix(bottoms))
    )
    known = [[approximate(x.xreplace(one).subs(fixed), 15) for x in unknowns] for one in found]
    members = [sp.lambdify([unknowns], one, "mpmath", dummify=True) for one in known]
    for _ in range(_STARTS):
        start = random.normal(size=(len(unknowns), 2)) @ [1, 1j] * 10 ** random.uniform(-1, 1.5)
        with np.errstate(all="ignore"):
            point = _newton(heights, slopes, start)
            if point is None or abs(divisors(point)).min() < 1e-6:
                continue
        if not any(_is_member(point, member) for member in members):
            return True
    return False


def _without_repeats(polynomial: Value, unknowns: list[Value]) -> Value:
    """Newton's method is slow and imprecise at a repeated root."""
    return sp.sqf_part(polynomial, *unknowns) if polynomial.has(*unknowns) else polynomial


def _newton(heights: Callable[..., Array], slopes: Callable[..., Array], point: Array) -> Array:
    for _ in range(_NEWTON_STEPS):
        height, slope = heights(point).ravel().astype(complex), slopes(point).astype(complex)
        if not (np.isfinite(height).all() and np.isfinite(slope).all()):
            break
        step = np.linalg.lstsq(slope, height, rcond=None)[0]
        if (abs(step) <= 1e-12 * (1 + abs(point))).all():
            is_root = (abs(height) <= 1e-12 * (abs(slope) @ (1 + abs(point)))).all()
            return point if is_root and abs(point).max() < 1e6 else None
        point = point - step
    return None


def _is_member(point: Array, solution: Callable[..., Any]) -> bool:
    """Whether the solution gives this point, once its free unknowns are the point's."""
    try:
        values = np.array([complex(value) for value in solution(list(map(complex, point)))])
    except ZeroDivisionError:
        return False
    return bool(np.allclose(values, point, rtol=1e-4, atol=1e-4))
