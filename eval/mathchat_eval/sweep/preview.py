"""The first request that a plan would send, found without calling anything."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from mathchat.config import Options
from mathchat.errors import FatalError, MathChatError
from mathchat.methods import Method, run_method
from mathchat.models import Message, Reply
from mathchat.runtime.attempt import Question
from mathchat.runtime.context import Context
from mathchat.runtime.journal import Journal
from mathchat.runtime.resources import Runtime
from mathchat_eval.records import Problem
from mathchat_eval.sweep.plan import Plan

# Before a method's first call, these may start a server, load a model or run the user's code.
_STARTS_OTHERS = frozenset({"autogen", "mcp", "ppm", "formula_lookup"})


class _StopError(FatalError):
    """Ends the attempt."""


class _NoCalls(Journal):
    async def recall(self, *_: object) -> str | None:
        raise _StopError


async def first_prompt(plan: Plan, problem: Problem) -> tuple[str, Sequence[Message]] | None:
    """A method's label and its opening messages. None if every method needs to be run for that."""
    method = next(filter(_is_inert, plan.sweep.methods), None)
    if method is None:
        return None
    sent: list[Sequence[Message]] = []

    class Listening(Context):
        async def ask(self, messages: Sequence[Message], **_: Any) -> list[Reply]:
            sent.append(tuple(messages))
            raise _StopError

    job, runtime = plan.job(plan.sweep.models[0], method, problem, 0), Runtime()
    context = Listening(runtime, job.model, job.seed, job.examples, _NoCalls())
    try:
        with suppress(MathChatError):  # Such as a tool's missing key, which a run will report.
            await run_method(job.method, Question(problem.text, problem.subject), context)
    finally:
        await runtime.close()
    return (method.title, sent[0]) if sent else None


def _is_inert(method: Method) -> bool:
    kinds = [str(getattr(part, "kind", "")) for part in method.parts(Options)]
    own_code = any(":" in kind for kind in kinds)
    hints = any(part.formulas for part in method.parts(Method))
    return not (own_code or hints or _STARTS_OTHERS.intersection(kinds))
