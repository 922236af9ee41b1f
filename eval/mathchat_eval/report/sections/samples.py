"""What more samples buy: pass@k and maj@k, votes at equal spend or cut short, and less noise."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mathchat_eval.report import words
from mathchat_eval.report.analysis.lineup import Entry, alike_but_for
from mathchat_eval.report.analysis.ranking import MOST_LISTED, Pair, Ranking, differences
from mathchat_eval.report.analysis.results import Votes, mean
from mathchat_eval.report.analysis.study import Study
from mathchat_eval.report.document import (
    MOST_CURVES,
    Cell,
    Cells,
    Curve,
    Figure,
    LineChart,
    Section,
    Table,
    table_of,
)
from mathchat_eval.report.sections.comparisons import gap_cells, pair_summary
from mathchat_eval.stats.intervals import curve_intervals
from mathchat_eval.stats.paired import compare_pairs
from mathchat_eval.stats.sampling import Noise, sampling_variance, split_noise

_EARLY_STOPS = ("adaptive", "stop_early")
_SAMPLING = (
    "pass@k is the chance that one of k samples is correct. maj@k is a vote of k among equivalent "
    "answers, with ties settled by lot. Both average over every choice of k samples, on the "
    "problems that have all of theirs. Under each is its 95% interval."
)
_EQUAL_SPEND = (
    "B gets the number of samples that costs nearest to one attempt of A: in tokens for the same "
    "model, and otherwise in dollars. A pair is left out if the run has too few samples for it. "
    "Holm's correction is over this table."
)
_NOISE = (
    "The last columns give the share of an interval's width that would be left. A rerun draws new "
    "samples of the same problems, so it says nothing of other problems."
)


@dataclass(frozen=True)
class _Match:
    """One attempt of `pair.a` against a vote of `k` samples of `pair.b`, with each one's spend."""

    pair: Pair
    k: int
    unit: str
    spend_a: float
    spend_b: float


def _match_spend(ranking: Ranking, votes: list[Votes]) -> list[_Match]:
    """The matches that the samples allow, tested as one family."""
    study = ranking.study
    # These tests would not allow for a race's stopping.
    entries = [] if study.is_raced else study.active
    entries = entries if len(entries) <= MOST_LISTED else [ranking.leader]
    planned, columns = [], []
    for entry, voter in ((e, voter) for e in entries for voter in votes if not voter.chooses):
        same_model = entry.model == voter.entry.model
        dear, cheap = study.means(study.tokens if same_model else study.usd, entry, voter.entry)
        k = round(dear / cheap) if dear > 0 and cheap > 0 else 0
        if 2 <= k <= study.samples(voter.entry):
            voted = np.full(len(study.problems), np.nan)
            voted[voter.places] = voter.majority[:, k - 1]
            columns += [study.scores[entry], voted]
            planned.append((entry, voter.entry, k, "tokens" if same_model else "usd", dear, cheap))
    if not planned:
        return []
    tests = compare_pairs([np.array(columns).T], np.arange(len(columns)).reshape(-1, 2))
    return [
        _Match(Pair(a, b, gap, study.complete and gap.significant), k, unit, dear, k * cheap)
        for (a, b, k, unit, dear, cheap), gap in zip(planned, tests, strict=True)
        if gap
    ]


def samples_section(ranking: Ranking, votes: list[Votes]) -> Section:
    """pass@k and maj@k, and each entry against a vote that costs as much."""
    study, summaries, curves, rows = ranking.study, [], [], []
    matches = _match_spend(ranking, votes)
    sizes = {voter.passes.shape[1] for voter in votes}
    ks = sorted(sizes | {k for k in (4, 16, 64) if k < max(sizes, default=0)})
    for voter in votes:
        entry, summary = voter.entry, {"label": voter.entry.label, "problems": len(voter.places)}
        row: Cells = {"Entry": entry.cell, "Problems": f"{len(voter.places):,}"}
        for name, table, shown in (("pass", voter.passes, [1, *ks]), ("maj", voter.majority, ks)):
            shares, intervals = table.mean(axis=0).tolist(), curve_intervals(table)
            summary |= {f"{name}_at_k": shares, f"{name}_at_k_intervals": intervals}
            cells = [
                Cell(words.percent(share), (words.percent_span(*interval),))
                for share, interval in zip(shares, intervals, strict=True)
            ]
            row |= {f"{name}@{k}": cells[k - 1] if k <= len(cells) else "" for k in shown}
            if name == "pass" and entry in ranking.order[:MOST_CURVES]:
                x = range(1, len(shares) + 1)
                curves.append(Curve(entry.short, entry.index, x, shares, intervals))
        rows.append(row)
        summaries.append(summary)
    # maj@k is drawn against its tokens, under Cost.
    chart = Figure("pass_at_k", "pass@k", LineChart(curves, "Samples (k)", "pass@k"))
    return Section(
        "Samples",
        list(_too_few_samples(ranking)),
        [chart] if curves else [],
        [table_of("Accuracy with k samples", rows, _SAMPLING), _matches(study, matches)],
        data={"sampling": summaries, "equal_spend": list(map(_match_summary, matches))},
        folded=True,
        findings=list(_at_equal_spend(ranking.leader, matches)),
    )


