"""Thinking budgets: each is kept exactly, all share one thought, and costs stay an entry's own."""

import csv
import io
import json
import subprocess
import sys
from contextlib import contextmanager

import pandas as pd
import pytest

import mathchat
import mathchat_eval
from mathchat.errors import InputError
from support.commands import mathchat as command
from support.commands import start, wait_until, write_config
from support.sweeps import exported, sweep
from support.thinker import PADDING, Thinker

BUDGETS = [40, 100, 200, None]
PRICE = {"input": 1, "output": 10}
COSTS = ("answer", "status", "forced", "prompt_tokens", "completion_tokens")


def entries(budgets, **options):
    return [
        {"label": str(budget), "kind": "vanilla", "thinking_budget": budget} | options
        for budget in budgets
    ]


def study(folder, server, methods, *settings, out="out", **keys):
    models = [server.model(price=PRICE)]
    config = write_config(folder, server, 6, models=models, methods=methods, **keys)
    outcome = sweep(config, *settings, out=out)
    assert outcome.complete, outcome.stop or outcome.tally.last_error
    return outcome.run, {(row["method"], row["problem_id"]): row for row in exported(folder / out)}


def assert_exact(rows):
    for (budget, problem), row in rows.items():
        length = int(rows["None", problem]["answer"])
        expected = length if budget == "None" else min(length, int(budget))
        assert (int(row["answer"]), row["status"]) == (expected, "answered")
        assert row["forced"] == (expected < length) or length == int(budget)
        thought = row["messages"][-1]["reasoning"].split()
        assert thought[:expected] == [f"t{length}_{n}" for n in range(expected)]


@pytest.mark.parametrize("style", ["field", "text"])
def test_budgets_share_one_thought_and_each_costs_what_it_would_alone(tmp_path, style):
    with Thinker(style, tokenizes=False) as server:
        run, rows = study(tmp_path, server, entries(reversed(BUDGETS)))
        written = server.written
        for budget in BUDGETS:
            _, alone = study(tmp_path, server, entries([budget]), out=f"alone{budget}")
            for key, row in alone.items():
                assert [row[name] for name in COSTS] == [rows[key][name] for name in COSTS]
                assert row["usd"] == pytest.approx(rows[key]["usd"])
    assert_exact(rows)
    whole = sum(row["completion_tokens"] for (budget, _), row in rows.items() if budget == "None")
    forced = sum(row["forced"] for row in rows.values())
    assert written == run.spent.completion_tokens == whole + forced * (PADDING + 1)
    assert run.spent.usd == pytest.approx((run.spent.prompt_tokens + 10 * written) / 1e6)
    assert run.charged("resent").prompt_tokens > 0 and not run.manifest.notes


@pytest.mark.parametrize("tokenizes", [True, False])
def test_a_budget_that_is_added_later_is_cut_from_the_stored_thought(tmp_path, tokenizes):
    with Thinker(tokenizes=tokenizes) as server:
        first, _ = study(tmp_path, server, entries([40, None]))
        before = server.written - first.charged("lost").completion_tokens
        run, rows = study(tmp_path, server, entries(BUDGETS))
    assert_exact(rows)
    before += run.charged("lost").completion_tokens  # A probe of whether the server goes on.
    forced = sum(row["forced"] for (budget, _), row in rows.items() if budget != "40")
    assert (server.written - before == forced * (PADDING + 1)) == tokenizes


def test_an_answer_that_crosses_the_budget_is_finished_and_not_forced(tmp_path):
    with Thinker() as server:
        _, free = study(tmp_path, server, entries([None]), out="free")
        length = int(free["None", "p0"]["answer"])
        _, rows = study(tmp_path, server, entries([length + 4]))
    row = rows[str(length + 4), "p0"]
    assert [row[name] for name in COSTS] == [free["None", "p0"][name] for name in COSTS]


@pytest.mark.parametrize("style", ["field", "text"])
def test_later_turns_are_the_same_whether_or_not_another_entry_paused_a_thought(tmp_path, style):
    asked = []
    for budgets in ([None], [5, None]):
        with Thinker(style) as server:
            methods = entries(budgets, kind="debate", agents=2, rounds=1)
            _, rows = study(tmp_path, server, methods, out=f"out{len(budgets)}")
        asked.append([[rows[key][name] for name in COSTS] for key in rows if key[0] == "None"])
    assert asked[0] == asked[1]


def test_max_tokens_bounds_the_whole_reply(tmp_path):
    with Thinker() as server:
        _, rows = study(tmp_path, server, entries([10], max_tokens=14))
        assert {(row["status"], row["completion_tokens"]) for row in rows.values()} == {
            ("truncated", 14)
        }
        with pytest.raises(InputError, match="max_tokens"):
            study(tmp_path, server, entries([20], max_tokens=14), out="other")


def test_the_closing_words_are_a_prompt_and_an_edit_is_noticed(tmp_path):
    with Thinker() as server:
        study(tmp_path, server, entries([10], thinking_prompt={"closing": "Enough."}))
        assert "Enough.\n</think>" in server.requests[-1]["messages"][-1]["content"]
        with pytest.raises(InputError, match="closing"):
            study(tmp_path, server, entries([10], thinking_prompt={"closing": "Stop."}))


