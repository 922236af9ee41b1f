import csv
import io
import json
import random

import pytest

from mathchat.errors import InputError
from mathchat_eval.datasets import DatasetSpec, load_dataset, read_rows

ROWS = [
    {"id": "a", "problem": "Write seven with three digits.", "answer": "007", "level": "1"},
    {"id": "b", "problem": 'Café: halve 1; give a "fraction".', "answer": "1/2", "level": "2"},
    {"id": "c", "problem": "What is $10^3$,\n\nwith a comma?", "answer": "1,000", "level": "5"},
]


def table(delimiter=",", rows=ROWS):
    file = io.StringIO()
    writer = csv.DictWriter(file, rows[0], delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
SAME_DATA = {
    "plain.csv": table(),
    "tabs.tsv": table("\t"),
    "tabs.txt": table("\t").encode("utf-16"),
    "semicolons.csv": table(";"),
    "excel.csv": ("sep=;\n" + table(";")).replace("\n", "\r\n").encode("utf-8-sig"),
    "title.csv": '"Our problems, set 2",,,\nanswer key, spring\n,,,\n' + table() + ",,,\n\n",
    "shouting.csv": table().replace("id,problem,answer,level", "ID, Question ,Final Answer,LEVEL,"),
    "joined.csv": table(rows=ROWS[:1]) + "\ufeff" + table(rows=ROWS[1:]),
    "formula.csv": table().replace("007", '"=""007"""'),
    "pasted.csv": table().replace("seven with", "seven\xa0with\u200b").replace("é", "e\u0301"),
    "windows.jsonl": ("\n" + JSONL.replace("\n", "\r\n\r\n")).encode("utf-8-sig"),
    "lines.json": JSONL,
    "fenced.jsonl": f"```jsonl\n{JSONL}```\n",
    "fenced.csv": f"```csv\n{table()}```\n",
    "no_suffix": JSONL,
    "list.json": json.dumps(ROWS[::-1], indent=2),
    "list.jsonl": json.dumps(ROWS),
    "pretty.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "wrapped.json": json.dumps({"id": "set-2", "data": ROWS}),
    "splits.json": json.dumps({"test": ROWS}),
    "columns.json": json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]}),
    "pandas.json": json.dumps({key: dict(enumerate(row[key] for row in ROWS)) for key in ROWS[0]}),
    "by_id.json": json.dumps({row["id"]: {k: row[k] for k in row if k != "id"} for row in ROWS}),
}


@pytest.mark.parametrize("name", SAME_DATA)
def test_a_file_as_people_save_it_reads_as_a_clean_one(load, write, name):
    clean, data = load(write("clean.jsonl", ROWS)), load(write(name, SAME_DATA[name]))
    assert {problem.id: problem.gold for problem in data.problems} == {
        "a": "007",
        "b": "1/2",
        "c": "1,000",
    }
    assert data.problems == clean.problems
    assert (data.info.fingerprint, data.info.notes) == (clean.info.fingerprint, ())


def test_json_numbers_stay_as_they_were_written(write):
    line = '{"a": 1.10, "b": [12345678901234567890123, 1e3], "c": true, "d": null, "e": "5"}'
    [row] = read_rows(write("numbers.jsonl", line))
    assert (row.values["a"], row.values["b"]) == ("1.10", ["12345678901234567890123", "1e3"])
    assert row.to_json(verdict="wrong") == line[:-1] + ', "verdict": "wrong"}'


def test_parquet_numbers_become_their_shortest_text(load, tmp_path):
    import pyarrow
    from pyarrow import parquet

    columns = {
        "id": [1, 2],
        "question": ["A tenth?", "Half of ten?"],
        "answer": pyarrow.array([0.1, 5.0], pyarrow.float32()),
        "level": [3.0, float("nan")],
    }
    parquet.write_table(pyarrow.table(columns), tmp_path / "data.parquet")
    found = {
        (problem.id, problem.gold, problem.level)
        for problem in load(tmp_path / "data.parquet").problems
    }
    assert found == {("1", "0.1", 3), ("2", "5", None)}


