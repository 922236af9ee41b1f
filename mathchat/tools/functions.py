"""Turns a typed function with a docstring into something that a model can call."""

import asyncio
import inspect
import json
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import Any

from pydantic import Field, create_model
from pydantic_core import to_jsonable_python

from mathchat.context import Context
from mathchat.errors import InfrastructureError, MathChatError
from mathchat.sandbox import Limits
from mathchat.tools.base import Action, Tool, ToolResult
from mathchat.tools.signatures import signature_of


def action_from(function: Callable[..., Any]) -> Action:
    """An action with the function's name, its docstring, and a schema from its annotations.

    A parameter annotated `Runtime` or `Context` is filled in by the harness. What the function
    raises goes back to the model, apart from a lost connection and MathChat's own errors.
    """
    signature = signature_of(function)

    async def run(arguments: dict[str, Any], context: Context) -> ToolResult:
        values = signature.bind(arguments, context)
        try:
            return _as_result(await _call(function, values))
        except MathChatError:
            raise
        except (ConnectionError, TimeoutError) as error:
            name = signature.schema.name
            raise InfrastructureError(f"The tool '{name}' failed: {error!r}.") from error
        except (Exception, SystemExit) as error:
            return ToolResult(False, f"{type(error).__name__}: {error}")

    return Action(signature.schema, run, replayed=signature.takes_context)


@cache
def tool_from_function(function: Callable[..., Any]) -> type[Tool]:
    """The tool that a user's `module:function` stands for."""
    action = action_from(function)
    name = action.schema.name

    class FunctionTool(Tool):
        operational = frozenset({"timeout"})

        timeout: float = Field(default=120, gt=0)

        def fingerprint(self) -> object:
            return to_jsonable_python(action.schema)

        async def actions(self, context: Context, limits: Limits) -> Sequence[Action]:
            # A function that asks the model may wait long for its turn, and is bounded by retries.
            return [action if action.replayed else Action(action.schema, self._run_in_time)]

        async def _run_in_time(self, arguments: dict[str, Any], context: Context) -> ToolResult:
            with suppress(TimeoutError):
                async with asyncio.timeout(self.timeout):
                    return await action.run(arguments, context)
            raise InfrastructureError(
                f"The tool '{name}' gave no result in {self.timeout:g} s. Raise its 'timeout'."
            )

    return create_model(name, __base__=FunctionTool, __doc__=action.schema.description)


async def _call(function: Callable[..., Any], values: dict[str, Any]) -> object:
    if inspect.iscoroutinefunction(function):
        return await function(**values)
    outcome: Future[object] = Future()
    outcome.set_running_or_notify_cancel()

    def work() -> None:
        try:
            outcome.set_result(function(**values))
        except StopIteration as error:  # The one exception that a future can't carry.
            outcome.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            outcome.set_exception(error)

    # Unlike asyncio.to_thread, a daemon that hangs doesn't keep the process from ending.
    threading.Thread(target=work, daemon=True).start()
    result = await asyncio.wrap_future(outcome)
    return await result if inspect.isawaitable(result) else result


def _as_result(value: object) -> ToolResult:
    if isinstance(value, ToolResult):
        return value
    data = to_jsonable_python(value, fallback=str)
    return ToolResult(True, data if isinstance(data, str) else json.dumps(data, ensure_ascii=False))
