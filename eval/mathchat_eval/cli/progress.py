"""Live progress of a sweep: redrawn on a terminal, and a line now and then anywhere else."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from mathchat.sandbox import Confinement
from mathchat_eval.cli.terminal import console, dollars, printable, table
from mathchat_eval.sweep.ledger import Ledger

LOG_EVERY_SECONDS = 30
PATIENCE_SECONDS = 60
_MOST_ROWS = 12


@contextmanager
def show_progress(ledger: Ledger, confinement: Confinement) -> Iterator[None]:
    """Show the ledger's tally on standard error while the block runs."""
    out, view = console(stderr=True), _View(ledger)
    ledger.warn = lambda warning: out.print(printable(f"Warning: {warning}"), style="yellow")
    if out.is_terminal:
        # Here the user sees what the wait is for, and how to cut it short.
        ledger.patience = PATIENCE_SECONDS
    if confinement.missing:
        ledger.warn(f"model code is not fully confined. Missing: {'; '.join(confinement.missing)}.")
    if ledger.tally.resumed:
        out.print(
            f"Resuming: {ledger.tally.resumed} of {ledger.tally.planned} attempts are stored."
        )
    with (
        Live(console=out, get_renderable=view.draw, transient=True)
        if out.is_terminal
        else _log(view)
    ):
        yield
    out.print(view.line())


@contextmanager
def _log(view: "_View") -> Iterator[None]:
    finished = threading.Event()

    def write_lines() -> None:
        while not finished.wait(LOG_EVERY_SECONDS):
            console(stderr=True).print(view.line())

    threading.Thread(target=write_lines, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


class _View:
    """Reads the tally from the drawing thread, so it takes copies before it iterates."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._tally = ledger.tally
        self._started = time.monotonic()

    def line(self) -> str:
        tally = self._tally
        done, correct = sum(dict(tally.scored).values()), sum(dict(tally.correct).values())
        parts = [f"{done}/{tally.planned} done"]
        parts += [f"{correct / done:.1%} correct"] if done else []
        parts += [f"{tally.errors} errors"] if tally.errors else []
        parts += [f"{tally.spent.tokens:,} tokens"]
        parts += [dollars(tally.spent.usd)] if tally.spent.usd else []
        return ", ".join([*parts, self._time(done)])

    def draw(self) -> RenderableType:
        tally = self._tally
        scored = sorted(dict(tally.scored).items())
        rows = table("model", "method", "done", "correct so far", numbers=2)
        for arm, count in scored[:_MOST_ROWS]:
            rows.add_row(*map(printable, arm), str(count), f"{tally.correct[arm] / count:.1%}")
        bar = ProgressBar(tally.planned, sum(count for _, count in scored), width=60)
        parts: list[RenderableType] = [bar, Text(), Text(self.line()), *([rows] if scored else [])]
        if self._ledger.stop:
            waiting = f"Stopping: waiting for the calls in flight ({self._ledger.in_flight})."
            parts.append(Text(f"{waiting} Ctrl-C stops without them.", style="yellow"))
        return Group(*parts)

    def _time(self, done: int) -> str:
        tally, elapsed = self._tally, time.monotonic() - self._started
        finished, left = done - tally.resumed + tally.errors, tally.planned - done - tally.errors
        if finished and left and not self._ledger.stop:
            return f"about {timedelta(seconds=round(elapsed / finished * left))} left"
        return f"{timedelta(seconds=round(elapsed))} elapsed"
