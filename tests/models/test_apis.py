"""The Responses and Messages APIs: tools, thinking, costs and failures, streamed and not."""

import asyncio
import json
import sys

import pytest

from mathchat import FatalError, InfrastructureError, InputError
from mathchat.config import validate
from mathchat.models import Message, Request, TransientError
from mathchat.models.anthropic import AnthropicSpec
from mathchat.models.progress import Try
from mathchat.models.spec import build_model
from support.apis import SIGNATURE, MessagesServer, ResponsesServer, Turn, one_by_one
from support.commands import write_config
from support.servers import Raw, failure
from support.solving import attempt
from support.sweeps import exported, sweep

AGENT = {"kind": "tool_agent", "tools": ["python"]}
CALLS = Turn("First this.", "I will multiply.", (("python", {"code": "6 * 7"}), ("python", {})))
DONE = Turn("It is \\boxed{42}.", "Maybe \\boxed{41}.")
PRICE = {"input": 2, "cached_input": 0.5, "cache_write": 3, "output": 10}

both = pytest.mark.parametrize("kind", [ResponsesServer, MessagesServer])
streams = pytest.mark.parametrize("stream", [False, True])


def ask(kind, *turns, method="vanilla", **model):
    return attempt(method, one_by_one(*turns), model=model, server=kind)


def past_turn(request):
    """What was sent back of the assistant's first turn."""
    if "messages" in request:
        return request["messages"][1]["content"]
    return [item for item in request["input"] if "id" in item]


@both
@streams
def test_a_round_of_tools_with_thinking_goes_back_as_it_came(kind, stream):
    result, server = ask(kind, CALLS, DONE, method=AGENT, stream=stream, price=PRICE)
    assert (result.status, result.answer, result.failed_queries) == ("answered", "42", 1)
    assert result.messages[1].reasoning == "I will multiply."
    first, second = server.requests
    assert bool(first.get("stream")) == stream and first["tools"][0]["name"] == "python"
    server.answered[1:] = []
    came = server.whole(CALLS, first)
    assert past_turn(second) == came.get("content", came.get("output"))
    results = second["messages"][2]["content"] if "messages" in second else second["input"][-2:]
    assert [result.get("tool_use_id") or result["call_id"] for result in results] == [
        "call_0",
        "call_1",
    ]
    assert "42" in json.dumps(results[0])
    usage = result.usage
    assert (usage.prompt_tokens, usage.cached_tokens, usage.reasoning_tokens) == (200, 120, 16)
    assert usage.usd == pytest.approx(2 * (30 * 2 + 60 * 0.5 + 10 * 3 + 20 * 10) / 1e6)


@both
def test_requests_have_only_fields_that_the_sdk_knows(kind):
    from anthropic.types.message_create_params import MessageCreateParamsStreaming
    from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
    from pydantic import TypeAdapter

    _, server = ask(kind, CALLS, DONE, method=AGENT | {"stop": "END"}, stream=True)
    known = (
        MessageCreateParamsStreaming if kind is MessagesServer else ResponseCreateParamsStreaming
    )
    adapter, request = TypeAdapter(known), server.requests[1]
    checked = adapter.validate_python(request)
    assert checked.keys() == request.keys()
    # These lists are checked only as they are read.
    assert len(list(checked["tools"])) == 1
    assert len(list(checked.get("messages") or checked["input"])) >= 3


@both
def test_thinking_goes_back_in_a_conversation_that_autogen_holds(kind):
    code = Turn("```python\nprint(6 * 7)\n```", "Use code.")
    result, server = ask(kind, code, DONE, method="mathchat")
    assert result.answer == "42" and SIGNATURE in json.dumps(past_turn(server.requests[1]))


@both
@streams
def test_a_reply_cut_in_thought_is_truncated_and_is_not_sent_back_alone(kind, stream):
    cut = Turn(thinking="Maybe \\boxed{42}.", end="length")
    result, server = ask(kind, cut, method="mathchat", stream=stream)
    assert (result.status, result.answer) == ("truncated", None)
    assert SIGNATURE not in json.dumps(server.requests[1])


@both
def test_a_reply_ends_at_a_stop_string_and_goes_back_so(kind):
    code = Turn("```python\n1\n```\nEND \\boxed{7}", "Hm.")
    result, server = ask(kind, code, DONE, method="mathchat", stop=["END", "\n\n\n"])
    sent = json.dumps(past_turn(server.requests[1]))
    assert result.answer == "42" and SIGNATURE in sent and "END" not in sent
    assert server.requests[0].get("stop_sequences", ["END"]) == ["END"]


@both
@pytest.mark.parametrize(
    ("fault", "stream"),
    [
        (Turn("\\boxed{1}", end="error"), False),
        (Turn("\\boxed{1}", end="error"), True),
        (Turn("\\boxed{1}", events_sent=-2), True),
        (failure(529, "Overloaded", type="overloaded_error"), False),
        (failure(429, "Slow down.", {"retry-after": "0"}, type="rate_limit_error"), True),
        (Raw(200, {"id": "nothing"}), False),
    ],
)
def test_a_failure_is_tried_again_and_never_scored(kind, fault, stream):
    result, server = ask(kind, fault, DONE, stream=stream)
    assert (result.answer, len(server.requests)) == ("42", 2)
    if isinstance(fault, Turn):
        with pytest.raises(InfrastructureError):
            ask(kind, fault, stream=stream, retries=0)


