"""Parallel work whose result doesn't depend on which part finishes first."""

from collections.abc import Coroutine, Iterable
from typing import Any, TypeVar

from mathchat.context import Context
from mathchat.runtime import together

_T = TypeVar("_T")


def is_capped(context: Context) -> bool:
    """Whether a token cap applies to this line of work."""
    return context.tokens_left is not None


def is_spent(context: Context) -> bool:
    """Whether a token cap has been reached."""
    left = context.tokens_left
    return left is not None and left <= 0


async def side_by_side(context: Context, jobs: Iterable[Coroutine[Any, Any, _T]]) -> list[_T]:
    """The results of `jobs`, a generator, run at once or, under a token cap, one at a time.

    Parts that share a cap would race for it, and a resumed attempt could then go another way.
    """
    if is_capped(context):
        return [await job for job in jobs]
    return await together(jobs)
