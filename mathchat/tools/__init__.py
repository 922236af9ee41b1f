"""Tools: written once, and used through fenced queries, native tool calls and MCP."""

from mathchat.tools.base import Action, NoModel, Tool, ToolResult
from mathchat.tools.functions import action_from
from mathchat.tools.registry import AnyTool, ToolList, check_names, tool_list
from mathchat.tools.toolbox import Toolbox, ToolboxPrompt, sendable

__all__ = [
    "Action",
    "AnyTool",
    "NoModel",
    "Tool",
    "ToolList",
    "ToolResult",
    "Toolbox",
    "ToolboxPrompt",
    "action_from",
    "check_names",
    "sendable",
    "tool_list",
]
