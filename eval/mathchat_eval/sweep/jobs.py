"""One attempt: what it takes, and running it to a record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from mathchat.errors import FatalError, InfrastructureError, InputError
from mathchat.methods import Method, run_method
from mathchat.models import ModelSpec
from mathchat.runtime.attempt import Attempt, Example, Question
from mathchat.runtime.bugs import crashed
from mathchat.runtime.context import Context, messages_of
from mathchat.runtime.journal import Journal
from mathchat.runtime.resources import Runtime
from mathchat_eval.records import Key, Problem, Record
from mathchat_eval.scoring.verdicts import score


class Halted(FatalError):
    """The run is stopping, so this attempt waits for the next one with the calls it has."""


@dataclass(frozen=True)
class Job:
    """All that one attempt needs, wherever it runs."""

    key: Key
    model: ModelSpec
    method: Method
    problem: Problem
    seed: int
    examples: Mapping[str, Sequence[Example]]


async def perform(job: Job, runtime: Runtime, journal: Journal) -> Record:
    """Run and grade an attempt. Raises only what should stop the whole run."""
    context = Context(runtime, job.model, job.seed, job.examples, journal)
    question = Question(job.problem.text, job.problem.subject)
    try:
        attempt = await run_method(job.method, question, context)
        return score(job.key, attempt, job.problem)
    except (FatalError, InputError):
        raise
    except InfrastructureError as error:
        failed = Attempt("error", error=str(error))
    except Exception as error:
        # A bug in a method or a tool says nothing about the model, so it is never scored.
        failed = crashed(error, job.method)
    failed = replace(failed, messages=messages_of(context), usage=context.usage + context.lost)
    return Record(job.key, failed, None)
