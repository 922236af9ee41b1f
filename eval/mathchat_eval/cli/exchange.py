"""The commands that meet other tools: `grade` and `import` for their files, `compare` for CI."""

import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from mathchat.errors import InputError, suggest
from mathchat.plurals import counted, out_of
from mathchat.untrusted import printable
from mathchat_eval.cli import exits
from mathchat_eval.cli.run import show_report

Column = Annotated[
    list[str] | None,
    typer.Option(metavar="PART=NAME", help="A table's column, as in reply=text or gold=key."),
]
Encoding = Annotated[
    str | None, typer.Option(help="For text that isn't UTF-8, such as cp1252 or cp1251.")
]
GoldIs = Annotated[
    str | None, typer.Option(help="With choices: index_from_0, index_from_1, value or letter.")
]
Tolerance = Annotated[
    float | None, typer.Option(min=0, max=1, help="How far off a decimal gold may be missed.")
]


def _how_to_read(
    column: list[str] | None, gold_is: str | None, tolerance: float | None, encoding: str | None
) -> dict[str, Any]:
    from mathchat.files import encoding_named
    from mathchat_eval.datasets.choices import MEANINGS

    if gold_is is not None and gold_is not in MEANINGS:
        raise InputError(f"--gold-is: unknown '{gold_is}'. {suggest(gold_is, MEANINGS)}")
    columns = {}
    for given in column or ():
        part, equals, name = given.partition("=")
        columns[part] = name
        if not equals:
            raise InputError(f"--column {given}: write it as PART=NAME, as in --column reply=text.")
    try:
        encoding = encoding and encoding_named(encoding)
    except ValueError as error:
        raise InputError(f"--encoding: {error}") from None
    return {"columns": columns, "gold_is": gold_is, "tolerance": tolerance, "encoding": encoding}


def grade(
    file: Annotated[
        Path,
        typer.Argument(help="JSONL or CSV with gold, response, and optionally problem, printed."),
    ],
    column: Column = None,
    gold_is: GoldIs = None,
    tolerance: Tolerance = None,
    encoding: Encoding = None,
) -> None:
    """Grade responses made elsewhere. Prints each row as JSONL with its verdict."""
    from mathchat_eval.datasets.replies import ReadOptions
    from mathchat_eval.scoring.files import grade_file

    options = ReadOptions(**_how_to_read(column, gold_is, tolerance, encoding))
    verdicts: Counter[str] = Counter()
    with _as_a_file(file) as path:
        for row, result in grade_file(path, options):
            verdicts[result.verdict] += 1
            line = row.to_json(
                verdict=result.verdict,
                reason=result.reason,
                extracted=result.answer,
                rounded=result.rounded,
                lenient=result.lenient,
                unsimplified=result.unsimplified,
                grader_version=result.grader_version,
            )
            print(line)
    print(", ".join(f"{count} {name}" for name, count in verdicts.most_common()), file=sys.stderr)


@contextmanager
def _as_a_file(path: Path) -> Iterator[Path]:
    """A table is read more than once, so what a pipe gives is copied first."""
    piped = str(path) == "-"
    if not piped and not path.is_fifo():
        yield path
        return
    source = "standard input" if piped else str(path)
    with (
        nullcontext(sys.stdin.buffer) if piped else path.open("rb") as pipe,
        tempfile.NamedTemporaryFile(suffix=path.suffix) as copy,
    ):
        shutil.copyfileobj(pipe, copy)
        copy.flush()
        try:
            yield Path(copy.name)
        except InputError as error:
            raise InputError(str(error).replace(copy.name, source)) from None


def import_(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Logs or tables, or folders of logs.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A folder for the new run.")],
    model: Annotated[str | None, typer.Option(help="The model's label [the file's].")] = None,
    method: Annotated[str | None, typer.Option(help="The method's label [the file's].")] = None,
    dataset: Annotated[str | None, typer.Option(help="The data's label [the file's].")] = None,
    column: Column = None,
    gold_is: GoldIs = None,
    tolerance: Tolerance = None,
    encoding: Encoding = None,
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="Leave bad rows out, and list them.")
    ] = False,
) -> None:
    """Make a run, and its report, of replies from elsewhere. No model is called.

    Reads the logs of Inspect AI, lm-evaluation-harness, lighteval, NeMo-Skills and Qwen2.5-Math,
    MathChat's export, and JSONL, CSV or Parquet with a problem, a gold and replies.
    """
    from mathchat_eval.importers import ImportOptions, import_files
    from mathchat_eval.progress import Terminal
    from mathchat_eval.store import open_run

    reading = _how_to_read(column, gold_is, tolerance, encoding)
    options = ImportOptions(
        **reading, model=model, method=method, dataset=dataset, skip_bad_rows=skip_bad_rows
    )
    with Terminal().count("Importing") as tell:
        imported = import_files(files, out, options, tell)
    for path, kind, count in imported:
        print(printable(f"{path}: {counted(count, 'attempt')}, read as {kind}"))
    show_report(out)
    if not (run := open_run(out)).complete:
        replied = out_of(run.scored, run.planned, "attempt has", "attempts have")
        typer.echo(f"Incomplete: {replied} a reply.", err=True)
        raise typer.Exit(exits.INCOMPLETE)


def compare(
    base: Annotated[Path, typer.Argument(metavar="BASE", help="The run to hold on to.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The run to check.")],
    margin: Annotated[
        float, typer.Option(metavar="X", help="The drop to allow, as a share: 0.02 is 2 points.")
    ] = 0.0,
    base_entry: Annotated[
        str | None,
        typer.Option("--base", metavar="LABEL", help="Only this model or method of BASE."),
    ] = None,
    new_entry: Annotated[
        str | None, typer.Option("--new", metavar="LABEL", help="Only this model or method of NEW.")
    ] = None,
) -> None:
    """Check, for CI, that a new run is not surely worse than a base run.

    Exit status: 4 surely worse by over the margin; 3 a run is incomplete, or they share no
    problems; 0 otherwise.
    """
    from mathchat_eval.gate import check_runs
    from mathchat_eval.store import open_run

    if not 0 <= margin <= 1:
        raise InputError(f"--margin is a share from 0 to 1, not {margin:g}: 0.02 is 2 points.")
    runs = open_run(base), open_run(new)
    if unfinished := [run for run in runs if not run.complete]:
        for run in unfinished:
            counts = out_of(run.scored, run.planned, "attempt is", "attempts are")
            print(printable(f"No verdict: {run.folder} is incomplete. Only {counts} scored."))
        raise typer.Exit(exits.INCOMPLETE)
    gate = check_runs(*runs, margin, (base_entry, new_entry))
    for line in (*gate.lines, *(f"Note: {note}" for note in gate.notes)):
        print(printable(line))
    if gate.worse:
        print("Failed: the new run is worse.")
        raise typer.Exit(exits.WORSE)
    if gate.unmatched:
        print(printable(f"No verdict: the runs share no problems for {', '.join(gate.unmatched)}."))
        raise typer.Exit(exits.INCOMPLETE)
    print("Passed: the new run is not surely worse.")
