"""Where grading may decide the ranking: suspect golds, the lenient reading, others' verdicts."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from mathchat.answers import GRADER_VERSION, needs_second_opinion
from mathchat_eval.report import words
from mathchat_eval.report.analysis.lineup import Entry, KeyPath, alike_but_for
from mathchat_eval.report.analysis.ranking import Ranking
from mathchat_eval.report.analysis.study import CLAIMS, Row, Study
from mathchat_eval.report.document import Caveat, Cell, Cells, Section, Table, browse, table_of
from mathchat_eval.report.sections.caveats import for_each
from mathchat_eval.scoring.suspects import Given, Suspect, find_suspects

_LENIENT = "the lenient reading, which also counts rounded and unboxed answers"
_MOST_SUSPECTS = 30
_MOST_LISTED = 100
_LONGEST_TEXT = 80
_SUSPICION = (
    "On these problems, most attempts agree on an answer that is not the gold. That is only a "
    "suspicion, since hard problems have popular wrong answers, so the likeliest come first. No "
    "score is changed."
)
_OVERRIDE = (
    "If a gold is wrong, put its line in a file fixes.jsonl, and run: mathchat regrade RUN "
    "--overrides fixes.jsonl. A line covers one spelling of the answer."
)


def suspects_section(ranking: Ranking) -> Section:
    """The golds that may be wrong, and in a sentence whether the finding rests on them."""
    study = ranking.study
    suspects = _suspects(study)
    hidden = {} if study.with_text else {"gold": None, "answer": None}
    data = {"suspect_golds": [suspect.summary() | hidden for suspect in suspects.values()]}
    if not suspects:
        return Section("Suspect golds", data=data)
    said = f"{words.count(len(suspects), 'gold is', 'golds are')} suspect."
    rest = study.only(set(study.places) - set(suspects))
    if study.complete and ranking.lead and rest.active:
        doubt, them = ranking.doubt_in(rest), "them" if len(suspects) > 1 else "it"
        said += f" Without {them}, " + (
            f"the finding changes: {doubt}." if doubt else "the finding survives."
        )
    rows = [_suspect_row(study, *item) for item in list(suspects.items())[:_MOST_SUSPECTS]]
    note = words.sentences(
        _OVERRIDE * study.with_text,
        f"summary.json has all {len(suspects):,}." * (len(suspects) > _MOST_SUSPECTS),
    )
    table = table_of("Suspect golds", rows, note, wordy="Gold|Agreed answer|Line for an override")
    text = f"{_SUSPICION} {said}"
    return Section("Suspect golds", [text], tables=[table], data=data, folded=True, findings=[said])


def _suspects(study: Study) -> dict[int, Suspect]:
    """By the problem's place. One on which the user has set verdicts has been looked at."""
    given: dict[int, list[Given]] = defaultdict(list)
    for entry in _longest_thinkers(study):
        for row in study.scored[entry]:
            answer = None if row.verdict == "no_answer" else row.answer
            given[row.problem].append(Given(entry, answer, row.printed, row.correct))
    for _, row in study.where(lambda row: row.by_user):
        given.pop(row.problem, None)
    place_of = {id(study.problems[place]): place for place in given}
    found = find_suspects((study.problems[place], given[place]) for place in sorted(given))
    return {place_of[id(suspect.problem)]: suspect for suspect in found}


def _longest_thinkers(study: Study) -> Iterator[Entry]:
    """Thinking budgets share one thought, whose answer must not be counted once for each."""

    def is_budget(path: KeyPath) -> bool:
        return not {"thinking_budget", "thinking_prompt"}.isdisjoint(path)

    def budget(entry: Entry) -> float:
        sizes = (n for path, n in entry.settings.items() if is_budget(path) and isinstance(n, int))
        return min(sizes, default=math.inf)

    for group in alike_but_for(study.active, is_budget):
        most = max(map(budget, group))
        yield from (entry for entry in group if budget(entry) == most)


