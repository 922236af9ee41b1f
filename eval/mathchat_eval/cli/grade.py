"""`mathchat grade` and `mathchat regrade`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from mathchat.errors import InputError
from mathchat_eval.cli.run import show_report


def grade(
    file: Annotated[
        Path,
        typer.Argument(help="JSONL or CSV with gold, response, and optionally problem, printed."),
    ],
) -> None:
    """Grade responses made elsewhere. Prints each row as JSONL with its verdict."""
    from mathchat_eval.scoring.files import grade_file

    verdicts: Counter[str] = Counter()
    for row, result in grade_file(Path("/dev/stdin") if str(file) == "-" else file):
        verdicts[result.verdict] += 1
        line = row.to_json(
            verdict=result.verdict,
            reason=result.reason,
            extracted=result.answer,
            rounded=result.rounded,
            grader_version=result.grader_version,
        )
        print(line)
    print(", ".join(f"{count} {name}" for name, count in verdicts.most_common()), file=sys.stderr)


def regrade(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")],
    overrides: Annotated[
        Path | None,
        typer.Option(
            help="Your own verdicts: CSV or JSONL with problem_id, verdict, and either answer or "
            "model, method and sample. They replace any earlier ones, and stay with the run."
        ),
    ] = None,
    clear_overrides: Annotated[
        bool, typer.Option("--clear-overrides", help="Go back to the grader's verdicts.")
    ] = False,
) -> None:
    """Grade a run's stored answers again, with no model calls, and rewrite its report."""
    from mathchat_eval.scoring import regrading
    from mathchat_eval.scoring.overrides import read_overrides

    if overrides and clear_overrides:
        raise InputError("Give --overrides or --clear-overrides, not both.")
    rules = read_overrides(overrides) if overrides else [] if clear_overrides else None
    result = regrading.regrade(folder, rules)
    print(
        f"Regraded {result.attempts} attempts: {result.changes.total()} verdicts changed, "
        f"{result.overridden} are overridden."
    )
    for (old, new), count in result.changes.most_common():
        print(f"  {old} -> {new}: {count}")
    show_report(folder)
