"""The runs in a folder: their table, and the files of their reports."""

import threading
from html import escape
from pathlib import Path
from urllib.parse import quote

from mathchat.apps.status import amount_of, encodable
from mathchat.errors import MathChatError
from mathchat.plurals import counted, plural
from mathchat_eval.store import Run, is_run, open_run
from mathchat_eval.store.freshness import REPORT_FOLDER
from mathchat_eval.store.lock import is_locked
from mathchat_eval.ui.views import notice

INDEX = "index.html"
_ON_THEIR_OWN = ("summary.json", "report.md", "results.csv", "table.tex")
_RESUME = "The same command resumes it."
_ENDINGS = {
    "budget": ("Stopped by its budget", "With a larger budget it resumes."),
    "interrupt": ("Interrupted", _RESUME),
    "failure": ("Stopped by failures", "Once their cause is mended, the same command resumes it."),
    "tried all": ("Ended with errors", "The same command tries them again."),
    "unknown": ("Died", f"Its process ended without warning. {_RESUME}"),
    None: ("Not running", ""),
}


class Runs:
    """Reads the folder anew each time, since sweeps may be running in it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._writing = threading.Lock()

    def table(self) -> str:
        """Each run with its progress, its cost and a link to its report."""
        rows = "".join(_row(name, folder) for name, folder in self._folders().items())
        if not rows:
            return notice(
                f"There are no runs in {self._root.name}/ yet. Start one: mathchat run quickstart"
            )
        return encodable(f'<ul class="mc-runs">{rows}</ul>')

    def report_file(self, name: str, file: str) -> Path | None:
        """A file of a run's report. One that is missing or behind the run is written first."""
        folder = self._folders().get(name)
        if folder is None or "\0" in file:
            return None
        report = folder.resolve() / REPORT_FOLDER
        if file in (INDEX, *_ON_THEIR_OWN):
            from mathchat_eval.report import write_report

            with self._writing:
                file = write_report([folder]).renamed.get(file, file)
        path = (report / file).resolve()
        return path if path.is_relative_to(report) and path.is_file() else None

    def _folders(self) -> dict[str, Path]:
        return {folder.name: folder for folder in sorted(self._root.glob("*")) if is_run(folder)}


def _row(name: str, folder: Path) -> str:
    try:
        run = open_run(folder)
        condition = _condition(run)
    except MathChatError as error:
        return f"<li><h3>{escape(name)}</h3>{notice(str(error))}</li>"
    address = f"reports/{quote(name, safe='', errors='replace')}/{INDEX}"
    link = f'<a href="{address}" target="_blank">Open report</a>' if run.scored else ""
    return f"<li><h3>{escape(name)}</h3>{link}{condition}{_facts(run)}</li>"


def _condition(run: Run) -> str:
    """Whether it is running and, if it is not, why and what to do."""
    ending, errors = run.setbacks()
    if is_locked(run.folder):
        kind, title, advice = "running", "Running", ""
    elif run.complete:
        kind, title, advice = "done", "Finished", ""
    else:
        ending = None if ending == "tried all" and not errors else ending
        kind, (title, advice) = "halted", _ENDINGS.get(ending, _ENDINGS[None])
    failed = f"{errors:,} {plural(errors, 'attempt')} ended in an error. " if errors else ""
    return f'<p><b class="mc-state mc-{kind}">{title}</b> {failed}{advice}</p>'


def _facts(run: Run) -> str:
    plan = f"{', '.join(run.manifest.methods)} with {', '.join(run.manifest.models)}"
    state = "Complete" if run.complete else "Incomplete"
    cost = f"{counted(run.spent.calls, 'call')}, {amount_of(run.spent)}"
    if (lost := run.charged("lost")).tokens:
        cost += f". Of that, {lost.tokens:,} tokens are a guess, for requests with no whole reply"
    return (
        f"<p>{escape(plan)}</p>{_race(run)}"
        f'<progress max="{run.planned}" value="{run.scored}"></progress>'
        f"<p>{state}: {run.scored:,} of {run.planned:,} "
        f"{plural(run.planned, 'attempt')} scored.</p>"
        f'<p class="mc-cost">Cost: {cost}.</p>'
    )


def _race(run: Run) -> str:
    if not run.manifest.config.get("race"):
        return ""
    text = "entries that fall behind are dropped, so the number of attempts shrinks"
    if race := run.race:
        left, total = len(race.survivors), len(race.survivors) + len(race.dropped)
        text = f"{left} of {total} entries left after {counted(race.problems, 'problem')}"
        text += f". The winner is {' / '.join(race.winner)}" if race.winner else ""
    return f"<p><b>A race:</b> {escape(text)}.</p>"
