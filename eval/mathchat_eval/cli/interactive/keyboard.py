"""Reads a person's questions, and their say on a proxy message."""

import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from mathchat.apps.dialogue import MAX_QUESTION_CHARS, TOO_LONG
from mathchat.apps.status import encodable
from mathchat.errors import InputError
from mathchat.files import decode, read_text
from mathchat.untrusted import printable
from mathchat_eval.cli.interactive.screen import Screen

_CHOICES = "[Enter] send, [e] edit, [r] replace, [s] stop, or type your own message"


def read_problem(step: bool) -> str:
    """The whole of standard input."""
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


def read_message(prompt: str, start: str = "") -> str:
    """A line, or several where one ends in a backslash. Raises EOFError at the input's end."""
    lines = [_read_line(prompt, start)]
    # Two backslashes are LaTeX's line break.
    while lines[-1].endswith("\\") and not lines[-1].endswith("\\\\"):
        lines[-1:] = lines[-1][:-1], _read_line("... ")
    return encodable("\n".join(lines)).strip()


def review(text: str, screen: Screen) -> str:
    """What to send in place of the proxy's `text`. A stop is raised as Ctrl-C is."""
    screen.propose(text)
    while True:
        screen.say(f"\n{_CHOICES}", "yellow")
        try:
            chosen = _act_on(read_message("proxy> "), text)
            if chosen or not text:
                screen.decided(chosen, edited=chosen != text)
                return chosen
        except EOFError:
            raise KeyboardInterrupt from None
        except InputError as error:
            screen.say(str(error), "red")


def _act_on(typed: str, text: str) -> str:
    match typed.lower().removeprefix("/"):
        case "" | "a" | "accept" | "send":
            return text
        case "e" | "edit":
            return _edited(text)
        case "r" | "replace":
            return read_message("replacement> ")
        case "s" | "stop" | "q" | "quit" | "exit":
            raise KeyboardInterrupt
    return typed


def _edited(text: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor:
        return read_message("edit> ", printable(text))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "message.txt")
        path.write_text(text, "utf-8", errors="replace")
        try:
            subprocess.run([*shlex.split(editor), path], check=True)
        except (OSError, ValueError, subprocess.CalledProcessError):
            raise InputError(f"The editor '{editor}' failed. Check $VISUAL and $EDITOR.") from None
        return read_text(path, max_megabytes=1).strip()


def _read_line(prompt: str, start: str = "") -> str:
    if not sys.stdin.isatty():
        return input()
    with suppress(ImportError):
        import readline

        if "libedit" not in (readline.__doc__ or ""):
            # Or else each line of a pasted problem would be a paid question of its own.
            readline.parse_and_bind("set enable-bracketed-paste on")
            readline.set_startup_hook(lambda: readline.insert_text(start))
        elif start:
            # libedit, as on macOS, can't fill the line in beforehand.
            readline.add_history(start)
            prompt = f"(Up recalls the message) {prompt}"
    return input(prompt)
