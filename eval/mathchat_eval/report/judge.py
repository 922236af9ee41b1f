"""Has a model sort wrong answers into the MathChat paper's three types of failure."""

import asyncio
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack

from mathchat.answers import strip_thinking
from mathchat.config import Prompt
from mathchat.context import Context
from mathchat.errors import ContextLimitError, FatalError, InfrastructureError
from mathchat.journal import derive_seed, digest
from mathchat.models import Message, ModelSpec
from mathchat.runtime import Runtime, together
from mathchat_eval.records import Problem, Record
from mathchat_eval.report.judgements import Judgement, JudgementFile, Label, case_of, is_judged
from mathchat_eval.store import Run
from mathchat_eval.store.lock import locked

_AT_ONCE = 16
_LONGEST_TRANSCRIPT = 12_000
_LONGEST_REASON = 600
_TYPE = re.compile(r"\btype[\s*]*:[\s*\"'`]*(?:bad |flawed )?(plan|execution|other)\b\S*", re.I)
_LABELS: dict[str, Label] = {"plan": "bad_plan", "execution": "flawed_execution", "other": "other"}

Case = tuple[JudgementFile, Problem, Record]


class FailureTypesPrompt(Prompt):
    """What the judge is asked."""

    default = "failure_types"
    variables = frozenset({"problem", "gold", "solution", "transcript", "answer"})
    must_show = {"request": "transcript"}

    system: str
    request: str


class Judge:
    """A model with a prompt. `setup` names the two, and labels are kept under it."""

    def __init__(self, model: ModelSpec, prompt: FailureTypesPrompt | None = None) -> None:
        self.model = model
        self.prompt = prompt or FailureTypesPrompt.standard()
        self.setup = digest(model.identity(), self.prompt.identity())

    def label(self, runs: Sequence[Run], progress: Callable[[int, int], None]) -> str | None:
        """Label the wrong answers that have no label yet. Returns why some were left, if so.

        `progress` is told how many are done and how many there are.
        """
        with ExitStack() as locks:
            # Two processes would each pay for the same labels.
            for run in runs:
                locks.enter_context(locked(run.folder))
            total = sum(1 for _ in self._unlabelled(runs))
            if not total:
                return None
            return asyncio.run(self._label_all(runs, lambda done: progress(done, total)))

    def _unlabelled(self, runs: Sequence[Run]) -> Iterator[Case]:
        for run in runs:
            file = JudgementFile(run.folder, self.setup)
            problems = {problem.id: problem for problem in run.problems}
            seen = set(file.by_case)
            for record in filter(is_judged, run.records()):
                problem = problems[record.key.problem_id]
                if (case := case_of(problem, record)) not in seen:
                    seen.add(case)
                    yield file, problem, record

    async def _label_all(self, runs: Sequence[Run], progress: Callable[[int], None]) -> str | None:
        cases = self._unlabelled(runs)
        failures: list[InfrastructureError] = []
        done = 0

        async def work(runtime: Runtime) -> None:
            nonlocal done
            for file, problem, record in cases:
                try:
                    file.add(await self._ask(runtime, problem, record))
                except InfrastructureError as error:
                    failures.append(error)
                else:
                    progress(done := done + 1)
                if any(isinstance(failure, FatalError) for failure in failures):
                    return

        async with Runtime(concurrency=_AT_ONCE) as runtime:
            await runtime.check(self.model)
            progress(0)
            await together(work(runtime) for _ in range(_AT_ONCE))
        return str(failures[-1]) if failures else None

    async def _ask(self, runtime: Runtime, problem: Problem, record: Record) -> Judgement:
        case = case_of(problem, record)
        values = {
            "problem": problem.text,
            "gold": problem.gold,
            "solution": problem.solution,
            "transcript": _transcript(record.attempt.messages),
            "answer": record.attempt.answer,
        }
        messages = [
            Message("system", self.prompt.render("system", **values)),
            Message("user", self.prompt.render("request", **values)),
        ]
        context = Context(runtime, self.model, derive_seed(case))
        try:
            (reply,) = await context.ask([message for message in messages if message.content])
            label, reason = _read(reply.text)
        except ContextLimitError:
            label, reason = "unreadable", "The attempt doesn't fit the judge's context."
        return Judgement(
            judge=self.model.title,
            setup=self.setup,
            case=case,
            label=label,
            reason=reason,
            usage=context.usage,
        )


def _transcript(messages: Sequence[Message]) -> str:
    """The turns from the model's first on. A long one keeps its start and its end."""
    first = next((n for n, message in enumerate(messages) if message.role == "assistant"), 0)
    text = "\n\n".join(
        "\n".join([f"[{m.role}] {m.content}", *(call.arguments for call in m.tool_calls)])
        for m in messages[first:]
    )
    half = _LONGEST_TRANSCRIPT // 2
    return text if len(text) <= _LONGEST_TRANSCRIPT else f"{text[:half]}\n[…]\n{text[-half:]}"


def _read(reply: str) -> tuple[Label, str]:
    text = strip_thinking(reply)
    named = _TYPE.findall(text)
    reason = " ".join(_TYPE.sub("", text).split()).strip("* ")[:_LONGEST_REASON]
    return _LABELS[named[-1].lower()] if named else "unreadable", reason
