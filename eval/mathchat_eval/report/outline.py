"""What a report holds, in order: for one benchmark, or for a suite and then each of its own."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from mathchat_eval.report import words
from mathchat_eval.report.analysis.ranking import Ranking
from mathchat_eval.report.analysis.results import count_votes
from mathchat_eval.report.document import Cell, Document, Finding, Section, Table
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


def compose(ranking: Ranking) -> tuple[Document, dict[str, Any]]:
    """The report, and what goes in its summary.json."""
    study = ranking.study
    finding, sections = _analyse(ranking, alone=True)
    suspects = grading.suspects_section(ranking)
    on_lenient, on_grading = grading.on_lenient_reading(ranking)
    more = *opening.against_the_average(ranking), *on_lenient, *suspects.findings
    finding = replace(finding, details=finding.details + more)
    sections += [suspects, grading.verdicts_section(study)]

    datasets = {}
    for number, (label, part) in enumerate(ranking.parts.items(), 1):
        found, own = _analyse(part, alone=False)
        datasets[label] = _summary(part, found, [*own, grading.verdicts_section(part.study)])
        heading = Section(label, [str(found)], tables=[opening.ranked_table(part)], folded=True)
        sections.append(_set_apart(replace(heading, parts=own), f"set{number}-", label))
    sections.append(provenance_section(study))

    doubts = [caveat for top in sections for own in (top, *top.parts) for caveat in own.caveats]
    general = [*find_caveats(study, ranking.results), *grading.grading_caveats(study)]
    caveats = merged([*doubts, *on_grading, *general])
    summary = _summary(ranking, finding, sections) | {"caveats": caveats}
    if datasets:
        # Every benchmark's `results` move up, to stand together.
        summary["results"] = [row for data in datasets.values() for row in data.pop("results")]
        summary["datasets"] = datasets
    title, table = words.some([run.name for run in study.sources]), opening.ranked_table(ranking)
    return Document(title, opening.facts(study), finding, caveats, sections, table=table), summary


def _analyse(ranking: Ranking, *, alone: bool) -> tuple[Finding, list[Section]]:
    """The finding and the sections on a suite or a benchmark, which is `alone` or in a suite."""
    # The sections that set entries side by side leave out those that a race dropped.
    study, left = ranking.study, ranking.study.survivors
    votes = [] if study.is_suite else count_votes(left)
    scores = accuracy.accuracy_section(ranking, alone=alone)
    costs, charts = cost.cost_section(ranking, votes)
    race, adaptive = race_section(ranking), samples.adaptive_section(ranking)
    sampled = Section("Samples") if study.is_suite else samples.samples_section(ranking, votes)
    sensitivity = settings.sensitivity_section(ranking)
    sections = [
        replace(scores, figures=[*scores.figures, *charts]),
        race,
        adaptive,
        comparisons.pairs_section(ranking),
        sensitivity,
        settings.curves_section(ranking),
        costs,
        samples.noise_section(ranking),
    ]
    if not study.is_suite:
        sections = [
            search_section(ranking),
            *sections,
            sampled,
            comparisons.overlap_section(left),
            failures.behaviour_section(study),
            failures.failures_section(study),
        ]
    finding = opening.state_finding(ranking)
    if study.complete:
        more = *race.findings, *adaptive.findings, *sampled.findings, *sensitivity.findings
        finding = replace(finding, details=finding.details + more)
    return finding, sections


def _summary(ranking: Ranking, finding: Finding, sections: list[Section]) -> dict[str, Any]:
    data = {key: value for section in sections for key, value in section.data.items()}
    return {"finding": str(finding), "complete": ranking.study.complete, **data}


def _set_apart(section: Section, prefix: str, dataset: str) -> Section:
    """A benchmark's section, with files and links that no other benchmark's have."""
    within = urlencode({"dataset": dataset})

    def linked(cell: Cell) -> Cell:
        return replace(cell, link=f"{cell.link}&{within}") if cell.link else cell

    def table_within(table: Table) -> Table:
        return replace(table, rows=[list(map(linked, row)) for row in table.rows])

    return replace(
        section,
        figures=[replace(figure, name=prefix + figure.name) for figure in section.figures],
        tables=list(map(table_within, section.tables)),
        listings=[
            replace(listing, name=name, title=listing.title.replace(listing.name, name))
            for listing in section.listings
            if (name := prefix + listing.name)
        ],
        parts=[_set_apart(part, prefix, dataset) for part in section.parts],
    )
