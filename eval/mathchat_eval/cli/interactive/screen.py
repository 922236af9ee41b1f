"""Shows a conversation in the terminal as it goes: each turn, and each wait and retry.

A terminal gets a window on the reply's last lines, which the finished turn replaces. A pipe or a
file can't be redrawn, so there the main conversation's text is printed once, as it comes.
"""

import re
import time

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.syntax import Syntax
from rich.text import Text

from mathchat.apps.status import Cost, LiveCall, amount_of, encodable, why_unanswered
from mathchat.models import Message, Usage
from mathchat.runtime.attempt import Attempt
from mathchat.untrusted import printable
from mathchat_eval.cli.terminal import console

_FIRST_NOTICE_SECONDS = 3
_NOTICE_SECONDS = 30
_PYTHON = re.compile(r"^(```(?:python3?|py) *\n)(.*?)(?=^```|\Z)", re.DOTALL | re.MULTILINE)
_TITLES = {"assistant": "Model", "user": "Proxy", "tool": "Tool", "system": "System"}
_COLOURS = {"assistant": "cyan", "user": "magenta", "tool": "magenta", "system": "default"}


def _plain(text: str) -> str:
    """Model text without what a terminal would obey, or couldn't encode."""
    return encodable(printable(text.replace("\r\n", "\n")))


class Activity:
    """All that is shown between two turns. Only the drawing happens in another thread."""

    def __init__(self, out: Console) -> None:
        self._out = out
        self._notices = out if out.is_terminal else console(stderr=True)
        self._spinner = Spinner("dots")
        self._window: Live | None = None
        self.begin()

    def begin(self) -> None:
        """Start on a new question."""
        self.calls: list[_ShownCall] = []
        self._started, self._usage = time.monotonic(), Usage()
        self._printed: LiveCall | None = None
        self._open_line: bool | None = None
        """Whether the line that is being printed is thinking. None between lines."""

    def follow(self, main: bool) -> LiveCall:
        """A listener for one call."""
        return _ShownCall(self, main)

    def wait(self, usage: Usage) -> None:
        """Show that work goes on, until the next thing is printed."""
        self._usage = usage
        if self._out.is_terminal:
            self._open_window()
        elif self.calls and (call := self.calls[0]).silence >= call.next_notice:
            call.next_notice = call.silence + _NOTICE_SECONDS
            self._notices.print(f"{call.state()}.")

    def rest(self) -> None:
        """Make way for something else to be printed."""
        if self._window:
            self._window.stop()
            self._window = None
        if self._open_line is not None:
            self._out.print()
            self._open_line = None

    def has_printed(self, message: Message) -> bool:
        """Whether this turn's text was printed as it came."""
        call, self._printed = self._printed, None
        # What came may also hold the thought, or text past a stop.
        return call is not None and message.content.strip() in call.text

    def show_text(self, call: "_ShownCall", text: str, thinking: bool) -> None:
        """Show a piece of a reply, before `call` takes it in."""
        if self._out.is_terminal:
            self._open_window()
        elif call.main and call is self.calls[0]:
            if call is not self._printed or not (call.text or call.thinking):
                self.rest()
                self._out.print("\nModel:")
            elif self._open_line is not thinking:
                self.rest()
            self._printed, self._open_line = call, thinking
            self._out.out(_plain(text.replace("\r", "")), end="")

    def show_retry(self, notice: str) -> None:
        """Say that a try failed."""
        self.rest()
        self._notices.print(_plain(notice), style="yellow")

    def _open_window(self) -> None:
        if self._window is None:
            self._window = Live(
                console=self._out, get_renderable=self._draw, transient=True, refresh_per_second=10
            )
            self._window.start()

    def _draw(self) -> RenderableType:
        calls = list(self.calls)
        spent = f" ({amount_of(self._usage)})" if self._usage.tokens else ""
        line = f"Working, {time.monotonic() - self._started:.0f} s{spent}"
        if calls:
            line += f". {calls[0].state()}" + f"; {len(calls)} calls at once" * (len(calls) > 1)
        self._spinner.update(text=Text(line, style="dim"))
        return Group(*(self._last_lines(calls[0]) if calls else ()), self._spinner)

    def _last_lines(self, call: LiveCall) -> list[Text]:
        width, height = self._out.width, max(1, self._out.height - 4)
        written, is_thought = call.latest()
        written = _plain(written[-width * height :].replace("\r", ""))
        text = Text(written.strip("\n"), style="dim italic" if is_thought else "")
        return list(text.wrap(self._out, width))[-height:] if written.strip() else []


