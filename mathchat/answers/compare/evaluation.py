"""Compute the value of a tree: exactly where it is rational, otherwise to high precision.

Every number that enters or leaves an inexact operation has a height: its bits if it is rational,
or else the size of its binary exponent. The precision stays above six times the greatest height,
so that `sqrt(10^100 + 1) - 10^50` is far above the rounding noise. What falls below it is zero.
"""

import functools
import math
import operator
import threading
import zlib
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from mathchat.answers.limits import MAX_BITS, MAX_PRECISION, SizeError, UndefinedError, WorkLimit
from mathchat.answers.parse.values import Node

_FIRST_PRECISION = 512
_MAX_TERMS = 1500
_ONE = Fraction(1)
_OPERATIONS = {"add": "fadd", "multiply": "fmul", "divide": "fdiv"}
_RATIONAL = {"fadd": operator.add, "fmul": operator.mul, "fdiv": operator.truediv}
_DIRECT = {"sin": "sin", "cos": "cos", "exp": "exp", "ln": "ln"}
_DIRECT |= {"arcsin": "asin", "arccos": "acos", "arctan": "atan"}
_QUOTIENTS = {"tan": ("sin", "cos"), "cot": ("cos", "sin"), "tanh": ("sinh", "cosh")}
_QUOTIENTS |= {"coth": ("cosh", "sinh")}
_RECIPROCALS = {"sec": "cos", "csc": "sin", "sech": "cosh", "csch": "sinh"}
_OF_RECIPROCAL = {"arcsec": "arccos", "arccsc": "arcsin", "arccot": "arctan"}

# mpmath's precision and its tables of constants are not safe to share between threads.
_LOCK = threading.Lock()

Number: TypeAlias = Any
"""A Fraction, or one of mpmath's untyped real and complex numbers."""

_MAX_EXPONENT = 2**20
_COST = {"fadd": 1, "fmul": 1, "fdiv": 1, "fabs": 2, "sqrt": 2}
_COST_OF_OTHERS = 40


class Result(NamedTuple):
    """A complex value. `left_reals` says that a root or a logarithm made a real number complex."""

    real: Fraction
    imaginary: Fraction
    left_reals: bool

    @property
    def size(self) -> Fraction:
        """The larger of the two parts' absolute values."""
        return max(abs(self.real), abs(self.imaginary))


