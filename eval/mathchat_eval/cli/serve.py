"""The commands that serve: `ui` and `mcp`."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from mathchat_eval.cli import flags
from mathchat_eval.cli.run import BaseUrl, KeyVariable


def ui(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 7860,
    host: Annotated[
        str, typer.Option(help="Any but loopback needs a password, in MATHCHAT_UI_PASSWORD.")
    ] = "127.0.0.1",
    results: Annotated[Path, typer.Option(help="The folder of runs to list.")] = Path("results"),
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Offer only this method. May be repeated."),
    ] = None,
    model: flags.ModelName = None,
    base_url: BaseUrl = None,
    api_key_env: KeyVariable = None,
    preset: flags.Preset = None,
    prompt: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Offer this prompt file too. May be repeated."),
    ] = None,
    tools: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Offer these tools too, as in wolfram."),
    ] = None,
    config: flags.ConfigName = None,
    settings: flags.Settings = None,
) -> None:
    """Serve a web page to solve problems and equations, and to open the runs' reports."""
    from mathchat import extras
    from mathchat.tools import tool_list
    from mathchat_eval.cli.interactive import choosing
    from mathchat_eval.ui.menu import Menu
    from mathchat_eval.ui.visits import Visits

    extras.require("ui", "mathchat ui")
    from mathchat_eval.ui.guard import PASSWORD_VARIABLE, listen

    password = os.environ.get(PASSWORD_VARIABLE, "")
    with listen(host, port, password) as listener:
        choice = choosing.Choice(
            config, method or (), model, base_url, api_key_env, preset, settings or ()
        )
        sweep = choosing.choose(choice, several=True)
        menu = Menu(
            sweep.models,
            sweep.methods,
            sweep.seed,
            choosing.example_source(sweep),
            prompts=[choosing.flagged(name, "--prompt") for name in prompt or ()],
            tools=tool_list(*choosing.tool_names(tools or ())),
        )
        # Gradio reads this as it is imported.
        os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
        from mathchat_eval.ui.server import serve

        visits = Visits(choosing.runtime_for(sweep), choosing.journal_for(sweep))
        serve(listener, password, menu, visits, results)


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
    api_key_env: KeyVariable = None,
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
    given = {"name": model, "base_url": base_url, "api_key_env": api_key_env}
    if changes := {key: value for key, value in given.items() if value}:
        own = data.get("model")
        data["model"] = merge({"name": own} if isinstance(own, str) else own or {}, changes)
    # A user's module may print as it is imported, and standard output is the protocol's.
    with redirect_stdout(sys.stderr):
        settings = validate(ServerConfig, data, str(config or "mathchat mcp"))
    asyncio.run(serve(settings))
