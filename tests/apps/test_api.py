import asyncio
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import mathchat
from support.servers import failure, in_turn
from support.solving import attempt

PROBLEM = "What is 6 times 7?"


def test_every_public_name_is_documented_and_loads():
    page = (Path(__file__).parents[2] / "docs" / "api.md").read_text()
    for name in mathchat.__all__:
        assert getattr(mathchat, name)
        assert re.search(rf"`{name}\b", page), name


def test_solve_sends_what_a_sweep_would(server, script):
    solved = mathchat.solve(PROBLEM, model=server.model(), seed=3)
    swept, other = attempt("mathchat", script, PROBLEM, seed=3)
    assert solved == swept
    assert (solved.answer, solved.usage.calls) == ("42", 2)
    assert server.requests == other.requests


def test_both_forms_work_in_a_running_loop_and_call_back_in_its_thread(server):
    threads = set()

    def review(text):
        threads.add(threading.current_thread())
        return f"{text} or 43"

    async def slow_review(text):
        await asyncio.sleep(0)
        return "44"

    async def cell():
        first = mathchat.solve(PROBLEM, base_url=server.url, review=review)
        second = await mathchat.asolve(PROBLEM, base_url=server.url, review=slow_review)
        return first.answer, second.answer

    assert asyncio.run(cell()) == ("43", "44")
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize(
    "method",
    ["mathchat", "program_synthesis", {"kind": "vote", "method": "mathchat", "n": 2}],
    ids=str,
)
def test_follow_ups_keep_the_conversation_and_the_variables(server, method):
    with mathchat.Chat(method=method, model=server.model()) as chat:
        first = chat.ask(PROBLEM)
        why = chat.ask("Why?")
        shown = chat.ask("Show k")
        assert (why.answer, why.usage.calls) == (None, 1)
        assert shown.answer == "6"
        assert chat.messages == first.messages + why.messages + shown.messages
        assert chat.usage == first.usage + why.usage + shown.usage
        sent = [message["content"] for message in server.requests[-1]["messages"]]
        assert sent == [message.content for message in chat.messages[:-1]]
        assert "same language" in why.messages[0].content


def test_reset_forgets_the_variables(server):
    with mathchat.Chat(model=server.model()) as chat:
        chat.ask(PROBLEM)
        chat.reset()
        assert chat.ask("Show k").answer == "gone"


def test_a_stop_keeps_the_cost_and_leaves_no_open_tool_call(server):
    def stop(text):
        raise KeyboardInterrupt

    method = {"kind": "tool_agent", "tools": ["python"]}
    with mathchat.Chat(method=method, model=server.model()) as chat:
        with pytest.raises(KeyboardInterrupt):
            chat.ask(PROBLEM, review=stop)
        assert chat.usage.calls == 1
        chat.ask("Why?")
    assert not any(message.get("tool_calls") for message in server.requests[-1]["messages"])


def test_a_failed_question_can_be_asked_again(server):
    with mathchat.Chat(method="vanilla", model=server.model(retries=0)) as chat:
        server.respond = lambda _: failure(500, "down")
        with pytest.raises(mathchat.InfrastructureError):
            chat.ask(PROBLEM)
        server.respond = in_turn(r"\boxed{1}")
        assert chat.ask(PROBLEM).answer == "1"
    assert server.requests[0] == server.requests[-1]


@pytest.mark.parametrize(
    ("problem", "settings", "words"),
    [
        (" ", {}, "no problem"),
        ("x" * 100_001, {}, "over the limit"),
        (PROBLEM, {"method": "vanila"}, "Did you mean 'vanilla'"),
        (PROBLEM, {"method": "few_shot"}, "worked examples"),
    ],
    ids=["empty", "long", "method", "examples"],
)
def test_bad_input_costs_nothing(server, problem, settings, words):
    with pytest.raises(mathchat.InputError, match=words):
        mathchat.solve(problem, model=server.model(), **settings)
    assert not server.requests


def test_importing_is_lazy_and_a_chat_left_open_ends_quietly(server):
    program = (
        "import sys, mathchat\n"
        "assert not {'pydantic', 'sympy', 'openai'} & set(sys.modules)\n"
        f"chat = mathchat.Chat(method='pot', base_url={server.url!r})\n"
        "print(chat.ask('6 * 7').answer)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("42\n", "")
