import asyncio
import random
import re

import pytest

from mathchat.sandbox import Sandbox
from mathchat_eval.ui.equations import solve_equations, working_html


@pytest.fixture(scope="module")
def solve():
    sandbox = Sandbox()
    yield lambda *texts: asyncio.run(solve_equations(sandbox, *texts))
    assert sandbox.live_workers == 0
    asyncio.run(sandbox.close())


def values(working):
    assert all(working.found.checks)
    return [dict(map(tuple, one)) for one in working.found.solutions]


def test_values_stand_under_their_own_names(solve):
    rng = random.Random(0)
    for _ in range(8):
        (p, q), (a, b) = rng.sample("abdeixyzENS", 2), rng.sample(range(-9, 10), 2)
        working = solve(f"{p} + 2*{q} = {a + 2 * b}\n{p} - {q} - ({a - b})")
        assert values(working) == [{f"{p} = {a}": str(a), f"{q} = {b}": str(b)}], (p, q)


def test_each_step_shows_its_code_and_its_result(solve):
    working = solve("t^2 = 2, t > 0")
    assert values(working) == [{r"t = \sqrt{2}": "1.41421356237"}]
    read, solved, decimals, check = working.steps
    assert "t^2 = 2, t > 0" in read.code
    assert (solved.output, decimals.output) == ("t = sqrt(2)", "t = 1.41421356237")
    assert check.output.startswith("(sqrt(2))^2 = 2  holds")


def test_named_unknowns_and_numeric_roots(solve):
    assert values(solve("a*x = 4", "a")) == [{r"a = \frac{4}{x}": ""}]
    assert "Did you mean x?" in solve("2x + 3 = 7", "X").failure
    assert values(solve("x2 - 5 = 0", "x2")) == [{"x_{2} = 5": "5"}]
    assert values(solve("cos(x) = x")) == [{r"x \text{ (no simple form)}": "0.739085133215"}]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x + y = 1, x + y = 2", "There is no solution."),
        ("x/(x - 1) = 1/(x - 1)", "There is no solution."),
        ("x + y - 3", "There are infinitely many solutions."),
        ("2x = x + x", "There are infinitely many solutions."),
        ("sin(x) = 1/2", "There are infinitely many solutions."),
        ("sin(x) = 1/2, 0 < x < 10000", "There are 3,184 solutions."),
        ("cos(x) = 1/2, tan(x) < 0, 0 <= x < 2pi", "There is one solution."),
        ("tan(x) cos(x) = 1", "There is no real solution."),
        ("tan x = x", "11 solutions were found."),
        ("sin x > 1/2, x > 10", "One value checked by substitution"),
        ("x + y = 3, x > 0", "This holds only where x &gt; 0."),
        ("sin x = 0.3, 0° ≤ x ≤ 360°", "17.4576031237°"),
        ("sin x = 0.3 in degrees", "Angles are in degrees."),
        ("solve x^2 = 4", "There are 2 solutions."),
        ("log x = 2", "log is read as ln"),
        ("x^5 - x + 1 = 0", "-0.18123244447 + 1.08395410132i"),
        ("sin x = 0.5, 0 <= x <= 360", "in degrees or in radians?"),
        ("2(x > 0) = x", "be read as equations"),
        ("x < i", "This can"),
        ("sqr(x) = 4", "Did you mean sqrt?"),
        ("2x + 1,5y = 3", "Did you mean 1.5"),
        ("x + = 3", "be read as equations: expected"),
        ("<img src=x>", "be read as equations"),
        ("__import__('os').getcwd()", "be read as equations"),
        (" ", "Type one or more equations"),
        ("x" * 5001, "over the limit"),
    ],
    ids=lambda value: value[:24],
)
def test_plain_messages(solve, text, words):
    html = working_html(solve(text))
    assert words in html
    assert not re.search("Traceback|Error|operand|CRootOf", html)
    assert "<img" not in html
