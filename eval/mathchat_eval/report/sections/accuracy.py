"""Accuracy by subject or by benchmark, for the page and for a paper."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, replace

from mathchat_eval.report import words
from mathchat_eval.report.analysis.ranking import Ranking
from mathchat_eval.report.analysis.results import Result, Score
from mathchat_eval.report.analysis.study import Study
from mathchat_eval.report.document import (
    Cell,
    Cells,
    Estimate,
    Figure,
    IntervalChart,
    Section,
    Table,
    browse,
    table_of,
)
from mathchat_eval.report.sections.opening import MOST_ROWS

_LEVEL = 5
_PROBLEMS = {
    "Algebra": 307,
    "Counting & Probability": 123,
    "Intermediate Algebra": 280,
    "Number Theory": 154,
    "Prealgebra": 193,
    "Precalculus": 135,
}
# Percent correct with GPT-4 in those subjects and in total: Wu et al., arXiv 2306.01337.
_PUBLISHED = {
    "mathchat": (59.93, 52.03, 17.85, 60.39, 60.10, 19.26, 44.71),
    "pot": (42.67, 50.41, 17.50, 54.55, 52.33, 16.30, 37.67),
    "program_synthesis": (43.32, 44.71, 20.36, 61.03, 55.96, 18.52, 39.60),
    "vanilla": (46.58, 25.20, 2.86, 28.57, 54.92, 7.41, 28.69),
}
_BOLD = "The highest of a column is bold; that alone doesn't make it better."

Columns = dict[str, list[Score | None]]


def accuracy_section(ranking: Ranking, *, alone: bool) -> Section:
    """The scores in detail. If it is not `alone`, it is about one of a suite's benchmarks."""
    study, ranked = ranking.study, ranking.ranked
    columns = _columns(study, ranked)
    # With one column it would only repeat the opening.
    is_news = len(columns) > 1 or len(ranked) > MOST_ROWS
    tables = [_table(study, ranked, columns)] if is_news else []
    results = ranking.results.values()
    if study.is_suite:
        scored = (result for result in results if result.total.accuracy is not None)
        data = {"averages": [_summary(study, result) for result in scored]}
    else:
        data = {"results": [_summary(study, result) for result in results]}
    figures = _figures(study, ranked) if alone else []
    return Section("Accuracy", (), figures, [*tables, _published(study, ranked)], data=data)


def paper_table(ranking: Ranking) -> Table:
    """The table as a paper prints it. Its note says how many problems each score rests on."""
    study, ranked = ranking.study, ranking.ranked
    columns, rows = _columns(study, ranked), []
    counts = {name: {(s.problems, s.n) for s in own if s} for name, own in columns.items()}
    bold = {name: _best(study, name, scores) for name, scores in columns.items()}
    *parts, total = columns
    for place, result in enumerate(ranked):
        row: Cells = {"Entry": result.entry.short}
        for name, scores in columns.items():
            score = scores[place]
            details = [words.percent_span(*score.interval)] if score and name != total else []
            details += [f"n = {score.problems:,}"] if score and len(counts[name]) > 1 else []
            row[name] = _cell(score, bold[name], details, lambda share: f"{100 * share:.1f}")
        is_scored = result.total.accuracy is not None
        row["95% interval"] = words.percent_span(*result.total.interval) if is_scored else ""
        row["Tokens"] = "" if result.tokens is None else words.whole(result.tokens)
        rows.append(row)
    sizes = [f"{name} {_size(counts[name])}" for name in parts] or [_size(counts[total])]
    shared = words.listing(list(filter(None, study.lineup.shared)))
    note = words.sentences(
        f"In percent, for {shared}." if shared else "In percent.",
        "Ranges are 95% intervals.",
        "In the average, every benchmark weighs the same." * study.is_suite,
        f"Problems{' × samples' * any('×' in size for size in sizes)}: {'; '.join(sizes)}.",
        "Tokens are the mean for an attempt." * any(row["Tokens"] for row in rows),
        "The highest of a column is bold." * any(best is not None for best in bold.values()),
    )
    on = f" on {study.benchmarks[0].label}" * (not study.is_suite)
    return table_of(_title(study, columns) + on, rows, note)


def _size(counts: set[tuple[int, int]]) -> str:
    problems = sorted({problems for problems, _ in counts}) or [0]
    samples = sorted({n / problems for problems, n in counts if problems})
    size = " to ".join(dict.fromkeys(map(words.whole, (problems[0], problems[-1]))))
    each = " to ".join(dict.fromkeys(f"{n:.3g}" for n in (*samples[:1], *samples[-1:])))
    return size if each in ("", "1") else f"{size} × {each}"


def _columns(study: Study, ranked: list[Result]) -> Columns:
    """Each result's score on each benchmark or subject, and lastly in all."""
    if study.is_suite:
        parts = {name: [result.by_benchmark.get(name) for result in ranked] for name in study.parts}
    else:
        subjects = study.subjects if len(study.subjects) > 1 else []
        parts = {
            words.subject_title(name): [result.by_subject.get(name) for result in ranked]
            for name in subjects
        }
    total = "Average" if study.is_suite else "Total" if parts else "Accuracy"
    # A benchmark may be called anything.
    parts = {name + " " * (name in (total, "Entry", "Tokens")): own for name, own in parts.items()}
    return parts | {total: [result.total for result in ranked]}


