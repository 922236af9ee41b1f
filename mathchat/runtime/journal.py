"""Where an attempt's calls are kept, so that neither it nor another entry pays for one twice."""

from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Literal

from mathchat.models.spec import ModelSpec
from mathchat.models.types import Usage


@dataclass(frozen=True)
class Slot:
    """One call of one attempt. `digest` covers what was asked."""

    position: str
    digest: str
    kind: Literal["model", "tool", "lost", "resent"]
    """The last two have a cost and no result: a try that gave no reply, and a paused thought that
    was sent again to go on with it."""
    role: str = field(default="", compare=False)
    """The method's option that names the model which was called. Empty for the sweep's model."""


@dataclass(frozen=True)
class Draw:
    """The name of a reply among those of one sample of a problem, whichever entry asks for it."""

    request: str
    """A digest of the request and the model's settings."""
    number: int
    """An attempt that sends one request several times gets another reply for each number."""
    location: str
    role: str = ""


@dataclass(frozen=True)
class Call:
    """What came back for a slot, as JSON."""

    slot: Slot
    result: str
    called: str | None = None
    """The label of the model."""
    usage: Usage = field(default_factory=Usage)
    notes: tuple[str, ...] = ()
    served: str | None = None
    """The model that the server named."""
    draw: Draw | None = None
    """Set if this attempt paid for the reply, and not if it had it from the pool."""

    @property
    def paid(self) -> bool:
        """Whether it cost the run anything."""
        return self.draw is not None


class Journal:
    """One attempt's view of what is stored. This base keeps nothing and permits everything."""

    async def recall(self, slot: Slot) -> str | None:
        """The result that this attempt got for this slot in an earlier run."""
        return None

    def claim(self, draw: Draw) -> AbstractAsyncContextManager[str | None]:
        """Gives the pool's reply, or else None, and then others who want it wait for the exit."""
        return nullcontext()

    def permit(self, model: ModelSpec) -> AbstractAsyncContextManager[None]:
        """Entered around each paid call. It may wait, or raise to stop the attempt."""
        return nullcontext()

    async def keep(self, call: Call) -> None:
        """Keep a result, or count a cost."""
