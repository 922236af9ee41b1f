"""The MathChat paper's own figures, for runs on its 1,192 problems."""

from collections import Counter

from mathchat_eval.report import words
from mathchat_eval.report.document import Cell, Table, arm_cell
from mathchat_eval.report.results import Result, Score
from mathchat_eval.report.study import Study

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


def published_tables(study: Study, results: list[Result]) -> list[Table]:
    """Each published row, under our own rows of that kind of method. None for other problems."""
    ours = [result for result in results if _has_the_papers_problems(study, result.arm.run)]
    if not ours:
        return []
    rows = []
    for kind, figures in _PUBLISHED.items():
        rows += [_our_row(result) for result in ours if _kind(study, result) == kind]
        published = [Cell(f"{figure:.2f}%") for figure in figures]
        rows.append([Cell(f"{kind}, GPT-4, published"), *published])
    note = (
        "Published figures are from Wu et al., arXiv 2306.01337. They were obtained with other "
        "prompt wording and with grading by hand, so they are context and not a baseline."
    )
    return [Table("Beside the published figures", ["Method", *_PROBLEMS, "Total"], rows, note)]


def _has_the_papers_problems(study: Study, run: int) -> bool:
    problems = study.runs[run].problems
    return Counter(p.subject for p in problems if p.level == _LEVEL) == _PROBLEMS and all(
        problem.level == _LEVEL for problem in problems
    )


def _kind(study: Study, result: Result) -> object:
    method = result.arm.method
    return study.runs[result.arm.run].manifest.methods[method].get("kind", method)


def _our_row(result: Result) -> list[Cell]:
    scores = [*(result.by_subject[subject] for subject in _PROBLEMS), result.total]
    return [arm_cell(result.arm), *map(_our_cell, scores)]


def _our_cell(score: Score) -> Cell:
    missing = (f"{score.missing:,} missing",) if score.missing else ()
    return Cell(words.percent(score.accuracy), missing, strong=True)
