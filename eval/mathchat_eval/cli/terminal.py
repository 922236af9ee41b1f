"""Writing to the terminal, where untrusted text must stay text."""

from typing import TYPE_CHECKING

from mathchat.untrusted import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table


def console(*, stderr: bool = False) -> "Console":
    """A console that reads no markup, and leaves long lines, such as paths, unbroken."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(text: str, style: str = "") -> None:
    """Print text, without any characters that would command the terminal."""
    console().print(printable(text), style=style)


def table(*headings: str, numbers: int = 0) -> "Table":
    """A plain table whose last `numbers` columns are set to the right."""
    from rich import box
    from rich.table import Table

    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, heading in enumerate(headings):
        is_number = index >= len(headings) - numbers
        made.add_column(heading, justify="right" if is_number else "left", overflow="fold")
    return made
