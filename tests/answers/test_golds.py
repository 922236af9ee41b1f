"""Reading golds from solutions, and properties that hold over all of MATH's."""

import json
import re

import pytest

from mathchat.answers import extract_gold, gold_fault, grade, grade_answer

LIST_PROBLEM = "Enter all the solutions, separated by commas."

RESTYLINGS = {
    "dfrac": lambda gold: gold.replace("\\frac", "\\dfrac"),
    "spaced": lambda gold: re.sub(r"\s*([+=])\s*", r"\\, \1 \\, ", gold),
    "sized brackets": lambda gold: re.sub(r"(?<!left)\(([^()]*)\)", r"\\left(\1\\right)", gold),
    "braced exponents": lambda gold: re.sub(r"\^(\d)(?!\d)", r"^{\1}", gold),
    "slash": lambda gold: re.sub(r"^(-?)\\d?frac\{(\d+)\}\{(\d+)\}$", r"\1\2/\3", gold),
    "unicode": lambda gold: gold.replace("\\pi", "π").replace("\\infty", "∞").replace("-", "−"),
    "degree sign": lambda gold: gold.replace("^\\circ", "°"),
    "bmatrix": lambda gold: gold.replace("pmatrix", "bmatrix"),
    "no separators": lambda gold: re.sub(r",\\! *|\{,\}", "", gold),
    "decimal point": lambda gold: re.sub(r"^(-?\d+)$", r"\1.0", gold),
    "bold with a full stop": lambda gold: f"\\mathbf{{{gold.rstrip('.')}}}.",
}


def with_digit_changed(gold, index):
    places = [digit.start() for digit in re.finditer(r"\d", gold)]
    if not places:
        return gold
    place = places[index]
    return gold[:place] + str(int(gold[place]) % 9 + 1) + gold[place + 1 :]


CHANGES = {
    "first digit": lambda gold: with_digit_changed(gold, 0),
    "last digit": lambda gold: with_digit_changed(gold, -1),
    "sign": lambda gold: re.sub(r"^(?=[1-9][^=]*$)", "-", gold),
    "tiny addition": lambda gold: gold + " + 10^{-40}",
    "extra item": lambda gold: gold + ", \\; 7919i",
    "bracket": lambda gold: re.sub(r"^\[(?!-\\infty)", "(", gold),
}


@pytest.fixture(scope="module")
def math_golds(shared):
    lines = (shared / "data/math/test.jsonl").read_text(encoding="utf-8").splitlines()
    rows = map(json.loads, lines)
    return [(extract_gold(row["solution"], row["problem"]), row["problem"]) for row in rows]


def test_every_math_gold_is_read(math_golds):
    assert len(math_golds) == 5000
    assert [gold for gold, problem in math_golds if not gold or gold_fault(gold, problem)] == []


def test_every_training_gold_is_read_but_two_empty_boxes(shared):
    lines = (shared / "data/math/train.jsonl").read_text(encoding="utf-8").splitlines()
    rows = map(json.loads, lines)
    golds = [(extract_gold(row["solution"], row["problem"]), row["problem"]) for row in rows]
    assert [gold for gold, problem in golds if not gold or gold_fault(gold, problem)] == [None] * 2


@pytest.mark.parametrize("name", RESTYLINGS)
def test_restyling_a_gold_keeps_it_correct(math_golds, name):
    pairs = [(gold, RESTYLINGS[name](gold), problem) for gold, problem in math_golds]
    refused = [
        (gold, answer)
        for gold, answer, problem in pairs
        if "alternatively" not in gold and not grade_answer(gold, answer, problem=problem).correct
    ]
    assert any(gold != answer for gold, answer, _ in pairs)
    assert refused == []


@pytest.mark.parametrize("name", CHANGES)
def test_changing_a_gold_makes_it_wrong(math_golds, name):
    pairs = [(gold, CHANGES[name](gold), problem) for gold, problem in math_golds]
    verdicts = {
        (gold, answer): grade_answer(gold, answer, problem=problem).verdict
        for gold, answer, problem in pairs
        if gold != answer and "alternatively" not in gold
    }
    assert verdicts
    assert [pair for pair, verdict in verdicts.items() if verdict != "wrong"] == []


@pytest.mark.parametrize(
    ("solution", "problem", "gold"),
    [
        (r"So $\boxed 9$.", "", "9"),
        (r"So $\boxed{\frac34}$. Or count again: $\boxed{\frac{3}{4}}$.", "", r"\frac{3}{4}"),
        (r"First $\boxed{\frac{\sqrt2}{2}}$, so the sum is $\boxed{4}$.", "", "4"),
        (r"One case gives \boxed{-6}. The next gives \boxed{8}.", LIST_PROBLEM, "-6, 8"),
        (r"We get \boxed{-6}, then \boxed{8}. In all: \boxed{-6, 8}.", LIST_PROBLEM, "-6, 8"),
        (r"They are $\boxed{-6}$ and $\boxed{8}$.", "", "-6, 8"),
        ("Add them up.\n#### 72", "", "72"),
        (r"So $\boxed{}$.", "", None),
        ("It is left to the reader.", "", None),
    ],
)
def test_golds_come_from_solutions(solution, problem, gold):
    assert extract_gold(solution, problem) == gold


@pytest.mark.parametrize(
    ("solution", "problem"),
    [
        (r"They are \boxed{(1,0)} and \boxed{(5,0)}.", "Enter one of the foci, not both."),
        (r"We get \boxed{(1,0)}. Note that $\boxed{(5,0)}$ is also accepted.", ""),
    ],
)
def test_a_solution_may_accept_either_of_two_answers(solution, problem):
    gold = extract_gold(solution, problem)
    answers = ["(1,0)", "(5,0)", "(3,0)", "(1,0), (5,0)"]
    verdicts = [grade_answer(gold, answer, problem=problem).correct for answer in answers]
    assert verdicts == [True, True, False, False]


@pytest.mark.parametrize("gold", ["", "  ", r"\frac{1}{", "3 +", "(1, 2", r"\oint x", "(" * 99])
def test_an_unreadable_gold_is_reported_and_never_makes_an_answer_wrong(gold):
    assert gold_fault(gold)
    assert grade(gold, r"\boxed{3}").verdict == "undecided"


def test_an_unreadable_gold_still_matches_itself_restyled():
    assert grade(r"\oint \frac1x", r"\boxed{\oint\dfrac1x}").correct
