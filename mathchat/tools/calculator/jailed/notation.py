"""The notations that a command opens: fractions, integrals, sums, limits and matrices."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

import sympy as sp

from .vocabulary import FUNCTIONS, TRIGONOMETRIC, ReadError, Value, limit, only_variable, power

if TYPE_CHECKING:
    from .reader import Reader

_ROOTS = ("sqrt", "cbrt", "conj")


def function(reader: "Reader", name: str) -> Value:
    """A named function, as in sin(x), sin 2x, sin^2 x, log_2 8 or sqrt[3]{x}."""
    if name == "sqrt" and reader.accept("["):
        index = reader.until("]")
        return power(reader.operand(), 1 / index)
    base = [reader.operand(scripts=False)] if name == "log" and reader.accept("_") else []
    exponent = reader.exponent() if reader.accept("^") else 1
    if exponent == -1 and name in TRIGONOMETRIC:
        name, exponent = f"a{name}", 1
    arguments = _arguments(reader, name)
    try:
        value = FUNCTIONS[name](*arguments, *base)
    except (TypeError, AttributeError):
        raise ReadError(f"'{name}' can't take these {len(arguments)} argument(s)") from None
    return value if exponent == 1 else value**exponent


def method(reader: "Reader", value: Value) -> Value:
    """A function written after its argument, as in M.det() or M.T."""
    reader.expect(".")
    name = reader.take()
    if name == "T":
        return FUNCTIONS["transpose"](value)
    reader.expect("(")
    return FUNCTIONS[name](value, *([] if reader.accept(")") else reader.items(")")))


def _arguments(reader: "Reader", name: str) -> list[Value]:
    reader.accept("of")
    if reader.accept("("):
        return reader.items(")")
    if name in _ROOTS or reader.peek() == "{":
        return [reader.operand()]
    argument = reader.signed()
    while reader.at_factor() and reader.peek() not in FUNCTIONS and reader.peek() != "(":
        argument *= reader.signed()
    if name in TRIGONOMETRIC and argument.has(sp.pi) and reader.accept("/"):
        argument /= reader.signed()  # sin pi/6
    return [argument]


def environment(reader: "Reader", opening: str) -> Value:
    r"""A matrix between \begin and \end."""
    kind = re.sub(r".*\{|\}", "", opening)
    if not kind.endswith("matrix"):
        raise ReadError(f"the environment '{kind}' is not supported here")
    rows = [[reader.sum()]]
    while (separator := reader.accept("&", ";")) and not reader.peek().startswith(r"\end"):
        if separator == ";":
            rows.append([])
        if reader.peek() not in (";", r"\end{" + kind + "}"):
            rows[-1].append(reader.sum())
    reader.expect(rf"\end{{{kind}}}")
    value = sp.ImmutableMatrix([row for row in rows if row])
    return value.det() if kind == "vmatrix" else value


def _fraction(reader: "Reader") -> Value:
    return reader.divide(reader.operand(scripts=False), reader.operand(scripts=False))


def _binomial(reader: "Reader") -> Value:
    return sp.binomial(reader.operand(scripts=False), reader.operand(scripts=False))


def _derivative(reader: "Reader") -> Value:
    variable, order = reader.operand(), reader.operand()
    return sp.Derivative(reader.product(), variable, order)


def _integral(reader: "Reader") -> Value:
    bounds = []
    if reader.accept("_"):
        bounds.append(reader.operand(scripts=False))
        reader.expect("^")
        bounds.append(reader.operand(scripts=False))
    reader.differentials.append(None)
    body = reader.sum()
    if reader.at_differential():
        reader.operand()
    variable = reader.differentials.pop() or only_variable(body)
    return sp.Integral(body, (variable, *bounds))


def _series(kind: Callable[..., Value]) -> Callable[["Reader"], Value]:
    def read(reader: "Reader") -> Value:
        index = _subscript_variable(reader, "=")
        first = reader.until("}")
        reader.expect("^")
        last = reader.operand(scripts=False)
        return kind(reader.product(), (index, first, last))

    return read


def _limit(reader: "Reader") -> Value:
    variable = _subscript_variable(reader, "->")
    inside, depth = [], 0
    while (token := reader.take()) and (token != "}" or depth):
        depth += (token == "{") - (token == "}")
        inside.append(token)
    point, side = split_side(" ".join(inside))
    return limit(reader.product(), variable, type(reader)(point).whole(), side)


def split_side(point: str) -> tuple[str, str]:
    """The point and the side in 0+, 0^- or 0^{+}. With no sign it is both sides."""
    sided = re.fullmatch(r"(.+?)\s*\^?\s*\{?\s*([-+])\s*\}?", point.strip())
    return (sided[1], sided[2]) if sided else (point, "+-")


def _subscript_variable(reader: "Reader", sign: str) -> Value:
    reader.expect("_")
    reader.expect("{")
    variable = reader.operand()
    reader.expect(sign)
    return variable


COMMANDS: dict[str, Callable[["Reader"], Value]] = {
    r"\frac": _fraction,
    r"\binom": _binomial,
    r"\derive": _derivative,
    r"\int": _integral,
    r"\sum": _series(sp.Sum),
    r"\prod": _series(sp.Product),
    r"\lim": _limit,
    "⌊": lambda reader: sp.floor(reader.until("⌋")),
    "⌈": lambda reader: sp.ceiling(reader.until("⌉")),
}
