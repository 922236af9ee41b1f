"""Which parameters a server takes, learnt from its refusals without changing what is measured.

One that can't change a reply is left out, and that is disclosed. So is a sampling setting that all
entries share, since reasoning models take none. Any other stops the run: without it, entries that
differ in it would be compared although they are equal.
"""

import math
from collections.abc import Container, Iterable

from mathchat.errors import FatalError
from mathchat.models.served.errors import STREAM, UNSUPPORTED, WITH_TOOLS, ErrorResponse
from mathchat.models.served.protocol import Json, Wire
from mathchat.models.types import Completion, Request

_QUICK_SECONDS = 5
"""A reply that will surely come so soon is not worth the CPU of a stream."""
# Stop strings are also looked for here. The rest are about storage, caches and routing.
_HARMLESS = ("seed", "stop", "stop_sequences", "store", "include", "cache_control", "plugins")
_NEUTRAL = {"temperature": 1, "top_p": 1}
_IGNORED_BY_OLLAMA = (
    *("top_k", "min_p", "repetition_penalty", "repeat_penalty"),
    *("chat_template_kwargs", "options", "think", "max_completion_tokens"),
)
_IGNORED_BY_THINKING_DEEPSEEK = ("temperature", "top_p", "presence_penalty", "frequency_penalty")


class Parameters:
    """Writes the bodies for one model."""

    def __init__(self, wire: Wire) -> None:
        self.notes: dict[str, str] = {}
        """What has to differ from the settings, by parameter."""
        self._spec = spec = wire.spec
        self._wire = wire
        self._dropped = set(wire.unsupported)
        self._taken: set[str] = set()
        self._stream = None if spec.stream == "auto" else spec.stream
        self._stream_learnt = False
        self._seconds_a_token = math.inf

    def body(self, request: Request, *, watched: bool = False) -> Json:
        """The body for `request`, as the server is known to want it."""
        wire = self._wire
        body = wire.body(request)
        if self._streams(request, watched):
            body = wire.streaming | body
        if limit := body.pop(wire.length_fields[0], None):
            body[self._length_fields()[0]] = limit
        return {
            name: value
            for name, value in body.items()
            if name not in self._dropped
            or (value != _NEUTRAL.get(name, value) and name not in request.uncompared)
        }

    def took(self, seconds: float, tokens: int) -> None:
        """Note the pace of the latest reply, or with no tokens that it never came."""
        self._seconds_a_token = seconds / tokens if tokens else math.inf

    def accepted(self, body: Json, completion: Completion, is_ollama: bool) -> None:
        """Note the fields of `body` that this server is known to take and then ignore."""
        self._taken.update(body)
        # Ollama's list is for chat and completions, which alone have a seed.
        ignored: Iterable[str] = _IGNORED_BY_OLLAMA if is_ollama and "seed" in body else ()
        thought = any(reply.reasoning for reply in completion.replies)
        if thought and self._spec.host_vendor == "DEEPSEEK":
            ignored = _IGNORED_BY_THINKING_DEEPSEEK
        for name in body.keys() & ignored:
            self.notes[name] = f"the server ignores the parameter '{name}', so it had no effect."

    def learn(self, error: ErrorResponse, body: Json, uncompared: Container[str] = ()) -> bool:
        """Whether the next body will differ from `body` in what the server objects to."""
        if error.is_overflow:
            return False
        named = error.named(name for name in body if name not in self._wire.essential)
        if self._learn_delivery(error, body, named):
            return True
        name = next((field for field in named if field not in self._wire.streaming), None)
        if name is None:
            return False
        if name in self._wire.length_fields:
            return error.says(UNSUPPORTED) and self._rename_limit(name)
        beside_tools = "tools" in body and error.says(WITH_TOOLS)
        if not (error.says(UNSUPPORTED) or beside_tools):
            return False
        is_spare = name in uncompared and name not in self._taken and not beside_tools
        if not (is_spare or name in _HARMLESS or body[name] == _NEUTRAL.get(name)):
            raise self._refused(name, error.said)
        self._dropped.add(name)
        self._note(name, "it was left out, so the server's default applied")
        return True

    def _streams(self, request: Request, watched: bool) -> bool:
        if self._stream is not None:
            return self._stream
        longest = (request.max_tokens or math.inf) * self._seconds_a_token
        is_quick = longest < min(_QUICK_SECONDS, self._spec.timeout / 10)
        # Parsers trim a whole thought, which would lose the space where this one goes on.
        return watched or not is_quick or request.in_thought

    def _learn_delivery(self, error: ErrorResponse, body: Json, named: list[str]) -> bool:
        if "n" in named:
            self._dropped.add("n")
            self._note("n", "replies were asked for one at a time")
            return True
        if options := set(named) & self._wire.streaming.keys() - {"stream"}:
            self._dropped |= options
            return True
        is_refused = error.blames_request or error.status == 501
        if not (is_refused and error.says(STREAM)):
            return False
        wanted = not body.get("stream")
        if not (wanted or error.says(UNSUPPORTED) or error.fields.get("param") == "stream"):
            return False
        if self._spec.stream != "auto":
            raise FatalError(
                f"{self._spec.url} {error.said} "
                f"Set 'stream: auto' for the model '{self._spec.title}'."
            )
        if self._stream_learnt:
            return self._stream == wanted
        self._stream, self._stream_learnt = wanted, True
        return True

    def _length_fields(self) -> list[str]:
        return [name for name in self._wire.length_fields if name not in self._dropped]

    def _rename_limit(self, name: str) -> bool:
        """The token limit is renamed but never dropped: without it, the bill has no bound."""
        if self._length_fields() == [name]:
            return False
        self._dropped.add(name)
        self._note(name, "the limit was sent under its other name")
        return True

    def _note(self, name: str, outcome: str) -> None:
        self.notes[name] = f"the server rejected the parameter '{name}'; {outcome}."

    def _refused(self, name: str, said: str) -> FatalError:
        remedy = f"Remove '{name}' from the settings of '{self._spec.title}' and of its methods"
        if name in _NEUTRAL:
            remedy += f", or set it to {_NEUTRAL[name]} there"
        if "responses" in said.lower():
            remedy += ", or set 'api: responses' for the model, if it is OpenAI's"
        return FatalError(
            f"{self._spec.url} {said} Leaving '{name}' out would change what is measured. "
            f"{remedy}, or use a server that takes it."
        )
