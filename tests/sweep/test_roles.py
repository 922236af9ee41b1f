"""A method's further models are checked, estimated, priced, budgeted and resumed; and its bugs."""

import json

import pytest

from mathchat import InputError
from mathchat_eval.report import write_report
from mathchat_eval.sweep import load_sweep
from mathchat_eval.sweep.estimate import estimate
from mathchat_eval.sweep.health import check_sweep
from mathchat_eval.sweep.plan import make_plan
from support.commands import doubler, write_config
from support.servers import ChatServer
from support.sweeps import exported, sweep

METHODS = """
from mathchat import Attempt, Message, ModelSpec, run_method


async def helped(question, context, helper: ModelSpec):
    for _ in range(2):
        await context.child("adviser", helper).ask([Message("user", question.text)])
    return await run_method("vanilla", question, context.child("solver"))


async def buggy(question, context):
    await context.ask([Message("user", question.text)])
    return int(question.text)


async def careless(question, context):
    try:
        await context.child("helper").ask([Message("user", question.text)])
    except Exception:
        pass
    return Attempt("no_answer")
"""
CHEAP, DEAR = {"input": 1, "output": 1}, {"input": 1000, "output": 1000}


@pytest.fixture
def servers(tmp_path):
    (tmp_path / "with_roles.py").write_text(METHODS)
    with ChatServer(doubler) as main, ChatServer(doubler) as other:
        yield main, other


def config(folder, main, helper, problems=6, **settings):
    methods = [{"kind": "with_roles:helped", "label": "helped", "helper": helper}, "vanilla"]
    models = [main.model(price=CHEAP)]
    return write_config(folder, main, problems, models=models, methods=methods, **settings)


def summary(folder):
    write_report([folder])
    return json.loads((folder / "report/summary.json").read_text())


def test_a_role_is_budgeted_resumed_and_reported(tmp_path, servers):
    main, other = servers
    path = config(tmp_path, main, other.model(name="big", price=DEAR), concurrency=1)
    assert sweep(path, "budget.usd=0.04").stop.cause == "budget" and len(other.requests) == 3
    assert sweep(path).complete and len(other.requests) == 12
    report = summary(tmp_path / "out")
    roles = [
        (row["role"], row["model"], row["calls"], row["usd"]) for row in report["cost_by_role"]
    ]
    assert roles == [
        ("main", "scripted", 1, pytest.approx(15e-6)),
        ("helper", "big", 2, pytest.approx(0.03)),
    ]
    assert sum(role[-1] for role in roles) == pytest.approx(report["cost"][0]["usd"])
    assert "Cost by role" in (tmp_path / "out/report/report.md").read_text()
    speakers = [message["speaker"] for message in exported(tmp_path / "out")[0]["messages"]]
    assert speakers == ["adviser"] * 4 + ["solver"] * 2
    with pytest.raises(InputError, match=r"helper\.temperature"):
        sweep(path, "methods.helped.helper.temperature=0.1")


def test_a_role_is_estimated_at_its_own_price(tmp_path, servers):
    main, other = servers
    path = config(tmp_path, main, other.model(name="big", price=DEAR))
    helped, plain = estimate(make_plan(load_sweep(str(path)), folder=tmp_path / "out"))
    assert helped.paid.usd > 500 * plain.paid.usd
    sweep(path)
    more = config(tmp_path, main, other.model(name="big", price=DEAR), 10)
    helped, _ = estimate(make_plan(load_sweep(str(more)), folder=tmp_path / "out"))
    assert helped.basis == "measured" and helped.paid.usd == pytest.approx(4 * (0.03 + 15e-6))
    unpriced = config(tmp_path, main, other.model(name="big"), 10)
    plan = make_plan(load_sweep(str(unpriced)), folder=tmp_path / "out")
    assert estimate(plan)[0].paid.usd is None


def test_doctor_checks_a_role_that_shares_the_main_model_s_name(tmp_path, servers):
    main, _ = servers
    with ChatServer(doubler) as gone:
        helper = gone.model()
    checks = check_sweep(load_sweep(str(config(tmp_path, main, helper))))
    states = {check.subject: check.state for check in checks}
    assert (states["model scripted"], states["model scripted (helper of helped)"]) == ("ok", "FAIL")


def test_a_bug_in_a_method_is_named_and_soon_stops_the_run(tmp_path, servers):
    main, _ = servers
    methods = ["vanilla", "with_roles:buggy"]
    outcome = sweep(write_config(tmp_path, main, 40, methods=methods, concurrency=1))
    assert len(main.requests) == 6
    assert "bug in your code at with_roles.py:13, in `return int(" in outcome.stop.message
    summary(tmp_path / "out")
    page = (tmp_path / "out/report/report.md").read_text()
    assert "3 lost to a bug in a method" in page and "machine's error" not in page


def test_a_spent_budget_that_a_method_catches_is_still_no_score(tmp_path, servers):
    path = write_config(tmp_path, servers[0], 3, methods=["with_roles:careless"], concurrency=1)
    assert sweep(path, "budget.tokens=10").stop.cause == "budget"
    assert len(exported(tmp_path / "out")) == 1
