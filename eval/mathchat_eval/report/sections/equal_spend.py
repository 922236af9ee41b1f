"""Each method beside voting over a cheaper one, at the same spend."""

from dataclasses import dataclass

from mathchat_eval.report import words
from mathchat_eval.report.arms import Arm
from mathchat_eval.report.document import Cell, Section, Table, arm_cell
from mathchat_eval.report.pairs import rank
from mathchat_eval.report.sections.comparisons import verdict_cell
from mathchat_eval.report.study import Study
from mathchat_eval.report.votes import Votes
from mathchat_eval.stats import ALPHA, Difference, compare, holm

_COLUMNS = ["A", "B, voting", "Votes", "Spend, A", "Spend, B", "A − B", "95% interval", "Holm p"]
_NOTE = (
    "B gets the number of samples that costs nearest to one attempt of A: in tokens for the same "
    "model, and otherwise in dollars. Pairs that would need more samples than there are, are left "
    "out. Holm's correction is over this table."
)


@dataclass(frozen=True)
class Match:
    """One attempt of `a` against a vote of `k` samples of `b`, with each one's mean spend."""

    a: Arm
    b: Arm
    k: int
    unit: str
    spend_a: float
    spend_b: float
    difference: Difference


def equal_spend(study: Study, votes: list[Votes]) -> Section:
    """The matches that the samples allow, or else how many samples would allow them."""
    found = [_match(study, arm, voter) for arm in study.active for voter in votes]
    matches = [match for match in found if match]
    if not matches:
        return Section("", _advice(study), data={"equal_spend": []})
    tested = list(zip(matches, holm([match.difference.p for match in matches]), strict=True))
    rows = [_row(study, match, p_holm) for match, p_holm in tested]
    table = Table("At equal spend", [*_COLUMNS, "Verdict"], rows, _NOTE, wordy=(0, 1, 8))
    summaries = [
        vars(match) | {"a": match.a.label, "b": match.b.label, "p_holm": p_holm}
        for match, p_holm in tested
    ]
    return Section("", tables=[table], data={"equal_spend": summaries})


def _match(study: Study, arm: Arm, voter: Votes) -> Match | None:
    shared = study.scores[arm.index].dropna().index.intersection(voter.majority.index)
    unit, costs = ("tokens", study.tokens) if arm.model == voter.arm.model else ("usd", study.usd)
    dear, cheap = (float(costs.loc[shared, a.index].mean(skipna=False)) for a in (arm, voter.arm))
    if not (dear > 0 and cheap > 0) or not 2 <= (k := round(dear / cheap)) <= study.samples(
        voter.arm
    ):
        return None
    difference = compare(study.scores.loc[shared, arm.index], voter.majority.loc[shared, k])
    return Match(arm, voter.arm, k, unit, dear, k * cheap, difference)


def _advice(study: Study) -> list[str]:
    tokens = study.tokens.mean()
    dear = rank(study, study.active)[0]
    kin = [arm for arm in study.active if arm.model == dear.model]
    cheap = min(kin, key=lambda arm: tokens[arm.index])
    k = round(tokens[dear.index] / tokens[cheap.index]) if tokens[cheap.index] else 0
    if k <= study.samples(cheap):
        return []
    return [
        f"One attempt of {dear.label} takes the tokens of about {k} of {cheap.label}. "
        f"Run with samples: {k} to see whether voting does as well for the same spend."
    ]


def _row(study: Study, match: Match, p_holm: float) -> list[Cell]:
    difference, decided = match.difference, study.complete and p_holm < ALPHA
    spends = [
        words.dollars(spend) if match.unit == "usd" else f"{words.whole(spend)} tokens"
        for spend in (match.spend_a, match.spend_b)
    ]
    return [
        arm_cell(match.a),
        arm_cell(match.b),
        Cell(str(match.k)),
        *map(Cell, spends),
        Cell(words.points(difference.value, signed=True), strong=decided),
        Cell(words.span(difference.interval)),
        Cell(words.p_value(p_holm)),
        verdict_cell(study, decided, "A" if difference.value > 0 else "B"),
    ]
