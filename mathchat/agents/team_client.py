"""The model clients and the code executor that a team is made from."""

import inspect
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from autogen_agentchat.agents import AssistantAgent
from autogen_core import CancellationToken, FunctionCall
from autogen_core.code_executor import CodeBlock, CodeExecutor, CodeResult
from autogen_core.models import (
    AssistantMessage,
    CreateResult,
    FunctionExecutionResultMessage,
    LLMMessage,
    RequestUsage,
    SystemMessage,
    UserMessage,
)
from autogen_core.tools import Tool
from pydantic import BaseModel, ValidationError

from mathchat.agents.client import ContextClient, usage_since
from mathchat.agents.rules import Texts
from mathchat.agents.team import TeamRun
from mathchat.agents.transcript import TASK_SOURCE, Call, tool_turns
from mathchat.agents.written_calls import with_written_calls
from mathchat.errors import InputError
from mathchat.models import Message, ModelSpec, Reply, ToolCall, ToolSchema
from mathchat.models.text.template import alternating
from mathchat.runtime.context import Context
from mathchat.sandbox import Limits
from mathchat.tools import sendable

_CREATE_ARGUMENTS = frozenset({"temperature", "max_tokens", "stop"})
_PYTHON = frozenset({"python", "py", "python3", "py3", ""})
_AUTOGEN_SYSTEM = inspect.signature(AssistantAgent).parameters["system_message"].default
JsonOutput = bool | type[BaseModel] | None
_ReplyKey = str | tuple[tuple[str, str, str], ...]


class TeamClient(ContextClient):
    """One model for any number of agents, each of which is a line of work of its own."""

    def __init__(self, run: TeamRun, text: Texts, role: str, model: ModelSpec | None) -> None:
        super().__init__(run.context.aside(role, model))
        self._run, self._text = run, text
        self._lines: dict[str, Context] = {}
        self._replies: dict[tuple[str, _ReplyKey], Reply] = {}
        """By agent, and by what AutoGen keeps of each. They go back to the model as they came."""

    async def create(
        self,
        messages: Sequence[LLMMessage],
        *,
        tools: Sequence[Any] = (),
        tool_choice: Any = "auto",
        json_output: JsonOutput = None,
        extra_create_args: Mapping[str, Any] | None = None,
        cancellation_token: CancellationToken | None = None,
    ) -> CreateResult:
        caller = self._run.caller()

        async def call() -> tuple[Call, CreateResult]:
            self._run.take_turn()
            if caller not in self._lines:
                self._lines[caller] = self._context.aside(caller)
            line = self._lines[caller]
            offered, before = _schemas(tools, tool_choice), line.usage
            turns = self._request(caller, messages, json_output)
            (reply,) = await line.ask(turns, tools=offered, **_sampling(extra_create_args or {}))
            if not offered or reply.cut:
                reply = replace(reply, tool_calls=())
            reply = with_written_calls(reply, offered, turns)
            result = _result(reply, json_output, usage_since(before, line))
            self._replies[caller, _key(result.content)] = reply
            system = turns[0].content if turns[0].role == "system" else ""
            given = result.content if isinstance(result.content, str) else ""
            return Call(caller, system, reply, given), result

        made, result = await self._run.step(call)
        self._run.transcript.add_call(made)
        if isinstance(result.content, str) and not _fits(result.content, json_output):
            self._run.end("truncated" if made.reply.cut else "no_answer")
        return result

    def _request(
        self, caller: str, messages: Sequence[LLMMessage], json_output: JsonOutput
    ) -> list[Message]:
        """The turns in a shape that any chat template takes."""
        turns: list[Message] = []
        for index, message in enumerate(messages):
            if isinstance(message, SystemMessage) and message.content == _AUTOGEN_SYSTEM:
                # It would replace the model's own. Teams may need its request for TERMINATE.
                turns.append(Message("user", message.content.partition(". ")[2]))
            elif isinstance(message, SystemMessage) and all(t.role == "system" for t in turns):
                texts = [*(turn.content for turn in turns), message.content]
                turns = [Message("system", "\n\n".join(texts))]
            elif isinstance(message, FunctionExecutionResultMessage):
                turns += tool_turns(message.content)
            elif isinstance(message, AssistantMessage):
                turns += [*self._nudge(turns), self._own_turn(caller, message)]
            else:
                around = messages[max(index - 1, 0) : index + 2]
                several = sum(isinstance(other, UserMessage) for other in around) > 1
                turns.append(self._heard(message, named=several))
        if json_output:
            schema = "" if json_output is True else json.dumps(json_output.model_json_schema())
            turns.append(Message("user", self._text("as_json", schema=schema)))
        return alternating([*turns, *self._nudge(turns)])

    def _nudge(self, turns: Sequence[Message]) -> list[Message]:
        if turns and turns[-1].role in ("user", "tool"):
            return []
        return [Message("user", self._text("go_on"))]

    def _heard(self, message: SystemMessage | UserMessage, *, named: bool) -> Message:
        parts = [message.content] if isinstance(message.content, str) else message.content
        if not all(isinstance(part, str) for part in parts):
            raise InputError("An agent sent an image, but a team's clients take only text.")
        text = "\n".join(map(str, parts))
        # Some servers reject the `name` field that AutoGen would use for this.
        if named and isinstance(message, UserMessage) and message.source != TASK_SOURCE:
            text = self._text("quote", speaker=message.source, text=text)
        return Message("user", text)

    def _own_turn(self, caller: str, message: AssistantMessage) -> Message:
        content = message.content
        if isinstance(content, str):
            reply = self._replies.get((caller, content), Reply(content))
            return replace(reply.message(), content=content)
        calls = tuple(ToolCall(call.id, call.name, call.arguments) for call in content)
        unknown = Reply(message.thought or "", tool_calls=calls)
        return sendable(self._replies.get((caller, _key(content)), unknown).message())


