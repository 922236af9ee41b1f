"""Reads typed maths and LaTeX, mixed freely, into SymPy objects. Nothing is `eval`ed."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import sympy as sp
from sympy.core.function import AppliedUndef

from .angles import RADIANS, Unit
from .slips import refuse_slips
from .tokens import NUMBER, OPERATOR_WORDS, is_word, tokenize
from .vocabulary import (
    ARCS,
    CONSTANTS,
    FUNCTIONS,
    TRIGONOMETRIC,
    WAVES,
    ReadError,
    Value,
    binomial,
    double_factorial,
    explained,
    factorial,
    letters_in,
    limit,
    matrix,
    only_variable,
    power,
    remainder,
)

MAX_DEPTH = 60

_RELATIONS = {"=": sp.Eq, "!=": sp.Ne, "<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge}
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_POSTFIX = {"!": factorial, "!!": double_factorial, "rad": lambda angle: angle}
_SYSTEM = re.compile(r"\\(?:begin|end)\{(?:cases|align\*?|aligned|gather\*?|equation\*?)\}")
_INDEX_I = re.compile(r"(?:sum|prod).*(?:_ \{ i =|, (?:\( )?i ,)")
_MIXED_NUMBER = re.compile(r"\\frac \{ (\d+) \} (?:\{ (\d+) \}|(\d+))")

_DEFINED = re.compile(r"(?:^|[,;] )([A-Za-z]) \( [a-z] \) =")
_MISFIT = "its parts don't fit together: check where it has a matrix, a list or an equation"
_NO_FUNCTION = "'{0}' is not a known function. To multiply, write {0}*(...)"
_ROOTS = ("sqrt", "cbrt", "conj")
# The subject of a range that names none, as in: sin x = 0 in [0, pi].
_IMPLIED = sp.Dummy()


@dataclass(frozen=True)
class Statements:
    """Expressions and relations."""

    values: list[Value]
    terms: list[Value]
    """The quotients, powers and functions as written. SymPy may have cancelled some of them, as
    in x/x or sqrt(x)^2, but each must still be defined."""
    names: frozenset[str] = frozenset()
    """The letters as written."""


@explained(_MISFIT)
def read(text: str, unknowns: Collection[str] = ()) -> Value:
    """One expression or relation. Raises `ReadError`.

    Decimals are exact. e and i are the constants unless they are named in `unknowns`.
    """
    return Reader(text, unknowns).whole()


@explained(_MISFIT)
def read_all(text: str, unknowns: Collection[str] = (), unit: Unit = RADIANS) -> Statements:
    """Statements that are separated by commas, semicolons, lines or "and". Raises `ReadError`."""
    if _SYSTEM.search(text):
        text = _SYSTEM.sub("", text).replace("&", "")
    reader = Reader(text, unknowns, unit)
    values: list[Value] = []
    while reader.peek() or not values:
        if not reader.accept(",", ";"):
            known = len(reader.terms)
            value = reader.relation()
            if isinstance(value, sp.Eq) and isinstance(value.lhs, AppliedUndef):
                del reader.terms[known:]  # The x of f(x) = 1/x is not the unknown.
            if reader.peek() not in ("", ",", ";"):
                raise reader.error("expected an operator")
            # A name for a matrix is put in while reading, as symbols would be let commute.
            if reader.peek(1) and _names_a_matrix(value):
                reader.matrices[value.lhs.name] = value.rhs
            else:
                _add_shared(values, _flattened(value))
    if any(value.has(_IMPLIED) for value in values):
        x = only_variable(sp.Tuple(*(letters_in(values) - {_IMPLIED})))
        values = [_with(value, _IMPLIED, x) for value in values]
    return Statements(values, reader.terms, frozenset(reader.names))


def _add_shared(statements: list[Value], parts: list[Value]) -> None:
    """In x, y > 0 the condition is on both, so it takes the place of the lone letters before it."""
    letters = letters_in(parts)
    shared: list[Value] = []
    if len(letters) == 1 and all(part.is_Relational and not part.is_Equality for part in parts):
        while statements and statements[-1].is_Symbol:
            other = statements.pop()
            shared[:0] = [_with(condition, min(letters), other) for condition in parts]
    statements += shared + parts


def _with(value: Value, old: Value, new: Value) -> Value:
    if not (value.is_Relational and value.has(old)):
        return value
    return value.func(*(side.xreplace({old: new}) for side in value.args), evaluate=False)


def _names_a_matrix(value: Value) -> bool:
    return isinstance(value, sp.Eq) and value.lhs.is_Symbol and value.rhs.is_Matrix


def _flattened(value: Value) -> list[Value]:
    related = isinstance(value, sp.Tuple) and value.has(sp.Rel)
    return [part for item in value for part in _flattened(item)] if related else [value]


class Reader:
    """A recursive-descent parser. Its methods go from the loosest binding to the tightest."""

    def __init__(self, text: str, unknowns: Collection[str] = (), unit: Unit = RADIANS) -> None:
        self.unit = unit
        tokens = tokenize(text, unknowns)
        refuse_slips(text, tokens, unknowns)
        self.tokens = [token.text for token in tokens]
        self.position = self._depth = 0
        self._unknowns = {*unknowns, *("i" if _INDEX_I.search(" ".join(self.tokens)) else "")}
        self._bars = 0
        self.matrices: dict[str, Value] = {}
        self.terms: list[Value] = []
        self.names: set[str] = set()
        self._functions = {"f", "g", *_DEFINED.findall(" ".join(self.tokens))}
        self.differentials: list[Value] = []
        """For each integral that is open, its variable, or None until its dx has been read."""

    def peek(self, ahead: int = 0) -> str:
        """A coming token. Past the end, each is the empty string."""
        index = self.position + ahead
        return self.tokens[index] if 0 <= index < len(self.tokens) else ""

    def take(self) -> str:
        """The next token, which is passed."""
        self.position += 1
        return self.peek(-1)

    def accept(self, *tokens: str) -> str:
        """The next token if it is one of these, or else the empty string."""
        return self.take() if self.peek() in tokens else ""

    def expect(self, token: str) -> None:
        """Pass `token`, which must come next."""
        if not self.accept(token):
            raise self.error(f"expected '{token}'")

    def error(self, message: str) -> ReadError:
        """An error that says where the reader is."""
        before = " ".join(self.tokens[max(0, self.position - 6) : self.position])
        found = f"found '{self.peek()}'" if self.peek() else "the text ends"
        return ReadError(f"{message}, but {found}" + (f" after '{before}'" if before else ""))

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Counts a level of nesting, and refuses too many."""
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ReadError(f"the text is nested over {MAX_DEPTH} levels deep")
        yield
        self._depth -= 1

    def whole(self) -> Value:
        """The one value that the text holds."""
        value = self.relation()
        if self.peek():
            raise self.error("expected an operator")
        return value

    def relation(self) -> Value:
        """A sum, a relation, or a tuple of relations for a chain such as 0 < x < 1."""
        left, links = _IMPLIED if self.peek() == "in" else self._remainder(), []
        while sign := self.accept(*_RELATIONS):
            right = self._remainder()
            links.append(_RELATIONS[sign](_number(left), _number(right), evaluate=False))
            left = right
        if self.accept("in"):
            links += self._range(_IMPLIED if links else left)
        return sp.Tuple(*links) if len(links) > 1 else links[0] if links else left

    def _range(self, x: Value) -> list[Value]:
        """The two bounds that follow "x in"."""
        if x.is_Symbol and self.accept("R"):
            return [sp.Lt(-sp.oo, x, evaluate=False), sp.Lt(x, sp.oo, evaluate=False)]
        if not (x.is_Symbol and (opening := self.accept("[", "("))):
            raise ReadError("'in' takes one letter and a range, as in: x in [0, 2pi), or x in R")
        start = self.sum()
        if not self.accept(",", ";"):
            raise self.error("expected a comma between the range's ends")
        end = self.sum()
        if not (closing := self.accept("]", ")")):
            raise self.error("expected the range's closing bracket")
        above, below = (sp.Le if bracket in "[]" else sp.Lt for bracket in (opening, closing))
        return [above(start, x, evaluate=False), below(x, end, evaluate=False)]

    def _remainder(self) -> Value:
        value = self.sum()
        return remainder(value, self.product()) if self.accept("mod") else value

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
                raise ReadError(_NO_FUNCTION.format(name))
            left, right = _number(value), _number(factor)
            if sign == "/":
                value = self.divide(left, right)
            else:
                value = remainder(left, right) if sign == "%" else left * right
        return value

    def divide(self, top: Value, bottom: Value) -> Value:
        """The quotient."""
        if isinstance(bottom, sp.Expr) and not bottom.is_Matrix:
            self.noted(sp.Pow(bottom, -1, evaluate=False))
        return top / bottom

    def noted(self, term: Value) -> Value:
        """The term, which is remembered for its domain."""
        if isinstance(term, sp.Expr) and not term.is_Matrix and term.free_symbols:
            self.terms.append(term)
        return term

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
            return self._postfixed(self.noted(power(_number(value), exponent)))

    def exponent(self) -> Value:
        """What follows a ^."""
        braced = self.peek() == "{"
        value = self.operand() if braced else self.signed()
        return power(value, self.exponent()) if braced and self.accept("^") else value

    def _postfixed(self, value: Value) -> Value:
        while True:
            if sign := self.accept(*_POSTFIX):
                value = _POSTFIX[sign](value)
            elif self.accept("°"):
                value = self.unit.marked(value)
            elif self.peek() == "." and self.peek(1) in (*FUNCTIONS, "T"):
                value = _method(self, value)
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
        if token in COMMANDS:
            return COMMANDS[token](self)
        if token.startswith(r"\begin"):
            return _environment(self, token)
        if token in FUNCTIONS and token not in self._unknowns:
            return _function(self, token)
        return self._name(token, scripts)

    def _numeral(self, token: str, mixed: bool) -> Value:
        value = sp.Rational(token)
        part = _MIXED_NUMBER.match(" ".join(self.tokens[self.position : self.position + 7]))
        proper = part and int(part[1]) < int(part[2] or part[3])
        if mixed and proper and token.isdigit() and self.peek(-2) not in ("^", "_"):
            value += self.operand()
        return value

    def _name(self, name: str, scripts: bool) -> Value:
        if scripts and self.accept("_"):
            name += "_" + "".join(self._subscript())
            if not re.fullmatch(r"[\w,+-]+", name):
                raise ReadError("an index may hold only letters, digits, commas and signs")
        elif name in CONSTANTS and name not in self._unknowns:
            return CONSTANTS[name]
        if self.peek() == "(" and name not in self._unknowns:
            if name in self._functions and self.take():
                return sp.Function(name)(*self.items(")"))
            if is_word(name):
                raise ReadError(_NO_FUNCTION.format(name))
        self.names.add(name)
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
    is_name = token[:1].isalpha() and token not in OPERATOR_WORDS
    is_command = token in COMMANDS or token.startswith(r"\begin")
    return is_name or is_command or token in _BRACKETS or bool(NUMBER.fullmatch(token))


