"""How a caller follows an evolution."""

from contextlib import AbstractContextManager, nullcontext

from mathchat.sandbox import Confinement
from mathchat_eval.evolve.results import Evolution, Round
from mathchat_eval.sweep.ledger import Ledger


class Observer:
    """Is told what happens, and does nothing. Override what you want to show."""

    def begin(self, evolution: Evolution) -> None:
        """The problems are loaded."""

    def stage(self, name: str, stored: bool) -> None:
        """A stage begins, or is found finished."""

    def display(self, ledger: Ledger, confinement: Confinement) -> AbstractContextManager[object]:
        """Entered while a sweep's attempts run."""
        return nullcontext()

    def gathered(self, this: Round) -> None:
        """A round's training data is written."""

    def update(self, done: int, total: int, loss: float) -> None:
        """A model's weights were updated."""
