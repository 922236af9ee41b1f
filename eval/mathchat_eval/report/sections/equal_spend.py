"""Each method beside voting over a cheaper one, at the same spend."""

from mathchat_eval.report import words
from mathchat_eval.report.document import Cell, Section, Table, arm_cell
from mathchat_eval.report.matches import Match
from mathchat_eval.report.pairs import rank
from mathchat_eval.report.sections.comparisons import difference_summary, verdict_cell
from mathchat_eval.report.study import Study

_COLUMNS = ["A", "B, voting", "Votes", "Spend, A", "Spend, B", "A − B", "95% interval", "Holm p"]
_NOTE = (
    "B gets the number of samples that costs nearest to one attempt of A: in tokens for the same "
    "model, and otherwise in dollars. A pair is left out if the run has too few samples for it. "
    "Holm's correction is over this table."
)


def equal_spend(study: Study, matches: list[Match]) -> Section:
    """The matches, and how many samples would allow the best method's if there are too few."""
    rows = [_row(study, match) for match in matches]
    table = Table("At equal spend", [*_COLUMNS, "Verdict"], rows, _NOTE, wordy=(0, 1, 8))
    data = {"equal_spend": [_summary(match) for match in matches]}
    return Section("", _advice(study), tables=[table] if rows else [], data=data)


def _advice(study: Study) -> list[str]:
    tokens = study.tokens.mean()
    dear = rank(study, study.active)[0]
    kin = [arm for arm in study.active if arm.model == dear.model]
    cheap = min(kin, key=lambda arm: tokens[arm.index])
    k = round(tokens[dear.index] / tokens[cheap.index]) if tokens[cheap.index] else 0
    if k <= study.samples(cheap):
        return []
    return [
        f"One attempt of {dear.label} takes as many tokens as about {k} of {cheap.label}. "
        f"A run with {k} samples would show whether voting does as well for the same spend."
    ]


def _row(study: Study, match: Match) -> list[Cell]:
    difference = match.difference
    spends = [
        words.dollars(spend) if match.unit == "usd" else f"{words.whole(spend)} tokens"
        for spend in (match.spend_a, match.spend_b)
    ]
    return [
        arm_cell(match.a),
        arm_cell(match.b),
        Cell(str(match.k)),
        *map(Cell, spends),
        Cell(words.points(difference.value, signed=True), strong=match.decided),
        Cell(words.span(difference.interval)),
        Cell(words.p_value(match.p_holm)),
        verdict_cell(study, match.decided, "A" if difference.value > 0 else "B"),
    ]


def _summary(match: Match) -> dict[str, object]:
    leader = match.a if match.difference.value > 0 else match.b
    return {
        "a": match.a.label,
        "b": match.b.label,
        "k": match.k,
        "unit": match.unit,
        "spend_a": match.spend_a,
        "spend_b": match.spend_b,
        **difference_summary(match.difference),
        "p_holm": match.p_holm,
        "winner": leader.label if match.decided else None,
    }
