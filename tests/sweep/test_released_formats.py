"""Runs that earlier releases stored. Never regenerate these fixtures: add one for a new format.

Each has `run/`, the `rows.jsonl` that its release exported, and the config that it ran, with every
prompt written out. One conversation in it was cut off by a server's error after its first block.
"""

import json
import shutil
from pathlib import Path

import pytest

from mathchat_eval.report import write_report
from mathchat_eval.store import open_run
from mathchat_eval.store.database import FORMAT_VERSION
from support.commands import doubler
from support.servers import ChatServer
from support.sweeps import exported, sweep

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def folder(request, tmp_path):
    return shutil.copytree(FIXTURES / f"format-{request.param}", tmp_path / "stored")


def test_every_stored_value_is_still_exported(folder):
    then = [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]
    now = exported(folder / "run")
    assert [{key: new[key] for key in old} for old, new in zip(then, now, strict=True)] == then


def test_trees_votes_and_overrides_are_whole(folder):
    records = list(open_run(folder / "run").records())
    searches = [record.attempt for record in records if record.key.method == "mcts"]
    assert all(any(node.chosen for node in it.trees[0].nodes) for it in searches) and searches
    assert {len(it.attempt.candidates) for it in records if it.key.method == "vote"} == {3}
    assert [it.override.note for it in records if it.override] == ["for the fixture"]


def test_its_report_is_written(folder):
    write_report([folder / "run"])
    summary = json.loads((folder / "run/report/summary.json").read_text())
    counts = {row["method"]: (row["correct"], row["n"]) for row in summary["results"]}
    assert counts == {
        "vanilla": (4, 4),
        "pot": (3, 4),
        "mathchat": (2, 3),
        "vote": (3, 4),
        "mcts": (3, 4),
    }


def test_it_resumes_without_paying_for_a_stored_call(folder):
    with ChatServer(doubler) as server:
        outcome = sweep(folder / "sweep.yaml", f"models.0.base_url={server.url}", out="run")
    assert outcome.complete
    replies_before = [str(request).count("'assistant'") for request in server.requests]
    assert replies_before == [1, 2]
