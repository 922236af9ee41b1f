"""In words for a person: what a call is doing, how an attempt ended, and what it cost."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from mathchat.answers import split_thinking
from mathchat.models import Usage
from mathchat.plurals import counted, dollars
from mathchat.runtime.attempt import Attempt, Status

_QUIET_SECONDS = 3
_ERROR_NUMBER = re.compile(r"\[Errno -?\d+\] ")
_ENDINGS: dict[Status, str] = {
    "no_answer": "No answer: the model gave no final answer.",
    "max_turns": "No answer: the model used all its turns.",
    "truncated": "No answer: the reply was cut off at the token limit.",
    "context_limit": "No answer: the conversation no longer fits the model's context.",
    "code_error": "No answer: the model's code failed.",
    "refused": "No answer: the provider refused this problem.",
}
_ALL_IN_REASONING = (
    "No answer: the reply is empty, and everything is in its reasoning field. The server's "
    "reasoning parser is probably set wrongly for this model."
)


class LiveCall:
    """A `Listener` that keeps what there is to show, and calls `changed` when that changes."""

    def __init__(self, changed: Callable[[], object] = lambda: None) -> None:
        self.thinking = self.text = ""
        self._earlier = ("", "")
        self.failures = 0
        self.last_failure = ""
        self.over = False
        self._changed = changed
        self._last_news = time.monotonic()
        self._retry_at: float | None = None

    def started(self) -> None:
        if self.over:  # It goes on in a further request, as at the end of a thinking budget.
            self._earlier, self.over = (self.thinking, self.text), False
        (self.thinking, self.text), self._retry_at = self._earlier, None
        self._note_news()

    def wrote(self, text: str, thinking: bool) -> None:
        if thinking:
            self.thinking += text
        else:
            self.text += text
        self._note_news()

    def retrying(self, cause: str, seconds: float) -> None:
        self.failures += 1
        self.last_failure = (
            f"{_ERROR_NUMBER.sub('', cause)} Trying again in {max(seconds, 0.1):.1f} s."
        )
        (self.thinking, self.text), self._retry_at = self._earlier, time.monotonic() + seconds
        self._note_news()

    def ended(self) -> None:
        self.over = True
        self._changed()

    @property
    def silence(self) -> float:
        """Seconds since anything happened."""
        return time.monotonic() - self._last_news

    def latest(self) -> tuple[str, bool]:
        """The reply so far, or else its thought however it comes, and whether it is that."""
        thought, said = split_thinking(self.text)
        return (said, False) if said.strip() else (self.thinking + thought, True)

    def state(self) -> str:
        """What the call is doing, with no full stop."""
        if self._retry_at is not None:
            left = max(0, self._retry_at - time.monotonic())
            return f"Waiting to try again, {left:.0f} s to go"
        which = f" (try {self.failures + 1})" if self.failures else ""
        if not (self.text or self.thinking):
            return f"Waiting for the model{which}, {self.silence:.0f} s so far"
        if self.silence >= _QUIET_SECONDS:
            return f"Waiting for more of the reply{which}, {self.silence:.0f} s so far"
        return f"The model is {'thinking' if self.latest()[1] else 'writing'}{which}"

    def _note_news(self) -> None:
        self._last_news = time.monotonic()
        self._changed()


def why_unanswered(attempt: Attempt, *, follow_up: bool) -> str:
    """Why there is no answer. Empty if there is one, or if a follow-up just needed none."""
    if attempt.answer is not None or (follow_up and attempt.status == "no_answer"):
        return ""
    if attempt.status == "refused" and attempt.error:
        return f"{_ENDINGS['refused']} {attempt.error}"
    last = attempt.messages[-1] if attempt.messages else None
    if attempt.status == "no_answer" and last and last.reasoning and not last.content.strip():
        return _ALL_IN_REASONING
    return _ENDINGS.get(attempt.status) or attempt.error or _ENDINGS["no_answer"]


@dataclass(frozen=True)
class Cost:
    """What replies cost, and a guess at what is billed for requests that gave none."""

    received: Usage = field(default_factory=Usage)
    lost: Usage = field(default_factory=Usage)

    @property
    def total(self) -> Usage:
        """Both together."""
        return self.received + self.lost

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.received + other.received, self.lost + other.lost)

    def __str__(self) -> str:
        received, lost = self.received, self.lost
        text = f"{counted(received.calls, 'call')}, {amount_of(received)}"
        if not lost.lost_calls:
            return text
        return (
            f"{text if received.calls else 'no reply was received'}. "
            f"{counted(lost.lost_calls, 'request')} ended with no whole reply, and may still be "
            f"billed: at a guess, {amount_of(lost)}"
        )


def amount_of(usage: Usage) -> str:
    """Tokens and, for a model with a price, dollars."""
    tokens = f"{usage.prompt_tokens:,} prompt + {usage.completion_tokens:,} completion tokens"
    price = f", {dollars(usage.usd)}" if usage.usd else ""
    return f"{'about ' * bool(usage.estimated_calls)}{tokens}{price}"


def encodable(text: str) -> str:
    """Without lone surrogates, as undecodable bytes arrive, which no request or page can hold."""
    return text.encode(errors="replace").decode()
