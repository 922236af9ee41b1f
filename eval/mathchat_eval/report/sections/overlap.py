"""Which problems each method adds, and what choosing a method by subject would score."""

from mathchat_eval.report import words
from mathchat_eval.report.document import Cell, Section, Table, arm_cell, count_cell
from mathchat_eval.report.sections.routing import routing
from mathchat_eval.report.study import Study


def overlap_section(study: Study) -> Section:
    """Problems that only one method solves, that only one fails, and that all or none solve."""
    if len(study.active) < 2 or not len(study.common):
        return Section("Overlap")
    solved = study.common >= 0.5
    solvers, total = solved.sum(axis=1), len(study.active)
    only_solves, only_fails = solved[solvers == 1].sum(), (~solved)[solvers == total - 1].sum()
    by_all, by_none = int((solvers == total).sum()), int((solvers == 0).sum())
    text = (
        f"Of {words.count(len(solved), 'problem')}: {by_all:,} solved by every method, "
        f"{len(solved) - by_all - by_none:,} by only some, and {by_none:,} by none. Together the "
        f"methods solve {words.percent(1 - by_none / len(solved))}."
    )
    if any(study.samples(arm) > 1 for arm in study.active):
        text += " Here a method solves a problem if at least half of its samples are correct."
    rows = [
        [
            arm_cell(arm),
            Cell(words.whole(solved[arm.index].sum())),
            count_cell(int(only_solves[arm.index]), outcome=f"only+{arm.index}"),
            count_cell(int(only_fails[arm.index]), outcome=f"only-{arm.index}"),
        ]
        for arm in study.active
    ]
    table = Table(
        "Problems by who solves them", ["Method", "Solves", "Only it solves", "Only it fails"], rows
    )
    overlap = {
        "problems": len(solved),
        "all_solve": by_all,
        "none_solve": by_none,
        "only_solves": {arm.label: int(only_solves[arm.index]) for arm in study.active},
        "only_fails": {arm.label: int(only_fails[arm.index]) for arm in study.active},
    }
    routes = routing(study)
    return Section(
        "Overlap",
        [text, *routes.paragraphs],
        tables=[table, *routes.tables],
        listings=routes.listings,
        data={"overlap": overlap, **routes.data},
    )
