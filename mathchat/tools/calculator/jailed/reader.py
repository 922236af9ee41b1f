"""Reads typed maths and LaTeX, mixed freely, into SymPy objects. Nothing is `eval`ed."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import sympy as sp

from . import notation
from .cursor import Cursor
from .tokens import NUMBER, tokenize
from .vocabulary import CONSTANTS, FUNCTIONS, GREEK, ReadError, Value, matrix, power

_RELATIONS = {"=": sp.Eq, "!=": sp.Ne, "<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge}
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_POSTFIX = {"!": sp.factorial, "!!": sp.factorial2, "°": lambda x: x * sp.pi / 180}
# Left over from a request in words, these would otherwise be multiplied in as unknowns.
_CONNECTIVES = frozenset({"from", "for", "when", "where", "with", "over"})
_SYSTEM = re.compile(r"\\(?:begin|end)\{(?:cases|align\*?|aligned|gather\*?|equation\*?)\}")
_INDEX_I = re.compile(r"(?:sum|prod).*(?:_ \{ i =|, (?:\( )?i ,)")
_MIXED_NUMBER = re.compile(r"\\frac \{ (\d+) \} (?:\{ (\d+) \}|(\d+))")


@dataclass(frozen=True)
class Statements:
    """Expressions and relations, with all that they divide by, which SymPy may have cancelled."""

    values: list[Value]
    divisors: list[Value]


def read(text: str, unknowns: Collection[str] = ()) -> Value:
    """One expression or relation. Raises `ReadError`.

    Decimals are exact. e and i are the constants unless they are named in `unknowns`.
    """
    return Reader(text, unknowns).whole()


def read_all(text: str, unknowns: Collection[str] = ()) -> Statements:
    """Statements that are separated by commas, semicolons, lines or "and". Raises `ReadError`."""
    if _SYSTEM.search(text):
        text = _SYSTEM.sub("", text).replace("&", "")
    reader = Reader(text, unknowns)
    values: list[Value] = []
    while reader.peek() or not values:
        if not reader.accept(",", ";"):
            value = reader.relation()
            if reader.peek() not in ("", ",", ";"):
                raise reader.error("expected an operator")
            # A name for a matrix is put in while reading, as symbols would be let commute.
            if reader.peek(1) and _names_a_matrix(value):
                reader.matrices[value.lhs.name] = value.rhs
            else:
                values += _flattened(value)
    return Statements(values, reader.divisors)


def _names_a_matrix(value: Value) -> bool:
    return isinstance(value, sp.Eq) and value.lhs.is_Symbol and value.rhs.is_Matrix


def _flattened(value: Value) -> list[Value]:
    related = isinstance(value, sp.Tuple) and value.has(sp.Rel)
    return [part for item in value for part in _flattened(item)] if related else [value]


class Reader(Cursor):
    """A recursive-descent parser. Its methods go from the loosest binding to the tightest."""

    def __init__(self, text: str, unknowns: Collection[str] = ()) -> None:
        super().__init__(tokenize(text, unknowns))
        self._unknowns = {*unknowns, *("i" if _INDEX_I.search(" ".join(self.tokens)) else "")}
        self._bars = 0
        self.matrices: dict[str, Value] = {}
        self.divisors: list[Value] = []
        self.differentials: list[Value] = []
        """For each integral that is open, its variable, or None until its dx has been read."""

    def whole(self) -> Value:
        """The one value that the text holds."""
        value = self.relation()
        if self.peek():
            raise self.error("expected an operator")
        return value

    def relation(self) -> Value:
        """A sum, a relation, or a tuple of relations for a chain such as 0 < x < 1."""
        left, links = self._remainder(), []
        while sign := self.accept(*_RELATIONS):
            right = self._remainder()
            links.append(_RELATIONS[sign](_number(left), _number(right), evaluate=False))
            left = right
        return sp.Tuple(*links) if len(links) > 1 else links[0] if links else left

    def _remainder(self) -> Value:
        value = self.sum()
        return sp.Mod(value, self.product()) if self.accept("mod") else value

    def sum(self) -> Value:
        """Terms, added and subtracted."""
        value = self.product()
        while sign := self.accept("+", "-"):
            term = _number(self.product())
            value = _number(value) + (term if sign == "+" else -term)
        return value

    def product(self) -> Value:
        """Factors, from left to right whether or not a sign is written: 1/2x is x/2."""
        value = self.signed()
        while (sign := self.accept("*", "/", "%", "of")) or self.at_factor():
            if not sign and _clash(self.peek(-1), self.peek()):
                raise self.error("expected an operator")
            called = not sign and self.peek(-1).isalpha() and self.peek() == "("
            name, factor = self.peek(-1), self.signed()
            if called and isinstance(factor, sp.Tuple):
                raise ReadError(
                    f"'{name}' is not a known function. To multiply, write {name}*(...)"
                )
            left, right = _number(value), _number(factor)
            if sign == "/":
                value = self.divide(left, right)
            else:
                value = sp.Mod(left, right) if sign == "%" else left * right
        return value

    def divide(self, top: Value, bottom: Value) -> Value:
        """The quotient. The divisor is remembered."""
        self.divisors.append(bottom)
        return top / bottom

    def signed(self) -> Value:
        """A power, after any signs."""
        with self.nested():
            if sign := self.accept("+", "-"):
                return self.signed() if sign == "+" else -_number(self.signed())
            value = self._postfixed(self.operand())
            if not self.accept("^"):
                return value
            exponent = self.exponent()
            if isinstance(value, sp.MatrixBase) and exponent == sp.Symbol("T"):
                return value.T
            return self._postfixed(power(_number(value), exponent))

    def exponent(self) -> Value:
        """What follows a ^."""
        braced = self.peek() == "{"
        value = self.operand() if braced else self.signed()
        return power(value, self.exponent()) if braced and self.accept("^") else value

    def _postfixed(self, value: Value) -> Value:
        while True:
            if sign := self.accept(*_POSTFIX):
                value = _POSTFIX[sign](value)
            elif self.peek() == "." and self.peek(1) in (*FUNCTIONS, "T"):
                value = notation.method(self, value)
            elif self.peek() == "%" and not self.at_factor(1):
                self.take()
                value /= 100
            else:
                return value

    def operand(self, *, scripts: bool = True) -> Value:
        """A number, a name, a bracket or a command. Without `scripts` it stops before a _."""
        with self.nested():
            if self.at_differential():
                self.take()
                self.differentials[-1] = self._name(self.take(), scripts)
                return sp.S.One
            if not (self.peek() == "|" or self.peek() == "mod" or _opens_operand(self.peek())):
                raise self.error("expected a number, a name or a bracket")
            return self._opened_by(self.take(), scripts)

    def _opened_by(self, token: str, scripts: bool) -> Value:
        if NUMBER.fullmatch(token):
            return self._numeral(token, mixed=scripts)
        if token in _BRACKETS:
            return self._bracket(token)
        if token == "|":
            self._bars += 1
            value = _number(self.until("|"))
            self._bars -= 1
            return _size(value)
        if token in notation.COMMANDS:
            return notation.COMMANDS[token](self)
        if token.startswith(r"\begin"):
            return notation.environment(self, token)
        if token in FUNCTIONS and token not in self._unknowns:
            return notation.function(self, token)
        return self._name(token, scripts)

    def _numeral(self, token: str, mixed: bool) -> Value:
        value = sp.Rational(token)
        part = _MIXED_NUMBER.match(" ".join(self.tokens[self.position : self.position + 7]))
        proper = part and int(part[1]) < int(part[2] or part[3])
        if mixed and proper and token.isdigit() and self.peek(-2) not in ("^", "_"):
            value += self.operand()
        return value

    def _name(self, name: str, scripts: bool) -> Value:
        if name in _CONNECTIVES and name not in self._unknowns:
            raise ReadError(f"'{name}' is not understood here")
        if scripts and self.accept("_"):
            name += "_" + "".join(self._subscript())
        elif name in CONSTANTS and name not in self._unknowns:
            return CONSTANTS[name]
        if self.peek() == "(" and name not in self._unknowns:
            if name in ("f", "g") and self.take():
                return sp.Function(name)(*self.items(")"))
            if _is_word(name):
                raise ReadError(
                    f"'{name}' is not a known function. To multiply, write {name}*(...)"
                )
        return self.matrices.get(name, sp.Symbol(name))

    def _subscript(self) -> list[str]:
        if not self.accept("{"):
            return [self.take()]
        parts = []
        while self.peek() not in ("}", ""):
            parts.append(self.take())
        self.expect("}")
        return parts

    def _bracket(self, opening: str) -> Value:
        bars, self._bars = self._bars, 0
        rows = [self.items(_BRACKETS[opening], ";")]
        while self.peek(-1) == ";":
            rows.append(self.items(_BRACKETS[opening], ";"))
        self._bars = bars
        if len(rows) > 1:
            return sp.Tuple(*sp.flatten(rows)) if rows[0][0].has(sp.Rel) else matrix(rows)
        (items,) = rows
        if opening == "[" and all(isinstance(item, sp.Tuple) for item in items):
            return matrix(items)
        return items[0] if len(items) == 1 else sp.Tuple(*items)

    def items(self, *closings: str) -> list[Value]:
        """Values that are separated by commas, up to and past one of `closings`."""
        values = [self.relation()]
        while self.accept(","):
            self.accept(";")  # A matrix may have a row on each line.
            values.append(self.relation())
        if not self.accept(*closings):
            raise self.error(f"expected '{closings[0]}'")
        return values

    def until(self, closing: str) -> Value:
        """A sum, up to and past `closing`."""
        value = self.sum()
        self.expect(closing)
        return value

    def at_factor(self, ahead: int = 0) -> bool:
        """Whether a factor comes next with no sign before it."""
        token = self.peek(ahead)
        if self.at_differential():
            return self.peek(2) == "}"  # As in \frac{x dx}{...}; any other dx ends the integrand.
        return not self._bars if token == "|" else _opens_operand(token)

    def at_differential(self) -> bool:
        """Whether the dx of an open integral comes next."""
        waiting = self.differentials[-1:] == [None]
        return waiting and self.peek() == "d" and self.peek(1).isalpha()


def _opens_operand(token: str) -> bool:
    is_name = token[:1].isalpha() and token not in ("mod", "of")
    is_command = token in notation.COMMANDS or token.startswith(r"\begin")
    return is_name or is_command or token in _BRACKETS or bool(NUMBER.fullmatch(token))


def _is_word(token: str) -> bool:
    known = token in FUNCTIONS or token in CONSTANTS or token in GREEK.values()
    return not known and token.isalpha() and (len(token) > 2 or token > "\u2e7f")


def _number(value: Value) -> Value:
    """In arithmetic a list is a vector."""
    return matrix(value) if isinstance(value, sp.Tuple) else value


def _size(value: Value) -> Value:
    if not isinstance(value, sp.MatrixBase):
        return sp.Abs(value)
    return value.det() if value.is_square else value.norm()


def _clash(left: str, right: str) -> bool:
    """Side by side, two numbers, or a word and a name, are a slip or a sentence: no product."""
    if NUMBER.fullmatch(right):
        return bool(NUMBER.fullmatch(left)) or _is_word(left)
    return left.isalpha() and right.isalpha() and (_is_word(left) or _is_word(right))
