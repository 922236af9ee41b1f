"""A sweep through a vendor's batch API: few batches, half the price, and nothing sent twice."""

import multiprocessing
import os
import random
import signal

import pytest

from batch.vendors import Anthropic, OpenAI
from mathchat import Message, conclude
from mathchat.errors import InputError
from mathchat.models.batches import OpenAIBatches
from mathchat_eval.store import Store
from mathchat_eval.sweep import batches
from mathchat_eval.sweep.engines import batched
from support.commands import doubler, number_in, start, wait_until, write_config
from support.servers import ChatServer, Raw, failure
from support.sweeps import exported, sweep

PRICE = {"input": 100_000, "output": 200_000}
"""A live call costs $2."""


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(batches, "_LISTED_IN", 0.01)
    monkeypatch.setattr(batched, "_QUIET_SECONDS", 0.02)


@pytest.fixture(params=[OpenAI, Anthropic])
def vendor(request):
    with request.param(doubler) as server:
        yield server


@pytest.fixture
def openai():
    with OpenAI(doubler) as server:
        yield server


def verdicts(folder):
    return {(row["method"], row["problem_id"]): row["correct"] for row in exported(folder / "out")}


@pytest.fixture(params=["all in memory", "put aside"])
def _in_memory(request, monkeypatch):
    if request.param == "put aside":
        monkeypatch.setattr(batched, "MOST_IN_MEMORY", 2)


@pytest.mark.usefixtures("_in_memory")
def test_each_turn_of_all_attempts_is_one_batch_at_half_the_price(tmp_path, vendor):
    methods = ["vanilla", "mathchat", {"kind": "vote", "method": "mathchat", "n": 2}]
    model = vendor.model(price=PRICE, temperature=1)
    config = write_config(tmp_path, vendor, 4, models=[model], methods=methods, concurrency=1)
    outcome = sweep(config)
    assert outcome.complete and not vendor.requests
    # The vote's first sample is the conversation of `mathchat`.
    assert vendor.sizes == [12, 8, 8]
    assert outcome.run.spent.usd == pytest.approx(cost(outcome) / 2)
    assert all(right == (key[1] != "p3") for key, right in verdicts(tmp_path).items())
    with Store(tmp_path / "out") as store:
        assert not batches.has_batches(store)


def test_a_round_of_a_debate_is_one_batch(tmp_path, openai):
    assert sweep(write_config(tmp_path, openai, 2, methods=["debate"])).complete
    assert openai.sizes == [6, 6, 6]


def cost(outcome):
    spent = outcome.run.spent
    return spent.prompt_tokens * 0.1 + spent.completion_tokens * 0.2


def test_a_kill_at_each_step_loses_nothing_and_sends_nothing_twice(tmp_path, vendor):
    config = write_config(tmp_path, vendor, 3)
    steps = ["upload"] * isinstance(vendor, OpenAI) + ["create", "created", "poll", "download"]
    for fatal in steps:
        run = multiprocessing.get_context("fork").Process(target=sweep, args=(config,))

        def kill(step, fatal=fatal, run=run):
            if step != fatal:
                return None
            os.kill(run.pid, signal.SIGKILL)
            return Raw(200, None)

        vendor.at = kill
        run.start()
        run.join(60)
        assert run.exitcode == -signal.SIGKILL, fatal
    vendor.at = lambda _: None
    outcome = sweep(config)
    assert outcome.complete and vendor.sizes == [3]
    assert (outcome.run.spent.calls, outcome.run.spent.lost_calls) == (3, 0)


@pytest.mark.parametrize("step", ["create", "created"])
def test_someone_elses_batch_of_the_same_size_is_not_taken_for_ours(tmp_path, step):
    with Anthropic(doubler) as vendor:
        turn = {"role": "user", "content": [{"text": "Double the number 9."}]}
        theirs = {f"their{n}": {"model": "m", "messages": [turn]} for n in range(3)}

        def drop_once(now):
            if now != step:
                return None
            vendor.at = lambda _: None
            vendor.hold(theirs)
            return Raw(200, None)

        vendor.at = drop_once
        assert sweep(write_config(tmp_path, vendor, 3)).complete
    assert vendor.sizes == [3, 3] and all(verdicts(tmp_path).values())


