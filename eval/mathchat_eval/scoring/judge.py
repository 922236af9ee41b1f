"""The judge: a model that is paid to answer a question about attempts that are already stored.

Its opinions are kept in the run's store and charged to the run's budget, and none is asked twice.
"""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from mathchat.config import Prompt
from mathchat.errors import (
    ContextLimitError,
    FatalError,
    InfrastructureError,
    InputError,
    RefusedError,
)
from mathchat.models import Message, ModelSpec, Usage
from mathchat.models.spec import build_model
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime, together
from mathchat.serial import decode, derive_seed, digest, encode
from mathchat_eval.records import Problem, Record
from mathchat_eval.store import Run, Store, open_run
from mathchat_eval.store.budget import BudgetSpent, Meter, MeteredJournal
from mathchat_eval.store.migrate import setup_known_by_name
from mathchat_eval.store.reader import run_in

_AT_ONCE = 16
_LONGEST_REASON = 600


class ReviewPrompt(Prompt):
    """One request to a model that reads attempts, as a judge or a reflector does."""

    system: str
    request: str

    def messages(self, **values: object) -> list[Message]:
        """Both texts filled in, less an empty one."""
        system, request = self.render("system", **values), self.render("request", **values)
        turns = Message("system", system), Message("user", request)
        return [turn for turn in turns if turn.content]


class Case(NamedTuple):
    """What a judge is shown, as its prompt's variables, and a digest of that."""

    name: str
    values: Mapping[str, object]


@dataclass(frozen=True)
class Inquiry:
    """A kind of question for a judge."""

    name: str
    in_use: str
    """The store's note of whose opinions count."""
    prompt: type[ReviewPrompt]
    case_of: Callable[[Problem, Record], Case | None]
    """None for an attempt that is not put to a judge."""
    pattern: re.Pattern[str]
    """Finds a word of `verdicts` in a reply."""
    verdicts: Mapping[str, str]
    unclear: str | None = None
    """The verdict of a reply that gives none."""


@dataclass(frozen=True)
class Opinion:
    """What a judge said of one case. `setup` names the judge's settings and prompt, if known."""

    judge: str
    verdict: str | None
    reason: str
    usage: Usage = field(default_factory=Usage)
    setup: str = ""


