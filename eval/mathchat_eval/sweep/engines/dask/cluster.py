"""Connecting to a scheduler, or starting a cluster on loopback."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from distributed import Client, LocalCluster, Security

from mathchat.errors import InputError
from mathchat_eval.sweep.engines.dask.engine import DaskEngine

CONNECT_SECONDS = 4
_LOOPBACK = "127.0.0.1"
# Ctrl-C reaches the whole process group. The driver alone decides what it means.
_IGNORE_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"


@asynccontextmanager
async def connect(engine: DaskEngine) -> AsyncIterator[Client]:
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


def _local_cluster(engine: DaskEngine) -> LocalCluster:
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


async def _client(address: str, engine: DaskEngine) -> Client:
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
