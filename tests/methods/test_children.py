"""A user's method with several agents: their calls, their turns and their models."""

import asyncio
import itertools
import time

import pytest

from mathchat import (
    Attempt,
    Chat,
    Context,
    InputError,
    Message,
    Method,
    ModelSpec,
    conclude,
    run_method,
)
from mathchat.methods.base import method_from_function
from mathchat.models.spec import build_model
from mathchat.runtime.attempt import Question
from mathchat.runtime.journal import Journal
from mathchat.runtime.resources import Runtime
from support.servers import ChatServer
from support.solving import attempt


def method(function, **options):
    return method_from_function(function).model_validate({"kind": function.__name__, **options})


def numbered():
    numbers = itertools.count(1)
    return lambda _: rf"\boxed{{{next(numbers)}}}"


def turns(result):
    return [(message.speaker, message.role, message.content) for message in result.messages]


async def tell(agent, text):
    agent.say(Message("user", text))
    return await agent.reply()


class Remembering(Journal):
    def __init__(self):
        self.entries = {}

    async def recall(self, slot):
        return self.entries[slot].result if slot in self.entries else None

    async def keep(self, call):
        self.entries.setdefault(call.slot, call)


def run(built, server, journal):
    async def main():
        async with Runtime() as runtime:
            context = Context(runtime, build_model(server.model()), 7, journal=journal)
            return await run_method(built, Question("Q"), context)

    return asyncio.run(main())


@pytest.mark.parametrize("names", [["debater"] * 3, ["a", "a#2", "a"], ["", "", "/"], [0, "0", 0]])
def test_each_child_makes_its_own_call_and_a_resumed_attempt_makes_none(names):
    async def three(question, context):
        replies = [await tell(context.child(name), question.text) for name in names]
        return conclude(replies[-1], question)

    journal = Remembering()
    with ChatServer(numbered()) as server:
        first, again = (run(method(three), server, journal) for _ in range(2))
    assert len({request["seed"] for request in server.requests}) == len(server.requests) == 3
    assert first == again and first.usage.calls == 3
    assert [turn for turn in turns(first) if turn[1] == "assistant"] == [
        (str(name), "assistant", rf"\boxed{{{number}}}") for number, name in enumerate(names, 1)
    ]


def test_parallel_jobs_resume_and_are_listed_in_order_whichever_is_quickest():
    async def job(context, text):
        await context.ask([Message("user", text)])
        return await tell(context.child("checker"), f"check {text}")

    async def parallel(question, context):
        replies = await context.together(job(context, text) for text in ("slow", "quick"))
        return conclude(replies[0], question)

    def respond(request):
        text = request["messages"][-1]["content"]
        time.sleep(0.2 * (text == "slow"))
        return f"re: {text}"

    journal = Remembering()
    with ChatServer(respond) as server:
        first, again = (run(method(parallel), server, journal) for _ in range(2))
    sent = [request["messages"][-1]["content"] for request in server.requests]
    assert sent[2:] == ["check quick", "check slow"]
    assert first == again
    assert [text for _, role, text in turns(first) if role == "user"] == sent[:1:-1]


def test_under_a_cap_jobs_take_turns_and_the_cap_ends_the_attempt():
    async def many(question, context):
        await context.together([tell(context.child("a"), "go") for _ in range(6)])

    result, server = attempt(method(many, token_cap=30), numbered())
    assert (result.status, len(server.requests)) == ("truncated", 2)


def test_what_a_child_asks_outside_its_transcript_is_shown_once():
    async def asking(question, context):
        agent, history = context.child("asker"), [Message("user", "one")]
        (reply,) = await agent.ask(history)
        await agent.ask([*history, reply.message(), Message("user", "two")])
        (reply,) = await context.child("quoted").ask([Message("user", "unseen")])
        context.say(Message("assistant", reply.text, speaker="by hand"))
        await context.aside("hidden").ask([Message("user", "unseen")])
        return conclude(reply, question)

    result, _ = attempt(method(asking), numbered())
    assert turns(result) == [
        ("asker", "user", "one"),
        ("asker", "assistant", r"\boxed{1}"),
        ("asker", "user", "two"),
        ("asker", "assistant", r"\boxed{2}"),
        ("by hand", "assistant", r"\boxed{3}"),
    ]


def test_another_method_runs_on_another_model_and_keeps_the_turns_before_it():
    async def pair(question, context, helper: ModelSpec, inner: Method = "vanilla") -> Attempt:
        await tell(context.child("planner"), "plan")
        await run_method({"kind": "vote", "n": 2}, question, context)
        return await run_method(inner, question, context.child("solver", helper))

    journal = Remembering()
    with ChatServer(numbered()) as main, ChatServer(lambda _: r"\boxed{42}") as other:
        built = method(pair, helper=other.model(name="big", temperature=0.3))
        result = run(built, main, journal)
    assert built.identity()["helper"]["temperature"] == other.requests[0]["temperature"] == 0.3
    assert built.model_dump()["helper"]["base_url"] == other.url
    assert (result.answer, result.usage.calls) == ("42", 4)
    speakers = [speaker for speaker, role, _ in turns(result) if role == "assistant"]
    assert speakers == ["planner", "vote", "solver"]
    assert [slot.role for slot in journal.entries] == ["", "", "", "helper"]


def test_any_option_that_is_made_from_the_model_type_takes_models():
    class Panel(Method):
        one: ModelSpec | None = None
        several: list[ModelSpec] = []
        named: dict[str, ModelSpec] = {}

    served = {"name": "b", "base_url": "http://127.0.0.1:1/v1"}
    panel = Panel.model_validate({"one": "a", "several": [served], "named": {"x": served}})
    assert [name for name, _ in panel.named_parts(ModelSpec)] == ["one", "several.0", "named.x"]
    with pytest.raises(InputError, match="Did you mean 'base_url'"):
        Panel.model_validate({"one": {"name": "a", "base_ur": "x"}})


def test_a_follow_up_whose_tool_has_a_child_gives_only_its_own_turns():
    method = {"kind": "mathchat", "tools": ["support.teams:consult"]}
    replies = iter([r"\boxed{1}", "```consult\nWell?\n```", "Advice.", "That's why."])
    server = ChatServer(lambda _: next(replies))
    with server, Chat(method=method, model=server.model()) as chat:
        chat.ask("What is it?")
        second = chat.ask("Why?")
    said = [(speaker, text) for speaker, role, text in turns(second) if role == "assistant"]
    assert said[1:] == [("adviser", "Advice."), (None, "That's why.")]
