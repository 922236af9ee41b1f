"""How the score follows one setting: along a number, and with a prompt, seed or temperature."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mathchat_eval.report import words
from mathchat_eval.report.analysis.labels import as_one
from mathchat_eval.report.analysis.lineup import Entry, KeyPath, alike_but_for
from mathchat_eval.report.analysis.ranking import Ranking
from mathchat_eval.report.analysis.results import Result
from mathchat_eval.report.analysis.study import Study
from mathchat_eval.report.document import (
    MOST_CURVES,
    Cells,
    Curve,
    Figure,
    LineChart,
    Section,
    table_of,
)

_NUMBER = re.compile(r"(\d+(?:\.\d+)?(?:e-?\d{1,2}(?![\da-f]))?)")
_COUNTER = re.compile(r"(?<![a-z])(steps?|checkpoint|ckpt|epoch|iter|round)[\W_]*$", re.I)
_NAMES = ("name", "revision", "label")
_MOST_CHARTS = 6
_NOTE = "A line joins entries that differ in this number alone. Bars are 95% intervals."
_INCIDENTAL: dict[str, Callable[[KeyPath], bool]] = {
    "prompt": lambda path: any(step.endswith("prompt") for step in path),
    "seed": lambda path: path[-1] == "seed",
    "temperature": lambda path: path[-1] == "temperature",
}

Settings = dict[KeyPath, object]
Line = list[tuple[float, Result]]


def curves_section(ranking: Ranking) -> Section:
    """A chart for each number along which entries differ while all else stays the same."""
    study = ranking.study
    scored = [result for result in ranking.results.values() if result.total.accuracy is not None]
    # Accuracies on different problems don't make a curve.
    if len({frozenset(study.wanted(result.entry)) for result in scored}) > 1:
        scored = []
    axes = _axes(scored, by_label=False)
    if not any(path[0] == "model" for path in axes):
        axes |= {k: v for k, v in _axes(scored, by_label=True).items() if k[0] == "model"}
    score = "Average accuracy" if study.is_suite else "Accuracy"
    figures = [
        Figure(f"curve-{number}", f"{score} against {name}", _chart(lines, name, score), _NOTE)
        for number, (name, lines) in enumerate(list(axes.values())[:_MOST_CHARTS], 1)
    ]
    curves = [_summary(name, line) for name, lines in axes.values() for line in lines]
    return Section("Curves", figures=figures, data={"curves": curves}, folded=True)


def _axes(results: list[Result], *, by_label: bool) -> dict[KeyPath, tuple[str, list[Line]]]:
    """Each varied number's name and lines. `by_label` goes by the models' labels alone."""
    settings = {result.entry: dict(_numbers(result.entry, by_label)) for result in results}
    paths = dict.fromkeys(path for own in settings.values() for path in own)
    columns = {path: [own.get(path) for own in settings.values()] for path in paths}
    varied = {path: values for path, values in columns.items() if len(set(values)) > 1}
    axes: dict[KeyPath, tuple[str, list[Line]]] = {}
    for path, values in varied.items():
        # A step may stand in both the name and the revision.
        twins = [other for other in varied if varied[other] == values]
        if twins[0] != path or path[-1] == "seed":
            continue
        families: dict[object, Line] = defaultdict(list)
        for value, result in zip(values, results, strict=True):
            if isinstance(value, float):
                rest = tuple(settings[result.entry].get(k) for k in varied if k not in twins)
                families[rest].append((value, result))
        lines = [
            sorted(family, key=lambda point: point[0])
            for family in families.values()
            if 1 < len(family) == len({value for value, _ in family})
        ]
        if lines:
            axes[path] = _axis_name(path, settings[lines[0][0][1].entry]), lines
    return axes


def _numbers(entry: Entry, by_label: bool) -> Iterator[tuple[KeyPath, object]]:
    """Its settings with numbers as floats. One within a name has its count as a last step."""
    settings = entry.settings
    if by_label:
        settings = {k: v for k, v in settings.items() if k[0] != "model" or k[-1] not in _NAMES}
        settings["model", "label"] = entry.model
    for path, value in settings.items():
        if isinstance(value, str) and path[-1] in _NAMES:
            pieces = _NUMBER.split(value)
            yield path, tuple(pieces[::2])
            yield from (((*path, str(n)), float(text)) for n, text in enumerate(pieces[1::2]))
        else:
            yield path, float(str(value)) if type(value) in (int, float) else repr(value)


def _axis_name(path: KeyPath, settings: Settings) -> str:
    texts = settings.get(path[:-1])
    if not isinstance(texts, tuple):
        return ".".join(path[1:])
    word = _COUNTER.search(texts[int(path[-1])])
    return word[1].lower() if word else f"the number in the model's {path[-2]}"


def _chart(lines: list[Line], axis: str, score: str) -> LineChart:
    curves = [
        Curve(
            as_one([result.entry.short for _, result in line]),
            colour,
            [value for value, _ in line],
            [result.total.accuracy or 0 for _, result in line],
            [result.total.interval for _, result in line],
        )
        for colour, line in enumerate(lines[:MOST_CURVES])
    ]
    return LineChart(curves, axis, score)


def _summary(axis: str, line: Line) -> dict[str, object]:
    points = [
        {
            "x": value,
            "label": result.entry.label,
            "accuracy": result.total.accuracy,
            "ci_low": result.total.ci_low,
            "ci_high": result.total.ci_high,
        }
        for value, result in line
    ]
    return {"axis": axis, "label": as_one([own.entry.label for _, own in line]), "points": points}


class _Spread(NamedTuple):
    """The range of accuracies among entries that differ in one `setting` alone."""

    setting: str
    group: list[Entry]
    low: float
    high: float


def sensitivity_section(ranking: Ranking) -> Section:
    """How far what should not matter moves the score, on the problems that its entries share."""
    study = ranking.study
    # A race keeps only the closest entries, whose spread would understate it.
    entries = study.active if study.survivors is study else []
    spreads = [
        _Spread(setting, group, min(means), max(means))
        for setting, is_setting in _INCIDENTAL.items()
        for group in alike_but_for(entries, is_setting)
        if len({frozenset(entry.settings.items()) for entry in group}) > 1
        if not math.isnan((means := study.means(study.scores, *group))[0])
    ]
    if not spreads:
        return Section("Sensitivity", data={"sensitivity": []})
    spreads.sort(key=lambda spread: spread.high - spread.low, reverse=True)
    widest = {setting: high - low for setting, _, low, high in reversed(spreads)}
    moves = [f"the {name} alone by up to {words.points(n)} points" for name, n in widest.items()]
    text = f"The score moves with {words.listing(moves)}."
    if (gap := _gap_between_methods(study)) is not None:
        models = {entry.settings.get(("model", "name")) for entry in study.active}
        what = "methods" if len(models) == 1 else "entries"
        text += f" Averaged over that, the best two {what} are {words.points(gap)} points apart."
    rows: list[Cells] = [
        {
            "Differing only in": setting,
            "Entries": words.some([entry.short for entry in group]),
            "Lowest": words.percent(low),
            "Highest": words.percent(high),
            "Points apart": words.points(high - low),
        }
        for setting, group, low, high in spreads
    ]
    summaries = [
        {
            "setting": setting,
            "labels": [entry.label for entry in group],
            "lowest": low,
            "highest": high,
            "spread": high - low,
            "gap_between_methods": gap,
        }
        for setting, group, low, high in spreads
    ]
    note = "Each range is on the problems that its entries share, and includes the samples' luck."
    table = table_of("Sensitivity", rows, note, wordy="Entries")
    data = {"sensitivity": summaries}
    return Section("Sensitivity", tables=[table], data=data, folded=True, findings=[text])


def _gap_between_methods(study: Study) -> float | None:
    """Between the best two, each averaged over its prompts, seeds and temperatures."""
    accuracy = dict(zip(study.active, study.means(study.scores, *study.active), strict=True))
    tests = _INCIDENTAL.values()
    groups = alike_but_for(study.active, lambda path: any(test(path) for test in tests))
    means = sorted(sum(map(accuracy.__getitem__, group)) / len(group) for group in groups)
    return means[-1] - means[-2] if len(means) > 1 and not math.isnan(means[0]) else None