def test_a_lone_row_that_holds_objects_is_one_row(write):
    values = {"problem": "A?", "turns": [{"reply": "B"}]}
    assert [row.values for row in read_rows(write("a.jsonl", [values]))] == [values]
    assert [row.values for row in read_rows(write("a.json", [values]), ["problem"])] == [values]


def test_tsv_needs_no_quoting(write):
    [row] = read_rows(write("raw.tsv", 'problem\tanswer\n"Six" has how many letters?\t3\n'))
    assert row.values == {"problem": '"Six" has how many letters?', "answer": "3"}


def test_rows_know_the_line_where_they_begin(write):
    text = 'Graded, by us\n\ngold,response\n1,"two\nlines"\n\n3,4\n'
    assert [row.line for row in read_rows(write("a.csv", text), ["gold"])] == [4, 7]
    assert [row.line for row in read_rows(write("a.json", '[\n{"a":\n1},\n\n{"a": 2}]'))] == [1, 2]
    assert [row.line for row in read_rows(write("a.json", '\n{"a":\n1}\n\n{"a": 2}'))] == [2, 5]


RUSSIAN = "problem,answer\nHalve 8.,4\nЧему равна половина от 6?,3\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "cp1251"),
        (RUSSIAN.replace("Чему равна половина от", "Kolik činí půlka z"), "windows-1250"),
        (RUSSIAN.replace("Чему равна половина от", "Quelle moitié ≥"), "mac_roman"),
        (RUSSIAN.replace("Чему равна половина от", "Hälfte von €"), "cp1252"),
    ],
)
def test_an_encoding_is_stated_and_never_guessed(load, write, text, encoding):
    path, clean = write("a.csv", text.encode(encoding)), write("clean.csv", text)
    with pytest.raises(InputError, match=r'a.csv, line 3: .*"CSV UTF-8".*encoding: cp1252'):
        load(path, skip_bad_rows=True)
    # A file that is UTF-8 after all, or has a byte-order mark, is read as that.
    for file in (path, clean, write("marked.csv", text.encode("utf-16"))):
        assert load(file, encoding=encoding).problems == load(clean).problems


def test_a_wrong_byte_is_placed_in_a_long_file(load, write):
    with pytest.raises(InputError, match="line 3002: the byte 0xE9"):
        load(write("a.csv", b"problem,answer\n" + b"Halve 8.,4\n" * 3000 + b"Caf\xe9?,1\n"))


