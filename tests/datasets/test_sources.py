import json
import subprocess
import sys
from collections import Counter

import pytest

from mathchat.config import validate
from mathchat.config.yaml_files import load_yaml
from mathchat.errors import InputError
from mathchat_eval.datasets import DatasetSpec, bundled_sources, load_dataset
from support.paper import PAPER_COUNTS


def test_a_path_is_relative_to_its_config_and_survives_a_dump(write, sums, tmp_path, monkeypatch):
    data = write("configs/data/mine.jsonl", sums(algebra=5))
    config = write("configs/dataset.yaml", "source: data/mine.jsonl\nlevels: 2")
    spec = validate(DatasetSpec, load_yaml(config))
    monkeypatch.chdir(tmp_path.parent)
    assert validate(DatasetSpec, spec.model_dump(mode="json")) == spec
    loaded = load_dataset(spec, 0)
    assert (len(loaded.problems), loaded.paths, loaded.info.source) == (1, (data,), "mine.jsonl")


def test_every_bundled_name_is_a_source():
    names = [validate(DatasetSpec, name).source for name in bundled_sources()]
    assert names == list(bundled_sources())
    assert {"math", "math500", "gsm8k", "aime24", "aime25", "mgsm", "sample"} < set(names)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source: MATH-500", "Did you mean 'math500'"),
        ("source: openai/gsm8k", "write hf:openai/gsm8k"),
        ("source: hf:gsm8k", "hf:ORG/NAME"),
        ("source: gone.csv", "no data file or folder"),
        ("{source: math, level: 5}", "Did you mean 'levels'"),
        ("{source: math, levels: hard}", "whole numbers"),
        ("{source: math, limit: 0}", "greater than 0"),
        ("{source: math, limit: true}", "takes a number"),
        ("{source: math, columns: {problm: q}}", "Did you mean 'problem'"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_line(write, text, message):
    with pytest.raises(InputError, match=f"c.yaml, line 2: .*{message}"):
        validate(DatasetSpec, load_yaml(write("c.yaml", f"\n{text}")))


def test_maths_own_tree_gives_its_paths_as_ids(load, write, sums, tmp_path):
    names = ["test/algebra/1.json", "test/number_theory/1.json", "train/algebra/1.json"]
    for name, row in zip(names, sums(x=3), strict=True):
        del row["type"]
        write(f"MATH/{name}", json.dumps(row, indent=4))
    write("MATH/test/algebra/._1.json", b"\0\5\x16\7")
    for source in ("MATH", "MATH/test"):
        data = load(tmp_path / source)
        found = {problem.id: problem.subject for problem in data.problems}
        assert found == {names[0]: "Algebra", names[1]: "Number Theory"}
        assert data.info.split == "test"
    assert [problem.id for problem in load(tmp_path / "MATH/test/algebra").problems] == names[:1]
    assert [problem.id for problem in load(tmp_path / "MATH", split="train").problems] == names[2:]
    with pytest.raises(InputError, match=r"no split 'dev'.*test, train"):
        load(tmp_path / "MATH", split="dev")


def test_a_copy_from_the_hub_is_read_by_config(load, write, sums, tmp_path):
    write("copy/README.md", "A data set.")
    write("copy/data/test-00000-of-00002.jsonl", sums(algebra=2))
    write("copy/data/test-00001-of-00002.jsonl", sums(2, geometry=1))
    write("copy/algebra/test-00000-of-00001.jsonl", sums(algebra=2))
    assert len(load(tmp_path / "copy").problems) == 3
    assert len(load(tmp_path / "copy", config="algebra").problems) == 2


def test_a_folder_from_save_to_disk_loads(load, sums, tmp_path):
    import datasets

    splits = {"test": sums(algebra=2), "train": sums(2, algebra=3)}
    tables = {name: datasets.Dataset.from_list(rows) for name, rows in splits.items()}
    datasets.DatasetDict(tables).save_to_disk(tmp_path / "saved")
    assert sorted(problem.gold for problem in load(tmp_path / "saved").problems) == ["1", "2"]


@pytest.mark.parametrize("form", ["saved", "a.parquet"])
def test_labels_and_json_columns_are_decoded(load, tmp_path, form):
    from datasets import ClassLabel, Dataset, Features, Json, List, Value

    features = {
        "problem": Value("string"),
        "answer": Json(),
        "choices": List(ClassLabel(names=["6", "7"])),
    }
    features["subject"] = ClassLabel(names=["Geometry", "Algebra"])
    row = {"problem": ["Which?"], "answer": [["7"]], "choices": [[1, 0]], "subject": [1]}
    data = Dataset.from_dict(row, Features(features))
    (data.save_to_disk if form == "saved" else data.to_parquet)(tmp_path / form)
    [problem] = load(tmp_path / form).problems
    assert problem.text.endswith("(A) 7\n(B) 6")
    assert (problem.gold, problem.subject) == ("A", "Algebra")


@pytest.mark.parametrize(
    ("name", "cells", "asked", "told"),
    [
        ("mine.jsonl", {}, None, None),
        ("contest.jsonl", {}, "train", "train"),
        ("gsm8k_Test.jsonl", {}, "train", "test"),
        ("train.jsonl", {}, "test", "train"),
        ("train.jsonl", {"id": "test/algebra/1.json"}, "train", "test"),
        ("train.jsonl", {"split": "test"}, None, "test"),
    ],
)
def test_the_split_is_what_the_data_tells(load, write, name, cells, asked, told):
    info = load(write(name, [{"problem": "1?", "answer": 1, **cells}]), split=asked).info
    assert info.split == told
    assert bool(info.notes) == (asked not in (None, told))


def test_a_split_column_parts_one_file(load, write):
    path = write("all.csv", "id,problem,answer,split\n1,A?,1,train\n1,B?,2,test\n")
    assert [problem.gold for problem in load(path).problems] == ["2"]
    assert [problem.gold for problem in load(path, split="train").problems] == ["1"]


def test_local_text_files_need_no_heavy_import():
    code = (
        "import sys; from mathchat_eval.datasets import DatasetSpec, load_dataset;"
        "load_dataset(DatasetSpec(source='sample', levels=1), 0);"
        "print({'datasets', 'pandas', 'pyarrow', 'huggingface_hub'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("source", ["math", "math/test.jsonl"])
def test_the_papers_problems(load, shared, source):
    data = load(shared / "data" / source, split="test", levels=5, exclude_subjects="geometry")
    assert Counter(problem.subject for problem in data.problems) == PAPER_COUNTS
    assert any("[asy]" in problem.text for problem in data.problems)
    assert str(shared) not in repr(data.info)


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("math/test", 5000),
        ("math/math500", 500),
        ("recorded/conversations", 1042),
        ("recorded/samples", 100),
    ],
)
def test_public_files_load_whole(load, shared, name, size):
    assert len(load(shared / f"data/{name}.jsonl").problems) == size


def test_maths_own_faults_are_noted_and_block_nothing(load, shared):
    data = load(shared / "data/math/train.jsonl")
    missing = 7500 - len(data.problems)
    assert 0 < missing < 10
    assert data.info.notes[0].startswith(f"Left out for a fault in the published data ({missing})")
