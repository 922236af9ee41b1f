"""What a report holds, in order: for one benchmark, or for a suite and then each of its own."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from urllib.parse import urlencode

from mathchat_eval.report import words
from mathchat_eval.report.analysis.ranking import Ranking
from mathchat_eval.report.analysis.results import Results, average, count_votes, tally
from mathchat_eval.report.analysis.study import Study
from mathchat_eval.report.document import Caveat, Cell, Document, Finding, Section, Table
from mathchat_eval.report.sections import (
    accuracy,
    comparisons,
    cost,
    failures,
    grading,
    opening,
    samples,
    settings,
)
from mathchat_eval.report.sections.caveats import find_caveats, merged
from mathchat_eval.report.sections.prompt_search import search_section
from mathchat_eval.report.sections.provenance import provenance_section
from mathchat_eval.report.sections.race import race_section


@dataclass(frozen=True)
class Composed:
    """A report's document and summary, with the table for a paper and the results by data set."""

    document: Document
    summary: dict[str, object]
    table: Table
    by_dataset: dict[str, Results]
    """A suite's averages are under a blank label."""


@dataclass(frozen=True)
class _Analysis:
    ranking: Ranking
    results: Results
    finding: Finding
    caveats: list[Caveat]
    sections: list[Section]


def compose(study: Study) -> Composed:
    """The report on a study."""
    by_dataset = {label: tally(part) for label, part in study.parts.items()}
    parts = {}
    if study.is_suite:
        parts = {k: _analyse(part, by_dataset[k], is_part=True) for k, part in study.parts.items()}
        by_dataset[""] = average(study, by_dataset)
    whole = _analyse(study, list(by_dataset.values())[-1], is_part=False)
    ranking, results = whole.ranking, whole.results
    suspects, on_suspects = grading.suspects_section(ranking)
    on_lenient, on_grading = grading.on_lenient_reading(ranking)
    contrary = opening.against_the_average(ranking.lead, {k: v.ranking for k, v in parts.items()})
    finding = _extended(whole.finding, contrary, on_lenient, on_suspects)
    doubts = [caveat for analysis in (whole, *parts.values()) for caveat in analysis.caveats]
    caveats = merged(
        [*doubts, *on_grading, *find_caveats(study, results), *grading.grading_caveats(study)]
    )
    sections = [*whole.sections, suspects, grading.verdicts_section(study)]
    sections += [_under_heading(number, *part) for number, part in enumerate(parts.items(), 1)]
    sections.append(provenance_section(study))
    title = words.some([source.name for source in study.sources])
    table = opening.ranked_table(ranking, results)
    document = Document(title, opening.facts(study), finding, caveats, sections, table=table)
    summary = _summary(study, finding, sections) | {"caveats": caveats}
    if parts:
        own = {k: _summary(v.ranking.study, v.finding, v.sections) for k, v in parts.items()}
        summary |= {
            "results": [row for each in own.values() for row in _rows(each)],
            "datasets": own,
        }
        for label, part in parts.items():
            own[label] |= grading.verdicts_section(part.ranking.study).data
    return Composed(document, summary, accuracy.paper_table(ranking, results), by_dataset)


def _analyse(study: Study, results: Results, *, is_part: bool) -> _Analysis:
    # The sections that set entries side by side leave out those that a race dropped.
    ranking, left = Ranking(study), study.survivors
    votes = [] if study.is_suite else count_votes(left)
    matches = samples.match_spend(ranking, votes)
    race, on_race = race_section(ranking)
    adaptive, on_adaptive = cost.adaptive_section(ranking)
    sensitivity, on_sensitivity = settings.sensitivity_section(ranking)
    costs, charts = cost.cost_section(left, results, votes)
    search, doubts = (Section(""), []) if study.is_suite else search_section(ranking)
    scores = accuracy.accuracy_section(ranking, results, alone=not is_part)
    sections = [
        search,
        replace(scores, figures=[*scores.figures, *charts]),
        race,
        adaptive,
        comparisons.pairs_section(ranking),
        sensitivity,
        settings.curves_section(study, results),
        costs,
        samples.noise_section(ranking),
    ]
    if not study.is_suite:
        sections += [
            samples.samples_section(ranking, votes, matches),
            comparisons.overlap_section(left),
            failures.behaviour_section(study),
            failures.failures_section(study),
        ]
    on_spend = samples.at_equal_spend(ranking.leader, matches if study.complete else [])
    finding = opening.state_finding(ranking, results)
    finding = _extended(finding, on_race, on_adaptive, on_spend, on_sensitivity)
    return _Analysis(ranking, results, finding, doubts, sections)


def _extended(finding: Finding, *more: Iterable[str]) -> Finding:
    return Finding(finding.headline, (*finding.details, *(text for own in more for text in own)))


def _summary(study: Study, finding: Finding, sections: list[Section]) -> dict[str, object]:
    data = {key: value for section in sections for key, value in section.data.items()}
    return {"finding": str(finding), "complete": study.complete, **data}


def _rows(summary: dict[str, object]) -> list[object]:
    """A benchmark's `results`, which move up to stand with the others'."""
    rows = summary.pop("results")
    assert isinstance(rows, list)
    return rows


def _under_heading(number: int, label: str, part: _Analysis) -> Section:
    """A benchmark's sections, with files and links that no other benchmark's have."""

    def linked(table: Table) -> Table:
        return replace(table, rows=[list(map(within, row)) for row in table.rows])

    def within(cell: Cell) -> Cell:
        return (
            replace(cell, link=f"{cell.link}&{urlencode({'dataset': label})}")
            if cell.link
            else cell
        )

    sections = [
        replace(
            section,
            figures=[replace(each, name=f"set{number}-{each.name}") for each in section.figures],
            tables=list(map(linked, section.tables)),
            listings=[
                replace(each, name=name, title=each.title.replace(each.name, name))
                for each in section.listings
                if (name := f"set{number}-{each.name}")
            ],
        )
        for section in part.sections
    ]
    ranked = linked(opening.ranked_table(part.ranking, part.results))
    return Section(label, [str(part.finding)], tables=[ranked], folded=True, parts=sections)
