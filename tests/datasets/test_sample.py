"""Every answer of the bundled sample, worked out again by another route than its solution's."""

import calendar
import math
from fractions import Fraction
from itertools import combinations, count, permutations, product

import pytest
import sympy as sp
from sympy.calculus.util import function_range

from mathchat.answers import grade_answer
from mathchat.subjects import MATH_SUBJECTS
from mathchat_eval.datasets import DatasetSpec, load_dataset

x, y, z = sp.symbols("x y z", real=True)


def root(equation):
    [only] = sp.solve(equation)
    return only


def mean(values):
    values = list(values)
    return sp.Rational(sum(values), len(values))


def third_term():
    [(first, ratio)] = sp.solve([x / (1 - y) - 12, x**2 / (1 - y**2) - 36], [x, y])
    return first * ratio**2


def lit_lamps():
    choices = combinations(range(12), 4)
    return sum(all((lamp + 1) % 12 not in lit for lamp in lit) for lit in choices)


def sphere_share():
    radius = sp.Triangle((-8, 0), (8, 0), (0, 15)).inradius
    return (4 * sp.pi * radius**3 / 3) / (sp.pi * 8**2 * 15 / 3)


def sum_in_base_seven():
    digits = sp.ntheory.digits(int("354", 7) + int("265", 7), 7)[1:]
    return "".join(map(str, digits)) + "_7"


def minutes_to_fill():
    return 60 * root(x / 6 + x / 9 - sp.Rational(2, 12) - 1)


def largest_angle():
    angles = (sp.pi * k / 12 for k in range(24))
    return max(
        angle for angle in angles if abs(2 * math.cos(angle) ** 2 + 3 * math.sin(angle)) < 1e-9
    )


def plane():
    equation = sp.Plane((1, 0, 2), (3, 1, -1), (0, 4, 1)).equation(x, y, z)
    return f"{sp.latex(equation)} = 0"


def hexagon_area():
    roots = sorted(sp.roots(x**6 + 27), key=lambda root: float(sp.arg(root)))
    return sp.Polygon(*(root.as_real_imag() for root in roots)).area


