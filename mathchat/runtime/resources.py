"""What the attempts of one process share: the sandbox, model connections and other resources."""

import asyncio
import sys
from collections.abc import Callable, Coroutine, Hashable, Iterable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any, Self, TypeVar, cast

from mathchat.config.options import Options
from mathchat.models.endpoint import Endpoint, open_endpoint
from mathchat.models.spec import ModelSpec
from mathchat.models.throttle import Throttle
from mathchat.sandbox import Sandbox

_T = TypeVar("_T")
_RESERVED = 64
"""Open files for the store, the event loop, imports and tools. Each call in flight takes one."""
_SANDBOX_SHARE = 0.25


class Runtime:
    """Opens each resource when it is first needed, and closes them all on leaving."""

    def __init__(self, *, concurrency: int = 32, sandbox: Sandbox | None = None) -> None:
        self.concurrency = concurrency
        self.sandbox = sandbox or Sandbox()
        self.tools_running = 0
        """While any is, an attempt may still have a call to add to a batch."""
        self.uncompared: frozenset[str] = frozenset()
        """The sampling settings in which the models and methods last checked are all alike."""
        self._opened: dict[Hashable, asyncio.Future[Any]] = {}
        self._keepers: dict[Hashable, asyncio.Task[None]] = {}
        self._throttles: dict[str, Throttle] = {}
        self._endpoints: set[str] = set()
        self._closing = asyncio.Event()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Close every resource."""
        self._closing.set()
        for key, opened in self._opened.items():
            if not opened.done():
                self._keepers[key].cancel()
        await asyncio.gather(*self._keepers.values(), return_exceptions=True)
        await self.sandbox.close()

    async def check(self, *options: Options) -> None:
        """Raise `InputError` if anything in `options` can't work. No model is called."""
        self.uncompared = _shared_sampling(options)
        for whole in options:
            for model in whole.parts(ModelSpec):
                self._endpoints.update(replica.endpoint_name for replica in model.replicas())
            for part in whole.parts(Options):
                await part.check(self)

    def calls_at_once(self) -> int:
        """The most calls to each model: `concurrency`, unless too few files may be open."""
        models = max(1, len(self._endpoints))
        return max(1, _room_for(self.concurrency * models) // models)

    async def shared(
        self, key: Hashable, open_it: Callable[[], AbstractAsyncContextManager[_T]]
    ) -> _T:
        """The one resource for `key`, opened by whoever asks first, or next after a failure."""
        if key not in self._opened:
            self._opened[key] = asyncio.get_running_loop().create_future()
            self._keepers[key] = asyncio.create_task(self._keep(key, open_it))
        return cast(_T, await asyncio.shield(self._opened[key]))

    async def endpoint(self, spec: ModelSpec) -> Endpoint:
        """The connection to a model."""

        def connect() -> AbstractAsyncContextManager[Endpoint]:
            most = min(self.calls_at_once(), spec.concurrency or self.concurrency)
            return open_endpoint(spec, most, self._throttles)

        # Requests carry these, so specs that differ only in them share a connection.
        settings = spec.model_dump_json(exclude={"label", "temperature", "max_tokens", "stop"})
        return await self.shared(("model", settings), connect)

    async def _keep(
        self, key: Hashable, open_it: Callable[[], AbstractAsyncContextManager[_T]]
    ) -> None:
        # Each resource has a task of its own, as some must be left by the task that entered them.
        opened = self._opened[key]
        try:
            async with open_it() as resource:
                opened.set_result(resource)
                await self._closing.wait()
        except Exception as error:
            if not opened.done():
                del self._opened[key]
                opened.set_exception(error)


def _shared_sampling(checked: tuple[Options, ...]) -> frozenset[str]:
    models = [whole for whole in checked if isinstance(whole, ModelSpec)]
    methods = [whole for whole in checked if not isinstance(whole, ModelSpec)]
    shared = {
        name
        for name in ("temperature", "top_p", "top_k")
        if len({getattr(model, name) for model in models}) == 1
    }
    # A method may set the temperature at any depth, for itself or for a model of its own.
    set_by_methods = {
        frozenset(vars(part).get("temperature") for part in method.parts(Options)) - {None}
        for method in methods
    }
    return frozenset(shared - ({"temperature"} if len(set_by_methods) > 1 else set()))


async def together(jobs: Iterable[Coroutine[Any, Any, _T]]) -> list[_T]:
    """Run jobs at once and return their results in order.

    If one fails, the others still finish before its error is raised, so that no call that has
    been paid for is thrown away.
    """
    results = await asyncio.gather(*jobs, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return cast(list[_T], results)


def _room_for(connections: int) -> int:
    """How many of so many connections may be open at once, with the limit raised if it can be."""
    if sys.platform == "win32":
        return connections
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = int((connections + _RESERVED) / (1 - _SANDBOX_SHARE)) + 1
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return connections
    # macOS reports no hard limit, and then refuses a soft one above its own.
    with suppress(ValueError, OSError):
        raised = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
        soft = raised
    return max(1, min(connections, int(soft * (1 - _SANDBOX_SHARE)) - _RESERVED))
