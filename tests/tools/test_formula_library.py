"""Every statement is read as it is shown to the model, and is checked numerically."""

import random
import re

import pytest
import sympy as sp

from mathchat.subjects import MATH_SUBJECTS
from mathchat.tools.calculator.jailed.reader import read_all
from mathchat.tools.formulas.library import load_library
from support.formula_counts import COUNTS
from support.formula_figures import FIGURES

LIBRARY = load_library()
SCENES = COUNTS | FIGURES
PLAIN_LETTER = re.compile(r"[a-z]+|[A-Z]|[A-Za-z]_\w")


def holds(statement, scene):
    """A letter with no value in the scene is random, so an identity needs no scene."""
    numbers = {}
    for key, value in scene.items():
        if not isinstance(value, str) and PLAIN_LETTER.fullmatch(key):
            numbers[key] = sp.Rational(value) if value == int(value) else sp.Float(value)
            continue
        text = value if isinstance(value, str) else f"({value})"
        pattern = rf"(?<![A-Za-z\\]){key}\b" if key.isalpha() else re.escape(key)
        statement = re.sub(pattern, text.replace("\\", r"\\"), statement)
    relations = read_all(statement, numbers.keys() & {"E"}).values
    return all(agrees(relation, numbers) for relation in relations)


def agrees(relation, numbers):
    sides = sp.Tuple(relation.lhs, relation.rhs)
    if any(len(ends) == 1 for integral in sides.atoms(sp.Integral) for ends in integral.limits):
        sides = sp.Tuple(*(side.diff("x") for side in sides))
    sides = sides.replace(
        lambda part: isinstance(part, sp.Derivative | sp.Limit), lambda p: p.doit()
    )
    draw = random.Random(0)
    values = {}
    for symbol in sorted(sides.free_symbols, key=str):
        usual = {"n": 7, "m": 5, "k": 3}.get(symbol.name, sp.Rational(draw.randrange(11, 89), 101))
        values[symbol] = numbers.get(symbol.name, usual)
    left, right = (sp.Matrix([side.subs(values).doit()]).evalf() for side in sides)
    if not isinstance(relation, sp.Eq):
        return bool(relation.func(left[0], right[0]))
    return bool((left - right).norm() < 1e-6 * (1 + right.norm()))


@pytest.mark.parametrize("formula", LIBRARY, ids=lambda formula: formula.name)
def test_the_formula_is_true(formula):
    for statement in formula.formula:
        assert holds(statement, SCENES.get(formula.name, {})), statement


@pytest.mark.parametrize(
    ("name", "mistake"),
    [
        ("Law of cosines", r"c^2 = a^2 + b^2 + 2ab \cos C"),
        ("Sphere", r"V = \frac{3}{4}\pi r^3"),
        ("Stars and bars", r"N = \binom{n + k}{k}"),
        ("Double angle", r"\cos 2x = 2\sin^2 x - 1"),
        ("Basic antiderivatives", r"\int \cos x \, dx = -\sin x + C"),
        ("AM-GM inequality", r"\frac{a + b}{2} \le \sqrt{ab}"),
    ],
)
def test_a_mistake_would_be_caught(name, mistake):
    assert not holds(mistake, SCENES.get(name, {}))


def test_it_covers_the_subjects():
    assert len(LIBRARY) >= 150
    assert {formula.topic for formula in LIBRARY} == {*MATH_SUBJECTS, "Calculus"}
    assert SCENES.keys() <= {formula.name for formula in LIBRARY}


def test_descriptions_are_words_without_notation():
    assert not [
        f.name for f in LIBRARY if re.search(r"[\\^=_$]", " ".join((f.description, *f.also)))
    ]
