"""Tools: written once, and used through fenced queries, native tool calls and MCP."""

from mathchat.tools.base import Action, Tool, ToolResult
from mathchat.tools.functions import action_from
from mathchat.tools.registry import AnyTool, tool_list
from mathchat.tools.toolbox import Toolbox, ToolboxPrompt, open_toolbox

__all__ = [
    "Action",
    "AnyTool",
    "Tool",
    "ToolResult",
    "Toolbox",
    "ToolboxPrompt",
    "action_from",
    "open_toolbox",
    "tool_list",
]
