"""The Python API for scripts and notebooks."""

import weakref
from collections.abc import Callable
from functools import partial
from typing import Self, Unpack

from mathchat.apps.async_api import AsyncChat, OnMessage, Settings
from mathchat.apps.bridge import Bridge
from mathchat.attempt import Attempt
from mathchat.errors import InputError
from mathchat.models import Message, Usage

Review = Callable[[str], str | None]


class Chat:
    """A problem and follow-up questions. Use it with `with`, or call `close`."""

    def __init__(self, *, own_language: bool = True, **settings: Unpack[Settings]) -> None:
        self._chat = AsyncChat(own_language=own_language, **settings)
        self._bridge = Bridge()
        self._closer = weakref.finalize(self, _close, self._chat, self._bridge)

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
            raise InputError("This chat is closed. Start a new one.")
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


def _close(chat: AsyncChat, bridge: Bridge) -> None:
    try:
        bridge.run(chat.close())
    finally:
        bridge.close()
