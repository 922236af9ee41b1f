"""The Python API for one problem: async, and wrapped for scripts and notebooks."""

import asyncio
import inspect
import weakref
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any, Self, TypedDict, Unpack

from mathchat.apps.bridge import Bridge
from mathchat.apps.dialogue import Dialogue, Solver
from mathchat.apps.model_choice import model_entries
from mathchat.config import Options, validate
from mathchat.errors import InputError, suggest
from mathchat.methods import AnyMethod, Method
from mathchat.methods.few_shot import WorkedExamples
from mathchat.models import AnyModel, Message, ModelSpec, Usage
from mathchat.runtime.attempt import Attempt, Example, Question
from mathchat.runtime.resources import Runtime

OnMessage = Callable[[Message], object]
AsyncReview = Callable[[str], Awaitable[str | None] | str | None]
Review = Callable[[str], str | None]
_CLOSED = "This chat is closed. Start a new one."


class Settings(TypedDict, total=False):
    """The keywords that choose a method and a model. Mappings are as in a sweep's config."""

    method: str | Mapping[str, Any] | Method
    model: str | Mapping[str, Any] | ModelSpec | None
    base_url: str | None
    api_key_env: str | None
    seed: int
    examples: Sequence[Example]


class _Choice(Options):
    method: AnyMethod
    model: AnyModel
    seed: int


class AsyncChat:
    """A problem and follow-up questions. Use it with `async with`, or call `close`."""

    def __init__(self, *, own_language: bool = True, **settings: Unpack[Settings]) -> None:
        for key in settings.keys() - Settings.__optional_keys__:
            raise TypeError(f"Unknown keyword '{key}'. {suggest(key, Settings.__optional_keys__)}")
        self._settings = settings
        self._own_language = own_language
        self._runtime = Runtime()
        self._dialogue: Dialogue | None = None
        self._closed = False

    @property
    def messages(self) -> tuple[Message, ...]:
        """The conversation so far."""
        return self._dialogue.messages if self._dialogue else ()

    @property
    def usage(self) -> Usage:
        """What all the questions have cost."""
        return self._dialogue.cost.total if self._dialogue else Usage()

    async def ask(
        self,
        question: str,
        *,
        subject: str = "",
        on_message: OnMessage | None = None,
        review: AsyncReview | None = None,
    ) -> Attempt:
        """Solve the first question by the method, and answer later ones in its conversation.

        `on_message` gets each turn. `review` gets each proxy message before it is sent, and
        returns the text to send in its place, or None to leave it. Raise from either to stop.
        """
        if self._closed:
            raise InputError(_CLOSED)
        if self._dialogue is None:
            solver = await _solver(self._settings)
            self._dialogue = Dialogue(self._runtime, solver, own_language=self._own_language)
        return await self._dialogue.ask(question, _Callbacks(on_message, review), subject)

    def reset(self) -> None:
        """Forget the conversation and its Python state. The model stays loaded."""
        if self._dialogue:
            self._dialogue.reset()

    async def close(self) -> None:
        """Free the model and the sandbox."""
        self._closed = True
        await self._runtime.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


async def asolve(
    problem: str,
    *,
    subject: str = "",
    on_message: OnMessage | None = None,
    review: AsyncReview | None = None,
    **settings: Unpack[Settings],
) -> Attempt:
    """Solve one problem, sending just what a sweep would. See `AsyncChat.ask`."""
    async with AsyncChat(own_language=False, **settings) as chat:
        return await chat.ask(problem, subject=subject, on_message=on_message, review=review)


class _Callbacks:
    """Two optional functions as a `Watcher`."""

    def __init__(self, on_message: OnMessage | None, review: AsyncReview | None) -> None:
        self._on_message = on_message
        self._review = review
        self._one_at_a_time = asyncio.Lock()

    def see(self, message: Message, branch: str) -> None:
        if self._on_message and not branch:
            self._on_message(message)

    async def review(self, text: str) -> str:
        if self._review is None:
            return text
        async with self._one_at_a_time:
            given = self._review(text)
            chosen = await given if inspect.isawaitable(given) else given
        return text if chosen is None else chosen


async def _solver(settings: Settings) -> Solver:
    method = settings.get("method", "mathchat")
    data = {
        "method": dict(method) if isinstance(method, Mapping) else method,
        "model": await _model(settings),
        "seed": settings.get("seed", 41),
    }
    choice = validate(_Choice, data)
    examples = settings.get("examples", ())

    def first_examples(part: WorkedExamples, _: Question) -> Sequence[Example]:
        if len(examples) < part.k:
            raise InputError(
                f"'{part.title}' shows {part.k} worked examples, but has {len(examples)}. "
                "Pass examples=[mathchat.Example(problem, solution), ...]."
            )
        return examples[: part.k]

    return Solver(choice.method, choice.model, choice.seed, first_examples)


async def _model(settings: Settings) -> object:
    model = settings.get("model")
    server = {key: value for key in ("base_url", "api_key_env") if (value := settings.get(key))}
    if model is None or isinstance(model, str):
        return (await model_entries(model, server))[0]
    if isinstance(model, Mapping):
        return {**model, **server}
    if server:
        raise InputError("A finished model has its own server. Leave out base_url and api_key_env.")
    return model


class Chat:
    """A problem and follow-up questions. Use it with `with`, or call `close`."""

    def __init__(self, *, own_language: bool = True, **settings: Unpack[Settings]) -> None:
        self._chat = AsyncChat(own_language=own_language, **settings)
        self._bridge = Bridge()
        self._closer = weakref.finalize(self, self._bridge.close, self._chat.close)

    @property
    def messages(self) -> tuple[Message, ...]:
        """The conversation so far."""
        return self._chat.messages

    @property
    def usage(self) -> Usage:
        """What all the questions have cost."""
        return self._chat.usage

    def ask(
        self,
        question: str,
        *,
        subject: str = "",
        on_message: OnMessage | None = None,
        review: Review | None = None,
    ) -> Attempt:
        """As `AsyncChat.ask`. Both functions are called in the thread that calls this."""
        if not self._closer.alive:
            raise InputError(_CLOSED)
        bridge = self._bridge
        return bridge.run(
            self._chat.ask(
                question,
                subject=subject,
                on_message=on_message and (lambda turn: bridge.tell(partial(on_message, turn))),
                review=review and (lambda text: bridge.ask(partial(review, text))),
            )
        )

    def reset(self) -> None:
        """Forget the conversation and its Python state. The model stays loaded."""
        self._chat.reset()

    def close(self) -> None:
        """Free the model and the sandbox."""
        self._closer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def solve(
    problem: str,
    *,
    subject: str = "",
    on_message: OnMessage | None = None,
    review: Review | None = None,
    **settings: Unpack[Settings],
) -> Attempt:
    """Solve one problem, sending just what a sweep would. See `Chat.ask`."""
    with Chat(own_language=False, **settings) as chat:
        return chat.ask(problem, subject=subject, on_message=on_message, review=review)