def _suspect_row(study: Study, place: int, suspect: Suspect) -> Cells:
    # An override names the problem as its own run does.
    dataset, problem_id = next(
        key for source in study.sources for key, own in source.places.items() if own == place
    )
    rule = {"dataset": dataset} if study.is_suite else {}
    rule |= {"problem_id": problem_id, "answer": suspect.answer, "verdict": "correct"}
    name = study.lineup.names[place]
    return {
        "Problem": Cell(name, link=browse(problem=name)),
        "Gold": _short(study, suspect.problem.gold),
        "Agreed answer": _short(study, suspect.answer),
        "Agreeing": f"{suspect.agreeing:,} of {suspect.attempts:,}",
        "From entries": words.whole(suspect.entries),
        "Gave the gold": words.whole(suspect.correct),
        "Line for an override": json.dumps(rule, ensure_ascii=False) * study.with_text,
    }


def _short(study: Study, text: str) -> str:
    return words.clipped(study.quote(text), _LONGEST_TEXT) if study.with_text else ""


def on_lenient_reading(ranking: Ranking) -> tuple[list[str], list[Caveat]]:
    """Where that reading changes a score: whether the finding survives it, and a warning if not."""
    study = ranking.study
    if not study.complete or not study.where(lambda row: row.grade.lenient != row.correct):
        return [], []
    lenient = study.leniently()
    if doubt := ranking.doubt_in(lenient) if ranking.lead else None:
        text = f"The finding does not survive {_LENIENT}: there, {doubt}."
        return [], [Caveat("The grading decides the ranking", text)]
    entries = [ranking.lead.a, ranking.lead.b] if ranking.lead else [ranking.leader]
    means = zip(entries, lenient.means(lenient.scores, *entries), strict=True)
    scores = for_each({entry: words.percent(share) for entry, share in means})
    return [f"The finding survives {_LENIENT}: {scores}."], []


def grading_caveats(study: Study) -> Iterator[Caveat]:
    """Verdicts that are not today's grader's."""
    versions = sorted({row.grade.grader_version for rows in study.scored.values() for row in rows})
    if len(versions) > 1:
        yield Caveat(
            "The graders differ",
            f"Verdicts come from grader versions {words.listing(versions)}. "
            "Run mathchat regrade on each run to grade them alike.",
        )
    elif versions and versions != [GRADER_VERSION]:
        yield Caveat(
            "Graded by an earlier grader",
            f"Verdicts come from version {versions[0]}, and today's is {GRADER_VERSION}. "
            "Run 'mathchat regrade' to grade them afresh, at no cost.",
        )
    if overrides := study.where(lambda row: row.by_user):
        text = f"The user set {words.count(len(overrides), 'verdict')}, listed under Verdicts."
        yield Caveat("Verdicts overridden", text)
    if undecided := study.where(lambda row: row.verdict == "undecided"):
        text = f"A limit stopped the grader on {words.count(len(undecided), 'answer')}"
        yield Caveat("Undecided verdicts", f"{text}, counted as not correct.", serious=False)
    claimed = study.where(lambda row: row.claimed is not None)
    if differ := sum(row.correct != row.claimed for _, row in claimed):
        yield Caveat(
            "Verdicts differ from the files'",
            f"MathChat's grader and the imported files disagree on {differ:,} of "
            f"{words.count(len(claimed), 'attempt')}, listed under Verdicts.",
            serious=False,
        )
    yield from _second_opinions(study)


