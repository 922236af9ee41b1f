"""pass@k and maj@k for the arms that have several samples."""

from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import pandas as pd

from mathchat.answers import Answer, group_equivalent
from mathchat_eval.report.arms import Arm
from mathchat_eval.report.study import Study
from mathchat_eval.stats import Bloc, majority_at_k, pass_at_k


@dataclass(frozen=True)
class Votes:
    """An arm's expected scores: a row a problem with all its samples, a column each k from 1."""

    arm: Arm
    passes: pd.DataFrame
    majority: pd.DataFrame


def count_votes(study: Study) -> list[Votes]:
    """The curves of each arm that has several samples of some problem, all scored."""
    found = [_votes(study, arm) for arm in study.active if study.samples(arm) > 1]
    return [votes for votes in found if len(votes.majority)]


def _votes(study: Study, arm: Arm) -> Votes:
    n = study.samples(arm)
    rows = study.of(arm)[["problem", "answer", "printed", "correct", "verdict"]].to_numpy().tolist()
    passes, majority = {}, {}
    for problem, group in groupby(rows, itemgetter(0)):
        samples = list(group)
        if len(samples) == n:
            ballots = [
                (Answer(answer, printed), correct)
                for _, answer, printed, correct, verdict in samples
                if correct or (answer and verdict != "no_answer")
            ]
            passes[problem] = pass_at_k(n, sum(correct for _, correct in ballots))
            majority[problem] = majority_at_k(n, _blocs(ballots, study.problems[problem].text))
    tables = [
        pd.DataFrame(list(curves.values()), index=list(curves), columns=range(1, n + 1))
        for curves in (passes, majority)
    ]
    return Votes(arm, *tables)


def _blocs(ballots: list[tuple[Answer, bool]], problem: str) -> list[Bloc]:
    verdicts: dict[Answer, list[bool]] = {}
    for answer, correct in ballots:
        verdicts.setdefault(answer, []).append(correct)
    alike = list(verdicts.values())
    # Reading answers is the costly part, and can't matter unless one is right and they differ.
    if len(alike) > 1 and any(map(any, alike)):
        groups = group_equivalent(list(verdicts), problem)
        alike = [[correct for index in group for correct in alike[index]] for group in groups]
    return [Bloc(len(group), sum(group)) for group in alike]
