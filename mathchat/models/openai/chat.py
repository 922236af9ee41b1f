"""The chat completions protocol."""

import json
from dataclasses import replace
from functools import partial

from mathchat.answers import THINKING_MARKS
from mathchat.models import tokens
from mathchat.models.openai.chat_stream import REASONING_FIELDS, ChatGatherer, text_of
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
from mathchat.models.types import (
    Completion,
    Filtered,
    Message,
    Reply,
    Request,
    ToolCall,
    TransientError,
)

_PROTOCOL = "chat"
_FILTERED = "the server's content filter stopped some replies, so others were drawn in their place."
_ONE_REPLY_COUNTED = (
    "the server counts the tokens of only one of several replies, so the others' are estimated. "
    "For exact counts, set 'supports_n: false'."
)
_REPETITION = "Ollama ended some replies that kept repeating themselves. They count as cut."
# Providers' signed or encrypted state, which they demand back within a round of tool calls.
_STATE = ("extra_content", "reasoning_details", "thinking_blocks", "thought_signature")
_FAILED = ("error", "abort", "timeout", "cancel")


class ChatWire(Wire):
    """`/chat/completions`."""

    path = "/chat/completions"
    essential = (*Wire.essential, "continue_final_message", "add_generation_prompt")
    streaming = {"stream": True, "stream_options": {"include_usage": True}}

    def __init__(
        self, spec: ServerSettings, limit_in: str = "max_tokens", continue_with: str | None = None
    ) -> None:
        super().__init__(spec)
        self._continue_with = continue_with
        self.length_fields = tuple(dict.fromkeys((limit_in, "max_tokens", "max_completion_tokens")))
        self.takes_thought_apart = (
            continue_with != "continue_final_message" if continue_with else None
        )

    def body(self, request: Request) -> Json:
        spec = self.spec
        tools = [
            {"type": "function", "function": vars(tool) | {"parameters": parameters_of(tool)}}
            for tool in request.tools
        ]
        body = given(
            model=spec.name,
            messages=[_message(message, bool(tools)) for message in request.messages],
            seed=request.seed,
            n=request.n if request.n > 1 else None,
            stop=list(request.stop) or None,
            tools=tools or None,
            temperature=request.temperature,
            **{self.length_fields[0]: request.max_tokens},
        )
        if request.continues:
            _mark_unfinished(body, self._continue_with, request.thought)
        return body | spec.extra_body | given(top_p=spec.top_p, top_k=spec.top_k)

    def cut_short(self, data: Json) -> Json:
        return data | {"choices": [{"finish_reason": "length"} | each for each in data["choices"]]}

    def gatherer(self, write: Write | None) -> Gatherer:
        return ChatGatherer(write)

    def counts(self, data: Json) -> Completion:
        count = partial(count_at, data)
        read, shown = count("prompt_tokens"), count("completion_tokens")
        # Some servers bill reasoning tokens, but count them in the total only.
        written = max(shown, count("total_tokens") - read) if read else shown
        unshown = written - shown if read and "completion_tokens" in data["usage"] else 0
        thought = count("completion_tokens_details", "reasoning_tokens")
        thought = thought or count("reasoning_tokens")
        cached = count("prompt_tokens_details", "cached_tokens") or count("prompt_cache_hit_tokens")
        stored = count("prompt_tokens_details", "cache_write_tokens")
        return Completion(
            (),
            read,
            shown + thought if thought > written else written,
            reasoning_tokens=thought or unshown,
            cached_tokens=min(read, cached),
            cache_write_tokens=max(0, min(read - cached, stored)),
        )

    def read(self, data: Json, request: Request) -> Completion:
        counts = self.counts(data)
        choices = data.get("choices") or []
        if not choices:
            if (data.get("prompt_feedback") or data.get("promptFeedback") or {}).get("blockReason"):
                raise Filtered("its content filter blocked the prompt.")
            raise TransientError("its response has no finished choices.")
        if self._ended_a_repetition(data, counts):
            reply = _reply(choices[0] | {"finish_reason": "length"}, request)
            return replace(counts, replies=(reply,), notes=(_REPETITION,))
        replies, notes = _finished(choices, request, counts)
        if request.thought and data.get("timings") and "intact" not in data:
            replies = tuple(_without_thought(reply, request) for reply in replies)
        completion = replace(counts, replies=replies, notes=notes)
        return _count_all(completion) if _counts_one_reply(data, completion) else completion

    def _ended_a_repetition(self, data: Json, counts: Completion) -> bool:
        """From any other server, or if the stream broke, the same signs mean a lost reply."""
        first = data["choices"][0]
        unended = not first.get("finish_reason") and not counts.completion_tokens
        if not (self.is_ollama(data) and unended and data.get("intact", True)):
            return False
        message = first.get("message") or {}
        return any(message.get(field) for field in ("content", *REASONING_FIELDS))


def _mark_unfinished(body: Json, way: str | None, thought: str | None) -> None:
    """A server that prefills goes on with a last turn of the assistant's unasked."""
    if thought is not None:
        body["messages"][-1]["reasoning_content"] = thought
    # vLLM, SGLang and llama.cpp all know these, so they are the guess for an unknown server.
    if way in ("continue_final_message", None):
        body |= {"continue_final_message": True, "add_generation_prompt": False}
    elif way == "prefix":
        body["messages"][-1]["prefix"] = True


