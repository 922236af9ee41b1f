"""Going on with a thought, and refusing a server that only seems to."""

import asyncio
import json
import re
import threading

import pytest

from mathchat.errors import FatalError
from mathchat.models import Message, Request, ToolSchema
from mathchat.models.spec import build_model
from support.apis import CompletionsServer, MessagesServer, Turn
from support.servers import Raw, choice, failure
from support.streams import StreamingServer, response, usage
from support.tiny_models import complete

QUESTION = Message("user", "What is six times seven?")
THOUGHT = "Six sevens are seven sixes, so I add." * 6
ADD = ToolSchema("add", "Adds.", {"type": "object"})
TEMPLATE = "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}[assistant]{{ start }}"


def going_on(*, in_thought, said="", **options):
    turn = Message("assistant", said, reasoning=THOUGHT)
    return Request((QUESTION, turn), continues=True, in_thought=in_thought, **options)


def counting(reply, keep=lambda text: text):
    """Counts the prompt as a template that keeps `keep(text)` of each turn would."""

    def respond(request):
        turns = (
            turn.get("reasoning_content", "") + turn["content"] for turn in request["messages"]
        )
        made = reply(request["messages"][-1]["content"])
        return response(made, counts=(30 + len("".join(map(keep, turns))) // 4, 9))

    return StreamingServer(respond)


def ask(server, request, **settings):
    (completion,) = complete(build_model(server.model(**settings)), request)
    return completion.replies[0]


def answering(after_open):
    return lambda last: choice("42") if "</think>" in last else after_open


@pytest.mark.parametrize("preset", [{}, {"preset": "vllm"}, {"preset": "sglang"}])
@pytest.mark.parametrize(
    ("sent", "thought", "text"),
    [
        (choice("42", reasoning_content=" Done."), " Done.", "42"),
        (choice(" Done.</think>42"), " Done.", "42"),
        (choice(None, "length", reasoning=" More "), " More ", ""),
        (choice(" Maybe \\boxed{1}", "length"), " Maybe \\boxed{1}", ""),
        (choice("42", reasoning_content=""), None, "42"),
    ],
)
def test_an_open_thought_goes_on_however_the_server_sends_it(preset, sent, thought, text):
    with counting(answering(sent)) as server:
        reply = ask(server, going_on(in_thought=True), **preset)
    body = server.requests[0]
    assert (reply.reasoning, reply.text) == (thought, text)
    assert body["messages"][-1] == {"role": "assistant", "content": f"<think>\n{THOUGHT}"}
    assert body["continue_final_message"] and not body["add_generation_prompt"]


@pytest.mark.parametrize("sent", [choice("42"), choice(None, reasoning="42")])
def test_what_follows_a_closed_thought_is_the_answer(sent, stream):
    with counting(lambda _: sent) as server:
        reply = ask(server, going_on(in_thought=False, said="So: "), stream=stream)
    assert (reply.reasoning, reply.text) == (None, "42")
    assert server.requests[0]["messages"][-1]["content"] == f"<think>\n{THOUGHT}\n</think>\n\nSo: "


def test_a_thought_goes_back_between_the_marks_that_the_model_wrote():
    with counting(lambda last: choice("42" if "[/THINK]" in last else "[THINK]Six")) as server:

        async def both():
            async with build_model(server.model()).open() as model:
                await model.complete(Request((QUESTION,)))
                await model.complete(going_on(in_thought=False))

        asyncio.run(both())
    assert server.requests[1]["messages"][-1]["content"] == f"[THINK]{THOUGHT}[/THINK]"


@pytest.mark.parametrize("in_thought", [True, False])
@pytest.mark.parametrize(
    "fresh",
    [
        choice("41", reasoning_content="Okay, the user asks."),
        choice("<think>Okay, the user asks.</think>41"),
        choice("Okay, the user asks", "length"),
    ],
)
def test_a_server_that_starts_a_new_turn_is_refused(in_thought, fresh):
    with counting(lambda _: fresh) as server, pytest.raises(FatalError) as raised:
        ask(server, going_on(in_thought=in_thought))
    assert re.search("starts a new turn.*api: completions", str(raised.value))


@pytest.mark.parametrize("field", ["content", "reasoning_content"])
def test_a_new_turn_that_a_stop_string_ends_in_its_thought_is_refused(field):
    def reply(last):
        ending = "length" if last.endswith("10,") else "stop"
        return choice(**{"content": None, field: "Okay, let me run"}, finish_reason=ending)

    with counting(reply) as server, pytest.raises(FatalError, match="starts a new turn"):
        ask(server, going_on(in_thought=False, stop=("```output",)))


def test_a_new_turn_whose_thought_is_only_counted_is_refused():
    def respond(request):
        counted = usage(len(str(request["messages"])) // 4, 900, reasoning_tokens=890)
        return response(choice("41"), usage=counted)

    with StreamingServer(respond) as server, pytest.raises(FatalError, match="starts a new turn"):
        ask(server, going_on(in_thought=False))


def test_a_model_that_closes_its_thought_twice_is_no_new_turn():
    def reply(last):
        return choice(" 11, 12", "length") if last.endswith("10,") else choice("Hm.</think>42")

    with counting(reply) as server:
        assert ask(server, going_on(in_thought=False)).text.endswith("42")


def test_a_template_that_drops_the_thought_is_refused():
    server = counting(lambda _: choice("41"), keep=lambda text: text.split("</think>")[-1])
    with server, pytest.raises(FatalError, match=r"doesn't show the model.*chat_template"):
        ask(server, going_on(in_thought=False, said="The answer is"))


@pytest.mark.parametrize("thought", [THOUGHT, "Too short to count."])
def test_a_late_reply_to_a_thought_that_was_dropped_is_not_taken(thought):
    arrived, released = threading.Event(), threading.Event()

    def respond(request):
        if request["seed"] == 1:
            arrived.set()
            released.wait(30)
        text = "".join(turn["content"] for turn in request["messages"])
        return response(choice("42" if "</think>" in text else "41"), counts=(len(text), 9))

    async def slow_and_quick(spec):
        turns = QUESTION, Message("assistant", "", reasoning=thought)
        async with spec.open() as model:
            slow = asyncio.create_task(model.complete(Request(turns, seed=1, continues=True)))
            await asyncio.to_thread(arrived.wait, 30)
            quick = await model.complete(going_on(in_thought=False))
            released.set()
            return await slow, quick

    with StreamingServer(respond) as server:
        both = asyncio.run(slow_and_quick(build_model(server.model(continue_with="prefill"))))
    assert [completion.replies[0].text for completion in both] == ["42", "42"]


def test_a_server_that_rejects_the_turn_is_refused():
    fault = failure(400, "Unrecognized request argument supplied: continue_final_message")
    with StreamingServer(lambda _: fault) as server, pytest.raises(FatalError, match="vLLM"):
        ask(server, going_on(in_thought=False))


@pytest.mark.parametrize("start", ["", "<think>\n"])
def test_over_completions_the_thought_is_opened_once(start):
    with CompletionsServer(lambda _: "42") as server:
        options = {"chat_template": TEMPLATE, "template_options": {"start": start}}
        assert ask(server, going_on(in_thought=False), **options).text == "42"
    assert server.requests[0]["prompt"].endswith(f"[assistant]<think>\n{THOUGHT}\n</think>\n\n")


def templating(owner, opened, reply, call_form="<tool_call>{}</tool_call>"):
    """A server whose tokens are bytes, and which shows what its template makes of a chat."""

    def written(chat):
        text = "[tools]" * ("tools" in chat)
        for turn in chat["messages"]:
            calls = [call["function"] for call in turn.get("tool_calls", ())]
            said = "".join(call_form.format(json.dumps(call)) for call in calls)
            text += f"[{turn['role']}]{turn['content']}{said}"
        return f"{text}[assistant]{opened}"

    def respond(request):
        if "tokens" in request:
            is_shown = owner == "vllm" or request["skip_special_tokens"] is False
            text = bytes(request["tokens"]).decode(errors="replace") * is_shown
            return Raw(200, {"prompt" if owner == "vllm" else "text": text})
        if "seed" in request:
            return response(reply, counts=(len(str(request)) // 4, 9))
        text = written(request) if "messages" in request else request["prompt"]
        return Raw(200, {"tokens": list(text.encode()), "max_model_len": 9000})

    server = StreamingServer(respond)
    server.owner = owner
    return server


@pytest.mark.parametrize("opened", ["", "<think>\n"])
def test_vllm_is_sent_its_own_prompt_and_the_thought_as_a_completion(opened):
    with templating(
        "vllm", opened, {"text": " Done.</think>42", "finish_reason": "stop"}
    ) as server:
        options = {"chat_template_kwargs": {"enable_thinking": True}}
        reply = ask(server, going_on(in_thought=True), stream=False, extra_body=options)
    assert (reply.reasoning, reply.text) == (" Done.", "42")
    (chat,) = (request for request in server.requests if "messages" in request)
    assert chat["chat_template_kwargs"] == {"enable_thinking": True}
    sent = server.requests[-1]
    assert sent["prompt"] == f"[user]{QUESTION.content}[assistant]<think>\n{THOUGHT}"
    assert sent["max_tokens"] == 9000 - len(sent["prompt"])


@pytest.mark.parametrize("in_thought", [True, False])
def test_so_it_is_with_tools_and_the_calls_are_read_here(in_thought):
    text = " Done.</think>" * in_thought + '<tool_call>{"name": "add", "arguments": {"a": 6}}'
    with templating("vllm", "", {"text": text, "finish_reason": "stop"}) as server:
        reply = ask(server, going_on(in_thought=in_thought, tools=(ADD,)), stream=False)
    assert [(call.name, call.arguments) for call in reply.tool_calls] == [("add", '{"a": 6}')]
    assert (reply.reasoning, reply.text) == (" Done." if in_thought else None, "")
    assert server.requests[-1]["prompt"].startswith(f"[tools][user]{QUESTION.content}[assistant]<")


def test_calls_in_an_unknown_form_are_left_to_vllms_chat():
    with templating("vllm", "", choice("42"), call_form="@{}") as server:
        assert ask(server, going_on(in_thought=False, tools=(ADD,))).text == "42"
    assert any(request.get("continue_final_message") for request in server.requests)


@pytest.mark.parametrize("opened", ["", "<think>", "<think>\n"])
def test_on_sglang_the_template_and_the_turn_open_the_thought_once(opened):
    with templating("sglang", opened, choice("42")) as server:
        assert ask(server, going_on(in_thought=False), preset="sglang").text == "42"
    (sent,) = (request for request in server.requests if request.get("continue_final_message"))
    assert opened + sent["messages"][-1]["content"] == f"<think>\n{THOUGHT}\n</think>\n\n"


@pytest.mark.parametrize(
    ("model", "budget", "remedy"),
    [
        ({"preset": "openai"}, 2000, "reasoning_effort"),
        ({"preset": "ollama"}, 2000, "llama.cpp"),
        ({"preset": "vllm", "api": "responses"}, 2000, "api: chat"),
        ({"preset": "anthropic"}, 500, "1,024"),
        ({"preset": "anthropic", "max_tokens": 1500}, 2000, "above 2,000"),
    ],
)
def test_a_model_that_cannot_keep_a_budget_says_what_to_do(model, budget, remedy):
    assert remedy in build_model({"name": "m", **model}).why_no_thinking_budget(budget)


def test_anthropic_is_given_the_budget_and_room_to_answer():
    with MessagesServer(lambda _: Turn("42", "Hm.")) as server:
        ask(server, Request((QUESTION,), max_tokens=16_384, thinking_budget=20_000))
    assert server.requests[0]["thinking"] == {"type": "enabled", "budget_tokens": 20_000}
    assert server.requests[0]["max_tokens"] == 36_384


def test_a_server_that_takes_anthropics_budget_and_ignores_it_is_refused():
    server = MessagesServer(lambda _: Turn("42", THOUGHT * 50))
    with server, pytest.raises(FatalError, match=r"think for about 2,775 tokens.*preset"):
        ask(server, Request((QUESTION,), thinking_budget=1024), stream=False)


def first_tokens(respond, text, count):
    async def look_up():
        async with build_model(server.model()).open() as model:
            return await model.first_tokens(text, count)

    with StreamingServer(respond) as server:
        return asyncio.run(look_up()), [path for path, _ in server.heads]


@pytest.mark.parametrize(
    ("asked", "given"),
    [("prompt", "prompt"), ("prompt", "text"), ("content", "content")],
    ids=["vLLM", "SGLang", "llama.cpp"],
)
def test_a_text_is_cut_by_the_servers_tokenizer_and_never_inside_a_character(asked, given):
    def respond(request):
        if "tokens" in request:
            return Raw(200, {given: bytes(request["tokens"]).decode(errors="replace")})
        return Raw(200, {"tokens": list(request[asked].encode())})

    assert first_tokens(respond, " 2 π r", 4) == (" 2 ", ["/tokenize", "/detokenize"])
    assert first_tokens(respond, " 2 π r", 40)[0] == " 2 π r"


@pytest.mark.parametrize("fault", [failure(404, "Not Found"), Raw(200, None), "hello"])
def test_a_server_with_no_tokenizer_says_so(fault):
    assert first_tokens(lambda _: fault, "a b c", 1)[0] is None
