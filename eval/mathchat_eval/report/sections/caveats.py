"""What a reader must know before trusting the numbers. Each kind is said once."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, combinations

from mathchat.models import Usage
from mathchat.models.served.model import ALL_IN_REASONING
from mathchat_eval.datasets.loading import data_warnings
from mathchat_eval.report import words
from mathchat_eval.report.analysis.lineup import Entry, differing
from mathchat_eval.report.analysis.results import Results
from mathchat_eval.report.analysis.study import Row, Study
from mathchat_eval.report.document import Caveat
from mathchat_eval.scoring.endings import likely_cause

MODEL_WRITTEN = "Model-written problems"
_FREQUENT = 0.05
_ENDINGS = {
    "no_answer": ("Often no answer", "gave no answer"),
    "max_turns": ("Often out of turns", "ran out of turns"),
    "code_error": ("Frequent code errors", "ended in a code error"),
}


def find_caveats(study: Study, results: Results) -> Iterator[Caveat]:
    """Those that no section gives."""
    yield from _incomplete(study, results)
    yield from _refusals(study)
    yield from (whole := list(_frequent_faults(study)))
    # A small benchmark's fault must not be diluted by the others.
    for label, part in study.parts.items() if study.is_suite else ():
        for caveat in _frequent_faults(part):
            if all(caveat.title != known.title for known in whole):
                yield replace(caveat, text=f"On {label}: {caveat.text}")
    yield from _coverage(study)
    yield from _mismatches(study)
    yield from _data(study)
    yield from _notes(study)
    yield from _costs(study)


def merged(caveats: Iterable[Caveat]) -> list[Caveat]:
    """One of each kind, the serious ones first."""
    texts: dict[tuple[str, bool], dict[str, None]] = {}
    for caveat in sorted(caveats, key=lambda caveat: not caveat.serious):
        texts.setdefault((caveat.title, caveat.serious), {})[caveat.text] = None
    return [Caveat(title, " ".join(own), serious) for (title, serious), own in texts.items()]


def for_each(figures: dict[Entry, str]) -> str:
    """A figure for each of some entries, or for the first few of many."""
    return words.some([f"{figure} for {entry.short}" for entry, figure in figures.items()])


def _incomplete(study: Study, results: Results) -> Iterator[Caveat]:
    if study.complete:
        return
    errors = study.errors
    bugs = [(entry, row) for entry, row in errors if row.bug]
    if bugs:
        crashed = words.some(list(dict.fromkeys(entry.short for entry, _ in bugs)))
        yield Caveat(f"{crashed} crashed", study.quote(bugs[0][1].error))
    causes = {
        "not run": study.planned - sum(map(len, study.attempts.values())),
        "lost to a server's or the machine's error": len(errors) - len(bugs),
        "lost to a bug in a method": len(bugs),
    }
    short = [entry.short for entry, result in results.items() if result.total.missing]
    whose = "every entry" if len(short) == len(results) > 1 else words.some(short)
    if short:
        yield Caveat(
            "Incomplete run",
            f"{sum(causes.values()):,} of {words.count(study.planned, 'attempt')} missing, for "
            f"{whose}: {words.listing([f'{n:,} {cause}' for cause, n in causes.items() if n])}. "
            "They are not counted as wrong. Under each accuracy is the range that they allow.",
        )


def _refusals(study: Study) -> Iterator[Caveat]:
    if refused := study.where(lambda row: row.status == "refused"):
        counts = Counter(entry for entry, _ in refused)
        problems = [study.problems[place].id for place in sorted({r.problem for _, r in refused})]
        yield Caveat(
            "Refused by the provider",
            f"The provider refused {words.count(len(problems), 'problem')} "
            f"({words.some(problems)}) each time it was asked. These attempts count as not "
            f"correct: {for_each({entry: f'{n:,}' for entry, n in counts.items()})}.",
        )


def _frequent_faults(study: Study) -> Iterator[Caveat]:
    yield from _one_bad_ending(study)
    yield from _truncation(study)
    yield from _frequent_endings(study)


def _truncation(study: Study) -> Iterator[Caveat]:
    cuts = {entry: list(map(_share_cut, study.scored[entry])) for entry in study.active}
    often = {
        entry: f"{sum(map(bool, shares)):,} of {len(shares):,}"
        for entry, shares in cuts.items()
        if sum(shares) >= _FREQUENT * len(shares)
    }
    if often:
        text = f"Attempts ran into a limit on tokens or context: {for_each(often)}."
        yield Caveat("Frequent truncation", f"{text} Higher limits may change the scores.")


def _frequent_endings(study: Study) -> Iterator[Caveat]:
    endings = {entry: Counter(map(_failing, study.scored[entry])) for entry in study.active}

    def frequent(ending: str) -> str:
        shares = {entry: counts[ending] / counts.total() for entry, counts in endings.items()}
        return for_each({e: words.percent(x) for e, x in shares.items() if x >= _FREQUENT})

    clauses = {
        title: f"{what} ({often})"
        for ending, (title, what) in _ENDINGS.items()
        if (often := frequent(ending))
    }
    if clauses:
        title = next(iter(clauses)) if len(clauses) == 1 else "Often no usable answer"
        text = f"Attempts {words.listing(list(clauses.values()), 'or')}, and count as not correct."
        yield Caveat(title, text)
    if often := frequent("forced"):
        text = f"Some gave none when their thought was closed, and are not correct: {often}."
        yield Caveat("Forced, with no answer", text, serious=False)


def _share_cut(row: Row) -> float:
    """One cut sample among a vote's many harms only its share of that attempt."""
    if row.status in ("truncated", "context_limit"):
        return 1.0
    return min(1.0, row.usage.cut_replies / max(1, row.branches))


