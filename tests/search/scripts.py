"""A model and a journal in this process, so that tests can set the order of replies."""

import asyncio
import contextlib
import itertools
import random
from collections.abc import Callable

from pydantic import Field

from mathchat.methods import run_method
from mathchat.methods.registry import METHODS
from mathchat.models.spec import ModelSpec
from mathchat.models.types import Completion, Reply
from mathchat.runtime.attempt import Question
from mathchat.runtime.context import Context
from mathchat.runtime.journal import Journal
from mathchat.runtime.resources import Runtime
from support.sandbox import warm_sandbox


def code(source):
    return f"```python\n{source}\n```"


def box(answer):
    return rf"So it is \boxed{{{answer}}}."


def steps_in(request):
    return [message.content for message in request.messages if message.role == "assistant"]


def last_output(request):
    return request.messages[-1].content.split("\n")[1]


def by_depth(*levels):
    """At each depth these candidates, in order. The last level goes on for ever."""

    def respond(request):
        level = levels[min(len(steps_in(request)), len(levels) - 1)]
        return level(request) if callable(level) else level

    return respond


def in_order(*replies):
    """One reply a call."""
    queue = iter(replies)
    return lambda request: next(queue)


def box_the_output(request):
    return box(last_output(request))


def noisy(request):
    """Two steps that depend only on the request's seed, then the box."""
    chance = random.Random(request.seed)
    if len(steps_in(request)) == 2:
        return box_the_output(request)
    start = "x" if steps_in(request) else "0"
    return [code(f"x = {start} + {chance.randrange(3)}\nprint(x)") for _ in range(request.n)]


class Scripted(ModelSpec):
    """`respond(request)` gives a text or a `Reply`, or a list of them, used in a circle."""

    provider: str = "scripted"
    name: str = "scripted"
    thinks: bool | None = False
    respond: Callable = Field(exclude=True)
    requests: list = Field(default_factory=list, exclude=True)
    jitter: random.Random | None = Field(default=None, exclude=True)

    model_config = {"arbitrary_types_allowed": True}

    def open(self):
        return contextlib.nullcontext(self)

    async def complete(self, request):
        self.requests.append(request)
        given = self.respond(request)
        if self.jitter:
            await asyncio.sleep(self.jitter.random() / 100)
        texts = itertools.cycle(given if isinstance(given, list) else [given])
        replies = [
            Reply(t) if isinstance(t, str) else t for t in itertools.islice(texts, request.n)
        ]
        # Each raised dot stands for one more token, so that a test can make a reply long.
        extra = sum(reply.text.count("·") for reply in replies)
        return Completion(tuple(replies), 10, 5 * request.n + extra)


class Notebook(Journal):
    """A journal in memory."""

    def __init__(self, entries=()):
        self.entries = dict(entries)

    async def recall(self, slot):
        return self.entries.get(slot)

    async def keep(self, call):
        self.entries[call.slot] = call.result


def solve(method, respond, problem="What is 6 times 7?", *, subject="", jitter=None, **context):
    """The attempt, and the requests that reached the model."""
    model = Scripted(respond=respond, jitter=None if jitter is None else random.Random(jitter))

    async def run():
        async with Runtime(sandbox=warm_sandbox()) as runtime:
            built = METHODS.build(method)
            question = Question(problem, subject)
            return await run_method(built, question, Context(runtime, model, **context))

    return asyncio.run(run()), model.requests
