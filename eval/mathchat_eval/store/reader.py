"""Reading a run, finished or still going."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple, cast

from mathchat.errors import InputError
from mathchat.models import Usage
from mathchat.plurals import counted
from mathchat_eval.records import (
    Charge,
    Key,
    Manifest,
    PlanCell,
    Problem,
    ProblemKey,
    Record,
    Standing,
    StoredCall,
)
from mathchat_eval.store.database import (
    COST,
    FILE_NAME,
    FORMAT_VERSION,
    KEY,
    Explained,
    NotStartedError,
    connect,
    format_of,
    read_state,
)
from mathchat_eval.store.lock import is_locked
from mathchat_eval.store.migrate import migrated
from mathchat_eval.store.packing import RECORD_COLUMNS
from mathchat_eval.store.tables import Tables

ENDING = "ending"
Ending = Literal["budget", "failure", "interrupt", "tried all", "unknown"]
"""Why a run last ceased to make attempts. It is `unknown` while it runs, and if it died."""

_IN_PLAN = """
    CROSS JOIN cells USING (dataset, model, method)
    CROSS JOIN problems ON problems.dataset = cells.dataset AND problems.id = problem_id
    WHERE problems.position NOTNULL AND sample < samples
"""
_PLAN_ORDER = f"{_IN_PLAN} ORDER BY cells.rowid, problems.position, sample"
_KEY_ORDER = "ORDER BY model, method, dataset, problem_id, sample"
_COUNTS = f"""
    SELECT cells.dataset, model, method, count(*), count(grade),
        total(grade NOTNULL AND position < cells.problems)
    FROM attempts {_IN_PLAN} GROUP BY 1, 2, 3
"""
_BY_ROLE = f"""
    SELECT {KEY}, role, called, total(prompt_tokens), total(completion_tokens), count(*), {COST}
    FROM calls WHERE kind = 'model' AND (model, method) IN (
        SELECT model, method FROM calls WHERE kind = 'model'
        GROUP BY 1, 2 HAVING max(role) != '' OR count(DISTINCT called) > 1
    ) GROUP BY {KEY}, role, called
"""


class RoleUsage(NamedTuple):
    """An attempt's calls to the model of one of its method's options, or to the sweep's ('')."""

    key: Key
    role: str
    called: str
    usage: Usage


class Progress(NamedTuple):
    """How many attempts a cell asks for, and how many of those are scored."""

    target: int
    scored: int
    ahead: int = 0
    """Scored attempts past the problem at which a race stopped the cell."""


@dataclass(frozen=True)
class Run:
    """A stored run, as the config that last ran in its folder plans it."""

    folder: Path
    manifest: Manifest
    problems: list[Problem]
    """One data set after another, each in its order."""
    spent: Usage
    """What was really paid for in this folder."""
    shared: Usage
    """The calls that attempts took from another entry or the cache, and didn't pay for."""
    cells: dict[PlanCell, Progress]
    outside_plan: int
    """Scored attempts that an earlier config asked for and the last one doesn't."""
    charges: tuple[Charge, ...] = ()
    """The part of `spent` that is in no attempt."""
    race: Standing | None = None
    served: dict[str, str] = field(default_factory=dict)
    """The model that each label's server named in its replies."""

    def charged(self, purpose: str) -> Usage:
        """What was paid for one `Charge.purpose`."""
        return sum((charge.usage for charge in self.charges if charge.purpose == purpose), Usage())

    @property
    def planned(self) -> int:
        """The number of attempts that the cells ask for."""
        return sum(progress.target for progress in self.cells.values())

    @property
    def scored(self) -> int:
        """How many of those have a verdict."""
        return sum(progress.scored for progress in self.cells.values())

    @property
    def complete(self) -> bool:
        """Whether every cell has met its target. Nothing else decides that a run is complete."""
        return self.scored == self.planned

    @property
    def imported(self) -> bool:
        """Whether its replies were made elsewhere."""
        return any(cell.state == "imported" for cell in self.cells)

    def samples(self, dataset: str) -> int:
        """How many samples of each problem a data set has."""
        return max(cell.samples for cell in self.cells if cell.dataset == dataset)

    def records(self, *, everything: bool = False, texts: bool = True) -> Iterator[Record]:
        """The plan's finished attempts, errors included, in a fixed order; or all stored ones.

        Without `texts`, they lack their messages, response and trees, and come much sooner.
        """
        order = _KEY_ORDER if everything else _PLAN_ORDER
        query = f"SELECT {RECORD_COLUMNS} FROM attempts WHERE rowid = ?"
        with reading(self.folder) as tables:
            # Only the row ids are sorted, so that transcripts are never all in memory.
            for (number,) in tables.select(f"SELECT attempts.rowid FROM attempts {order}"):
                yield tables.packer.record(tables.select(query, number)[0], texts)

    def calls(self, *, everything: bool = False) -> Iterator[StoredCall]:
        """The model calls of the same attempts, and of those that are not finished."""
        order = _KEY_ORDER if everything else _PLAN_ORDER
        keys = f"""SELECT model, method, problem_id, sample, begun.dataset
            FROM (SELECT DISTINCT {KEY} FROM calls) begun {order}"""
        with reading(self.folder) as tables:
            for key in tables.select(keys):
                yield from tables.calls(Key(*key))

    def usage_by_role(self) -> list[RoleUsage]:
        """The calls of each attempt by role, for the methods that have called further models."""
        with reading(self.folder) as tables:
            return [
                RoleUsage(Key(*key), role, called, Usage(int(read), int(written), calls, usd))
                for *key, role, called, read, written, calls, usd in tables.select(_BY_ROLE)
            ]

    def state(self) -> str:
        """A digest that changes whenever anything does that a report reads."""
        with reading(self.folder) as tables:
            return read_state(tables.connection)

    def setbacks(self) -> tuple[Ending | None, int]:
        """How its last process ended, if that was recorded, and how many attempts are errors."""
        with reading(self.folder) as tables:
            ((errors,),) = tables.select(
                f"SELECT count(*) FROM attempts {_IN_PLAN} AND grade ISNULL"
            )
            return cast(Ending | None, tables.meta(ENDING)), errors

    def metas(self, prefix: str) -> dict[str, str]:
        """The saved texts whose names begin with `prefix`, by name."""
        with reading(self.folder) as tables:
            return tables.metas(prefix)

    def all_problems(self) -> dict[ProblemKey, Problem]:
        """Every problem that a config has planned in this folder."""
        with reading(self.folder) as tables:
            return tables.problems()

    def problems_worked_on(self) -> set[ProblemKey]:
        """The problems that have a stored call or a scored attempt."""
        with reading(self.folder) as tables:
            return tables.problems_worked_on()


