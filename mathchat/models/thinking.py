"""Reading replies into thought and text, wherever the server put the thinking.

Some chat templates open the thought themselves, so a reply that is cut off in mid-thought shows no
mark and looks like any other. A cut reply is therefore a thought unless something shows otherwise.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from mathchat.answers import marks_thinking, split_thinking, strip_thinking
from mathchat.models.spec import ModelSpec
from mathchat.models.types import Completion, Message, Reply, Request

Start = Literal["inside", "outside", "unknown"]
"""Where a reply begins, with regard to a thought."""

_OFF = {
    "enable_thinking": False,
    "thinking": False,
    "think": False,
    "thinking.type": "disabled",
    "reasoning_effort": "none",
    "reasoning.effort": "none",
    "reasoning.enabled": False,
}
"""The fields, of a request or of its chat template, that switch thinking off."""
_OFF_IN_SYSTEM = "/no_think"
# Not an indent, which may begin the body of a function.
_GAP_AFTER_THOUGHT = re.compile(r"\A\s*\n|\A (?! )")


def read_replies(completion: Completion, request: Request, model: ModelSpec) -> list[Reply]:
    """The replies, each with its thinking in `reasoning` and the rest in `text`.

    A reply that needs no change is returned itself.
    """
    if request.thought is not None:
        return list(completion.replies)  # Only the provider knows how it wrote that thought.
    start = _start_of_turn(request.messages[-1].content) if request.continues else "unknown"
    if start == "unknown":
        start = "outside" if _thought_is_hidden(completion) else _start_of(model, request)
    return [_with_thought_apart(reply, start, request) for reply in completion.replies]


def _with_thought_apart(reply: Reply, start: Start, request: Request) -> Reply:
    """A reply that the model ended itself, not a limit or a stop string, is its answer."""
    thought, text = reply.reasoning or "", reply.text
    if marks_thinking(text):
        marked, text = split_thinking(text)
        thought += marked
    elif not thought.strip():
        broke_off = (reply.cut and start != "outside") or (request.stop and start == "inside")
        if reply.tool_calls or not broke_off:
            return reply
        thought, text = thought + text, ""
    # Servers trim a thought in different ways. The parts of a longer turn keep their seams.
    if not (reply.cut or request.continues):
        thought, text = thought.strip(), _GAP_AFTER_THOUGHT.sub("", text)
    read = replace(reply, text=text, reasoning=thought or None)
    return reply if read == reply else read


def is_thinking_off(settings: Mapping[str, Any], messages: Sequence[Message] = ()) -> bool:
    """Whether a model's settings, or a system message, say that it does not think."""
    if settings.get("thinks") is not None:
        return not settings["thinks"]
    body = settings.get("extra_body") or {}
    places = filter(
        None, (body, body.get("chat_template_kwargs"), settings.get("template_options"))
    )
    if any(_value_at(place, path) == off for place in places for path, off in _OFF.items()):
        return True
    return any(turn.role == "system" and _OFF_IN_SYSTEM in turn.content for turn in messages)


def _value_at(data: object, path: str) -> object:
    for key in path.split("."):
        data = data.get(key) if isinstance(data, Mapping) else None
    return data


def _start_of(model: ModelSpec, request: Request) -> Start:
    if is_thinking_off(vars(model), request.messages):
        return "outside"
    if model.thinks:
        return "inside"
    return "outside" if _template_is_ours(model) and not request.continues else "unknown"


def _template_is_ours(model: ModelSpec) -> bool:
    """A template that is applied here has its opening mark, if any, put on the reply."""
    settings = vars(model)
    is_local_chat = model.provider == "local" and settings.get("api") != "completions"
    return is_local_chat or bool(settings.get("chat_template"))


def _start_of_turn(begun: str) -> Start:
    """Where an unfinished turn has got to."""
    if not marks_thinking(begun):
        return "unknown"
    return "inside" if strip_thinking(begun + ".") == strip_thinking(begun) else "outside"


def _thought_is_hidden(completion: Completion) -> bool:
    """Whether the server counted thinking that it kept to itself, and then went on to the text."""
    # The count is of all replies together, so it tells nothing about one of several.
    is_one = len(completion.replies) == 1
    return is_one and 0 < completion.reasoning_tokens < completion.completion_tokens