def evaluate(
    nodes: Sequence[Node], point: Mapping[str, Fraction], budget: WorkLimit, *, gap: bool = False
) -> list[Result]:
    """The values of some trees, with their variables set to a point.

    With `gap`, the difference of two trees follows them. It is zero if it is only rounding noise.
    """
    precision = _FIRST_PRECISION
    with _LOCK:
        while True:
            try:
                return _Evaluator(point, precision, budget).results(nodes, gap)
            except ZeroDivisionError:
                raise UndefinedError from None
            except _PrecisionError as error:
                if (needed := error.args[0]) > MAX_PRECISION:
                    raise SizeError from None
                precision = min(MAX_PRECISION, needed * 5 // 4)


class _PrecisionError(Exception):
    """The evaluation has to start again, with as many bits as its argument says."""


class _Evaluator:
    def __init__(self, point: Mapping[str, Fraction], precision: int, budget: WorkLimit) -> None:
        self._point, self._precision, self._budget = dict(point), precision, budget
        self._left_reals = False

    def results(self, nodes: Sequence[Node], gap: bool) -> list[Result]:
        values, results = [], []
        for node in nodes:
            self._left_reals = False
            values.append(self._value(node))
            results.append(Result(*self._parts(values[-1]), self._left_reals))
        if gap:
            difference = self._arithmetic("fadd", values[0], -values[1])
            results.append(Result(*self._parts(difference), self._left_reals))
        return results

    def _parts(self, value: Number) -> tuple[Fraction, Fraction]:
        if isinstance(value, Fraction):
            return value, Fraction(0)
        return _rational(value.real), _rational(value.imag)

    def _real(self, value: Number) -> Fraction:
        if value.imag:
            raise UndefinedError
        return self._parts(value)[0]

    def _value(self, node: Node) -> Number:
        if node.op == "series":
            return self._series(node)
        args = [self._value(arg) for arg in node.args]
        return self._counted(self._combine(node, args) if args else self._leaf(node))

    def _series(self, node: Node) -> Number:
        index, first, last, term = node.args
        low, high = (math.floor(self._real(self._value(end))) for end in (first, last))
        if high - low > _MAX_TERMS:
            raise SizeError
        if high < low - 1:
            raise UndefinedError
        total: Number = Fraction(node.text == "multiply")
        for value in range(low, high + 1):
            self._point[index.text] = Fraction(value)
            total = self._arithmetic(_OPERATIONS[node.text], total, self._value(term))
        return total

    def _counted(self, value: Number) -> Number:
        size = _bits(value) if isinstance(value, Fraction) else 0
        if size > MAX_BITS:
            raise SizeError
        self._budget.spend(1 + size * size // 5_000_000)
        return value

    def _leaf(self, node: Node) -> Number:
        if node.op == "number":
            return read_number(node.text)
        if node.op == "numeral":
            return _read_numeral(node.text)
        if node.op in ("symbol", "index") and node.text in self._point:
            return self._point[node.text]
        if node.op == "constant" and node.text != "∞":
            return self._constant(node.text)
        raise UndefinedError

    def _combine(self, node: Node, args: list[Number]) -> Number:
        match node.op:
            case "negate":
                return -args[0]
            case "add" | "multiply" | "divide":
                step = functools.partial(self._arithmetic, _OPERATIONS[node.op])
                return functools.reduce(step, args)
            case "power":
                return self._power(*args)
            case "call":
                return self._function(node.text, *args)
            case "apply":
                return self._unknown_function(node.text, args)
            case "mark" if node.text == "°":
                half_turns = self._divide(args[0], Fraction(180))
                return self._arithmetic("fmul", half_turns, self._constant("π"))
            case "mark" if node.text == "%":
                return self._divide(args[0], Fraction(100))
        raise UndefinedError

    def _arithmetic(self, name: str, left: Number, right: Number) -> Number:
        if isinstance(left, Fraction) and isinstance(right, Fraction):
            return self._counted(_RATIONAL[name](left, right))
        return self._inexact(name, left, right)

    def _divide(self, left: Number, right: Number) -> Number:
        return self._arithmetic("fdiv", left, right)

    def _irrational(self, name: str, *args: Number) -> Number:
        value = self._inexact(name, *args)
        self._left_reals |= bool(value.imag) and not any(arg.imag for arg in args)
        return value

    def _power(self, base: Number, exponent: Number) -> Number:
        if isinstance(exponent, Fraction):
            if isinstance(base, Fraction) and (value := _exact_power(base, exponent)) is not None:
                return value
            if exponent == Fraction(1, 2):
                return self._irrational("sqrt", base)
            if exponent.denominator % 2 and not base.imag and base < 0:
                # An odd root of a negative number is the real one.
                size = self._power(-base, exponent)
                return -size if exponent.numerator % 2 else size
        return self._irrational("power", base, exponent)

    def _function(self, name: str, *args: Number) -> Number:
        if name in WHOLE_FUNCTIONS:
            if not all(isinstance(arg, Fraction) for arg in args):
                raise UndefinedError
            if sum(map(_bits, args)) > 2 * MAX_BITS:
                raise SizeError
            return Fraction(WHOLE_FUNCTIONS[name](*args))
        if name in ("max", "min"):
            return (max if name == "max" else min)(args, key=self._real)
        if name in ("floor", "ceil"):
            return Fraction((math.floor if name == "floor" else math.ceil)(self._real(args[0])))
        if name == "root":
            return self._power(args[0], self._divide(_ONE, args[1]))
        if name == "log":
            return self._divide(self._irrational("ln", args[0]), self._irrational("ln", args[1]))
        return self._elementary(name, args[0])

    def _elementary(self, name: str, value: Number) -> Number:
        if name in _DIRECT:
            return self._irrational(_DIRECT[name], value)
        if name in _QUOTIENTS:
            return self._divide(*(self._elementary(part, value) for part in _QUOTIENTS[name]))
        if name in _RECIPROCALS:
            return self._divide(_ONE, self._elementary(_RECIPROCALS[name], value))
        if name in _OF_RECIPROCAL:
            return self._elementary(_OF_RECIPROCAL[name], self._divide(_ONE, value))
        if name == "abs":
            return self._inexact("fabs", value) if value.imag else abs(value)
        if name == "sign":
            real = self._real(value)
            return Fraction((real > 0) - (real < 0))
        if name == "cis":
            return self._inexact("expj", value)
        # sinh and cosh go through exp, whose height sets the precision that tanh(1000) needs.
        rising, falling = self._irrational("exp", value), self._irrational("exp", -value)
        total = self._arithmetic("fadd", rising, falling if name == "cosh" else -falling)
        return self._divide(total, Fraction(2))

    def _unknown_function(self, name: str, args: list[Number]) -> Number:
        """A stand-in for f that has no symmetry, so that only equal arguments give equal values."""
        value: Number = Fraction(zlib.crc32(name.encode()) % 9973 + 1, 1009)
        for arg in args:
            shifted = self._arithmetic("fadd", arg, value)
            cube = self._power(shifted, Fraction(3))
            value = self._divide(cube, self._arithmetic("fadd", shifted, Fraction(7919, 103)))
        return value

    @functools.cached_property
    def _mp(self) -> Any:
        context = _context()
        context.prec = self._precision
        return context

    def _constant(self, name: str) -> Number:
        self._spend("exp" if name == "e" else "fadd")
        return +{"π": self._mp.pi, "e": self._mp.e, "i": self._mp.j}[name]

    def _inexact(self, name: str, *values: Number) -> Number:
        """One of mpmath's functions, with the noise taken out of its result."""
        args = [self._convert(value) for value in values]
        self._spend(name)
        if name in ("power", "exp", "sin", "cos") and abs(args[-1]) > _MAX_EXPONENT:
            raise SizeError
        result = getattr(self._mp, name)(*args)
        if not self._mp.isfinite(result):
            raise UndefinedError
        if name == "fadd":
            scale = max(map(abs, args))
        else:
            # Products and powers can be tiny, but they never cancel.
            scale = 0 if name in ("fmul", "fdiv", "power", "exp", "sqrt", "fabs") else 1
        noise = self._mp.ldexp(max(scale, abs(result)), -2 * self._precision // 3)
        return self._denoised(result, noise)

    def _convert(self, value: Number) -> Number:
        if not isinstance(value, Fraction):
            return value
        self._admit(_bits(value))
        return self._mp.mpf(value.numerator) / value.denominator

    def _denoised(self, value: Number, noise: Number) -> Number:
        real, imaginary = (part if abs(part) > noise else 0 for part in (value.real, value.imag))
        for part in filter(None, (real, imaginary)):
            self._admit(abs(self._mp.mag(part)))
        if imaginary:
            return self._mp.mpc(real, imaginary)
        nearest = self._mp.nint(real)
        return Fraction(int(nearest)) if abs(real - nearest) <= noise else real

    def _spend(self, name: str) -> None:
        self._budget.spend(4 + _COST.get(name, _COST_OF_OTHERS) * self._precision**2 // 10**6)

    def _admit(self, height: int) -> None:
        if (needed := 256 + 6 * height) > self._precision:
            raise _PrecisionError(needed)


@functools.cache
def _context() -> Any:
    # A private context, because SymPy users elsewhere in the process set the shared precision.
    import mpmath

    return mpmath.MPContext()


def _rational(real: Number) -> Fraction:
    mantissa, exponent = real.man_exp
    size = Fraction(abs(int(mantissa))) * Fraction(2) ** int(exponent)
    return -size if real < 0 else size


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def read_number(text: str) -> Fraction:
    """The value of `12`, `0.5`, `2.5e-07` or the repeating `0.1(6)`."""
    if "(" in text:
        head, block = text.rstrip(")").split("(")
        scale: int = 10 ** len(head.partition(".")[2]) * (10 ** len(block) - 1)
        return read_number("0" + head) + read_number(block) / scale
    exponent = text.lower().partition("e")[2]
    if len(exponent) > 8 or abs(int(exponent or 0)) > MAX_BITS // 4:
        raise SizeError
    # Decimal is exact here, and has no limit on digits, as int has.
    return Fraction(Decimal(text))


def _read_numeral(text: str) -> Fraction:
    """The value of digits in a base, written `101.1_2`."""
    digits, _, base = text.partition("_")
    whole, _, fraction = digits.partition(".")
    try:
        return Fraction(int(whole + fraction, int(base)), int(base) ** len(fraction))
    except ValueError:
        raise UndefinedError from None


def _exact_power(base: Fraction, exponent: Fraction) -> Fraction | None:
    """A power, or None where it may be irrational."""
    if base == 0:
        if exponent <= 0:
            raise UndefinedError
        return base
    if exponent.denominator == 2 and base > 0:
        root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
        return _exact_power(root, exponent * 2) if root * root == base else None
    if exponent.denominator != 1:
        return None
    if abs(base) == 1:
        return base ** (exponent.numerator % 2)
    if (_bits(base) - 1) * abs(exponent) > MAX_BITS:
        raise SizeError
    return base**exponent.numerator


def _whole(value: Fraction) -> int:
    if value.denominator != 1:
        raise UndefinedError
    return value.numerator


def _factorial(value: Fraction, step: int = 1) -> int:
    count = _whole(value)
    if count < 1 - step:
        raise UndefinedError
    if count * count.bit_length() > MAX_BITS:
        raise SizeError
    return math.factorial(count) if step == 1 else math.prod(range(count, 0, -step))


def _binomial(top: Fraction, bottom: Fraction) -> int:
    count, chosen = _whole(top), _whole(bottom)
    if count < 0:
        raise UndefinedError
    if min(count, min(chosen, count - chosen) * count.bit_length()) > MAX_BITS // 4:
        raise SizeError
    return math.comb(count, chosen) if chosen >= 0 else 0


WHOLE_FUNCTIONS: dict[str, Callable[..., int | Fraction]] = {
    "factorial": _factorial,
    "double_factorial": lambda value: _factorial(value, 2),
    "binom": _binomial,
    "mod": operator.mod,
    "gcd": lambda *values: math.gcd(*map(_whole, values)),
    "lcm": lambda *values: math.lcm(*map(_whole, values)),
}
"""The functions of whole numbers."""
