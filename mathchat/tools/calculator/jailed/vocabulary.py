"""The names that the reader knows, and what each stands for."""

import math
import re
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import sympy as sp

Value = Any
"""A SymPy expression, relation, tuple or matrix."""

_MOST_BITS = 200_000_000  # A larger power would only use up the time limit.
_MOST_FACTORS = 1_000_000  # So would a longer product.
_PLAIN_SPOKEN = re.compile(r"sympy\.(?:matrices|series|concrete|ntheory)")


class ReadError(ValueError):
    """The text is not maths that can be read. The message is for whoever typed it."""


@contextmanager
def explained(otherwise: str) -> Iterator[None]:
    """SymPy refuses with errors of every kind, most of them about Python's types."""
    try:
        yield
    except (ReadError, MemoryError):
        raise
    except ZeroDivisionError:
        raise ReadError("it has no value, as it divides by zero") from None
    except Exception as error:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        is_about_maths = isinstance(error, ValueError) and _PLAIN_SPOKEN.match(
            frame.f_globals["__name__"]
        )
        message = " ".join(str(error).split())[:300] if is_about_maths else ""
        raise ReadError(message or otherwise) from None


def gap(relation: Value) -> Value:
    """The left side less the right."""
    return relation.lhs - relation.rhs


def equals_zero(value: Value) -> Value:
    """The equation, which SymPy is not let decide."""
    return sp.Eq(value, 0, evaluate=False)


def letters_in(values: Iterable[Value]) -> set[Value]:
    """The free symbols of them all."""
    return set(sp.Tuple(*values).free_symbols)


def only_variable(value: Value) -> Value:
    """The variable that is meant when none is named."""
    free = sorted(value.free_symbols, key=str)
    if len(free) == 1:
        return free[0]
    if not free or sp.Symbol("x") in free:
        return sp.Symbol("x")
    raise ReadError(f"say which variable is meant: {', '.join(map(str, free))}")


def power(base: Value, exponent: Value) -> Value:
    """As at school, an odd root of a negative number is real."""
    is_odd_root = getattr(exponent, "is_Rational", False) and exponent.q % 2 and exponent.q > 1
    if is_odd_root and getattr(base, "is_negative", False):
        return sp.S.NegativeOne**exponent.p * (-base) ** exponent
    if _bits(base) * abs(exponent if getattr(exponent, "is_Rational", False) else 0) > _MOST_BITS:
        raise ReadError(
            "a power in it is too large to write out; for a remainder, use pow(a, b, m)"
        )
    return base**exponent


def _bits(value: Value) -> Value:
    """About how many bits each factor adds to the numbers that a power of this writes out."""
    if isinstance(value, sp.Mul):
        return sum(map(_bits, value.args))
    if isinstance(value, sp.Pow) and value.exp.is_Rational:
        return _bits(value.base) * abs(value.exp)
    if not getattr(value, "is_Rational", False):
        return 0
    return int(max(abs(value.p), value.q).bit_length()) - 1


def _counting(function: Callable[..., Value]) -> Callable[..., Value]:
    """A factorial or its like, refused if it has too many factors. The last argument says."""

    def count(*values: Value) -> Value:
        factors = values[-1]
        if function is sp.binomial and getattr(rest := values[0] - factors, "is_Integer", False):
            factors = min(factors, abs(rest)) if factors.is_Integer else factors
        if getattr(factors, "is_Integer", False) and factors > _MOST_FACTORS:
            raise ReadError(f"a product of over {_MOST_FACTORS:,} factors is too large to work out")
        return function(*values)

    return count


def _double_factorial(n: Value) -> Value:
    """For an odd n SymPy reduces a fraction of two factorials, which is many times slower."""
    if getattr(n, "is_Integer", False) and n > 0 and n.is_odd:
        half = int(n) // 2
        return sp.Integer(math.perm(int(n), half + 1) >> half)
    return sp.factorial2(n)


factorial, double_factorial = _counting(sp.factorial), _counting(_double_factorial)
binomial, _arrangements = _counting(sp.binomial), _counting(sp.ff)


def remainder(value: Value, modulus: Value) -> Value:
    """Worked out only among plain numbers: SymPy would expand a power of unknowns to reduce it."""
    is_plain = not (value.has(sp.Symbol) or modulus.has(sp.Symbol))
    return sp.Mod(value, modulus, evaluate=is_plain or bool(modulus.is_zero))


def _modular_power(base: Value, exponent: Value, modulus: Value = None) -> Value:
    if modulus is None:
        return power(base, exponent)
    if exponent < 0 and sp.gcd(base, modulus) != 1:
        raise ReadError(f"{base} has no inverse modulo {modulus}")
    return pow(base, exponent, modulus)


def matrix(value: Value) -> Value:
    """A list as a column, and a list of lists as rows."""
    return value if isinstance(value, sp.MatrixBase) else sp.ImmutableMatrix(value)


def _ranged(kind: Callable[..., Value]) -> Callable[..., Value]:
    """Takes both f(body, x, a, b) and f(body, (x, a, b))."""

    def build(body: Value, *ranges: Value) -> Value:
        if len(ranges) == 3 and not any(isinstance(part, sp.Tuple) for part in ranges):
            return kind(body, ranges)
        if len(ranges) == 2 and ranges[0].is_number:
            return kind(body, (only_variable(body), *ranges))
        return kind(body, *(ranges or [only_variable(body)]))

    return build


