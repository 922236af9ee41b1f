"""An evolution's report."""

from collections.abc import Iterator
from pathlib import Path

from pydantic_core import to_jsonable_python

from mathchat_eval.evolve.results import (
    ALONE,
    BEST_OF_N,
    METHODS,
    SEARCH,
    VOTE,
    WITH_PPM,
    Evolution,
    Gain,
    Gains,
    Losses,
    Round,
    Share,
    gains_of,
)
from mathchat_eval.report import Written, words
from mathchat_eval.report.document import (
    Caveat,
    Cell,
    Cells,
    Document,
    Estimate,
    Figure,
    Finding,
    IntervalChart,
    Section,
    Table,
    table_of,
)
from mathchat_eval.report.writing import write_document
from mathchat_eval.scoring.misses import MISS_NAMES
from mathchat_eval.stats.intervals import Interval

_NAMES = {
    ALONE: "the policy alone",
    VOTE: "the vote",
    BEST_OF_N: "best-of-n by the PPM",
    SEARCH: "search without the PPM",
    WITH_PPM: "search with the PPM",
}
_AGAINST = {ALONE: "for the policy alone", VOTE: "for the vote", SEARCH: "without the PPM"}


def write_report(evolution: Evolution, folder: Path) -> Written:
    """Write what has been measured so far."""
    rounds, gains = evolution.rounds, gains_of(evolution)
    evaluated = [this for this in rounds if this.correct]
    tables = (
        _gains("Change since round 0", gains.gains, "Each is set against round 0's."),
        _gains("What search adds", gains.search_gains, "Holm's correction is by round."),
        _gains("What the PPM adds", gains.ppm_gains, "The policy is the same."),
        *(_costs(this, evolution.token_cap) for this in evaluated[-1:]),
        *map(_lost, evaluated[-1:]),
        _pairs(rounds),
        _training(rounds, evolution.train_problems),
    )
    sections = [Section("Accuracy by round", figures=[_chart(evaluated)])] if evaluated else []
    sections += [Section(table.title, tables=[table]) for table in tables if table.rows]
    facts = [
        f"policy {evolution.policy}",
        *([f"first round searched by {evolution.teacher}"] if evolution.teacher else []),
        words.count(evolution.train_problems, "training problem"),
        words.count(evolution.test_problems, "held-out problem"),
        f"{evolution.seconds / 60:.1f} minutes ({evolution.cpu_seconds / 60:.1f} of CPU)",
    ]
    finding, caveats = _finding(evolution, gains), list(_caveats(evolution))
    accuracy = _accuracy(evaluated) if evaluated else None
    document = Document(evolution.name, facts, finding, caveats, sections, table=accuracy)
    summary = vars(evolution) | {
        "rounds": [this.summary(evolution.train_problems) for this in rounds]
    }
    for key, found in gains._asdict().items():
        summary[key] = [{"arm": gain.method, **vars(gain)} for gain in found]
    return write_document(document, folder, to_jsonable_python(summary))


def _finding(evolution: Evolution, found: Gains) -> Finding:
    """Always the last round's, since picking the best one would flatter it.

    A loss is named in the first sentence and the last.
    """
    changes = found.gains
    if not changes:
        return Finding("No trained policy has been evaluated yet.")
    first, last = evolution.rounds[0], evolution.rounds[changes[-1].round]
    trained = [
        gain for gain in changes if gain.round == last.number and gain.method == gain.against
    ]
    within = [g for g in (*found.search_gains, *found.ppm_gains) if g.round == last.number]
    headline, *details = (_sentence(gain, last, first, "before training") for gain in trained)
    fullest = WITH_PPM if WITH_PPM in last.correct else SEARCH
    details += [
        _sentence(gain, last, last, _AGAINST[gain.against])
        for gain in within
        if gain.method == fullest and gain.against in _AGAINST
    ]
    losses = sorted((gain for gain in within if gain.ci_high < 0), key=lambda gain: gain.gain)
    if losses:
        headline = f"{headline.removesuffix('.')}, but {_loss(losses[0])}."
        details.append(_closing(losses, last))
    return Finding(headline, tuple(details))


