"""Gives follow-up questions the Python state that the first answer left.

A method frees its sandbox when it ends, and a search or a vote had many. So, as in the sandbox
itself, the code is the state: that of the transcript runs again, under the same seed and unseen,
before the first block of a follow-up.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import PrivateAttr

from mathchat.context import Context
from mathchat.fences import find_queries
from mathchat.methods import Method
from mathchat.methods.pot import ProgramOfThoughts
from mathchat.methods.pot_program import build_program
from mathchat.models import Message
from mathchat.sandbox import Limits
from mathchat.tools import Action, ToolResult
from mathchat.tools.arguments import from_json
from mathchat.tools.base import ArgumentError
from mathchat.tools.python import Python

_PYTHON = frozenset({"python", "py", "python3", "py3"})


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


def code_in(messages: Sequence[Message], method: Method) -> Iterator[str]:
    """The blocks of Python that `method` got from the model, in order."""
    for reply in (message for message in messages if message.role == "assistant"):
        if isinstance(method, ProgramOfThoughts):
            yield method.prompt.render("imports", problem="", subject="")
            yield build_program(reply.content, cut=False) or ""
        elif reply.tool_calls:
            yield from _called_code(reply)
        else:
            yield from (block.body for block in find_queries(reply.content, _PYTHON, cut=False))


def _called_code(reply: Message) -> Iterator[str]:
    for call in reply.tool_calls:
        with suppress(ArgumentError):
            code = from_json(call.arguments).get("code")
            if call.name.lower() in _PYTHON and isinstance(code, str):
                yield code