class _ShownCall(LiveCall):
    def __init__(self, activity: Activity, main: bool) -> None:
        super().__init__()
        self.main = main
        self.next_notice: float = _FIRST_NOTICE_SECONDS
        self._activity = activity

    def started(self) -> None:
        super().started()
        self.next_notice = _FIRST_NOTICE_SECONDS
        if self not in self._activity.calls:
            self._activity.calls.append(self)

    def wrote(self, text: str, thinking: bool) -> None:
        self._activity.show_text(self, text, thinking)
        super().wrote(text, thinking)

    def retrying(self, cause: str, seconds: float) -> None:
        super().retrying(cause, seconds)
        self._activity.show_retry(self.last_failure)

    def ended(self) -> None:
        super().ended()
        if self in self._activity.calls:
            self._activity.calls.remove(self)


class Screen:
    """Model text is printed as it was written, LaTeX and all, but for its control codes."""

    def __init__(self, out: Console, *, show_prompts: bool) -> None:
        self._out = out
        self._show_prompts = show_prompts
        self.activity = Activity(out)
        self._replied: set[str] = set()
        self._reviewed: dict[str, bool] = {}

    def begin(self) -> None:
        """Start on a new question."""
        self._replied, self._reviewed = set(), {}
        self.activity.begin()

    def turn(self, message: Message, branch: str) -> None:
        """Show a turn. Those of a branch, such as a vote's sample, are faint."""
        if message.role == "assistant":
            self._replied.add(branch)
            if not branch and self.activity.has_printed(message):
                self._tool_calls(message, "")
                return
        is_prompt = branch not in self._replied
        if is_prompt and (branch or not self._show_prompts):
            return
        edited = None if message.role == "assistant" else self._reviewed.pop(message.content, None)
        if edited is False:
            return
        title = "Prompt" if is_prompt and message.role == "user" else _TITLES[message.role]
        if message.speaker:
            title = f"{message.speaker.capitalize()}, {title.lower()}"
        if edited:
            title = "You, in the proxy's place"
        self._heading(f"{title} ({branch.rstrip('/')})" if branch else title, message.role)
        style = "dim" if is_prompt or branch else ""
        if message.reasoning:
            self.say(message.reasoning.strip(), "dim italic")
        if message.content.strip():
            self._out.print(_highlighted(message.content), style=style)
        self._tool_calls(message, style)

    def _tool_calls(self, message: Message, style: str) -> None:
        for call in message.tool_calls:
            self.say(f"Calls {call.name} {call.arguments}", style)

    def propose(self, text: str) -> None:
        """Show a proxy message that has not been sent yet."""
        self._heading("Proxy, not sent yet", "user")
        self.say(text)

    def decided(self, text: str, *, edited: bool) -> None:
        """Note what is to be sent, so that it is credited to the person, or not shown twice."""
        self._reviewed[text] = edited

    def outcome(self, attempt: Attempt, cost: Cost, *, follow_up: bool) -> None:
        """Show the answer, or why there is none, and the cost."""
        self.say("")
        if attempt.candidates:
            answers = (candidate.answer or "none" for candidate in attempt.candidates)
            self.say(f"Candidates: {' | '.join(answers)}", "dim")
        if attempt.answer is not None:
            self.say(f"Answer: {attempt.answer}", "bold green")
        elif why := why_unanswered(attempt, follow_up=follow_up):
            self.say(why, "bold yellow")
        self.cost(cost)

    def cost(self, cost: Cost, title: str = "Cost") -> None:
        """Show what was spent."""
        self.say(f"{title}: {cost}", "dim")

    def say(self, text: str, style: str = "") -> None:
        """Print a line."""
        self.activity.rest()
        self._out.print(_plain(text), style=style)

    def _heading(self, title: str, role: str) -> None:
        self.say(f"\n{title}:", f"bold {_COLOURS[role]}")


def _highlighted(content: str) -> Text:
    text = Text(_plain(content).strip("\n").expandtabs(4))
    for block in _PYTHON.finditer(text.plain):
        code = Syntax("", "python", theme="ansi_dark").highlight(block[2])
        for start, end, style in code.spans:
            text.stylize(style, block.end(1) + start, min(block.end(1) + end, block.end()))
    return text
