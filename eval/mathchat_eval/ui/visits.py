"""Each visitor's conversations, apart from everyone else's."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field, replace
from uuid import uuid4

from mathchat.apps.dialogue import BUSY, Dialogue, Solver
from mathchat.apps.status import LiveCall, encodable
from mathchat.errors import InputError, MathChatError
from mathchat.models import Message, ModelSpec
from mathchat.runtime.attempt import Attempt
from mathchat.runtime.journal import Call, Journal
from mathchat.runtime.resources import Runtime

MAX_VISITS = 100
# How long a page's work goes on without it, and how long its conversations then wait for it.
_SECONDS_CLOSED, _SECONDS_CUT_OFF, _SECONDS_KEPT = 2, 20, 3600
_AWAY = "Stopped, because this page was closed or lost its connection."


@dataclass(eq=False)
class Exchange:
    """A question and what came of it. It has ended once it has an `attempt` or a `failure`."""

    question: str
    follow_up: bool
    turns: list[Message] = field(default_factory=list)
    side_turns: list[Message] = field(default_factory=list)
    """Those of branches, such as a search's steps."""
    overrides: set[str] = field(default_factory=set)
    """The texts that the visitor sent in the proxy's place."""
    calls: list[LiveCall] = field(default_factory=list)
    attempt: Attempt | None = None
    failure: str = ""

    @property
    def failed(self) -> bool:
        """Whether it was stopped, or ended in an error."""
        return bool(self.failure or (self.attempt and self.attempt.status in ("error", "refused")))


@dataclass(frozen=True)
class Proposal:
    """A proxy message that waits for the visitor's decision."""

    text: str
    decision: asyncio.Future[str]
    key: str = field(default_factory=lambda: uuid4().hex)
    """Tells a page whether the edit that it kept is of this message."""


class Pane:
    """One method's conversation, and its `LiveWatcher`."""

    def __init__(self, dialogue: Dialogue, visit: "Visit") -> None:
        self.dialogue = dialogue
        self.exchanges: list[Exchange] = []
        self.proposal: Proposal | None = None
        self._visit = visit
        self._task: asyncio.Task[Attempt] | None = None
        self._why_stopped = "Stopped."
        self._one_at_a_time = asyncio.Lock()

    def ask(self, text: str, subject: str) -> None:
        """Start on a question."""
        self.exchanges.append(Exchange(text, follow_up=bool(self.dialogue.messages)))
        self._task = asyncio.create_task(self.dialogue.ask(text, self, subject))
        self._task.add_done_callback(self._end)

    def stop(self, why: str = "Stopped.") -> None:
        """Cancel the running question, which frees its sandbox workers."""
        if self._task:
            self._why_stopped = why
            self._task.cancel()

    def see(self, message: Message, branch: str) -> None:
        exchange = self.exchanges[-1]
        if not branch:
            exchange.turns.append(message)
        elif message.role != "system":
            speaker = branch.rstrip("/") if message.role == "assistant" else None
            exchange.side_turns.append(replace(message, speaker=speaker))
        self._visit.changed.set()

    def listener(self, path: str) -> LiveCall:
        exchange, call = self.exchanges[-1], LiveCall(self._visit.changed.set)
        exchange.calls = [*(other for other in exchange.calls if not other.over), call]
        return call

    async def review(self, text: str) -> str:
        async with self._one_at_a_time:
            if not self._visit.pausing:
                return text
            self.proposal = Proposal(text, asyncio.get_running_loop().create_future())
            self._visit.changed.set()
            try:
                chosen = await self.proposal.decision
            finally:
                self.proposal = None
                self._visit.changed.set()
        # A text box may trim the text or change its line ends, and that is no edit.
        if chosen.split() in ([], text.split()):
            return text
        self.exchanges[-1].overrides.add(chosen)
        return chosen

    def decide(self, text: str) -> None:
        """Send `text` for the waiting proxy message, if there is one. Empty text accepts it."""
        if self.proposal and not self.proposal.decision.done():
            self.proposal.decision.set_result(encodable(text))

    def _end(self, task: asyncio.Task[Attempt]) -> None:
        exchange = self.exchanges[-1]
        if task.cancelled():
            exchange.failure = self._why_stopped
        elif (error := task.exception()) is None:
            exchange.attempt = task.result()
        elif isinstance(error, MathChatError):
            exchange.failure = str(error)
        else:
            logging.getLogger(__name__).error("A method failed.", exc_info=error)
            exchange.failure = "The method failed. The server's log says why."
        self._visit.changed.set()


class _Presence(Journal):
    """Holds back every new call while the page is away, so that nothing is bought for nobody."""

    def __init__(self, shared: Journal) -> None:
        self._shared = shared
        self.here = asyncio.Event()
        self.here.set()

    @asynccontextmanager
    async def permit(self, model: ModelSpec) -> AsyncIterator[None]:
        await self.here.wait()
        async with self._shared.permit(model):
            yield

    async def keep(self, call: Call) -> None:
        await self._shared.keep(call)


