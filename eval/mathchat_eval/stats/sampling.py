"""What k of a problem's n samples would score, averaged exactly over every choice of k."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import binom


class Bloc(NamedTuple):
    """Samples that gave equivalent answers, and how many of them were graded correct."""

    size: int
    correct: int


def pass_at_k(n: int, correct: int) -> NDArray[np.float64]:
    """For k from 1 to n, the chance that one of k samples is correct (the unbiased estimate)."""
    drawn = np.arange(n)
    return 1 - np.cumprod(np.maximum(n - correct - drawn, 0) / (n - drawn))


def majority_at_k(n: int, blocs: Sequence[Bloc]) -> NDArray[np.float64]:
    """For k from 1 to n, the chance that a vote of k samples is correct.

    Samples in no bloc gave no answer and cast no vote. A tie is settled by lot.
    """
    chances = np.zeros(n)
    for index, bloc in enumerate(blocs):
        if bloc.correct:
            rivals = sorted(other.size for place, other in enumerate(blocs) if place != index)
            chances += _chance_to_win(n, bloc.size, tuple(rivals)) * bloc.correct / bloc.size
    return np.minimum(chances, 1.0)


@lru_cache(maxsize=4096)
def _chance_to_win(n: int, size: int, rivals: tuple[int, ...]) -> NDArray[np.float64]:
    wins = np.zeros(n + 1)
    for votes in range(1, size + 1):
        threats = [rival for rival in rivals if rival >= votes]
        # ways[t, j] counts the draws of j other samples in which t rivals tie and none leads.
        ways = np.zeros((len(threats) + 1, n + 1))
        ways[0] = binom(n - size - sum(threats), np.arange(n + 1))
        for rival in threats:
            ways = _with_rival(ways, rival, votes)
        by_lot = (ways / np.arange(1, len(ways) + 1)[:, None]).sum(axis=0)
        wins[votes:] += binom(size, votes) * by_lot[: n + 1 - votes]
    return np.asarray(wins[1:] / binom(n, np.arange(1, n + 1)))


def _with_rival(ways: NDArray[np.float64], rival: int, votes: int) -> NDArray[np.float64]:
    grown = ways.copy()
    for drawn in range(1, votes):
        grown[:, drawn:] += binom(rival, drawn) * ways[:, :-drawn]
    grown[1:, votes:] += binom(rival, votes) * ways[:-1, :-votes]
    return grown
