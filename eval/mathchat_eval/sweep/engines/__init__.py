"""Where attempts run: in this process, or on a cluster."""

from typing import Annotated

from pydantic import BeforeValidator, SerializeAsAny

from mathchat.registry import Registry
from mathchat_eval.sweep.engines.base import Engine
from mathchat_eval.sweep.engines.local import LocalEngine

_ENGINES = Registry(
    "engine",
    Engine,
    {
        "local": "mathchat_eval.sweep.engines.local:LocalEngine",
        "dask": "mathchat_eval.sweep.engines.dask:DaskEngine",
    },
    default="local",
)

AnyEngine = Annotated[SerializeAsAny[Engine], BeforeValidator(_ENGINES.build)]

__all__ = ["AnyEngine", "LocalEngine"]
