"""`provider: local`: a transformers model that runs in this process."""

from mathchat.models.local.spec import LocalSpec

__all__ = ["LocalSpec"]
