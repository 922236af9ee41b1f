"""`mathchat optimize`, against stand-ins."""

import json
import re
from types import SimpleNamespace

import pytest

from mathchat import InputError
from mathchat_eval import load, run
from mathchat_eval.optimize import Stopped, load_optimization, optimize, prepare
from mathchat_eval.store.lock import locked
from mathchat_eval.sweep import Flags
from support.commands import mathchat, number_in, start, wait_until
from support.hints import (
    HINT,
    TEST_FROM,
    doubling,
    reflector,
    solver,
    write_optimization,
    write_rows,
)
from support.servers import ChatServer, choice, failure


@pytest.fixture
def world(tmp_path):
    with ChatServer(solver()) as solving, ChatServer(reflector) as reflecting:

        def config(**options):
            models = solving.model(retries=0), reflecting.model(name="wise", retries=0)
            return write_optimization(tmp_path, *models, **options)

        def paid():
            return [json.dumps(request) for request in (*solving.answered, *reflecting.answered)]

        yield SimpleNamespace(solver=solving, reflector=reflecting, config=config, paid=paid)


def search(config, *settings, out="out"):
    return optimize(prepare(load_optimization(str(config), Flags(settings)), config.parent / out))


def test_the_hint_is_found_and_proved_and_kill_9_loses_nothing(tmp_path, world):
    config, out = world.config(concurrency=2), tmp_path / "out"
    with start("optimize", config, "--out", out) as process:
        wait_until(lambda: len(world.solver.requests) >= 22)
        process.kill()
    done = mathchat("optimize", config, "--out", out)
    assert len(world.paid()) - len(set(world.paid())) <= 2
    assert "best so far" in done.stderr and "Add the number to itself" in done.stderr
    assert "new prompt beats old prompt" in " ".join(done.stdout.split())

    summary = json.loads((out / "report/summary.json").read_text())
    found = summary["optimize"]
    assert found["gain_is_sure"] and found["texts"]["system"][1] == HINT
    searched = {request for request in world.paid() if not re.search(r"number 1\d\d\d", request)}
    assert found["paid"]["calls"] == len(searched) == found["attempts"] + found["proposals"]
    assert found["attempts"] <= 150 and [row["n"] for row in summary["results"]] == [40, 40]
    assert "+" + HINT in (out / "report/prompt.diff").read_text()

    numbers = [number_in(request) for request in world.solver.requests]
    first_test = next(index for index, n in enumerate(numbers) if n >= TEST_FROM)
    assert min(numbers[first_test:]) >= TEST_FROM
    shown = world.reflector.requests[0]["messages"][-1]["content"]
    assert not re.search(r"number 1\d\d\d", str(world.reflector.requests))
    assert r"\boxed{" in shown and re.search(r"The grader's reason: \w", shown)

    before = len(world.paid())
    assert search(config).complete and len(world.paid()) == before
    methods = [{"kind": "vanilla", "prompt": str(out / "prompt.yaml")}]
    again = {"extends": str(config), "methods": methods}
    assert run(again, tmp_path / "again", progress=False, report=False).complete
    assert world.solver.requests[-1]["messages"][0]["content"] == HINT


def test_a_dry_run_prices_each_part_and_calls_no_model(tmp_path, world):
    done = mathchat("optimize", world.config(), "--out", tmp_path / "out", "--dry-run")
    assert len(re.findall(r": up to about [\d,]+ tokens", done.stdout)) == 3
    assert not world.paid() and not (tmp_path / "out").exists()


def test_a_lucky_prompt_is_not_called_a_gain(tmp_path, world):
    world.solver.respond = solver(0.5, 0.5)
    assert search(world.config()).complete
    summary = load(tmp_path / "out").summary()
    assert summary["optimize"]["new_score"] > summary["optimize"]["old_score"]
    assert not summary["optimize"]["gain_is_sure"]
    assert summary["caveats"][0]["title"] == "The gain is not sure"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        choice("```\nIt was cut", "length"),
        failure(400, "too long", code="context_length_exceeded"),
    ],
    ids=["empty", "cut", "too long"],
)
def test_with_no_usable_proposal_the_old_prompt_is_tested_once(tmp_path, world, reply):
    world.reflector.respond = lambda _: reply
    assert search(world.config(test=6, optimize={"max_attempts": 40})).complete
    assert sum(number_in(request) >= TEST_FROM for request in world.solver.requests) == 6
    summary = load(tmp_path / "out").summary()
    assert summary["caveats"][0]["title"] == "No gain" and len(summary["results"]) == 2
    assert summary["optimize"]["unusable"] == summary["optimize"]["proposals"] > 0


