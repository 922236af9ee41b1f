"""Streams: their forms, the timeout on progress, and the cost of those that come to nothing."""

import asyncio
import json
import random
import time
from itertools import pairwise

import pytest

from mathchat.errors import InfrastructureError
from mathchat.models import Message, ToolCall, ToolSchema
from mathchat.models.served import transport
from support.calls import HELLO, ask, first, with_context
from support.servers import ChatServer, Raw, choice, failure
from support.streams import (
    DONE,
    DROP,
    HANG,
    StreamingServer,
    as_events,
    delta,
    response,
    script,
    usage,
)

END = (delta("stop"), {"choices": [], "usage": usage(20, 5)}, DONE)


def played(*steps, **settings):
    with StreamingServer(lambda _: script(*steps)) as server:
        (reply,), context = ask(server.model(**{"retries": 0} | settings))
    return reply, context.usage


@pytest.mark.parametrize(
    ("settings", "streams"),
    [
        ({}, [True] * 4),
        ({"max_tokens": 50}, [True, False, False, True]),
        ({"max_tokens": 50, "stream": True}, [True] * 4),
        ({"stream": False}, [False] * 4),
    ],
)
def test_a_stream_is_asked_for_unless_the_server_has_shown_itself_quick(settings, streams):
    def respond(_):
        is_slow = len(server.requests) == 3
        time.sleep(0.15 * is_slow)
        return response(choice("hello"), counts=(20, 1 if is_slow else 50))

    async def work(context):
        return [(await context.ask(HELLO))[0].text for _ in range(4)]

    with ChatServer(respond) as server:
        assert with_context(server.model(**settings), work)[0] == ["hello"] * 4
    assert [request.get("stream", False) for request in server.requests] == streams


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        ("stream", failure(400, "You must be verified to stream this model.", param="stream")),
        ("stream_options", Raw(422, {"detail": [{"loc": ["stream_options"], "msg": "Extra"}]})),
    ],
)
def test_what_a_server_refuses_of_streaming_is_done_without(name, refusal):
    with StreamingServer(lambda request: refusal if name in request else "hello") as server:
        _, context = ask(server.model(), calls=4)
    assert context.usage.calls == 4 and not context.journal.notes


@pytest.mark.parametrize("seed", range(6))
def test_a_stream_reads_as_the_plain_reply_however_its_bytes_are_split(seed):
    rng = random.Random(seed)
    calls = [
        {"id": f"c{n}", "function": {"name": "f", "arguments": json.dumps({"x": n})}}
        for n in (1, 2)
    ]
    turn = choice("π ≈ 3 \N{GRINNING FACE}\u2028\n\ndata: x", "tool_calls", tool_calls=calls)
    turn["message"]["reasoning_content"] = "Hm…"
    details = {"completion_tokens_details": {"reasoning_tokens": 7}}
    counts = usage(20, 30, prompt_tokens_details={"cached_tokens": 4}, **details)
    body = {"choices": [turn, choice("Two", "length")], "usage": counts}
    end, space = rng.choice(["\n", "\r\n"]), rng.choice(["", " "])
    lines = [
        json.dumps(event, ensure_ascii=False, indent=seed % 2 or None) for event in as_events(body)
    ]
    events = ["".join(f"data:{space}{part}{end}" for part in line.split("\n")) for line in lines]
    raw = f": keep-alive{end}{end}event: chunk{end}{end.join(events)}{end}".encode() + DONE
    cuts = sorted({0, len(raw), *rng.choices(range(len(raw)), k=40)})
    steps = [step for a, b in pairwise(cuts) for step in (raw[a:b], 0.001)]
    with StreamingServer(first(script(*steps), Raw(200, body))) as server:
        (streamed, one), (plain, other) = (
            ask(server.model(stream=way), n=2) for way in (True, False)
        )
    assert streamed == plain and len(plain[0].tool_calls) == 2 and plain[1].cut
    assert one.usage == other.usage
    assert (one.usage.reasoning_tokens, one.usage.cached_tokens) == (7, 4)


def test_a_character_split_between_events_is_joined():
    assert played(delta(content="\ud83d"), delta(content="\ude00"), *END)[0].text == "\U0001f600"


def test_tool_calls_that_share_an_index_stay_apart():
    pieces = [{"index": 0, "function": {"name": "f", "arguments": f'{{"x": {n}}}'}} for n in (1, 2)]
    reply, _ = played(*(delta(tool_calls=[piece]) for piece in pieces), *END)
    assert reply.tool_calls == tuple(
        ToolCall(f"call_{n}", "f", f'{{"x": {n + 1}}}') for n in (0, 1)
    )


@pytest.mark.parametrize(
    "ending",
    [
        (),
        (DONE,),
        (DROP,),
        (b'data: {"choi',),
        (b"data: {broken\n\n", *END),
        (b'error: {"message": "lost"}\n\n', *END),
        (delta("stop"), {"error": {"message": "lost"}}),
        (delta("error"), *END),
    ],
)
def test_a_stream_that_ends_badly_is_no_reply_but_is_paid_for(ending):
    with StreamingServer(first(script(delta(content="word " * 400), 0.05, *ending))) as server:
        (reply,), context = ask(server.model())
    assert (reply.text, context.usage.calls, context.lost.lost_calls) == ("hello", 1, 1)
    assert context.lost.completion_tokens == 500


