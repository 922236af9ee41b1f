"""The first screen: a headline, the ranked table, and in words only what the table can't say."""

from collections.abc import Iterator

from mathchat_eval.report import words
from mathchat_eval.report.analysis.lineup import Entry
from mathchat_eval.report.analysis.ranking import Pair, Ranking
from mathchat_eval.report.analysis.results import Result
from mathchat_eval.report.analysis.study import Study
from mathchat_eval.report.document import Cell, Cells, Finding, Table, browse, table_of
from mathchat_eval.stats.power import problems_needed
from mathchat_eval.store.lock import is_locked

MOST_ROWS = 30
_GAP_WORTH_FINDING = 0.05
_MOST_MODELS = 4


def facts(study: Study) -> list[str]:
    """What was run, with what the entries' short labels leave out."""
    runs = [source.run for source in study.sources]
    sets = [data for run in runs for data in run.manifest.datasets.values()]
    data = words.some([benchmark.label for benchmark in study.benchmarks])
    noun = "model-written problem" if all(info.model_written for info in sets) else "problem"
    samples = sorted({cell.samples for run in runs for cell in run.cells})
    models, methods = ({entry.key[part] for entry in study.entries} for part in (0, 1))
    of_models, of_methods = study.lineup.shared
    if len(models) == 1:
        of_models = words.clipped(study.entries[0].model_name, 80)
    return [
        _named(len(models), "model", of_models),
        _named(len(methods), "method", of_methods),
        f"{words.count(len(study.places), noun)} from {data}",
        *[f"{words.listing(list(map(str, samples)), 'or')} samples each"] * (samples != [1]),
        max(run.manifest.started for run in runs)[:10],
    ]


def _named(count: int, noun: str, shared: str) -> str:
    return shared if count == 1 else words.count(count, noun) + f": {shared}" * bool(shared)


def ranked_table(ranking: Ranking) -> Table:
    """Each entry's accuracy and cost, and whether it can be told from the leader."""
    study, results, bases = ranking.study, ranking.ranked, set(ranking.baselines.values())
    shown = [own for rank, own in enumerate(results) if rank < MOST_ROWS or bases == {own.entry}]
    thinks = any(result.thought for result in results)
    rows = []
    for result in shown:
        entry, score = result.entry, result.total
        accuracy = Cell(
            words.percent(score.accuracy),
            score.bounds,
            strong=entry is ranking.leader and study.complete,
            link=browse(method=entry.name),
        )
        interval = words.NOTHING if score.accuracy is None else words.percent_span(*score.interval)
        row: Cells = {
            "Entry": entry.cell,
            "Average" if study.is_suite else "Accuracy": accuracy,
            "95% interval": interval,
            "Against baseline" if bases else "Against leader": _standing(ranking, entry),
            "Correct": "" if study.is_suite else f"{score.correct:,}/{score.n:,}",
            "Tokens": "" if result.tokens is None else words.whole(result.tokens),
            "Cost": words.dollars(result.usd) if result.usd else "",
            "Thought": f"{result.thought:.0%}" if thinks and result.thought is not None else "",
        }
        rows.append(row)
    left_out = len(results) - len(shown)
    note = words.sentences(
        "Every benchmark weighs the same." * study.is_suite,
        "Costs are for one attempt." * any(row["Tokens"] for row in rows),
        "Thought is the share of attempts in which the model thought." * thinks,
        f"{left_out:,} more are under Accuracy, and in results.csv." * bool(left_out),
    )
    return table_of("Ranking", rows, note, wordy="Against leader|Against baseline")


def _standing(ranking: Ranking, entry: Entry) -> str:
    study, race = ranking.study, ranking.study.race
    if race and (after := dict(race.dropped).get(entry.key)) is not None:
        return f"dropped after {after:,}"
    if len(study.entries) == 1 or not study.complete:
        return ""
    rival = ranking.baselines.get(entry, entry) if ranking.baselines else ranking.leader
    if rival is entry:
        return "baseline" if ranking.baselines else "leader"
    if (pair := ranking.pair(entry, rival)) is None:
        return "not compared"
    return {None: "can't tell", entry: "surely ahead", rival: "surely behind"}[pair.winner]


def state_finding(ranking: Ranking) -> Finding:
    """The leader, its score, and whether the lead is sure."""
    study, lead, first = ranking.study, ranking.lead, ranking.results[ranking.leader]
    name, score = ranking.leader.short, words.percent(first.total.accuracy)
    if not study.complete or not study.active:
        return _unfinished(study)
    if len(study.entries) == 1:
        return _alone(first)
    if lead is None:
        where = " in every benchmark" * study.is_suite
        return Finding(
            f"{name} shares no problems{where} with the rest, so they can't be compared."
        )
    if race := study.race:
        if race.winner:
            return Finding(f"{name} wins the race with {score}: a sure lead.", (_gap(study, lead),))
        headline = f"{name} leads with {score}, but the lead is not sure."
        return Finding(headline, ("The race names no winner.", _gap(study, lead)))
    ending = "and the lead is sure" if ranking.is_sure else "but the lead is not sure"
    if ranking.leader in ranking.baselines:
        ending = "and surely beats" if ranking.is_sure else "but can't be told from"
        ending += " the baseline"
    elif ranking.is_sure and len(ranking.duels) < len(study.entries) - 1:
        ending = "and surely beats those that it was tested with"
    verb = "leads" if lead.difference.value else "shares the lead"
    if not lead.difference.value and not ranking.baselines:
        ending = "so no lead is sure"
    details = [_gap(study, lead), *_doubts(ranking, lead), *_by_model(ranking)]
    return Finding(f"{name} {verb} with {score}, {ending}.", tuple(details))


