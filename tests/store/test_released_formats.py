"""Runs that earlier releases stored. Never regenerate these fixtures: add one for a new format.

Each has `run/`, the `rows.jsonl` that its release exported, and the config that it ran, with every
prompt written out. One conversation in it was cut off by a server's error after its first block.
From format 2 on it is a suite: the same problems, and a set `more` that uses two of their ids.
"""

import json
import resource
import shutil
from pathlib import Path

import pytest

from mathchat.errors import InputError
from mathchat_eval.report import write_report
from mathchat_eval.scoring.verdicts import regrade
from mathchat_eval.store import Store, open_run
from mathchat_eval.store.database import FORMAT_VERSION
from support.commands import doubler, mathchat, write_problems
from support.servers import ChatServer
from support.sweeps import exported, sweep
from support.thinker import Thinker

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
    assert (
        all(any(node.chosen for node in search.trees[0].nodes) for search in searches) and searches
    )
    assert {
        len(record.attempt.candidates) for record in records if record.key.method == "vote"
    } == {3}
    assert [record.override.note for record in records if record.override] == ["for the fixture"]


def test_its_report_is_written(folder):
    write_report([folder / "run"])
    summary = json.loads((folder / "run/report/summary.json").read_text())
    rows = [row for row in summary["results"] if row["dataset"] != "more"]
    counts = {row["method"]: (row["correct"], row["n"]) for row in rows}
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


@pytest.fixture
def first(tmp_path):
    return shutil.copytree(FIXTURES / "format-1", tmp_path / "stored")


def version_of(run):
    return int.from_bytes((run / "run.sqlite").read_bytes()[60:64])


def test_format_1_is_read_and_refused_without_being_migrated(first):
    before = (first / "run/run.sqlite").read_bytes()
    write_report([first / "run"])
    assert {row["dataset"] for row in exported(first / "run")} == {"problems"}
    assert (first / "run/run.sqlite").read_bytes() == before
    with pytest.raises(InputError, match="seed"):
        sweep(first / "sweep.yaml", "seed=1", out="run")
    assert version_of(first / "run") == 1


def test_migration_keeps_every_value(first):
    run, rows = open_run(first / "run"), exported(first / "run")
    with Store(first / "run") as store:
        store.save_meta("anything", "")
    assert version_of(first / "run") == 3
    assert open_run(first / "run") == run and exported(first / "run") == rows


def test_a_migration_onto_a_full_disk_leaves_the_store_whole(folder):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    version, rows = version_of(folder / "run"), exported(folder / "run")
    done = mathchat("regrade", folder / "run", status=3, preexec_fn=small_disk)
    assert "disk may be full" in done.stderr
    assert version_of(folder / "run") == version and exported(folder / "run") == rows


def test_a_vote_of_an_old_store_shows_what_each_sample_cost(folder):
    votes = [row["votes"] for row in exported(folder / "run") if row["method"] == "vote"]
    assert votes[0] == [{"answer": votes[0][0]["answer"], "completion_tokens": 5}] * 3


def test_format_1_grows_into_a_suite_and_its_override_stays_with_its_problem(first):
    other = write_problems(first / "other.jsonl", 4)
    other.write_text(other.read_text().replace("Double", "Please: Double"))
    both = f"datasets=[{other}, {{source: {first / 'problems.jsonl'}, label: old}}]"
    with ChatServer(doubler) as server:
        settings = f"models.0.base_url={server.url}", "methods=[vanilla]", both
        assert sweep(first / "sweep.yaml", *settings, out="run").complete
    assert len(server.requests) == 4
    regrade(first / "run")
    overridden = [row for row in exported(first / "run") if row["overridden"]]
    assert [(row["dataset"], row["problem_id"]) for row in overridden] == [("old", "p3")]


def test_a_stored_race_keeps_its_decisions(tmp_path):
    stored = shutil.copytree(FIXTURES / "format-2", tmp_path / "stored")
    race = open_run(stored / "race").race
    assert race.winner == ("good", "vanilla") and race.problems < 40
    outcome = sweep(stored / "race.yaml", out="race")
    assert outcome.complete and outcome.run.race == race


def test_a_later_budget_goes_on_with_the_stored_thoughts(tmp_path):
    stored = shutil.copytree(FIXTURES / "format-3", tmp_path / "stored")
    with Thinker() as server:
        settings = f"models.0.base_url={server.url}", "methods=[{kind: vote, n: 2}]"
        assert sweep(stored / "thinking.yaml", *settings, out="thinking").complete
    thinking = [request for request in server.requests if "max_tokens" not in request]  # No probe.
    assert thinking and all(" t" in request["messages"][-1]["content"] for request in thinking)
    assert {request["messages"][-1]["role"] for request in thinking} == {"assistant"}
