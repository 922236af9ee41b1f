"""Moved to `weights`."""

from mathchat.models.local.weights import InProcessSpec

__all__ = ["InProcessSpec"]
