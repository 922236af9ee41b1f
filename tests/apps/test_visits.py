import asyncio

import pytest

from mathchat.errors import InputError
from mathchat.methods.registry import METHODS
from mathchat.models.spec import build_model
from mathchat.runtime.resources import Runtime
from mathchat.tools import tool_list
from mathchat_eval.ui.menu import Menu, Order
from mathchat_eval.ui.visits import Visits

ORDER = {"model": "scripted", "method": "mathchat", "prompt": None, "tools": ["python"]}


def menu_for(server, **extras):
    methods = [METHODS.build(name) for name in ("mathchat", "vanilla")]
    return Menu([build_model(server.model())], methods, 0, lambda *_: (), **extras)


@pytest.mark.parametrize(
    "change",
    [
        {"model": "other"},
        {"method": "os:getcwd"},
        {"method": "pot"},
        {"prompt": "prompts/python.yaml"},
        {"tools": ["wolfram"]},
    ],
    ids=str,
)
def test_only_what_was_configured_can_be_chosen(server, change):
    with pytest.raises(InputError, match="not on offer"):
        menu_for(server).solver(Order(**ORDER | change))


def test_the_operator_adds_prompts_and_tools(server, tmp_path):
    path = tmp_path / "terse.yaml"
    path.write_text("strategy: Be terse.")
    menu = menu_for(server, prompts=[str(path)], tools=tool_list("calculator"))
    assert list(menu.prompts["mathchat"]) == ["mathchat", "coached", "python", "terse.yaml"]
    assert list(menu.prompts["vanilla"]) == ["vanilla"]
    method = menu.solver(Order(**ORDER | {"prompt": "terse.yaml", "tools": ["calculator"]})).method
    assert (method.prompt.strategy, method.tools[0].kind) == ("Be terse.", "calculator")
    path.write_text("stratgy: Be terse.")
    with pytest.raises(InputError, match="Did you mean 'strategy'"):
        menu_for(server, prompts=[str(path)])


def test_leaving_frees_the_sandbox_and_the_conversation(server):
    async def until(visit, condition):
        while not condition():
            visit.changed.clear()
            await asyncio.wait_for(visit.changed.wait(), 120)

    async def run():
        async with Runtime() as runtime:
            visits = Visits(runtime)
            visit = visits.of("one")
            visit.pausing = True
            visit.begin("6 * 7?", [menu_for(server).solver(Order(**ORDER))], "", False)
            await until(visit, lambda: visit.panes[0].proposal)
            assert runtime.sandbox.live_workers == 1
            with pytest.raises(InputError, match="still being answered"):
                visit.follow_up("Why?")
            visits.leave("one")
            await until(visit, lambda: not visit.busy)
            assert runtime.sandbox.live_workers == 0
            assert visits.of("one").panes == []

    asyncio.run(run())
    assert len(server.requests) == 1


def test_no_call_is_made_while_the_page_is_away(server):
    async def run():
        async with Runtime() as runtime:
            visits = Visits(runtime)
            with visits.attending("tab"):
                visit = visits.of("tab")
                order = Order(**ORDER | {"method": "vanilla", "tools": []})
                visit.begin("6 * 7?", [menu_for(server).solver(order)], "", False)
            while not visit.panes[0].exchanges[0].calls:
                await asyncio.sleep(0.05)
            await asyncio.sleep(0.5)
            assert visit.busy and not server.requests
            with visits.attending("tab"):
                while visit.busy:
                    await asyncio.sleep(0.05)
            assert visit.panes[0].exchanges[0].attempt.answer == "42"
            visits.close()

    asyncio.run(asyncio.wait_for(run(), 120))