@pytest.mark.usefixtures("_in_memory")
def test_requests_that_fail_or_expire_are_sent_again(tmp_path, vendor):
    faults = {0: [None, None], 1: [failure(500, "Oops.")]}

    def respond(request):
        left = faults.get(number_in(request))
        return left.pop() if left else doubler(request) + "\u2028"

    vendor.respond = respond
    assert sweep(write_config(tmp_path, vendor, 3)).complete
    assert vendor.sizes == [3, 2, 1] and all(verdicts(tmp_path).values())


async def restless(question, context):
    (reply,) = await context.ask([Message("user", f"{question.text} {random.random()}")])
    return conclude(reply, question)


def test_a_method_that_never_asks_alike_twice_still_ends(tmp_path, openai, monkeypatch):
    monkeypatch.setattr(batched, "MOST_IN_MEMORY", 2)
    assert sweep(write_config(tmp_path, openai, 3, methods=[f"{__name__}:restless"])).complete
    assert len(openai.submitted) <= 6


def test_a_request_that_always_fails_is_never_scored(tmp_path, openai):
    openai.respond = lambda request: doubler(request) if number_in(request) else None
    outcome = sweep(write_config(tmp_path, openai, 2, models=[openai.model(retries=1)]))
    assert openai.sizes == [2, 1] and (outcome.run.scored, outcome.tally.errors) == (1, 1)


def test_a_batch_that_the_vendor_refuses_stops_the_run_with_its_reason(tmp_path, openai):
    config = write_config(tmp_path, openai)
    openai.refusal = "Enqueued token limit reached."
    assert "Enqueued token limit reached" in sweep(config).stop.message
    openai.refusal = None
    openai.at = lambda step: failure(400, "No credit.") if step == "create" else None
    assert "No credit" in sweep(config).stop.message
    openai.at = lambda _: None
    assert sweep(config).complete and openai.sizes == [3, 3]


def test_a_setting_that_is_refused_in_a_batch_stops_the_run(tmp_path, openai):
    said = "Unsupported parameter: 'temperature' is not supported with this model."
    openai.respond = lambda _: failure(400, said, param="temperature", code="unsupported_parameter")
    outcome = sweep(write_config(tmp_path, openai, models=[openai.model(temperature=0.5)]))
    assert said in outcome.stop.message and openai.sizes == [3] and not outcome.run.scored


def test_a_harmless_field_that_is_refused_is_left_out_of_the_next_batch(tmp_path, openai):
    refusal = failure(400, "Unsupported parameter: 'stop'.", code="unsupported_parameter")
    openai.respond = lambda request: refusal if "stop" in request else doubler(request)
    assert sweep(write_config(tmp_path, openai, models=[openai.model(stop="END")])).complete
    assert openai.sizes == [3, 3]


@pytest.mark.parametrize(("limit", "most"), [("most_requests", 2), ("most_bytes", 700)])
def test_a_batch_is_split_at_the_vendors_limits(tmp_path, openai, monkeypatch, limit, most):
    monkeypatch.setattr(OpenAIBatches, limit, most)
    assert sweep(write_config(tmp_path, openai, 5)).complete and openai.sizes == [2, 2, 1]


@pytest.mark.usefixtures("_in_memory")
def test_the_budget_counts_what_is_out(tmp_path, openai):
    model = openai.model(price=PRICE, max_tokens=5)
    config = write_config(tmp_path, openai, 30, models=[model], budget={"usd": 10})
    outcome = sweep(config)
    assert outcome.stop.cause == "budget" and 10 <= outcome.run.spent.usd <= 11
    assert len(openai.submitted) == outcome.run.scored
    assert sweep(config, "budget.usd=100").complete and len(openai.submitted) == 30


def test_a_race_sends_rounds_that_still_save(tmp_path, openai):
    def by_skill(request):
        n, skill = number_in(request), int(request["model"])
        return rf"\boxed{{{2 * n if random.Random(n).random() * 100 < skill else -1}}}"

    openai.respond = by_skill
    models = [openai.model(name=name) for name in ("90", "50", "10")]
    outcome = sweep(write_config(tmp_path, openai, 300, models=models, race=True))
    assert outcome.complete and outcome.run.race.winner == ("90", "vanilla")
    assert len(openai.submitted) < 150 and len(openai.batches) < 10
    assert len(openai.submitted) == outcome.run.spent.calls


