"""On the driver: connecting to a cluster, and to its workers as they come and go."""

import asyncio
import logging
import pickle
import ssl
import time
import uuid
import warnings
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from distributed import Client, Future, LocalCluster, Security

from mathchat.errors import FatalError, InfrastructureError, InputError
from mathchat.sandbox import Confinement
from mathchat_eval.sweep.config import DaskOptions
from mathchat_eval.sweep.engines.dask import messages as m
from mathchat_eval.sweep.engines.dask.worker import (
    LEASE_SECONDS,
    collect,
    deliver,
    open_channel,
    run_worker,
    versions,
)

CONNECT_SECONDS = 4
_LOOPBACK = "127.0.0.1"
# Ctrl-C reaches the whole process group. The driver alone decides what it means.
_IGNORE_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"

_CLOSING_SECONDS = 10

CHECK_SECONDS = 1.0
_ANSWER_SECONDS = 20


@asynccontextmanager
async def connect(engine: DaskOptions) -> AsyncIterator[Client]:
    """A client of the engine's cluster."""
    # A lost worker is reported in one line, without Dask's tracebacks.
    logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
    async with AsyncExitStack() as stack:
        address = engine.address
        if address is None:
            address = (await stack.enter_async_context(_local_cluster(engine))).scheduler_address
        client = await _client(address, engine)
        try:
            yield client
        finally:
            with suppress(OSError):
                await asyncio.wait_for(client.close(), CONNECT_SECONDS)


def _local_cluster(engine: DaskOptions) -> LocalCluster:
    # Dask would have its address switch a dashboard on. Here it only keeps HTTP on loopback.
    warnings.filterwarnings("ignore", "Setting `dashboard` is discouraged")
    return LocalCluster(
        n_workers=engine.workers,
        threads_per_worker=1,
        processes=True,
        host=_LOOPBACK,
        dashboard_address=f"{_LOOPBACK}:0",
        worker_dashboard_address=f"{_LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        dashboard=False,
        memory_limit=0,
        preload=[_IGNORE_CTRL_C],
        silence_logs=logging.CRITICAL + 1,
        asynchronous=True,
    )


async def _client(address: str, engine: DaskOptions) -> Client:
    tls = engine.tls
    security = tls and Security(
        tls_ca_file=tls.ca_file,
        tls_client_cert=tls.cert,
        tls_client_key=tls.key,
        require_encryption=True,
    )
    try:
        client: Client = await Client(
            address,
            timeout=CONNECT_SECONDS,
            security=security,
            asynchronous=True,
            set_as_default=False,
        )
    except (OSError, ssl.SSLError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"Can't reach the Dask scheduler at {address} ({error}). Check that 'dask scheduler' "
            "is running there, and the config's engine.address and engine.tls."
        ) from None
    return client


class WorkerLostError(InfrastructureError):
    """The worker, or the way to it, is gone."""


