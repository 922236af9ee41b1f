"""Solves equations, systems and inequalities, and says how sure the answer is."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product

import sympy as sp

from .checking import FLOAT_DIGITS, Solution, domain, has_odd_root, refutes, satisfies
from .numerics import can_evaluate, misses_a_solution
from .reals import USUAL_WINDOW, Piece, RealSolver
from .system import System
from .vocabulary import ReadError, Value, equals_zero, explained, gap, letters_in

_BY_RADICALS = 4
_THREE_TURNS = (-1080.0, 1080.0)
_REPEATING = "These repeat, so there are more. To have them listed, give a short range."
_Found = tuple[list[Solution], tuple[str, ...]]


@dataclass(frozen=True)
class Solved:
    """The solutions: as values of the unknowns or, if they can't be listed, as a `region`.

    `notes` may hold: `real` (only real values were sought), `infinite` (some unknowns are free),
    `incomplete` and `numeric`. `remarks` are sentences that say more of them.
    """

    unknowns: list[Value]
    solutions: list[Solution] = field(default_factory=list)
    region: list[Piece] | None = None
    notes: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    provisos: tuple[Value, ...] = ()
    """The conditions that depend on letters which are still free."""


@explained("SymPy has no method for these equations")
def solve(system: System) -> Solved:
    """Solve all the relations together."""
    equations, conditions = _sorted_out(system.relations)
    free, unknowns = letters_in(system.relations), system.unknowns
    algebraic = all(equation.is_rational_function(*unknowns) for equation in equations)
    terms = [term for term in system.terms if term.free_symbols <= {*free, *unknowns}]
    limits = domain(sp.Tuple(*equations, *conditions, *terms), unknowns)
    is_empty = algebraic and all(sp.cancel(equation) == 0 for equation in equations)
    is_bounded = any(not isinstance(condition, sp.Ne) for condition in conditions + limits)
    is_real = not algebraic or not equations or (is_empty and is_bounded)
    if is_real and free <= {*unknowns}:
        relations = [*map(equals_zero, equations), *conditions, *limits]
        if solved := _by_substitution(relations, unknowns, bool(system.degrees)):
            return solved
    if not equations:
        raise ReadError("only inequalities in one unknown that SymPy can solve are supported")
    solved = _by_elimination(equations, conditions + limits, unknowns, algebraic)
    bounds = [condition for condition in limits if not isinstance(condition, sp.Ne)]
    return _within(solved, conditions + bounds)


def _sorted_out(values: list[Value]) -> tuple[list[Value], list[Value]]:
    """The expressions that must be zero, and the other conditions."""
    equations, conditions = [], []
    for value in values:
        if not isinstance(value, sp.Eq):
            conditions.append(value)
            continue
        zero = gap(value).doit()
        equations += list(zero) if isinstance(zero, sp.MatrixBase | sp.Tuple) else [zero]
    return equations, conditions


def _by_substitution(relations: list[Value], unknowns: list[Value], degrees: bool) -> Solved | None:
    """The real solutions, if equations give each unknown but one in terms of the rest."""
    if len(unknowns) == 1:
        return _over_the_reals(relations, unknowns[0], degrees)
    whole, rule = sp.Tuple(*relations), next(_isolated(relations, unknowns), None)
    if rule is None or whole.has(sp.I) or has_odd_root(whole):
        return None
    x, value = rule
    rest = _put_in({x: value}, relations)
    if not satisfies({}, rest):
        return Solved(unknowns, notes=("real",))
    rest = [relation for relation in rest if sp.expand(relation.lhs).free_symbols]
    if not any(isinstance(relation, sp.Eq) for relation in rest):
        return None
    solved = _by_substitution(rest, [other for other in unknowns if other != x], degrees)
    if solved is None or not all(piece.is_point for piece in solved.region or ()):
        return None
    if solved.region:
        first = [{solved.unknowns[0]: piece.nearest().start} for piece in solved.region]
        solved = Solved(unknowns, first, notes=("incomplete",), remarks=(_REPEATING,))
    solutions = [{x: sp.simplify(value.subs(one)), **one} for one in solved.solutions]
    return replace(solved, unknowns=unknowns, solutions=solutions)


def _put_in(solution: Solution, relations: list[Value]) -> list[Value]:
    return [one.func(gap(one).subs(solution), 0, evaluate=False) for one in relations]


def _isolated(relations: list[Value], unknowns: list[Value]) -> Iterator[tuple[Value, Value]]:
    """Each unknown that is a plain term of an equation, with what the equation makes it."""
    for relation, x in product(relations, unknowns):
        rest, term = gap(relation).as_independent(x, as_Add=True)
        if isinstance(relation, sp.Eq) and term != 0 and (term / x).is_number:
            yield x, -rest / (term / x)


def _over_the_reals(relations: list[Value], x: Value, degrees: bool = False) -> Solved | None:
    """None if there is a function in it that the numerical search doesn't know."""
    relations = [part for relation in relations for part in _real_parts(relation, x)]
    if not all(can_evaluate(gap(relation), x) for relation in relations):
        return None
    solver = RealSolver(x, _THREE_TURNS if degrees else USUAL_WINDOW)
    pieces = solver.solve(relations)
    solved = Solved([x], notes=("real",)) if solver.sure else _doubted(x, solver)
    if all(piece.is_point and not piece.step for piece in pieces):
        return replace(solved, solutions=[{x: piece.start} for piece in pieces])
    return replace(solved, region=pieces)


