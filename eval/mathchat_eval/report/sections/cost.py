"""Accuracy against tokens and dollars, and where the cost goes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from mathchat.models import Usage
from mathchat_eval.report import words
from mathchat_eval.report.analysis.labels import as_one
from mathchat_eval.report.analysis.lineup import Entry, KeyPath
from mathchat_eval.report.analysis.ranking import Ranking
from mathchat_eval.report.analysis.results import Result, Results, Votes, mean, tally
from mathchat_eval.report.analysis.study import Study
from mathchat_eval.report.document import (
    MOST_CURVES,
    Cell,
    Cells,
    Curve,
    Figure,
    LineChart,
    Section,
    Table,
    table_of,
)
from mathchat_eval.stats.intervals import curve_intervals

_RATES = {
    "input": "input",
    "cached_input": "cached input",
    "cache_write": "cache writes",
    "output": "output",
}


def cost_section(ranking: Ranking, votes: list[Votes]) -> tuple[Section, list[Figure]]:
    """The tables, and the charts on them. Costs are compared on the problems that all have."""
    study, results = ranking.study.survivors, ranking.results
    is_partial = 0 < len(study.common) < len(study.places) and not study.is_suite
    if is_partial:
        study = study.only(study.common)
        results = tally(study)
    costs = [results[entry] for entry in study.active if results[entry].total.accuracy is not None]
    spends = {
        "tokens": {cost.entry: cost.tokens for cost in costs if cost.tokens is not None},
        "dollars": {cost.entry: cost.usd for cost in costs if cost.usd is not None},
    }
    fronts = {unit: _front(study, results, spend) for unit, spend in spends.items()}
    results = {result.entry: result for result in costs}
    # With one model, dollars only repeat tokens.
    units = ["tokens", "dollars"] if len({cost.entry.model for cost in costs}) > 1 else ["tokens"]
    figures = [
        _figure(unit, spends[unit], results, fronts[unit], votes)
        for unit in units
        if study.common and any(spends[unit].values()) and (len(spends[unit]) > 1 or votes)
    ]
    if study.is_suite or not costs:
        return Section("Cost in detail"), figures
    summaries = {result.entry: _summary(study, result) for result in costs}
    prices, roles = _prices(study), _roles(study)
    note = words.sentences(
        "An attempt costs what it would have alone: every call counts, a critic's too, shared or "
        "not.",
        f"Over the {words.count(len(study.common), 'problem')} that all entries have." * is_partial,
        "Reasoning is part of the written tokens, and cached tokens are part of the rest."
        * any(cost["reasoning_tokens"] or cost["cached_tokens"] for cost in summaries.values()),
        *map(_price_in_words, prices),
        "There are no dollars, as no price is known." * (not spends["dollars"]),
    )
    data = {
        "cost": list(summaries.values()),
        "prices": prices,
        "pareto_front": {unit: [entry.label for entry in own] for unit, own in fronts.items()},
        "cost_by_role": [role for _, role in roles],
    }
    tables = [_table(summaries, fronts, note), _roles_table(roles)]
    return Section("Cost in detail", tables=tables, data=data, folded=True), figures


def _front(study: Study, results: Results, spend: dict[Entry, float]) -> list[Entry]:
    if not study.complete or not study.common or len(spend) < 2:
        return []
    accuracies = [results[entry].total.accuracy or 0 for entry in spend]
    on_front = pareto_front(list(spend.values()), accuracies)
    return [entry for entry, is_on in zip(spend, on_front, strict=True) if is_on]


def pareto_front(costs: Sequence[float], accuracies: Sequence[float]) -> list[bool]:
    """For each point, whether no other is at least as cheap and as accurate, and better in one."""
    points = list(zip(costs, accuracies, strict=True))
    return [
        not any(
            other != point and other[0] <= point[0] and other[1] >= point[1] for other in points
        )
        for point in points
    ]


def _figure(
    unit: str, spend: dict[Entry, float], results: Results, front: list[Entry], votes: list[Votes]
) -> Figure:
    def curve(entries: list[Entry], label: str, colour: int) -> Curve:
        ordered = sorted(entries, key=spend.__getitem__)
        scores = [results[entry].total for entry in ordered]
        x, y = [spend[entry] for entry in ordered], [score.accuracy or 0 for score in scores]
        return Curve(label, colour, x, y, [score.interval for score in scores])

    every = _lines(list(spend))
    best = sorted(every, key=lambda line: -max(results[e].total.accuracy or 0 for e in line))
    lines = [line for line in every if line in best[:MOST_CURVES]]
    # An entry keeps its own colour, unless lines stand for several.
    is_joined = len(every) < len(spend) or len(every) > MOST_CURVES
    colours = {e: n if is_joined else e.index for n, line in enumerate(lines) for e in line}
    curves = [curve(line, as_one([e.short for e in line]), colours[line[0]]) for line in lines]
    dotted = [
        Curve(
            "",
            colours[voter.entry],
            [k * spend[voter.entry] for k in range(1, voter.majority.shape[1] + 1)],
            voter.majority.mean(axis=0).tolist(),
            curve_intervals(voter.majority) if len(votes) <= MOST_CURVES // 2 else (),
            "dotted",
        )
        for voter in votes
        # A curve over other problems than its point's would not start at that point.
        if voter.entry in colours and len(voter.places) == results[voter.entry].total.problems
        if not voter.chooses
    ]
    steps = curve(front, "", 0)
    stairs = [Curve("", 0, steps.x, steps.y, style="steps")] if len(front) > 1 else []
    note = words.sentences(
        "Bars are 95% intervals.",
        "A line joins entries that differ only in a size, such as a thinking budget or a vote's."
        * (len(every) < len(spend)),
        "Dotted lines vote over more samples." * bool(dotted),
        "Nothing is both cheaper and more accurate than the grey steps." * bool(stairs),
        f"Of {len(every):,} lines, the best {MOST_CURVES} are drawn." * (len(every) > MOST_CURVES),
        f"Entries with unknown {unit} are left out." * (len(spend) < len(results)),
    )
    sign = "$" * (unit == "dollars")
    chart = LineChart([*stairs, *dotted, *curves], f"Mean {unit} a problem", unit=sign)
    return Figure(unit, f"Accuracy against {unit}", chart, note)


def _lines(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Entries that differ only in sizes. With several sizes, a line follows the most varied."""
    families: dict[object, list[Entry]] = defaultdict(list)
    # An entry with no budget has no words to close a thought, and is still the end of its line.
    closing = {k: v for e in entries for k, v in e.settings.items() if "thinking_prompt" in k}
    for entry in entries:
        rest = (item for item in (closing | entry.settings).items() if not _is_size(*item))
        families[frozenset(rest)].append(entry)
    lines: list[list[Entry]] = []
    for family in families.values():
        paths = {path for entry in family for path in entry.settings}
        values = {path: {entry.settings.get(path) for entry in family} for path in sorted(paths)}
        varied = [path for path in values if len(values[path]) > 1 and path not in closing]
        along = max(varied, key=lambda path: (len(values[path]), path[-1] != "n"), default=None)
        split: dict[object, list[Entry]] = defaultdict(list)
        for entry in family:
            others = tuple(entry.settings.get(path) for path in varied if path != along)
            split[others if varied else entry].append(entry)
        # Sizes that grow together are one line.
        lines += [family] if varied and len(split) == len(family) else split.values()
    return lines


