"""Lets a plain async function stand as a method."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, get_type_hints

from pydantic import create_model

from mathchat.attempt import Attempt, Question
from mathchat.context import Context
from mathchat.errors import InputError
from mathchat.methods.base import Method


@cache
def method_from_function(function: Callable[..., Any]) -> type[Method]:
    """A method that calls `function(question, context)`. Further parameters are its options."""
    parameters = list(inspect.signature(function).parameters.values())
    name = getattr(function, "__name__", type(function).__name__)
    if len(parameters) < 2:
        raise InputError(f"'{name}' is not a method. Write: async def {name}(question, context).")
    hints = get_type_hints(function, include_extras=True) if inspect.isfunction(function) else {}
    options: dict[str, Any] = {
        p.name: (hints.get(p.name, Any), ... if p.default is p.empty else p.default)
        for p in parameters[2:]
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }

    class FunctionMethod(Method):
        async def __call__(self, question: Question, context: Context) -> Attempt:
            result = function(question, context, **{key: getattr(self, key) for key in options})
            attempt = await result if inspect.isawaitable(result) else result
            if not isinstance(attempt, Attempt):
                raise InputError(f"The method '{name}' must return a mathchat.Attempt.")
            return attempt

    return create_model(name, __base__=FunctionMethod, __doc__=function.__doc__, **options)
