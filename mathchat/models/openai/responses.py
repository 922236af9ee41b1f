"""OpenAI's Responses protocol. Nothing is kept at the server: each request has the whole talk."""

from collections.abc import Iterator
from dataclasses import replace

from mathchat.models.served.protocol import (
    Gatherer,
    Json,
    Wire,
    Write,
    count_at,
    given,
    parameters_of,
    seal,
    stop_at,
    storable,
    unseal,
    was_cut,
)
from mathchat.models.served.settings import ServerSettings
from mathchat.models.types import Completion, Message, Reply, Request, ToolCall, TransientError

_PROTOCOL = "responses"
# The chat protocol's names, so that a model can change its `api` and keep its `extra_body`.
_MOVED = {"reasoning_effort": ("reasoning", "effort"), "verbosity": ("text", "verbosity")}
_ENDINGS = ("response.completed", "response.incomplete", "response.failed")


class ResponsesWire(Wire):
    """`/responses`. It has no `seed`, `n` or `stop`, so a reply is cut at a stop string here."""

    path = "/responses"
    essential = ("model", "input", "tools")
    length_fields = ("max_output_tokens",)
    least_tokens = 16

    def __init__(self, spec: ServerSettings) -> None:
        super().__init__(spec)
        self._extra: Json = {k: v for k, v in spec.extra_body.items() if k not in _MOVED}
        for name in _MOVED.keys() & spec.extra_body.keys():
            group, key = _MOVED[name]
            self._extra[group] = {key: spec.extra_body[name]} | self._extra.get(group, {})

    def body(self, request: Request) -> Json:
        # Left unset, `strict` makes every optional parameter a required one.
        tools = [
            vars(tool) | {"type": "function", "parameters": parameters_of(tool), "strict": False}
            for tool in request.tools
        ]
        body = given(
            model=self.spec.name,
            input=[item for message in request.messages for item in _items(message)],
            tools=tools or None,
            temperature=request.temperature,
            top_p=self.spec.top_p,
            top_k=self.spec.top_k,
            max_output_tokens=request.max_tokens and max(request.max_tokens, self.least_tokens),
            store=False,
            include=["reasoning.encrypted_content"],
        )
        return body | self._extra

    def cut_short(self, data: Json) -> Json:
        return data | {"status": "incomplete", "incomplete_details": {"reason": "length"}}

    def gatherer(self, write: Write | None) -> Gatherer:
        return _Gatherer(write)

    def counts(self, data: Json) -> Completion:
        return Completion(
            (),
            count_at(data, "input_tokens"),
            count_at(data, "output_tokens"),
            reasoning_tokens=count_at(data, "output_tokens_details", "reasoning_tokens"),
            cached_tokens=count_at(data, "input_tokens_details", "cached_tokens"),
            cache_write_tokens=count_at(data, "input_tokens_details", "cache_write_tokens"),
        )

    def read(self, data: Json, request: Request) -> Completion:
        counts, items = self.counts(data), data.get("output") or []
        written = counts.completion_tokens
        if data.get("status") == "incomplete":
            cut = was_cut((data.get("incomplete_details") or {}).get("reason") or "incomplete")
        else:
            # llama.cpp calls a reply completed even if it ran into the limit.
            limit = max(request.max_tokens or written + 1, self.least_tokens)
            cut = was_cut(data.get("status")) or written >= limit
        if not (items or written):
            raise TransientError("its reply is empty, and no tokens were counted.")
        thoughts = [text for item in _of(items, "reasoning") for text in _thoughts(item)]
        calls = tuple(map(_tool_call, _of(items, "function_call")))
        has_state = any(item.get("type") == "reasoning" or item.get("phase") for item in items)
        reply = Reply(
            *stop_at(_said(items), cut, request.stop),
            calls,
            storable("\n\n".join(thoughts)) or None,
            seal(_PROTOCOL, {"output": items}) if has_state else None,
        )
        return replace(counts, replies=(reply,))


def _items(message: Message) -> list[Json]:
    if message.role == "tool":
        result = {"call_id": message.tool_call_id, "output": message.content}
        return [{"type": "function_call_output", **result}]
    plain = {"type": "message", "role": message.role, "content": message.content}
    if message.role != "assistant":
        return [plain]
    if came := _as_it_came(message):
        return came
    calls = [
        {"type": "function_call", "call_id": c.id, "name": c.name, "arguments": c.arguments}
        for c in message.tool_calls
    ]
    return [plain, *calls] if message.content or not calls else calls


def _as_it_came(message: Message) -> list[Json]:
    """The reply's own items, with the text and the arguments that the method has given it."""
    items = unseal(_PROTOCOL, message.opaque).get("output", [])
    arguments = {call.id: call.arguments for call in message.tool_calls}
    texts = _of(items, "message") if _said(items) != message.content else []
    kept = []
    for item in items:
        if item.get("type") == "function_call":
            if (name := _tool_call(item).id) in arguments:
                kept.append(item | {"arguments": arguments[name]})
        elif not any(item is text for text in texts):
            kept.append(item)
        elif item is texts[-1]:
            part = {"type": "output_text", "text": message.content, "annotations": []}
            kept.append(item | {"content": [part]})
    # Thinking that led to nothing, as in a cut reply, is refused.
    while kept and kept[-1].get("type") == "reasoning":
        kept.pop()
    return kept


def _of(items: list[Json], kind: str) -> list[Json]:
    return [item for item in items if item.get("type") == kind]


def _said(items: list[Json]) -> str:
    texts = (
        "".join(part.get("text") or part.get("refusal") or "" for part in item["content"] or ())
        for item in _of(items, "message")
    )
    return storable("\n\n".join(filter(None, texts)))


def _thoughts(item: Json) -> Iterator[str]:
    """Open models give their thinking, and OpenAI's at most a summary of it."""
    return (part["text"] for part in item.get("content") or item.get("summary") or ())


def _tool_call(item: Json) -> ToolCall:
    arguments = storable(item.get("arguments") or "{}")
    return ToolCall(str(item.get("call_id") or item["id"]), storable(item["name"]), arguments)


class _Gatherer:
    """The last event holds the whole response. The pieces count only if that never comes."""

    def __init__(self, write: Write | None) -> None:
        self._write = write
        self._pieces: list[str] = []
        self._items: list[Json] = []
        self._response: Json | None = None

    def add(self, event: Json) -> int:
        kind = event.get("type", "")
        if kind.endswith(".delta"):
            piece = event.get("delta") or ""
            self._pieces.append(piece)
            if piece and self._write and "arguments" not in kind:
                self._write(piece, "reasoning" in kind)
            return len(piece)
        if kind == "response.output_item.done":
            self._items.append(event["item"])
        elif kind in _ENDINGS:
            self._response = {"status": kind.partition(".")[2]} | event["response"]
        return 1 if kind else 0

    def whole(self, intact: bool) -> Json:
        if self._response is None:
            return {"output": [{"text": "".join(self._pieces)}]}
        return self._response | {"output": self._response.get("output") or self._items}
