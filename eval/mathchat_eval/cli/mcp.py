"""`mathchat mcp`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer


def mcp(
    config: Annotated[
        Path | None, typer.Argument(help="A YAML file with 'tools', 'model' or 'timeout'.")
    ] = None,
    tool: Annotated[
        list[str] | None,
        typer.Option(help="Serve this tool, by name or module:function. Repeat for more."),
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="The model that writes step_decomposer's plans.")
    ] = None,
    base_url: Annotated[str | None, typer.Option(help="That model's endpoint.")] = None,
) -> None:
    """Serve the tools and check_answer to an MCP host, over standard input and output."""
    import asyncio

    from mathchat import extras
    from mathchat.apps.mcp_server import ServerConfig, serve
    from mathchat.config import validate
    from mathchat.config.yaml_files import load_mapping, merge

    extras.require("mcp", "mathchat mcp")
    data = load_mapping(config) if config else {}
    if tool:
        data["tools"] = tool
    if flags := {key: value for key, value in (("name", model), ("base_url", base_url)) if value}:
        data = merge(data, {"model": flags})
    # A user's module may print as it is imported, and standard output is the protocol's.
    with redirect_stdout(sys.stderr):
        settings = validate(ServerConfig, data, str(config or "mathchat mcp"))
    asyncio.run(serve(settings))
