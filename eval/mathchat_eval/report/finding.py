"""The report's opening, in plain words."""

from dataclasses import dataclass

from mathchat_eval.report import words
from mathchat_eval.report.arms import Arm
from mathchat_eval.report.pairs import Pair, pairs_of, rank
from mathchat_eval.report.results import Result
from mathchat_eval.report.study import Study
from mathchat_eval.stats import problems_needed

_GAP_WORTH_FINDING = 0.05
_MOST_NAMED = 4


@dataclass(frozen=True)
class Finding:
    """One sentence that can stand alone, and those that qualify it."""

    headline: str
    details: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join((self.headline, *self.details))


def state_finding(study: Study, results: list[Result], pairs: list[Pair]) -> Finding:
    """What the runs show. A winner is named only where its pair is decided."""
    if not study.complete or not study.active:
        return _unfinished(study)
    if len(study.arms) == 1:
        return _alone(results[0])
    leader, *others = rank(study, study.arms)
    duels = pairs_of(leader, others, pairs)
    if not duels:
        rest = words.listing([arm.label for arm in others], "or")
        headline = f"{leader.label} shares no problems with {rest}, so they can't be compared."
        return Finding(headline, tuple(_by_group(study, pairs)))
    closest = duels[0].leader_first()
    details = [
        *_doubts(closest, len(pairs)),
        _standing(study, closest),
        *_against_the_rest(leader, duels[1:]),
        *_by_group(study, pairs),
    ]
    return Finding(_verdict(closest), tuple(details))


def _unfinished(study: Study) -> Finding:
    what = "The run is" if len(study.runs) == 1 else "A run is"
    progress = f"{len(study.scored):,} of {words.count(study.planned, 'attempt')}"
    return Finding(
        f"{what} incomplete, so no winner is declared.",
        (f"So far it has scored {progress}. Run the same command again to finish it.",),
    )


def _alone(result: Result) -> Finding:
    score = result.total
    unit = "problem" if score.n == score.problems else "attempt"
    interval = f"{words.points(score.ci_low)} to {words.points(score.ci_high)}"
    price = f" and {words.dollars(result.usd)}" if result.usd is not None else ""
    return Finding(
        f"{result.arm.label} is right on {score.correct:,} of {words.count(score.n, unit)}: "
        f"{words.percent(score.accuracy)} (95% interval {interval}).",
        (f"An attempt takes {words.whole(result.tokens)} tokens{price} on average.",),
    )


def _verdict(pair: Pair) -> str:
    a, b, difference = pair.a.label, pair.b.label, pair.difference
    gap = (
        f"{words.points(difference.value)} points (95% interval {words.span(difference.interval)})"
    )
    if pair.decided:
        return f"{a} beats {b} by {gap}{_price(pair)}."
    lead = f"{a} is ahead by {gap}" if difference.value else f"they differ by {gap}"
    return f"The data can't tell {a} and {b} apart: {lead}{_price(pair)}."


def _price(pair: Pair) -> str:
    if not pair.tokens_a or not pair.tokens_b:
        return ""
    ratio = pair.tokens_a / pair.tokens_b
    if round(ratio, 1) == 1:
        return " for about as many tokens"
    times = f"{ratio:.1f}×" if ratio > 1 else f"{ratio:.2g}×"
    if pair.difference.value:
        return f" for {times} the tokens"
    return f", and {pair.a.label} takes {times} the tokens"


def _doubts(pair: Pair, comparisons: int) -> list[str]:
    if pair.decided:
        return []
    difference, doubts = pair.difference, []
    if difference.interval.low > 0:
        test = (
            "the exact test" if comparisons == 1 else f"Holm's correction for {comparisons} pairs"
        )
        p = words.p_value(pair.p_holm)
        doubts.append(f"The interval leaves out zero, but the gap doesn't pass {test} (p = {p}).")
    gap = difference.value or min(_GAP_WORTH_FINDING, difference.interval.high / 2)
    # Where few problems differ, the share that do is underestimated. Two more steady it.
    discordance = (difference.discordance * difference.n + 2) / (difference.n + 2)
    needed = max(problems_needed(gap, discordance, comparisons), difference.n + 1)
    size = "this size" if difference.value else f"{words.points(gap)} points"
    doubts.append(
        f"About {words.roughly(needed)} problems would show a true gap of {size} 4 times in 5."
    )
    return doubts


def _standing(study: Study, pair: Pair) -> str:
    a, b = study.scores[[pair.a.index, pair.b.index]].dropna().mean()
    return (
        f"On the {words.count(pair.difference.n, 'problem')} they share, {pair.a.label} scores "
        f"{words.percent(a)} and {pair.b.label} {words.percent(b)}."
    )


def _against_the_rest(leader: Arm, duels: list[Pair]) -> list[str]:
    outcomes = {
        "beats": [d for d in duels if d.decided and d.difference.value > 0],
        "loses to": [d for d in duels if d.decided and d.difference.value < 0],
        "can't be told from": [d for d in duels if not d.decided],
    }
    clauses = [f"{verb} {_rivals(group)}" for verb, group in outcomes.items() if group]
    return [f"Of the rest, {leader.label} {'; it '.join(clauses)}."] if clauses else []


def _rivals(duels: list[Pair]) -> str:
    many = len(duels) > _MOST_NAMED
    return f"{len(duels)} others" if many else words.listing([duel.b.label for duel in duels])


def _by_group(study: Study, pairs: list[Pair]) -> list[str]:
    """The best two methods for each model, or for each run where the runs share no problems."""
    groups: dict[tuple[str, int], list[Arm]] = {}
    for arm in study.arms:
        groups.setdefault((arm.model, 0 if len(study.common) else arm.run), []).append(arm)
    best_two = rank(study, study.arms)[:2]
    sentences = []
    for arms in groups.values():
        leader, *others = rank(study, arms)
        if [leader, *others[:1]] != best_two:
            sentences += [_verdict(d.leader_first()) for d in pairs_of(leader, others, pairs)[:1]]
    return sentences