def _at_equal_spend(leader: Entry, matches: list[_Match]) -> Iterator[str]:
    """For the finding: the leader against the vote that does best for its spend."""
    if own := [match for match in matches if match.pair.a is leader]:
        match = min(own, key=lambda match: match.pair.difference.value)
        gap = match.pair.difference
        verbs = {None: "can't be told from", leader: "beats", match.pair.b: "loses to"}
        yield (
            f"At equal spend, {leader.short} {verbs[match.pair.winner]} a vote of {match.k} "
            f"samples of {match.pair.b.short}: {words.gap(gap.value, gap.interval, signed=True)}."
        )


def _too_few_samples(ranking: Ranking) -> Iterator[str]:
    study, dear = ranking.study, ranking.leader
    tokens = {
        entry: study.means(study.tokens, entry)[0]
        for entry in study.survivors.active
        if entry is dear or (entry.model == dear.model and not study.scored[entry][0].branches)
    }
    # A leader that is a vote already shows what voting does.
    is_vote = dear.options.get("kind") == "vote"
    if dear in tokens and all(count > 0 for count in tokens.values()) and not is_vote:
        cheap = min(tokens, key=tokens.__getitem__)
        if (k := round(tokens[dear] / tokens[cheap])) > study.samples(cheap):
            yield (
                f"One attempt of {dear.short} takes as many tokens as about {k} of {cheap.short}. "
                f"A run with {k} samples would show whether voting does as well for the same spend."
            )


def _matches(study: Study, matches: list[_Match]) -> Table:
    def spend(match: _Match, amount: float) -> str:
        return words.dollars(amount) if match.unit == "usd" else f"{words.whole(amount)} tokens"

    rows: list[Cells] = [
        {
            "A": match.pair.a.cell,
            "B, voting": match.pair.b.cell,
            "Votes": str(match.k),
            "Spend, A": spend(match, match.spend_a),
            "Spend, B": spend(match, match.spend_b),
            **gap_cells(study, match.pair),
        }
        for match in matches
    ]
    return table_of("At equal spend", rows, _EQUAL_SPEND, wordy="B, voting|Verdict")


def _match_summary(match: _Match) -> dict[str, object]:
    spend = {"k": match.k, "unit": match.unit, "spend_a": match.spend_a, "spend_b": match.spend_b}
    return pair_summary(match.pair) | spend


def adaptive_section(ranking: Ranking) -> Section:
    """What each vote that stops early saved and lost beside the full one, and that in words."""
    study, rows, summaries, said = ranking.study, [], [], []
    for entry, pair in _beside_full_votes(ranking):
        drawn = mean(row.branches for row in study.scored[entry]) or 0
        row: Cells = {
            "Entry": entry.cell,
            "Samples drawn": f"{drawn:.1f} of {entry.options.get('n')}",
        }
        row |= dict.fromkeys(["Full vote", "Its tokens used", "Points", "Won", "Lost"], "")
        summary: dict[str, object] = {"label": entry.label, "mean_samples": drawn}
        if pair:
            gap, (own, full) = pair.difference, study.means(study.tokens, entry, pair.b)
            share = own / full if full > 0 else None
            row |= {
                "Full vote": pair.b.cell,
                "Its tokens used": words.percent(share),
                "Points": Cell(words.points(gap.value, signed=True), (words.span(gap.interval),)),
                "Won": words.whole(gap.only_a),
                "Lost": words.whole(gap.only_b),
            }
            summary |= pair_summary(pair) | {"share_of_tokens": share}
            said.append(
                f"By stopping early, {entry.short} used {words.percent(share)} of the full vote's "
                f"tokens, for a change of {words.gap(gap.value, gap.interval, signed=True)}."
            )
        rows.append(row)
        summaries.append(summary)
    note = "Won and lost count the problems on which it did better and worse than the full vote."
    table = table_of(
        "What stopping early saved and lost", rows, note * bool(said), wordy="Full vote"
    )
    data, findings = {"adaptive": summaries}, said if len(said) <= 2 else []
    return Section("Adaptive votes", tables=[table], data=data, findings=findings)


