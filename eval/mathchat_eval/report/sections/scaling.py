"""Accuracy against tokens for methods that were run at several sizes."""

import json
import re
from collections.abc import Mapping

from mathchat_eval.report.arms import Arm
from mathchat_eval.report.charts import Curve, scaling_chart
from mathchat_eval.report.document import Figure
from mathchat_eval.report.study import Study

_NOTE = (
    "A line joins the settings of one method that differ only in a whole number, such as samples "
    "or rollouts. The intervals are in the chart of accuracy against tokens."
)
_NUMBER = re.compile(r"(\d+)")


def scaling_figures(study: Study, points: Mapping[Arm, tuple[float, float]]) -> list[Figure]:
    """A curve for each method through its (tokens, accuracy) `points`, if any has several."""
    families: dict[tuple[str, str], list[Arm]] = {}
    for arm in sorted(points, key=lambda arm: arm.index):
        options = study.runs[arm.run].manifest.methods[arm.method]
        shape = json.dumps(_without_sizes(options), sort_keys=True)
        families.setdefault((f"{arm.run} {arm.model}", shape), []).append(arm)
    if len(families) == len(points) or not all(tokens for tokens, _ in points.values()):
        return []
    curves = []
    for family in families.values():
        arms = sorted(family, key=points.__getitem__)
        tokens, accuracies = zip(*(points[arm] for arm in arms), strict=True)
        curves.append(Curve(_title(arms), family[0].index, tokens, accuracies))
    chart = scaling_chart(curves, "Mean tokens a problem")
    return [Figure("scaling", "What spending more buys", chart, _NOTE)]


def _without_sizes(options: object) -> object:
    if isinstance(options, dict):
        return {key: _without_sizes(value) for key, value in options.items() if key != "label"}
    return "size" if type(options) is int else options


def _title(arms: list[Arm]) -> str:
    """The labels as one, as in "vote (n=4, 16)", where they differ in just one number."""
    labels = [_NUMBER.split(arm.label) for arm in arms]
    if len(set(map(len, labels))) == 1:
        parts = [list(dict.fromkeys(part)) for part in zip(*labels, strict=True)]
        changing = [place for place, part in enumerate(parts) if len(part) > 1]
        if len(changing) == 1 and changing[0] % 2:
            return "".join(", ".join(part) for part in parts)
    return arms[0].label if len(arms) == 1 else f"{arms[0].label} to {arms[-1].label}"