def _number(value: Value) -> Value:
    """In arithmetic a list is a vector."""
    if isinstance(value, sp.Rel | sp.Tuple) and value.has(sp.Rel):
        raise ReadError(_MISFIT)
    return matrix(value) if isinstance(value, sp.Tuple) else value


def _size(value: Value) -> Value:
    if not isinstance(value, sp.MatrixBase):
        return sp.Abs(value)
    return value.det() if value.is_square else value.norm()


def _clash(left: str, right: str) -> bool:
    """Side by side, two numbers, or a word and a name, are a slip or a sentence: no product."""
    if NUMBER.fullmatch(right):
        return bool(NUMBER.fullmatch(left)) or is_word(left)
    return left.isalpha() and right.isalpha() and (is_word(left) or is_word(right))


def _function(reader: Reader, name: str) -> Value:
    """A named function, as in sin(x), sin 2x, sin^2 x, log_2 8 or sqrt[3]{x}."""
    if name == "sqrt" and reader.accept("["):
        index = reader.until("]")
        return reader.noted(power(reader.operand(), 1 / index))
    base = [reader.operand(scripts=False)] if name == "log" and reader.accept("_") else []
    exponent = reader.exponent() if reader.accept("^") else 1
    if exponent == -1 and name in TRIGONOMETRIC:
        name, exponent = f"a{name}", 1
    arguments, apply = _arguments(reader, name), FUNCTIONS[name]
    if name in WAVES:
        # In sin(x + 30)° the mark is on the angle.
        angle = reader.unit.marked(arguments[0]) if reader.accept("°") else arguments[0]
        arguments[0] = reader.unit.angle(angle)
    elif name in ARCS:
        reader.accept("°")
        apply = partial(reader.unit.arc, apply)
    try:
        value = reader.noted(apply(*arguments, *base))
    except (TypeError, AttributeError):
        raise ReadError(f"'{name}' can't take these {len(arguments)} argument(s)") from None
    return value if exponent == 1 else value**exponent


