"""Seeded properties of the comparison, and of grouping."""

import random
from pathlib import Path

import pytest

from mathchat.answers import Answer, grade, grade_answer, group_equivalent, votes
from mathchat.answers.compare.wording import asked_by
from mathchat.answers.votes import fingerprints

# Pairs that agree at every positive whole number, and differ for negative or fractional values.
TWINS = [
    ("|@|", "@"),
    (r"\sqrt{@^2}", "@"),
    (r"(@^2)^{1/2}", "@"),
    (r"\sqrt[4]{@^4}", "@"),
    (r"|@+#|", "(@+#)"),
    (r"\max(@, 0)", "@"),
    (r"\min(@, -@)", "(-@)"),
    (r"@|@|", "@^2"),
    (r"\arctan(@) + \arctan(1/@)", r"\frac{\pi}{2}"),
    (r"\lfloor @ \rfloor", "@"),
    (r"\lceil @ \rceil", r"\lfloor @ \rfloor"),
    (r"\lfloor #@ \rfloor", r"#\lfloor @ \rfloor"),
    (r"\lfloor @ + \frac12 \rfloor", r"\lfloor @ \rfloor"),
    (r"\lceil @/# \rceil", r"\lfloor (@ + # - 1)/# \rfloor"),
    (r"\sin(\pi @)", "0"),
    (r"\cos(2\pi @)", "1"),
]
SURROUNDINGS = [
    "?",
    "(-1)^n (?)",
    r"n! \cdot (?)",
    r"\binom{n}{2} + (?)",
    r"\lfloor n/2 \rfloor - 3 (?)",
    r"\frac{(?)}{m+n}",
    r"\gcd(m, n) + w \cdot (?)",
    r"2^n + \sum_{j=1}^{n} j + (?)",
]
PROBLEMS = [
    "",
    "Let $n$ and $m$ be positive integers, and let $@$ be a real number. Find the value.",
    "Find the positive difference, for real @.",
]


def test_formulas_that_differ_only_for_negative_or_fractional_values_are_never_equal():
    chance = random.Random(18)
    for _ in range(250):
        letter, digit = chance.choice("abcrstuvxyz"), str(chance.randint(2, 9))
        around, twins = chance.choice(SURROUNDINGS), chance.sample(chance.choice(TWINS), 2)
        gold, answer, problem = (
            text.replace("@", letter).replace("#", digit)
            for text in (*(around.replace("?", twin) for twin in twins), chance.choice(PROBLEMS))
        )
        result = grade_answer(gold, answer, problem=problem)
        assert result.reason == "it differs from the gold", (gold, answer, problem)
        assert grade_answer(gold, f"0 + {gold}", problem=problem).correct, gold


# `~` is the final value, and `@` another number of the working.
BOXED = [
    r"\text{Each costs }@,\text{ so }@k=@\cdot ~\Rightarrow k=~",
    r"\begin{aligned} S&=@+t\\ &=~\end{aligned}",
    r"@\star 4=~",
    r"@\%\text{ of }x=~",
    r"\min_{t>@} f(t)=~",
    r"\text{Smallest }m=~.",
    r"\tan\alpha=\frac{q}{@p}=~",
    r"a_n=~\quad(n\ge @)",
    r"~\text{ (i.e., }~ + @ - @)",
    r"\text{The maximum is } ~ \text{ when } x=@",
    r"k=~\text{ because }@k=@\cdot ~",
]
STATED = [
    "The answer is @ + ~ - @ = **~**.",
    "## Final Answer\n\nThe count for @ guests is:\n\n$$~$$",
    "We have @.\n\n## Answer\n\n**~**",
    "Wrong answers:\n@\n\nSo the answer is ~.",
    "**Answer:** The @ rounds have **~** questions.",
    "Of @, it is <|begin_of_box|>~<|end_of_box|>.",
    "It rose from @.\n#### +~",
    "Final Answer: The largest $n$ below @ is ~.",
    "Out of @, \\boxed{~个}",
]


@pytest.mark.parametrize("form", [*(f"So $\\boxed{{{box}}}$." for box in BOXED), *STATED])
def test_only_the_final_value_of_an_accepted_form_is_right(form):
    chance = random.Random(35)
    for _ in range(25):
        final, other, third = map(str, chance.sample(range(2, 3000), 3))

        def reply(value, other=other):
            return form.replace("~", value).replace("@", other)

        assert grade(final, reply(final)).correct, reply(final)
        for wrong in (other, third, f"-{final}", f"{final}0", f"{final}.5"):
            assert not grade(wrong, reply(final)).correct, (wrong, reply(final))
            assert not grade(final, reply(wrong)).correct, reply(wrong)
        for hedge in (rf"{third} \text{{ or }} {final}", rf"{final} \text{{ or }} {third}"):
            assert not grade(final, reply(hedge), problem="How many?").correct, reply(hedge)


def test_a_vote_groups_an_answer_with_its_working():
    for box in (box for box in BOXED if r"\ge" not in box):
        texts = ("14", "3", box.replace("~", "14").replace("@", "3"))
        assert group_equivalent([Answer(text) for text in texts]) == [[0, 2], [1]], box


def agree(first, second, problem):
    return all(
        votes.compare_texts(a.text, b.text, problem, b.printed, a.printed).correct
        for a, b in ((first, second), (second, first))
    )


def test_answers_that_agree_have_a_fingerprint_in_common():
    """Fingerprints only save work: a vote still groups every pair that agrees."""
    lines = (
        line.split(" ¦ ")
        for path in sorted(Path(__file__).with_name("cases").glob("*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
    )
    missed = []
    for label, gold, answer, *rest in lines:
        if label in ("y", "yp"):
            problem, pair = "".join(rest), (Answer(gold), Answer(answer, label == "yp"))
            first, second = (fingerprints(x.text, x.printed, asked_by(problem)) for x in pair)
            if first and second and not first & second and agree(*pair, problem):
                missed.append(f"{gold} | {answer}")
    assert not missed, "\n".join(missed)


@pytest.mark.parametrize(
    "form",
    [
        r"\sqrt{#}",
        "(1, #)",
        "x^2 + #",
        "y = #x + 1",
        "x < #",
        "2x + 3y = #",
        "#:7",
        r"# \text{ cm}",
        r"\frac{\sqrt{2 \cdot #^2}}{#}",
    ],
)
def test_a_vote_compares_each_answer_with_few_others(monkeypatch, form):
    compared = []
    compare = votes.compare_texts
    monkeypatch.setattr(votes, "compare_texts", lambda *a: compared.append(a) or compare(*a))
    group_equivalent([Answer(form.replace("#", str(n))) for n in range(2, 130)])
    assert len(compared) <= 4 * 128