def _failing(row: Row) -> str:
    is_hedged = row.status == "answered" and row.verdict == "no_answer"
    ending = "" if row.correct else "no_answer" if is_hedged else row.status
    # That a thought was too short to answer from is what a budget measures, and is no fault.
    return "forced" if ending == "no_answer" and row.usage.forced_replies else ending


def _one_bad_ending(study: Study) -> Iterator[Caveat]:
    """Cut replies and errors have caveats of their own."""
    alike: dict[str, list[tuple[Entry, str]]] = {}
    for entry in study.active:
        endings = Counter(
            row.status.replace("truncated", "answered") for row in study.scored[entry]
        )
        if cause := likely_cause(endings, entry.short):
            alike.setdefault(endings.most_common(1)[0][0], []).append((entry, cause))
    for (_, cause), *rest in alike.values():
        others = f" So it is with {words.some([entry.short for entry, _ in rest])}."
        yield Caveat("Nearly all attempts failed alike", cause + others * bool(rest))


def _coverage(study: Study) -> Iterator[Caveat]:
    """Where accuracies are on different problems, or on one problem twice."""
    if study.is_raced and len({len(study.wanted(entry)) for entry in study.entries}) > 1:
        yield Caveat(
            "Raced: accuracies are on different problems",
            "Each entry was scored until it was dropped, so compare two of them by their pair, "
            "which uses shared problems only. The same command without the race fills in the rest.",
        )
    for label, part in study.parts.items():
        on, own = f"On {label}: " * study.is_suite, set(part.places)
        runs = {frozenset(task.source for task in part.tasks(entry)) for entry in part.entries}
        sets = [own & {n for source in group for n in source.places.values()} for group in runs]
        if (shared := len(set.intersection(*sets))) < len(own):
            yield Caveat(
                "The runs' data differ",
                f"{on}{shared:,} of {words.count(len(own), 'problem')} are in every run, with the "
                "same text and gold. Each accuracy is over its own run's problems, so compare "
                "entries by the pairs, which use shared problems only.",
            )
        joined = {source for group in runs if len(group) > 1 for source in group}
        if names := [source.name for source in part.sources if source in joined]:
            text = (
                f"{words.some(names)} hold different problems of {label}, and count as one run. "
                "If those are different benchmarks, give each its own label under 'datasets'."
            )
            yield Caveat("Parts combined", text, serious=False)
    texts = {k: {study.problems[n].text for n in part.places} for k, part in study.parts.items()}
    repeats = [
        f"{a} and {b} share {words.count(count, 'problem')}"
        for a, b in combinations(texts, 2)
        if (count := len(texts[a] & texts[b]))
    ]
    if repeats:
        text = (
            f"{words.listing(repeats)}. Those count twice in the average, whose interval and tests "
            "take the benchmarks to be independent."
        )
        yield Caveat("The benchmarks overlap", text, serious=False)