def _real_parts(relation: Value, x: Value) -> list[Value]:
    """An equation with i in it as two without."""
    difference = gap(relation).doit()
    if not (isinstance(relation, sp.Eq) and difference.has(sp.I)):
        return [relation.func(difference, 0, evaluate=False)]
    real = sp.Dummy(real=True)
    parts = difference.subs(x, real).as_real_imag()
    return [equals_zero(part.subs(real, x)) for part in parts if part != 0]


def _doubted(x: Value, solver: RealSolver) -> Solved:
    remarks = ["There may be more of them than can be listed."] if solver.crowded else []
    if solver.searched == USUAL_WINDOW:
        return Solved([x], notes=("numeric",), remarks=tuple(remarks))
    where = "over one period"
    if solver.searched:
        where = "between {:,.10g} and {:,.10g}".format(*solver.searched)
    remarks.insert(0, f"Real solutions were sought numerically, {where}.")
    return Solved([x], notes=("incomplete",), remarks=tuple(remarks))


def _within(solved: Solved, conditions: list[Value]) -> Solved:
    """Applies the conditions to solutions with letters left in them, or says that it hasn't."""
    kept = []
    provisos: dict[Value, None] = {}
    for solution in solved.solutions:
        left = _put_in(solution, conditions)
        letters = letters_in(left)
        if len(letters) == 1:
            (x,) = letters
            open_ones = [condition for condition in left if condition.has(x)]
            where = _over_the_reals(open_ones + domain(sp.Tuple(*open_ones), [x]), x)
            if where == Solved([x], notes=("real",)):
                continue
        kept.append(solution)
        pairs = zip(conditions, left, strict=True)
        provisos |= {condition: None for condition, rest in pairs if rest.free_symbols}
    notes = [note for note in solved.notes if kept or note != "infinite"]
    if any(not isinstance(condition, sp.Ne) for condition in conditions) and not kept:
        notes.append("real")
    return replace(solved, solutions=kept, notes=tuple(notes), provisos=tuple(provisos))


def _by_elimination(
    equations: list[Value], conditions: list[Value], unknowns: list[Value], algebraic: bool
) -> Solved:
    if algebraic:
        equations = [_without_hidden_zeros(equation, unknowns) for equation in equations]
    # SymPy takes minutes over a coefficient such as sin 40°, so a letter stands in for each.
    letters = {number: sp.Dummy() for number in _named_numbers(sp.Tuple(*equations))}
    remaining = [equation for equation in equations if sp.cancel(equation.xreplace(letters)) != 0]
    notes: tuple[str, ...] = ()
    if not remaining:
        found: list[Solution] = [{}]
    elif algebraic:
        found, notes = _polynomial([equation.xreplace(letters) for equation in remaining], unknowns)
        numbers = {letter: number for number, letter in letters.items()}
        found = [{x: value.xreplace(numbers) for x, value in one.items()} for one in found]
        found = [one for one in found if not any(refutes(_defined(v), {}) for v in one.values())]
        near = {number: sp.Rational(str(number.evalf(FLOAT_DIGITS))) for number in letters}
        rounded = [equation.xreplace(near) for equation in remaining]
        if not notes and misses_a_solution(rounded, unknowns, found):
            notes = ("incomplete",)
        conditions = conditions + [_defined(equation) for equation in remaining]
    else:
        found = _candidates(remaining, unknowns)
        conditions = [*map(equals_zero, remaining), *conditions]
        notes = ("incomplete",)
    solutions = [solution for solution in found if satisfies(solution, conditions)]
    if any(len(solution) < len(unknowns) for solution in solutions):
        notes = (*notes, "infinite")
    return Solved(unknowns, solutions, notes=notes)


def _named_numbers(value: Value) -> list[Value]:
    return [part for part in sp.ordered(value.atoms(sp.Function)) if part.is_comparable]


def _without_hidden_zeros(equation: Value, unknowns: list[Value]) -> Value:
    """Without the terms whose coefficient is zero by an identity, as sin 40° - cos 50° is."""

    def kept(coefficient: Value) -> Value:
        is_zero = coefficient.is_number and not refutes(equals_zero(coefficient), {})
        return sp.S.Zero if is_zero else coefficient

    return sp.collect(sp.expand(equation), unknowns, kept) if _named_numbers(equation) else equation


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
    is_lost = bool(earlier) and not found and last.has(*unknowns)
    return found, ("incomplete",) if doubtful or is_lost else ()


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
