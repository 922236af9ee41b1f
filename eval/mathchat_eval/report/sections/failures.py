"""Why attempts failed, and how tools, turns and length go with being right."""

from collections import Counter
from collections.abc import Sequence

from mathchat_eval.report import words
from mathchat_eval.report.analysis.lineup import Entry
from mathchat_eval.report.analysis.results import mean
from mathchat_eval.report.analysis.study import Row, Study
from mathchat_eval.report.document import Cell, Cells, Section, Table, count_cell, table_of
from mathchat_eval.scoring.inquiries import FAILURE_TYPE, LABEL_NAMES
from mathchat_eval.scoring.judge import Opinions
from mathchat_eval.scoring.misses import MISS_NAMES

_CAUSES = {
    "answered": "Answered, not correct",
    "no_answer": "No answer",
    "max_turns": "Out of turns",
    "truncated": "Truncated",
    "context_limit": "Out of context",
    "code_error": "Code error",
    "refused": "Refused by the provider",
    "error": "Error, not scored",
}
_QUERIES = {"none": "No query", "failed": "A query failed", "valid": "All queries valid"}
_COMMONEST_ERRORS = 5
_LONGEST_ERROR = 300
_CLOSE_CALLS = (
    "A rounded answer is the gold to fewer digits. An unboxed reply states no answer, but its "
    "closing sentence ends on the gold's value. Only the lenient accuracy counts these two. An "
    "unsimplified answer is correct, with work left in it. Undecided means that a limit stopped "
    "the grader, and is not correct."
)
_MISSES = (
    "Where no right answer was reached, it takes a stronger model, more tokens or better steering. "
    "Where one was reached, the reward or the vote passed it over. The last column uses the gold "
    "answers, so it is a ceiling and not a score."
)


def failures_section(study: Study) -> Section:
    """Failures by how they ended, a search's misses, close calls, a judge's labels and errors."""
    endings, calls, summaries = [], [], {}
    types: list[Cells] = []
    for entry, every in study.attempts.items():
        scored = study.scored[entry]
        by_status = Counter(row.status for row in every if not row.correct)
        judged = Counter(str(row.failure_type.verdict) for row in scored if row.failure_type)
        counts = _close_calls(study, scored)
        lenient = mean(row.grade.lenient for row in scored)
        summaries[entry.label] = {
            "by_status": dict(by_status.most_common()),
            **counts,
            "lenient_accuracy": lenient,
            "judged": dict(judged),
        }
        endings.append(_endings_row(entry, by_status))
        calls.append(_close_calls_row(entry, counts, lenient))
        unjudged = sum(row.verdict == "wrong" for row in scored) - judged.total()
        numbers = {name: judged[label] for label, name in LABEL_NAMES.items()}
        numbers["Not judged"] = unjudged
        types.append({"Entry": entry.cell, **{k: words.whole(n) for k, n in numbers.items()}})
    opinions = [Opinions(source.run, FAILURE_TYPE) for source in study.sources]
    bills = [f"{own.judge} ({words.bill(own.spent)})" for own in opinions if own.judge]
    by_whom = f"Labelled by {words.listing(bills)}, and checked by no one. That is no entry's cost."
    misses, missed = _misses(study)
    tables = [
        table_of("Attempts that are not correct, by how they ended", endings),
        misses,
        table_of("Close calls", calls, _CLOSE_CALLS),
        table_of("Wrong answers by type, model-labelled", types if bills else [], by_whom),
        _errors(study),
    ]
    data = {"failures": summaries} | ({"misses": missed} if missed else {})
    shown = [table for table in tables if len(table.columns) > 1]
    return Section("Failures", tables=shown, data=data, folded=True)


def _close_calls(study: Study, rows: Sequence[Row]) -> dict[str, int]:
    undrawn = [row.correct for row in rows if study.problems[row.problem].drawing_removed]
    wrong = [row.grade for row in rows if not row.correct]
    judges = [row.judge for row in rows if row.is_changed]
    return {
        "rounded": sum(grade.rounded for grade in wrong),
        "unboxed": sum(grade.unboxed and not grade.rounded for grade in wrong),
        "unsimplified": sum(row.grade.unsimplified for row in rows if row.correct),
        "undecided": sum(grade.verdict == "undecided" for grade in wrong),
        "overridden": judges.count(""),
        "second_opinions": len(judges) - judges.count(""),
        "cut_replies": sum(row.usage.cut_replies for row in rows),
        "drawing_removed": len(undrawn),
        "drawing_removed_correct": sum(undrawn),
    }


