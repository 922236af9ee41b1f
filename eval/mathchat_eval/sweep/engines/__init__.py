"""Where attempts run: in this process, or on a cluster."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Protocol

from mathchat.errors import InputError
from mathchat.extras import require
from mathchat.sandbox import Confinement
from mathchat_eval.sweep.config import DaskOptions
from mathchat_eval.sweep.engines.local import start_here
from mathchat_eval.sweep.ledger import Ledger
from mathchat_eval.sweep.plan import Plan
from mathchat_eval.sweep.scheduler import Scheduler


class Engine(Protocol):
    """Runs attempts. Its keys, tools and confinement have been checked."""

    @property
    def confinement(self) -> Confinement:
        """The weakest confinement that any attempt will run under."""

    async def work(self, scheduler: Scheduler, ledger: Ledger) -> None:
        """Run jobs until there are no more or the ledger is stopping. It may be cancelled."""


def open_engine(plan: Plan, folder: Path) -> AbstractAsyncContextManager[Engine]:
    """Get ready to run `plan`, or raise `InputError`. No model is called yet."""
    if not isinstance(plan.sweep.engine, DaskOptions):
        return start_here(plan, folder)
    if plan.sweep.uses_batches:
        raise InputError(
            "Batches are gathered in one process, and leave a cluster nothing to do. "
            "Set 'engine: local', or remove 'batch: true'."
        )
    require("dask", "The dask engine")
    if plan.guide:
        raise InputError("The search for training data runs on the local engine only.")
    from mathchat_eval.sweep.engines.dask.dispatcher import start_cluster

    return start_cluster(plan.sweep.engine, plan, folder)
