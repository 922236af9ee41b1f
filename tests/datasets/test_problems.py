import pytest

from mathchat.errors import InputError

GOOD = {"id": "good", "problem": "What is 1 + 1?", "answer": "2"}


@pytest.mark.parametrize(
    ("cells", "gold"),
    [
        ({"solution": r"So it is $\boxed{\frac{1}{2}}$."}, r"\frac{1}{2}"),
        ({"solution": "3/4"}, "3/4"),
        ({"solution": r"So $\boxed{4}$.", "answer": None}, "4"),
        ({"answer": "He has 9 - 2 = <<9-2=7>>7.\n#### 7"}, "7"),
        ({"answer": r"\boxed{x + 1}"}, "x + 1"),
        ({"final_answer": ["12"]}, "12"),
        ({"answer": 0}, "0"),
        ({"answer": "no solution"}, "no solution"),
    ],
)
def test_the_gold_is_found(load, write, cells, gold):
    [problem] = load(write("a.jsonl", [{"problem": "Well?", **cells}])).problems
    assert problem.gold == gold


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer": ""}, "no gold answer"),
        ({"answer": "#VALUE!"}, "no gold answer"),
        ({"answer": "", "solution": "Add 1 to it and see."}, "no gold answer"),
        ({"answer": "", "solution": r"So the answer is $\boxed{}$."}, "no gold answer"),
        ({"answer": "", "solution": r"$\boxed{4$"}, "no gold answer"),
        ({"answer": "Add 2 and 2.\n####"}, "no gold answer"),
        ({"answer": r"\frac{1}{"}, "can't be read"),
        ({"answer": "2-Jan"}, "is a date"),
        ({"answer": ["1", "2"]}, "several values"),
        ({"problem": " "}, "the problem is empty"),
        ({"problem": "Total"}, "summary"),
        ({"level": "hard"}, "not a whole number"),
    ],
)
def test_a_bad_row_stops_the_load_unless_it_may_be_left_out(load, write, change, message):
    path = write("a.jsonl", [GOOD, {"id": "bad", "problem": "2 + 2?", "answer": "4", **change}])
    with pytest.raises(InputError, match=f"a.jsonl, line 2: .*{message}.*skip_bad_rows: true"):
        load(path)
    data = load(path, skip_bad_rows=True)
    assert [problem.id for problem in data.problems] == ["good"]
    [note] = data.info.notes
    assert note.startswith("Bad rows left out (1): a.jsonl, line 2: ")


def test_a_bad_row_is_named_even_outside_the_sample(load, write, sums):
    path = write("a.jsonl", [*sums(algebra=30), {"problem": "Open?", "solution": ""}])
    with pytest.raises(InputError, match="line 31"):
        load(path, limit=1)


def test_a_duplicate_id_is_named_with_both_lines(load, write):
    other = {"id": "other", "problem": "3 + 3?", "answer": "6"}
    path = write("a.jsonl", [GOOD, other, {**GOOD, "answer": "3"}])
    with pytest.raises(InputError, match=r"line 3: duplicate id 'good', first used at .*line 1"):
        load(path)
    assert [problem.id for problem in load(path, skip_bad_rows=True).problems] == ["other"]


def test_a_decimal_comma_is_never_taken_silently(load, write):
    with pytest.raises(InputError, match=r"line 2: the answer '2,5' may be a decimal or a list"):
        load(write("a.csv", "problem;answer\nHalve 5.;2,5\n"))
    assert "line 2" in load(write("a.csv", 'problem,answer\nHalve 5.,"2,5"\n')).info.notes[0]
    assert load(write("a.csv", "problem;answer\nFind all roots.;2,5\n")).info.notes == ()


@pytest.mark.parametrize("answer", ["1.23457E+11", "(0.125)"])
def test_a_number_that_a_spreadsheet_restyled_is_noted(load, write, answer):
    data = load(write("a.csv", f"problem,answer\nHow much?,{answer}\n"))
    assert data.problems[0].gold == answer
    assert data.info.notes[0].endswith("(1): a.csv, line 2.")


def test_a_solution_that_disagrees_with_the_answer_is_noted(load, write):
    rows = [
        {"problem": "Halve 1.", "answer": "0.5", "solution": r"$\boxed{\frac12}$"},
        {"problem": "Halve 8.", "answer": "4", "solution": r"$\boxed{5}$"},
    ]
    [note] = load(write("a.jsonl", rows)).info.notes
    assert note.endswith("another answer (1): a.jsonl, line 2.")


def test_drawings_are_kept_unless_they_are_cut_and_flagged(load, write):
    text = "Find [asy]\na;\n[/asy]$x$.\n[asy]b;[/asy]"
    path = write("a.jsonl", [{"problem": text, "answer": "1"}])
    [cut], [kept] = load(path, keep_drawings=False).problems, load(path).problems
    assert (cut.text, cut.drawing_removed) == ("Find $x$.", True)
    assert (kept.text, kept.drawing_removed, kept.id) == (text, False, cut.id)
    with pytest.raises(InputError, match="only a drawing"):
        load(write("b.jsonl", [{"problem": "[asy]b;[/asy]", "answer": "1"}]), keep_drawings=False)


@pytest.mark.parametrize(
    ("unit", "ending"),
    [
        (r" $10^6$ m", "\n\nGive the answer in units of $10^6$ m."),
        (r"^{\circ}", "\n\nGive the answer in units of $^{\\circ}$."),
        (None, ""),
        ("Unit 3", ""),
    ],
)
def test_a_unit_goes_into_the_problem_and_leaves_its_id(load, write, unit, ending):
    path = write("a.jsonl", [{"problem": "How far?", "answer": "6.4", "unit": unit}])
    [shown], [bare] = load(path).problems, load(path, columns={"unit": ""}).problems
    assert (shown.text, shown.id) == (f"How far?{ending}", bare.id)


def test_two_columns_that_could_be_the_gold_must_agree(load, write):
    rows = [GOOD | {"ground_truth": "2.0"}, {"problem": "3?", "answer": "4", "ground_truth": "3"}]
    assert len(load(write("a.jsonl", rows[:1])).problems) == 1
    path = write("a.jsonl", rows)
    with pytest.raises(InputError, match=r"line 2: both 'answer' and 'ground_truth'.*columns:"):
        load(path, skip_bad_rows=True)
    assert {
        problem.gold for problem in load(path, columns={"answer": "ground_truth"}).problems
    } == {
        "2.0",
        "3",
    }


def test_columns_can_be_mapped_or_passed_over(load, write):
    path = write("a.csv", "Set 1, draft\nAufgabe,Lösung,answer,level\nHalve 8.,4,5,hard\n")
    columns = {"problem": "aufgabe", "answer": "Lösung", "level": ""}
    [problem] = load(path, columns=columns).problems
    assert (problem.text, problem.gold, problem.level) == ("Halve 8.", "4", None)
    with pytest.raises(InputError, match=r"no column 'Aufgab'.*Did you mean 'Aufgabe'"):
        load(path, columns={**columns, "problem": "Aufgab"})


def test_subjects_and_levels_come_in_any_spelling(load, write):
    spellings = ["counting_and_probability", "COUNTING & PROB.", "Set theory", "set_theory"]
    levels = ["Level 5", 5, "5.0", "level ５"]
    rows = [
        {"problem": f"{n}?", "answer": n, "subject": subject, "level": level}
        for n, (subject, level) in enumerate(zip(spellings, levels, strict=True))
    ]
    found = {(problem.subject, problem.level) for problem in load(write("a.jsonl", rows)).problems}
    assert found == {("Counting & Probability", 5), ("Set theory", 5)}
