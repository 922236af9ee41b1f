import random
from collections import Counter

import pytest

from mathchat.errors import InputError

SIZES = {"Algebra": 30, "Geometry": 15, "Precalculus": 5}


@pytest.fixture
def path(write, sums):
    return write("a.jsonl", sums(**SIZES))


def ids(data):
    return [problem.id for problem in data.problems]


@pytest.mark.parametrize("seed", range(3))
def test_any_prefix_holds_the_subjects_in_proportion(load, path, seed):
    problems = load(path, seed).problems
    for length in range(1, 51):
        counts = Counter(problem.subject for problem in problems[:length])
        assert all(abs(counts[name] - length * size / 50) <= 1 for name, size in SIZES.items())


def test_a_limit_takes_a_prefix_and_the_seed_decides_which(load, path):
    assert ids(load(path, limit=7)) == ids(load(path))[:7]
    assert set(ids(load(path, 1, limit=7))) != set(ids(load(path, limit=7)))


def test_raising_either_size_keeps_the_earlier_problems(load, path):
    sizes = [(each, limit) for each in (1, 4, 6, 20) for limit in (2, 10, 17, 99)]
    chosen = {size: set(ids(load(path, per_subject=size[0], limit=size[1]))) for size in sizes}
    for small in sizes:
        for large in sizes:
            if small[0] <= large[0] and small[1] <= large[1]:
                assert chosen[small] <= chosen[large]


def test_a_subject_that_falls_short_of_its_share_is_noted(load, path):
    data = load(path, per_subject=6)
    assert sorted(Counter(problem.subject for problem in data.problems).values()) == [5, 6, 6]
    assert data.info.notes == ("Subjects with fewer than 6 problems (1): Precalculus has 5.",)


def test_the_choice_depends_on_neither_row_order_nor_ids(load, path, write, sums):
    rows = [{**row, "id": n} for n, row in enumerate(sums(**SIZES))]
    random.Random(0).shuffle(rows)
    first, second = (load(file, limit=9).problems for file in (path, write("b.jsonl", rows)))
    assert [problem.text for problem in first] == [problem.text for problem in second]


def test_made_up_ids_survive_filters_and_new_rows(load, path, write, sums):
    longer = write("b.jsonl", sums(90, Algebra=3) + sums(**SIZES))
    assert set(load(path, levels=2).problems) < set(load(longer).problems)


def test_filters_combine(load, path):
    data = load(path, levels=["Level 1", 2], exclude_subjects="GEOMETRY")
    assert Counter(problem.subject for problem in data.problems) == {
        "Algebra": 12,
        "Precalculus": 2,
    }
    assert len(load(path, subjects="pre-calculus").problems) == 5
    assert set(ids(load(path, ids=ids(data)[:3], exclude_ids=ids(data)[0]))) == set(ids(data)[1:3])


def test_the_fingerprint_follows_the_golds_and_not_the_order(load, path, write):
    changed = write("b.jsonl", path.read_text().replace("boxed{7}", "boxed{8}"))
    assert load(path, 1).info.fingerprint == load(path, 2).info.fingerprint
    assert load(changed).info.fingerprint != load(path).info.fingerprint


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"levels": 6}, r"levels: \[6\].*levels 1 \(10\), 2 \(10\)"),
        ({"subjects": "number theory"}, r"subjects Algebra \(30\), Geometry \(15\)"),
        ({"exclude_subjects": "geomtry"}, "Did you mean 'geometry'"),
        ({"ids": "nine"}, "No problem has the id 'nine'"),
    ],
)
def test_a_filter_that_matches_nothing_says_what_is_there(load, path, settings, message):
    with pytest.raises(InputError, match=message):
        load(path, **settings)