def _sentence(gain: Gain, this: Round, other: Round, which: str) -> str:
    now = words.percent(this.accuracy[gain.method].accuracy)
    before = words.percent(other.accuracy[gain.against].accuracy)
    change = f"{words.points(gain.gain, signed=True)} points, {words.span(gain.interval)}"
    verdict = f"no clear change ({change})"
    if not gain.ci_low <= 0 <= gain.ci_high:
        verdict = f"a {'gain' if gain.gain > 0 else 'loss'} of {_size(gain)}"
    return (
        f"{gain.method[0].upper()}{gain.method[1:]}: {now} after round {this.number}, against "
        f"{before} {which}, which is {verdict}."
    )


def _closing(losses: list[Gain], this: Round) -> str:
    """Every loss, and for the PPM's greatest, whether it lay in the search or in the choice."""
    sentence = f"Not worth its cost here: {'; '.join(map(_loss, losses))}"
    if worst := next((gain for gain in losses if gain.method == WITH_PPM), None):
        lost = this.lost_by_ppm[worst.against]
        if total := sum(map(len, lost.values())):
            sentence += (
                f"; and of the {words.count(total, 'problem')} that {_NAMES[WITH_PPM]} lost to "
                f"{_NAMES[worst.against]}, it reached no right answer in "
                f"{len(lost['not_reached'])} and passed one over in {len(lost['not_chosen'])}"
            )
    return f"{sentence}."


def _loss(gain: Gain) -> str:
    return f"{_NAMES[gain.method]} loses {_size(gain)} to {_NAMES[gain.against]}"


def _size(gain: Gain) -> str:
    """The points and their interval, with a loss counted upward."""
    low, high = (gain.ci_low, gain.ci_high) if gain.gain > 0 else (-gain.ci_high, -gain.ci_low)
    return f"{words.points(abs(gain.gain))} points ({words.span(Interval(low, high))})"


def _accuracy(rounds: list[Round]) -> Table:
    rows: list[Cells] = [
        {
            "Method": method,
            **{f"Round {this.number}": _share(this.accuracy.get(method)) for this in rounds},
        }
        for method in METHODS
        if any(method in this.accuracy for this in rounds)
    ]
    note = (
        "Held-out accuracy, with 95% intervals. Round 0 has learnt from no search, and is shown "
        "the recipe's demonstrations. The policy alone writes one solution at temperature 0."
    )
    return table_of("Held-out accuracy", rows, note)


def _chart(rounds: list[Round]) -> Figure:
    rows = [
        Estimate(f"{method}, round {this.number}", colour, share.accuracy, share.interval)
        for colour, method in enumerate(METHODS)
        for this in rounds
        if (share := this.accuracy.get(method))
    ]
    chart = IntervalChart(rows, "Held-out accuracy")
    return Figure("accuracy", "Accuracy by round", chart, "The lines are 95% intervals.")


def _gains(title: str, found: list[Gain], note: str) -> Table:
    rows: list[Cells] = [
        {
            "Round": str(gain.round),
            "Method": gain.method,
            "Against": gain.against,
            "Points": Cell(words.points(gain.gain, signed=True), (words.span(gain.interval),)),
            "p (Holm)": words.p_value(gain.p_holm),
        }
        for gain in found
    ]
    note = f"Paired by problem, with intervals that agree with the corrected test. {note}"
    return table_of(title, rows, note, wordy="Method|Against")


