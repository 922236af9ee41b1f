"""A person at a terminal with one method and one model: what `solve` and `chat` share."""

import asyncio
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict, dataclass, field
from functools import partial

from mathchat.apps.bridge import Bridge
from mathchat.apps.dialogue import Dialogue, Solver
from mathchat.errors import MathChatError
from mathchat.models import Message, Usage
from mathchat.models.progress import Listener
from mathchat.runtime.attempt import Attempt
from mathchat_eval.cli.interactive import choosing, keyboard
from mathchat_eval.cli.interactive.screen import Screen
from mathchat_eval.cli.terminal import console

STOPPED = "Stopped."
_HELP = """Type a problem, then any questions about it. End a line with \\ to go on in the next.
/new starts a new problem, /step turns pausing on or off, /cost shows the total, /quit leaves.
Ctrl-C stops an answer."""


@dataclass
class JsonOutput:
    """What `--json` prints: the last question's outcome, and all the turns and their cost."""

    model: str | None = None
    method: str | None = None
    last: Attempt = field(default_factory=lambda: Attempt("no_answer"))
    messages: list[Message] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)

    def to_json(self) -> str:
        """One line of ASCII, so that no control code reaches a terminal."""
        last = self.last
        outcome = {"answer": last.answer, "status": last.status, "error": last.error}
        messages = [message.shown() for message in self.messages]
        setup = {"model": self.model, "method": self.method}
        return json.dumps(outcome | setup | {"messages": messages, "usage": asdict(self.usage)})


@contextmanager
def json_output(as_json: bool) -> Iterator[JsonOutput]:
    """With `as_json`, standard output gets the JSON and nothing else, however the block ends."""
    output = JsonOutput()
    try:
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            yield output
    except BaseException as error:
        output.last = Attempt("error", error=str(error) or STOPPED)
        raise
    finally:
        if as_json:
            print(output.to_json())


@dataclass(frozen=True)
class _Relay:
    """Passes a call's news to the thread that prints, in order with the turns."""

    bridge: Bridge
    listener: Listener

    def started(self) -> None:
        self.bridge.tell(self.listener.started)

    def wrote(self, text: str, thinking: bool) -> None:
        self.bridge.tell(partial(self.listener.wrote, text, thinking))

    def retrying(self, cause: str, seconds: float) -> None:
        self.bridge.tell(partial(self.listener.retrying, cause, seconds))

    def ended(self) -> None:
        self.bridge.tell(self.listener.ended)


class TerminalSession:
    """Asks questions, and is their `LiveWatcher`. The work runs in the bridge's thread."""

    def __init__(
        self, choice: choosing.Choice, output: JsonOutput, *, chatting: bool, step: bool
    ) -> None:
        sweep = choosing.choose(choice, several=False)
        examples = choosing.example_source(sweep)
        solver = Solver(sweep.methods[0], sweep.models[0], sweep.seed, examples)
        output.model, output.method = solver.model.title, solver.method.title
        self.step = step
        self.screen = Screen(console(), show_prompts=not chatting)
        self._output = output
        self._runtime = choosing.runtime_for(sweep)
        self.dialogue = Dialogue(
            self._runtime, solver, own_language=chatting, journal=choosing.journal_for(sweep)
        )
        self._bridge = Bridge()
        self._one_at_a_time = asyncio.Lock()

    def check(self) -> None:
        """Refuse a model or a method that can't work, and else say which they are."""
        solver = self.dialogue.solver
        self._bridge.run(self._runtime.check(solver.model, solver.method))
        self.screen.say(f"{solver.method.title} with {solver.model.title}", "bold")

    def ask(self, text: str, subject: str) -> None:
        """Show the turns, the answer and the cost. A stop raises KeyboardInterrupt."""
        dialogue, screen, output = self.dialogue, self.screen, self._output
        follow_up, before = bool(dialogue.messages), len(output.messages)
        screen.begin()
        try:
            work = dialogue.ask(text, self, subject)
            output.last = self._bridge.run(
                work, lambda: screen.activity.wait(dialogue.cost.received)
            )
        except BaseException:
            screen.say("")
            screen.cost(dialogue.cost, "Cost so far")
            raise
        finally:
            output.usage = dialogue.cost.total
        output.messages[before:] = output.last.messages
        screen.outcome(output.last, dialogue.last_cost, follow_up=follow_up)

    def chat(self, problem: str | None, subject: str) -> None:
        """Take questions and commands until the person leaves."""
        self.screen.say(_HELP, "dim")
        try:
            text = problem or self._next_message()
            while text.lower().removeprefix("/") not in ("quit", "exit"):
                if text.startswith("/") and text[1:].isalpha():
                    self._obey(text.lower())
                elif text:
                    self._ask_and_go_on(text, subject)
                text = self._next_message()
        finally:
            self._obey("/cost")

    def _next_message(self) -> str:
        self.screen.say("")
        try:
            return keyboard.read_message("follow-up> " if self.dialogue.messages else "problem> ")
        except EOFError:
            self.screen.say("")
            return "/quit"

    def _obey(self, command: str) -> None:
        if command == "/new":
            self.dialogue.reset()
            self.screen.say("The conversation and its Python state are forgotten.", "dim")
        elif command == "/step":
            self.step = not self.step
            self.screen.say(f"Pausing is {'on' if self.step else 'off'}.", "dim")
        elif command == "/cost":
            self.screen.cost(self.dialogue.cost, "Total cost")
        else:
            self.screen.say(_HELP, "dim")

    def _ask_and_go_on(self, text: str, subject: str) -> None:
        """A question that fails or is stopped doesn't end the chat, which would lose the rest."""
        try:
            self.ask(text, subject)
        except KeyboardInterrupt:
            self._output.last = Attempt("no_answer", error=STOPPED)
            self.screen.say(STOPPED, "bold yellow")
        except MathChatError as error:
            self._output.last = Attempt("error", error=str(error))
            self.screen.say(f"Error: {error}", "bold red")

    def see(self, message: Message, branch: str) -> None:
        if not branch:
            self._output.messages.append(message)
        self._bridge.tell(partial(self.screen.turn, message, branch))

    def listener(self, path: str) -> Listener:
        return _Relay(self._bridge, self.screen.activity.follow(main=not path))

    async def review(self, text: str) -> str:
        if not self.step:
            return text
        async with self._one_at_a_time:
            return await self._bridge.ask(partial(keyboard.review, text, self.screen))

    def close(self) -> None:
        """Free the model and the sandbox."""
        self._bridge.close(self._runtime.close)
