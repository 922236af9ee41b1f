"""A race: who was dropped when, what that saved, and what may be said of the winner."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from mathchat_eval.records import Standing
from mathchat_eval.report import words
from mathchat_eval.report.analysis.lineup import Entry
from mathchat_eval.report.analysis.ranking import Ranking
from mathchat_eval.report.analysis.results import mean
from mathchat_eval.report.analysis.study import Study
from mathchat_eval.report.document import MOST_CURVES, Curve, Figure, LineChart, Section
from mathchat_eval.scoring.standings import RaceOptions, race_order
from mathchat_eval.stats.paired import problem_weights

_FIRST_DRAWN = 5


def race_section(ranking: Ranking) -> Section:
    """The race drawn, and how it ended in words. Empty unless the study is one race."""
    study, race = ranking.study, ranking.study.race
    if race is None:
        return Section("Race")
    run = study.sources[0].run
    options = RaceOptions.model_validate(run.manifest.config["race"])
    entry_of = {entry.key: entry for entry in study.entries}
    survivors = [entry for entry in ranking.order if entry.key in race.survivors]
    cheapest = _cheapest(study, survivors) if race.ending == "tie" else None
    # Attempts that ran ahead of a decision were made too.
    made = sum(progress.scored + progress.ahead for progress in run.cells.values())
    tasks = [task for entry in study.entries for task in entry.tasks]
    planned = sum(len(task.benchmark.places) * task.cell.samples for task in tasks)
    summary = {
        "winner": entry_of[race.winner].label if race.winner else None,
        "survivors": [entry.label for entry in survivors],
        "dropped": {entry_of[key].label: after for key, after in race.dropped},
        "attempts": made,
        "planned": planned,
        "problems": race.problems,
        "ending": race.ending,
        "cheapest": cheapest.label if cheapest else None,
        **options.model_dump(),
    }
    text = (
        "The chance that a race drops the best entry or names a false winner is at most "
        f"{100 * options.error:g}%."
    )
    said = [*_ending(race, options, survivors, cheapest), _saving(study, made, planned)]
    if not race.ending:
        text = (
            f"The race has not ended: {len(survivors)} of {len(study.entries)} entries are still "
            f"in. Its decisions rest on the first {words.count(race.problems, 'problem')}, which "
            "all of those have finished."
        )
    figures = [_figure(ranking, race)] if race.problems else []
    return Section("Race", [text], figures, data={"race": summary}, findings=said)


def _ending(
    race: Standing, options: RaceOptions, survivors: list[Entry], cheapest: Entry | None
) -> Iterator[str]:
    names = words.some([entry.short for entry in survivors])
    after = words.count(race.problems, "problem")
    if race.winner and race.last_p is not None:
        yield (
            f"It won by the last test, after all {after}: that needs p under "
            f"{options.error / 2:g} against every other survivor, and gave "
            f"{words.p_value(race.last_p)}."
        )
    elif cheapest:
        margin = words.points(options.tie or 0)
        yield f"{names} are surely within {margin} points of each other, after {after}."
        yield f"The cheapest of them is {cheapest.short}."
    elif not race.winner and race.last_p is None:
        yield (
            "The last test was spent before this race was changed, so only the rule that holds at "
            "any time applies."
        )


def _cheapest(study: Study, entries: list[Entry]) -> Entry:
    """In dollars where every one has a price, and otherwise in tokens."""
    usd = study.means(study.usd, *entries)
    return entries[int(np.argmin(usd if sum(usd) > 0 else study.means(study.tokens, *entries)))]


def _saving(study: Study, made: int, planned: int) -> str:
    if made == planned:
        return f"All {planned:,} attempts of the full sweep were made."
    tokens, usd = _saved(study, "tokens"), _saved(study, "usd")
    saved = [f"{words.roughly(round(tokens))} tokens"] if tokens > 0 else []
    saved += [words.dollars(usd)] if usd > 0 else []
    about = f", which saved about {words.listing(saved, 'or')}" * bool(saved)
    return (
        f"The race took {made:,} of the full sweep's {planned:,} attempts "
        f"({made / planned:.0%}){about}."
    )


def _saved(study: Study, unit: str) -> float:
    """The attempts not made, each at its entry's mean cost. NaN where that is unknown."""
    total = 0.0
    for entry in study.entries:
        for _, benchmark, cell, progress, _ in entry.tasks:
            unmade = len(benchmark.places) * cell.samples - progress.scored - progress.ahead
            seen = study.parts[benchmark.label].scored[entry] or study.scored[entry]
            cost = mean(getattr(row, unit) for row in seen)
            total += unmade * (math.nan if cost is None else cost) if unmade else 0
    return total


def _figure(ranking: Ranking, race: Standing) -> Figure:
    study, dropped = ranking.study, dict(race.dropped)
    (source,) = study.sources
    order = race_order(source.run.problems, source.run.manifest.seed)[: race.problems]
    sizes = {benchmark.datasets[source]: len(benchmark.places) for benchmark in study.benchmarks}
    weight_of = dict(zip(sizes, problem_weights(list(sizes.values())), strict=True))
    weights = np.array([weight_of[problem.dataset] for problem in order])
    places, curves = [source.places[problem.key] for problem in order], []
    for entry in ranking.order[:MOST_CURVES]:
        reach = dropped.get(entry.key, race.problems)
        so_far = (study.scores[entry][places] * weights).cumsum() / weights.cumsum()
        counts = np.unique(np.geomspace(min(_FIRST_DRAWN, reach), reach, 150).round().astype(int))
        x, y = counts.tolist(), so_far[counts - 1].tolist()
        style: Literal["stopped", "running"] = "stopped" if entry.key in dropped else "running"
        curves.append(Curve(entry.short, entry.index, x, y, style=style))
    note = words.sentences(
        "Compare lines only where they stand above each other: there they are on the same "
        "problems. A cross is a drop.",
        f"These are the {MOST_CURVES} that lasted longest." * (len(study.entries) > MOST_CURVES),
    )
    return Figure("race", "The race", LineChart(curves, "Problems", "Accuracy so far"), note)
