"""What the form of an expression says of its domain and its period, and tests by substitution."""

from collections.abc import Callable
from functools import cache, reduce
from typing import Any

import mpmath
import sympy as sp

from .vocabulary import Value, power

Solution = dict[Value, Value]
FLOAT_DIGITS = 30
"""The digits of a root that has no exact form."""
WAVE_TYPES = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc)
_STAIRS = (sp.floor, sp.ceiling, sp.Mod)
_NEEDS: dict[tuple[type, ...], Callable[[Value], tuple[type, Value]]] = {
    (sp.log,): lambda u: (sp.Gt, u),
    (sp.tan, sp.sec): lambda u: (sp.Ne, sp.cos(u)),
    (sp.cot, sp.csc): lambda u: (sp.Ne, sp.sin(u)),
    (sp.factorial,): lambda u: (sp.Ge, u),
    (sp.coth,): lambda u: (sp.Ne, u),
    (sp.asin, sp.acos): lambda u: (sp.Ge, 1 - u**2),
    (sp.asec, sp.acsc): lambda u: (sp.Ge, u**2 - 1),
    (sp.acosh,): lambda u: (sp.Ge, u - 1),
    (sp.atanh,): lambda u: (sp.Gt, 1 - u**2),
    (sp.acoth,): lambda u: (sp.Gt, u**2 - 1),
}


def satisfies(solution: Solution, relations: list[Value]) -> bool:
    """Whether no relation refutes it."""
    return not any(refutes(relation, solution) for relation in relations)


def refutes(relation: Value, solution: Solution) -> bool:
    """Whether the relation is false, or undefined, there. With letters left, it can't be told."""
    gap = relation.lhs - relation.rhs
    if len(solution) == 1 and gap.free_symbols <= {*solution}:
        ((x, point),) = solution.items()
        if point.has(sp.Float) and point.is_number:
            return not _fits(relation, *_near(gap, x, point))
    gap = _substituted(gap, solution)
    if gap.free_symbols:
        return False
    return not _fits(relation, _evaluated(gap, 20), _evaluated(gap, 40))


def _fits(relation: Value, rough: Value, fine: Value) -> bool:
    """Whether the relation holds, if its sides differ by this at two precisions."""
    if not fine.is_finite:
        return False
    real, imaginary = map(_settled, rough.as_real_imag(), fine.as_real_imag())
    if isinstance(relation, sp.Eq | sp.Ne):
        return bool(real.is_zero and imaginary.is_zero) == isinstance(relation, sp.Eq)
    return bool(imaginary.is_zero and relation.func(real, 0))


def _near(gap: Value, x: Value, point: Value) -> tuple[Value, Value]:
    """The gap at a rounded point. It is zero if it is much larger a little way to either side."""
    function, centre = precise(gap, x), point.evalf(2 * FLOAT_DIGITS)
    with mpmath.workdps(3 * FLOAT_DIGITS):
        rough = function(mpmath.mpf(centre))
    with mpmath.workdps(5 * FLOAT_DIGITS):
        shift = mpmath.mpf(10) ** (8 - FLOAT_DIGITS)
        fine, *sides = (function(mpmath.mpf(centre) * (1 + way * shift)) for way in (0, -1, 1))
        if 10 * abs(fine) < min(map(abs, sides)):
            rough = fine = mpmath.mpf(0)
        return sp.S(rough), sp.S(fine)


@cache
def precise(value: Value, x: Value) -> Callable[[Any], Any]:
    """The value as a function of `x` at mpmath's precision. It is infinite where undefined."""
    real = value.replace(
        lambda part: part.is_Pow and part.exp.is_Rational and part.exp.q % 2 and part.exp.q > 1,
        lambda root: sp.sign(root.base) ** root.exp.p * abs(root.base) ** root.exp,
    )
    function = sp.lambdify(x, real, "mpmath", dummify=True)

    def evaluate(point: Any) -> Any:
        try:
            return mpmath.mpmathify(function(point))
        except (ArithmeticError, TypeError, ValueError):
            return mpmath.inf

    return evaluate


