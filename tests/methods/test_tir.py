"""Tool-integrated reasoning: code and output within one turn."""

import asyncio
import json
import random
import re

import pytest

from mathchat import InputError, Question
from mathchat.methods import run_method
from mathchat.methods.registry import METHODS
from mathchat.models.spec import build_model
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime
from support.apis import CompletionsServer, MessagesServer, Turn, one_by_one
from support.commands import write_config
from support.sandbox import warm_sandbox
from support.servers import ChatServer, choice
from support.solving import attempt
from support.sweeps import exported, sweep

FIRST = "Let me see.\n```python\nx = 6\nprint(x)\n```"
SECOND = "```python\nx * 7\n```"
DONE = "So it is \\boxed{42}."
SO_FAR = f"{FIRST}\n```output\n6\n```\n"
OUTPUT = re.compile(r"```output\n(.*?)\n```\n", re.DOTALL)


def tir(*turns, **options):
    return attempt({"kind": "tir", **options}, one_by_one(*turns), server=CompletionsServer)


def test_each_output_is_added_and_the_same_turn_goes_on():
    result, server = tir(f"{FIRST}\n```output\n999\n```\n\\boxed{{999}}", SECOND, DONE)
    opening = server.requests[0]["prompt"]
    whole = f"{SO_FAR}{SECOND}\n```output\n42\n```\n"
    assert [sent["prompt"] for sent in server.requests] == [
        opening,
        opening + SO_FAR,
        opening + whole,
    ]
    assert all(request["stop"] == ["```output"] for request in server.requests)
    assert (result.status, result.answer, result.queries) == ("answered", "42", 2)
    assert [(turn.role, turn.content) for turn in result.messages[1:]] == [
        ("assistant", whole + DONE)
    ]


@pytest.mark.parametrize(
    "written",
    [
        f"{FIRST}\nThis prints 7, so \\boxed{{7}}.",
        f"{FIRST}\nThis prints:\n```python\nx is 7\n```\nSo \\boxed{{7}}.",
        FIRST.removesuffix("\n```"),
        FIRST.removesuffix("```") + "```output\n7",
    ],
)
def test_a_guess_at_the_output_is_dropped_and_an_open_block_is_closed(written):
    result, server = tir(written, DONE)
    assert result.answer == "42" and server.requests[1]["prompt"].endswith(SO_FAR)


def test_the_marks_are_options():
    marks = {"code_start": "<code>", "code_end": "</code>"}
    marks |= {"output_start": "<out>", "output_end": "</out>"}
    result, server = tir("<code>print(6)</code><out>7", DONE, **marks)
    assert "<code>" in server.requests[0]["prompt"] and server.requests[0]["stop"] == ["<out>"]
    assert server.requests[1]["prompt"].endswith("<code>print(6)</code>\n<out>\n6\n</out>\n")
    assert result.answer == "42"


def test_a_model_that_wants_more_calls_than_allowed_has_no_answer():
    result, server = tir("\\boxed{6}\n" + FIRST, max_calls=2)
    assert (result.status, result.answer) == ("max_turns", None)
    assert (result.queries, len(server.requests)) == (2, 3)


def test_a_block_that_was_cut_off_is_not_run():
    result, _ = tir(Turn("```python\nprint(6", end="length"))
    assert (result.status, result.queries) == ("truncated", 0)


def test_errors_long_outputs_and_silence_are_shown():
    blocks = [f"```python\n{code}\n```" for code in ("1 / 0", "'x' * 999", "x = 1")]
    result, _ = tir(*blocks, DONE, max_output_chars=300)
    error, long, silent = OUTPUT.findall(result.messages[-1].content)
    assert "ZeroDivisionError" in error and "too long" in long and "printed nothing" in silent
    assert result.failed_queries == 1


def test_a_box_that_code_prints_is_no_answer():
    result, _ = tir("```python\nprint(r'\\boxed{5}')\n```", "I give up.")
    assert (result.status, result.answer) == ("no_answer", None)


def test_in_a_thought_only_the_block_that_the_model_stops_at_is_run():
    thought = f"[THINK]{SECOND} no. {FIRST}"
    result, server = tir(thought, f"{SECOND} Maybe \\boxed{{1}}[/THINK]{DONE}")
    assert server.requests[1]["prompt"].endswith(f"{thought}\n```output\n6\n```\n")
    assert (result.answer, OUTPUT.findall(result.messages[-1].reasoning)) == ("42", ["6"])
    result, _ = tir(f"<think>{FIRST}", Turn("Maybe \\boxed{42}", end="length"))
    assert (result.status, result.answer) == ("truncated", None)


