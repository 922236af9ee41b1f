"""Stand-ins for the completions, Responses and Messages APIs.

All that they send is first validated against the types of the vendor's own SDK.
"""

import json
from dataclasses import dataclass
from functools import cache

import pytest
from pydantic import TypeAdapter

from support.servers import ChatServer, Raw

SIGNATURE = "c2lnbmVk+/=="
USAGE = {"prompt": 100, "cached": 60, "stored": 10, "written": 20, "thought": 8}


@dataclass(frozen=True)
class Turn:
    """What a model says. `calls` are names with their arguments, and `end` is why it stops."""

    text: str = ""
    thinking: str | None = None
    calls: tuple = ()
    end: str = "stop"
    events_sent: int | None = None
    """If set, a stream breaks off after so many events, counted from its end if negative."""


@cache
def _adapter(kind):
    return TypeAdapter(kind)


def _valid(kind, data):
    _adapter(kind).validate_python(data)
    return data


def _halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


class _StandIn(ChatServer):
    """`respond(request)` gives a text, a `Turn` or a `Raw`."""

    settings = {}

    def model(self, **settings):
        return super().model(**self.settings | settings)

    def answer(self, request):
        turn = self.respond(request)
        if isinstance(turn, Raw):
            return turn
        turn = Turn(turn) if isinstance(turn, str) else turn
        self.answered.append(request)
        whole = self.whole(turn, request)
        if not request.get("stream"):
            return Raw(200, whole)
        events = list(self.events(whole))[: turn.events_sent]
        names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
        lines = (
            f"{name}data: {json.dumps(event)}\n\n"
            for name, event in zip(names, events, strict=True)
        )
        return Raw(200, "".join(lines))


class CompletionsServer(_StandIn):
    settings = {"api": "completions"}

    def whole(self, turn, request):
        from openai.types import Completion

        text, end = turn.text, {"filter": "content_filter"}.get(turn.end, turn.end)
        for mark in request.get("stop", ()):
            text = text.partition(mark)[0]
        usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
        choices = [
            {"index": index, "text": text, "finish_reason": end}
            for index in range(request.get("n", 1))
        ]
        head = {"id": "c", "object": "text_completion", "created": 0, "model": request["model"]}
        return _valid(Completion, head | {"choices": choices, "usage": usage})

    def events(self, whole):
        head = whole | {"usage": None}
        for choice in whole["choices"]:
            for piece in _halves(choice["text"]):
                yield head | {"choices": [choice | {"text": piece, "finish_reason": None}]}
            yield head | {"choices": [choice | {"text": ""}]}
        yield whole | {"choices": []}


class ResponsesServer(_StandIn):
    settings = {"api": "responses"}

    def whole(self, turn, request):
        from openai.types.responses import Response

        number, output = len(self.answered), []
        if turn.thinking is not None:
            summary = [{"type": "summary_text", "text": turn.thinking}]
            thought = {"summary": summary, "encrypted_content": SIGNATURE}
            output.append({"type": "reasoning", "id": f"rs_{number}", **thought})
        if turn.text:
            content = [{"type": "output_text", "text": turn.text, "annotations": []}]
            said = {"role": "assistant", "status": "completed", "content": content}
            output.append({"type": "message", "id": f"msg_{number}", **said})
        for index, (name, arguments) in enumerate(turn.calls):
            call = {"call_id": f"call_{index}", "name": name, "arguments": json.dumps(arguments)}
            output.append({"type": "function_call", "id": f"fc_{index}", **call})
        cache_use = {"cached_tokens": USAGE["cached"], "cache_write_tokens": USAGE["stored"]}
        usage = {
            "input_tokens": USAGE["prompt"],
            "input_tokens_details": cache_use,
            "output_tokens": USAGE["written"],
            "output_tokens_details": {"reasoning_tokens": USAGE["thought"]},
            "total_tokens": USAGE["prompt"] + USAGE["written"],
        }
        reason = {"length": "max_output_tokens", "filter": "content_filter"}.get(turn.end)
        ending = (
            {"status": "incomplete", "incomplete_details": {"reason": reason}} if reason else {}
        )
        if turn.end == "error":
            ending = {"status": "failed", "error": {"code": "server_error", "message": "Oops."}}
        head = {"id": "r", "object": "response", "created_at": 0, "model": request["model"]}
        head |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "error": None}
        rest = {"status": "completed", "output": output, "usage": usage}
        return _valid(Response, head | rest | ending)

    def events(self, whole):
        from openai.types.responses import ResponseStreamEvent

        for number, (kind, event) in enumerate(self._events(whole)):
            event |= {"type": f"response.{kind}", "sequence_number": number}
            yield _valid(ResponseStreamEvent, event)

    def _events(self, whole):
        begun = {"status": "in_progress", "output": [], "usage": None, "error": None}
        yield "created", {"response": whole | begun}
        for index, item in enumerate(whole["output"]):
            place = {"output_index": index, "item_id": item["id"]}
            for part in item.get("summary", ()):
                for piece in _halves(part["text"]):
                    yield (
                        "reasoning_summary_text.delta",
                        place | {"summary_index": 0, "delta": piece},
                    )
            for part in item.get("content", ()):
                for piece in _halves(part["text"]):
                    delta = {"content_index": 0, "delta": piece, "logprobs": []}
                    yield "output_text.delta", place | delta
            yield "output_item.done", {"output_index": index, "item": item}
        yield whole["status"], {"response": whole}