TEST = {
    "algebra": [
        lambda: root(2 * x + 3 - 11),
        lambda: (5 * x - 2).subs(x, 3),
        lambda: tuple(sp.solve([y - 3 * x + 7, x + 2 * y - 21], [x, y]).values()),
        lambda: sp.factor(6 * x**2 + 7 * x - 20),
        lambda: sp.solveset((2 * x - 1) / (x + 4) <= 1, x, sp.Reals),
        third_term,
    ],
    "counting_and_probability": [
        lambda: len(list(product(range(4), range(3)))),
        lambda: mean(abs(a - b) == 2 for a, b in product(range(6), repeat=2)),
        lambda: len(set(permutations("SASSAFRAS"))),
        lambda: mean(sum(coins) ** 3 for coins in product((0, 1), repeat=3)),
        lit_lamps,
    ],
    "geometry": [
        lambda: sp.Polygon((0, 0), (7, 0), (7, 5), (0, 5)).area,
        lambda: sp.deg(sp.RegularPolygon((0, 0), 1, 15).interior_angle),
        lambda: 10**2 - sp.Circle((5, 5), 5).area,
        lambda: sp.Triangle(sss=(8, 7, 9)).vertices[2].y,
        sphere_share,
    ],
    "intermediate_algebra": [
        lambda: (x**2 + 1).subs(x, 4),
        lambda: sp.simplify((11 + 2 * sp.I) / (2 - sp.I)),
        lambda: ", ".join(map(sp.latex, sp.solve(2 * x**3 - 3 * x**2 - 23 * x + 12))),
        lambda: sp.rem(x**40 + 2 * x**7, (x - 1) ** 2),
        lambda: function_range((x**2 + 2 * x + 6) / (x - 1), x, sp.Reals),
        lambda: Fraction(
            sum(1 / (n * (n + 2) * (n + 4)) for n in range(1, 9999))
        ).limit_denominator(999),
    ],
    "number_theory": [
        lambda: 23 % 5,
        lambda: sum(1400 % n == 0 for n in range(1, 1401)),
        sum_in_base_seven,
        lambda: calendar.day_name[(calendar.THURSDAY + 3**50) % 7],
        lambda: next(n for n in count(1) if (n % 7, n % 11, n % 13) == (3, 5, 9)),
        lambda: sum((n * n - 1) % 360 == 0 for n in range(1, 2001)),
    ],
    "prealgebra": [
        lambda: 6 * 7 - 2,
        lambda: sum([8] * 6),
        lambda: r"{}\frac{{{}}}{{12}}".format(
            *divmod(12 * (3 + Fraction(3, 4) + Fraction(5, 6)), 12)
        ),
        lambda: 100 - Fraction(125 * (100 - 32), 100),
        lambda: root((5 * sp.Rational("3.2") + 2 * x) / 7 - sp.Rational("3.5")),
        minutes_to_fill,
    ],
    "precalculus": [
        lambda: sp.Matrix([1, 2]).dot([3, 4]),
        lambda: sp.Matrix([[4, 7], [3, 5]]).inv(),
        largest_angle,
        lambda: sp.Matrix([4, -1, 5]).project(sp.Matrix([1, 2, 2])),
        plane,
        hexagon_area,
    ],
}
TRAIN = {
    "algebra": [
        lambda: root(3 * y - 5 - 16),
        lambda: sp.Line((1, 2), (7, 6)).slope,
        lambda: sp.minimum(x**2 - 10 * x + 19, x),
    ],
    "counting_and_probability": [
        lambda: len(list(permutations(range(5)))),
        lambda: len(list(combinations(range(9), 2))),
        lambda: mean(sum(coins) == 2 for coins in product((0, 1), repeat=4)),
    ],
    "geometry": [
        lambda: sp.Polygon((0, 0), (9, 0), (9, 9), (0, 9)).perimeter,
        lambda: sp.Point(20, 0).distance((0, 21)),
        lambda: sp.Circle((0, 0), root(2 * sp.pi * x - 14 * sp.pi)).area,
    ],
    "intermediate_algebra": [
        lambda: abs(7 + 24 * sp.I),
        lambda: sp.rem(x**3 + 4 * x - 1, x - 2),
        lambda: sp.expand(sum(root**2 for root in sp.solve(x**2 - 7 * x + 4))),
    ],
    "number_theory": [lambda: math.gcd(18, 30), lambda: 7**22 % 10, lambda: pow(5, -1, 17)],
    "prealgebra": [
        lambda: 9 + 4 * 5,
        lambda: Fraction(35, 100) * 80,
        lambda: Fraction(5, 6) / Fraction(10, 9),
    ],
    "precalculus": [
        lambda: sp.Matrix([1, 4, 8]).norm(),
        lambda: sp.Matrix([[5, 2], [3, 4]]).det(),
        lambda: sp.expand_trig(sp.cos(2 * sp.asin(sp.Rational(1, 3)))),
    ],
}
RECOMPUTE = {
    f"{split}/sample/{subject}/{number}": work
    for split, subjects in (("test", TEST), ("train", TRAIN))
    for subject, works in subjects.items()
    for number, work in enumerate(works, 1)
}


@pytest.fixture(scope="module")
def problems():
    splits = (
        load_dataset(DatasetSpec(source="sample", split=split), 0) for split in ("test", "train")
    )
    return {problem.id: problem for data in splits for problem in data.problems}


@pytest.mark.parametrize("name", RECOMPUTE)
def test_the_gold_is_right(problems, name):
    problem, value = problems[name], RECOMPUTE[name]()
    printed = not isinstance(value, str)
    result = grade_answer(problem.gold, str(value), problem=problem.text, printed=printed)
    assert result.verdict == "correct", (problem.gold, value, result.reason)


def test_every_problem_is_recomputed(problems):
    assert problems.keys() == RECOMPUTE.keys()


def test_every_subject_has_every_level(load):
    data = load("sample")
    assert {(problem.subject, problem.level) for problem in data.problems} == set(
        product(MATH_SUBJECTS, range(1, 6))
    )
    assert (data.info.source, data.info.split, data.info.notes) == ("sample", "test", ())
    assert data.info.model_written
    assert load(data.paths[0] / "test.jsonl").info.model_written
