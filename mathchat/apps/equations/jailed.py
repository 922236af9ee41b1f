"""What the steps call besides the calculator. This file runs in the sandbox, and only there."""

import json
import re

import sympy as sp

from mathchat.tools.calculator.jailed.checking import Solution, refutes
from mathchat.tools.calculator.jailed.reader import Statements, read, read_all
from mathchat.tools.calculator.jailed.solving import Solved
from mathchat.tools.calculator.jailed.vocabulary import ReadError, Value
from mathchat.tools.calculator.jailed.writing import as_decimal, as_region, as_text

_DIGITS = 12
_NUMERIC_TOLERANCE = 1e-15


def unknown_names(text: str, typed: str) -> list[str]:
    """The names that were typed. With none, e and i count if the equations need more unknowns."""
    if names := [name.lstrip("\\") for name in re.findall(r"[^\s,;]+", typed)]:
        for name in names:
            if not isinstance(read(name, names), sp.Symbol):
                raise ReadError(f"'{name}' is not an unknown's name")
        return names
    equations = [it for it in relations(read_all(text)) if isinstance(it, sp.Eq)]
    plain = sp.Tuple(*equations).free_symbols
    if len(plain) >= len(equations):
        return []
    every = sp.Tuple(*read_all(text, ["e", "i", "E", "I"]).values).free_symbols
    return sorted(map(str, every)) if len(plain) < len(every) <= len(equations) else []


def relations(system: Statements) -> list[Value]:
    """The statements, with `= 0` after each bare expression."""
    if not all(isinstance(it, sp.Rel | sp.Expr) for it in system.values):
        raise ReadError("write each equation on its own, not in a list or a matrix")
    return [it if isinstance(it, sp.Rel) else sp.Eq(it, 0, evaluate=False) for it in system.values]


def decimal(value: Value) -> str:
    """The value to 12 digits, or as it stands if that is exact or has letters in it."""
    return as_decimal(value, _DIGITS) or as_text(value)


def described(solved: Solved) -> str:
    """What was found, a solution to a line."""
    if solved.region is not None:
        return as_region(solved.unknowns[0], solved.region)
    lines = (", ".join(f"{x} = {as_text(v)}" for x, v in one.items()) for one in solved.solutions)
    return "\n".join(line or "every value" for line in lines) or "no solution"


def points(solved: Solved) -> list[Solution]:
    """Every solution or, of a region, one from each of its parts."""
    if solved.region is None:
        return solved.solutions
    return [{solved.unknowns[0]: point} for point in _members(solved.region)]


def _members(region: Value) -> list[Value]:
    if isinstance(region, sp.Union):
        return [point for part in region.args for point in _members(part)]
    if isinstance(region, sp.ImageSet):
        return [region.lamda(0)] if region.base_sets == (sp.S.Integers,) else []
    if isinstance(region, sp.Interval):
        start, end = region.start, region.end
        inside = ((start + end) / 2, start + 1, end - 1, sp.S.Zero)
        return [next(point for point in inside if point.is_finite)]
    return list(region) if isinstance(region, sp.FiniteSet) else []


def substitute(relation: Value, solution: Solution) -> str:
    """The relation with the values written in, and whether it then holds."""
    values = {x.name: f"({as_text(value)})" for x, value in solution.items()}
    written = re.sub(r"\w+", lambda word: values.get(word[0], word[0]), as_text(relation))
    verdict = "holds" if _holds(relation, solution) else "is not confirmed"
    return f"{written}  {verdict}"


def _holds(relation: Value, solution: Solution) -> bool:
    gap = (relation.lhs - relation.rhs).doit().subs(solution)
    if gap.free_symbols:
        return isinstance(relation, sp.Eq) and sp.simplify(gap) == 0
    if isinstance(relation, sp.Eq) and any(it.has(sp.Float) for it in solution.values()):
        return bool(abs(gap.evalf()) < _NUMERIC_TOLERANCE)
    return not refutes(relation, solution)


def summary(system: Statements, solved: Solved) -> str:
    """The result as a line of JSON, for typesetting."""
    given = relations(system)
    solutions = [[_unknown(x, one) for x in solved.unknowns] for one in solved.solutions]
    region = None
    if solved.region is not None:
        region = rf"{sp.latex(solved.unknowns[0])} \in {sp.latex(solved.region)}"
    checks = [all(_holds(relation, one) for relation in given) for one in points(solved)]
    found = {"solutions": solutions, "region": region, "checks": checks, "notes": solved.notes}
    constants = sorted(map(sp.latex, sp.Tuple(*given).free_symbols - {*solved.unknowns}))
    return json.dumps({"equations": [*map(sp.latex, given)], "constants": constants, **found})


def _unknown(x: Value, solution: Solution) -> dict[str, str]:
    forms = {"name": sp.latex(x)}
    if x in solution and not solution[x].has(sp.Float):
        forms["exact"] = sp.latex(solution[x])
    if x in solution and not solution[x].free_symbols:
        forms["decimal"] = re.sub(r"\*?\bI\b", "i", decimal(solution[x]))
    return forms
