"""The chunks of a streamed chat completion, put together as the plain response."""

import json
from collections import defaultdict
from typing import Any

from mathchat.models.served.protocol import Json, Write

REASONING_FIELDS = ("reasoning_content", "reasoning")
_TEXTS = frozenset({"content", "refusal", *REASONING_FIELDS})
# Pieces of one of OpenRouter's `reasoning_details` continue these fields, and repeat the others.
_CONTINUED = ("text", "summary", "thinking")


def text_of(content: Any, kind: str = "text") -> str:
    """Content is a string, or a list of parts of several kinds."""
    if isinstance(content, str) or not content:
        return (content or "") if kind == "text" else ""
    return "".join(text_of(part[kind]) for part in content if part.get("type", "text") == kind)


class ChatGatherer:
    """The response gains `intact`, since Ollama gives no other sign of having ended a reply."""

    def __init__(self, write: Write | None) -> None:
        self._write = write
        self._head: Json = {}
        self._choices: dict[int, _Choice] = {}
        self._counts: list[Json] = []

    def add(self, event: Json) -> int:
        if not self._head.get("model"):
            self._head |= {key: event.get(key) for key in ("model", "system_fingerprint")}
        if event.get("service_tier"):
            self._head["service_tier"] = event["service_tier"]
        if usage := event.get("usage"):
            self._add_usage(usage, event.get("timings"))
        chars = 0
        for piece in event.get("choices") or ():
            index = piece.get("index") or 0
            choice = self._choices.get(index)
            if choice is None:
                choice = self._choices[index] = _Choice(None if index else self._write)
                chars += 1
            chars += choice.add(piece)
        return chars

    def whole(self, intact: bool) -> Json:
        choices = [self._choices[index].whole() for index in sorted(self._choices)]
        data = self._head | {"choices": choices, "intact": intact}
        if len(choices) > 1 and len(self._counts) == len(choices):
            written = sum(usage["completion_tokens"] for usage in self._counts)
            read = self._counts[0]["prompt_tokens"]
            data["usage"] = {"prompt_tokens": read, "completion_tokens": written}
            del data["timings"]
        return data

    def _add_usage(self, usage: Json, timings: Json | None) -> None:
        self._head |= {"usage": usage, "timings": timings}
        # llama.cpp counts each of several choices by itself.
        if timings and timings.get("predicted_n") == usage.get("completion_tokens"):
            self._counts.append(usage)


class _Choice:
    def __init__(self, write: Write | None) -> None:
        self._write = write
        self._ending: Json = {}
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        self._calls: list[Json] = []
        self._call_at: dict[int, Json] = {}
        self._others: Json = {}

    def add(self, piece: Json) -> int:
        """An empty delta is no progress: gateways send those while their provider hangs."""
        chars = 0
        last = None
        for key, value in (piece.get("delta") or piece.get("message") or {}).items():
            if key in _TEXTS and isinstance(value, str):
                texts = self._texts[key]  # An empty field shows that the server has it.
                if not value:
                    continue
                texts.append(value)
                if value != last:  # vLLM sends the same thinking under both names.
                    chars += len(last := value)
                    if self._write:
                        self._write(value, key in REASONING_FIELDS)
            elif value is not None:
                chars += self._add_other(key, value)
        if piece.get("finish_reason") or piece.get("error"):
            chars += not self._ending
            # A failure stands, even if a gateway then closes the stream with "stop".
            self._ending = {key: value for key, value in piece.items() if value} | self._ending
        return chars

    def whole(self) -> Json:
        message = self._others | {key: "".join(parts) for key, parts in self._texts.items()}
        if self._calls:
            message["tool_calls"] = [
                call | {"function": {"name": call["name"], "arguments": "".join(call["arguments"])}}
                for call in self._calls
            ]
        return self._ending | {"delta": None, "message": message or None}

    def _add_other(self, key: str, value: Any) -> int:
        if key == "tool_calls":
            return sum(map(self._add_to_call, value))
        if key == "content":
            parts = {"reasoning_content": text_of(value, "thinking"), "content": text_of(value)}
            return self.add({"delta": {name: text for name, text in parts.items() if text}})
        if isinstance(value, list):
            _extend(self._others.setdefault(key, []), value)
        else:
            self._others[key] = value
        return int(bool(value) and key != "role")

    def _add_to_call(self, piece: Json) -> int:
        index, named = piece.get("index") or 0, piece.get("id")
        function = piece.get("function") or {}
        call, name = self._call_at.get(index), function.get("name")
        # Gemini gives all its calls the same index, or none, and at times no id.
        if call is None or (name and call["name"] and _is_another(call, named)):
            call = self._call_at[index] = {"name": "", "arguments": []}
            self._calls.append(call)
        call["name"] = call["name"] or name
        if arguments := function.get("arguments"):
            call["arguments"].append(
                arguments if isinstance(arguments, str) else json.dumps(arguments)
            )
        for key, value in piece.items():
            if value and key not in ("index", "function", "name", "arguments"):
                call.setdefault(key, value)
        return len(str(arguments)) if arguments else 1


def _is_another(call: Json, named: str | None) -> bool:
    """Whether a piece with a name starts a call. Some servers repeat the name in every piece."""
    if named and call.get("id"):
        return bool(named != call["id"])
    try:
        json.loads("".join(call["arguments"]))
    except ValueError:
        return False
    return True


def _extend(items: list[Any], pieces: list[Any]) -> None:
    for piece in pieces:
        if items and (field := _continued_field(items[-1], piece)):
            text = (items[-1][field] or "") + (piece.get(field) or "")
            items[-1] |= {key: value for key, value in piece.items() if value} | {field: text}
        else:
            items.append(piece)


def _continued_field(last: object, piece: object) -> str | None:
    if not (isinstance(last, dict) and isinstance(piece, dict)):
        return None
    same = all(last.get(key) == piece.get(key) for key in ("type", "index"))
    return next((key for key in _CONTINUED if same and key in last), None)