def _method(reader: Reader, value: Value) -> Value:
    """A function written after its argument, as in M.det() or M.T."""
    reader.expect(".")
    name = reader.take()
    if name == "T":
        return FUNCTIONS["transpose"](value)
    reader.expect("(")
    return FUNCTIONS[name](value, *([] if reader.accept(")") else reader.items(")")))


def _arguments(reader: Reader, name: str) -> list[Value]:
    reader.accept("of")
    if reader.accept("("):
        return reader.items(")")
    if name in _ROOTS and reader.peek().isalpha() and reader.peek(1) == "^":
        return [reader.signed()]  # √x² is the root of the square.
    if name in _ROOTS or reader.peek() == "{":
        return [reader.operand()]
    argument = reader.signed()
    while reader.at_factor() and reader.peek() not in FUNCTIONS:
        if reader.peek() == "(" and not (name in WAVES and _is_multiplier(reader, argument)):
            break
        argument *= reader.signed()
    if name not in TRIGONOMETRIC or reader.peek(-1) == "°":
        return [argument]
    if reader.peek() == "/" and argument.has(sp.pi) and reader.take():
        return [argument / reader.signed()]  # sin pi/6
    is_halved = reader.peek() == "/" and NUMBER.fullmatch(reader.peek(1))
    if is_halved or (reader.peek() == "*" and _is_multiplier(reader, argument)):
        sign, more = reader.take(), reader.peek()
        raise ReadError(
            f"write {name}({argument}{sign}{more}) or {name}({argument}){sign}{more}, as you mean"
        )
    return [argument]


