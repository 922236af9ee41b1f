"""The `engine: {kind: dask}` section of a config."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, field_validator, model_validator

from mathchat.config import Options
from mathchat.config.places import path_from
from mathchat.errors import InputError
from mathchat.extras import require
from mathchat_eval.sweep.engines.base import Engine, Workforce

if TYPE_CHECKING:
    from mathchat_eval.sweep.plan import Plan


class Tls(Options):
    """The files with which the driver proves itself to the scheduler."""

    ca_file: str
    cert: str
    key: str

    @field_validator("*", mode="before")
    @classmethod
    def _anchor(cls, value: Any) -> Any:
        return str(path_from(value)) if isinstance(value, str) else value


class DaskEngine(Engine):
    """Run on the cluster at `address`, or on `workers` processes started for this run."""

    kind: str = "dask"
    address: str | None = None
    workers: int | None = Field(default=None, gt=0, le=256)
    tls: Tls | None = None
    worker_wait: float = Field(default=60, gt=0)
    """Seconds to wait while the cluster has no usable worker."""

    @model_validator(mode="after")
    def _one_cluster(self) -> Self:
        if (self.address is None) == (self.workers is None):
            raise ValueError("give 'address' for a running cluster, or 'workers' to start one.")
        return self

    @asynccontextmanager
    async def start(self, plan: "Plan", folder: Path) -> AsyncIterator[Workforce]:
        require("dask", "The dask engine")
        if plan.solver:
            raise InputError("The search for training data runs on the local engine only.")
        from mathchat_eval.sweep.engines.dask.cluster import connect
        from mathchat_eval.sweep.engines.dask.crew import Crew
        from mathchat_eval.sweep.engines.dask.dispatcher import Dispatcher
        from mathchat_eval.sweep.engines.dask.messages import Brief

        async with connect(self) as client:
            crew = Crew(client, Brief.of(plan, folder), self.worker_wait)
            try:
                await crew.assemble()
                yield Dispatcher(crew, plan.sweep.concurrency)
            finally:
                await crew.dismiss()
