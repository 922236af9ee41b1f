"""Puts the commands together, and turns failures into messages and exit statuses."""

import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from mathchat.errors import InputError, MathChatError
from mathchat.untrusted import printable
from mathchat.version import __version__
from mathchat_eval.cli import exits
from mathchat_eval.cli.exchange import compare, grade, import_
from mathchat_eval.cli.report import report
from mathchat_eval.cli.results import export, regrade
from mathchat_eval.cli.run import run
from mathchat_eval.cli.serve import mcp, ui
from mathchat_eval.cli.setup import doctor, init, list_names
from mathchat_eval.cli.solve import chat, solve
from mathchat_eval.cli.training import evolve, optimize, training_data

_COMMANDS: tuple[Callable[..., None], ...] = (
    *(run, report, export, grade, regrade, import_, compare),
    *(solve, chat, ui, mcp),
    *(optimize, evolve, training_data),
    *(init, list_names, doctor),
)
_NAMES: dict[Callable[..., None], str] = {list_names: "list", import_: "import"}


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"mathchat {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find out which way of solving maths problems with a language model is better, by how much,
    and at what cost. Start with: mathchat run quickstart

    Exit status: 0 complete; 2 bad input, nothing started; 3 incomplete, run it again;
    4 worse than the base run; 130 interrupted.
    """


def build_app() -> typer.Typer:
    """All the commands."""
    # Plain help, because loading rich for it would double the time to start.
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    for command in _COMMANDS:
        # The first sentence in full, where the default would cut it at the line's end.
        summary = " ".join((command.__doc__ or "").split()).partition(". ")[0].rstrip(".")
        app.command(_NAMES.get(command), short_help=f"{summary}.")(command)
    return app


def main() -> None:
    """Run the command line."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # With hundreds of calls in flight, the default of 700 costs a seventh of the CPU.
    gc.set_threshold(10_000)
    # Collecting every module on the way out would be a tenth of a short command's CPU.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        # Under an ASCII locale, a sign such as × must not end a run.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        build_app()(prog_name="mathchat")
    except MathChatError as error:
        _fail(str(error), exits.BAD_INPUT if isinstance(error, InputError) else exits.INCOMPLETE)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        advice = "Free some disk space and run it again." if full else "Check the path."
        place = f"{error.filename}: " if error.filename else ""
        _fail(
            f"{place}{error.strerror or error}. {advice}",
            exits.INCOMPLETE if full else exits.BAD_INPUT,
        )
    except KeyboardInterrupt:
        sys.exit(exits.INTERRUPTED)


def _fail(message: str, status: int) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(status)
