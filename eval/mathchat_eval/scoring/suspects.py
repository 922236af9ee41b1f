"""Golds that may be wrong, because most attempts agree on another answer. No score is changed."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mathchat.answers import Answer, group_equivalent
from mathchat_eval.records import Problem
from mathchat_eval.stats.intervals import wilson

_FEWEST_AGREEING = 3
# How far the answer's share of the attempts must be above the gold's.
_LEAST_LEAD = 0.6
# Only the commonest texts are compared, since an answer that most give is among them.
_MOST_TEXTS = 12


class Given(NamedTuple):
    """What one scored attempt of an entry answered, if anything."""

    entry: Hashable
    answer: str | None
    printed: bool
    correct: bool


@dataclass(frozen=True)
class Suspect:
    """`agreeing` of a problem's `attempts`, from so many `entries`, gave `answer`."""

    problem: Problem
    answer: str
    agreeing: int
    attempts: int
    entries: int
    correct: int
    """The attempts that gave the gold."""
    strength: float
    """What the list is ranked by: the least share of agreement that the evidence allows."""

    def summary(self) -> dict[str, str | int]:
        """Its row of `suspect_golds`."""
        return {
            "dataset": self.problem.dataset,
            "problem_id": self.problem.id,
            "gold": self.problem.gold,
            "answer": self.answer,
            "agreeing": self.agreeing,
            "attempts": self.attempts,
        }


def find_suspects(cases: Iterable[tuple[Problem, Sequence[Given]]]) -> list[Suspect]:
    """The suspect golds among these problems, the likeliest to be wrong first."""
    problems = list(cases)
    trust = _trust(given for _, attempts in problems for given in attempts)
    found = (_suspect(problem, attempts, trust) for problem, attempts in problems)
    return sorted(filter(None, found), key=lambda suspect: -suspect.strength)


def _trust(attempts: Iterable[Given]) -> dict[Hashable, float]:
    """Each entry's weight: how often its answers are right, drawn toward a half, and squared.

    Weak entries share their mistakes, and would drown out a strong one's agreement.
    """
    verdicts = defaultdict(list)
    for given in attempts:
        if given.answer:
            verdicts[given.entry].append(given.correct)
    return {entry: ((sum(own) + 5) / (len(own) + 10)) ** 2 for entry, own in verdicts.items()}


def _suspect(
    problem: Problem, attempts: Sequence[Given], trust: dict[Hashable, float]
) -> Suspect | None:
    answered = [given for given in attempts if given.answer]
    wrong = [given for given in answered if not given.correct]

    def weight(some: Iterable[Given]) -> float:
        return sum(trust[given.entry] for given in some)

    total = weight(answered)
    for_gold = total - weight(wrong)
    if len(wrong) < _FEWEST_AGREEING or total - 2 * for_gold < _LEAST_LEAD * total:
        return None
    agreeing = max(_groups(wrong, problem.text), key=weight)
    lead = (weight(agreeing) - for_gold) / total
    if len(agreeing) < _FEWEST_AGREEING or lead < _LEAST_LEAD:
        return None
    return Suspect(
        problem,
        answer=agreeing[0].answer or "",
        agreeing=len(agreeing),
        attempts=len(attempts),
        entries=len({given.entry for given in agreeing}),
        correct=sum(given.correct for given in attempts),
        strength=wilson(lead * len(answered), len(answered)).low,
    )


def _groups(attempts: Sequence[Given], problem: str) -> list[list[Given]]:
    """The attempts whose answers are equivalent, each group with its commonest text first."""
    alike: defaultdict[Answer, list[Given]] = defaultdict(list)
    for given in attempts:
        alike[Answer(given.answer or "", given.printed)].append(given)
    counts = Counter({answer: len(same) for answer, same in alike.items()})
    texts = [answer for answer, _ in counts.most_common(_MOST_TEXTS)]
    # Reading answers is the costly part. Whole numbers, written plainly, are equal only as texts.
    plain = all(text.isdecimal() and text[0] != "0" for text in (each.text for each in texts))
    groups = [[n] for n in range(len(texts))] if plain else group_equivalent(texts, problem)
    return [[given for place in group for given in alike[texts[place]]] for group in groups]
