"""A pane's conversation, as HTML in which all text stays text."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape

from mathchat.apps.status import LiveCall, encodable, why_unanswered
from mathchat.display import render_answer, render_attempt, render_message, render_problem
from mathchat.models import Message
from mathchat.runtime.attempt import Attempt
from mathchat_eval.ui.visits import Exchange, Pane

_SIDE_TURNS_SHOWN = 4
_LIVE_CHARS = 3000
WORKING = '<p class="mc-working">Working…</p>'
_PAUSED = '<p class="mc-working">Paused: the proxy\'s message below waits for you.</p>'


def notice(text: str) -> str:
    """A message about something that didn't work."""
    return f'<p class="mc-notice" role="status">{escape(text)}</p>'


def pane_html(pane: Pane) -> str:
    """Each question with its turns and its outcome, and then the cost."""
    solver = pane.dialogue.solver
    heading = f"<h3>{escape(solver.method.title)} <small>{escape(solver.model.title)}</small></h3>"
    body = "".join(_exchange(one, paused=pane.proposal is not None) for one in pane.exchanges)
    if (cost := pane.dialogue.cost).total.tokens:
        body += f'<p class="mc-cost">Cost: {cost}.</p>'
    return encodable(f'<div class="mc-pane">{heading}{body}</div>')


def _exchange(exchange: Exchange, *, paused: bool) -> str:
    attempt = exchange.attempt or Attempt("no_answer", messages=tuple(exchange.turns))
    shown = replace(attempt, messages=_credited(attempt.messages, exchange))
    question = f'<div class="mc-question">{render_problem(exchange.question)}</div>'
    if exchange.attempt:
        return question + render_attempt(shown) + _outcome(attempt, exchange.follow_up)
    so_far = question + render_attempt(shown) + _side_turns(exchange.side_turns)
    if exchange.failure:
        return so_far + notice(exchange.failure)
    if paused:
        return so_far + _PAUSED
    return so_far + _running([call for call in exchange.calls if not call.over])


def _running(calls: Sequence[LiveCall]) -> str:
    """The end of the oldest reply that is being written. Half a formula can't be typeset."""
    if not calls:
        return WORKING
    call = calls[0]
    written, is_thought = call.latest()
    kind = "mc-live mc-thought" if is_thought else "mc-live"
    tail = "…" * (len(written) > _LIVE_CHARS) + written[-_LIVE_CHARS:].strip()
    state = call.state() + f"; {len(calls)} calls at once" * (len(calls) > 1)
    text = f'<div class="{kind}">{escape(tail)}</div>' if tail else ""
    if failed := next((call for call in calls if call.failures), None):
        text = f'<p class="mc-key mc-retry">{escape(failed.last_failure)}</p>{text}'
    return f'{text}<p class="mc-working">Working… {state}.</p>'


def _credited(messages: Sequence[Message], exchange: Exchange) -> tuple[Message, ...]:
    return tuple(
        replace(message, speaker="You, in the proxy's place")
        if message.role != "assistant" and message.content in exchange.overrides
        else message
        for message in messages
    )


def _side_turns(turns: Sequence[Message]) -> str:
    replies = [index for index, turn in enumerate(turns) if turn.role == "assistant"]
    if not replies:
        return ""
    latest = "".join(map(render_message, turns[replies[0] :][-_SIDE_TURNS_SHOWN:]))
    title = f"Replies in branches so far: {len(replies)}. The latest:"
    return f'<div class="mc-side"><p class="mc-key">{title}</p>{latest}</div>'


def _outcome(attempt: Attempt, follow_up: bool) -> str:
    if attempt.answer is not None:
        answer = render_answer(attempt.answer, attempt.printed)
        return f'<p class="mc-result" role="status"><b>Answer:</b> {answer}</p>'
    why = why_unanswered(attempt, follow_up=follow_up)
    return notice(why) if why else ""
