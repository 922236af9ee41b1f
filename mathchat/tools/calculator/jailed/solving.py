"""Solves equations, systems and inequalities, and says how sure the answer is."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

import sympy as sp

from .checking import Solution, has_odd_root, surviving
from .reader import Statements
from .vocabulary import ReadError, Value

_SCAN = [sp.Rational(step, 8) + sp.Rational(1, 1000) for step in range(-160, 161)]
_BY_RADICALS = 4
_Found = tuple[list[Solution], tuple[str, ...]]


@dataclass(frozen=True)
class Solved:
    """The solutions: as values of the unknowns or, if they can't be listed, as a `region`.

    `notes` may hold: `real` (only real values were sought), `infinite` (some unknowns are free),
    `periodic` (the region is one period), `incomplete` and `numeric`.
    """

    unknowns: list[Value]
    solutions: list[Solution] = field(default_factory=list)
    region: Value = None
    notes: tuple[str, ...] = ()


def solve(statements: Statements, unknowns: list[Value] | None = None) -> Solved:
    """Solve all the statements together. A bare expression stands for `= 0`."""
    equations, conditions = _sorted_out(statements.values)
    free = sorted(set().union(*(v.free_symbols for v in statements.values)), key=str)
    if not unknowns:
        names = {symbol.name for symbol in free}
        is_parametric = len(equations) == 1 and names & {"x", "y", "z"} == {"x"}
        unknowns = [sp.Symbol("x")] if is_parametric else free
    elif len(equations) > len(unknowns):  # As constants, the rest would make it inconsistent.
        unknowns = [*unknowns, *(symbol for symbol in free if symbol not in unknowns)]
    if not unknowns:
        raise ReadError("there is no unknown to solve for")
    if any(value.has(sp.core.function.AppliedUndef) for value in statements.values):
        raise ReadError("write out what f(...) or g(...) is, in place of its name")
    algebraic = all(equation.is_rational_function(*unknowns) for equation in equations)
    conditions += [sp.Ne(d, 0, evaluate=False) for d in statements.divisors if d.has(*unknowns)]
    conditions += _real_domain(sp.Tuple(*equations), unknowns)
    is_real = len(free) == 1 and unknowns == free and not (equations and algebraic)
    if is_real and (solved := _over_the_reals(equations, conditions, unknowns[0])):
        return solved
    if not equations:
        raise ReadError("only inequalities in one unknown that SymPy can solve are supported")
    return _by_elimination(equations, conditions, unknowns, algebraic)


def _sorted_out(values: list[Value]) -> tuple[list[Value], list[Value]]:
    """The expressions that must be zero, and the other conditions."""
    equations, conditions = [], []
    for value in values:
        if isinstance(value, sp.Rel) and not isinstance(value, sp.Eq):
            conditions.append(value)
            continue
        zero = (value.lhs - value.rhs if isinstance(value, sp.Eq) else value).doit()
        equations += list(zero) if isinstance(zero, sp.MatrixBase | sp.Tuple) else [zero]
    return equations, conditions


def _real_domain(value: Value, unknowns: list[Value]) -> list[Value]:
    """Where its logarithms and even roots are real, unless it is about complex numbers."""
    if value.has(sp.I):
        return []
    logs = [sp.Gt(log.args[0], 0, evaluate=False) for log in value.atoms(sp.log)]
    roots = (root for root in value.atoms(sp.Pow) if root.exp.is_Rational and root.exp.q % 2 == 0)
    radicands = [sp.Ge(root.base, 0, evaluate=False) for root in roots]
    return [condition for condition in logs + radicands if condition.has(*unknowns)]


def _over_the_reals(equations: list[Value], conditions: list[Value], x: Value) -> Solved | None:
    """SymPy's solveset, which unlike solve either finds every solution or says that it hasn't."""
    if any(map(has_odd_root, equations)):
        return None
    try:
        parts = [sp.solveset(part, x, sp.S.Reals) for part in equations]
        listed = bool(parts) and isinstance(parts[0], sp.FiniteSet)
        parts += [] if listed else [_where(condition, x) for condition in conditions]
        region = sp.Intersection(*parts)
    except (NotImplementedError, TypeError, ValueError):
        return None
    if region.has(sp.ConditionSet, sp.Intersection):
        return None
    if isinstance(region, sp.FiniteSet) or region is sp.S.EmptySet:
        found = [{x: sp.simplify(value)} for value in region]
        return Solved([x], surviving(found, _as_relations(equations) + conditions), notes=("real",))
    periodic = any(sp.periodicity(c.lhs - c.rhs, x) for c in conditions if not isinstance(c, sp.Ne))
    return Solved([x], region=region, notes=("real", "periodic") if periodic else ("real",))


def _where(condition: Value, x: Value) -> Value:
    if isinstance(condition, sp.Ne):
        return sp.S.Reals - sp.solveset(condition.lhs - condition.rhs, x, sp.S.Reals)
    return sp.solveset(condition.func(condition.lhs - condition.rhs, 0), x, sp.S.Reals)


def _by_elimination(
    equations: list[Value], conditions: list[Value], unknowns: list[Value], algebraic: bool
) -> Solved:
    remaining = [equation for equation in equations if sp.cancel(equation) != 0]
    notes: tuple[str, ...] = ()
    if not remaining:
        found: list[Solution] = [{}]
    elif algebraic:
        found, notes = _polynomial(remaining, unknowns)
        conditions = conditions + [_defined(equation) for equation in remaining]
    else:
        found, notes = _transcendental(remaining, unknowns)
    solutions = surviving(found, conditions)
    if any(len(solution) < len(unknowns) for solution in solutions):
        notes = (*notes, "infinite")
    return Solved(unknowns, solutions, notes=notes)


def _defined(equation: Value) -> Value:
    return sp.Ne(sp.denom(sp.together(equation)), 0, evaluate=False)


def _polynomial(equations: list[Value], unknowns: list[Value]) -> _Found:
    """SymPy's solve silently leaves out the roots that radicals can't express."""
    basis = sp.groebner([sp.numer(sp.together(e)) for e in equations], *unknowns, order="lex")
    *others, last = basis.exprs
    *earlier, x = unknowns
    is_hard = last.free_symbols == {x} and basis.domain in (sp.ZZ, sp.QQ) and _is_hard(last)
    if is_hard and len(others) == len(earlier) and all(_isolates(e, earlier) for e in others):
        (rules,) = sp.solve(others, earlier, dict=True) if others else [{}]
        roots = dict.fromkeys(sp.Poly(last, x).all_roots())
        return [{**{y: v.subs(x, r) for y, v in rules.items()}, x: r} for r in roots], ()
    found = _candidates(equations, unknowns)
    factors = (factor for part in basis.exprs for factor, _ in sp.factor_list(part)[1])
    doubtful = any(max(sp.Poly(f, *unknowns).degree_list()) > _BY_RADICALS for f in factors)
    return found, ("incomplete",) if doubtful or (not found and last.has(*unknowns)) else ()


def _isolates(equation: Value, unknowns: list[Value]) -> bool:
    """Whether it is a number times one of the unknowns, plus terms that have none of them."""
    polynomial = sp.Poly(equation, *unknowns)
    return bool(polynomial.is_linear and polynomial.LC().is_number)


def _is_hard(polynomial: Value) -> bool:
    """Whether some root would be a page of radicals, or have none."""
    factors = [factor for factor, _ in sp.Poly(polynomial).factor_list()[1]]
    return any(f.degree() > 2 and f.length() > 2 and not _is_tidy(f) for f in factors)


def _is_tidy(factor: Value) -> bool:
    return bool(factor.is_cyclotomic or factor.deflate()[1].degree() == 2)


def _transcendental(equations: list[Value], unknowns: list[Value]) -> _Found:
    try:
        return surviving(_candidates(equations, unknowns), _as_relations(equations)), (
            "incomplete",
        )
    except NotImplementedError:
        if len(equations) > 1 or [*equations[0].free_symbols] != unknowns:
            raise ReadError("SymPy has no method for these equations") from None
        return _scan(equations[0], unknowns[0]), ("numeric",)


def _as_relations(equations: list[Value]) -> list[Value]:
    return [sp.Eq(equation, 0, evaluate=False) for equation in equations]


def _candidates(equations: list[Value], unknowns: list[Value]) -> list[Solution]:
    # SymPy solves for absolute values only of what it knows to be real.
    real = any(equation.has(sp.Abs) for equation in equations)
    stand_ins = {x: sp.Dummy(x.name, real=True) if real else x for x in unknowns}
    back = {stand_in: x for x, stand_in in stand_ins.items()}
    found = sp.solve(
        [equation.xreplace(stand_ins) for equation in equations],
        list(back),
        dict=True,
        check=not any(map(has_odd_root, equations)),
    )
    return [{back[x]: value.xreplace(back) for x, value in one.items()} for one in found]


def _scan(equation: Value, x: Value) -> list[Solution]:
    """Roots where the sign changes between -20 and 20."""
    heights = [equation.evalf(subs={x: point}) for point in _SCAN]
    roots = []
    for (a, at_a), (b, at_b) in pairwise(zip(_SCAN, heights, strict=True)):
        if at_a.is_real and at_b.is_real and at_a * at_b < 0:
            with suppress(ValueError, ZeroDivisionError):
                root = sp.nsolve(equation, x, (a, b), solver="bisect", prec=30)
                whole = sp.Integer(round(root))
                is_whole = a < whole < b and equation.subs(x, whole) == 0
                roots.append({x: whole if is_whole else root})
    return roots
