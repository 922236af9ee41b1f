"""Serves the tools, and the grader, over MCP on standard input and output."""

import json
from dataclasses import asdict
from typing import Annotated

from pydantic import Field

from mathchat.answers import gold_fault, grade, grade_answer
from mathchat.config import Options
from mathchat.errors import MathChatError
from mathchat.models import AnyModel
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime
from mathchat.sandbox import Limits
from mathchat.tools import AnyTool, Tool, Toolbox, ToolResult, tool_list
from mathchat.tools.base import NoModel
from mathchat.tools.wolfram import Wolfram
from mathchat.version import __version__

_Text = Annotated[str, Field(max_length=200_000)]


def check_answer(
    gold: Annotated[_Text, "The reference answer, in LaTeX or plain notation."],
    response: Annotated[_Text, "The answer to check: alone, or a solution that ends with it."],
    problem: Annotated[_Text, "The problem, which can settle units and rounding."] = "",
) -> ToolResult:
    """Decide whether an answer is mathematically equal to a reference answer.

    Returns JSON with a verdict (correct, wrong, no_answer or undecided) and its reason.
    """
    if fault := gold_fault(gold, problem):
        return ToolResult(False, f"gold: {fault}")
    result = grade(gold, response, problem=problem)
    if result.verdict == "no_answer":
        result = grade_answer(gold, response.strip(), problem=problem)
    return ToolResult(True, json.dumps({"correct": result.correct, **asdict(result)}))


def default_tools() -> tuple[Tool, ...]:
    """Every built-in tool; wolfram only where its AppID is set."""
    wolfram = ["wolfram"] if Wolfram().app_id else []
    return tool_list("calculator", "formula_lookup", "step_decomposer", "python", *wolfram)


class ServerConfig(Options):
    """What `mathchat mcp` serves, beside `check_answer`."""

    tools: tuple[AnyTool, ...] = Field(default_factory=default_tools)
    model: AnyModel | None = None
    """The model that writes the decomposer's plans."""
    timeout: float = Field(default=Limits().cpu_seconds, gt=0, le=3600)
    """CPU seconds a block of Python."""


async def serve(config: ServerConfig) -> None:
    """Serve until the host closes standard input.

    Nothing is checked or loaded first, since hosts wait only seconds for a server to start.
    """
    from mcp import MCPError, types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server

    async def list_tools(_request: object, _params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=s.name, description=s.description, input_schema=s.parameters)
            for s in toolbox.schemas
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            result = await toolbox.call(params.name, json.dumps(params.arguments or {}))
        except MathChatError as error:
            # As a protocol error, so that a sweep can tell an outage from a bad query.
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None
        content = types.TextContent(type="text", text=result.output)
        return types.CallToolResult(content=[content], is_error=not result.ok)

    server = Server(
        "mathchat", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool
    )
    offered = (*config.tools, *tool_list(f"{__name__}:check_answer"))
    async with Runtime() as runtime:
        context = Context(runtime, config.model or NoModel())
        toolbox = await Toolbox.open(offered, context, Limits(cpu_seconds=config.timeout))
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())