def test_one_budget_covers_the_solver_the_reflector_and_the_test(tmp_path, world):
    config = world.config(concurrency=1, test=10)
    with pytest.raises(Stopped, match="budget of 100 tokens is spent"):
        search(config, "budget.tokens=100")
    assert len(world.paid()) == 7
    with pytest.raises(Stopped, match="needed for the test"):
        search(config, "budget.tokens=750")
    assert world.reflector.requests and 15 * (len(world.paid()) + 20) <= 750 + 15
    with pytest.raises(InputError, match="'wise' has no price"):
        search(config, "budget.usd=1", "models.0.price={input: 1, output: 1}")

    assert search(config, out="whole").complete
    whole = len(set(world.paid()))
    world.solver.answered.clear(), world.reflector.answered.clear()
    (tmp_path / "whole/run.sqlite").unlink()
    short = search(config, f"budget.tokens={15 * (whole - 5)}", out="whole")
    assert f"budget of {15 * (whole - 5):,} tokens is spent" in short.stopped
    assert len(world.paid()) == 20 - 5 and search(config, out="whole").complete
    assert len(world.paid()) == 20


@pytest.mark.parametrize("failing", ["solver", "reflector"])
def test_a_server_s_failure_stops_the_search_and_changes_nothing(tmp_path, world, failing):
    config, server = world.config(test=4), getattr(world, failing)
    search(config, out="clean")
    calls, respond = len(world.paid()), server.respond
    server.respond = lambda request: (
        failure(500, "oops") if request["seed"] % 2 else respond(request)
    )
    with pytest.raises(Stopped, match="oops"):
        search(config)
    server.respond = respond
    assert search(config).complete and len(world.paid()) == 2 * calls
    assert (tmp_path / "out/prompt.yaml").read_text() == (
        tmp_path / "clean/prompt.yaml"
    ).read_text()


def test_a_longer_search_goes_on_and_a_second_test_is_disclosed(tmp_path, world):
    config = world.config(test=6, optimize={"batch": 8})
    world.solver.respond = solver(0.5, 0)
    world.reflector.respond = lambda _: f"```\n{HINT}\n```"
    search(config, "optimize.max_attempts=62")
    world.solver.respond = solver(1, 0)
    world.reflector.respond = lambda _: f"```\n{HINT} Then check it.\n```"
    search(config, "optimize.max_attempts=400")
    assert len(world.paid()) == len(set(world.paid()))
    summary = load(tmp_path / "out").summary()
    assert summary["optimize"]["prompts_tested"] == 2
    assert "The test set was used before" in [caveat["title"] for caveat in summary["caveats"]]


def test_the_texts_of_a_method_inside_another_are_improved(tmp_path, world):
    methods = [{"kind": "best_of_n", "n": 1, "reward": "consensus", "method": "mathchat"}]
    config = world.config(methods=methods, test=2, optimize={"texts": ["strategy", "opening"]})
    assert search(config).complete
    last = world.solver.requests[-2:]
    assert any(HINT in request["messages"][0]["content"] for request in last)


@pytest.mark.parametrize("name", ["prompt.yaml", "search/result.json"])
def test_a_file_of_the_users_is_never_replaced(tmp_path, world, name):
    (mine := tmp_path / "out" / name).parent.mkdir(parents=True)
    mine.write_text("system: mine")
    with pytest.raises(InputError, match="was not written by 'mathchat optimize'"):
        search(world.config())
    assert mine.read_text() == "system: mine" and not world.paid()


def test_the_folder_is_held_during_the_search(tmp_path, world):
    with locked(tmp_path / "out"), pytest.raises(InputError, match="is in use"):
        search(world.config())
    assert not world.paid()


def test_an_overlap_is_refused_whatever_the_ids_and_the_spacing(tmp_path, world):
    config = world.config()
    copy = {"id": "other", "problem": f"double  the number ${TEST_FROM + 3}$", "answer": 1}
    write_rows(tmp_path / "train.jsonl", [*doubling(range(20)), copy])
    with pytest.raises(
        InputError, match=r"'other' is test problem 'p1003'.*exclude_ids: \[other\]"
    ):
        search(config)
    assert not world.paid() and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("optimize.texts=[sistem]", "Did you mean 'system'"),
        ("optimize.max_attempts=8", "trying one new prompt takes"),
        ("optimize.validation=40", "leaves none"),
        ("optimize=null", "has no 'optimize' key"),
        ("methods=[vanilla, pot]", "'methods' has 2"),
        (
            "methods=[{kind: router, routes: {Algebra: pot}}]",
            "one of: routes.Algebra.prompt, default",
        ),
        ("methods=[{kind: few_shot, examples: {source: TEST}}]", "worked examples overlap"),
    ],
)
def test_mistakes_are_refused_before_any_call(tmp_path, world, setting, message):
    with pytest.raises(InputError, match=message):
        search(world.config(), setting.replace("TEST", str(tmp_path / "test.jsonl")))
    assert not world.paid()