def _beside_full_votes(ranking: Ranking) -> Iterator[tuple[Entry, Pair | None]]:
    study = ranking.study
    early = [entry for entry in study.active if any(map(entry.options.get, _EARLY_STOPS))]
    groups = alike_but_for(study.active, lambda path: path[-1] in _EARLY_STOPS) if early else []
    for entry in early:
        group = next(group for group in groups if entry in group)
        twin = next(
            (other for other in group if other not in early and other.model == entry.model), None
        )
        pair = ranking.pair(entry, twin) if twin else None
        # With a baseline, the two were not tested together.
        if twin and not pair and (gap := differences(study, [(entry, twin)])[0]):
            pair = Pair(entry, twin, gap, study.complete and gap.significant)
        yield entry, pair


def noise_section(ranking: Ranking) -> Section:
    """Each accuracy's uncertainty in two parts, and each gap's between neighbours in rank.

    It gives no margin of its own, since every accuracy and gap already has its one interval.
    """
    study, lead = ranking.study, ranking.lead
    entries = [e for e in ranking.order if study.complete and e in study.survivors.attempts]
    several = {e: counts for e in entries if (counts := _sample_counts(study, e)) is not None}
    own = {entry: noise for entry in several if (noise := _noise(study, several, entry))}
    gaps = {both: noise for both in pairwise(several) if (noise := _noise(study, several, *both))}
    if not own:
        return Section("Uncertainty")
    subject, noise = next((entry.short, noise) for entry, noise in own.items())
    if lead and lead.a in own and lead.b in own and (gap := _noise(study, several, lead.a, lead.b)):
        subject, noise = f"the gap between {lead.a.short} and {lead.b.short}", gap
    # A race stops when a gap is at its widest, so a rerun would look more alike than it is.
    gap_rows = [
        _row("Pair", f"{a.short} − {b.short}", each, "" if study.is_raced else _again(each))
        for (a, b), each in gaps.items()
    ]
    tables = [
        table_of("Each accuracy", [_row("Entry", e.cell, each) for e, each in own.items()], _NOISE),
        table_of("Each gap to the next", gap_rows),
    ]
    buy = "more samples" if noise.from_samples >= 0.5 else "more problems"
    summary = {
        "buy": buy,
        "results": [{"label": entry.label, **_variances(each)} for entry, each in own.items()],
        "pairs": [
            {"a": a.label, "b": b.label, **_variances(each), "same_order": each.same_sign_again}
            for (a, b), each in gaps.items()
        ],
    }
    advice = (
        f"For {subject}, {noise.from_samples:.0%} of the variance is the luck of the samples, and "
        f"the rest is the choice of problems. To narrow its interval, buy {buy}."
    )
    return Section("Uncertainty", [advice], tables=tables, data={"noise": summary}, folded=True)


def _sample_counts(study: Study, entry: Entry) -> np.ndarray | None:
    """By the problem's place, and NaN for one with fewer than two."""
    if study.samples(entry) < 2:
        return None
    counts = Counter(row.problem for row in study.scored[entry])
    return np.array([counts[n] if counts[n] > 1 else np.nan for n in range(len(study.problems))])


def _noise(study: Study, counts: dict[Entry, np.ndarray], *entries: Entry) -> Noise | None:
    """Of an accuracy or a gap. Each benchmark needs two problems with several samples."""
    table = np.array([[study.scores[entry], counts[entry]] for entry in entries])
    sets = []
    for part in study.by_benchmark(table):
        shared = part[..., ~np.isnan(part).any(axis=(0, 1))]
        if shared.shape[-1] < 2:
            return None
        values = shared[0, 0] - shared[1:, 0].sum(axis=0)
        sets.append((values, np.sum([sampling_variance(*own) for own in shared], axis=0)))
    return split_noise(sets)


def _row(column: str, name: Cell | str, noise: Noise, again: str = "") -> Cells:
    return {
        column: name,
        "From samples": f"{noise.from_samples:.0%}",
        "From problems": f"{1 - noise.from_samples:.0%}",
        "Same order on a rerun": again,
        "Twice the samples": f"{noise.narrowing(samples=2):.0%}",
        "Endless samples": f"{noise.narrowing(samples=float('inf')):.0%}",
        "Twice the problems": f"{noise.narrowing(problems=2):.0%}",
    }


def _again(noise: Noise) -> str:
    chance = noise.same_sign_again
    return "over 99%" if chance > 0.99 else f"about {chance:.0%}"


def _variances(noise: Noise) -> dict[str, float]:
    return {"variance_from_samples": noise.samples, "variance_from_problems": noise.problems}
