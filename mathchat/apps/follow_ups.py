"""The method that answers the questions after the first, whichever method answered that."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mathchat.apps.earlier_code import ContinuedPython, code_in
from mathchat.attempt import Attempt, Question
from mathchat.context import Context
from mathchat.methods import Method, conclude
from mathchat.methods.mathchat import MathChat
from mathchat.methods.router import Router
from mathchat.methods.sandboxed import RunsCode
from mathchat.methods.tool_agent import ToolAgent
from mathchat.models import Message
from mathchat.search.sampling import Sampling
from mathchat.tools import Tool
from mathchat.tools.python import Python


class FollowUp(MathChat):
    """Goes on from the context's transcript, by MathChat's rules but for one.

    Any reply without a query is final, because "why?" has no answer to box.
    """

    async def __call__(self, question: Question, context: Context) -> Attempt:
        async with self.proxy_rules(self.prompt, question, context) as rules:
            context.say(Message("user", question.text))
            for turns_left in reversed(range(self.max_turns)):
                (reply,) = await context.ask(_alternating(context.transcript))
                context.say(reply.message())
                if not rules.queries_in(reply.text, cut=reply.cut):
                    return conclude(reply, question)
                if turns_left:
                    result = await rules.answer(reply.text, cut=reply.cut)
                    context.say(Message("user", await context.review(result)))
        return Attempt("max_turns")


def follow_up_method(method: Method, subject: str, transcript: Sequence[Message]) -> Method:
    """What continues `method`'s transcript, with its tools, its limits and its Python state."""
    limits: dict[str, Any] = {}
    while True:
        limits |= method.model_dump(
            include={"temperature", "max_tokens", "token_cap"}, exclude_none=True
        )
        if not isinstance(method, Router | Sampling):
            break
        method = method.method_for(subject) if isinstance(method, Router) else method.method
    python = ContinuedPython(earlier=tuple(code_in(transcript, method)))
    tools = tuple(python if isinstance(tool, Python) else tool for tool in _tools_of(method))
    changes = limits | {"tools": tools, "formulas": None}
    if isinstance(method, ToolAgent):
        prompt = method.prompt.model_copy(update={"system": "", "opening": "{{ problem }}"})
        return method.model_copy(update=changes | {"prompt": prompt})
    kind = next((kind for kind in (MathChat, RunsCode) if isinstance(method, kind)), Method)
    inherited = {name: getattr(method, name) for name in kind.model_fields}
    return FollowUp().model_copy(update=inherited | changes)


def runs_fenced_python(method: Method) -> bool:
    """Whether a follow-up's method runs the fenced Python in a reply."""
    return isinstance(method, FollowUp) and any(isinstance(it, Python) for it in method.tools)


def _tools_of(method: Method) -> Sequence[Tool]:
    if isinstance(method, MathChat | ToolAgent):
        return method.tools
    return [Python()] if isinstance(method, RunsCode) else []


def _alternating(messages: Sequence[Message]) -> list[Message]:
    """Some chat templates refuse two user turns in a row, as when a program's output came last."""
    joined: list[Message] = []
    for message in messages:
        if joined and message.role == joined[-1].role == "user":
            message = replace(message, content=f"{joined.pop().content}\n\n{message.content}")
        joined.append(message)
    return joined