def _message(message: Message, with_tools: bool) -> Json:
    data: Json = {"role": message.role, "content": message.content}
    if message.tool_call_id is not None:
        data["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        data["tool_calls"] = [
            {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
            | unseal(_PROTOCOL, c.opaque)
            for c in message.tool_calls
        ]
    if message.tool_calls or with_tools:
        state = unseal(_PROTOCOL, message.opaque)
        # Thinking goes back in the field that it came in. Stored turns may not say which.
        unsaid = "reasoning_content" if message.reasoning and not message.opaque else None
        if field := state.pop("reasoning_in", unsaid if message.tool_calls else None):
            data[field] = message.reasoning or ""
        data |= state
    return data


def _finished(
    choices: list[Json], request: Request, counts: Completion
) -> tuple[tuple[Reply, ...], tuple[str, ...]]:
    """The replies that the model finished. A server may give up on only some of several."""
    replies, failures = [], []
    for choice in choices:
        try:
            reply = _reply(choice, request)
            _check_not_void(reply, choice, counts)
            replies.append(reply)
        except TransientError as failure:
            # Where a response broke off, those that did finish are the short ones.
            if not choice.get("finish_reason"):
                raise
            failures.append(failure)
    if not replies:
        raise failures[0]
    filtered = any(isinstance(failure, Filtered) for failure in failures)
    return tuple(replies), (_FILTERED,) if filtered else ()


def _check_not_void(reply: Reply, choice: Json, counts: Completion) -> None:
    """An empty reply needs some sign that a model ran, beyond a reason that gateways make up."""
    if tokens.reply_text(reply) or counts.completion_tokens:
        return
    message = choice.get("message")
    if message is None:  # As Gemini sends it: the reason is all there is.
        ran = reply.cut or counts.prompt_tokens > 0
    else:
        ran = counts.prompt_tokens > 0 and (reply.cut or message.get("content") is not None)
    if not ran:
        raise TransientError("its reply is empty, and no tokens were counted.")


def _reply(choice: Json, request: Request) -> Reply:
    reason, message = choice.get("finish_reason"), choice.get("message") or {}
    # A gateway may turn its provider's failure into "stop".
    native = str(choice.get("native_finish_reason")).lower()
    if "malformed_function_call" in f"{reason} {native}".lower():
        return unreadable_call("", request)
    # SGLang ends a reply in this way when the model's output is not a number.
    if str(choice.get("matched_stop")).lower() == "nan happened":
        raise TransientError("the server ended the reply because the model's output was NaN.")
    cut = was_cut(native if any(word in native for word in _FAILED) else reason)
    text = storable(text_of(message.get("content") or message.get("refusal")))
    if request.continues:
        text = _without_echo(text, request.messages[-1].content)
    calls = tuple(_tool_call(i, call) for i, call in enumerate(message.get("tool_calls") or []))
    if not (calls or text) and reason in ("tool_calls", "function_call"):
        raise TransientError("its reply ended for a tool call, but holds none.")
    fields = [field for field in REASONING_FIELDS if isinstance(message.get(field), str)]
    field = max(fields, key=lambda name: bool(message[name]), default=None)
    reasoning = message[field] if field else text_of(message.get("content"), "thinking")
    state = _state_in(message) | ({"reasoning_in": field} if field else {})
    return Reply(
        *stop_at(text, cut, request.stop),
        calls,
        storable(reasoning) or ("" if field and request.in_thought else None),
        seal(_PROTOCOL, state) if request.tools else None,
    )


def _without_echo(text: str, begun: str) -> str:
    """llama.cpp sends an unfinished turn back, with what the model added at its end."""
    if not begun.strip():
        return text.removeprefix(begun)
    for start in (begun, begun.strip()):
        if text.lstrip().startswith(start.lstrip()):
            return text.lstrip()[len(start.lstrip()) :]
    return text


def _without_thought(reply: Reply, request: Request) -> Reply:
    """In a plain response, llama.cpp sends the thought back too, in its field or between marks."""
    thought = request.thought or ""
    if reply.reasoning:
        return replace(reply, reasoning=_without_echo(reply.reasoning, thought) or None)
    opening, found, rest = reply.text.partition(thought)
    if not (found and (closing := THINKING_MARKS.get(opening.strip()))):
        return reply
    if not request.in_thought:
        rest = _without_echo(rest.removeprefix(closing), request.messages[-1].content)
    return replace(reply, text=rest)


def _tool_call(index: int, call: Json) -> ToolCall:
    arguments = call["function"].get("arguments") or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    name = storable(text_of(call["function"].get("name")))
    opaque = seal(_PROTOCOL, _state_in(call))
    return ToolCall(str(call.get("id") or f"call_{index}"), name, storable(text), opaque)


def _state_in(part: Json) -> Json:
    return {key: part[key] for key in _STATE if part.get(key)}


def _counts_one_reply(data: Json, completion: Completion) -> bool:
    """llama.cpp, which adds `timings`, gives several choices with the usage of only one."""
    timings = data.get("timings")
    is_one = (
        isinstance(timings, dict) and timings.get("predicted_n") == completion.completion_tokens
    )
    return is_one and len(completion.replies) > 1


def _count_all(completion: Completion) -> Completion:
    first, *others = (len(tokens.reply_text(reply)) for reply in completion.replies)
    counted = completion.completion_tokens
    rate = counted / first if first else 1 / tokens.BYTES_PER_TOKEN
    return replace(
        completion,
        completion_tokens=counted + round(rate * sum(others)),
        estimated=True,
        notes=(*completion.notes, _ONE_REPLY_COUNTED),
    )
