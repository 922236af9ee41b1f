"""The old home of `ReplyCache`."""

from mathchat_eval.store.pool import ReplyCache

__all__ = ["ReplyCache"]
