"""Checks of this machine and of a config, none of which spends a token."""

import asyncio
import platform
from collections.abc import Awaitable, Iterator
from dataclasses import dataclass
from typing import Literal

from mathchat import extras
from mathchat.config import Options
from mathchat.errors import InfrastructureError, MathChatError
from mathchat.models import ModelSpec
from mathchat.models.served.settings import ServerSettings
from mathchat.plurals import counted
from mathchat.runtime.resources import Runtime
from mathchat.sandbox import Sandbox, confinement
from mathchat.version import __version__
from mathchat_eval.sweep import Sweep
from mathchat_eval.sweep.plan import make_plan

_PROBE_SECONDS = 10.0


@dataclass(frozen=True)
class Check:
    """One finding."""

    state: Literal["ok", "note", "FAIL"]
    subject: str
    detail: str


def check_machine() -> Iterator[Check]:
    """The version, the sandbox and the extras."""
    yield Check("ok", "mathchat", f"{__version__} on Python {platform.python_version()}")
    yield asyncio.run(_tried("sandbox", _sandbox()))
    for missing in confinement().missing:
        yield Check("note", "sandbox", f"missing: {missing}")
    for extra in extras.EXTRAS:
        if extras.installed(extra):
            yield Check("ok", f"extra {extra}", "installed")
        else:
            yield Check("note", f"extra {extra}", f'not installed (pip install ".[{extra}]")')


def check_sweep(sweep: Sweep) -> Iterator[Check]:
    """Whether a config's data, models and tools can be reached from this machine."""
    try:
        for data in make_plan(sweep).benchmarks:
            problems = counted(len(data.problems), "problem")
            yield Check("ok", "data", f"{problems} from {data.info.source}")
    except MathChatError as error:
        yield Check("FAIL", "data", str(error))
    yield from asyncio.run(_check_parts(sweep))


async def _check_parts(sweep: Sweep) -> list[Check]:
    async with Runtime(sandbox=sweep.sandbox.create([])) as runtime:
        models = _by_name(sweep)
        checks = [await _tried(f"model {name}", _model(m, runtime)) for name, m in models.items()]
        for method in sweep.methods:
            checks.append(await _tried(f"method {method.title}", _ready(method, runtime)))
        return checks


def _by_name(sweep: Sweep) -> dict[str, ModelSpec]:
    """Every model. A method's own is named by its role too, as it may share another's name."""
    models = {model.title: model for model in sweep.models}
    for method in sweep.methods:
        for role, model in method.named_parts(ModelSpec):
            if model not in models.values():
                models[f"{model.title} ({role} of {method.title})"] = model
    return models


async def _tried(subject: str, check: Awaitable[str]) -> Check:
    try:
        return Check("ok", subject, await check)
    except MathChatError as error:
        return Check("FAIL", subject, str(error))


async def _sandbox() -> str:
    async with Sandbox() as sandbox:
        result = await sandbox.session(trusted=True).run("import sympy\nsympy.sqrt(8)")
    if not result.ok:
        raise InfrastructureError(f"a test block failed: {result.output}")
    return f"level {confinement().level}; a test block ran"


async def _ready(options: Options, runtime: Runtime) -> str:
    await runtime.check(options)
    return "ready"


async def _model(spec: ModelSpec, runtime: Runtime) -> str:
    ready = await _ready(spec, runtime)
    if not isinstance(spec, ServerSettings):
        return ready
    return "; ".join([await _listing(replica) for replica in spec.replicas()])


async def _listing(spec: ServerSettings) -> str:
    names = await spec.model_copy(update={"timeout": _PROBE_SECONDS}).list_models()
    if not names or spec.name in names:
        return f"{spec.url} is reachable"
    return f"{spec.url} is reachable, but doesn't list this name; it has {', '.join(names[:5])}"
