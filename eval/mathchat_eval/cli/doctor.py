"""`mathchat doctor`."""

from typing import Annotated

import typer

from mathchat_eval.cli import exits
from mathchat_eval.cli.run import BaseUrl, DatasetName, ModelName, Settings
from mathchat_eval.cli.terminal import console, printable


def doctor(
    config: Annotated[
        str | None, typer.Argument(help="Also check this config's data, endpoints and tools.")
    ] = None,
    settings: Settings = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    dataset: DatasetName = None,
) -> None:
    """Show the sandbox's level, the extras, and whether a config can run. No tokens are spent."""
    from mathchat_eval.health import check_machine, check_sweep
    from mathchat_eval.sweep import Flags, load_sweep

    checks = check_machine()
    if config:
        checks += check_sweep(load_sweep(config, Flags(settings or (), model, base_url, dataset)))
    styles = {"ok": "green", "note": "yellow", "FAIL": "bold red"}
    out = console()
    for check in checks:
        out.print(f"{check.state:<5}", style=styles[check.state], end="")
        out.print(printable(f"{check.subject}: {check.detail}"))
    if any(check.state == "FAIL" for check in checks):
        raise typer.Exit(exits.BAD_INPUT)