class Link:
    """Sends orders to a worker and fetches its events, each in order."""

    def __init__(self, client: Client, address: str, name: str) -> None:
        self.address = address
        self.title = f"worker {address}" if name == address else f"worker '{name}' ({address})"
        self.confinement = Confinement("full", ())
        self._client = client
        self._name = f"mathchat-worker-{uuid.uuid4().hex}"
        self._task: Future[None] | None = None
        self._outbox: list[m.Order] = []
        self._filled = asyncio.Event()

    async def open(self, setup: m.Setup) -> None:
        """Start the task. Raises `InputError`, with the worker's name, if it is unfit."""
        reason = await self._version_fault()
        if reason is None:
            await self._call(open_channel, self._name)
            self._task = self._client.submit(
                run_worker, self._name, setup, key=self._name, workers=[self.address]
            )
            while not (events := await self.fetch()):
                pass
            if isinstance(events[0], Confinement):
                self.confinement = events[0]
                return
            reason = events[0].reason if isinstance(events[0], m.Unfit) else None
        raise InputError(f"The Dask {self.title} is refused. {reason}")

    def send(self, order: m.Order) -> None:
        """Queue an order. Those queued together travel as one shard."""
        self._outbox.append(order)
        self._filled.set()

    async def keep_sending(self) -> None:
        """Deliver orders until cancelled, or until the worker is lost."""
        while await self._filled.wait():
            self._filled.clear()
            orders, self._outbox = self._outbox, []
            await self._call(deliver, self._name, pickle.dumps(orders))

    async def fetch(self) -> list[m.Event]:
        """The worker's next events; none if it had nothing to say for a while."""
        events: list[m.Event] = pickle.loads(await self._call(collect, self._name))
        return events

    async def close(self) -> None:
        """End the task, and wait for it to clear up."""
        task, self._task = self._task, None
        if task is not None:
            with suppress(Exception):
                async with asyncio.timeout(_CLOSING_SECONDS):
                    await self._call(deliver, self._name, pickle.dumps([m.Shutdown()]))
                    await task

    async def _version_fault(self) -> str | None:
        try:
            theirs = await self._call(versions)
        except WorkerLostError as lost:
            if isinstance(lost.__cause__, OSError):
                raise
            return f"It can't run this version of MathChat ({lost}). Install the same there."
        for name, ours in versions().items():
            if theirs.get(name) != ours:
                return (
                    f"It has another version of {name}: {theirs.get(name)}, against the driver's "
                    f"{ours}. Install the same there, and start it again."
                )
        return None

    async def _call(self, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            async with asyncio.timeout(LEASE_SECONDS):
                results = await self._client.run(function, *arguments, workers=[self.address])
            return results[self.address]
        except Exception as error:
            # Whatever the worker raised arrives here as it is, so no narrower class will do.
            raise WorkerLostError(f"{type(error).__name__}: {error}") from error


class WorkerPool:
    """The links to all usable workers."""

    def __init__(self, client: Client, setup: m.Setup, patience: float) -> None:
        self.links: set[Link] = set()
        self._client, self._setup, self._patience = client, setup, patience
        self._met: dict[str, Link] = {}
        self._empty_since = time.monotonic()

    async def start(self) -> None:
        """Start the task on each worker that is there now. An unfit one refuses the run."""
        while not self.links:
            try:
                newcomers, _ = await self.changes()
            except FatalError as error:
                raise InputError(str(error)) from None
            failures = await asyncio.gather(*map(self.admit, newcomers), return_exceptions=True)
            if refused := [str(failure) for failure in failures if failure]:
                raise InputError("\n".join(refused))
            if not self.links:
                await asyncio.sleep(CHECK_SECONDS)

    async def admit(self, link: Link) -> None:
        """Start the task on a worker. One that vanishes meanwhile is passed over."""
        try:
            await link.open(self._setup)
        except WorkerLostError:
            return
        self.links.add(link)

    async def changes(self) -> tuple[list[Link], list[Link]]:
        """The workers that are new, and those of the pool that the scheduler has lost."""
        present = await self._workers()
        self._met = {address: link for address, link in self._met.items() if address in present}
        new = [Link(self._client, at, name) for at, name in present.items() if at not in self._met]
        self._met |= {link.address: link for link in new}
        if self.links or new:
            self._empty_since = time.monotonic()
        elif time.monotonic() - self._empty_since > self._patience:
            raise FatalError(
                f"The Dask cluster has had no usable worker for {self._patience:g} s. "
                "Start one with 'dask worker', or raise engine.worker_wait."
            )
        return new, [link for link in self.links if link.address not in present]

    def forget(self, link: Link) -> None:
        """Drop a lost link. If its worker is still there, it gets a new task."""
        self.links.discard(link)
        if self._met.get(link.address) is link:
            del self._met[link.address]

    async def close(self) -> None:
        """End every worker's task."""
        await asyncio.gather(*(link.close() for link in self._met.values()))

    async def _workers(self) -> dict[str, str]:
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                info = await self._client.scheduler.identity(n_workers=-1)  # type: ignore[union-attr]
        except (OSError, AttributeError, RuntimeError):
            self._met = {}
            raise FatalError("The Dask scheduler has stopped answering. Start it again.") from None
        return {address: str(worker["name"]) for address, worker in info["workers"].items()}
