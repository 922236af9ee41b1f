"""The tools of one conversation. Each call is read, journalled once and counted as one query."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any, Self

from mathchat.config import Prompt
from mathchat.errors import InputError
from mathchat.models.types import Message, ToolCall, ToolSchema
from mathchat.runtime.context import Context
from mathchat.runtime.resources import together
from mathchat.sandbox import Limits
from mathchat.tools.base import Action, ArgumentError, Tool, ToolResult

MAX_CHARS = 1_000_000

_EXPLAINED_BY_PROMPTS = ("python", "wolfram")


def from_json(text: str) -> dict[str, Any]:
    """The arguments of a native call. Raises `ArgumentError`."""
    arguments = _parse(text) if text.strip() else {}
    if not isinstance(arguments, dict):
        raise ArgumentError("expected a JSON object")
    return arguments


def _from_fence(body: str, schema: ToolSchema) -> dict[str, Any]:
    """The arguments of a fenced query: a JSON object of them, or else the first one alone."""
    parameters = schema.parameters.get("properties", {})
    with suppress(ArgumentError):
        arguments = from_json(body)
        # A Python block may well be a bare dict, so the keys must show that these are arguments.
        if arguments.keys() & parameters.keys():
            return arguments
    if not parameters:
        return {}
    name, first = next(iter(parameters.items()))
    # With one parameter the body may be code, and else a parameter's name marks it as broken JSON.
    names_one = len(parameters) > 1 and any(f'"{key}":' in body for key in parameters)
    if names_one and body.lstrip().startswith("{"):
        return from_json(body)
    if not _takes_text(first):
        with suppress(ArgumentError):
            return {name: _parse(body)}
    return {name: body}


def _takes_text(parameter: object) -> bool:
    if not isinstance(parameter, dict):
        return False
    return "string" in parameter.get("type", ()) or any(
        map(_takes_text, parameter.get("anyOf", ()))
    )


def _parse(text: str) -> Any:
    if len(text) > MAX_CHARS:
        raise ArgumentError(f"over the limit of {MAX_CHARS:,} characters")
    try:
        # Not strict: models put real line breaks in strings of code.
        value = json.loads(text, strict=False)
        json.dumps(value, ensure_ascii=False).encode()  # Half of a surrogate pair can't be stored.
    except (ValueError, RecursionError) as error:
        raise ArgumentError(f"not valid JSON ({error})") from None
    return value


class ToolboxPrompt(Prompt):
    """How to write fenced queries, and the answers to calls that can't be made."""

    default = "toolbox"
    variables_in = {
        "fence_guide": frozenset({"tools"}),
        "unknown_tool": frozenset({"name", "names"}),
        "bad_arguments": frozenset({"name", "fault"}),
    }

    fence_guide: str
    unknown_tool: str
    bad_arguments: str


_standard_prompt = cache(ToolboxPrompt.standard)


class Toolbox:
    """Answers fenced queries and native calls. Await one at a time, or use `call_all`."""

    def __init__(self, actions: Sequence[Action], context: Context, prompt: ToolboxPrompt) -> None:
        self._context = context
        self._prompt = prompt
        named: dict[str, Action] = {}
        for action in actions:
            if named.setdefault(action.schema.name.lower(), action) is not action:
                raise InputError(same_name(action.schema.name))
        self._by_name = {alias: action for action in actions for alias in action.aliases} | named
        self.languages = frozenset(self._by_name)
        """The fence names that `query` answers, in lower case."""
        self.schemas = tuple(action.schema for action in named.values())
        """The tools as native calling describes them."""

    @classmethod
    async def open(
        cls,
        tools: Iterable[Tool],
        context: Context,
        limits: Limits | None = None,
        prompt: ToolboxPrompt | None = None,
    ) -> Self:
        """The toolbox of one conversation. Its sandbox is freed when `context` closes."""
        offers = [await tool.actions(context, limits or Limits()) for tool in tools]
        return cls([*chain(*offers)], context, prompt or _standard_prompt())

    @property
    def guide(self) -> str:
        """How to query each tool other than python and wolfram by a fence. Empty if none."""
        tools = [schema for schema in self.schemas if schema.name not in _EXPLAINED_BY_PROMPTS]
        return self._prompt.render("fence_guide", tools=tools) if tools else ""

    async def query(self, language: str, body: str) -> ToolResult:
        """Answer a fenced query, whose body is the first argument or a JSON object of them."""
        return await self._answer(language, body, self._context, fenced=True)

    async def call(self, name: str, json_arguments: str) -> ToolResult:
        """Answer a native call. An unknown tool or malformed arguments give a failed result."""
        return await self._answer(name, json_arguments, self._context)

    async def call_all(self, calls: Sequence[ToolCall]) -> list[ToolResult]:
        """Answer the calls of the transcript's last turn at once, the stateful ones in order."""
        results: dict[int, ToolResult] = {}

        async def run(indices: list[int]) -> None:
            for index in indices:
                own = self._context.aside(f"call{len(self._context.transcript)}.{index}")
                call = calls[index]
                results[index] = await self._answer(call.name, call.arguments, own)

        actions = (self._by_name.get(call.name.lower()) for call in calls)
        stateful = [index for index, action in enumerate(actions) if action and action.stateful]
        alone = [[index] for index in range(len(calls)) if index not in stateful]
        await together(run(indices) for indices in (stateful, *alone))
        return [results[index] for index in range(len(calls))]

    async def _answer(
        self, name: str, text: str, context: Context, *, fenced: bool = False
    ) -> ToolResult:
        action = self._by_name.get(name.lower())

        async def produce() -> ToolResult:
            if action is None:
                return self._refusal("unknown_tool", name, names=[s.name for s in self.schemas])
            try:
                arguments = _from_fence(text, action.schema) if fenced else from_json(text)
                return await action.run(arguments, context)
            except ArgumentError as fault:
                return self._refusal("bad_arguments", name, fault=str(fault))

        counted = context.queries
        if action and action.replayed:
            result = await produce()
        else:
            result = await context.recorded([name, text], ToolResult, produce)
        if context.queries == counted:  # A tool that ran code in a session is counted by it.
            context.count_query(result.ok)
        return result

    def _refusal(self, key: str, name: str, **values: object) -> ToolResult:
        return ToolResult(False, self._prompt.render(key, name=name, **values))


def same_name(name: str) -> str:
    """The fault of a tool list that offers `name` twice, and its fix."""
    return (
        f"Two tools are called '{name}'. Remove one from the tool list, "
        "or leave it out of an MCP server's with 'only'."
    )


def sendable(message: Message) -> Message:
    """vLLM and llama.cpp parse the arguments of past calls, and reject a request if they can't."""
    return replace(message, tool_calls=tuple(map(_well_formed, message.tool_calls)))


def _well_formed(call: ToolCall) -> ToolCall:
    try:
        arguments = from_json(call.arguments)
    except ArgumentError:
        arguments = {}
    return replace(call, arguments=json.dumps(arguments, ensure_ascii=False))