def _second_opinions(study: Study) -> Iterator[Caveat]:
    def lacks_one(row: Row) -> bool:
        problem = study.problems[row.problem]
        if row.override or row.verdict not in ("wrong", "undecided"):
            return False
        return needs_second_opinion(
            problem.gold, row.answer, problem=problem.text, printed=row.printed
        )

    if not (judged := study.where(lambda row: row.judge)):
        return
    judges = sorted({row.judge for _, row in judged})
    changed = Counter(entry for entry, row in judged if row.is_changed)
    counts, lacking = {entry: f"{n:,}" for entry, n in changed.items()}, len(study.where(lacks_one))
    text = words.sentences(
        f"{words.listing(judges)} gave a second opinion on {words.count(len(judged), 'attempt')} "
        "whose gold or answer is prose or unreadable, and changed "
        f"{words.count(changed.total(), 'verdict')}{': ' * bool(counts)}{for_each(counts)}. These "
        "are model-labelled, checked by no one, and listed under Verdicts. "
        "'mathchat regrade --clear-judge' removes them.",
        f"No opinion has been asked on {words.count(lacking, 'such attempt')}." * bool(lacking),
    )
    yield Caveat("Model-labelled verdicts", text, serious=bool(changed or lacking))


def verdicts_section(study: Study) -> Section:
    """Each verdict that the user or a judge set, or on which an imported file disagrees."""
    agreements = {
        entry: _agreement(claimed)
        for entry, rows in study.scored.items()
        if (claimed := [row for row in rows if row.claimed is not None])
    }
    rows: list[Cells] = [
        {
            "Entry": entry.cell,
            "Attempts": words.whole(counts["n"]),
            "By the file": words.percent(counts["correct_in_file"] / counts["n"]),
            "By MathChat": words.percent(counts["correct_here"] / counts["n"]),
            "Only MathChat accepts": words.whole(counts["only_here"]),
            "Only the file accepts": words.whole(counts["only_in_file"]),
        }
        for entry, counts in agreements.items()
    ]
    note = "Over the attempts on which the file gives a verdict. The report uses MathChat's."
    by_user = study.where(lambda row: row.by_user)
    by_judge = study.where(lambda row: row.judge and row.is_changed)
    disputed = study.where(lambda row: row.claimed not in (None, row.correct))
    tables = [
        _listed(study, "Overridden verdicts", by_user, "The user set"),
        _listed(study, "Verdicts that a judge changed, model-labelled", by_judge, "The judge said"),
        table_of("Accuracy by each grader", rows, note),
        _listed(study, "Attempts on which they differ", disputed, "MathChat says"),
    ]
    data = {"file_verdicts": {entry.label: counts for entry, counts in agreements.items()}}
    return Section("Verdicts", tables=tables, data=data if agreements else {}, folded=True)


def _agreement(rows: list[Row]) -> dict[str, int]:
    return {
        "n": len(rows),
        "correct_in_file": sum(bool(row.claimed) for row in rows),
        "correct_here": sum(row.correct for row in rows),
        "only_here": sum(row.correct and not row.claimed for row in rows),
        "only_in_file": sum(bool(row.claimed) and not row.correct for row in rows),
    }


def _listed(study: Study, title: str, attempts: list[tuple[Entry, Row]], verdict: str) -> Table:
    """Each attempt with all that was said of it. `verdict` heads the one that counts."""
    rows = []
    for entry, row in attempts[:_MOST_LISTED]:
        problem, override = study.problems[row.problem], row.override
        link = browse(method=entry.name, problem=study.lineup.names[row.problem])
        cells: Cells = {
            "Entry": entry.cell,
            "Problem": Cell(problem.id, link=link),
            "Sample": str(row.sample),
            "Gold": _short(study, problem.gold),
            "Answer": _short(study, row.answer),
            "The file says": CLAIMS[row.claimed],
            "The grader said": override.grader_verdict.replace("_", " ") if override else "",
            verdict: row.verdict.replace("_", " "),
            "Why": study.quote(override.note) if override else "",
        }
        rows.append(cells)
    note = f"The first {_MOST_LISTED} of {len(attempts):,}." * (len(attempts) > _MOST_LISTED)
    wordy = f"Problem|Gold|Answer|The file says|The grader said|{verdict}|Why"
    return table_of(title, rows, note, wordy=wordy)
