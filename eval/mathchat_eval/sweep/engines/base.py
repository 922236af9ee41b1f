"""What an engine is: the place where a plan's attempts run."""

from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from mathchat.config import Options
from mathchat.sandbox import Confinement
from mathchat_eval.sweep.jobs import Job
from mathchat_eval.sweep.ledger import Ledger

if TYPE_CHECKING:
    from mathchat_eval.sweep.plan import Plan


class Workforce(Protocol):
    """An engine that is ready, with keys, tools and confinement checked."""

    @property
    def confinement(self) -> Confinement:
        """The weakest confinement that any attempt will run under."""

    async def work(self, jobs: Iterator[Job], ledger: Ledger) -> None:
        """Run jobs until there are no more or the ledger is stopping. It may be cancelled."""


class Engine(Options):
    """The `engine` section of a config."""

    kind: str

    def start(self, plan: "Plan", folder: Path) -> AbstractAsyncContextManager[Workforce]:
        """Get ready to run `plan`, or raise `InputError`. No model is called yet."""
        raise NotImplementedError
