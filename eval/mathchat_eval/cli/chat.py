"""`mathchat chat`."""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from mathchat.errors import MathChatError
from mathchat_eval.cli import exits, flags
from mathchat_eval.cli.run import BaseUrl

if TYPE_CHECKING:
    from mathchat_eval.cli.sitting import Minutes, Sitting

_HELP = """Type a problem, then any questions about it. End a line with \\ to go on in the next.
/new starts a new problem, /step turns pausing on or off, /cost shows the total, /quit leaves.
Ctrl-C stops an answer."""


def chat(
    problem: Annotated[str | None, typer.Argument(help="The first problem.")] = None,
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
    """Solve a problem and ask follow-up questions, in your own language."""
    from mathchat_eval.cli.choosing import Choice
    from mathchat_eval.cli.sitting import Sitting, minutes_kept

    methods = [] if method is None else [method]
    choice = Choice(
        config, methods, model, base_url, api_key_env, preset, settings or (), prompt, tools or ()
    )
    with (
        minutes_kept(as_json) as minutes,
        closing(Sitting(choice, minutes, chatting=True, step=step)) as sitting,
    ):
        sitting.check()
        sitting.screen.say(_HELP, "dim")
        try:
            text = problem or _next_message(sitting)
            while text.lower().removeprefix("/") not in ("quit", "exit"):
                if text.startswith("/") and text[1:].isalpha():
                    _obey(text.lower(), sitting)
                elif text:
                    _ask(text, subject, sitting, minutes)
                text = _next_message(sitting)
        finally:
            sitting.screen.cost(sitting.dialogue.usage, "Total cost")
    raise typer.Exit(exits.INCOMPLETE if minutes.last.status == "error" else exits.COMPLETE)


def _next_message(sitting: "Sitting") -> str:
    from mathchat_eval.cli.keyboard import read_message

    sitting.screen.say("")
    try:
        return read_message("follow-up> " if sitting.dialogue.messages else "problem> ")
    except EOFError:
        sitting.screen.say("")
        return "/quit"


def _obey(command: str, sitting: "Sitting") -> None:
    if command == "/new":
        sitting.dialogue.reset()
        sitting.screen.say("The conversation and its Python state are forgotten.", "dim")
    elif command == "/step":
        sitting.step = not sitting.step
        sitting.screen.say(f"Pausing is {'on' if sitting.step else 'off'}.", "dim")
    elif command == "/cost":
        sitting.screen.cost(sitting.dialogue.usage, "Total cost")
    else:
        sitting.screen.say(_HELP, "dim")


def _ask(text: str, subject: str, sitting: "Sitting", minutes: "Minutes") -> None:
    """A question that fails or is stopped doesn't end the chat, which would lose the rest."""
    from mathchat.attempt import Attempt
    from mathchat_eval.cli.keyboard import StoppedError
    from mathchat_eval.cli.sitting import STOPPED

    try:
        sitting.ask(text, subject)
    except (StoppedError, KeyboardInterrupt):
        minutes.last = Attempt("no_answer", error=STOPPED)
        sitting.screen.say(STOPPED, "bold yellow")
    except MathChatError as error:
        minutes.last = Attempt("error", error=str(error))
        sitting.screen.say(f"Error: {error}", "bold red")
