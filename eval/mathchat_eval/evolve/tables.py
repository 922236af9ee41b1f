"""The tables of an evolution's report."""

from mathchat_eval.evolve.results import ARMS
from mathchat_eval.evolve.summary import Gain, Losses, RoundSummary, Share
from mathchat_eval.report import words
from mathchat_eval.report.document import Cell, Table
from mathchat_eval.stats import Interval


def tables_of(rounds: list[RoundSummary], gains: list[Gain], ppm_gains: list[Gain]) -> list[Table]:
    """Those that have any rows."""
    tables = (
        _accuracy(rounds),
        _gains("Change since round 0", gains, "round 0's search without one"),
        _gains("What the PPM adds", ppm_gains, "the same round's search without it"),
        _pairs(rounds),
        _training(rounds),
    )
    return [table for table in tables if table.rows]


def _accuracy(rounds: list[RoundSummary]) -> Table:
    return Table(
        "Held-out accuracy",
        ["Round", *ARMS],
        [
            [Cell(str(this.round)), *(_share(this.accuracy.get(arm)) for arm in ARMS)]
            for this in rounds
            if this.accuracy
        ],
        "Round 0 is the untrained policy, with the recipe's demonstrations. "
        "The policy alone writes one solution at temperature 0. Ranges are 95% intervals.",
    )


def _gains(title: str, gains: list[Gain], baseline: str) -> Table:
    return Table(
        title,
        ["Round", "Arm", "Points", "p (Holm)"],
        [
            [
                Cell(str(it.round)),
                Cell(it.arm),
                Cell(
                    words.points(it.gain, signed=True),
                    (words.span(Interval(it.ci_low, it.ci_high)),),
                ),
                Cell(words.p_value(it.p_holm)),
            ]
            for it in gains
        ],
        f"Paired by problem. Search with the PPM is set against {baseline}.",
        wordy=(0, 1),
    )


def _pairs(rounds: list[RoundSummary]) -> Table:
    return Table(
        "Held-out pair accuracy of the PPM",
        ["Round", "On round 0's steps", "On this round's steps"],
        [
            [Cell(str(this.round)), _pair(this.pair_accuracy), _pair(this.own_pair_accuracy)]
            for this in rounds
            if this.pair_accuracy or this.own_pair_accuracy
        ],
        "The share of sibling steps, from held-out problems, in which the better one scores "
        "higher. Chance is 50%. The intervals allow for pairs that share a problem.",
    )


def _training(rounds: list[RoundSummary]) -> Table:
    return Table(
        "Training",
        ["Round", "Problems solved", "Trajectories", "Pairs", "Policy loss", "PPM loss"],
        [
            [
                Cell(str(this.round)),
                Cell(words.percent(this.train_solved_share)),
                Cell(words.whole(this.data.trajectories)),
                Cell(words.whole(this.data.pairs)),
                _loss(this.policy_loss),
                _loss(this.ppm_loss),
            ]
            for this in rounds
            if this.data
        ],
        "A training problem is solved if any branch of that round's gold-guided search found "
        "its answer, so this is no test score. Trajectories and pairs come from all rounds so "
        "far. Losses are means over the first and the last fifth of the updates.",
    )


def _share(share: Share | None, *details: str) -> Cell:
    if share is None:
        return Cell(words.NOTHING)
    interval = words.percent_span(share.ci_low, share.ci_high)
    return Cell(words.percent(share.accuracy), (interval, *details))


def _pair(share: Share | None) -> Cell:
    return _share(share, words.count(share.n, "pair")) if share else Cell("no pairs")


def _loss(losses: Losses | None) -> Cell:
    return Cell(f"{losses.first:.3f} → {losses.last:.3f}" if losses else words.NOTHING)
