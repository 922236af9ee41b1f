"""Answers the questions after the first, with the Python state that the first answer left.

A method frees its sandbox when it ends, and a search or a vote had many. So, as in the sandbox
itself, the code is the state: that of the transcript runs again, under the same seed and unseen,
before the first block of a follow-up.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import PrivateAttr

from mathchat.answers import MAX_QUERIES, find_queries
from mathchat.methods import Method, conclude
from mathchat.methods.base import RunsCode
from mathchat.methods.mathchat import MathChat
from mathchat.methods.pot import ProgramOfThoughts, build_program
from mathchat.methods.router import Router
from mathchat.methods.tool_agent import ToolAgent
from mathchat.methods.vote import Sampling
from mathchat.models import Message
from mathchat.runtime.attempt import Attempt, Question
from mathchat.runtime.context import Context
from mathchat.sandbox import Limits
from mathchat.tools import Action, Tool, ToolResult
from mathchat.tools.base import ArgumentError
from mathchat.tools.python import Python
from mathchat.tools.toolbox import from_json

_PYTHON = frozenset({"python", "py", "python3", "py3"})
_LIMITS = {"temperature", "max_tokens", "token_cap", "thinking_budget"}


class ContinuedPython(Python):
    """Python whose state begins with `earlier`, and lasts from one question to the next."""

    kind: str = "python"
    earlier: tuple[str, ...] = ()

    _python: Action | None = PrivateAttr(default=None)
    _restored: int = PrivateAttr(default=0)

    async def actions(self, context: Context, limits: Limits) -> Sequence[Action]:
        if self._python is None:
            (self._python,) = await super().actions(context, limits)
        python = self._python

        async def run(arguments: dict[str, Any], context: Context) -> ToolResult:
            uncounted = Context(context.runtime, context.model)
            context.on_close(uncounted.close)
            for code in self.earlier[self._restored :]:
                await python.run({"code": code}, uncounted)
                self._restored += 1
            return await python.run(arguments, context)

        return [replace(python, run=run)]


def _code_in(messages: Sequence[Message], method: Method) -> Iterator[str]:
    """The blocks of Python that `method` got from the model, in order."""
    for reply in (message for message in messages if message.role == "assistant"):
        if isinstance(method, ProgramOfThoughts):
            yield method.prompt.render("imports", problem="", subject="")
            yield build_program(reply.content, cut=False) or ""
        elif reply.tool_calls:
            yield from _called_code(reply)
        else:
            ran = find_queries(reply.content, _PYTHON, cut=False)
            yield from (block.body for block in ran[: getattr(method, "max_queries", MAX_QUERIES)])


def _called_code(reply: Message) -> Iterator[str]:
    for call in reply.tool_calls:
        with suppress(ArgumentError):
            code = from_json(call.arguments).get("code")
            if call.name.lower() in _PYTHON and isinstance(code, str):
                yield code


class FollowUp(MathChat):
    """Goes on from the context's transcript, by MathChat's rules but for one.

    Any reply without a query is final, because "why?" has no answer to box.
    """

    needs_box = False

    async def __call__(self, question: Question, context: Context) -> Attempt:
        from mathchat.agents.conversation import Conversation

        rules = await self.proxy_rules(self.prompt, question, context)
        conversation = Conversation(context, rules, earlier=context.transcript)
        if await conversation.run(question.text, max_turns=self.max_turns, max_cut_replies=1):
            return conclude(conversation.last_reply, question)
        return Attempt("max_turns")


def follow_up_method(method: Method, subject: str, transcript: Sequence[Message]) -> Method:
    """What continues `method`'s transcript, with its tools, its limits and its Python state."""
    limits: dict[str, Any] = {}
    while True:
        limits |= method.model_dump(include=_LIMITS, exclude_none=True)
        if not isinstance(method, Router | Sampling):
            break
        method = method.method_for(subject) if isinstance(method, Router) else method.method
    python = ContinuedPython(earlier=tuple(_code_in(transcript, method)))
    tools: tuple[Tool, ...] = (python,) if isinstance(method, RunsCode) else ()
    if isinstance(method, MathChat | ToolAgent):
        tools = tuple(python if isinstance(tool, Python) else tool for tool in method.tools)
    changes = limits | {"tools": tools, "formulas": None}
    if isinstance(method, ToolAgent):
        prompt = method.prompt.model_copy(update={"system": "", "opening": "{{ problem }}"})
        return method.model_copy(update=changes | {"prompt": prompt})
    kind = next((kind for kind in (MathChat, RunsCode) if isinstance(method, kind)), Method)
    inherited = {name: getattr(method, name) for name in kind.model_fields}
    return FollowUp().model_copy(update=inherited | changes)


def runs_fenced_python(method: Method) -> bool:
    """Whether a follow-up's method runs the fenced Python in a reply."""
    return isinstance(method, FollowUp) and any(isinstance(tool, Python) for tool in method.tools)