def test_a_kill_loses_no_part_of_a_thought(tmp_path):
    grid = [{"kind": "vote", "grid": {"thinking_budget": BUDGETS, "n": [1, 4]}}]
    with Thinker() as clean, Thinker() as server:
        whole, expected = study(tmp_path, clean, grid, out="clean")
        config = write_config(tmp_path, server, 6, models=[server.model(price=PRICE)], methods=grid)
        with start("run", config, "--out", tmp_path / "out", "--set", "concurrency=2") as process:
            wait_until(lambda: len(server.requests) >= len(clean.requests) // 2)
            process.kill()
        run, rows = study(tmp_path, server, grid)
    assert rows == expected
    assert run.spent.calls == whole.spent.calls
    # All else that was sent, the calls in flight and the probes, is counted as lost.
    assert len(server.requests) - run.spent.calls <= run.spent.lost_calls < 10


def test_every_call_is_exported_in_each_format_and_can_be_without_text(tmp_path):
    with Thinker("text") as server:
        study(tmp_path, server, [{"kind": "vote", "n": 2, "grid": {"thinking_budget": [40, None]}}])
    run = mathchat_eval.load(tmp_path / "out")
    calls, attempts = run.calls(), run.attempts()
    assert calls[calls.paid].completion_tokens.sum() == server.written
    for column in ("prompt_tokens", "completion_tokens"):
        by_attempt = calls.groupby(["method", "problem_id"], sort=False)[column].sum()
        assert list(by_attempt) == list(attempts[column])
    assert [sum(vote["completion_tokens"] for vote in votes) for votes in attempts.votes] == list(
        attempts.completion_tokens
    )
    assert not calls.text.str.contains("t\\d+_|think").any()
    command("export", run.folder, "--calls", "--format", "parquet", "--out", tmp_path / "c.parquet")
    assert list(pd.read_parquet(tmp_path / "c.parquet").text) == list(calls.text)
    bare = command("export", run.folder, "--calls", "--no-text", "--format", "csv").stdout
    assert len(list(csv.DictReader(io.StringIO(bare)))) == len(calls) and "boxed" not in bare


def test_solve_keeps_a_budget():
    with Thinker() as server:
        method = {"kind": "vanilla", "thinking_budget": 8}
        attempt = mathchat.solve("Think.", method=method, model=server.model())
    assert (attempt.answer, attempt.usage.forced_replies) == ("8", 1)


@contextmanager
def recorded_thoughts(shared, folder, *flags):
    script = shared / "tools/thinking_server.py"
    flags += ("--port", "0", "--write-problems", folder / "aime.jsonl")
    with subprocess.Popen([sys.executable, script, *flags], stdout=subprocess.PIPE) as server:
        try:
            yield server.stdout.readline().decode().strip()
        finally:
            server.kill()


@pytest.mark.parametrize("flags", [(), ("--in-text",)])
def test_a_grid_on_real_thoughts_writes_little_more_than_its_dearest_entry(shared, tmp_path, flags):
    grid = {"thinking_budget": [100, 200, 400, 800, 1600, None], "n": [1, 2, 4]}
    with recorded_thoughts(shared, tmp_path, *flags) as url:
        config = {
            "dataset": {"source": "aime.jsonl", "limit": 4},
            "models": [{"name": "Qwen3-8B", "base_url": url}],
            "methods": [{"kind": "vote", "grid": grid}],
        }
        (tmp_path / "grid.yaml").write_text(json.dumps(config))
        run = sweep(tmp_path / "grid.yaml").run
    rows = pd.DataFrame(exported(run.folder))
    dearest = rows.groupby("method").completion_tokens.sum().max()
    assert run.complete and run.spent.completion_tokens < 1.02 * dearest
    assert "truncated" not in set(rows.status) and rows.forced.any()


async def three_at_once(question, context):
    replies = await context.ask([mathchat.Message("user", question.text)], n=3)
    return mathchat.Attempt("answered", "|".join(reply.text.split()[-1] for reply in replies))


@pytest.mark.parametrize("style", ["field", "text"])
def test_each_of_several_replies_to_one_request_keeps_the_budget(tmp_path, style):
    with Thinker(style) as server:
        run, rows = study(tmp_path, server, entries([5], kind=f"{__name__}:three_at_once"))
    assert {row["answer"] for row in rows.values()} == {"|".join([r"\boxed{5}"] * 3)}
    assert {row["completion_tokens"] for row in rows.values()} == {3 * (5 + PADDING + 1)}
    assert run.spent.completion_tokens == server.written


async def think_on(question, context):
    asked = mathchat.Message("user", question.text)
    (begun,) = await context.ask([asked], max_tokens=3)
    (reply,) = await context.ask([asked, begun.message()], continues=True)
    return mathchat.conclude(reply, question)


@pytest.mark.parametrize("style", ["field", "text"])
def test_a_thought_that_a_method_goes_on_with_gets_the_budget_again(tmp_path, style):
    with Thinker(style) as server:
        models = [server.model(thinks=True)]
        methods = entries([5], kind=f"{__name__}:think_on")
        assert sweep(write_config(tmp_path, server, 4, models=models, methods=methods)).complete
    assert {(row["answer"], row["forced"]) for row in exported(tmp_path / "out")} == {("8", True)}


def test_a_new_price_reaches_what_was_read_again_to_go_on_with_a_thought(tmp_path):
    with Thinker() as server:
        first, _ = study(tmp_path, server, entries([5, None]))
        paid, calls = first.spent.usd, len(server.requests)
        run, _ = study(
            tmp_path, server, entries([5, None]), "models.0.price={input: 3, output: 30}"
        )
    assert first.charged("resent").usd > 0 and len(server.requests) == calls
    assert run.spent.usd == pytest.approx(3 * paid)
