"""The budget counts all that may have been billed."""

import asyncio
import re

import pytest

from mathchat.models import Message
from mathchat.models.spec import build_model
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime
from mathchat_eval.report import write_report
from mathchat_eval.scoring.inquiries import FAILURE_TYPE
from mathchat_eval.scoring.judge import Judge
from mathchat_eval.store import Store, open_run
from mathchat_eval.store.budget import BudgetSpent, Meter, MeteredJournal
from mathchat_eval.sweep import load_sweep
from mathchat_eval.sweep.estimate import estimate
from mathchat_eval.sweep.plan import make_plan
from support.commands import doubler, mathchat, write_config
from support.servers import ChatServer, choice
from support.streams import HANG, StreamingServer, response, script
from support.sweeps import exported, sweep

ENDLESS = {"kind": "mathchat", "max_turns": 3}


def test_work_outside_the_attempts_is_charged_to_the_run_and_stops_at_its_budget(tmp_path):
    async def judge(model, journal):
        async with Runtime() as runtime:
            for _ in range(10):
                context = Context(runtime, model, journal=journal)
                await context.ask([Message("user", "What is 2 doubled?")])

    with ChatServer(lambda _: "4") as judging, ChatServer(doubler) as server:
        sweep(write_config(tmp_path, server, 2, methods=["vanilla"]), "budget.tokens=70")
        with Store(tmp_path / "out") as store, pytest.raises(BudgetSpent, match="70 tokens"):
            journal = MeteredJournal(Meter.of(store), "judge", store)
            asyncio.run(judge(build_model(judging.model()), journal))
    assert len(judging.requests) == 3
    assert open_run(tmp_path / "out").spent.tokens == 5 * 15


@pytest.mark.parametrize("stream", [False, True])
def test_calls_that_time_out_spend_the_budget_and_the_report_says_so(tmp_path, stream):
    with StreamingServer(lambda _: script(HANG)) as server:
        model = server.model(timeout=0.5, max_tokens=50_000, stream=stream, concurrency=1)
        config = write_config(tmp_path, server, 4, models=[model], budget={"tokens": 100_000})
        assert sweep(config).stop.cause == sweep(config).stop.cause == "budget"
    run = open_run(tmp_path / "out")
    assert len(server.requests) == run.spent.lost_calls == 2 and run.spent.tokens > 100_000
    write_report([run.folder])
    assert (
        "may have been billed, by estimate: 2 calls"
        in (run.folder / "report/report.md").read_text()
    )


def test_the_judge_of_a_report_spends_the_same_budget(tmp_path):
    with ChatServer(lambda _: r"\boxed{-1}") as server:
        config = write_config(tmp_path, server, 4, budget={"tokens": 6 * 15})
        sweep(config)
        judge = Judge(build_model(server.model(concurrency=1)), FAILURE_TYPE)
        left = judge.consult(tmp_path / "out").failure
        assert "budget of 90 tokens is spent" in left and len(server.requests) == 6
        assert sweep(config, "samples=2").stop.cause == "budget" and len(server.requests) == 6
        sweep(config, "budget.tokens=1000")
        assert judge.consult(tmp_path / "out").failure is None
    assert open_run(tmp_path / "out").charged("judge").calls == 4


def test_a_solver_and_a_critic_of_one_name_keep_their_own_prices(tmp_path):
    def price(dollars):
        return {"input": dollars * 100_000, "output": 0}

    with ChatServer(lambda _: r"\boxed{0} Verdict: accept") as server:
        critic = {
            "kind": "critic",
            "critic_model": server.model(price=price(10)),
            "critic_turns": 1,
        }
        models, methods = [server.model(price=price(1))], [critic]
        config = write_config(tmp_path, server, 1, models=models, methods=methods)
        assert sweep(config).run.spent.usd == pytest.approx(11)
        for setting, usd in [
            ("models.0.price.input=200000", 12),
            ("methods.0.critic_model.price.input=500000", 6),
        ]:
            assert sweep(config, setting).run.spent.usd == pytest.approx(usd)
            assert exported(tmp_path / "out")[0]["usd"] == pytest.approx(usd)
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "method",
    [
        "vanilla",
        ENDLESS,
        {"kind": "vote", "n": 3},
        {"kind": "debate", "agents": 2, "rounds": 1},
        {"kind": "best_of_n", "n": 2},
    ],
    ids=str,
)
def test_no_run_costs_more_than_its_ceiling_and_the_longest_comes_near_it(tmp_path, method):
    def longest(request):
        text = "so: " * (request["max_tokens"] - 3) + r"\boxed{1}" * (method != ENDLESS)
        read = sum(len(turn["content"]) for turn in request["messages"]) // 4
        return response(choice(text), counts=(read, request["max_tokens"]))

    with ChatServer(longest) as server:
        model = server.model(max_tokens=8000, price={"input": 1, "output": 4})
        config = write_config(tmp_path, server, 2, models=[model], methods=[method])
        (planned,) = estimate(make_plan(load_sweep(str(config)), folder=tmp_path / "out"))
        paid = sweep(config).run.spent.usd
    assert planned.paid.usd < paid / 4 and 0.95 * planned.most.usd < paid < 1.005 * planned.most.usd


def test_a_dry_run_shows_the_ceiling_or_why_there_is_none(tmp_path):
    with ChatServer(doubler) as server:
        model = server.model(price={"input": 0, "output": 10})
        command = "run", write_config(tmp_path, server, 64, models=[model]), "--dry-run"
        assert "Ceiling: none" in mathchat(*command, cwd=tmp_path).stdout
        shown = mathchat(*command, "--set", "models.0.max_tokens=32768", cwd=tmp_path).stdout
    assert re.search(r"Ceiling: \$20\.97", shown)
