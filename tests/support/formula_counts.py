"""Values for the letters of discrete and algebraic formulas, found by enumeration or simulation."""

# ruff: noqa: C408
import math
import statistics
from functools import reduce
from itertools import combinations, count, permutations, product

import numpy as np
from scipy import stats
from scipy.optimize import brentq

from support.formula_figures import numbered


def many(things):
    return sum(1 for _ in things)


def grown(amount, factor, times):
    return reduce(lambda total, _: total * factor, range(times), amount)


def chance(event, given=lambda *_: True):
    return statistics.mean(event(*roll) for roll in product(range(1, 7), repeat=2) if given(*roll))


def high(x, y):
    return x + y > 8


def even(x, _):
    return x % 2 == 0


def is_balanced(steps):
    return min(np.cumsum(steps)) >= 0 and sum(steps) == 0


DICE = {
    r"P(A \mid B)": chance(high, even),
    r"P(B \mid A)": chance(even, high),
    r"P(B \mid A^c)": chance(even, lambda *roll: not high(*roll)),
    r"P(A \cap B)": chance(lambda *roll: high(*roll) and even(*roll)),
    "P(A^c)": chance(lambda *roll: not high(*roll)),
    "P(A)": chance(high),
    "P(B)": chance(even),
}
DATA = [2, 2, 3, 3, 3, 11]
DIVISORS = [d for d in range(1, 201) if 200 % d == 0]
TOTIENT = {r"\varphi(n)": many(k for k in range(200) if math.gcd(k, 200) == 1), "n": 200}
PRIMES = dict(p=2, a=3, q=5, b=2)
QUADRATIC = dict(a=2, b=-3, c=-7)
r, s = np.roots([2, -3, -7])
CUBIC = np.roots([2, -3, -7, 1])
TERMS = list(range(5, 40, 3))
PAYABLE = {5 * i + 8 * j for i in range(30) for j in range(30)}
x, y = np.linalg.solve([[2, 3], [5, -1]], [7, 4])
lowest = min(np.linspace(0, 1, 101), key=lambda x: np.polyval([2, -3, -7], x))