def behind_a_parser(request):
    """Runs code in its thought, and once more after it."""
    begun = request["messages"][-1]["content"]
    if "Counting on" in begun:
        return " 11"
    if "```output\n42" in begun:
        return choice(None, reasoning_content=DONE)  # The parser has seen no closing mark.
    if begun.endswith(SO_FAR):
        return choice(SECOND, reasoning_content="Now the rest.")
    return choice(None, reasoning_content=FIRST)


def test_code_in_a_thought_that_the_server_keeps_apart_is_run():
    result, server = attempt("tir", behind_a_parser, model={"preset": "vllm"})
    assert (result.status, result.answer, result.queries) == ("answered", "42", 2)
    last = server.requests[-1]["messages"][-1]["content"]
    assert re.fullmatch(rf"<think>\s*{re.escape(SO_FAR)}Now the rest.\s*</think>.*", last, re.S)


@pytest.mark.parametrize(
    ("model", "fields", "marks"),
    [
        ({"preset": "vllm"}, {"continue_final_message": True, "add_generation_prompt": False}, {}),
        ({"preset": "llama_cpp"}, {}, {}),
        ({"continue_with": "prefix"}, {}, {"prefix": True}),
    ],
)
@pytest.mark.parametrize("echo", ["", SO_FAR])
def test_a_chat_server_goes_on_with_the_turn(model, fields, marks, echo):
    result, server = attempt("tir", one_by_one(FIRST, echo + DONE), model=model)
    first, second = server.requests
    assert second["messages"][-1] == {"role": "assistant", "content": SO_FAR, **marks}
    assert second.items() >= fields.items() and not first.keys() & fields.keys()
    assert result.messages[-1].content == SO_FAR + DONE


def test_a_prefill_for_anthropic_has_no_white_space_at_its_end():
    model = {"continue_with": "prefill"}
    result, server = attempt("tir", one_by_one(FIRST, DONE), model=model, server=MessagesServer)
    assert server.requests[1]["messages"][-1]["content"][0]["text"] == SO_FAR.rstrip()
    assert result.answer == "42"


@pytest.mark.parametrize("model", [{}, {"api": "responses"}, {"provider": "anthropic"}])
def test_a_server_that_can_do_neither_is_refused_before_any_call(tmp_path, model):
    with ChatServer(None) as server:
        methods = ["vanilla", {"kind": "vote", "method": "tir"}]
        config = write_config(tmp_path, server, models=[server.model(**model)], methods=methods)
        with pytest.raises(InputError, match=r"go on with its own turn.*continue_with"):
            sweep(config)
    assert not server.requests and not (tmp_path / "out").exists()


def test_a_resume_goes_on_within_the_turn(tmp_path):
    with CompletionsServer(one_by_one(FIRST, SECOND, "\\boxed{0}")) as server:
        config = write_config(tmp_path, server, 1, methods=["tir"], budget={"tokens": 200})
        assert not sweep(config).complete and sweep(config, "budget.tokens=10000").complete
    assert len(server.requests) == 3 and exported(tmp_path / "out")[0]["correct"]


async def replayed(row, runtime, servers):
    """The outputs that `tir` and `mathchat` show the model, and their answers."""
    question, found = Question(row["problem"]), []
    for name, server in zip(("tir", "mathchat"), servers, strict=True):
        options = {"nudge_repeats": False} if name == "mathchat" else {}
        context = Context(runtime, build_model(server.model()))
        result = await run_method(METHODS.build({"kind": name, **options}), question, context)
        outputs = [turn.content for turn in result.messages[1:] if turn.role == "user"]
        found.append((outputs or OUTPUT.findall(result.messages[-1].content), result.answer))
    return found


def replay(rows):
    """Each row with what `replayed` gives for it."""

    def turns(text):
        return max(
            (row for row in rows if row["problem"].strip() in text),
            key=lambda row: len(row["problem"]),
        )["turns"]

    def complete(request):
        _, _, after_instructions = request["prompt"].partition("Problem: ")
        return turns(request["prompt"])[len(OUTPUT.findall(after_instructions))]["reply"]

    def chat(request):
        spoken = sum(message["role"] == "assistant" for message in request["messages"])
        recorded = turns(request["messages"][0]["content"])
        return recorded[min(spoken, len(recorded) - 1)]["reply"]

    async def run(*servers):
        async with Runtime(sandbox=warm_sandbox()) as runtime:
            return [(row, *await replayed(row, runtime, servers)) for row in rows]

    with CompletionsServer(complete) as completions, ChatServer(chat) as conversations:
        return asyncio.run(run(completions, conversations))


def test_the_recorded_conversations_give_the_same_outputs_as_in_mathchat(shared):
    lines = (shared / "data/recorded/conversations.jsonl").read_text().split("\n")
    rows = [json.loads(line) for line in random.Random(0).sample([*filter(None, lines)], 25)]
    results = replay(rows)
    assert [row["unique_id"] for row, ours, theirs in results if ours != theirs] == []
    assert sum(len(outputs) for _, (outputs, _), _ in results) > 40
