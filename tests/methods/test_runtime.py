"""One runtime for several questions in turn, as a page has."""

import asyncio

from mathchat import Context, Question, run_method
from mathchat.methods.registry import METHODS
from mathchat.models.spec import build_model
from mathchat.runtime.resources import Runtime
from support.servers import ChatServer, failure


def test_a_refused_temperature_is_left_out_whatever_was_checked_before():
    def respond(request):
        if "temperature" in request:
            return failure(400, "Unsupported parameter: 'temperature'.", param="temperature")
        return r"\boxed{42}"

    async def answers(server):
        method = METHODS.build("vanilla")
        async with Runtime() as runtime:
            for temperature in (0.2, 0.7):
                model = build_model(server.model(temperature=temperature))
                await runtime.check(model, method)
                attempt = await run_method(method, Question("Q"), Context(runtime, model))
                assert attempt.answer == "42"

    with ChatServer(respond) as server:
        asyncio.run(answers(server))
    assert len(server.answered) == 2