COUNTS = {
    "Percent of a quantity": dict(p=12, r=15, w=80),
    "Percent change": dict(a=80, b=100, r=25),
    "Successive percent changes": dict(a=200, p=10, q=-25, b=(200 + 20) - 55),
    "Proportion": dict(a=2, b=3, c=10, d=15),
    "Sharing in a ratio": dict(a=2, b=3, T=50, s=20),
    "Repeating decimal": dict(b=123, k=3, x=float("0." + "123" * 6)),
    "Arithmetic mean": dict(m=statistics.mean(DATA), S=sum(DATA), n=6),
    "Weighted mean": dict(w_1=2, x_1=2, w_2=3, x_2=3, m=statistics.mean(DATA[:5])),
    "Median": dict(n=9, p=statistics.median(range(1, 10))),
    "Distance, speed and time": dict(v=60, t=2.5, d=150),
    "Average speed of a round trip": dict(a=40, b=60, v=240 / (120 / 40 + 120 / 60)),
    "Relative speed": dict(d=90, u=4, v=7, t=brentq(lambda t: 4 * t - (90 - 7 * t), 0, 99)),
    "Combined work rate": dict(a=3, b=7, t=brentq(lambda t: t / 3 + t / 7 - 1, 0, 9)),
    "Mixture": dict(c_1=0.1, V_1=30, c_2=0.5, V_2=10, c=(3 + 5) / 40),
    "Simple interest": dict(P=200, r=0.05, t=3, A=200 + 10 + 10 + 10),
    "Clock hands": dict(h=3, m=40, theta=40 / 60 * 360 - (3 + 40 / 60) / 12 * 360),
    "Temperature scales": dict(C=100, F=212),
    "Quadratic formula": QUADRATIC | {r"\pm": "+", "x": r},
    "Discriminant": QUADRATIC | dict(D=(2 * (r - s)) ** 2),
    "Vieta's formulas for a quadratic": QUADRATIC | dict(r=r, s=s),
    "Vertex of a parabola": QUADRATIC | dict(h=lowest, k=np.polyval([2, -3, -7], lowest)),
    "Arithmetic sequence": dict(a_1=5, d=3, n=len(TERMS), a_n=TERMS[-1]),
    "Arithmetic series": dict(a_1=5, n=len(TERMS), a_n=TERMS[-1], S=sum(TERMS)),
    "Geometric sequence": dict(a_1=5, r=3, n=7, a_n=grown(5, 3, 6)),
    "Compound interest": dict(P=500, r=0.08, n=4, t=3, A=grown(500, 1.02, 12)),
    "Exponential growth and decay": dict(N_0=5, T=3, t=12, N=grown(5, 2, 4)),
    "Direct and inverse variation": dict(k=12, x=3, y=36, z=4),
    "Cramer's rule": dict(a=2, b=3, c=5, d=-1, p=7, q=4, x=x, y=y),
    "Vieta's formulas for a cubic": QUADRATIC | dict(zip("rst", CUBIC, strict=True), d=1),
    "Remainder theorem": {
        "P(a)": np.polyval([2, -3, -7, 1], 5), "R": np.polydiv([2, -3, -7, 1], [1, -5])[1][0]
    },
    "Rational root theorem": dict(
        zip(["a_n", "a_0"], np.polymul([3, -2], [5, 1, 7])[::3], strict=True), p=2, q=3
    ),
    "Sum of coefficients": {"P(1)": np.polyval([2, -3, -7, 1], 1), "S": 2 - 3 - 7 + 1},
    "Newton's sums": numbered("e", [1.5, -3.5, -0.5])
    | numbered("p", [sum(CUBIC**k) for k in (1, 2, 3)]),
    "Binet's formula": dict(n=12, F_n=reduce(lambda p, _: (p[1], sum(p)), range(12), (0, 1))[0]),
    "Eigenvalues": {"lambda": np.linalg.eigvals([[2, 3], [5, -1]])[0]} | dict(a=2, b=3, c=5, d=-1),
    "Multiplication principle": dict(m=3, n=4, N=many(product("abc", "wxyz"))),
    "Permutations": dict(n=6, k=2, N=many(permutations(range(6), 2))),
    "Combinations": {r"\binom{n}{k}": many(combinations(range(7), 3)), "n": 7, "k": 3},
    "Arrangements with repeats": dict(n=7, a=3, b=2, c=2, N=len(set(permutations("aaabbcc")))),
    "Circular arrangements": dict(
        n=5, N=len({min(p[i:] + p[:i] for i in range(5)) for p in permutations(range(5))})
    ),
    "Stars and bars": dict(n=7, k=3, N=many(p for p in product(range(8), repeat=3) if sum(p) == 7)),
    "Number of subsets": dict(n=5, N=many(c for k in range(6) for c in combinations(range(5), k))),
    "Handshakes": dict(n=9, N=many(combinations(range(9), 2))),
    "Diagonals of a polygon": dict(
        n=9, N=many(1 for i, j in combinations(range(9), 2) if j - i not in (1, 8))
    ),
    "Lattice paths": dict(m=4, n=2, N=len(set(permutations("RRRRUU")))),
    "Inclusion-exclusion": {
        r"n(A \cup B)": len({*"abcd"} | {*"cdefg"}), r"n(A \cap B)": 2, "n(A)": 4, "n(B)": 5
    },
    "Derangements": dict(
        n=6, N=many(p for p in permutations(range(6)) if all(i != j for i, j in enumerate(p)))
    ),
    "Catalan numbers": dict(n=4, N=many(filter(is_balanced, product((1, -1), repeat=8)))),
    "Pigeonhole principle": dict(
        n=7, k=3, m=min(max(p) for p in product(range(8), repeat=3) if sum(p) == 7)
    ),
    "Equally likely outcomes": DICE | {"n(A)": 10, "N": 36},
    **dict.fromkeys(("Complement rule", "Conditional probability", "Bayes' theorem"), DICE),
    "Independent events": DICE
    | {"P(A)": chance(lambda _, y: y > 4), r"P(A \cap B)": chance(lambda x, y: y > 4 and x % 2)},
    "Binomial distribution": dict(n=8, k=3, p=0.3, P=stats.binom.pmf(3, 8, 0.3)),
    "Hypergeometric distribution": dict(N=20, K=7, n=5, k=2, P=stats.hypergeom.pmf(2, 20, 7, 5)),
    "Expected value": {"E(X)": statistics.mean(DATA)}
    | numbered("p", [2 / 6, 3 / 6, 1 / 6]) | numbered("x", [2, 3, 11]),
    "Variance": {
        "E(X^2)": np.mean(np.square(DATA)), "E(X)": np.mean(DATA), "V": statistics.pvariance(DATA)
    },
    "Number of divisors": PRIMES | dict(d=len(DIVISORS)),
    "Sum of divisors": PRIMES | dict(sigma=sum(DIVISORS)),
    "Product of divisors": dict(n=200, d=len(DIVISORS), P=math.prod(DIVISORS)),
    "GCD and LCM": dict(a="(1071)", b="(462)"),
    "Euclidean algorithm": dict(a="(1071)", b="(462)"),
    "Bézout's identity": {"ax + by": "a x + b y"} | dict(a="(1071)", b="(462)", x=-3, y=7),
    "Division with remainder": dict(zip("qr", divmod(100, 7), strict=True), a=100, b=7),
    "Modular arithmetic": dict(a=1234, b=987, m=17),
    "Modular inverse": dict(a=7, m=30, x=pow(7, -1, 30)),
    "Fermat's little theorem": dict(a=10, p=23),
    "Euler's totient": PRIMES | TOTIENT,
    "Euler's theorem": TOTIENT | dict(a=3),
    "Units digit of a power": dict(a=17, k=3),
    "Wilson's theorem": dict(p=13),
    "Chinese remainder theorem": dict(
        a=2, m=5, b=4, n=7, u=pow(7, -1, 5), v=pow(5, -1, 7),
        x=next(x for x in count() if (x % 5, x % 7) == (2, 4)),
    ),
    "Legendre's formula": dict(
        n=30, p=3, v=next(v for v in count() if math.factorial(30) % 3 ** (v + 1))
    ),
    "Divisibility by 9 and 3": dict(n=98741, s=9 + 8 + 7 + 4 + 1),
    "Divisibility by 11": dict(n=98741, s=1 - 4 + 7 - 8 + 9),
    "Place value in a base": dict(n=int("352", 7), b=7, d_2=3, d_1=5, d_0=2),
    "Number of digits": dict(n=3**40, d=len(str(3**40))),
    "Counting multiples": dict(a=14, b=200, k=7, N=many(n for n in range(14, 201) if n % 7 == 0)),
    "Frobenius number": dict(a=5, b=8, N=max(set(range(99)) - PAYABLE)),
}  # fmt: skip