class Visit:
    """One open page: a pane, or two side by side."""

    def __init__(self, runtime: Runtime, journal: Journal) -> None:
        self.panes: list[Pane] = []
        self.pausing = False
        self.changed = asyncio.Event()
        self.presence = _Presence(journal)
        self._runtime = runtime
        self._subject = ""

    @property
    def busy(self) -> bool:
        """Whether a question is still being answered."""
        last = (pane.exchanges[-1] for pane in self.panes)
        return any(not (exchange.attempt or exchange.failure) for exchange in last)

    def begin(self, text: str, solvers: Sequence[Solver], subject: str, own_language: bool) -> None:
        """Forget the conversations, and start on a new problem."""
        if self.busy:
            raise InputError(BUSY)
        dialogues = (
            Dialogue(self._runtime, solver, own_language=own_language, journal=self.presence)
            for solver in solvers
        )
        self.panes, self._subject = [Pane(dialogue, self) for dialogue in dialogues], subject
        for pane in self.panes:
            pane.ask(text, subject)

    def follow_up(self, text: str) -> None:
        """Ask a further question in each conversation that has had a reply."""
        if self.busy:
            raise InputError(BUSY)
        ready = [pane for pane in self.panes if pane.dialogue.messages]
        if not ready:
            raise InputError("There is no conversation to go on with. Solve a problem first.")
        for pane in ready:
            pane.ask(text, self._subject)

    def stop(self, why: str = "Stopped.") -> None:
        """Stop every pane."""
        for pane in self.panes:
            pane.stop(why)


class Visits:
    """The browser tabs, by the names that they give themselves. For the event loop only."""

    def __init__(self, runtime: Runtime, journal: Journal | None = None) -> None:
        """`journal` sees every visitor's calls, and so can hold them to one budget."""
        self.runtime, self._journal = runtime, journal or Journal()
        self._open: dict[str, Visit] = {}
        self._connections: Counter[str] = Counter()
        self._closing: set[str] = set()
        self._countdowns: dict[str, asyncio.Task[None]] = {}

    def of(self, tab: str) -> Visit:
        """A page's visit. Beyond the limit, the idle one that was used longest ago is dropped."""
        if not tab:
            raise InputError("This page has no session. Reload it.")
        visit = self._open.pop(tab, None) or Visit(self.runtime, self._journal)
        if len(self._open) >= MAX_VISITS:
            idle = next((key for key, other in self._open.items() if not other.busy), None)
            if idle is None:
                raise InputError("The server is full. Try again later.")
            self.leave(idle)
        self._open[tab] = visit
        if tab not in self._connections and tab not in self._countdowns:
            self._count_down(tab)
        return visit

    @contextmanager
    def attending(self, tab: str) -> Iterator[None]:
        """While a page is connected. Its work outlasts a brief loss of the connection."""
        self._connections[tab] += 1
        self._closing.discard(tab)
        if countdown := self._countdowns.pop(tab, None):
            countdown.cancel()
        if visit := self.known(tab):
            visit.presence.here.set()
        try:
            yield
        finally:
            self._connections -= Counter([tab])
            if tab not in self._connections and (visit := self.known(tab)):
                visit.presence.here.clear()
                self._count_down(tab)

    def closing(self, tab: str) -> None:
        """A page says that it is being closed, so its work need not wait long for it."""
        if tab in self._open:
            self._closing.add(tab)
            if tab not in self._connections:
                self._count_down(tab)

    def _count_down(self, tab: str) -> None:
        async def stop_and_forget(visit: Visit) -> None:
            await asyncio.sleep(_SECONDS_CLOSED if tab in self._closing else _SECONDS_CUT_OFF)
            for _ in range(_SECONDS_KEPT // _SECONDS_CUT_OFF):
                visit.stop(_AWAY)
                await asyncio.sleep(_SECONDS_CUT_OFF)
            self.leave(tab)

        if earlier := self._countdowns.pop(tab, None):
            earlier.cancel()
        if visit := self._open.get(tab):
            self._countdowns[tab] = asyncio.create_task(stop_and_forget(visit))

    def known(self, tab: str) -> Visit | None:
        """A page's visit, if it has had one."""
        return self._open.get(tab)

    def leave(self, tab: str, why: str = "Stopped.") -> None:
        """Stop a page's work, and forget its conversations."""
        self._closing.discard(tab)
        if countdown := self._countdowns.pop(tab, None):
            countdown.cancel()
        if visit := self._open.pop(tab, None):
            visit.stop(why)

    def close(self) -> None:
        """Stop everyone's work."""
        for tab in list(self._open):
            self.leave(tab, "Stopped, because MathChat's server was shut down.")