def test_ctrl_c_leaves_the_batch_running_and_it_is_collected_even_without_batch(tmp_path, openai):
    config = write_config(tmp_path, openai, 3)
    polls = []
    openai.busy, openai.at = True, lambda step: polls.append(step == "poll")
    run = start("run", config, "--out", tmp_path / "out")
    wait_until(lambda: any(polls))
    run.send_signal(signal.SIGINT)
    said = "".join(run.communicate(timeout=60))
    assert "go on running" in said and f"{openai.url}/batches/batch_0/cancel" in said
    openai.busy = False
    warmer = "methods=[vanilla, {kind: vanilla, label: warm, temperature: 2}]"
    assert sweep(config, "models.0.batch=false", "samples=2", warmer).complete
    assert openai.sizes == [3] and len(openai.requests) == 3 + 6


def test_a_server_with_no_batch_api_is_refused_before_any_call(tmp_path):
    with ChatServer(doubler) as server:
        config = write_config(tmp_path, server, models=[server.model(batch=True)])
        with pytest.raises(InputError, match="has no batch API"):
            sweep(config)
    assert not server.requests and not (tmp_path / "out").exists()


def test_a_vendors_variables_do_not_reach_another_servers_batches(tmp_path, vendor, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "secret-value")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Team: secret-value")
    assert sweep(write_config(tmp_path, vendor, 1)).complete
    assert "secret-value" not in str(vendor.heads)


def test_a_vendor_that_is_unreachable_for_a_while_loses_no_batch(tmp_path, vendor, monkeypatch):
    monkeypatch.setattr(batches, "backoff", lambda *_: 0)
    faults = {"poll": [failure(503, "Busy.")] * 6, "download": [Raw(200, '{"custom_id": "cut')]}
    vendor.at = lambda step: faults[step].pop() if faults.get(step) else None
    outcome = sweep(write_config(tmp_path, vendor, 3))
    assert outcome.complete and vendor.sizes == [3] and not any(faults.values())


def test_a_reply_that_cant_be_read_is_charged_and_asked_for_again(tmp_path, openai):
    empty = [Raw(200, {"choices": [], "usage": {"prompt_tokens": 10, "completion_tokens": 5}})]
    openai.respond = lambda request: empty.pop() if empty else doubler(request)
    outcome = sweep(write_config(tmp_path, openai, 2, models=[openai.model(price=PRICE)]))
    assert outcome.complete and openai.sizes == [2, 1]
    assert (outcome.run.spent.lost_calls, outcome.run.spent.usd) == (1, pytest.approx(3))


def leave_a_batch_out(config, vendor):
    vendor.at = lambda step: failure(403, "Suspended.") if step == "poll" else None
    assert "Suspended" in sweep(config).stop.message
    vendor.at = lambda _: None


def test_a_batch_that_is_out_is_paid_for_again_only_when_the_user_says_so(tmp_path, openai):
    config = write_config(tmp_path, openai, 3)
    leave_a_batch_out(config, openai)
    with OpenAI(doubler) as elsewhere:
        moved = sweep(config, f"models.0.base_url={elsewhere.url}")
    assert f"is out at {openai.url}" in moved.stop.message and not elsewhere.batches
    openai.batches.clear()
    assert "'batch: false'" in sweep(config).stop.message and not openai.batches
    assert sweep(config, "models.0.batch=false").complete and len(openai.requests) == 3


def test_each_batch_is_to_be_cancelled_with_its_own_key(tmp_path, vendor, monkeypatch):
    names = "ONE", "TWO"
    for name in names:
        monkeypatch.setenv(f"KEY_{name}", f"secret-{name}")
    models = [vendor.model(name=name, api_key_env=f"KEY_{name}") for name in names]
    vendor.busy = True
    polls = []
    vendor.at = lambda step: polls.append(step == "poll")
    run = start("run", write_config(tmp_path, vendor, 1, models=models), "--out", tmp_path / "out")
    wait_until(lambda: len(vendor.batches) == 2 and all(polls[-3:]))
    run.send_signal(signal.SIGINT)
    said = "".join(run.communicate(timeout=60))
    for batch in vendor.batches.values():
        (command,) = [line for line in said.splitlines() if f"{batch.id}/cancel" in line]
        (request,) = batch.requests.values()
        assert f"$KEY_{request['model']}" in command
    assert "secret" not in said
