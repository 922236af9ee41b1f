"""The tools by name, and tool lists, in which two tools of one name are refused at once."""

import inspect
import pkgutil
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny, ValidatorFunctionWrapHandler, WrapValidator

from mathchat.config.places import error_at
from mathchat.config.registry import Registry
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime
from mathchat.tools.base import NoModel, Tool
from mathchat.tools.functions import acceptable_name, action_from, tool_from_function
from mathchat.tools.mcp_client import McpServer
from mathchat.tools.toolbox import Toolbox, same_name

TOOLS = Registry(
    "tool",
    Tool,
    {
        "python": "mathchat.tools.python:Python",
        "wolfram": "mathchat.tools.wolfram:Wolfram",
        "calculator": "mathchat.tools.calculator:Calculator",
        "step_decomposer": "mathchat.tools.decomposer:StepDecomposer",
        "formula_lookup": "mathchat.tools.formulas:FormulaLookup",
        "mcp": "mathchat.tools.mcp_client:McpServer",
    },
    adapt=tool_from_function,
)


def _build_tool(value: object) -> Tool:
    """A tool from YAML. A mapping with a `command` and no `kind` is an MCP server."""
    if isinstance(value, dict) and "command" in value:
        value = {"kind": "mcp", **value}
    return TOOLS.build(value)


def tool_list(*entries: object) -> tuple[Tool, ...]:
    """Tools from names or mappings, as for a field's default."""
    return tuple(map(_build_tool, entries))


AnyTool = Annotated[SerializeAsAny[Tool], BeforeValidator(_build_tool)]
"""The type of one entry of a tool list."""


def _known_names(tool: Tool) -> set[str]:
    """The names that an entry gives away. A server's or a subclass's may show only once open."""
    if isinstance(tool, McpServer):
        return {acceptable_name(name) for name in tool.only}
    if tool.kind in TOOLS.builtins:
        return {tool.kind}
    try:
        source = pkgutil.resolve_name(tool.kind) if ":" in tool.kind else type(tool)
    except (ImportError, AttributeError, ValueError):
        return set()  # It was given as an object, which need not be importable.
    return set() if inspect.isclass(source) else {action_from(source).schema.name}


def _without_clashes(entries: Any, build: ValidatorFunctionWrapHandler) -> tuple[Tool, ...]:
    tools: tuple[Tool, ...] = build(entries)
    taken: set[str] = set()
    for index, tool in enumerate(tools):
        for name in sorted(_known_names(tool)):
            if name.lower() in taken:
                entry = entries[index] if isinstance(entries, Sequence) else None
                first_word = next(iter(entry)) if isinstance(entry, dict) else entry
                raise error_at(first_word, same_name(name))
            taken.add(name.lower())
    return tools


ToolList = Annotated[tuple[AnyTool, ...], WrapValidator(_without_clashes)]
"""The type of a method's tool list."""


async def check_names(tools: Sequence[Tool], runtime: Runtime) -> None:
    """Refuse the clashes that a config can't show, by opening the tools with no model."""
    await Toolbox.open(tools, Context(runtime, NoModel()))