def against_the_average(ranking: Ranking) -> Iterator[str]:
    """The benchmarks on which the order of a suite's leading pair is surely the other way."""
    if (lead := ranking.lead) is None:
        return
    pairs = {label: part.pair(lead.a, lead.b) for label, part in ranking.parts.items()}
    if labels := [label for label, pair in pairs.items() if pair and pair.winner is lead.b]:
        yield f"On {words.some(labels)} alone, {lead.b.short} is surely the better of the two."


def _unfinished(study: Study) -> Finding:
    left = [source.run for source in study.sources if not source.run.complete]
    state, advice = "incomplete", "The same 'mathchat run' command resumes it."
    if any(is_locked(run.folder) for run in left):
        state, advice = "still going", "It writes its report again when it ends."
    elif all(run.imported for run in left):
        advice = "The files lack the rest."
    elif any(run.setbacks()[0] == "budget" for run in left):
        advice = "Its budget is spent. With a larger one, 'mathchat run' resumes it."
    scored = sum(map(len, study.scored.values()))
    return Finding(
        f"{'The' if len(study.sources) == 1 else 'A'} run is {state}, so no winner is declared.",
        (f"So far it has scored {scored:,} of {words.count(study.planned, 'attempt')}. {advice}",),
    )


def _alone(result: Result) -> Finding:
    score = result.total
    unit = "problem" if score.n == score.problems else "attempt"
    told = f"is right on {score.correct:,} of {words.count(score.n, unit)}:"
    if result.by_benchmark:
        told = f"averages, over {len(result.by_benchmark)} benchmarks,"
    return Finding(f"{result.entry.short} {told} {words.percent(score.accuracy)}.")


def _gap(study: Study, pair: Pair) -> str:
    pair = pair.leader_first()
    a, b, difference = pair.a.short, pair.b.short, pair.difference
    gap = words.gap(difference.value, difference.interval)
    if difference.n < len(study.places):
        gap += f" on the {words.count(difference.n, 'problem')} they share"
    if price := _price(study, pair):
        gap += f" for {price}" if difference.value else f", and the first takes {price}"
    if pair.decided and difference.significant:
        return f"{a} beats {b} by {gap}."
    if pair.decided:
        return f"{a} is ahead of {b} by {gap}; the race weighs it against all its rivals at once."
    standing = "the first is ahead by" if difference.value else "they are level, at"
    return f"The data can't tell {a} and {b} apart: {standing} {gap}."


def _price(study: Study, pair: Pair) -> str:
    """What `a` spends beside `b`. Dollars are added where two models' tokens differ in price."""
    costs = {"tokens": study.tokens}
    if pair.a.model != pair.b.model:
        costs["dollars"] = study.usd
    spends = {unit: study.means(values, pair.a, pair.b) for unit, values in costs.items()}
    return words.listing([words.times(a / b, k) for k, (a, b) in spends.items() if a > 0 and b > 0])


def _doubts(ranking: Ranking, pair: Pair) -> Iterator[str]:
    if pair.decided or ranking.study.is_raced:
        return
    difference = pair.leader_first().difference
    gap = difference.value or min(_GAP_WORTH_FINDING, difference.interval.high / 2)
    # Where few problems differ, the share that do is underestimated. Two more steady it.
    discordance = (difference.discordance * difference.n + 2) / (difference.n + 2)
    needed = max(problems_needed(gap, discordance, ranking.family), difference.n + 1)
    size = "this size" if difference.value else f"{words.points(gap)} points"
    yield f"It would take about {words.roughly(needed)} problems to confirm a gap of {size}."


def _by_model(ranking: Ranking) -> Iterator[str]:
    """Which method is best for each model, which a table that mixes the models doesn't say."""
    groups: dict[str, list[Entry]] = {}
    for entry in ranking.order:
        groups.setdefault(entry.model, []).append(entry)
    rivalled = [group for group in groups.values() if len(group) > 1]
    if ranking.baselines or not rivalled or not 1 < len(groups) <= _MOST_MODELS:
        return
    sure = [
        best.short
        for best, *rest in rivalled
        if all((pair := ranking.pair(best, other)) and pair.winner is best for other in rest)
    ]
    if sure:
        yield f"Surely the best for their own model: {words.listing(sure)}."
