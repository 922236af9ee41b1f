"""`provider: anthropic`: Anthropic's Messages API, and servers that copy it."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, aclosing
from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from mathchat.errors import FatalError
from mathchat.extras import require
from mathchat.models import tokens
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
    unreadable_call,
    unseal,
    was_cut,
)
from mathchat.models.served.settings import ServerSettings
from mathchat.models.text.template import arguments_of
from mathchat.models.types import (
    Completion,
    Message,
    Model,
    Reply,
    Request,
    ToolCall,
    TransientError,
)

_URL = "https://api.anthropic.com/v1"
_API_VERSION = "2023-06-01"
_CACHE_WRITE_FACTOR = 1.25
_ROOM_TO_ANSWER = 16_384
_LEAST_BUDGET = 1024
_FAR_PAST_BUDGET = 2
_PROTOCOL = "anthropic"
_THINKING = ("thinking", "redacted_thinking")
_LESS_THINKING = "some replies had a smaller budget for thinking, to fit a lower limit on tokens."
_WRITTEN_INPUT = "arguments"
"""In a `tool_use` block whose input is no JSON object: the text that the model wrote."""
_PIECES = ("text", "thinking", "signature", "partial_json")


class AnthropicSpec(ServerSettings):
    """Claude, or any model behind `/v1/messages`. Thinking is asked for in `extra_body`."""

    operational = ServerSettings.operational | {"cache_prompts", "continue_with"}
    vendor = "ANTHROPIC"
    keeps_thinking_budget = True

    provider: str = "anthropic"
    base_url: str | tuple[str, ...] = _URL
    max_tokens: int | None = Field(default=None, gt=0)
    """The API demands one. By default it is 16,384 beyond any budget for thinking."""
    cache_prompts: bool = True
    continue_with: Literal["prefill"] | None = None

    @classmethod
    def _plain_url(cls, url: str) -> str:
        """Anthropic's SDK is given addresses without it, and OpenAI's with it. Both are taken."""
        return super()._plain_url(url).removesuffix("/messages").removesuffix("/v1") + "/v1"

    @model_validator(mode="before")
    @classmethod
    def _limit_by_default(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("max_tokens") is None:
            return data | {"max_tokens": _ROOM_TO_ANSWER + _budget_in(data.get("extra_body"))}
        return data

    @model_validator(mode="after")
    def _room_for_thinking(self) -> Self:
        budget = _budget_in(self.extra_body)
        if budget >= (self.max_tokens or 0):
            raise ValueError(f"'max_tokens' includes the thinking, so set it above {budget:,}.")
        return self

    @model_validator(mode="after")
    def _price_of_caching(self) -> Self:
        """Anthropic charges extra for writing to its cache, which a config seldom says."""
        if self.price and self.price.cache_write is None and self.base_url == _URL:
            rate = self.price.input * _CACHE_WRITE_FACTOR
            vars(self)["price"] = self.price.model_copy(update={"cache_write": rate})
        return self

    async def check(self, runtime: object) -> None:
        if self.batch:
            require("anthropic", f"'batch' for the model '{self.title}'")
        await super().check(runtime)

    def open(self) -> AbstractAsyncContextManager[Model]:
        from mathchat.models.served.model import ServedModel

        return aclosing(ServedModel(MessagesWire(self)))

    def headers(self) -> dict[str, str]:
        signed = {"X-Api-Key": key} if (key := self.api_key()) else {}
        return {"Anthropic-Version": _API_VERSION} | super().headers() | signed

    def why_not_continued(self) -> str | None:
        if self.continue_with:
            return None
        return (
            "Anthropic's newer models refuse a turn that is begun for them. For one that takes "
            "it, set 'continue_with: prefill'. Or use the method 'mathchat' or 'tool_agent'."
        )

    def why_no_thinking_budget(self, budget: int | None = None) -> str | None:
        if budget is None:
            return None
        if budget < _LEAST_BUDGET:
            return f"Anthropic takes no budget under {_LEAST_BUDGET:,} tokens. Raise it."
        if budget >= self.limit_for(budget):
            return f"its 'max_tokens' includes the thinking. Set that above {budget:,}."
        return None

    def limit_for(self, budget: int) -> int:
        """`max_tokens`. Its default grows by as much as `budget` exceeds the model's own."""
        is_default = self.max_tokens == _ROOM_TO_ANSWER + _budget_in(self.extra_body)
        return _ROOM_TO_ANSWER + budget if is_default else self.max_tokens or 0


