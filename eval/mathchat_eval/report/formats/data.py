"""The report for programs and for spreadsheets."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict, fields

from mathchat_eval.report import words
from mathchat_eval.report.document import Document
from mathchat_eval.report.results import Result, Score


def to_json(document: Document) -> str:
    """summary.json: the finding, the caveats and each section's data."""
    summary: dict[str, object] = {"finding": str(document.finding), "caveats": document.caveats}
    for section in document.sections:
        summary.update(section.data)
    return json.dumps(summary, default=asdict, allow_nan=False, indent=2) + "\n"


def to_csv(results: Sequence[Result]) -> str:
    """A row for each method and subject, and one with a blank subject for each method's total."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["label", "model", "method", "subject", *(f.name for f in fields(Score))])
    for result in results:
        arm = result.arm
        subjects = [(words.subject_title(name), score) for name, score in result.by_subject.items()]
        for subject, score in [("", result.total), *subjects]:
            names = map(_inert, [arm.label, arm.model_name, arm.method, subject])
            writer.writerow([*names, *asdict(score).values()])
    return out.getvalue()


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    risky = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if risky else text
