"""`mathchat run`."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mathchat_eval.cli import exits
from mathchat_eval.cli.terminal import console

if TYPE_CHECKING:
    from mathchat_eval.progress import Display
    from mathchat_eval.sweep import Outcome

Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a value, as in samples=4 or methods.mathchat.max_turns=5. May be repeated.",
    ),
]
ModelName = Annotated[
    str | None, typer.Option(help="Use this model: one of the config's, or another in their place.")
]
BaseUrl = Annotated[
    str | None, typer.Option(help="An OpenAI-compatible endpoint, as in http://127.0.0.1:8080/v1.")
]
BaseUrls = Annotated[
    list[str] | None,
    typer.Option(
        "--base-url",
        metavar="URL",
        help="An OpenAI-compatible endpoint, as in http://127.0.0.1:8080/v1. Repeat for replicas.",
    ),
]
KeyVariable = Annotated[
    str | None, typer.Option(help="The environment variable that holds the server's key.")
]
DatasetName = Annotated[
    str | None,
    typer.Option(help="One of a suite's data sets, or other data: a name, hf:ID or a path."),
]


def run(
    config: Annotated[str, typer.Argument(help="A YAML file, or a name from 'mathchat list'.")],
    out: Annotated[Path | None, typer.Option(help="The run's folder [results/NAME].")] = None,
    settings: Settings = None,
    model: ModelName = None,
    base_url: BaseUrls = None,
    api_key_env: KeyVariable = None,
    dataset: DatasetName = None,
    limit: Annotated[
        int | None, typer.Option(help="Only this many problems of each data set.")
    ] = None,
    race: Annotated[
        bool, typer.Option("--race", help="Drop each entry as soon as it is surely behind.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the plan and its cost; call no model.")
    ] = False,
) -> None:
    """Run a sweep and write its report. The same command again resumes."""
    import asyncio

    from mathchat_eval import api
    from mathchat_eval.cli.planning import show_estimate, show_plan
    from mathchat_eval.progress import Terminal
    from mathchat_eval.sweep import Flags

    flags = Flags(settings or (), model, base_url, dataset, limit, api_key_env, race=race)
    display = Terminal()
    plan, folder = api.prepare(config, out, display, flags)
    show_plan(plan, folder)
    if dry_run:
        show_estimate(plan)
    else:
        outcome = asyncio.run(api.execute(plan, folder, display))
        raise typer.Exit(conclude(outcome, display))


def conclude(outcome: "Outcome", display: "Display") -> int:
    """Write and show a run's report, say what is left, and return the exit status."""
    from mathchat_eval import api
    from mathchat_eval.report import print_summary

    if outcome.interrupted:
        for line in outcome.what_is_left():
            display.say(line)
        folder = shlex.quote(os.path.relpath(outcome.run.folder))
        display.say(f"For a report on the attempts so far: mathchat report {folder}")
        return exits.INTERRUPTED
    try:
        print_summary(api.report_on(outcome, display), console())
    finally:
        for line in outcome.what_is_left():
            display.say(line, "bold")
    return exits.COMPLETE if outcome.complete else exits.INCOMPLETE


def show_report(folder: Path) -> None:
    """Write a run's report, and show its first screen."""
    from mathchat_eval.progress import Terminal
    from mathchat_eval.report import print_summary, write_report

    with Terminal().count("Writing the report") as tell:
        written = write_report([folder], progress=tell)
    print_summary(written, console())
