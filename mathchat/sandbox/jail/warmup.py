"""Work that the server does once, so that no worker has to."""

import gc
import importlib
import sys
import warnings

from . import randomness
from .notebook import Notebook

_MODULES = ("cmath", "collections", "decimal", "fractions", "itertools", "statistics", "numpy")

# SymPy imports much of itself, and fills its caches, on first use.
_EXERCISE = """
from sympy import *
x, y, n = symbols("x y n")
a = Symbol("a", positive=True)
results = [
    solve(x**2 - 3*x + 1, x), solve([Eq(x + 2*y, 5), Eq(x - y, Rational(1, 2))], (x, y)),
    solve([x*y - 6, x + y - 5]), solve(sqrt(x + 1) - 3), solve(2**x - 8), solve(x**2 < 4),
    solve(Abs(a - 1) - 2), solve(1/x + 1/(x + 1) - 0.5), solveset(x**2 - 2, x, S.Reals),
    simplify((x**2 - 1)/(x + 1) + sin(x)**2 + cos(x)**2), simplify(1/(1 + sqrt(2)) + log(8, 2)),
    factor(x**4 - 1), expand((x + I)**3), nsimplify(0.25), integrate(x*exp(x), (x, 0, 1)),
    diff(tan(x), x), limit(sin(x)/x, x, 0), summation(n**2, (n, 1, 10)), factorint(360),
    Matrix([[1, 2], [3, 4]]).inv(), acos(Rational(1, 2)).evalf(), binomial(5, 2), latex(x/2),
]
print(results)
results
"""


def warm_up() -> None:
    """Load and exercise the libraries that most blocks use."""
    gc.disable()
    # Warnings name this machine's paths, and would be taken for a program's answer.
    warnings.simplefilter("ignore")
    sys.set_int_max_str_digits(0)
    for name in _MODULES:
        importlib.import_module(name)
    randomness.make_repeatable()
    if error := Notebook.rehearse(_EXERCISE):
        raise RuntimeError(f"SymPy does not work: {error.splitlines()[-1]}")
    sys.dont_write_bytecode = True
    # A worker's collections would otherwise write to, and so copy, every page of the heap.
    gc.freeze()
    gc.enable()