def _budget_in(body: object) -> int:
    """The tokens that a request's fields set aside for thinking, or 0."""
    thinking = body.get("thinking") if isinstance(body, dict) else None
    budget = thinking.get("budget_tokens") if isinstance(thinking, dict) else None
    return budget if isinstance(budget, int) else 0


class MessagesWire(Wire):
    """`/v1/messages`. It has no `seed` and no `n`."""

    path = "/messages"
    essential = ("model", "messages", "system", "tools")
    spec: AnthropicSpec

    def __init__(self, spec: AnthropicSpec) -> None:
        super().__init__(spec)
        self._budget = _budget_in(spec.extra_body)
        self.least_tokens = min(self._budget, _LEAST_BUDGET) + 1

    def body(self, request: Request) -> Json:
        spec = self.spec
        system = [m.content for m in request.messages if m.role == "system" and m.content]
        tools = [
            {"name": tool.name, "description": tool.description}
            | {"input_schema": parameters_of(tool)}
            for tool in request.tools
        ]
        body = given(
            model=spec.name,
            system="\n\n".join(system) or None,
            messages=self._turns(request),
            tools=tools or None,
            # The API refuses a blank one, so those are looked for in the reply.
            stop_sequences=[mark for mark in request.stop if mark.strip()] or None,
            temperature=request.temperature,
            top_p=spec.top_p,
            top_k=spec.top_k,
            max_tokens=self._limit(request),
        )
        body |= spec.extra_body
        if budget := request.thinking_budget or self._budget:
            thinking = {"type": "enabled", "budget_tokens": min(budget, body["max_tokens"] - 1)}
            body["thinking"] = body.get("thinking", {}) | thinking
        return body

    def cut_short(self, data: Json) -> Json:
        return data | {"stop_reason": "max_tokens"}

    def gatherer(self, write: Write | None) -> Gatherer:
        return _Gatherer(write)

    def counts(self, data: Json) -> Completion:
        # Here, unlike elsewhere, `input_tokens` leaves out what met the cache.
        cached = count_at(data, "cache_read_input_tokens")
        stored = count_at(data, "cache_creation_input_tokens")
        return Completion(
            (),
            count_at(data, "input_tokens") + cached + stored,
            count_at(data, "output_tokens"),
            reasoning_tokens=count_at(data, "output_tokens_details", "thinking_tokens"),
            cached_tokens=cached,
            cache_write_tokens=stored,
        )

    def read(self, data: Json, request: Request) -> Completion:
        counts, blocks = self.counts(data), data.get("content") or []
        if data.get("stop_reason") == "schema_enforcement_failed":
            reply = unreadable_call("", request)
        else:
            reply = _reply(blocks, was_cut(data.get("stop_reason")), request)
        if not (blocks or counts.completion_tokens):
            raise TransientError("its reply is empty, and no tokens were counted.")
        if request.thinking_budget and self.spec.host_vendor is None:
            self._check_budget_kept(reply, request.thinking_budget)
        budget = request.thinking_budget or self._budget
        notes = (_LESS_THINKING,) if budget >= self._limit(request) else ()
        return replace(counts, replies=(reply,), notes=notes)

    def _check_budget_kept(self, reply: Reply, budget: int) -> None:
        """A server that copies the API may take the field and ignore it."""
        if (thought := tokens.estimate(reply.reasoning or "")) > budget * _FAR_PAST_BUDGET:
            raise FatalError(
                f"{self.spec.url} let '{self.spec.title}' think for about {thought:,} tokens, "
                f"with a 'thinking_budget' of {budget:,}. That reply is not scored. For vLLM, "
                "SGLang or llama.cpp, use that server's preset in place of 'provider: anthropic'."
            )

    def _limit(self, request: Request) -> int:
        limit = request.max_tokens or self.spec.max_tokens or 0
        if not (budget := request.thinking_budget):
            return max(limit, self.least_tokens)
        if limit == self.spec.max_tokens:
            limit = self.spec.limit_for(budget)
        return max(limit, min(budget, _LEAST_BUDGET) + 1)

    def _turns(self, request: Request) -> list[Json]:
        turns: list[Json] = []
        for message in request.messages:
            role = "assistant" if message.role == "assistant" else "user"
            if message.role == "system" or not (blocks := _blocks(message)):
                continue
            if turns and turns[-1]["role"] == role:
                turns[-1]["content"] += blocks
            else:
                turns.append({"role": role, "content": blocks})
        last = turns[-1]["content"][-1] if turns else {}
        if request.continues and "text" in last:
            last["text"] = last["text"].rstrip()
        if self.spec.cache_prompts and "cache_control" not in self.spec.extra_body:
            # The next turn begins with all of this one, and finds it by looking back.
            last["cache_control"] = {"type": "ephemeral"}
        return turns


