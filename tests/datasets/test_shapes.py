"""Files in the shapes that public benchmarks have. The problems are model-written."""

import datetime
import json

import openpyxl
import pytest

from mathchat.answers import grade
from mathchat.errors import InputError

ASK = "What is 6 times 7?"
SHOWN = f"{ASK}\n\nChoices:\n(A) 13\n(B) 42\n(C) 67"


def only(data):
    [problem] = data.problems
    return problem.text, problem.gold


@pytest.mark.parametrize(
    "cells",
    [
        {"options": "A) 13 B) 42 C) 67", "Answer": "B"},
        {"options": "A. 13\nB. 42\nC. 67", "answer": "(b)"},
        {"options": "a ) 13 , b ) 42 , c ) 67", "correct": "b", "Rationale": "6 x 7 = 42"},
        {"options": ["A)13", "B)42", "C)67"], "correct": "B"},
        {"options": ["(A)13", "(B)42", "(C)67"], "answer": None, "label": "B", "passage": None},
        {"options": {"A": "13", "B": "42", "C": "67"}, "label": "B"},
        {"options": "['13', '42', '67']", "answer": "B", "answer_index": 1},
        {"options": "['13' '42' '67']", "answer": "B) 42"},
        {"choices": [13, 42, 67], "answer": 42},
        {"choices": {"text": ["13", "42", "67"], "label": ["1", "2", "3"]}, "answerKey": "2"},
        {"A": 13, "B": 42, "C": 67, "Answer": "B"},
        {"option_1": 13, "option_2": 42, "option_3": 67, "answer": "B"},
    ],
)
def test_choices_are_shown_and_the_gold_is_a_letter(load, write, cells):
    data = load(write("a.jsonl", [{"question": ASK, **cells}]))
    assert only(data) == (SHOWN, "B")
    assert not data.info.warnings


def quiz(golds, choices=("x", "y", "z")):
    return [
        {"question": f"{n}?", "choices": choices, "answer": gold} for n, gold in enumerate(golds)
    ]


def golds(data):
    return "".join(
        problem.gold for problem in sorted(data.problems, key=lambda problem: problem.text)
    )


@pytest.mark.parametrize(
    ("rows", "letters", "said"),
    [
        (quiz([0, 1, 2]), "ABC", "counted from 0"),
        (quiz([1, 3, 2]), "ACB", "counted from 1"),
        (quiz([3, 7, 1], [7, 1, 3]), "CAB", "the value"),
        # One row that could be a value doesn't change what the file's numbers are.
        (quiz([0, 2]) + quiz([None, None, 1], [1, 5, 9])[2:], "ACB", "counted from 0"),
    ],
)
def test_numbers_are_read_one_way_for_the_whole_file(load, write, rows, letters, said):
    path = write("a.jsonl", rows)
    assert golds(load(path)) == letters
    assert said in " ".join(load(path, limit=1).info.notes)


@pytest.mark.parametrize("rows", [quiz([1, 2]), quiz([0, 3, 1]), quiz([0, 1], [1, 0, 5])])
def test_unclear_numbers_are_refused_even_when_rows_may_be_skipped(load, write, rows):
    with pytest.raises(InputError, match=r"unclear what the answers mean.*'gold_is'"):
        load(write("a.jsonl", rows), skip_bad_rows=True)


def test_gold_is_settles_them(load, write):
    path = write("a.jsonl", quiz([1, 2]))
    assert [golds(load(path, gold_is=f"index_from_{n}")) for n in (0, 1)] == ["BC", "AB"]


def test_a_gold_that_is_no_choice_is_a_bad_row(load, write):
    with pytest.raises(InputError, match="line 2: the answer 'E' is not the letter"):
        load(write("a.jsonl", quiz(["A", "E", "B"])))


