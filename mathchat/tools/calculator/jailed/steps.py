"""What the Equations tab's steps call."""

import json
import re

import sympy as sp

from .checking import Solution, refutes
from .reals import Piece, inside
from .solving import Solved
from .system import System
from .vocabulary import Value, gap, letters_in
from .writing import Writer, as_latex, as_read, as_text, remarks_on

_DIGITS = 12


def points(solved: Solved) -> list[Solution]:
    """Every solution or, of a region, one from each of its parts."""
    if solved.region is None:
        return solved.solutions
    return [{solved.unknowns[0]: _member(piece.nearest())} for piece in solved.region]


def _member(piece: Piece) -> Value:
    if piece.is_point:
        return piece.start
    near = inside(piece.start, piece.end)
    short = (sp.Rational(round(near * 10**places), 10**places) for places in range(_DIGITS))
    return next((point for point in short if piece.start < point < piece.end), near)


def substituted(system: System, solution: Solution) -> str:
    """Each relation with the values written in, and whether it then holds."""
    values = {x.name: f"({as_text(value)})" for x, value in solution.items()}
    return "\n".join(
        re.sub(r"\w+", lambda word: values.get(word[0], word[0]), as_text(written))
        + ("  holds" if _holds(relation, solution) else "  is not confirmed")
        for relation, written in zip(system.relations, system.written, strict=True)
    )


def _holds(relation: Value, solution: Solution) -> bool:
    difference = gap(relation).doit()
    if not difference.free_symbols <= {*solution} or letters_in(solution.values()):
        return isinstance(relation, sp.Eq) and sp.simplify(difference.subs(solution)) == 0
    return not refutes(relation.func(difference, 0, evaluate=False), solution)


def reading(system: System) -> str:
    """How the text was understood, as a line of JSON for typesetting."""
    constants = sorted(map(as_latex, letters_in(system.written) - {*system.unknowns}))
    equations = as_read(system, as_latex)
    return json.dumps({"equations": equations, "constants": constants, "remarks": system.readings})


def summary(system: System, solved: Solved) -> str:
    """The result, as a line of JSON for typesetting."""
    decided = [relation for relation in system.relations if relation not in solved.provisos]
    rows = [[_cells(system, x, one) for x in solved.unknowns] for one in solved.solutions]
    if solved.region is not None:
        exact = Writer(system, latex=True).lines(solved)
        plain, rounded = (Writer(system, digits=n).lines(solved) for n in (0, _DIGITS))
        forms = zip(exact, plain, rounded, strict=True)
        rows = [[(latex, "" if near == text else near)] for latex, text, near in forms]
    found = {
        "solutions": rows,
        "checks": [all(_holds(relation, one) for relation in decided) for one in points(solved)],
        "is_region": solved.region is not None,
        "notes": solved.notes,
        "remarks": remarks_on(system, solved),
        "count": _count(solved),
        "conditional": bool(solved.provisos),
    }
    return json.dumps(found)


def _count(solved: Solved) -> int | None:
    """How many solutions there are. None for infinitely many."""
    pieces = solved.region or []
    count = sum(piece.turns[1] - piece.turns[0] + 1 if piece.step else 1 for piece in pieces)
    if "infinite" in solved.notes or count == sp.oo or not all(piece.is_point for piece in pieces):
        return None
    return int(count) + len(solved.solutions)


def _cells(system: System, x: Value, solution: Solution) -> tuple[str, str]:
    """An unknown's exact value in LaTeX, and its decimal."""
    if x not in solution:
        return rf"{as_latex(x)} \text{{ is free}}", ""
    value = solution[x]
    exact = f"{as_latex(x)} = {Writer(system, latex=True).value(x, value)}"
    if value.has(sp.Float, sp.CRootOf) and not value.free_symbols:
        exact = rf"{as_latex(x)} \text{{ (no simple form)}}"
    decimal = "" if value.free_symbols else Writer(system, digits=_DIGITS).value(x, value)
    return exact, re.sub(r"\*?\bI\b", "i", decimal)
