"""Runs an AutoGen agent or team as one attempt: its calls, its limits and how it ends.

AutoGen turns any failure into a `RuntimeError`, or into a tool's result for the model to read.
So the first failure is kept here, every later call is refused, and it is raised again at the end.
"""

import asyncio
import logging
import re
import warnings
from collections.abc import Awaitable, Callable
from typing import Any, NoReturn, TypeVar

from autogen_agentchat.base import ChatAgent, TaskResult, TaskRunner
from autogen_agentchat.messages import TextMessage
from autogen_core import CancellationToken, MessageHandlerContext
from autogen_core.models import RequestUsage

from mathchat.agents.transcript import TASK_SOURCE, TeamTranscript
from mathchat.errors import (
    ContextLimitError,
    FatalError,
    InfrastructureError,
    InputError,
    MathChatError,
    TokenCapError,
)
from mathchat.runtime.attempt import Status, status_at
from mathchat.runtime.bugs import Relayed
from mathchat.runtime.context import Context, is_capped

_T = TypeVar("_T")
_EVENTS_A_TURN = 20
"""Bounds a team whose agents answer each other with no model."""
_TEAM_ID = re.compile(r"_[0-9a-f-]{36}$")
_RELAYED_ERRORS: dict[str, type[MathChatError]] = {
    "ConnectionError": InfrastructureError,
    "TimeoutError": InfrastructureError,
    **{kind.__name__: kind for kind in (InfrastructureError, FatalError, InputError)},
}

# With no handler, Python would print a traceback for each failure that we report ourselves.
for _name in ("autogen_core", "autogen_agentchat"):
    logging.getLogger(_name).addHandler(logging.NullHandler())
# The sandbox is what makes it safe to run code that nobody approved.
warnings.filterwarnings("ignore", "No approval function set for CodeExecutorAgent")


class Ended(Exception):
    """The team goes no further, for a reason that is the model's outcome."""

    def __init__(self, status: Status) -> None:
        super().__init__(status)
        self.status = status


class TeamRun:
    """What the clients and the executor of one team share."""

    def __init__(self, context: Context, max_turns: int) -> None:
        self.context = context
        self.transcript = TeamTranscript(context.say)
        self._turns_left = max_turns
        self._events_left = (max_turns + 1) * _EVENTS_A_TURN
        self._name = "agent"
        self._failures: list[Exception] = []
        self._steps: list[asyncio.Future[Any]] = []
        self._over = False

    def caller(self) -> str:
        """The name of the agent that is running."""
        try:
            return _TEAM_ID.sub("", MessageHandlerContext.agent_id().type)
        except RuntimeError:
            return self._name

    def take_turn(self) -> None:
        """Count a model call, or raise if the team has had all its turns."""
        if not self._turns_left:
            raise Ended("max_turns")
        self._turns_left -= 1

    def end(self, status: Status) -> NoReturn:
        """Stop the team from within one of its calls."""
        self._failures.append(Ended(status))
        raise self._failures[-1]

    async def step(self, work: Callable[[], Awaitable[_T]], *, alone: bool = False) -> _T:
        """The result of a call, or of running code, which must be `alone`.

        Steps end in the order in which they began. Otherwise agents that work in parallel would
        hear each other in another order on resume, and make other calls.
        """
        if self._over:
            raise InputError(
                "A team used a client or an executor from another problem. Make new agents each "
                "time the team's function is called."
            )
        earlier = self._steps[-1:]

        async def in_order() -> _T:
            if earlier and (alone or is_capped(self.context)):
                await asyncio.wait(earlier)
            try:
                if self._failures:
                    raise self._failures[0]
                return await work()
            except Exception as failure:
                self._failures.append(failure)
                raise
            finally:
                if earlier:
                    await asyncio.wait(earlier)

        task = asyncio.ensure_future(in_order())
        self._steps.append(task)
        await asyncio.wait([task])
        if task.cancelled():
            raise Ended("error")
        return task.result()

    async def run(self, team: TaskRunner, task: str) -> Status | None:
        """Give `team` its task. Returns the limit that stopped it, or None if it ended itself."""
        self._name = getattr(team, "name", self._name)
        token = CancellationToken()
        following = asyncio.ensure_future(self._follow(team, task, token))
        try:
            await asyncio.wait([following])
            # Calls that are still out have been paid for, so they are waited for and stored.
            await asyncio.gather(*self._steps, return_exceptions=True)
        except asyncio.CancelledError:
            self._stop(Ended("error"), token)
            for step in (*self._steps, following):
                step.cancel()
            await asyncio.gather(*self._steps, following, return_exceptions=True)
            raise
        finally:
            self.close()
            self.transcript.finish()
        crash = None if following.cancelled() else following.exception()
        if self._failures:
            return _outcome(self._failures)
        if crash:
            raise _unwrapped(crash)
        return None

    def close(self) -> None:
        """Refuse all further calls."""
        self._over = True

    async def _follow(self, team: TaskRunner, task: str, token: CancellationToken) -> None:
        opening = TextMessage(content=task, source=TASK_SOURCE)
        usages: dict[int, RequestUsage] = {}
        # The stream gives the task only once a selector has chosen the first speaker.
        self.transcript.add_event(opening)
        async for event in team.run_stream(task=opening, cancellation_token=token):
            if isinstance(event, TaskResult) or event.id == opening.id:
                continue
            self.transcript.add_event(event)
            if event.models_usage:
                usages[id(event.models_usage)] = event.models_usage
            self._events_left -= 1
            if self._events_left <= 0:
                self._stop(Ended("max_turns"), token)
        written = sum(usage.completion_tokens for usage in usages.values())
        if written > self.context.usage.completion_tokens:
            raise InputError(
                "The team called a model through a client of its own, so its cost can't be "
                "counted. Give the agents the clients that the team's function receives."
            )

    def _stop(self, reason: Ended, token: CancellationToken) -> None:
        self._failures.append(reason)
        token.cancel()


def names_in(team: object) -> list[str]:
    """The names of an agent, or of a team's agents. Empty where AutoGen doesn't keep them."""
    if isinstance(team, ChatAgent):
        return [team.name]
    return [name for member in getattr(team, "_participants", ()) for name in names_in(member)]


def _outcome(failures: list[Exception]) -> Status:
    """The status of a team that a limit stopped. Any other failure is raised, whenever it came."""
    statuses: list[Status] = []
    for failure in failures:
        if isinstance(failure, Ended):
            statuses.append(failure.status)
        elif isinstance(failure, ContextLimitError | TokenCapError):
            statuses.append(status_at(failure))
        else:
            raise failure
    return statuses[0]


def _unwrapped(error: BaseException) -> BaseException:
    """What was raised inside a team, as far as AutoGen's text of it tells."""
    summary, found, trace = str(error).partition("\nTraceback:\n")
    if type(error) is not RuntimeError or not found:
        return error
    # A team within a team wraps it again.
    kind, _, message = re.sub(r"^(RuntimeError: )+(?=\w+: )", "", summary).partition(": ")
    if kind in _RELAYED_ERRORS:
        return _RELAYED_ERRORS[kind](message)
    return Relayed(f"{kind}: {message}", trace)