def _is_multiplier(reader: Reader, argument: Value) -> bool:
    """Whether it is like the 2 in sin 2(x + 1), which is hardly the whole angle."""
    return bool(argument.is_number) and reader.peek(-1) != "°"


def _environment(reader: Reader, opening: str) -> Value:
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


def _fraction(reader: Reader) -> Value:
    return reader.divide(reader.operand(scripts=False), reader.operand(scripts=False))


def _binomial(reader: Reader) -> Value:
    return binomial(reader.operand(scripts=False), reader.operand(scripts=False))


def _derivative(reader: Reader) -> Value:
    variable, order = reader.operand(), reader.operand()
    return sp.Derivative(reader.product(), variable, order)


def _integral(reader: Reader) -> Value:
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


def _series(kind: Callable[..., Value], reader: Reader) -> Value:
    index = _subscript_variable(reader, "=")
    first = reader.until("}")
    reader.expect("^")
    last = reader.operand(scripts=False)
    return kind(reader.product(), (index, first, last))


def _limit(reader: Reader) -> Value:
    variable = _subscript_variable(reader, "->")
    inside, depth = [], 0
    while (token := reader.take()) and (token != "}" or depth):
        depth += (token == "{") - (token == "}")
        inside.append(token)
    point, side = split_side(" ".join(inside))
    return limit(reader.product(), variable, Reader(point).whole(), side)


def split_side(point: str) -> tuple[str, str]:
    """The point and the side in 0+, 0^- or 0^{+}. With no sign it is both sides."""
    sided = re.fullmatch(r"(.+?)\s*\^?\s*\{?\s*([-+])\s*\}?", point.strip())
    return (sided[1], sided[2]) if sided else (point, "+-")


def _subscript_variable(reader: Reader, sign: str) -> Value:
    reader.expect("_")
    reader.expect("{")
    variable = reader.operand()
    reader.expect(sign)
    return variable


COMMANDS: dict[str, Callable[[Reader], Value]] = {
    r"\frac": _fraction,
    r"\binom": _binomial,
    r"\derive": _derivative,
    r"\int": _integral,
    r"\sum": partial(_series, sp.Sum),
    r"\prod": partial(_series, sp.Product),
    r"\lim": _limit,
    "⌊": lambda reader: sp.floor(reader.until("⌋")),
    "⌈": lambda reader: sp.ceiling(reader.until("⌉")),
}
