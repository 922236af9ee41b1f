"""No server can make a reply go on for ever."""

import asyncio
import itertools

import pytest

from mathchat.errors import InfrastructureError
from mathchat.models import Request
from mathchat.models.progress import Try
from mathchat.models.served import receiver, transport
from mathchat.models.spec import build_model
from support.calls import HELLO, ask, with_context
from support.streams import HANG, Script, StreamingServer, delta, script

CALL = {"index": 0, "id": "a", "function": {"name": "f", "arguments": "word "}}
BLOCK = {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
ENDLESS = {
    "text": ({}, [], delta(content="word ")),
    "spaces": ({}, [], delta(content=" ")),
    "thinking": ({}, [], delta(reasoning_content="word ")),
    "a tool call": ({}, [], delta(tool_calls=[CALL])),
    "completions": ({"api": "completions"}, [], {"choices": [{"text": "word "}]}),
    "responses": ({"api": "responses"}, [], {"type": "response.output_text.delta", "delta": "so "}),
    "messages": (
        {"provider": "anthropic"},
        [BLOCK],
        {"type": "content_block_delta", "index": 0, "delta": {"text": "word "}},
    ),
}


def endless(start, *steps):
    return StreamingServer(lambda _: Script(200, itertools.chain(start, itertools.cycle(steps))))


@pytest.mark.parametrize(("settings", "start", "event"), ENDLESS.values(), ids=ENDLESS)
def test_a_stream_that_ignores_max_tokens_is_a_cut_reply(settings, start, event):
    with endless(start, event) as server:
        (reply,), context = ask(server.model(max_tokens=100, **settings))
    assert reply.cut and len(server.requests) == 1
    assert 100 < context.usage.completion_tokens < 2000 and context.usage.estimated_calls
    assert "far past max_tokens" in context.journal.notes.pop()


def test_a_reply_with_no_limit_has_the_stated_one():
    with endless([], delta(content="word " * 1000)) as server:
        (reply,), context = ask(server.model())
    assert reply.cut and 1 < context.usage.completion_tokens / receiver.MOST_TOKENS < 2.1


@pytest.mark.parametrize(
    ("start", "filler"),
    [
        ([], b"\n"),
        ([delta(content="a")], b"\n"),
        ([], b": keep-alive\n\n"),
        ([], b'data: {"choices": [{"delta": {"content": ""}}]}\n\n'),
        ([b'data: {"choices": [{"delta": {"content": "'], b"word "),
        ([b'{"choices": [{"message": {"content": "'], b"word "),
        ([b"data: {\n"], b"data: 1,\n"),
    ],
)
def test_a_flood_of_nothing_is_broken_off_and_counted(start, filler, monkeypatch):
    async def work(context):
        with pytest.raises(InfrastructureError, match=r"past the limit of.*after 2 tries"):
            await context.ask(HELLO)

    monkeypatch.setattr(transport, "LARGEST_MESSAGE", 50_000)
    with endless(start, filler * 1000) as server:
        _, context = with_context(server.model(max_tokens=10), work)
    assert context.lost.lost_calls == 2 and context.lost.completion_tokens


def test_a_trickle_is_bounded_in_time():
    server = endless([], delta(content="a"), 0.01)
    with server, pytest.raises(InfrastructureError, match=r"no end in 3\.6 s"):
        ask(server.model(timeout=0.3, retries=0))


def test_tokens_are_counted_as_they_come():
    async def watch():
        request = Request(tuple(HELLO), n=2)
        async with build_model(server.model()).open() as model, asyncio.timeout(20):
            with Try(request).running() as this:
                call = asyncio.create_task(model.complete(request))
            while this.tokens < 50:
                await asyncio.sleep(0.01)
            call.cancel()
            await asyncio.wait([call])
            return this.tokens

    pieces = [delta(index=number % 2, content="so") for number in range(50)]
    with StreamingServer(lambda _: script(*pieces, HANG)) as server:
        assert asyncio.run(watch()) == 50