def _result(reply: Reply, json_output: JsonOutput, usage: RequestUsage) -> CreateResult:
    """Other agents, and conditions such as a mention of TERMINATE, don't read its thoughts."""
    text = reply.text
    if not reply.tool_calls:
        if json_output and "{" in text:
            text = text[text.index("{") : text.rfind("}") + 1]
        reason: Any = "length" if reply.cut else "stop"
        return CreateResult(content=text, finish_reason=reason, usage=usage, cached=False)
    return CreateResult(
        content=[FunctionCall(call.id, call.arguments, call.name) for call in reply.tool_calls],
        thought=text or None,
        finish_reason="function_calls",
        usage=usage,
        cached=False,
    )


def _key(content: str | Sequence[FunctionCall]) -> _ReplyKey:
    if isinstance(content, str):
        return content
    return tuple((call.id, call.name, call.arguments) for call in content)


def _schemas(tools: Sequence[Any], choice: Any) -> list[ToolSchema]:
    if choice not in ("auto", "none"):
        raise InputError("A team's clients can't force a tool call. Leave 'tool_choice' out.")
    schemas = [tool.schema if isinstance(tool, Tool) else tool for tool in tools]
    nothing = {"type": "object", "properties": {}}
    return [
        ToolSchema(tool["name"], tool.get("description", ""), dict(tool.get("parameters", nothing)))
        for tool in (schemas if choice == "auto" else ())
    ]


def _sampling(arguments: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := sorted(arguments.keys() - _CREATE_ARGUMENTS):
        raise InputError(
            f"A team's clients don't take '{unknown[0]}' in extra_create_args. "
            "Set it on the model in the config."
        )
    stop = arguments.get("stop") or ()
    return {**arguments, "stop": [stop] if isinstance(stop, str) else stop}


def _fits(text: str, json_output: JsonOutput) -> bool:
    """AutoGen would crash on a reply that breaks the schema, which is the model's fault."""
    if isinstance(json_output, type):
        try:
            json_output.model_validate_json(text)
        except ValidationError:
            return False
    return True


class SandboxExecutor(CodeExecutor):
    """Runs a team's Python in the sandbox. Each block sees what the earlier ones defined."""

    def __init__(self, run: TeamRun, name: str, limits: Limits, max_queries: int) -> None:
        self._run, self._max_queries = run, max_queries
        self._new_session = partial(run.context.aside(name).session, limits)
        self._session = self._new_session()

    async def execute_code_blocks(
        self, code_blocks: list[CodeBlock], cancellation_token: CancellationToken
    ) -> CodeResult:
        return await self._run.step(partial(self._execute, code_blocks), alone=True)

    async def _execute(self, blocks: Sequence[CodeBlock]) -> CodeResult:
        outputs: list[str] = []
        for count, block in enumerate(blocks):
            if count == self._max_queries:
                return CodeResult(
                    1, "\n".join([*outputs, f"Only the first {count} blocks were run."])
                )
            if block.language.lower() not in _PYTHON:
                self._run.context.count_query(False)
                refusal = f"Only Python runs here, not {block.language}."
                return CodeResult(1, "\n".join([*outputs, refusal]))
            execution = await self._session.run(block.code)
            outputs += [execution.output] if execution.output else []
            if not execution.ok:
                return CodeResult(1, "\n".join(outputs))
        return CodeResult(0, "\n".join(outputs))

    async def start(self) -> None:
        """The sandbox starts when it is first needed."""

    async def stop(self) -> None:
        self._session.close()

    async def restart(self) -> None:
        self._session.close()
        self._session = self._new_session()