class MessagesServer(_StandIn):
    settings = {"provider": "anthropic"}

    def __init__(self, respond):
        self._types = pytest.importorskip("anthropic.types")
        super().__init__(respond)

    def whole(self, turn, request):
        content = []
        if turn.thinking is not None:
            content.append({"type": "thinking", "thinking": turn.thinking, "signature": SIGNATURE})
            content.append({"type": "redacted_thinking", "data": SIGNATURE[::-1]})
        if turn.text:
            content.append({"type": "text", "text": turn.text})
        for index, (name, arguments) in enumerate(turn.calls):
            call = {"id": f"call_{index}", "name": name, "input": arguments}
            content.append({"type": "tool_use", **call})
        usage = {
            "input_tokens": USAGE["prompt"] - USAGE["cached"] - USAGE["stored"],
            "cache_read_input_tokens": USAGE["cached"],
            "cache_creation_input_tokens": USAGE["stored"],
            "output_tokens": USAGE["written"],
            "output_tokens_details": {"thinking_tokens": USAGE["thought"]},
        }
        finished = "tool_use" if turn.calls else "end_turn"
        reasons = {"stop": finished, "length": "max_tokens", "filter": "refusal", "error": None}
        head = {"id": "m", "type": "message", "role": "assistant", "model": request["model"]}
        rest = {"content": content, "stop_reason": reasons[turn.end], "usage": usage}
        return _valid(self._types.Message, head | rest)

    def events(self, whole):
        for kind, event in self._events(whole):
            yield _valid(self._types.RawMessageStreamEvent, {"type": kind, **event})
            if kind == "message_start":
                yield {"type": "ping"}
            if kind == "content_block_stop" and not whole["stop_reason"]:
                error = {"type": "overloaded_error", "message": "Overloaded"}
                yield _valid(self._types.ErrorResponse, {"type": "error", "error": error})
                return

    def _events(self, whole):
        usage = whole["usage"]
        first = usage | {"output_tokens": 1, "output_tokens_details": None}
        yield (
            "message_start",
            {"message": whole | {"content": [], "stop_reason": None, "usage": first}},
        )
        for index, block in enumerate(whole["content"]):
            fields = [field for field in ("thinking", "signature", "text") if field in block]
            empty = block | dict.fromkeys(fields, "") | ({"input": {}} if "input" in block else {})
            yield "content_block_start", {"index": index, "content_block": empty}
            deltas = [{"type": f"{f}_delta", f: half} for f in fields for half in _halves(block[f])]
            for piece in _halves(json.dumps(block["input"])) if "input" in block else ():
                deltas.append({"type": "input_json_delta", "partial_json": piece})
            for delta in deltas:
                yield "content_block_delta", {"index": index, "delta": delta}
            yield "content_block_stop", {"index": index}
        last = {key: usage[key] for key in usage if key.startswith("output")}
        ending = {"delta": {"stop_reason": whole["stop_reason"]}, "usage": last}
        yield "message_delta", ending | {"usage": last | {"input_tokens": None}}
        yield "message_stop", {}


def one_by_one(*turns):
    """Gives these in order, and then repeats the last."""
    waiting = list(turns)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]
