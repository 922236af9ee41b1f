"""What a wire protocol supplies, and what they all need for reading."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Protocol

from mathchat.models.served.errors import raise_error_in
from mathchat.models.served.settings import ServerSettings
from mathchat.models.types import (
    Completion,
    Filtered,
    Reply,
    Request,
    ToolCall,
    ToolSchema,
    TransientError,
)

Json = dict[str, Any]
Write = Callable[[str, bool], None]
"""Takes a piece of the first reply as it comes, and whether that is thinking."""

MALFORMED = (AttributeError, LookupError, TypeError, ValueError, OverflowError)
"""What reading a response in another form than the expected one raises."""

_FINISHED = {
    *("stop", "stop_sequence", "eos", "eos_token", "end_turn", "complete", "completed"),
    *("tool_calls", "tool_call", "tool_use", "function_call"),
}
_CUT = {
    *("length", "max_tokens", "max_output_tokens", "model_length", "context_length"),
    *("model_context_window_exceeded", "repetition"),
}
_FILTERED = re.compile(
    r"content.?filter|safety|refusal|recitation|prohibited|blocklist|sensitive|guardrail|spii"
)
"""Reasons for ending that blame the content."""
_SURROGATE = re.compile("[\ud800-\udfff]")


class Gatherer(Protocol):
    """Puts a stream's events together into the response that would have come unstreamed."""

    def add(self, event: Json) -> int:
        """Take an event. Returns the characters that it adds: 1 for other progress, 0 for none.

        Those with an `error` don't get here.
        """

    def whole(self, intact: bool) -> Json:
        """The response so far. `intact` says that the server ended the stream in good order."""


class Wire:
    """One wire protocol, as one model speaks it. Its methods may raise any of `MALFORMED`."""

    path: str
    models_path = "/models"
    essential: tuple[str, ...] = ("model", "messages", "tools")
    """Fields that are never left out, whatever the server says."""
    length_fields: tuple[str, ...] = ("max_tokens",)
    """The names that servers know the token limit by. `body` uses the first."""
    streaming: Json = {"stream": True}
    """The fields that ask for a stream."""
    least_tokens = 1
    """The lowest token limit that servers take, which probes use."""
    unsupported: tuple[str, ...] = ()
    """Fields that the settings say not to send."""
    takes_thought_apart: bool | None = False
    """Whether an unfinished turn's thought is sent in its own field. None: ask the server."""
    as_text: "Wire | None" = None
    """The protocol that takes this one's prompt as the server's template has written it."""

    def __init__(self, spec: ServerSettings) -> None:
        self.spec = spec

    def body(self, request: Request) -> Json:
        """The whole body for `request`, the model's own settings included."""
        raise NotImplementedError

    def counts(self, data: Json) -> Completion:
        """The tokens that any response reports, with 0 for a missing count, and no replies."""
        raise NotImplementedError

    def read(self, data: Json, request: Request) -> Completion:
        """Those counts and the replies, from a response that holds no error.

        Raises `TransientError` unless the response shows that the model finished or hit its limit.
        """
        raise NotImplementedError

    def cut_short(self, data: Json) -> Json:
        """A response that was broken off here, as if it had hit its limit."""
        raise NotImplementedError

    def gatherer(self, write: Write | None) -> Gatherer:
        """A fresh one, for one stream. `write` is None unless somebody follows it."""
        raise NotImplementedError

    def is_ollama(self, data: Json) -> bool:
        """Whether the settings or a response show that the server is Ollama."""
        return self.spec.server == "ollama" or data.get("system_fingerprint") == "fp_ollama"


def read_response(wire: Wire, data: Json, request: Request) -> Completion:
    """The completion in a whole response. Raises `ErrorResponse` or `TransientError` for none."""
    with well_formed():
        for part in (data, *(data.get("choices") or ())):
            raise_error_in(part, wire.spec)
        return wire.read(data, request)


@contextmanager
def well_formed() -> Iterator[None]:
    """A response in another form than the expected one is a failure that may pass."""
    try:
        yield
    except MALFORMED:
        raise TransientError("its response is not in the expected form.") from None


def was_cut(reason: object) -> bool:
    """Whether a reply hit a limit, by its reason for ending. Raises unless it did or finished."""
    name = str(reason).lower()
    if name in _FINISHED or name in _CUT:
        return name in _CUT
    if _FILTERED.search(name):
        raise Filtered(f"its content filter stopped the reply ({reason!s:.60}).")
    if not reason:
        raise TransientError("the reply ended with no sign that the model had finished.")
    raise TransientError(f"the reply ended with {reason!r:.60}, not by finishing.")


def unreadable_call(written: str, request: Request) -> Reply:
    """The reply of a model whose tool call the server couldn't read: a query that will fail."""
    if not request.tools:
        return Reply("")
    named = (tool for tool in request.tools if tool.name in written)
    name = next(named, request.tools[0]).name
    # Mistral takes only ids of nine letters and digits. The arguments are never valid JSON.
    call = ToolCall(f"{request.seed % 10**9:09}", name, storable(f"(unreadable) {written}".strip()))
    return Reply("", tool_calls=(call,))


def given(**fields: object) -> Json:
    """The fields that are not None."""
    return {name: value for name, value in fields.items() if value is not None}


def count_at(data: Any, *path: str) -> int:
    """The count at `path` in a response's usage, or 0 if there is none."""
    with suppress(*MALFORMED):
        for key in ("usage", *path):
            data = data[key]
        return max(0, int(data))
    return 0


def stop_at(text: str, cut: bool, stop: tuple[str, ...]) -> tuple[str, bool]:
    """The text up to a stop mark, for servers that reject or ignore them, and if it is cut."""
    for mark in stop:
        if mark and mark in text:
            text, cut = text.partition(mark)[0], False
    return text, cut


def storable(text: str) -> str:
    """Half of a split character is valid in JSON, but can't be stored as UTF-8."""
    if not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def parameters_of(tool: ToolSchema) -> Json:
    """A tool's JSON schema. MCP allows an object with no `properties`, and OpenAI doesn't."""
    return tool.parameters | {
        "type": tool.parameters.get("type", "object"),
        "properties": tool.parameters.get("properties") or {},
    }


def seal(protocol: str, state: Json) -> str | None:
    """A provider's state as the `opaque` of a reply or a tool call."""
    return json.dumps({protocol: state}) if state else None


def unseal(protocol: str, opaque: str | None) -> Json:
    """That state again. Another protocol's, as in a transcript shown to a critic, is left out."""
    state: Json = json.loads(opaque).get(protocol, {}) if opaque else {}
    return state
