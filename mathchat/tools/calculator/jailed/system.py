"""From a request to the system that it asks to solve. The page and the tool both start here."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp
from sympy.core.function import AppliedUndef

from .angles import AS_WRITTEN, DEGREES, RADIANS, Unit, angle_letters, has_angles, in_degrees
from .reader import Statements, read, read_all
from .requests import Request
from .slips import refuse_absent, refuse_twins, refuse_two_readings
from .tokens import tokenize
from .vocabulary import ReadError, Value, equals_zero, letters_in

_NATURAL = "log is read as ln, the natural logarithm. For base 10, write log_10."
_NO_BASE = re.compile(r"log(?!\s*_|[₀-₉]|\d+(?:\s*\(| +\w)|\([^()]*,)", re.IGNORECASE)


@dataclass(frozen=True)
class System:
    """Relations that must all hold, and the letters to solve them for."""

    relations: list[Value]
    written: list[Value]
    """The same relations for a person, with their degree marks."""
    terms: list[Value]
    """What must be defined, as in `Statements`."""
    unknowns: list[Value]
    degrees: frozenset[Value]
    """The letters whose values are angles in degrees."""
    readings: tuple[str, ...]
    """Sentences on how it was read, where the relations don't show that."""
    in_base_ten: "System | None" = None
    """Its other reading, if it has a log with no base: a textbook means 10, and a program e."""


def read_system(text: str, unknowns: str = "") -> System:
    """Equations as an exercise states them. A bare expression stands for `= 0`."""
    return system_of(Request(text, "solve", unknowns).understood())


def system_of(request: Request) -> System:
    """The system in a request that has been understood. Raises `ReadError`."""
    system = _read(request)
    if _NATURAL in system.readings:
        with suppress(ReadError):
            text = _NO_BASE.sub("log_{10}", request.expression)
            return replace(system, in_base_ten=_read(replace(request, expression=text)))
    return system


def _read(request: Request) -> System:
    text, names = request.expression, request.names or _with_constants(request.expression)
    named, tokens = variables(names), tokenize(text, names)
    refuse_two_readings(text)
    written = _relations(text, names, AS_WRITTEN).values
    is_degrees = in_degrees(written, units_in(request))
    statements = _relations(text, names, DEGREES if is_degrees else RADIANS)
    readings = [f"Angles are in {'degrees' if is_degrees else 'radians'}."] * has_angles(written)
    if re.search(r"\blog (?!_|\( [^()]* , )", " ".join(token.text for token in tokens)):
        readings.append(_NATURAL)
    return System(
        [*map(_with_finite_sides, statements.values)],
        written if is_degrees else statements.values,
        statements.terms,
        _unknowns(named, statements),
        frozenset(angle_letters(written) if is_degrees else ()),
        tuple(readings),
    )


def variables(names: list[str]) -> list[Value]:
    """The symbols of these names."""
    symbols = [read(name, names) for name in names]
    for name, symbol in zip(names, symbols, strict=True):
        if not isinstance(symbol, sp.Symbol):
            raise ReadError(f"'{name}' is not a variable's name")
    return symbols


def units_in(request: Request) -> set[str]:
    """The units of angle that its marks and words name."""
    tokens = {token.text for token in tokenize(request.expression, request.names)}
    marks = {"°": "degrees", "rad": "radians"}
    return {*request.units, *(marks[token] for token in tokens & marks.keys())}


def _relations(text: str, names: Collection[str], unit: Unit) -> Statements:
    statements = read_all(text, names, unit)
    if statements.values[-1].is_Relational:
        statements = with_definitions_used(statements)
    relations = []
    for value in statements.values:
        if not isinstance(value, sp.Rel | sp.Expr):
            raise ReadError("write each equation on its own, not in a list or a matrix")
        if value.has(AppliedUndef):
            raise ReadError("write out what f(...) or g(...) is, in place of its name")
        is_fragment = value.is_Symbol or not (value.is_Relational or value.free_symbols)
        if is_fragment and len(statements.values) > 1:
            raise ReadError(f"'{value}' stands alone. Write each equation or condition in full")
        relations.append(value if value.is_Relational else equals_zero(value))
    return Statements(relations, statements.terms, statements.names)


def _with_constants(text: str) -> list[str]:
    """Every letter, e and i among them, if the equations would else outnumber the unknowns."""
    values = _relations(text, (), RADIANS).values
    equations = [value for value in values if isinstance(value, sp.Eq)]
    plain = letters_in(equations)
    if len(plain) >= len(equations) or re.search(r"\be\s*\^\s*[^\d\s]", text):
        return []
    every = letters_in(read_all(text, ["e", "i", "E", "I"]).values)
    return sorted(map(str, every)) if len(plain) < len(every) <= len(equations) else []


def _with_finite_sides(relation: Value) -> Value:
    """x < ∞ says only that x is real, and so does x² ≥ 0."""
    if isinstance(relation, sp.Eq | sp.Ne):
        return relation
    if relation.lts == -sp.oo or relation.gts == sp.oo:
        side = relation.gts if relation.lts == -sp.oo else relation.lts
        return sp.Ge(side**2, 0, evaluate=False)
    return relation


def _unknowns(named: list[Value], statements: Statements) -> list[Value]:
    free = sorted(letters_in(statements.values), key=str)
    equations = [value for value in statements.values if isinstance(value, sp.Eq)]
    letters = {x.name for x in letters_in(equations)}
    if named:
        refuse_absent([x.name for x in named], {*statements.names, *map(str, free)})
    elif len(free) > len(equations):
        refuse_twins({x.name for x in free})
    if letters and (strays := [x.name for x in free if x.name not in letters]):
        raise ReadError(f"{strays[0]} is in a condition, but in no equation. Is it misspelt?")
    if not (named or free):
        raise ReadError("there is no unknown to solve for")
    if not named:
        is_parametric = len(equations) == 1 and {x.name for x in free} & {*"xyz"} == {"x"}
        return [sp.Symbol("x")] if is_parametric else free
    if len(equations) > len(named):  # As constants, the rest would make it inconsistent.
        return [*named, *(symbol for symbol in free if symbol not in named)]
    return named


def with_definitions_used(statements: Statements) -> Statements:
    """The last statement, if the earlier ones only define its names: a = 3, f(x) = x^2, f(a)."""
    *earlier, last = statements.values
    if not all(map(_is_definition, earlier)):
        return statements
    # x = 2y, x + y = 3 is a system, and all its unknowns are wanted.
    if isinstance(last, sp.Rel) and not all(
        last.has(one.lhs.func) and one.lhs.args for one in earlier
    ):
        return statements
    parts = sp.Tuple(last, *statements.terms)
    for definition in reversed(earlier):
        parts = sp.Tuple(*(_put_in(definition, part) for part in parts))
    return Statements([parts[0]], list(parts[1:]), statements.names)


def _is_definition(value: Value) -> bool:
    if not isinstance(value, sp.Eq):
        return False
    name = value.lhs
    if isinstance(name, AppliedUndef):
        return all(argument.is_Symbol for argument in name.args) and not value.rhs.has(name.func)
    return bool(name.is_Symbol and name not in value.rhs.free_symbols)


def _put_in(definition: Value, value: Value) -> Value:
    if isinstance(value, sp.Rel):
        return value.func(*(_put_in(definition, side) for side in value.args), evaluate=False)
    name, meaning = definition.args
    if name.is_Symbol:
        return value.subs(name, meaning)
    return value.replace(name.func, sp.Lambda(name.args, meaning))