def _costs(this: Round, cap: int | None) -> Table:
    rows: list[Cells] = [
        {
            "Method": method,
            "Tokens a problem": words.whole(this.mean_tokens.get(method)),
            "Right": words.whole(share.correct),
            **{MISS_NAMES[why]: _some(count) for why, count in this.miss_counts(method).items()},
        }
        for method, share in this.accuracy.items()
    ]
    equal = (
        f"Each method but the policy alone stops at {words.whole(cap)} tokens, which its last "
        "request may overshoot. A search stops sooner if its tree is used up."
        if cap
        else "The methods spend different amounts. To make them equal, set evaluation.token_cap."
    )
    note = f"Tokens are those read and written, the PPM's included. {equal}"
    return table_of(f"Cost and misses in round {this.number}", rows, note)


def _lost(this: Round) -> Table:
    rows: list[Cells] = [
        {
            "Right by": method,
            "Lost": words.whole(sum(map(len, lost.values()))),
            **{MISS_NAMES[why]: _some(len(problems)) for why, problems in lost.items()},
        }
        for method, lost in this.lost_by_ppm.items()
    ]
    note = (
        "Where no right answer was reached, the policy or the steering failed. Where one was "
        "reached, the final choice did. summary.json lists the problems under lost_by_ppm."
    )
    return table_of(f"Problems that search with the PPM lost in round {this.number}", rows, note)


def _pairs(rounds: list[Round]) -> Table:
    rows: list[Cells] = [
        {
            "Round": str(this.number),
            "On round 0's steps": _share(this.first_pairs, "pair"),
            "On this round's steps": _share(this.own_pairs, "pair"),
            "Across branches and depths": _share(this.distant_pairs, "pair"),
        }
        for this in rounds
        if this.first_pairs or this.own_pairs
    ]
    note = (
        "The share of sibling steps, from held-out problems, in which the better one scores "
        "higher. The last column pairs this round's steps that are not siblings, as a search "
        "does when it picks a branch or an answer. Chance is 50%. The intervals allow for "
        "pairs that share a problem."
    )
    return table_of("Held-out pair accuracy of the PPM", rows, note)


def _training(rounds: list[Round], problems: int) -> Table:
    rows: list[Cells] = [
        {
            "Round": str(this.number),
            "Problems solved": words.percent((this.solved or 0) / problems),
            "Trajectories": words.whole(this.data.trajectories),
            "Pairs": words.whole(this.data.pairs),
            "Policy loss": _losses(this.policy_loss),
            "PPM loss": _losses(this.ppm_loss),
        }
        for this in rounds
        if this.data
    ]
    note = (
        "A training problem is solved if any branch of that round's gold-guided search found "
        "its answer, so this is no test score. Trajectories and pairs come from all rounds so "
        "far. Losses are means over the first and the last fifth of the updates."
    )
    return table_of("Training", rows, note)


def _share(share: Share | None, unit: str = "") -> Cell:
    if share is None:
        return Cell(words.NOTHING)
    counted = [words.count(share.n, unit)] if unit else []
    return Cell(words.percent(share.accuracy), (words.percent_span(*share.interval), *counted))


def _some(count: int) -> str:
    return words.whole(count) if count else ""


def _losses(losses: Losses | None) -> str:
    return f"{losses.first:.3f} → {losses.last:.3f}" if losses else ""


def _caveats(evolution: Evolution) -> Iterator[Caveat]:
    if not evolution.complete:
        planned = words.count(evolution.planned_rounds, "round")
        yield Caveat("Incomplete", f"The recipe has {planned}, and not every stage has run.")
    for this in evolution.rounds:
        if this.no_pairs:
            kept = this.data and this.data.pairs
            effect = "Its PPM learns from earlier rounds' pairs." if kept else "It has no PPM."
            yield Caveat(f"Round {this.number} found no pairs", f"{this.no_pairs} {effect}")
        for what, losses in (("policy", this.policy_loss), ("PPM", this.ppm_loss)):
            if losses and losses.too_long:
                left_out = words.count(losses.too_long, "example")
                text = f"Round {this.number}'s {what} was trained without {left_out}."
                yield Caveat("Over max_length", text, serious=False)
    for note in evolution.notes:
        yield Caveat("Data", note, serious=False)
