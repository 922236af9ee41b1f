"""`mathchat solve` and `mathchat chat`."""

import sys
from contextlib import closing
from typing import Annotated

import typer

from mathchat.errors import InfrastructureError
from mathchat_eval.cli import exits, flags


@flags.with_solving_flags
def solve(
    problem: Annotated[
        str,
        typer.Argument(help="Its text. Without it, standard input is read.", show_default=False),
    ] = "-",
    *,
    given: flags.Solving,
) -> None:
    """Solve one problem, and show each turn, the answer and the cost."""
    from mathchat.apps.dialogue import checked
    from mathchat_eval.cli.interactive.keyboard import read_problem
    from mathchat_eval.cli.interactive.session import STOPPED, TerminalSession, json_output

    try:
        with json_output(given.as_json) as output:
            text = checked(read_problem(given.step) if problem == "-" else problem)
            with closing(
                TerminalSession(given.choice(), output, chatting=False, step=given.step)
            ) as session:
                session.check()
                session.ask(text, given.subject)
    except KeyboardInterrupt:
        print(STOPPED, file=sys.stderr)
        raise typer.Exit(exits.INTERRUPTED) from None
    if output.last.status == "error":
        raise InfrastructureError(output.last.error or "The method failed.")


@flags.with_solving_flags
def chat(
    problem: Annotated[str | None, typer.Argument(help="The first problem.")] = None,
    *,
    given: flags.Solving,
) -> None:
    """Solve a problem and ask follow-up questions, in your own language."""
    from mathchat_eval.cli.interactive.session import TerminalSession, json_output

    with (
        json_output(given.as_json) as output,
        closing(TerminalSession(given.choice(), output, chatting=True, step=given.step)) as session,
    ):
        session.check()
        session.chat(problem, given.subject)
    raise typer.Exit(exits.INCOMPLETE if output.last.status == "error" else exits.COMPLETE)
