"""Whole runs on benchmark files."""

import json
import re

import pytest
import yaml

from mathchat_eval.report import write_report
from mathchat_eval.sweep import load_sweep
from mathchat_eval.sweep.workspace import create_workspace
from support.commands import mathchat, write_config
from support.servers import ChatServer
from support.sweeps import exported, sweep

SIZES = {
    "aime24": 30,
    "aime25": 30,
    "amc23": 40,
    "minerva_math": 272,
    "olympiadbench": 675,
    "sat_math": 32,
    "svamp": 1000,
    "math500": 500,
}


def gold_of(row):
    """Read apart from the product, as each file's own harness reads it."""
    for key in ("answer", "Answer", "expected_answer"):
        if key in row:
            return str(row[key])
    if "final_answer" in row:
        return row["final_answer"][0].rstrip(".").strip("$")
    rest, depth = row["solution"].rpartition(r"\boxed{")[2], 1
    for end, character in enumerate(rest):
        depth += {"{": 1, "}": -1}.get(character, 0)
        if not depth:
            return rest[:end]
    raise AssertionError(row)


def test_published_files_run_whole_and_a_model_that_knows_the_golds_scores_full(shared, tmp_path):
    files = [
        *sorted((shared / "data/benchmarks").glob("*.jsonl")),
        shared / "data/math/math500.jsonl",
    ]
    known = []
    for row in (json.loads(line) for file in files for line in file.read_text().splitlines()):
        parts = [row.get("problem") or row.get("question") or row["Question"], row.get("Body", "")]
        parts += re.split(r"(?:^| )[A-D][).] ", row.get("options", ""))
        known.append((["".join(part.split()) for part in parts], gold_of(row)))
    known.sort(key=lambda entry: -len("".join(entry[0])))

    def respond(request):
        """Answers only when it is shown every part of a problem."""
        prompt = "".join(request["messages"][-1]["content"].split())
        gold = next(
            reply
            for parts, reply in known
            if parts[0] in prompt and all(p in prompt for p in parts)
        )
        return rf"So the answer is $\boxed{{{gold}}}$."

    with ChatServer(respond) as server:
        sets = [str(file) for file in files]
        config = {"datasets": sets, "models": [server.model()], "methods": ["vanilla"]}
        (tmp_path / "all.yaml").write_text(yaml.safe_dump(config))
        assert sweep(tmp_path / "all.yaml").complete
    rows = exported(tmp_path / "out")
    assert [(row["dataset"], row["gold"]) for row in rows if not row["correct"]] == []
    assert {name: sum(row["dataset"] == name for row in rows) for name in SIZES} == SIZES


def test_cut_drawings_and_a_tolerance_are_said_in_the_plan_and_the_report(tmp_path):
    with ChatServer(lambda _: r"\boxed{1.57}") as server:
        data = {"source": "problems.jsonl", "keep_drawings": False}
        config = write_config(tmp_path, server, methods=["mathchat"], dataset=data)
        row = {"body": "See [asy]dot((0,0));[/asy] it.", "problem": "How far?", "answer": "1.6"}
        (tmp_path / "problems.jsonl").write_text(json.dumps(row))
        done = mathchat("run", config, "--dry-run", "--set", "dataset.tolerance=0.02")
        shown = done.stdout + done.stderr
        assert not server.requests
        sweep(config)
        assert not exported(tmp_path / "out")[0]["correct"]
        sweep(config, "dataset.tolerance=0.02")
    assert [row["correct"] for row in exported(tmp_path / "out")] == [True] * len(server.requests)
    assert all(message["content"] in shown for message in server.requests[0]["messages"])
    opening = " ".join(
        caveat.text for caveat in write_report([tmp_path / "out"]).caveats if caveat.serious
    )
    for text in (" ".join(shown.split()), opening):
        assert "keep_drawings: true" in text and "within 2%" in text


@pytest.mark.parametrize(("config", "kept"), [("starter", True), ("paper", False)])
def test_init_keeps_drawings_except_for_the_paper(tmp_path, config, kept):
    assert load_sweep(str(create_workspace(tmp_path, config)[0])).dataset.keep_drawings == kept


def test_the_suite_keeps_drawings():
    assert all(entry.keep_drawings for entry in load_sweep("reasoning").suite)


def test_a_folder_with_a_benchmarks_name_is_still_that_folder(tmp_path):
    (tmp_path / "aime25").mkdir()
    (tmp_path / "a.yaml").write_text("{dataset: aime25, models: [m], methods: [vanilla]}")
    data = load_sweep(str(tmp_path / "a.yaml")).dataset
    assert data.source == str(tmp_path / "aime25")
