"""`mathchat export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from mathchat.errors import InputError, suggest


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")],
    file_format: Annotated[
        str | None,
        typer.Option("--format", help="jsonl, csv or parquet [by the name of --out, or jsonl]."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A file to write [standard output].")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Include attempts that only an earlier config asked for.")
    ] = False,
) -> None:
    """Write a row for each attempt, with its transcript."""
    from mathchat_eval.export import WRITERS, rows
    from mathchat_eval.store import open_run

    suffix = out.suffix.lstrip(".").lower() if out else ""
    name = (file_format or (suffix if suffix in WRITERS else "jsonl")).lower()
    if name not in WRITERS:
        raise InputError(f"--format: unknown format '{name}'. {suggest(name, WRITERS)}")
    run = open_run(folder)
    table = rows(run, everything=everything)
    if out is None:
        if name == "parquet" and sys.stdout.isatty():
            raise InputError("Parquet is not text. Name a file with --out.")
        WRITERS[name](table, sys.stdout.buffer)
    else:
        if suffix.startswith("sqlite"):
            raise InputError(f"--out: {out} would overwrite a store. Choose another name.")
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("wb") as file:
            WRITERS[name](table, file)
    if run.scored < run.planned:
        print(f"Note: only {run.scored} of {run.planned} attempts are scored.", file=sys.stderr)
    if run.outside_plan and not everything:
        print(f"Note: --all adds {run.outside_plan} attempts of earlier configs.", file=sys.stderr)
