"""Choosing among methods: by cost, and by subject."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

_FOLDS = 10
_REPEATS = 10


def pareto_front(costs: Sequence[float], accuracies: Sequence[float]) -> list[bool]:
    """For each point, whether no other is at least as cheap and as accurate, and better in one."""
    points = list(zip(costs, accuracies, strict=True))
    return [
        not any(
            other != point and other[0] <= point[0] and other[1] >= point[1] for other in points
        )
        for point in points
    ]


def cross_validated_choice(scores: ArrayLike, groups: ArrayLike, seed: int = 0) -> float:
    """The accuracy of using each group's best method, on problems that had no part in the choice.

    `scores` has a row a problem and a column a method. It is ten-fold cross-validation, ten times
    over. A tie within a group goes to the method that is best overall.
    """
    table = np.asarray(scores, dtype=float)
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    random = np.random.default_rng(seed)
    total = 0.0
    for _ in range(_REPEATS):
        fold = random.permutation(len(table)) % _FOLDS
        sums = np.zeros((_FOLDS, len(names), table.shape[1]))
        np.add.at(sums, (fold, group), table)
        seen = sums.sum(axis=0) - sums
        tie_break = seen.sum(axis=1, keepdims=True) * 1e-9
        choice = (seen + tie_break).argmax(axis=2)
        total += float(table[np.arange(len(table)), choice[fold, group]].mean())
    return total / _REPEATS