def _mismatches(study: Study) -> Iterator[Caveat]:
    # An import doesn't know its settings.
    sources = [source for source in study.sources if not source.run.imported]
    settings: dict[tuple[str, str], list[dict[str, object]]] = defaultdict(list)
    for source in sources:
        for label in source.run.manifest.methods:
            settings["method options", label].append(source.method(label))
        for label in source.run.manifest.models:
            settings["models", label].append(source.model(label))
    found: dict[str, list[str]] = defaultdict(list)
    for (kind, label), versions in settings.items():
        if keys := differing(versions):
            name = words.clipped(words.short_name(label), 60)
            what = "prompts" if "prompt" in keys else kind
            found[what].append(f"{name} differs in {words.listing(keys)}")
    for kind, clauses in found.items():
        yield Caveat(f"The runs' {kind} differ", f"{words.some(clauses)}.")


def _data(study: Study) -> Iterator[Caveat]:
    sets = {}
    for benchmark in study.benchmarks:
        on = f"On {benchmark.label}: " * study.is_suite
        for source, label in benchmark.datasets.items():
            data = source.run.manifest.datasets[label]
            sets[benchmark.label] = data.model_written
            problems = [problem for problem in source.run.problems if problem.dataset == label]
            quoted = replace(data, warnings=tuple(map(study.quote, data.warnings)))
            for title, text in data_warnings(problems, quoted):
                yield Caveat(title, on + text)
            for note in data.notes:
                yield Caveat("Data", on + study.quote(note), serious=False)
    if written := [label for label, is_written in sets.items() if is_written]:
        which = f" ({words.listing(written)})" * (len(written) < len(sets))
        text = "They are a sample to try things on, not MATH nor any other benchmark."
        yield Caveat(MODEL_WRITTEN + which, text, serious=False)


def _notes(study: Study) -> Iterator[Caveat]:
    for source in study.sources:
        if source.run.manifest.config.get("training"):
            yield Caveat(
                "Searched with the gold answers in view",
                f"The run {source.name} makes training data. Its accuracies are not test results.",
            )
        where = f"In {source.name}: " * (len(study.sources) > 1)
        for note in source.run.manifest.notes:
            yield Caveat("Note", where + study.quote(note), serious=ALL_IN_REASONING in note)


def _costs(study: Study) -> Iterator[Caveat]:
    if uncounted := study.where(lambda row: math.isnan(row.tokens)):
        whose = words.some(list(dict.fromkeys(entry.short for entry, _ in uncounted)))
        text = f"The imported files don't give all the tokens of {whose}"
        yield Caveat("Unknown tokens", f"{text}, so their cost is not compared.", serious=False)
    if estimated := sum(row.usage.estimated_calls for row in chain(*study.scored.values())):
        text = f"The server gave no credible count for {words.count(estimated, 'call')}"
        yield Caveat("Estimated tokens", f"{text}, so those costs are estimates.", serious=False)
    lost = sum((source.run.charged("lost") for source in study.sources), Usage())
    if lost.lost_calls:
        yield Caveat(
            "Calls with no reply",
            "Calls that timed out, broke off, were aborted or only probed the server may have "
            f"been billed{', by estimate' * bool(lost.estimated_calls)}: {words.bill(lost)}. That "
            "counts toward the budget, but toward no entry's cost.",
            serious=False,
        )
