"""Run a model's Python in confined workers that are forked from one warm interpreter."""

from mathchat.sandbox.execution import Execution, Limits
from mathchat.sandbox.sandbox import Confinement, Sandbox, Session, confinement

__all__ = ["Confinement", "Execution", "Limits", "Sandbox", "Session", "confinement"]