@pytest.mark.parametrize("ending", [(), (0.05, DROP), (HANG,), (DONE, HANG)])
def test_a_reply_that_finished_is_kept_though_the_rest_of_its_stream_is_missing(ending):
    reply, used = played(delta(content="hello"), delta("stop"), *ending, timeout=1)
    assert (reply.text, used.estimated_calls) == ("hello", 1)


@pytest.mark.parametrize(
    "piece",
    [
        {"content": "a"},
        {"reasoning_content": "a"},
        {"tool_calls": [{"id": "a", "function": {"name": "f", "arguments": "a"}}]},
    ],
)
def test_a_reply_that_makes_progress_outlasts_the_timeout(piece):
    reply, _ = played(*[delta(**piece), 0.05] * 30, *END, timeout=1)
    assert "a" * 30 in repr(reply)


def test_a_long_stream_is_read_in_batches_and_whole(monkeypatch):
    pauses, pile_up = [], transport._let_pile_up
    monkeypatch.setattr(
        transport, "_let_pile_up", lambda *given: pauses.append(1) or pile_up(*given)
    )
    steps = [step for n in range(300) for step in (delta(content=f"{n} "), 0.003)]
    assert played(*steps, *END)[0].text.split() == [str(n) for n in range(300)]
    assert 0 < len(pauses) < 100


@pytest.mark.parametrize("filler", [b"\n", b": keep-alive\n\n", delta(), delta(content="")])
def test_a_trickle_of_nothing_is_no_progress(filler):
    with pytest.raises(InfrastructureError, match=r"no (reply|progress) in 0\.3 s"):
        played(*[filler, 0.02] * 500, delta(content="late"), *END, timeout=0.3)


def test_a_reply_that_timed_out_is_paid_for_only_twice():
    async def work(context):
        with pytest.raises(InfrastructureError, match="Gave up after 2 tries"):
            await context.ask(HELLO)

    with StreamingServer(lambda _: script(HANG)) as server:
        _, context = with_context(server.model(timeout=0.5, max_tokens=2), work)
    assert (context.lost.lost_calls, context.lost.completion_tokens) == (2, 4)


def test_an_aborted_call_is_counted():
    async def work(context):
        call = asyncio.create_task(context.ask(HELLO))
        while not server.requests:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.3)
        call.cancel()
        await asyncio.wait([call])

    with StreamingServer(lambda _: script(delta(content="word " * 400), HANG)) as server:
        lost = with_context(server.model(price={"input": 0, "output": 1e6}), work)[1].lost
    assert (lost.lost_calls, lost.completion_tokens, lost.usd) == (1, 500, 500)


@pytest.mark.parametrize(
    ("reported", "expected"),
    [
        ((2000, 1000), (2000, 1000, 0)),
        ((9000, 50_000), (9000, 50_000, 0)),
        ((2000, 3), (2000, 1000, 1)),
        ((2000, 0), (2000, 1000, 1)),
        ((1, 1000), (2000, 1000, 1)),
        (None, (2000, 1000, 1)),
    ],
)
def test_a_count_far_below_the_text_is_estimated_and_a_higher_one_believed(
    reported, expected, stream
):
    with StreamingServer(lambda _: response(choice("word " * 800), counts=reported)) as server:
        used = ask(server.model(stream=stream), messages=[Message("user", "word " * 1600)])[1].usage
    assert (used.prompt_tokens, used.completion_tokens, used.estimated_calls) == expected


@pytest.mark.parametrize("seed", range(3))
def test_no_malformed_response_escapes_as_a_bug(seed, stream):
    rng = random.Random(seed)

    def spoilt(data):
        if rng.random() < 0.12:
            return rng.choice([None, 7, -1.5, "text", [], [3], {}, {"a": None}, True])
        if isinstance(data, dict):
            return {key: spoilt(value) for key, value in data.items()}
        return [spoilt(item) for item in data] if isinstance(data, list) else data

    call = {"id": "c", "function": {"name": "f", "arguments": "{}"}}
    body = response(choice("hello", reasoning="hm", tool_calls=[call]), model="m").body

    def respond(_):
        if not stream:
            return Raw(200, spoilt(body) or {})
        return script(
            *(f"data: {json.dumps(spoilt(event))}\n\n".encode() for event in as_events(body))
        )

    async def work(context):
        for _ in range(60):
            try:
                (reply,) = await context.ask(HELLO)
            except InfrastructureError:
                continue
            assert isinstance(reply.text, str) and isinstance(reply.reasoning, str | None)

    with StreamingServer(respond) as server:
        assert with_context(server.model(retries=0), work)[1].usage.calls


def test_a_signed_thought_that_streams_in_pieces_goes_back_whole():
    thought = {"type": "reasoning.text", "index": 0}
    sealed = {"type": "reasoning.encrypted", "index": 1, "data": "abc"}
    pieces = [{"text": "One, "}, {"text": "two."}, {"text": None, "signature": "sig"}]
    steps = [delta(reasoning_details=[thought | piece]) for piece in pieces]
    steps += [delta(reasoning_details=[sealed]), delta(content="Hello.")]

    async def twice(context):
        tools = [ToolSchema("wave", "Waves.", {"type": "object", "properties": {}})]
        (reply,) = await context.ask(HELLO, tools=tools)
        await context.ask([*HELLO, reply.message(), *HELLO], tools=tools)

    with StreamingServer(lambda _: script(*steps, *END)) as server:
        with_context(server.model(stream=True), twice)
    whole = thought | {"text": "One, two.", "signature": "sig"}
    assert server.requests[-1]["messages"][1]["reasoning_details"] == [whole, sealed]
