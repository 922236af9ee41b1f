"""What a dry run says beside what the run then pays."""

import math
import re
import threading

import pytest

from mathchat.methods.registry import METHODS
from mathchat_eval.sweep import Flags, load_sweep
from mathchat_eval.sweep.estimate import estimate
from mathchat_eval.sweep.plan import make_plan
from support.commands import doubler, mathchat, start, wait_until, write_config
from support.servers import ChatServer, Raw, choice
from support.sweeps import sweep

PRICE = {"input": 1, "output": 10}


@pytest.fixture
def server():
    usage = {"prompt_tokens": 50, "completion_tokens": 9000}
    with ChatServer(lambda r: Raw(200, {"choices": [choice(doubler(r))], "usage": usage})) as made:
        yield made


def estimated(config, *settings):
    plan = make_plan(load_sweep(str(config), Flags(settings)), folder=config.parent / "out")
    return {entry.method: entry for entry in estimate(plan)}


def test_a_grid_of_votes_costs_its_largest(tmp_path, server):
    methods = ["vanilla", {"kind": "vote", "grid": {"n": [2, 8, 4]}}]
    hot = {"kind": "vote", "n": 2, "temperature": 1.5, "label": "hot"}
    entries = estimated(write_config(tmp_path, server, methods=[*methods, hot]))
    one = entries["vanilla"].paid.tokens
    assert [entry.paid.tokens / one for entry in entries.values()] == pytest.approx([1, 1, 6, 0, 2])
    assert [entry.alone.tokens / one for entry in entries.values()] == pytest.approx(
        [1, 2, 8, 4, 2]
    )


def test_an_entry_that_calls_no_model_says_nothing_of_reply_lengths(tmp_path, server):
    (tmp_path / "my_guess.py").write_text(
        "import mathchat\nasync def zero(question, context): return mathchat.Attempt('no_answer')"
    )
    config = write_config(tmp_path, server, 5, methods=["my_guess:zero", "vanilla"])
    sweep(config)
    new = estimated(config, "methods=[pot]")["pot"]
    assert new.paid.tokens > 5 * 9000


def test_budgets_share_one_thought(tmp_path, server):
    model = server.model(preset="vllm", price={"input": 0, "output": 1e6})
    grid = {"kind": "vanilla", "grid": {"thinking_budget": [2000, 8000, 4000]}}
    entries = estimated(write_config(tmp_path, server, 1, models=[model], methods=[grid]))
    assert [entry.paid.usd for entry in entries.values()] == pytest.approx([2400, 6400, 400])


def test_a_new_entry_is_estimated_from_its_measured_siblings(tmp_path, server):
    config = write_config(tmp_path, server, 5, models=[server.model(price=PRICE)])
    before = sweep(config).run.spent.usd
    more = "methods=[vanilla, {kind: vote, n: 4}, {kind: vanilla, label: hot, temperature: 1}]"
    entries = estimated(config, more)
    assert [entry.basis for entry in entries.values()] == ["measured", "similar", "similar"]
    assert entries["vote"].paid.usd == pytest.approx(3 * before)
    expected = sum(entry.paid.usd for entry in entries.values())
    assert sweep(config, more).run.spent.usd - before == pytest.approx(expected, rel=0.01)


def test_a_dry_run_says_what_sharing_saves_and_what_gap_could_be_confirmed(tmp_path, server):
    config = write_config(tmp_path, server, 30, methods=["vanilla", {"kind": "vote", "n": 4}])
    shown = mathchat("run", config, "--dry-run", cwd=tmp_path).stdout
    assert "Sharing:" in shown and re.search(r"a gap of about [23]\d points", shown)


def test_a_dry_run_reads_a_run_that_is_going_and_writes_nothing(tmp_path):
    release = threading.Event()
    with ChatServer(lambda request: release.wait() and doubler(request)) as server:
        command = "run", write_config(tmp_path, server), "--out", tmp_path / "out"
        with start(*command) as running:
            try:
                wait_until(lambda: server.requests)
                assert re.search(r"vanilla +assumed +3", mathchat(*command, "--dry-run").stdout)
            finally:
                release.set()
            running.communicate()
    files = {path: path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()}
    mathchat(*command, "--dry-run", "--set", "samples=2")
    assert "seed" in mathchat(*command, "--dry-run", "--set", "seed=2", status=2).stderr
    assert {path: path.read_bytes() for path in files} == files
    assert {path for path in (tmp_path / "out").rglob("*") if path.is_file()} == files.keys()


@pytest.mark.parametrize("kind", METHODS.builtins)
def test_every_method_has_an_estimate_under_its_ceiling(tmp_path, server, kind):
    needed = {
        "tool_agent": {"tools": ["python"]},
        "few_shot": {"examples": "sample"},
        "router": {"routes": {"algebra": "pot"}},
        "autogen": {"team": "support.teams:lone"},
    }
    models = [server.model(preset="vllm", max_tokens=1000, price=PRICE, temperature=1)]
    if kind == "tir":
        models[0]["api"] = "completions"
    method = {"kind": kind, **needed.get(kind, {})}
    capped = method | {"label": "capped", "token_cap": 100}
    config = write_config(tmp_path, server, 3, models=models, methods=[method, capped])
    entries = estimated(config)
    assert 0 < entries[kind].paid.usd <= entries[kind].most.usd < math.inf
    assert entries["capped"].paid.tokens == pytest.approx(3 * 100)