@pytest.mark.parametrize("label", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused(load, write, label):
    with pytest.raises(InputError, match=r"unknown encoding.*cp1252"):
        load(write("a.csv", RUSSIAN), encoding=label)


@pytest.mark.parametrize(
    ("problem", "answer", "command"),
    [
        (r"Find $\tan x$.", "1", "tan"),
        (r"Find \tan(45).", "1", "tan"),
        (r"Let $x \neq 0$.", "1", "neq"),
        (r"Let $\\sqrt{x}\neq0$.", "1", "neq"),
        (r"Let x \neq 0. Find x/x.", "1", "neq"),
        (r"Let \\(x\neq0\\).", "1", "neq"),
        (r"Find \\[ \\sin x + \tan x \\]", "1", "tan"),
        (r"Find $\\sqrt{x}$ if x \neq 0.", "1", "neq"),
        (r"Let $x \not= \\pi$.", "1", "not"),
        (r"Let $a\ne b$.", "1", "ne"),
        (r"In $\triangle ABC$.", "1", "triangle"),
        (r"Find $\rho$.", "1", "rho"),
        (r"Find $\beta$.", "1", "beta"),
        (r"As $x \to 0$.", "1", "to"),
        (r"Find $\nabla f$.", "1", "nabla"),
        ("Which?", r"\rho", "rho"),
        ("Which?", r"\nu", "nu"),
        ("Which?", r"\tan x", "tan"),
    ],
)
def test_latex_with_single_backslashes_is_refused(load, write, problem, answer, command):
    path = write("a.jsonl", f'{{"problem": "{problem}", "answer": "{answer}"}}')
    with pytest.raises(InputError, match=rf"line 1: .* at \\{command}\. .*backslash twice"):
        load(path)


@pytest.mark.parametrize(
    "problem",
    [
        "Solve the\nequation $x = 1$.",
        "Solve:\neq 1: x + y = 3\neq 2: x - y = 1",
        "Given x + y = 3\neq2: x = y",
        "Use the first line and\neq. (2) for x.",
        "It costs $5.\neq 2 then gives $6.",
        "Find x from\neq",
        "Solve $$\ne^x = 1\n$$ for $$\nu = x$$.",
        "Is it\ni) odd or\ne) even?",
        "Choose:\tan apple\tor a pear?",
        "First line\r\nand the next?",
    ],
)
def test_real_line_breaks_and_tabs_load(load, write, problem):
    [found] = load(write("a.jsonl", [{"problem": problem, "answer": "1"}])).problems
    assert found.text == problem.replace("\r", "")


def test_a_large_file_is_sampled_as_a_small_one_is_and_tells_its_progress(write, sums):
    rows = sums(algebra=1500, geometry=600)
    rows.append({"question": "A late row, with other columns?", "answer": "1"})
    told, path = [], write("a.jsonl", rows)
    whole = load_dataset(DatasetSpec(source=path), 0, told.append).problems
    assert (len(whole), told) == (2101, [2000])
    assert load_dataset(DatasetSpec(source=path, limit=5), 0).problems == whole[:5]


GOOD = '{"problem": "1 + 1?", "answer": 2}\n'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "problem,answer\nA?,1\nB?,1,000\n", "line 3: 3 cells under 2"),
        ("a.csv", 'problem,answer\nA?,1\n"B?,2\nC?,3\n', "line 3: the quotes"),
        ("a.csv", "problem,answer,answer\nA?,1,2\n", "line 1: two columns are called 'answer'"),
        ("a.csv", "problem,answer\n", "no problems in it"),
        ("a.csv", "task,result\nA?,1\n", "There are: task, result.*columns: {problem: NAME}"),
        ("a.jsonl", "", "no problems in it"),
        ("a.jsonl", GOOD + '{"problem": "B?"\n' + GOOD, "line 2: not valid JSON"),
        ("a.jsonl", GOOD + r'{"problem": "\sqrt 4?"}', "line 2: .* backslash twice"),
        ("a.jsonl", GOOD + r'{"problem": "A?", "answer": "\frac12"}', "line 2: .*a control code"),
        ("a.jsonl", GOOD + r'{"problem": "\ud83d?", "answer": 1}', "line 2: .* Unicode"),
        ("a.jsonl", GOOD + '{"answer": 1, "answer": 2}', "line 2: the key 'answer' is given twice"),
        ("a.jsonl", "// Set 1\n" + GOOD, "line 1: .*no comments"),
        ("a.json", f"[{GOOD},]", "line 2: .*Remove the comma"),
        ("a.csv", "problem,answer\n".encode("utf-16-le"), "line 1: .*no byte-order mark"),
        ("a.jsonl", GOOD + "7", "line 2: expected an object"),
        ("a.json", '[\n{"problem": "A?"},\n{"problem" "B?"}\n]', "line 3: not valid JSON"),
        ("a.json", json.dumps({"easy": ROWS[:1], "hard": ROWS[1:]}), "several lists"),
        pytest.param("a.json", "[" * 200_000, "levels deep", id="deep"),
        ("a.xlsx", b"PK\x03\x04\x00", "Save the sheet as CSV"),
        ("a.parquet", b"PAR1 cut short", "not readable as Parquet"),
        ("a.parquet", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_a_broken_file_is_refused_with_the_place(load, write, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load(write(name, content))


def test_damage_at_random_is_read_or_refused_but_never_crashes(load, write):
    draw = random.Random(1)
    outcomes = set()
    for _ in range(400):
        name = draw.choice(["plain.csv", "tabs.tsv", "list.json", "by_id.json", "pretty.jsonl"])
        text, at = SAME_DATA[name], draw.randrange(len(SAME_DATA[name]))
        damaged = text[:at] + draw.choice('",;\t\n{}[]\\:0') + text[at + draw.randrange(9) :]
        try:
            load(write(name, damaged), skip_bad_rows=draw.random() < 0.5)
            outcomes.add("read")
        except InputError as error:
            assert name in str(error)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