def test_wrong_answers_beside_the_right_one_are_shuffled_in(load, write):
    rows = [
        {
            "Question": f"{n}?",
            "Correct Answer": n,
            "Incorrect Answer 1": "no",
            "Incorrect Answer 2": -1,
        }
        for n in range(20)
    ]
    problems = load(write("a.jsonl", rows)).problems
    assert {problem.gold for problem in problems} == set("ABC")
    assert all(
        f"({problem.gold}) {problem.text.split('?')[0]}" in problem.text for problem in problems
    )


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        (
            {"Body": "Ann has 6 bags of 7.", "Question": "How many?"},
            "Ann has 6 bags of 7.\n\nHow many?",
        ),
        ({"context": "6 times 7", "question": ASK}, ASK),
        ({"table": [["a", "b"], [6, 7]], "question": "ab?"}, "a | b\n6 | 7\n\nab?"),
        ({"instruction": ASK, "input": ""}, ASK),
        ({"prompt": [{"role": "system", "content": "Hi."}, {"role": "user", "content": ASK}]}, ASK),
        ({"prompt": str([{"role": "user", "content": [{"type": "text", "text": ASK}]}])}, ASK),
    ],
)
def test_the_model_sees_the_whole_problem(load, write, cells, text):
    data = load(write("a.jsonl", [{**cells, "answer": 42}]))
    assert (only(data), data.info.warnings) == ((text, "42"), ())


@pytest.mark.parametrize(
    "cells",
    [
        {"answer": ["42", "42.0", r"\frac{84}{2}"]},
        {"answer": "['42']"},
        {"answer": '["42", "42"]'},
        {"answer": "['42' '42']"},
        {"answer": "42 (apples)"},
        {"answer": None, "answer_number": 42},
        {"answer": "Step by step: 6 * 7 = 42, and so on.", "answer_number": 42},
        {"reward_model": {"style": "rule", "ground_truth": "42"}},
        {"final_answer": ["42"], "solution": ["One way.", "Another."], "topic": ["a", "b"]},
        {"solution": [r"$\boxed{42}$", r"So $\boxed{42}$."]},
        {"solution": r"$\boxed{42}$", "correct": True, "label": "easy"},
    ],
)
def test_the_gold_in_other_shapes(load, write, cells):
    assert only(load(write("a.jsonl", [{"problem": ASK, **cells}]))) == (ASK, "42")


@pytest.mark.parametrize("text", [r"['\frac{1}{2}']", r"['\\frac{1}{2}']", r'["\\frac{1}{2}"]'])
def test_latex_survives_in_a_printed_list(load, write, text):
    assert only(load(write("a.jsonl", [{"problem": ASK, "answer": text}])))[1] == r"\frac{1}{2}"


def test_dotted_paths(load, write):
    path = write("a.jsonl", [{"doc": {"turns": [{"text": ASK}]}, "meta": {"key": ["42", "0"]}}])
    columns = {"problem": "doc.turns.0.text", "answer": "meta.key.0"}
    assert only(load(path, columns=columns)) == (ASK, "42")
    with pytest.raises(InputError, match=r"Did you mean 'meta\.key'"):
        load(path, columns={**columns, "answer": "meta.kay"})


@pytest.mark.parametrize(
    ("content", "columns", "found"),
    [
        (f'{ASK}\t42\n"Six", said Ann, times 2?\t12\n', {}, (ASK, "42")),
        (f"Our exam\n\n{ASK},42,\nWhat is 6 times 2?,12,\n", {}, (ASK, "42")),
        (f"q1,{ASK},42\nq2,What is 6 times 2?,12\n", {}, (ASK, "42")),
        (f"{ASK},13,42,67,B\nWhat is 6 times 2?,12,8,4,A\n", {}, (SHOWN, "B")),
        (f"42,{ASK},x\n2,What is 1 + 1?,y\n", {"problem": 2, "answer": 1}, (ASK, "42")),
        (
            "六乘以七等于多少请回答？\t42\n六乘以二等于多少请回答？\t12\n",
            {},
            ("六乘以七等于多少请回答？", "42"),
        ),
    ],
)
def test_a_table_with_no_header_keeps_its_first_row(load, write, content, columns, found):
    data = load(write("a.tsv", content), columns=columns)
    assert len(data.problems) == 2
    assert found in [(problem.text, problem.gold) for problem in data.problems]
    assert columns or "no header" in data.info.notes[0]


def test_unnamed_columns_that_could_be_anything_are_refused(load, write):
    with pytest.raises(InputError, match=r"no header.*problem: 2"):
        load(write("a.csv", f"{ASK},3,42\nWhat is 6 times 2?,1,12\n"))


