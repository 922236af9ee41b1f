"""From an attempt to its record: the first time, and again with no model calls."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mathchat.answers import GRADER_VERSION, OPENING, grade, grade_answer, has_box, marks_thinking
from mathchat.runtime.attempt import Attempt
from mathchat.serial import encode
from mathchat_eval.records import Key, Problem, Record
from mathchat_eval.scoring.inquiries import SECOND_OPINION, with_opinion
from mathchat_eval.scoring.judge import Opinions, dismiss_judge
from mathchat_eval.scoring.overrides import (
    Rule,
    apply_overrides,
    is_overridden,
    save_overrides,
    stored_overrides,
)
from mathchat_eval.scoring.standings import replay_race
from mathchat_eval.store import Store, open_run
from mathchat_eval.store.migrate import may_count_cut_thoughts, may_rest_on_a_thought


def score(key: Key, attempt: Attempt, problem: Problem) -> Record:
    """Grade an attempt. Where its final text was kept, the answer is read from that afresh."""
    if attempt.status == "error":
        return Record(key, attempt, None)
    gold, text, printed, share = problem.gold, problem.text, attempt.printed, problem.tolerance
    if attempt.response is None:
        result = grade_answer(gold, attempt.answer, problem=text, printed=printed, tolerance=share)
        said = [message.content for message in attempt.messages if message.role == "assistant"]
        if attempt.status == "max_turns" and said and not result.lenient:
            # A conversation goes on until a box, so one that never boxes runs out of turns.
            last = grade(gold, said[-1], problem=text, tolerance=share)
            result = replace(result, unboxed=last.lenient and not has_box(said[-1]))
        return Record(key, attempt, result)
    result = grade(gold, attempt.response, problem=text, printed=printed, tolerance=share)
    status = attempt.status
    if status == "truncated":
        result = replace(result, unboxed=False)  # A cut reply has no closing sentence.
    if status in ("answered", "no_answer"):
        status = "no_answer" if result.answer is None else "answered"
    return Record(key, replace(attempt, status=status, answer=result.answer), result)


def without_cut_thought(attempt: Attempt) -> Attempt:
    """The attempt, with no answer from a cut reply unless that is known to be outside a thought.

    A chat template may open the thought itself, and then only its end shows that there was one.
    """
    if attempt.status != "truncated" or attempt.usage.reasoning_tokens:
        return attempt
    replies = [message for message in attempt.messages if message.role == "assistant"]
    texts = [attempt.response or "", *(reply.content for reply in replies)]
    if any(reply.reasoning or reply.opaque for reply in replies) or any(map(marks_thinking, texts)):
        return attempt
    return replace(attempt, answer=None, response=attempt.response and OPENING + attempt.response)


@dataclass
class Regraded:
    """What regrading did."""

    attempts: int = 0
    overridden: int = 0
    unsure_votes: int = 0
    """Those of which `may_count_cut_thoughts` holds."""
    changes: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By the old verdict and the new."""


def regrade(
    folder: Path, rules: Sequence[Rule] | None = None, *, keep_judge: bool = True
) -> Regraded:
    """Regrade a run, whole or not at all. `rules` replace its overrides; None keeps them."""
    open_run(folder)
    with Store(folder) as store, store.transaction():
        if rules is not None:
            save_overrides(store, rules)
        if not keep_judge:
            dismiss_judge(store, SECOND_OPINION)
        if manifest := store.manifest():
            versions = manifest.versions | {"grader": GRADER_VERSION}
            store.save_meta("manifest", encode(replace(manifest, versions=versions)))
        regraded = regrade_store(store)
        replay_race(store)
        return regraded


def regrade_store(store: Store) -> Regraded:
    """Grade every scored attempt again, against the stored golds, overrides and opinions."""
    problems, rules, result = store.problems(), stored_overrides(store), Regraded()
    opinions, manifest = Opinions(store, SECOND_OPINION), store.manifest()
    models = manifest.models if manifest else {}
    for old in store.records():
        attempt, settings = old.attempt, models.get(old.key.model, {})
        if old.grade is None:
            continue
        if may_rest_on_a_thought(attempt, old.grade, settings):
            attempt = without_cut_thought(attempt)
        result.unsure_votes += may_count_cut_thoughts(attempt, settings)
        problem = problems[old.key.problem]
        new = apply_overrides(score(old.key, attempt, problem), rules)
        if not is_overridden(new, rules):
            new = with_opinion(new, opinions.find(problem, new))
        assert new.grade
        result.attempts += 1
        result.overridden += bool(new.override and not new.override.judge)
        if new.grade.verdict != old.grade.verdict:
            result.changes[old.grade.verdict, new.grade.verdict] += 1
        if new != old:
            store.save_record(new)
    return result
