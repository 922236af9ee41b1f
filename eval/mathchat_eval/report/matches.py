"""Each arm against voting over a cheaper one, at the same spend."""

from dataclasses import dataclass, replace

from mathchat_eval.report.arms import Arm
from mathchat_eval.report.pairs import is_decided
from mathchat_eval.report.study import Study
from mathchat_eval.report.votes import Votes
from mathchat_eval.stats import Difference, compare, holm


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
    p_holm: float = 1.0
    decided: bool = False


def match_spend(study: Study, votes: list[Votes]) -> list[Match]:
    """The matches that the samples allow, corrected together."""
    found = [_match(study, arm, voter) for arm in study.active for voter in votes]
    matches = [match for match in found if match]
    return [
        replace(match, p_holm=p_holm, decided=is_decided(study, match.difference, p_holm))
        for match, p_holm in zip(matches, holm([m.difference.p for m in matches]), strict=True)
    ]


def _match(study: Study, arm: Arm, voter: Votes) -> Match | None:
    shared = study.scores[arm.index].dropna().index.intersection(voter.majority.index)
    unit, costs = ("tokens", study.tokens) if arm.model == voter.arm.model else ("usd", study.usd)
    dear, cheap = (float(costs.loc[shared, a.index].mean(skipna=False)) for a in (arm, voter.arm))
    k = round(dear / cheap) if dear > 0 and cheap > 0 else 0
    if not 2 <= k <= study.samples(voter.arm):
        return None
    difference = compare(study.scores.loc[shared, arm.index], voter.majority.loc[shared, k])
    return Match(arm, voter.arm, k, unit, dear, k * cheap, difference)