def _title(study: Study, columns: Columns) -> str:
    part = "benchmark" if study.is_suite else "subject"
    return f"Accuracy by {part}" if len(columns) > 1 else "Accuracy"


def _best(study: Study, name: str, scores: list[Score | None]) -> float | None:
    """The highest accuracy, if several differ that are all on the very same problems."""
    part = study.parts.get(name, study)
    is_alike = part.complete and len(part.common) == len(part.places)
    accuracies = {round(score.accuracy or 0, 12) for score in scores if score}
    return max(accuracies) if is_alike and len(accuracies) > 1 else None


def _cell(
    score: Score | None, best: float | None, details: list[str], show: Callable[[float], str]
) -> Cell:
    if score is None:
        return Cell(words.NOTHING)
    if score.accuracy is None:
        return Cell(words.NOTHING, score.bounds)
    is_best = round(score.accuracy, 12) == best
    return Cell(show(score.accuracy), (*details, *score.bounds), is_best, score.accuracy)


def _table(study: Study, ranked: list[Result], columns: Columns) -> Table:
    rows: list[Cells] = [{"Entry": result.entry.cell} for result in ranked]
    any_bold, part = False, "dataset" if study.is_suite else "subject"
    for place, (name, scores) in enumerate(columns.items(), 1):
        best, is_total = _best(study, name, scores), place == len(columns)
        any_bold |= best is not None
        for row, result, score in zip(rows, ranked, scores, strict=True):
            details = []
            if score:
                # Counts pooled over the benchmarks would not give the average.
                details += [f"{score.correct:,}/{score.n:,}"] * (not (study.is_suite and is_total))
                details.append(words.percent_span(*score.interval))
            link = browse(method=result.entry.name, **({} if is_total else {part: name.strip()}))
            cell = _cell(score, best, details, words.percent)
            row[name] = replace(cell, link=link) if score else cell
    note = words.sentences(
        "Under each accuracy: correct/n, and its 95% interval.",
        "The intervals hold wherever a race stops." * study.is_raced,
        "An entry that lacks a benchmark has no average."
        * (study.is_suite and any(result.total.accuracy is None for result in ranked)),
        _BOLD * any_bold,
    )
    return table_of(_title(study, columns), rows, note)


def _figures(study: Study, ranked: list[Result]) -> list[Figure]:
    """Each entry's accuracy, or a lone entry's in each subject."""
    # A chart ranks, and what a race dropped was scored on fewer problems.
    left = [result for result in ranked if result.entry in study.survivors.attempts]
    rows = [(result.entry.short, result.entry, result.total) for result in left[:MOST_ROWS]]
    if len(ranked) == 1:
        parts = (ranked[0].by_benchmark or ranked[0].by_subject).items()
        rows = [(words.subject_title(name), ranked[0].entry, score) for name, score in parts]
    estimates = [
        Estimate(label, entry.index, score.accuracy, score.interval)
        for label, entry, score in rows
        if score.accuracy is not None
    ]
    title = "Average accuracy" if study.is_suite else "Accuracy"
    chart = IntervalChart(estimates, f"{title}, with its 95% interval")
    note = f"The best {MOST_ROWS} entries." * (len(left) > MOST_ROWS)
    figure = Figure("accuracy", title if study.complete else f"{title} so far", chart, note)
    return [figure] if len(estimates) > 1 else []


def _published(study: Study, ranked: list[Result]) -> Table:
    """Each published row, under our own rows of that kind of method. None for other problems."""

    def has_the_papers_problems(result: Result) -> bool:
        places = study.wanted(result.entry)
        kinds = Counter((study.problems[n].level, study.problems[n].subject) for n in places)
        return kinds == {(_LEVEL, subject): count for subject, count in _PROBLEMS.items()}

    ours = [] if study.is_suite else list(filter(has_the_papers_problems, ranked))
    rows = []
    for kind, figures in _PUBLISHED.items() if ours else ():
        for result in ours:
            if result.entry.options.get("kind", result.entry.method) == kind:
                scores = [*map(result.by_subject.get, _PROBLEMS), result.total]
                cells = (_cell(score, None, [], words.percent) for score in scores)
                rows.append([result.entry.cell, *cells])
        rows.append([Cell(f"{kind}, GPT-4, published"), *(Cell(f"{n:.2f}%") for n in figures)])
    note = (
        "Published figures are from Wu et al., arXiv 2306.01337. They were obtained with other "
        "prompt wording and with grading by hand, so they are context and not a baseline."
    )
    return Table("Beside the published figures", ["Entry", *_PROBLEMS, "Total"], rows, note)


def _summary(study: Study, result: Result) -> dict[str, object]:
    entry, total = result.entry, asdict(result.total)
    names = {"model": entry.model_name, "method": entry.method, "label": entry.label}
    means = {"mean_tokens": result.tokens, "mean_usd": result.usd, "thought": result.thought}
    if study.is_suite:
        del total["correct"]
        return names | total | means
    where = {"dataset": study.benchmarks[0].label, "run": study.tasks(entry)[0].source.name}
    more = {"samples": study.samples(entry), **means, "by_subject": result.by_subject}
    return names | where | total | more