def _blocks(message: Message) -> list[Json]:
    """None for a turn that says nothing, as the API refuses blank text and thinking alone."""
    if message.role == "tool":
        result = {"tool_use_id": message.tool_call_id, "content": message.content}
        return [{"type": "tool_result", **result}]
    text = [{"type": "text", "text": message.content}] if message.content.strip() else []
    if not (text or message.tool_calls):
        return []
    came: list[Json] = unseal(_PROTOCOL, message.opaque).get("content", [])
    ids = [block["id"] for block in came if block["type"] == "tool_use"]
    if came and (_said(came), ids) == (message.content, [c.id for c in message.tool_calls]):
        return [block for block in came if block["type"] != "text" or block["text"].strip()]
    calls = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_of(call)}
        for call in message.tool_calls
    ]
    return [*(block for block in came if block["type"] in _THINKING), *text, *calls]


def _reply(blocks: list[Json], cut: bool, request: Request) -> Reply:
    calls = tuple(_tool_call(block) for block in blocks if block["type"] == "tool_use")
    thoughts = [block["thinking"] for block in blocks if block["type"] == "thinking"]
    kept = [{k: v for k, v in block.items() if k != _WRITTEN_INPUT} for block in blocks]
    has_state = any(block["type"] in _THINKING for block in blocks)
    return Reply(
        *stop_at(_said(blocks), cut, request.stop),
        calls,
        storable("\n\n".join(filter(None, thoughts))) or None,
        seal(_PROTOCOL, {"content": kept}) if has_state else None,
    )


def _said(blocks: Sequence[Json]) -> str:
    return storable("".join(block["text"] for block in blocks if block["type"] == "text"))


def _tool_call(block: Json) -> ToolCall:
    arguments = block.get(_WRITTEN_INPUT) or json.dumps(block["input"], ensure_ascii=False)
    return ToolCall(str(block["id"]), storable(block["name"]), storable(arguments))


class _Gatherer:
    """A `ping` is progress: nothing else comes while a model thinks without showing it."""

    def __init__(self, write: Write | None) -> None:
        self._write = write
        self._message: Json = {"usage": {}}
        self._blocks: dict[int, Json] = {}
        self._pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)

    def add(self, event: Json) -> int:
        kind = event.get("type")
        if kind == "content_block_delta":
            return self._add_piece(event["index"], event["delta"])
        if kind == "content_block_start":
            self._blocks[event["index"]] = event["content_block"]
        elif kind == "message_start":
            self._message = event["message"] | {"usage": event["message"].get("usage") or {}}
        elif kind == "message_delta":
            # Its counts are totals so far, and it leaves out or nulls those that it doesn't have.
            counts = {key: value for key, value in (event.get("usage") or {}).items() if value}
            self._message |= event["delta"] | {"usage": self._message["usage"] | counts}
        return 1 if kind else 0

    def whole(self, intact: bool) -> Json:
        blocks = {index: dict(block) for index, block in self._blocks.items()}
        for (index, field), pieces in self._pieces.items():
            block, text = blocks[index], "".join(pieces)
            if field == "partial_json":
                block |= _input(text)
            else:
                block[field] = (block.get(field) or "") + text
        return self._message | {"content": [blocks[index] for index in sorted(blocks)]}

    def _add_piece(self, index: int, delta: Json) -> int:
        for field in _PIECES:
            if piece := delta.get(field):
                self._pieces[index, field].append(piece)
                if self._write and field in ("text", "thinking"):
                    self._write(piece, field == "thinking")
                return 1 if field == "signature" else len(piece)
        return 0


def _input(text: str) -> Json:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    return {"input": value} if isinstance(value, dict) else {"input": {}, _WRITTEN_INPUT: text}