@both
def test_a_reply_that_failed_costs_its_whole_prompt_with_what_met_the_cache(kind):
    async def work(spec):
        async with spec.open() as model:
            with Try(request).running() as this, pytest.raises(TransientError):
                await model.complete(request)
        return map(spec.usage_of, this.lost)

    request = Request((Message("user", "Say hello."),))
    with kind(one_by_one(Turn("Hello.", end="filter"))) as server:
        (cost,) = asyncio.run(work(build_model(server.model(price=PRICE))))
    assert (cost.prompt_tokens, cost.completion_tokens) == (100, 20)
    assert cost.usd == pytest.approx((30 * 2 + 60 * 0.5 + 10 * 3 + 20 * 10) / 1e6)


@both
@streams
def test_a_problem_that_is_always_filtered_is_refused(kind, stream):
    result, _ = ask(kind, Turn("\\boxed{42}", end="filter"), stream=stream, retries=1)
    assert (result.status, result.answer) == ("refused", None)


@both
def test_a_prompt_that_is_too_long_is_a_context_limit(kind):
    words = "prompt is too long: 210000 tokens > 200000 maximum"
    if kind is ResponsesServer:
        words = "Your input exceeds the context window of this model."
    assert ask(kind, failure(400, words))[0].status == "context_limit"


@both
def test_a_vendors_key_goes_only_where_it_is_named(kind, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "vendor-secret")
    monkeypatch.setenv("MY_KEY", "own-secret")
    ((path, headers),) = ask(kind, DONE)[1].heads
    assert path in ("/v1/messages", "/v1/responses")
    assert not headers.keys() & {"authorization", "x-api-key"}
    heads = str(ask(kind, DONE, api_key_env="MY_KEY")[1].heads)
    assert "own-secret" in heads and "vendor-secret" not in heads
    with pytest.raises(FatalError, match="MY_KEY") as refused:
        ask(kind, failure(401, "invalid x-api-key own-secret"), api_key_env="MY_KEY")
    assert "own-secret" not in str(refused.value)


@both
def test_a_budget_stops_a_run_and_the_resume_sends_the_stored_state(kind, tmp_path):
    with kind(one_by_one(CALLS, Turn("\\boxed{0}"))) as server:
        config = write_config(tmp_path, server, 1, methods=[AGENT], budget={"tokens": 100})
        assert sweep(config).stop.cause == "budget"
        assert sweep(config, "budget.tokens=10000").complete
    assert len(server.requests) == 2 and SIGNATURE in json.dumps(past_turn(server.requests[1]))
    (row,) = exported(tmp_path / "out")
    assert row["correct"] and SIGNATURE not in json.dumps(row)


def test_responses_are_not_stored_and_take_the_chat_name_for_effort():
    extra = {"reasoning_effort": "high", "reasoning": {"summary": "auto"}, "service_tier": "flex"}
    (request,) = ask(ResponsesServer, DONE, extra_body=extra, max_tokens=900)[1].requests
    assert request["reasoning"] == {"effort": "high", "summary": "auto"}
    assert (request["store"], request["max_output_tokens"]) == (False, 900)
    assert request["service_tier"] == "flex" and "reasoning_effort" not in request


def test_the_end_of_each_prompt_is_marked_for_the_cache_unless_that_is_off():
    _, server = ask(MessagesServer, CALLS, DONE, method=AGENT)
    for request in server.requests:
        assert json.dumps(request).count("cache_control") == 1
        assert "cache_control" in request["messages"][-1]["content"][-1]
    assert "cache_control" not in str(ask(MessagesServer, DONE, cache_prompts=False)[1].requests)


def test_the_limit_leaves_room_for_the_budget_of_thinking():
    thinking = {"thinking": {"type": "enabled", "budget_tokens": 20_000}}
    (request,) = ask(MessagesServer, DONE, extra_body=thinking)[1].requests
    assert request["thinking"]["budget_tokens"] == 20_000 < request["max_tokens"]
    method = {"kind": "vanilla", "max_tokens": 2000}
    (request,) = ask(MessagesServer, DONE, method=method, extra_body=thinking)[1].requests
    assert request["thinking"]["budget_tokens"] < request["max_tokens"] == 2000
    with pytest.raises(InputError, match="above 20,000"):
        validate(AnthropicSpec, {"name": "m", "max_tokens": 500, "extra_body": thinking})


def test_the_missing_extra_gives_the_install_command(monkeypatch):
    pytest.importorskip("anthropic.types")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "anthropic", None)
        with pytest.raises(InputError, match=r'pip install "\.\[anthropic\]"'):
            attempt("vanilla", None, model={"provider": "anthropic", "batch": True})