class Opinions:
    """The opinions of the judge that last answered an inquiry on a run, if one has."""

    def __init__(self, run: Run | Store, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        setup = run.metas(inquiry.in_use).get(inquiry.in_use)
        self._by_case = _stored(run, inquiry).get(setup, {}) if setup else {}
        opinions = self._by_case.values()
        self.judge = next((opinion.judge for opinion in opinions), None)
        self.spent = sum((opinion.usage for opinion in opinions), Usage())

    def find(self, problem: Problem, record: Record) -> Opinion | None:
        """The opinion on this attempt, if there is one."""
        case = self._inquiry.case_of(problem, record) if self._by_case else None
        return self._by_case.get(case.name) if case else None


def _stored(run: Run | Store, inquiry: Inquiry) -> dict[str, dict[str, Opinion]]:
    """By setup and case."""
    found: dict[str, dict[str, Opinion]] = {}
    for name, text in run.metas(f"{inquiry.name} ").items():
        *_, setup, case = name.split(" ")
        found.setdefault(setup, {})[case] = decode(Opinion, text)
    return found


def dismiss_judge(store: Store, inquiry: Inquiry) -> None:
    """Stop counting a judge's opinions. They are kept, so that none is ever paid for twice."""
    if store.meta(inquiry.in_use):
        store.save_meta(inquiry.in_use, "")


@dataclass(frozen=True)
class Consulted:
    """How many cases were open to a judge, and on how many its reply gave no verdict."""

    cases: int
    unclear: int
    spent: Usage
    """By all judges of this run, so far."""
    failure: str | None
    """Why some were not judged, if so."""


def judging_model(name: str, settings: dict[str, Any], folders: Sequence[Path]) -> ModelSpec:
    """The runs' own model of that name, or else any other, with `settings` applied."""
    manifests = [open_run(folder).manifest for folder in folders]
    own = [run.models[name] for run in manifests if name in run.models]
    # A run's key is for its own server, so nothing is inherited where another server is named.
    inherited = own[0] if own and "base_url" not in settings else {"name": name}
    model = build_model(inherited | settings)
    in_dollars = any((run.config.get("budget") or {}).get("usd") for run in manifests)
    if in_dollars and model.lacks_price:
        raise InputError(
            "The run's budget is in dollars, but the judge has no price, so it could not be "
            "held. Give one with --judge-price IN OUT, which may be 0 0."
        )
    return model


class Judge:
    """A model with the prompt of an inquiry."""

    def __init__(
        self, model: ModelSpec, inquiry: Inquiry, prompt: ReviewPrompt | None = None
    ) -> None:
        self.model, self.inquiry = model, inquiry
        self._own_prompt = prompt
        self._prompt = prompt or inquiry.prompt.standard()
        settings = model.model_dump(mode="json", context="identity", exclude_defaults=True)
        self._setup = digest(settings, prompt and prompt.identity())

    def consult(
        self, folder: Path, progress: Callable[[int, int], None] = lambda done, total: None
    ) -> Consulted:
        """Ask for the opinions that a run lacks, out of its budget, and make this its judge.

        A judge that gave none replaces no earlier one.
        """
        with Store(folder) as store:
            problems, run = store.problems(), run_in(store)
            found = (self.inquiry.case_of(problems[r.key.problem], r) for r in run.records())
            cases = {case.name: case for case in found if case}
            stored = _stored(store, self.inquiry)
            earlier = None if self._own_prompt else setup_known_by_name(self.model.title, stored)
            setup = earlier or self._setup
            opinions = stored.get(setup, {})

            def keep(case: Case, opinion: Opinion) -> None:
                store.save_meta(f"{self.inquiry.name} {setup} {case.name}", encode(opinion))
                store.save_meta(self.inquiry.in_use, setup)
                opinions[case.name] = opinion
                progress(len(opinions) - known, len(lacking))

            lacking = [case for case in cases.values() if case.name not in opinions]
            known, journal = len(opinions), MeteredJournal(Meter.of(store), "judge", store)
            if opinions:
                store.save_meta(self.inquiry.in_use, setup)
            failure = asyncio.run(self._ask_all(lacking, journal, keep)) if lacking else None
            verdicts = [opinions[name].verdict for name in cases if name in opinions]
            spent = run_in(store).charged("judge")
        return Consulted(len(cases), verdicts.count(self.inquiry.unclear), spent, failure)

    async def _ask_all(
        self, cases: list[Case], journal: MeteredJournal, keep: Callable[[Case, Opinion], None]
    ) -> str | None:
        """Returns why some cases were left, if so."""
        waiting = iter(cases)
        failures: list[InfrastructureError] = []

        async def work(runtime: Runtime) -> None:
            for case in waiting:
                context = Context(runtime, self.model, derive_seed(case.name), journal=journal)
                try:
                    keep(case, await self._ask(context, case))
                except BudgetSpent as spent:
                    raising = f"mathchat run CONFIG --set {journal.meter.limit_key}=..."
                    failures.append(BudgetSpent(f"{spent} Raise it first, with '{raising}'."))
                except InfrastructureError as error:
                    failures.append(error)
                if any(isinstance(failure, FatalError) for failure in failures):
                    return

        async with Runtime(concurrency=_AT_ONCE) as runtime:
            await runtime.check(self.model)
            await together(work(runtime) for _ in range(_AT_ONCE))
        return str(failures[-1]) if failures else None

    async def _ask(self, context: Context, case: Case) -> Opinion:
        inquiry = self.inquiry
        verdict, reason = inquiry.unclear, "The judge could not take this attempt."
        try:
            (reply,) = await context.ask(self._prompt.messages(**case.values))
        except (ContextLimitError, RefusedError):
            return Opinion(self.model.title, verdict, reason, context.usage, self._setup)
        named = inquiry.pattern.findall(reply.text) or [re.sub(r"^\W+|\W+$", "", reply.text[:99])]
        if not reply.cut:
            verdict = inquiry.verdicts.get(named[-1].lower(), verdict)
        reason = " ".join(inquiry.pattern.sub("", reply.text).split()).strip("* ")[:_LONGEST_REASON]
        return Opinion(self.model.title, verdict, reason, context.usage, self._setup)