def test_a_workbook_reads_as_its_sheet_shows(load, tmp_path):
    shown = {
        "42": (42.0, "General"),
        "007": (7, "000"),
        "25%": (0.25, "0%"),
        "1/3": (1 / 3, "# ?/?"),
        "0.3": (0.1 + 0.2, "0.0"),
        "3:45": (datetime.time(3, 45), "h:mm"),
    }
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Set 1")
    for row in (["Our exam"], [], ["Problem", "Answer"]):
        sheet.append(row)
    for text, (value, style) in shown.items():
        sheet.append([f"Say {text}", value])
        sheet.cell(sheet.max_row, 2).number_format = style
    book.save(path := tmp_path / "a.xlsx")
    assert {problem.text: problem.gold for problem in load(path).problems} == {
        f"Say {text}": text for text in shown
    }

    other = book.create_sheet("Set 2")
    for row in (["problem", "answer"], ["Halve 1.", datetime.datetime(2026, 1, 2)]):
        other.append(row)
    book.save(path)
    with pytest.raises(InputError, match=r"several sheets could be meant \(Set 1, Set 2\)"):
        load(path)
    assert len(load(path, config="Set 1").problems) == len(shown)
    with pytest.raises(InputError, match=r"sheet 'Set 2', row 2: .* is a date"):
        load(path, config="Set 2")


@pytest.mark.parametrize(
    ("cells", "column"),
    [
        ({"problem": "How many?", "story": "Ann has some."}, "story"),
        ({"problem": "How many?", "teil1": "Ann has {n} bags of nuts."}, "teil1"),
        ({"problem": ASK, "auswahl": "A) {n} B) 2 C) 3"}, "auswahl"),
        ({"problem": ASK, "image": "{n}.png"}, "image"),
        ({"problem": "Ann has {n} bags.", "question": "How many?"}, "question"),
        ({"problem": ASK, "question": ASK, "url": "a/{n}", "image": None}, None),
        ({"problem": ASK, "prompt": f"Solve this. {ASK}"}, None),
    ],
)
def test_an_unused_part_of_the_problem_is_warned_of(load, write, cells, column):
    rows = [json.loads(json.dumps(cells).replace("{n}", n)) | {"answer": n} for n in "12"]
    warnings = load(write("a.jsonl", rows)).info.warnings
    assert [warning.split("'")[1] for warning in warnings] == [column] * bool(column)


def test_repeats_are_kept_with_ids_that_ignore_the_order(load, write, sums):
    rows = [*sums(algebra=3), *sums(algebra=1), {**sums(algebra=1)[0], "solution": "7"}]
    data = load(write("a.jsonl", rows))
    assert len({problem.id for problem in data.problems}) == 5
    assert data.problems == load(write("b.jsonl", rows[::-1])).problems
    assert data.info.notes[0].startswith("Repeated problems, each kept (2)")
    copied = load(write("c.jsonl", sums(algebra=3) * 4))
    assert copied.problems == load(write("d.jsonl", sums(algebra=3))).problems
    assert "9 of 12 rows repeat" in copied.info.warnings[0]


def test_a_few_unreadable_golds_are_compared_as_text(load, write, sums):
    gold = r"\Join \maltese"
    path = write("a.jsonl", [*sums(algebra=4), {"id": "odd", "problem": "Well?", "answer": gold}])
    data = load(path)
    assert len(data.problems) == 5
    assert "compares as text (1): a.jsonl, line 5." in " ".join(data.info.notes)
    assert only(load(path, ids="odd")) == ("Well?", gold)
    assert grade(gold, rf"\boxed{{{gold}}}").correct


def test_levels_in_words_are_passed_over(load, write, sums):
    data = load(write("a.jsonl", [{**row, "level": "hard"} for row in sums(algebra=3)]))
    assert len(data.problems) == 3
    assert "'level' was passed over" in data.info.notes[0]


def test_ids_that_number_something_else_are_passed_over(load, write, sums):
    rows = [{**row, "id": n % 2} for n, row in enumerate(sums(algebra=8))]
    data = load(write("a.jsonl", rows))
    assert len({problem.id for problem in data.problems}) == 8
    assert "ids were passed over" in data.info.notes[0]
