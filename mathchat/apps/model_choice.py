"""Which model is meant when a person names little or nothing."""

from typing import Any

from mathchat.config import Options, validate
from mathchat.errors import InputError
from mathchat.models import AnyModel
from mathchat.models.served.settings import ServerSettings
from mathchat.runtime.resources import Runtime

# At a temperature of 1, so small a model soon loses the thread.
_DEFAULT_ENTRY = {"name": "HuggingFaceTB/SmolLM2-1.7B-Instruct", "temperature": 0.3}
_NAMES_SHOWN = 12


class _Server(Options):
    model: AnyModel


async def model_entries(
    name: str | None, server: dict[str, Any], *, several: bool = False
) -> list[dict[str, Any]]:
    """Entries for a config's `models`. `server` holds the keys that say where they run.

    With no server the model is a local one, and with no name it is each that the server lists.
    """
    if not server.keys() & {"base_url", "preset", "provider"}:
        if "api_key_env" in server:
            raise InputError("A key is for a server. Name that too, by its base URL or a preset.")
        return [(_DEFAULT_ENTRY if name is None else {"name": name}) | {"provider": "local"}]
    names = await _listed(server) if name is None else [name]
    if len(names) > 1 and not several:  # A guess could be an expensive one.
        shown = ", ".join(names[:_NAMES_SHOWN]) + ", ..." * (len(names) > _NAMES_SHOWN)
        raise InputError(f"The server has {len(names)} models ({shown}). Name the model.")
    return [{"name": each, **server} for each in names]


async def _listed(server: dict[str, Any]) -> list[str]:
    spec = validate(_Server, {"model": {"name": "unnamed", **server}}).model
    if not isinstance(spec, ServerSettings):
        raise InputError(f"The provider '{spec.provider}' lists no models. Name the model.")
    async with Runtime() as runtime:
        await runtime.check(spec)
    names = await spec.list_models()
    if not names:
        raise InputError(f"{spec.base_url} lists no models. Check the URL, or name the model.")
    return list(dict.fromkeys(names))