def _derivative(body: Value, *variables: Value) -> Value:
    return sp.Derivative(body, *(variables or [only_variable(body)]))


def limit(body: Value, variable: Value, point: Value, side: str = "+-") -> Value:
    """An unevaluated limit, from both sides unless one is named."""
    return sp.Limit(body, variable, point, side)


def _arccot(value: Value, evaluate: bool = True) -> Value:
    """As at school, it lies between 0 and π. SymPy's is negative for a negative number."""
    if not evaluate or value.is_nonnegative:
        return sp.acot(value, evaluate=evaluate)
    return sp.pi / 2 - sp.atan(value)


def _over_all(function: Callable[..., Value]) -> Callable[..., Value]:
    return lambda *values: function(sp.flatten(values))


def _on_matrix(method: Callable[..., Value]) -> Callable[..., Value]:
    return lambda *values: sp.S(method(*map(matrix, values)))


CONSTANTS: dict[str, Value] = {
    **dict.fromkeys(("pi", "Pi"), sp.pi),
    **dict.fromkeys(("e", "E"), sp.E),
    **dict.fromkeys(("i", "I"), sp.I),
    **dict.fromkeys(("oo", "inf", "infty", "infinity"), sp.oo),
}
GREEK = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "ζ": "zeta",
    "η": "eta", "θ": "theta", "κ": "kappa", "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi",
    "ρ": "rho", "σ": "sigma", "τ": "tau", "φ": "phi", "χ": "chi", "ψ": "psi", "ω": "omega",
    "Δ": "Delta", "Ω": "Omega",
}  # fmt: skip
WAVES = ("sin", "cos", "tan", "cot", "sec", "csc")
ARCS = tuple(arc + name for name in WAVES for arc in ("a", "arc"))
TRIGONOMETRIC = (*WAVES, "sinh", "cosh", "tanh", "coth")
FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: getattr(sp, name) for name in TRIGONOMETRIC},
    **{arc + name: getattr(sp, f"a{name}") for name in TRIGONOMETRIC for arc in ("a", "arc")},
    **{name: getattr(sp, name) for name in ("exp", "log", "floor", "ceiling", "sign", "erf")},
    **{name: getattr(sp, name) for name in ("re", "im", "arg", "conjugate")},
    **{name: getattr(sp, name) for name in ("totient", "fibonacci", "divisor_sigma")},
    **{name: getattr(sp, name) for name in ("apart", "together", "cancel", "trigsimp")},
    **dict.fromkeys(("acot", "arccot"), _arccot),
    "ln": sp.log,
    "lg": lambda x: sp.log(x, 10),
    "sqrt": sp.sqrt,
    "cbrt": lambda x: power(x, sp.Rational(1, 3)),
    "root": lambda x, n: power(x, 1 / n),
    "abs": sp.Abs,
    "ceil": sp.ceiling,
    "conj": sp.conjugate,
    "factorial": factorial,
    **dict.fromkeys(("binomial", "comb", "ncr"), binomial),
    **dict.fromkeys(("perm", "npr"), _arrangements),
    "gcd": _over_all(sp.gcd),
    "lcm": _over_all(sp.lcm),
    "max": _over_all(lambda values: sp.Max(*values)),
    "min": _over_all(lambda values: sp.Min(*values)),
    "mod": remainder,
    "pow": _modular_power,
    "isprime": lambda n: sp.S(sp.isprime(n)),
    "divisors": lambda n: sp.Tuple(*sp.divisors(n)),
    "evalf": lambda value, digits=15: value.doit().evalf(int(digits)),
    "rational": lambda p, q: p / q,
    "eq": lambda left, right: sp.Eq(left, right, evaluate=False),
    "simplify": lambda value: sp.simplify(value.doit()),
    "expand": lambda value: sp.expand(value.doit()),
    "factor": lambda value: sp.factor(value.doit()),
    "series": lambda f, *rest: sp.series(f, *(rest or [only_variable(f)])),
    "diff": _derivative,
    "derivative": _derivative,
    "integrate": _ranged(sp.Integral),
    "integral": _ranged(sp.Integral),
    "limit": limit,
    "sum": _ranged(sp.Sum),
    "summation": _ranged(sp.Sum),
    "product": _ranged(sp.Product),
    "matrix": matrix,
    "det": _on_matrix(lambda m: m.det()),
    "determinant": _on_matrix(lambda m: m.det()),
    "inv": _on_matrix(lambda m: m.inv()),
    "inverse": _on_matrix(lambda m: m.inv()),
    "transpose": _on_matrix(lambda m: m.T),
    "trace": _on_matrix(lambda m: m.trace()),
    "rank": _on_matrix(lambda m: m.rank()),
    "rref": _on_matrix(lambda m: m.rref()[0]),
    "nullspace": _on_matrix(lambda m: tuple(m.nullspace())),
    "eigenvalues": _on_matrix(lambda m: tuple(sp.ordered(m.eigenvals(multiple=True)))),
    "eigenvals": _on_matrix(lambda m: tuple(sp.ordered(m.eigenvals(multiple=True)))),
    "eigenvectors": _on_matrix(
        lambda m: tuple((value, v) for value, _, vectors in m.eigenvects() for v in vectors)
    ),
    "dot": _on_matrix(lambda u, v: u.dot(v)),
    "cross": _on_matrix(lambda u, v: u.cross(v)),
    "norm": _on_matrix(lambda v: v.norm()),
}
