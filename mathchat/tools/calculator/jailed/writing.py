"""Writes values as plain text and as decimals."""

import re
from collections.abc import Callable

import sympy as sp

from .checking import approximate
from .solving import Solved
from .vocabulary import ReadError, Value

PENDING = (sp.Integral, sp.Sum, sp.Product, sp.Limit)
"""What is left in a value when SymPy has found no closed form."""


def as_solutions(solved: Solved, write: Callable[[Value], str], separator: str) -> str:
    """Each solution as x = ..., y = ..., with `write` for the values."""
    return separator.join(
        ", ".join(f"{write(x)} = {write(one[x])}" for x in solved.unknowns if x in one)
        for one in solved.solutions
    )


def as_region(x: Value, region: Value) -> str:
    """A set of real numbers as conditions on `x`."""
    if isinstance(region, sp.Union):
        return " or ".join(as_region(x, part) for part in region.args)
    if isinstance(region, sp.Complement):
        return f"{as_region(x, region.args[0])}, except {as_region(x, region.args[1])}"
    if isinstance(region, sp.FiniteSet):
        return " or ".join(f"{x} = {as_text(value)}" for value in region)
    if isinstance(region, sp.ImageSet) and region.base_sets == (sp.S.Integers,):
        n = sp.Symbol("k" if x.name == "n" else "n")
        return f"{x} = {as_text(region.lamda(n))} ({n} ∈ ℤ)"
    if isinstance(region, sp.Interval):
        left, right = "[("[bool(region.left_open)], "])"[bool(region.right_open)]
        return f"{x} ∈ {left}{as_text(region.start)}, {as_text(region.end)}{right}"
    return f"{x} ∈ {region}"


def as_text(value: Value) -> str:
    """The value on one line, with ^ for powers."""
    if isinstance(value, sp.Eq):
        return f"{as_text(value.lhs)} = {as_text(value.rhs)}"
    if isinstance(value, sp.Tuple):
        return f"({', '.join(map(as_text, value))})"
    plain = value.tolist() if isinstance(value, sp.MatrixBase) else value
    return str(sp.sstr(plain)).replace("**", "^")


def as_decimal(value: Value, digits: int) -> str:
    """The value in decimals, or nothing if that would say no more than the exact form."""
    if isinstance(value, sp.Tuple):
        parts = [as_decimal(part, digits) or as_text(part) for part in value]
        return "" if parts == [*map(as_text, value)] else f"({', '.join(parts)})"
    if value.free_symbols or not isinstance(value, sp.Expr):
        return ""
    if any(total.is_convergent() is sp.false for total in value.atoms(sp.Sum) if total.has(sp.oo)):
        raise ReadError("the series diverges")
    rounded = approximate(value, digits)
    text = re.sub(
        r"(?<![\d.])1\*I", "I", re.sub(r"\.0*\b(?!\d)|(\.\d*[1-9])0+\b", r"\1", as_text(rounded))
    )
    return "" if rounded.has(*PENDING) or text == as_text(value) or value.is_Integer else text
