"""A method's whole view of the world: a model, the sandbox, a seed and worked examples."""

import asyncio
from collections import Counter
from collections.abc import (
    Awaitable,
    Callable,
    Coroutine,
    Hashable,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Protocol, TypeVar, runtime_checkable
from urllib.parse import quote

from mathchat.config.options import Options
from mathchat.errors import FatalError, TokenCapError
from mathchat.models.progress import Listener
from mathchat.models.spec import ModelSpec
from mathchat.models.thinking import read_replies
from mathchat.models.types import Completion, Message, Reply, Request, ToolSchema, Usage
from mathchat.runtime.attempt import Example
from mathchat.runtime.draws import Asked, Drawing, Numbering, running_timeline
from mathchat.runtime.journal import Call, Draw, Journal, Slot
from mathchat.runtime.resources import Runtime, together
from mathchat.runtime.thoughts import Thought
from mathchat.runtime.turns import Exchange, Timeline, Turn
from mathchat.sandbox import Execution, Limits, Session
from mathchat.serial import adapter, decode, derive_seed, digest

_T = TypeVar("_T")
_SAFE_MAX_TOKENS = 4096


class Watcher(Protocol):
    """A person who follows an attempt. To stop it, raise from `review` or cancel its task."""

    def see(self, message: Message, branch: str) -> None:
        """Show a turn. `branch` is empty for the main conversation."""

    async def review(self, text: str) -> str:
        """The text to send in place of the proxy's next message."""


@runtime_checkable
class LiveWatcher(Watcher, Protocol):
    """A watcher who is also shown replies as they are written, and each wait and retry."""

    def listener(self, path: str) -> Listener:
        """Follows one call. `path` is empty unless a child of the context makes it."""


@dataclass(eq=False)
class Context:
    """One line of work within an attempt.

    Calls are numbered in the order they are made, and a resumed attempt finds their results by
    that number. So work that runs in parallel goes through `together`, or takes a `child` each.
    """

    runtime: Runtime
    model: ModelSpec
    seed: int = 0
    examples: Mapping[str, Sequence[Example]] = field(default_factory=dict)
    """Worked examples for this question, by the `key` of the `WorkedExamples` that asked."""
    journal: Journal = field(default_factory=Journal)
    watcher: Watcher | None = None
    token_cap: int | None = None
    path: str = ""
    parent: "Context | None" = None
    thinking_budget: int | None = None
    """The tokens after which each reply's thought is closed, with the words `closing`."""
    closing: str = ""

    def __post_init__(self) -> None:
        self.transcript: list[Message] = []
        self.usage = Usage()
        self.lost = Usage()
        """What tries that gave no reply may have cost. It is the server's doing, so not `usage`."""
        self.queries = self.failed_queries = 0
        self._closers: list[Callable[[], None]] = []
        self._as_written: dict[Hashable, Reply] = {}
        """Replies by the turn that methods got, if that was marked or may lose its `opaque`."""
        self._counts: Counter[tuple[str, str | None]] = Counter()
        """By timeline: how many children of each name, and how many calls (None)."""
        self._record = self._born_in = Timeline()
        self._branch = self.path
        self._speaker: str | None = None
        self._role: str = self.parent._role if self.parent else ""
        self._method: Options | None = None
        self._halted: FatalError | None = None
        self._numbering: Numbering = self.parent._numbering if self.parent else Numbering(self.seed)
        self._idle: set[Session] = self.parent._idle if self.parent else set()
        """The attempt's sessions that hold a worker and are running nothing."""

    def child(self, name: str, model: ModelSpec | None = None) -> "Context":
        """An agent: a line of work with its own transcript and seed, whatever its name.

        Its cost counts here too, and its turns are in the attempt's messages under `name`.
        """
        timeline, number = self._count(str(name))
        first = not timeline and number == 1
        seed = derive_seed(self.seed, name, *(() if first else (timeline, number)))
        child = self._line(name, f"{timeline}{quote(str(name), safe=' ')}#{number}", seed, model)
        child._record, child._born_in = self._record, self._timeline
        child._branch, child._speaker = self._branch, str(name)
        return child

    def aside(self, name: str, model: ModelSpec | None = None) -> "Context":
        """A line of work whose turns stay out of the messages, such as one sample of a vote.

        Two asides of one context must differ in name.
        """
        step = f"{self._timeline_name()}{name}"
        return self._line(name, step, derive_seed(self.seed, step), model)

    async def together(self, jobs: Iterable[Awaitable[_T]]) -> list[_T]:
        """The results of `jobs`, in order. They run at once or, under a token cap, in turn.

        Their calls and turns are kept job by job, so neither depends on which is quickest.
        """
        waiting = list(jobs)
        try:
            return await side_by_side(self, waiting, self._timeline.fork(len(waiting)))
        finally:
            for job in waiting:
                if isinstance(job, Coroutine):
                    job.close()

    @property
    def tokens_left(self) -> int | None:
        """What the tightest token cap still allows, or None if there is no cap."""
        left = [c.token_cap - c.usage.tokens for c in self._lineage() if c.token_cap is not None]
        return min(left, default=None)

    def say(self, message: Message) -> None:
        """Add a turn to the transcript."""
        self.transcript.append(message)
        self._show(message)

    async def review(self, text: str) -> str:
        """A proxy message, after the person watching, if any, has had their say."""
        return await self.watcher.review(text) if self.watcher else text

    async def reply(self, *, tools: Sequence[ToolSchema] = ()) -> Reply:
        """The model's next turn in the transcript, which is added to it."""
        (reply,) = await self.ask(self.transcript, tools=tools)
        self.say(reply.message())
        return reply

    async def ask(
        self,
        messages: Sequence[Message],
        *,
        n: int = 1,
        stop: Sequence[str] = (),
        tools: Sequence[ToolSchema] = (),
        temperature: float | None = None,
        max_tokens: int | None = None,
        continues: bool = False,
    ) -> list[Reply]:
        """`n` replies to `messages`, in one request where the server can. Costs are counted.

        With `continues`, the last message is the assistant's own, and each reply goes on from it.
        A turn with `reasoning` and no `content` is still in its thought.
        """
        turns, budget = [*map(self._restored, messages)], self.thinking_budget
        if continues and budget and _is_thought(messages[-1]):
            turns[-1] = messages[-1]
        elif continues:
            budget = None
        request = Request(
            tuple(turns),
            stop=(*stop, *(mark for mark in self.model.stop if mark not in stop)),
            continues=continues,
            in_thought=continues and _is_thought(turns[-1]),
            tools=tuple(tools),
            temperature=self.model.temperature if temperature is None else temperature,
            max_tokens=max_tokens or self.model.max_tokens,
            # What a method chooses for one call may be just what it differs in.
            uncompared=self.runtime.uncompared
            - (set() if temperature is None else {"temperature"}),
        )
        replies: list[Reply] = []
        if self.model.keeps_thinking_budget:
            request = replace(request, thinking_budget=budget)
            budget = None
        elif budget and n > 1:  # Each thought is paused and closed by itself.
            singles = await side_by_side(self, (self._call(request, budget) for _ in range(n)))
            replies = [reply for (reply,) in singles]
        while len(replies) < n:
            replies += await self._call(replace(request, n=n - len(replies)), budget)
        if self._speaker is not None:
            sent = tuple(map(self._turn, messages))
            got = tuple(self._turn(reply.message()) for reply in replies[:n])
            self._timeline.entries.append(Exchange(sent, got))
        return replies[:n]

    def session(self, limits: Limits | None = None) -> "RecordedSession":
        """A fresh Python session in the sandbox. It is closed when the attempt ends."""
        return RecordedSession(self.runtime.sandbox.session(self.seed, limits or Limits()), self)

    async def recorded(
        self, asked: object, kind: type[_T], produce: Callable[[], Awaitable[_T]]
    ) -> _T:
        """The result of `produce`, or on resume the stored one. `asked` is its input, as JSON."""
        slot = Slot(self._position(), digest(asked), "tool")
        await asyncio.sleep(0)  # Stored or not, so that draws are numbered alike on a resume.
        if (stored := await self.journal.recall(slot)) is not None:
            return decode(kind, stored)
        self.runtime.tools_running += 1
        try:
            result = await produce()
        finally:
            self.runtime.tools_running -= 1
        await self.journal.keep(Call(slot, adapter(kind).dump_json(result).decode()))
        return result

    def count_query(self, ok: bool) -> None:
        """Count a tool query that the model wrote."""
        for context in self._lineage():
            context.queries += 1
            context.failed_queries += not ok

    def on_close(self, closer: Callable[[], None]) -> None:
        """Have `closer` called when this line of work, or one above it, ends."""
        for context in self._lineage():
            context._closers.append(closer)

    def close(self) -> None:
        """Free the sessions opened here and in children."""
        while self._closers:
            self._closers.pop()()

    def _read(self, completion: Completion, request: Request) -> list[Reply]:
        replies = read_replies(completion, request, self.model)
        for reply, written in zip(replies, completion.replies, strict=True):
            if reply is not written or reply.opaque:
                turn = reply.message()
                self._as_written[_turn_key(turn)] = written
                self._as_written[_turn_key(replace(turn, reasoning=None))] = written
        return replies

    def _restored(self, message: Message) -> Message:
        """AutoGen keeps only a reply's text, so that is enough to find it by."""
        if message.role == "assistant" and (written := self._as_written.get(_turn_key(message))):
            opaque = message.opaque or written.opaque
            return replace(
                message, content=written.text, reasoning=written.reasoning, opaque=opaque
            )
        return message

    async def _call(self, request: Request, budget: int | None) -> list[Reply]:
        position, capped = self._position(), self._capped(request)
        asked = Asked(self.model, request)
        slot = Slot(position, asked.digest(derive_seed(self.seed, position)), "model", self._role)
        # Before anything is awaited, so that draws are numbered in the order of asking.
        name, number, seed = self._numbering.take(
            asked if capped is request else Asked(self.model, capped)
        )
        draw = Draw(name, number, self.model.location, self._role)
        # A stored reply may run past a budget, so only the pool's parts are looked at then.
        stored = None if budget else await self.journal.recall(slot)
        if stored is None:
            completion, usage = await self._draw(slot, draw, replace(capped, seed=seed), budget)
        else:
            completion = decode(Completion, stored)
            usage = self.model.usage_of(completion)
        for context in self._lineage():
            context.usage += usage
        # The store commits in that turn, and a long replay lets other attempts and Ctrl-C in.
        await asyncio.sleep(0)
        return self._read(completion, request)

    async def _draw(
        self, slot: Slot, draw: Draw, request: Request, budget: int | None
    ) -> tuple[Completion, Usage]:
        def lose(usage: Usage) -> None:
            for context in self._lineage():
                context.lost += usage

        while self.model.batch and self._idle:  # The wait may be a day.
            self._idle.pop().close()
        watcher, listener = self.watcher, None
        if watcher and isinstance(watcher, LiveWatcher):
            listener = watcher.listener(self.path)
        drawing = Drawing(self.runtime, self.model, self.journal, slot, draw, lose, listener)
        thought = Thought(drawing, request, budget, self.closing)
        try:
            return await thought.complete(), thought.usage
        except FatalError as error:
            for context in self._lineage():
                context._halted = error
            raise

    def _capped(self, request: Request) -> Request:
        left = self.tokens_left
        if left is None:
            return request
        if left <= 0:
            raise TokenCapError("The attempt has used its token cap.")
        share = max(1, left // request.n)
        # With no limit of its own, a generous cap could exceed what the server accepts.
        if share < (request.max_tokens or _SAFE_MAX_TOKENS):
            return replace(request, max_tokens=share)
        return request

    def _position(self) -> str:
        timeline, number = self._count(None)
        return f"{self.path}{timeline}{number}"

    def _line(self, name: str, step: str, seed: int, model: ModelSpec | None) -> "Context":
        path, spec = f"{self.path}{step}/", model or self.model
        line = replace(self, model=spec, seed=seed, token_cap=None, path=path, parent=self)
        line._role = self._role_of(str(name), model)
        if spec is not self.model:  # Like its other sampling options, it is for the method's model.
            line.thinking_budget = None
        return line

    def _role_of(self, name: str, model: ModelSpec | None) -> str:
        """The option that a child's model came from, which is what its cost is reported under."""
        methods = [context._method for context in self._lineage() if context._method]
        if model is None or model is self.model:
            return name if any(name in m.options_for(ModelSpec) for m in methods) else self._role
        options = [pair for method in methods for pair in method.named_parts(ModelSpec)]
        given = [option for option, spec in options if spec is model]
        return name if name in given or not given else given[0]

    @property
    def _timeline(self) -> Timeline:
        """The part of this line's record that the running code writes to."""
        running = running_timeline()
        return running if running and running.top is self._record else self._record

    def _timeline_name(self) -> str:
        timeline = self._timeline
        return "" if timeline is self._born_in else f"{timeline.name}:"

    def _count(self, child: str | None) -> tuple[str, int]:
        timeline = self._timeline_name()
        self._counts[timeline, child] += 1
        return timeline, self._counts[timeline, child]

    def _turn(self, message: Message) -> Turn:
        return Turn(self.path, self._speaker, message)

    def _show(self, message: Message) -> None:
        turn = self._turn(message)
        self._timeline.entries.append(turn)
        if self.watcher:
            self.watcher.see(turn.labelled(), self._branch)

    def _lineage(self) -> Iterator["Context"]:
        context: Context | None = self
        while context:
            yield context
            context = context.parent


def _turn_key(message: Message) -> Hashable:
    return message.content, message.reasoning, tuple(call.id for call in message.tool_calls)


def _is_thought(turn: Message) -> bool:
    return bool(turn.reasoning) and not turn.content


class RecordedSession:
    """Runs blocks of Python on shared state. On resume, stored blocks are not run again."""

    def __init__(self, session: Session, context: "Context") -> None:
        self._session = session
        self._context = context
        context.on_close(session.close)

    async def run(self, code: str) -> Execution:
        """Run a block on the state that the earlier successful ones left."""
        ran = False

        async def execute() -> Execution:
            nonlocal ran
            ran = True
            self._context._idle.discard(self._session)
            execution = await self._session.run(code)
            self._context._idle.add(self._session)
            return execution

        execution = await self._context.recorded(["python", code], Execution, execute)
        if not ran:
            self._session.remember(code, execution.ok)
        self._context.count_query(execution.ok)
        return execution

    def branch(self, context: "Context") -> "RecordedSession":
        """An independent copy of the state, whose results are recorded under `context`."""
        return RecordedSession(self._session.branch(), context)

    def close(self) -> None:
        """Free the worker now. The state is rebuilt if the session is used again."""
        self._session.close()


def as_it_came(context: Context, turn: Message) -> Message:
    """A past reply with its marks and a provider's state, which is how it goes back."""
    return context._restored(turn)


def place_for(name: str, context: Context) -> Context:
    """`context` if no method has worked in it yet, or else a new child, by default of `name`."""
    if context._method is None and not context.usage.calls:
        return context
    return context.child(context._speaker or name)


def begin(method: Options, context: Context) -> None:
    """Note that `method` runs in `context`, so that its models' options name their roles."""
    context._method = method
    if not context._record.entries:
        # A dialogue's earlier turns come first, and have been shown.
        context._record.entries += map(context._turn, context.transcript)


def raise_if_halted(context: Context) -> None:
    """Raise again a stop of the run that a method caught, as what it did next is no result."""
    if context._halted:
        raise context._halted


def messages_of(context: Context, returned: Sequence[Message] = ()) -> tuple[Message, ...]:
    """The turns of a method that has ended. `returned` are those that it gave itself."""
    own = tuple(returned or context.transcript)
    turns = context._record.messages(context.path)
    has_children = any(name is not None for _, name in context._counts)
    if context._speaker is None and not (has_children and turns):
        return own
    shown = {(turn.role, turn.content) for turn in turns}
    for message in own:
        if (message.role, message.content) not in shown:
            context._show(message)
    return tuple(context._record.messages(context.path))


def is_capped(context: Context) -> bool:
    """Whether a token cap applies to this line of work."""
    return context.tokens_left is not None


def is_spent(context: Context) -> bool:
    """Whether a token cap has been reached."""
    left = context.tokens_left
    return left is not None and left <= 0


async def side_by_side(
    context: Context, jobs: Iterable[Awaitable[_T]], timelines: Sequence[Timeline] = ()
) -> list[_T]:
    """The results of `jobs`, a generator, run at once or, under a token cap, one at a time.

    Parts that share a cap would race for it, and a resumed attempt could then go another way.
    """
    branches = map(context._numbering.branch, jobs, timelines or repeat(None))
    if is_capped(context):
        return [await job for job in branches]
    return await together(branches)
