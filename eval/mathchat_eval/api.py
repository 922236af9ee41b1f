"""The one way to run a sweep and to read a run, for scripts, notebooks and the commands.

A sweep is loaded and planned (`prepare`), stored and run (`execute`), and reported (`report_on`).
Each step imports what it needs, so that reading a run doesn't wait for the methods.
"""

from __future__ import annotations

import asyncio
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from mathchat.errors import InfrastructureError, InputError
from mathchat.plurals import plural
from mathchat_eval.progress import Display, Terminal
from mathchat_eval.store import open_run
from mathchat_eval.store.export import Columns, Row, call_rows, columns, rows

if TYPE_CHECKING:
    import pandas as pd

    from mathchat_eval.report import Report, Written
    from mathchat_eval.sweep import Flags, Outcome, Sweep
    from mathchat_eval.sweep.plan import GoldGuide, Plan

Folder: TypeAlias = str | PathLike[str]
Config: TypeAlias = str | PathLike[str] | Mapping[str, Any]


def run(
    config: Config,
    out: Folder | None = None,
    *,
    progress: bool | Display = True,
    report: bool = True,
) -> Run:
    """Run a sweep in the folder `out`, by default `results/NAME`. The same call again resumes.

    `config` is a YAML file's path, a bundled name, or a mapping with the same keys, whose
    methods may be `Method` objects and functions. A run that a budget or a server stops is
    returned all the same: see `Run.complete` and `Run.stopped`.
    """
    if _in_a_loop():
        from mathchat.apps.bridge import Bridge

        with closing(Bridge()) as bridge:
            return bridge.run(arun(config, out, progress=progress, report=report))
    display = _display(progress)
    plan, folder = prepare(config, out, display)
    outcome = asyncio.run(execute(plan, folder, display))
    return _conclude(outcome, display, report)


async def arun(
    config: Config,
    out: Folder | None = None,
    *,
    progress: bool | Display = True,
    report: bool = True,
) -> Run:
    """As `run`, in the caller's event loop. If cancelled, it first stores the calls in flight."""
    display = _display(progress)
    plan, folder = await asyncio.to_thread(prepare, config, out, display)
    outcome = await execute(plan, folder, display, signals=False)
    return await asyncio.to_thread(_conclude, outcome, display, report)


def prepare(
    config: Config, out: Folder | None, display: Display, flags: Flags | None = None
) -> tuple[Plan, Path]:
    """Load the config and its data, and plan the run in its folder. Nothing is written."""
    from mathchat_eval.sweep import load_sweep
    from mathchat_eval.sweep.plan import make_plan

    sweep = load_sweep(config, flags)
    folder = Path("results", sweep.name) if out is None else Path(out).expanduser()
    with display.count("Reading rows of data") as tell:
        plan = make_plan(sweep, None, folder, lambda label, rows: tell(rows, None, label))
    for doubt in plan.doubts():
        display.warn(doubt)
    return plan, folder


async def execute(plan: Plan, folder: Path, display: Display, *, signals: bool = True) -> Outcome:
    """Store the plan, and make the attempts that the store lacks. Ctrl-C is an outcome too."""
    from mathchat_eval.sweep.runner import open_work

    async with open_work(plan, folder) as work:
        return await work.run(display.watch, signals=signals)


def report_on(outcome: Outcome, display: Display) -> Written:
    """Write the report of a run that has just been made."""
    from mathchat_eval.report import write_report

    try:
        with display.count("Writing the report") as tell:
            return write_report([outcome.run], progress=tell)
    except InputError as error:
        # Calls may have been paid for, so this must not pass for input that started nothing.
        raise InfrastructureError(str(error)) from None


def _conclude(outcome: Outcome, display: Display, report: bool) -> Run:
    if outcome.interrupted:
        raise KeyboardInterrupt
    for line in outcome.what_is_left():
        display.say(line)
    made = Run(outcome.run.folder, outcome)
    if report:
        made._report = report_on(outcome, display)
    return made


def run_stage(
    sweep: Sweep,
    folder: Path,
    others: Sequence[Path],
    display: Display,
    guide: GoldGuide | None = None,
) -> Outcome:
    """Run a sweep of an optimisation or an evolution, whose budget also covers `others`."""
    from mathchat_eval.sweep.plan import make_plan
    from mathchat_eval.sweep.runner import budget_left, budget_stop

    own = sweep.model_copy(update={"budget": budget_left(sweep.budget, others)})
    outcome = asyncio.run(execute(make_plan(own, guide, folder), folder, display))
    if outcome.stop and outcome.stop.cause == "budget":
        return replace(outcome, stop=budget_stop(sweep.budget, [*others, folder]))
    return outcome


def load(folder: Folder) -> Run:
    """The run in `folder`, finished or not. Nothing there is changed."""
    return Run(folder)


class Run:
    """A run's folder, as it was when it was loaded. In a notebook it shows its finding."""

    def __init__(self, folder: Folder, outcome: Outcome | None = None) -> None:
        self.folder = Path(folder).absolute()
        self._stored = (
            replace(outcome.run, folder=self.folder) if outcome else open_run(self.folder)
        )
        self._outcome = outcome

    @property
    def complete(self) -> bool:
        """Whether every attempt that the run asks for is scored."""
        return self._stored.complete

    @property
    def stopped(self) -> str | None:
        """Why the call that made this run left it incomplete. None after `load`."""
        return self._outcome.stopped if self._outcome else None

    @property
    def finding(self) -> str:
        """The report's opening: which method is better, and how surely."""
        return self._report.finding

    def attempts(self) -> pd.DataFrame:
        """A row for each attempt, with the columns of `mathchat export`."""
        return _frame(rows(self._stored), columns())

    def calls(self) -> pd.DataFrame:
        """A row for each model call, with the columns of `mathchat export --calls`."""
        return _frame(call_rows(self._stored), columns(calls=True))

    def results(self) -> pd.DataFrame:
        """A row for each data set, model and method, with its accuracy and interval."""
        import pandas as pd

        return pd.DataFrame(self.summary()["results"])

    def summary(self) -> dict[str, Any]:
        """All the report's numbers, as in its `summary.json`."""
        summary: dict[str, Any] = json.loads(self._report.summary)
        return summary

    def report(self, out: Folder | None = None) -> Path:
        """Write the report, by default in the run's own folder. Returns the path of its page."""
        from mathchat_eval.report import write_report

        self._report = written = write_report([self.folder], out=None if out is None else Path(out))
        return written.index

    @cached_property
    def _report(self) -> Report:
        from mathchat_eval.report import read_report

        return read_report([self.folder])

    def __repr__(self) -> str:
        stored = self._stored
        planned = f"{stored.planned:,} {plural(stored.planned, 'attempt')}"
        return f"<Run in {self.folder}: {stored.scored:,} of {planned} scored>"

    def _repr_html_(self) -> str:
        return self._report._repr_html_()


def _frame(table: Iterable[Row], kinds: Columns) -> pd.DataFrame:
    """With plain types where there is no gap, and otherwise types that keep a gap from being 0."""
    import pandas as pd

    frame = pd.DataFrame(list(table), columns=list(kinds))
    with_gaps = {"int64": "Int64", "float64": "float64", "bool": "boolean"}
    gaps = frame.isna().any()
    numbers = {name: kind for name, kind in kinds.items() if kind in with_gaps}
    return frame.astype(
        {name: with_gaps[kind] if gaps[name] else kind for name, kind in numbers.items()}
    )


def _in_a_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _display(progress: bool | Display) -> Display:
    if isinstance(progress, Display):
        return progress
    return Terminal() if progress else Display()