def is_run(folder: Path) -> bool:
    """Whether `folder` holds a run's store."""
    return (folder / FILE_NAME).is_file()


def open_run(folder: Path) -> Run:
    """Read a run's plan and provenance. Nothing in the folder is changed."""
    if not is_run(folder):
        inside = sorted(str(path.parent) for path in folder.glob(f"*/{FILE_NAME}"))
        advice = f"Runs inside it: {', '.join(inside)}." if inside else "Give a run's --out folder."
        raise InputError(f"{folder}: there is no run here (no {FILE_NAME}). {advice}")
    with reading(folder, check=True) as tables:
        return run_in(tables)


def run_in(tables: Tables) -> Run:
    """The run in a store that is open already."""
    folder, manifest = tables.path.parent, tables.manifest()
    if manifest is None:
        raise NotStartedError(f"{folder}: this run never started. Start it with 'mathchat run'.")
    cells = _progress(tables)
    outside = tables.select("SELECT count(grade) FROM attempts")[0][0]
    outside -= sum(progress.scored + progress.ahead for progress in cells.values())
    notes = [note for (note,) in tables.select("SELECT note FROM notes ORDER BY rowid")]
    if outside:
        notes.append(
            f"{counted(outside, 'stored attempt is', 'stored attempts are')} outside the last "
            "config's plan. Such attempts are kept but not counted; 'mathchat export --all' "
            "includes them."
        )
    standing = tables.meta("standing") if manifest.config.get("race") else None
    charges = tables.charges(in_flight=not is_locked(folder))
    served = tables.select("SELECT label, identity FROM settings WHERE kind = 'served'")
    return Run(
        folder,
        replace(manifest, notes=(*manifest.notes, *notes)),
        tables.planned_problems(),
        spent=sum((charge.usage for charge in charges), tables.call_totals(paid=True)),
        shared=tables.call_totals(paid=False),
        cells=cells,
        outside_plan=outside,
        charges=tuple(charges),
        race=tables.decoded(Standing, standing) if standing else None,
        # Reports are sent to others, so a model's file is named without its folder.
        served={label: re.sub("^/.*/", "", name) for label, name in served},
    )


@contextmanager
def reading(folder: Path, *, check: bool = False) -> Iterator[Tables]:
    """One snapshot of a store, although its run may be writing. It takes no lock."""
    path = folder / FILE_NAME
    with Explained(path), ExitStack() as stack:
        connection = stack.enter_context(closing(connect(path, "ro")))
        version = format_of(connection, path, check=check)
        if not version:
            raise NotStartedError(f"{path}: this store is empty. Start it with 'mathchat run'.")
        if version < FORMAT_VERSION:
            connection = stack.enter_context(closing(migrated(path)))
        connection.execute("BEGIN")
        yield Tables(connection, path)


def _progress(tables: Tables) -> dict[PlanCell, Progress]:
    counts = {row[:3]: row[3:] for row in tables.select(_COUNTS)}
    cells = {}
    for cell in tables.cells():
        stored, scored, wanted = counts.get((cell.dataset, cell.model, cell.method), (0, 0, 0))
        target = stored if cell.state == "imported" else cell.problems * cell.samples
        cells[cell] = Progress(target, int(wanted), scored - int(wanted))
    return cells
