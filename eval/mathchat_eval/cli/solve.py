"""`mathchat solve`."""

import sys
from contextlib import closing
from typing import Annotated

import typer

from mathchat.errors import InfrastructureError, InputError
from mathchat_eval.cli import exits, flags
from mathchat_eval.cli.run import BaseUrl


def solve(
    problem: Annotated[
        str,
        typer.Argument(help="Its text. Without it, standard input is read.", show_default=False),
    ] = "-",
    method: flags.MethodName = None,
    model: flags.ModelName = None,
    base_url: BaseUrl = None,
    api_key_env: flags.KeyVariable = None,
    preset: flags.Preset = None,
    prompt: flags.PromptName = None,
    tools: flags.ToolNames = None,
    config: flags.ConfigName = None,
    settings: flags.Settings = None,
    subject: flags.Subject = "",
    step: flags.Step = False,
    as_json: flags.AsJson = False,
) -> None:
    """Solve one problem, and show each turn, the answer and the cost."""
    from mathchat.apps.dialogue import checked
    from mathchat_eval.cli.choosing import Choice
    from mathchat_eval.cli.keyboard import StoppedError
    from mathchat_eval.cli.sitting import STOPPED, Sitting, minutes_kept

    methods = [] if method is None else [method]
    choice = Choice(
        config, methods, model, base_url, api_key_env, preset, settings or (), prompt, tools or ()
    )
    try:
        with minutes_kept(as_json) as minutes:
            text = checked(_standard_input(step) if problem == "-" else problem)
            with closing(Sitting(choice, minutes, chatting=False, step=step)) as sitting:
                sitting.check()
                sitting.ask(text, subject)
    except (StoppedError, KeyboardInterrupt):
        print(STOPPED, file=sys.stderr)
        raise typer.Exit(exits.INTERRUPTED) from None
    if minutes.last.status == "error":
        raise InfrastructureError(minutes.last.error or "The method failed.")


def _standard_input(step: bool) -> str:
    from mathchat.apps.dialogue import MAX_QUESTION_CHARS, TOO_LONG
    from mathchat.files import decode

    if sys.stdin.isatty():
        print("Type the problem, then Ctrl-D on a line of its own.", file=sys.stderr)
    elif step:
        raise InputError(
            "--step reads your choices from standard input. Put the problem in quotes."
        )
    most = 4 * MAX_QUESTION_CHARS + 4
    data = sys.stdin.buffer.read(most + 1)
    if len(data) > most:
        raise InputError(TOO_LONG)
    return decode(data, "standard input")