def _endings_row(entry: Entry, counts: Counter[str]) -> Cells:
    filters = {"method": entry.name, "verdict": "not correct"}
    cells = {
        title: count_cell(counts[status], **filters, status=status) if counts[status] else ""
        for status, title in _CAUSES.items()
    }
    return {"Entry": entry.cell, **cells}


def _close_calls_row(entry: Entry, counts: dict[str, int], lenient: float | None) -> Cells:
    cells: Cells = {}
    for kind in ("rounded", "unboxed", "unsimplified", "undecided"):
        count = counts[kind]
        cells[kind.title()] = count_cell(count, method=entry.name, verdict=kind) if count else ""
    undrawn = f"{counts['drawing_removed_correct']:,}/{counts['drawing_removed']:,} correct"
    return {
        "Entry": entry.cell,
        **cells,
        "Lenient accuracy": words.percent(lenient) if cells["Rounded"] or cells["Unboxed"] else "",
        "Replies cut off": words.whole(counts["cut_replies"]) if counts["cut_replies"] else "",
        "Drawing removed": undrawn if counts["drawing_removed"] else "",
    }


def _misses(study: Study) -> tuple[Table, dict[str, object]]:
    """For each entry that picks among answers, whether it found the right one and chose another."""
    rows, summaries = [], dict[str, object]()
    for entry, scored in study.scored.items():
        if attempts := [row for row in scored if row.branches]:
            missed = {why: [row for row in attempts if row.miss == why] for why in MISS_NAMES}
            correct = sum(row.correct for row in attempts)
            row: Cells = {
                "Entry": entry.cell,
                "Attempts": words.whole(len(attempts)),
                "Correct": words.whole(correct),
            }
            for why, name in MISS_NAMES.items():
                row[name] = words.whole(len(missed[why])) * bool(missed[why] or why != "undecided")
            ceiling = (correct + len(missed["not_chosen"])) / len(attempts)
            rows.append(row | {"Perfect choice": words.percent(ceiling)})
            summaries[entry.label] = {
                why: [{"problem_id": study.problems[r.problem].id, "sample": r.sample} for r in own]
                for why, own in missed.items()
            }
    return table_of("Reached or chosen: why searches and votes missed", rows, _MISSES), summaries


def _errors(study: Study) -> Table:
    errors = Counter(study.quote(row.error)[:_LONGEST_ERROR] for _, row in study.errors)
    rows = [[Cell(error), Cell(f"{n:,}")] for error, n in errors.most_common(_COMMONEST_ERRORS)]
    note = "These attempts are tried again when the run resumes."
    return Table("The commonest errors", ["Error", "Attempts"], rows, note)


def behaviour_section(study: Study) -> Section:
    """Accuracy by how the queries went, and the turns and length of right and wrong attempts."""
    queries, lengths, length_rows = {}, {}, []
    query_rows: list[Cells] = []
    for entry in study.active:
        rows = study.scored[entry]
        queries[entry.label] = tallies = {name: {"n": 0, "correct": 0} for name in _QUERIES}
        for row in rows:
            tally = tallies["failed" if row.failed_queries else "valid" if row.queries else "none"]
            tally["n"] += 1
            tally["correct"] += row.correct
        if tallies["none"]["n"] < len(rows):
            cells = {title: _accuracy_cell(**tallies[name]) for name, title in _QUERIES.items()}
            query_rows.append({"Entry": entry.cell, **cells})
        lengths[entry.label] = means = {
            f"{name}_{outcome}": mean(getattr(row, field) for row in rows if row.correct == correct)
            for name, field in (("turns", "turns"), ("completion_tokens", "written"))
            for outcome, correct in (("correct", True), ("not_correct", False))
        }
        numbers = list(means.values())
        texts = [f"{n:.1f}" if n else words.NOTHING for n in numbers[:2]]
        length_rows.append([entry.cell, *map(Cell, [*texts, *map(words.whole, numbers[2:])])])
    columns = ["Entry", "Turns, correct", "Turns, other", "Length, correct", "Length, other"]
    note = (
        "Length is in tokens written. These are associations only: a hard problem can make an "
        "attempt both long and wrong."
    )
    tables = [
        table_of("Accuracy by how the queries went", query_rows),
        Table("Mean turns and length", columns, length_rows, note),
    ]
    data = {"queries": queries, "length": lengths}
    return Section("Behaviour", tables=tables, data=data, folded=True)


def _accuracy_cell(n: int, correct: int) -> Cell:
    if not n:
        return Cell(words.NOTHING)
    return Cell(words.percent(correct / n), (f"{correct:,}/{n:,}",), shade=correct / n)
