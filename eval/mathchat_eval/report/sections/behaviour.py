"""How the use of tools, turns and length go with being right."""

import pandas as pd

from mathchat_eval.report import words
from mathchat_eval.report.charts import Curve, curve_chart
from mathchat_eval.report.document import Cell, Figure, Section, Table, arm_cell
from mathchat_eval.report.results import known
from mathchat_eval.report.study import Study

_QUERIES = {"none": "No query", "failed": "A query failed", "valid": "All queries valid"}
_TURNS = {"1": 1, "2": 2, "3": 3, "4": 4, "5–6": 6, "7–9": 9, "10+": float("inf")}
_LENGTHS = ["shortest", "short", "long", "longest"]
_FEWEST = 10
_CAUSE = "These are associations only: a hard problem can make an attempt both long and wrong."


def behaviour_section(study: Study) -> Section:
    """Accuracy by how the queries went, by turns and by length."""
    if not study.active:
        return Section("Behaviour")
    queries = {arm: _by_queries(study.of(arm)) for arm in study.active}
    lengths = {arm: _lengths(study.of(arm)) for arm in study.active}
    query_rows = [
        [arm_cell(arm), *(_accuracy_cell(**tally) for tally in tallies.values())]
        for arm, tallies in queries.items()
        if study.of(arm).queries.any()
    ]
    length_rows = [
        [arm_cell(arm), *(_mean_cell(name, mean) for name, mean in means.items())]
        for arm, means in lengths.items()
    ]
    columns = ["Method", "Turns, correct", "Turns, other", "Length, correct", "Length, other"]
    tables = [
        Table("Accuracy by how the queries went", ["Method", *_QUERIES.values()], query_rows),
        Table("Mean turns and length", columns, length_rows, "Length is in tokens written."),
    ]
    return Section(
        "Behaviour",
        [_CAUSE],
        _figures(study),
        [table for table in tables if table.rows],
        data={
            "queries": {arm.label: tallies for arm, tallies in queries.items()},
            "length": {arm.label: means for arm, means in lengths.items()},
        },
    )


def _by_queries(attempts: pd.DataFrame) -> dict[str, dict[str, int]]:
    asked, failed = attempts.queries > 0, attempts.failed_queries > 0
    groups = [attempts.correct[which] for which in (~asked, failed, asked & ~failed)]
    return {
        name: {"n": len(group), "correct": int(group.sum())}
        for name, group in zip(_QUERIES, groups, strict=True)
    }


def _lengths(attempts: pd.DataFrame) -> dict[str, float | None]:
    outcomes = {"correct": attempts.correct, "not_correct": ~attempts.correct}
    return {
        f"{column}_{outcome}": known(attempts[column][which].mean())
        for column in ("turns", "completion_tokens")
        for outcome, which in outcomes.items()
    }


def _accuracy_cell(n: int, correct: int) -> Cell:
    if not n:
        return Cell(words.NOTHING)
    return Cell(words.percent(correct / n), (f"{correct:,}/{n:,}",), shade=correct / n)


def _mean_cell(name: str, mean: float | None) -> Cell:
    return Cell(f"{mean:.1f}" if mean is not None and "turns" in name else words.whole(mean))


def _figures(study: Study) -> list[Figure]:
    scored = study.scored
    turns = pd.cut(scored.turns, [0, *_TURNS.values()], labels=False)
    # Equal lengths share a rank, so that they never fall on both sides of a boundary.
    ranks = scored.groupby("arm").completion_tokens.rank(pct=True)
    quarters = pd.cut(ranks, [0, 0.25, 0.5, 0.75, 1], labels=False)
    topics = [
        ("turns", turns, list(_TURNS), "The model's turns"),
        ("length", quarters, _LENGTHS, "Each method's attempts in quarters, by tokens written"),
    ]
    note = f"A point needs {_FEWEST} attempts."
    return [
        Figure(name, f"Accuracy by {name}", curve_chart(curves, axis, ticks), note)
        for name, bins, ticks, axis in topics
        if (curves := _curves(study, bins))
    ]


def _curves(study: Study, bins: pd.Series) -> list[Curve]:
    curves = []
    for arm in study.active:
        groups = study.of(arm).correct.groupby(bins).agg(["mean", "size"])
        enough = groups[groups["size"] >= _FEWEST]
        if len(enough) > 1:
            curves.append(
                Curve(arm.label, arm.index, enough.index.tolist(), enough["mean"].tolist())
            )
    return curves
