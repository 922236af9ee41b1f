import json
import signal
import threading

import pytest
import yaml

from mathchat.errors import InputError
from mathchat_eval.cli.interactive.choosing import Choice, choose
from support.commands import mathchat, start, wait_until
from support.servers import failure, in_turn


def chosen(*, several=False, **flags):
    unset = dict.fromkeys(("config", "model", "base_url", "api_key_env", "preset"))
    return choose(Choice(**unset | {"methods": (), "settings": ()} | flags), several=several)


def test_turns_then_the_answer_and_the_cost(server):
    price = "model.price={input: 1000, output: 1000}"
    out = mathchat("solve", "6 * 7?", "--base-url", server.url, "--set", price).stdout
    parts = ["Problem: 6 * 7?", "print(k * 7)", "Proxy:\n42", "Answer: 42", "2 calls", "$0.030"]
    places = [out.index(part) for part in parts]
    assert places == sorted(places)


def test_json_from_standard_input_with_control_codes_made_harmless(server):
    reply = "\x1b]0;title\x07\x9b2J[red]\\boxed{\x1b[1m7}"
    server.respond = in_turn(reply)
    arguments = ["solve", "--base-url", server.url, "--method", "few_shot", "--json"]
    done = mathchat(*arguments, stdin="\ufeff七 × 1?\r\n")
    result = json.loads(done.stdout)
    assert result["status"] == "answered"
    assert result["messages"][-1] == {"role": "assistant", "content": reply}
    assert "七 × 1?" in result["messages"][-2]["content"]
    assert (result["usage"]["prompt_tokens"], result["usage"]["completion_tokens"]) == (10, 5)
    assert "[red]" in done.stderr
    assert not set("\x1b\x07\x9b") & set(done.stdout + done.stderr)


def test_failures_have_their_status_and_still_one_json_object(server):
    arguments = ["solve", "--base-url", server.url, "--json", "--set", "model.retries=0"]
    assert "no problem" in json.loads(mathchat(*arguments, status=2).stdout)["error"]
    assert not server.requests
    server.respond = in_turn("```python\nprint(1)\n```", failure(500, "down"))
    result = json.loads(
        mathchat(*arguments, "1?", "--method", "program_synthesis", status=3).stdout
    )
    assert (result["status"], result["answer"], result["usage"]["calls"]) == ("error", None, 1)
    assert [message["role"] for message in result["messages"]][-2:] == ["assistant", "user"]


def test_a_budget_stops_the_calls(server):
    arguments = ["solve", "6 * 7?", "--base-url", server.url, "--set"]
    assert "no price" in mathchat(*arguments, "budget.usd=1", status=2).stderr
    assert "budget of 10 tokens" in mathchat(*arguments, "budget.tokens=10", status=3).stderr
    assert len(server.requests) == 1


def test_ctrl_c_ends_a_call_in_flight(server):
    release = threading.Event()
    server.respond = lambda _: str(release.wait())
    with start("solve", "1?", "--base-url", server.url, "--method", "vanilla") as process:
        wait_until(lambda: server.requests)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=120)
    release.set()
    assert (process.returncode, errors) == (130, "Stopped.\n")


def test_the_default_is_mathchat_on_the_local_model():
    sweep = chosen()
    assert [(model.provider, model.name) for model in sweep.models] == [
        ("local", "HuggingFaceTB/SmolLM2-1.7B-Instruct")
    ]
    assert [method.kind for method in sweep.methods] == ["mathchat"]


def test_a_config_gives_the_model_and_the_method(tmp_path):
    config = tmp_path / "sweep.yaml"
    models = [{"name": "a"}, {"name": "b", "api_key_env": "KEY", "temperature": 0.5}]
    methods = ["vanilla", {"kind": "mathchat", "grid": {"max_turns": [2, 3]}}]
    config.write_text(yaml.safe_dump({"dataset": "sample", "models": models, "methods": methods}))
    sweep = chosen(
        config=str(config),
        model="b",
        preset="vllm",
        methods=["mathchat (max_turns=3)"],
        settings=["method.max_errors=9", "seed=7"],
    )
    (model,), (method,) = sweep.models, sweep.methods
    assert (model.name, model.temperature, model.api_key_env) == ("b", 0.5, None)
    assert model.base_url == "http://127.0.0.1:8000/v1"
    assert (method.max_turns, method.max_errors, sweep.seed) == (3, 9, 7)
    assert len(chosen(config=str(config), several=True).methods) == 3


def test_a_prompt_and_tools_reach_the_method():
    (method,) = chosen(prompt="python", tools=["python, calculator"]).methods
    assert [tool.kind for tool in method.tools] == ["python", "calculator"]
    assert method.prompt.strategy.startswith("Go step by step")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"methods": ["mtcs"]}, "--method: .* 'mcts'"),
        ({"methods": ["vote"], "tools": ["python"]}, "'vanilla' takes no tools"),
        ({"settings": ["samples=2"]}, "method.KEY"),
        ({"settings": ["method.max_turn=1"]}, "'max_turns'"),
        ({"api_key_env": "KEY"}, "A key is for a server"),
    ],
)
def test_bad_flags_are_explained(flags, words):
    with pytest.raises(InputError, match=words):
        chosen(**flags)
