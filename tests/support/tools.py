"""Calls tools directly, and scripts a model that calls them."""

import asyncio
import json

from mathchat.models.spec import build_model
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime
from mathchat.tools import Toolbox, tool_list
from mathchat.tools.base import NoModel
from support.sandbox import warm_sandbox
from support.servers import choice

BY_KEYWORDS = {"kind": "formula_lookup", "embeddings": "none"}


def use(tool, *queries, model=None):
    """The tool's result for each query: a fence's body, or a mapping of native arguments."""

    async def run():
        async with Runtime(sandbox=warm_sandbox()) as runtime:
            tools = tool_list(tool)
            await runtime.check(*tools)
            context = Context(runtime, build_model(model) if model else NoModel())
            toolbox = await Toolbox.open(tools, context)
            name = toolbox.schemas[0].name
            return [
                await toolbox.query(name, query)
                if isinstance(query, str)
                else await toolbox.call(name, json.dumps(query))
                for query in queries
            ]

    return asyncio.run(run())


def calling(*calls, finish_reason="tool_calls"):
    """A reply that makes native calls, each a name with arguments as a mapping or as raw text."""
    tool_calls = [
        {
            "id": f"call{index}",
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for index, (name, a) in enumerate(calls)
    ]
    return choice(None, finish_reason, tool_calls=tool_calls)


def tool_results(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]