@cache
def approximate(value: Value, digits: int) -> Value:
    """The value in decimals, without the rounding error that would make a real number complex."""
    if isinstance(value, sp.MatrixBase):
        return value.applyfunc(lambda entry: approximate(entry, digits))
    rough = _evaluated(value, digits)
    if not rough.has(sp.I) or rough.free_symbols:
        return rough
    parts = (_evaluated(value, digits + more).as_real_imag() for more in (20, 40))
    real, imaginary = map(_settled, *parts)
    return (real + sp.I * imaginary).evalf(digits)


def as_float(value: Value) -> float:
    """The nearest float to a real number."""
    return float(approximate(value, 17))


def has_odd_root(value: Value) -> bool:
    """Whether it takes an odd root of an unknown, which SymPy would let be complex."""
    roots = (p for p in value.atoms(sp.Pow) if p.exp.is_Rational and p.base.free_symbols)
    return any(root.exp.q > 1 and root.exp.q % 2 for root in roots)


def _evaluated(value: Value, digits: int) -> Value:
    # Their own evalf bisects, which takes seconds for each complex root.
    roots = {root: root.eval_approx(digits + 10) for root in value.atoms(sp.CRootOf)}
    return value.xreplace(roots).evalf(digits)


def _settled(rough: Value, fine: Value) -> Value:
    """A number that changes with the precision is the rounding error of a zero."""
    return fine if abs(rough - fine) <= abs(fine) / 10**10 and fine.is_comparable else sp.S.Zero


def _substituted(value: Value, solution: Solution) -> Value:
    """Like `subs`, but an odd root of a negative number is real."""
    if not has_odd_root(value):
        return value.subs(solution)
    parts = [_substituted(part, solution) for part in value.args]
    return power(*parts) if value.is_Pow else value.func(*parts)


def domain(value: Value, unknowns: list[Value]) -> list[Value]:
    """The conditions for every part of it to be defined and, unless it holds i, to be real."""
    needs = [need(part.args[0]) for kinds, need in _NEEDS.items() for part in value.atoms(*kinds)]
    for base, exponent in (part.args for part in value.atoms(sp.Pow)):
        if exponent.is_negative:
            needs.append((sp.Ne, base))
        if exponent.is_Rational and exponent.q % 2 == 0:
            needs.append((sp.Ge, base))
    is_complex = value.has(sp.I)
    conditions = {
        kind(side, 0, evaluate=False)
        for kind, side in needs
        if side.has(*unknowns) and (kind is sp.Ne or not is_complex)
    }
    return list(sp.ordered(conditions))


def bends(value: Value, x: Value) -> list[Value]:
    """Expressions at whose zeros the value changes from one formula to another."""
    found = [part.args[0] for part in value.atoms(sp.Abs, sp.sign)]
    found += [part.base for part in value.atoms(sp.Pow) if not part.exp.is_Integer]
    found += [sp.sin(sp.pi * part.args[0]) for part in value.atoms(sp.floor, sp.ceiling)]
    for choice in value.atoms(sp.Max, sp.Min):
        found += [a - b for a, b in sp.utilities.iterables.subsets(choice.args, 2)]
    return list(sp.ordered(part for part in found if part.has(x)))


def oscillates(value: Value, x: Value) -> bool:
    """Whether it may change its sign without end."""
    return any(part.has(x) for part in value.atoms(*WAVE_TYPES, *_STAIRS))


def period(value: Value, x: Value) -> Value | None:
    """A period of every term as it is written, so that it is one of the domain too."""
    periods, repeating = [], {}
    for part in value.atoms(*WAVE_TYPES, sp.Mod):
        rate = part.args[0].diff(x)
        length = part.args[1] if isinstance(part, sp.Mod) else 2 * sp.pi
        if rate.is_number and rate.is_real and rate and length.is_number:
            periods.append(abs(length / rate))
            repeating[part] = sp.Dummy()
    if not periods or value.xreplace(repeating).has(x):
        return None
    ratios = [one / periods[0] for one in periods]
    if not all(ratio.is_Rational for ratio in ratios):
        return None
    return periods[0] * reduce(sp.lcm, ratios)
