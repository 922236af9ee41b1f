import json

import pytest

from mathchat.errors import InputError
from mathchat_eval.datasets import DatasetSpec, load_dataset, load_examples


def texts(examples):
    return {example.problem for example in examples}


def problems(rows):
    return {row["problem"] for row in rows}


@pytest.mark.parametrize(
    ("test", "train", "source"),
    [
        ("test.jsonl", "train.jsonl", "test.jsonl"),
        ("gsm_test.jsonl", "gsm_train.jsonl", "gsm_test.jsonl"),
        ("math500.jsonl", "train.json", "math500.jsonl"),
        ("d/test.jsonl", "d/train.jsonl", "d"),
        ("d/test/a.jsonl", "d/train/a.jsonl", "d/test"),
    ],
)
def test_the_training_split_is_found(write, sums, tmp_path, test, train, source):
    write(test, sums(algebra=4))
    write(train, sums(2, algebra=5))  # Two of its problems are test problems too.
    pool = load_examples(None, DatasetSpec(source=tmp_path / source), 0)
    assert texts(pool.pick("Anything?", "Algebra", 3)) == problems(sums(4, algebra=3))


def test_a_subject_has_the_same_examples_for_every_question(write, sums):
    rows = sums(algebra=20, geometry=2)
    given = {"source": str(write("solved.jsonl", rows))}
    pool = load_examples(given, None, 0)
    picked = pool.pick("One?", "ALGEBRA", 3)
    assert texts(picked) < problems(rows[:20])
    assert picked == load_examples(given, None, 0).pick("Two?", "algebra", 3)
    assert picked != load_examples(given, None, 1).pick("One?", "algebra", 3)
    assert pool.pick(f" {picked[0].problem}\n", "algebra", 2) == picked[1:]
    assert problems(rows[20:]) < texts(pool.pick("One?", "geometry", 3))
    assert len(texts(pool.pick("One?", "", 22))) == 22
    with pytest.raises(InputError, match="only 22"):
        pool.pick("One?", "algebra", 23)


def test_a_run_on_the_training_split_never_sees_its_own_problems(write, sums):
    path = write("train.jsonl", sums(algebra=20))
    picks = []
    for limit in (5, 17):
        data = DatasetSpec(source=path, limit=limit)
        picks.append(load_examples(None, data, 0).pick("One?", "algebra", 3))
        assert not texts(picks[-1]) & {problem.text for problem in load_dataset(data, 0).problems}
    assert picks[0] == picks[1]


@pytest.mark.parametrize("name", ["mine.jsonl", "test.jsonl", "train.jsonl"])
def test_with_nothing_to_spare_the_error_shows_the_option(write, sums, name):
    with pytest.raises(InputError, match=r"examples: \{source: "):
        load_examples(None, DatasetSpec(source=write(name, sums(algebra=9))), 0)


def test_with_no_data_a_source_is_needed():
    with pytest.raises(InputError, match=r"examples: \{source: "):
        load_examples(None, None, 0)


def test_a_named_source_gives_its_training_split_and_filters_narrow_the_default():
    training = load_dataset(DatasetSpec(source="sample", split="train"), 0).problems
    named = load_examples({"source": "sample"}, None, 0).pick("One?", "Geometry", 3)
    assert texts(named) == {problem.text for problem in training if problem.subject == "Geometry"}
    hard = load_examples({"levels": 3}, DatasetSpec(source="sample", levels=1), 0)
    assert texts(hard.pick("One?", "", 7)) == {
        problem.text for problem in training if problem.level == 3
    }


def test_examples_that_stand_without_a_drawing_come_first(write):
    rows = [
        {"problem": "See [asy]a;[/asy] it.", "solution": r"$\boxed{1}$"},
        {"problem": "Bare?", "answer": "2"},
        {"problem": "Whole?", "solution": r"[asy]b;[/asy] So $\boxed{3}$."},
    ]
    source = str(write("a.json", json.dumps(rows)))
    pool = load_examples({"source": source}, DatasetSpec(source="sample", keep_drawings=False), 0)
    solutions = [example.solution for example in pool.pick("One?", "", 3)]
    assert solutions == [r"So $\boxed{3}$.", r"$\boxed{1}$", r"$\boxed{2}$"]
