"""The turns of all the agents of an attempt, in an order that timing can't change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from mathchat.models.types import Message


@dataclass(frozen=True)
class Turn:
    """A message, and the line of work that it belongs to."""

    path: str
    speaker: str | None
    message: Message

    def labelled(self) -> Message:
        """The message under its agent's name, unless it names a speaker itself."""
        if self.speaker is None or self.message.speaker:
            return self.message
        return replace(self.message, speaker=self.speaker)


@dataclass(frozen=True)
class Exchange:
    """A call that an agent made outside its transcript."""

    request: tuple[Turn, ...]
    replies: tuple[Turn, ...]


@dataclass(eq=False)
class Timeline:
    """What happens in order: a whole attempt, or one of the jobs that run together in it."""

    top: "Timeline | None" = None
    name: str = ""
    entries: list["Turn | Exchange | Timeline"] = field(default_factory=list)
    forks: int = 0

    def fork(self, jobs: int) -> list["Timeline"]:
        """A timeline for each job of one `together`."""
        self.forks += 1
        name = f"{self.name}@{self.forks}"
        timelines = [Timeline(self.top or self, f"{name}.{number}") for number in range(jobs)]
        self.entries += timelines
        return timelines

    def messages(self, path: str) -> list[Message]:
        """The turns of the line of work at `path` and of its children."""
        entries = list(self._flat())
        said = [entry for entry in entries if isinstance(entry, Turn)]
        # A method may put a reply in a transcript itself, and then shows what it wants shown.
        quoted: set[tuple[str | None, str]] = {(turn.path, turn.message.content) for turn in said}
        quoted |= {(None, turn.message.content) for turn in said if turn.message.speaker}
        turns: list[Turn] = []
        for entry in entries:
            if isinstance(entry, Turn):
                turns.append(entry)
            elif not any(
                {(reply.path, reply.message.content), (None, reply.message.content)} & quoted
                for reply in entry.replies
            ):
                turns += [*_new_in(entry.request, turns), *entry.replies]
        return [turn.labelled() for turn in turns if turn.path.startswith(path)]

    def _flat(self) -> Iterator[Turn | Exchange]:
        for entry in self.entries:
            if isinstance(entry, Timeline):
                yield from entry._flat()
            else:
                yield entry


def _new_in(request: Sequence[Turn], shown: Sequence[Turn]) -> list[Turn]:
    """A request without its agent's earlier turns, which each request repeats."""
    known = {(turn.path, turn.message.role, turn.message.content) for turn in shown}
    return [t for t in request if (t.path, t.message.role, t.message.content) not in known]
