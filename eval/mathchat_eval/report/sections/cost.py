"""Accuracy against tokens and dollars."""

from dataclasses import asdict, dataclass

from mathchat_eval.report import words
from mathchat_eval.report.arms import Arm
from mathchat_eval.report.charts import Curve, Estimate, cost_chart
from mathchat_eval.report.document import Cell, Figure, Section, Table, arm_cell
from mathchat_eval.report.matches import Match
from mathchat_eval.report.results import known
from mathchat_eval.report.sections.equal_spend import equal_spend
from mathchat_eval.report.sections.scaling import scaling_figures
from mathchat_eval.report.study import Study
from mathchat_eval.report.votes import Votes
from mathchat_eval.stats import Interval, clustered_interval, pareto_front


@dataclass(frozen=True)
class Cost:
    """An arm's accuracy, and its mean cost an attempt. `usd` is None where there is no price."""

    label: str
    accuracy: float
    interval: Interval
    tokens: float
    completion_tokens: float
    usd: float | None
    estimated_calls: int


def cost_section(study: Study, votes: list[Votes], matches: list[Match]) -> Section:
    """Costs, the Pareto fronts, and each method beside voting at the same spend."""
    if not study.active:
        return Section("Cost")
    costs = {arm: _cost(study, arm) for arm in study.active}
    prices = {
        "tokens": {arm: cost.tokens for arm, cost in costs.items()},
        "dollars": {arm: cost.usd for arm, cost in costs.items() if cost.usd is not None},
    }
    fronts = {unit: _front(study, costs, by_arm) for unit, by_arm in prices.items()}
    figures = [
        _figure(unit, by_arm, costs, fronts[unit], votes)
        for unit, by_arm in prices.items()
        if len(study.common) and any(by_arm.values()) and (len(by_arm) > 1 or votes)
    ]
    if len(study.common):
        figures += scaling_figures(study, {arm: (c.tokens, c.accuracy) for arm, c in costs.items()})
    matched = equal_spend(study, matches)
    pareto = {unit: [arm.label for arm in front] for unit, front in fronts.items()}
    return Section(
        "Cost",
        matched.paragraphs,
        figures,
        [_table(study, costs, fronts), *matched.tables],
        data={
            "cost": [_summary(cost) for cost in costs.values()],
            "pareto_front": pareto,
            **matched.data,
        },
    )


def _cost(study: Study, arm: Arm) -> Cost:
    attempts = study.of(arm)
    if len(study.common):
        attempts = attempts[attempts.problem.isin(study.common.index)]
    tries = attempts.groupby("problem").correct
    return Cost(
        label=arm.label,
        accuracy=float(attempts.correct.mean()),
        interval=clustered_interval(tries.sum(), tries.size()),
        tokens=float(attempts.tokens.mean()),
        completion_tokens=float(attempts.completion_tokens.mean()),
        usd=known(attempts.usd.mean(skipna=False)),
        estimated_calls=int(attempts.estimated_calls.sum()),
    )


def _summary(cost: Cost) -> dict[str, object]:
    summary = asdict(cost)
    summary["ci_low"], summary["ci_high"] = summary.pop("interval")
    return summary


def _front(study: Study, costs: dict[Arm, Cost], prices: dict[Arm, float]) -> list[Arm]:
    if not study.complete or not len(study.common) or len(prices) < 2:
        return []
    on_front = pareto_front(list(prices.values()), [costs[arm].accuracy for arm in prices])
    return [arm for arm, on in zip(prices, on_front, strict=True) if on]


def _figure(
    unit: str,
    prices: dict[Arm, float],
    costs: dict[Arm, Cost],
    front: list[Arm],
    votes: list[Votes],
) -> Figure:
    points = [
        (price, Estimate(a.label, a.index, costs[a].accuracy, costs[a].interval, a in front))
        for a, price in prices.items()
    ]
    curves = []
    for each in votes:
        # A curve over other problems than its point's would not start at that point.
        if each.arm in prices and abs(each.passes[1].mean() - costs[each.arm].accuracy) < 1e-9:
            spend = [k * prices[each.arm] for k in each.majority.columns]
            curves.append(Curve("", each.arm.index, spend, each.majority.mean().tolist()))
    notes = [
        "Solid marks are the Pareto front: nothing is both cheaper and more accurate."
        * bool(front),
        "Dotted lines vote over more samples." * bool(curves),
        "Methods with no price are left out." * (len(prices) < len(costs)),
    ]
    sign = "$" if unit == "dollars" else ""
    chart = cost_chart(points, curves, f"Mean {unit} a problem", sign)
    return Figure(unit, f"Accuracy against {unit}", chart, " ".join(filter(None, notes)))


def _table(study: Study, costs: dict[Arm, Cost], fronts: dict[str, list[Arm]]) -> Table:
    priced = any(cost.usd is not None for cost in costs.values())
    rows = []
    for arm, cost in costs.items():
        estimated = (f"{words.count(cost.estimated_calls, 'call')} estimated",)
        per_solved = cost.tokens / cost.accuracy if cost.accuracy else None
        on_front = [unit for unit, front in fronts.items() if arm in front]
        rows.append(
            [
                arm_cell(arm),
                Cell(words.percent(cost.accuracy)),
                Cell(words.whole(cost.tokens), estimated if cost.estimated_calls else ()),
                Cell(words.whole(cost.completion_tokens)),
                Cell(words.whole(per_solved)),
                *[Cell(words.dollars(cost.usd))] * priced,
                *[Cell(words.listing(on_front) or words.NOTHING)] * any(fronts.values()),
            ]
        )
    columns = ["Method", "Accuracy", "Tokens", "Written tokens", "Tokens per correct answer"]
    columns += ["Dollars"] * priced + ["Pareto front"] * any(fronts.values())
    note = "Every call of an attempt counts, a judge's or a critic's too, cached or not."
    if 0 < len(study.common) < len(study.problems):
        note += f" Over the {words.count(len(study.common), 'problem')} that all methods have."
    if not priced:
        note += " There are no dollars, as the config gives no prices."
    return Table("Mean cost of an attempt", columns, rows, note)