def _is_size(path: KeyPath, value: object) -> bool:
    return type(value) is int and path[-1] != "seed"


def _summary(study: Study, result: Result) -> dict[str, Any]:
    rows = study.scored[result.entry]
    return {
        "label": result.entry.label,
        "accuracy": result.total.accuracy,
        "ci_low": result.total.ci_low,
        "ci_high": result.total.ci_high,
        "tokens": result.tokens,
        "completion_tokens": mean(row.written for row in rows),
        "usd": result.usd,
        "estimated_calls": sum(row.usage.estimated_calls for row in rows),
        "reasoning_tokens": mean(row.usage.reasoning_tokens for row in rows),
        "cached_tokens": mean(row.usage.cached_tokens for row in rows),
        "forced": mean(bool(row.usage.forced_replies) for row in rows),
    }


def _table(costs: dict[Entry, dict[str, Any]], fronts: dict[str, list[Entry]], note: str) -> Table:
    rows = []
    for entry, cost in costs.items():
        tokens, accuracy, estimated = cost["tokens"], cost["accuracy"], cost["estimated_calls"]
        details = (f"{words.count(estimated, 'call')} estimated",) * bool(estimated)
        row: Cells = {
            "Entry": entry.cell,
            "Accuracy": words.percent(accuracy),
            "Tokens": Cell(words.whole(tokens), details),
            "Written tokens": words.whole(cost["completion_tokens"]),
            "Reasoning tokens": _unless_zero(cost["reasoning_tokens"]),
            "Cached tokens": _unless_zero(cost["cached_tokens"]),
            "Forced to answer": words.percent(cost["forced"]) if cost["forced"] else "",
            "Tokens per correct answer": _unless_zero(tokens and accuracy and tokens / accuracy),
            "Dollars": "" if cost["usd"] is None else words.dollars(cost["usd"]),
            "Pareto front": words.listing([unit for unit in fronts if entry in fronts[unit]]),
        }
        rows.append(row)
    return table_of("Mean cost of an attempt", rows, note)


