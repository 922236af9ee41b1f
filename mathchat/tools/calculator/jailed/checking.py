"""Tests candidate solutions by substitution."""

import sympy as sp

from .vocabulary import Value, power

Solution = dict[Value, Value]


def surviving(candidates: list[Solution], relations: list[Value]) -> list[Solution]:
    """The candidates that no relation refutes."""
    return [one for one in candidates if not any(refutes(check, one) for check in relations)]


def refutes(relation: Value, solution: Solution) -> bool:
    """Whether the relation is false, or undefined, there. With letters left, it can't be told."""
    gap = _substituted(relation.lhs - relation.rhs, solution)
    if gap.free_symbols:
        return False
    rough, fine = _evaluated(gap, 20), _evaluated(gap, 40)
    if not fine.is_finite:
        return True
    real, imaginary = map(_settled, rough.as_real_imag(), fine.as_real_imag())
    if isinstance(relation, sp.Eq | sp.Ne):
        return bool(real.is_zero and imaginary.is_zero) == isinstance(relation, sp.Ne)
    return not (imaginary.is_zero and relation.func(real, 0))


def approximate(value: Value, digits: int) -> Value:
    """The value in decimals, without the rounding error that would make a real number complex."""
    if isinstance(value, sp.MatrixBase):
        return value.applyfunc(lambda entry: approximate(entry, digits))
    rough = _evaluated(value, digits)
    if not rough.has(sp.I):
        return rough
    parts = (_evaluated(value, digits + more).as_real_imag() for more in (20, 40))
    real, imaginary = map(_settled, *parts)
    return (real + sp.I * imaginary).evalf(digits)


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
