"""The main table: methods by subjects."""

from dataclasses import asdict

from mathchat_eval.report import words
from mathchat_eval.report.charts import Estimate, interval_chart
from mathchat_eval.report.document import Cell, Figure, Section, Table, arm_cell, browse
from mathchat_eval.report.results import Result, Score
from mathchat_eval.report.sections.published import published_tables
from mathchat_eval.report.study import Study
from mathchat_eval.stats import Interval


def accuracy_section(study: Study, results: list[Result]) -> Section:
    """Accuracy with counts and intervals, beside the paper's where the problems are its own."""
    return Section(
        "Accuracy",
        tables=[main_table(study, results), *published_tables(study, results)],
        data={"results": [_summary(study, result) for result in results]},
    )


def main_table(study: Study, results: list[Result]) -> Table:
    """A row a method and a column a subject."""
    subjects = study.subjects if len(study.subjects) > 1 else []
    columns = [
        *(_column(study, [(r, r.by_subject.get(s)) for r in results], s) for s in subjects),
        _column(study, [(result, result.total) for result in results], None),
    ]
    note = "Under each accuracy: correct/n, and its 95% Wilson interval."
    if any(study.samples(arm) > 1 for arm in study.arms):
        note += " Intervals allow for the samples of one problem being alike."
    if not study.complete:
        note += " Then the attempts missing, and the lowest and highest accuracy that they allow."
    if _rankable(study):
        note += " The highest of a column is bold; that alone doesn't make it better."
    return Table(
        "Accuracy by subject" if subjects else "Accuracy",
        ["Method", *map(words.subject_title, subjects), "Total"],
        [[arm_cell(r.arm), *cells] for r, *cells in zip(results, *columns, strict=True)],
        note,
    )


def accuracy_figures(study: Study, results: list[Result]) -> list[Figure]:
    """Each method's accuracy, or a lone method's in each subject."""
    rows = [(result.arm.label, result.arm, result.total) for result in results]
    rows.sort(key=lambda row: -(row[2].accuracy or 0) if study.complete else 0)
    if len(results) == 1 and len(study.subjects) > 1:
        parts = results[0].by_subject.items()
        rows = [(words.subject_title(name), results[0].arm, score) for name, score in parts]
    estimates = [
        Estimate(label, arm.index, score.accuracy, Interval(score.ci_low, score.ci_high))
        for label, arm, score in rows
        if score.accuracy is not None
    ]
    if len(estimates) < 2:
        return []
    chart = interval_chart(estimates, "Accuracy, with its 95% interval", "share")
    return [Figure("accuracy", "Accuracy" if study.complete else "Accuracy so far", chart)]


def _rankable(study: Study) -> bool:
    return study.complete and len(study.arms) > 1 and len(study.common) == len(study.problems)


def _column(
    study: Study, scores: list[tuple[Result, Score | None]], subject: str | None
) -> list[Cell]:
    accuracies = {score.accuracy or 0 for _, score in scores if score}
    best = max(accuracies) if _rankable(study) and len(accuracies) > 1 else None
    filters = {} if subject is None else {"subject": words.subject_title(subject)}
    return [
        Cell(
            words.percent(score.accuracy),
            _details(score),
            strong=best is not None and score.accuracy == best,
            shade=score.accuracy,
            link=browse(method=result.arm.index, **filters),
        )
        if score
        else Cell(words.NOTHING)
        for result, score in scores
    ]


def _details(score: Score) -> tuple[str, ...]:
    details = [f"{score.correct:,}/{score.n:,}"]
    if score.n:
        details.append(words.percent_span(score.ci_low, score.ci_high))
    if score.missing:
        bounds = words.percent_span(score.lowest, score.highest)
        details.append(f"{score.missing:,} missing: {bounds}")
    return tuple(details)


def _summary(study: Study, result: Result) -> dict[str, object]:
    arm = result.arm
    return {
        "model": arm.model_name,
        "method": arm.method,
        "label": arm.label,
        "run": study.run_names[arm.run],
        **asdict(result.total),
        "samples": study.samples(arm),
        "mean_tokens": result.tokens,
        "mean_usd": result.usd,
        "by_subject": result.by_subject,
    }