def _unless_zero(number: float | None) -> str:
    return words.whole(number) if number else ""


def _prices(study: Study) -> list[dict[str, Any]]:
    """For each model with a price, a method's own included: its name, rates and `source`."""
    found: list[dict[str, Any]] = []
    for source in study.sources:
        for model in _priced_models([source.run.manifest.models, source.run.manifest.methods]):
            price = {
                "model": words.short_name(model.get("label") or model["name"]),
                **{key: model["price"].get(key) for key in _RATES},
                "source": model["price"].get("source") or "the config",
            }
            found += [price] * (price not in found)
    return found


def _priced_models(settings: object) -> Iterator[dict[str, Any]]:
    if isinstance(settings, dict):
        if isinstance(settings.get("price"), dict) and {"name", "provider"} <= settings.keys():
            yield settings
            return
        settings = list(settings.values())
    if isinstance(settings, list):
        for item in settings:
            yield from _priced_models(item)


def _price_in_words(price: dict[str, Any]) -> str:
    rates = [f"${price[key]:g} for {use}" for key, use in _RATES.items() if price[key] is not None]
    return (
        f"A million tokens of {price['model']} cost {words.listing(rates)} "
        f"(from {price['source']})."
    )


def _roles(study: Study) -> list[tuple[Entry, dict[str, Any]]]:
    """The mean cost of each of a method's models, where it called any but the sweep's own."""
    owners = {(task.source, e.key): e for e in study.active for task in study.tasks(e)}
    counted = {(e, row.problem, row.sample) for e, rows in study.scored.items() for row in rows}
    totals: dict[tuple[int, str, str], Usage] = defaultdict(Usage)
    for source in study.sources:
        for key, role, called, usage in source.run.usage_by_role():
            entry = owners.get((source, key[:2]))
            if entry and (entry, source.places.get(key.problem), key.sample) in counted:
                totals[entry.index, role, called] += usage
    found = []
    for (index, role, called), usage in sorted(totals.items()):
        entry = study.lineup.entries[index]
        count = len(study.scored[entry])
        cost = {
            "label": entry.label,
            "role": role or "main",
            "model": words.short_name(called),
            "calls": usage.calls / count,
            "tokens": usage.tokens / count,
            "completion_tokens": usage.completion_tokens / count,
            "usd": None if usage.usd is None else usage.usd / count,
        }
        found.append((entry, cost))
    return found


def _roles_table(roles: list[tuple[Entry, dict[str, Any]]]) -> Table:
    rows: list[Cells] = [
        {
            "Entry": entry.cell,
            "Role": cost["role"],
            "Model": cost["model"],
            "Calls": f"{cost['calls']:,.1f}",
            "Tokens": words.whole(cost["tokens"]),
            "Written tokens": words.whole(cost["completion_tokens"]),
            "Dollars": "" if cost["usd"] is None else words.dollars(cost["usd"]),
        }
        for entry, cost in roles
    ]
    note = "A role is the option that names a model, and main is the sweep's own."
    return table_of("Cost by role", rows, note, wordy="Role|Model")
