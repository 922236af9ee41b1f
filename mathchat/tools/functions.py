"""Turns a typed function with a docstring into something that a model can call."""

import asyncio
import inspect
import json
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.errors import PydanticUserError
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_jsonable_python

from mathchat.errors import InfrastructureError, InputError, MathChatError
from mathchat.models.types import ToolSchema
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime
from mathchat.sandbox import Limits
from mathchat.tools.base import Action, ArgumentError, Tool, ToolResult

_CONFIG = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


@dataclass(frozen=True)
class _Signature:
    """A function's parameters: those that the model gives, and those that the harness gives."""

    schema: ToolSchema
    model: type[BaseModel]
    supplied: dict[str, type]

    def bind(self, arguments: dict[str, Any], context: Context) -> dict[str, Any]:
        """The keywords to call the function with. Raises `ArgumentError`."""
        fields = {field.alias: field for field in self.model.model_fields.values()}
        given = {
            name: value
            for name, value in arguments.items()
            if not (name in fields and _is_placeholder(value, fields[name]))
        }
        try:
            parsed = self.model.model_validate(given)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            raise ArgumentError("; ".join(faults)) from None
        values = {str(f.alias): getattr(parsed, key) for key, f in self.model.model_fields.items()}
        for name, kind in self.supplied.items():
            values[name] = context if kind is Context else context.runtime
        return values


def _is_placeholder(value: object, field: FieldInfo) -> bool:
    """Small models fill in every optional argument, with "none" where they have nothing to say."""
    is_blank = str(value).strip().lower() in ("none", "null", "n/a", "")
    is_a_choice = isinstance(value, str) and repr(value) in repr(field.annotation)
    return is_blank and field.default in ("", None) and not is_a_choice


def acceptable_name(name: str) -> str:
    """`name` in the characters and length that model servers allow for a tool."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]


@cache
def _signature(function: Callable[..., Any], is_method: bool) -> _Signature:
    """Raises `InputError` if the function can't be a tool."""
    name = getattr(function, "__name__", type(function).__name__)
    if name != acceptable_name(name):
        raise InputError(f"'{name}' can't name a tool. Use up to 64 ASCII letters, digits or _.")
    description = inspect.getdoc(function)
    if not description:
        raise InputError(f"The tool '{name}' has no docstring. Add one: the model reads it.")
    try:
        parameters = list(inspect.signature(function, eval_str=True).parameters.values())
        parameters = parameters[is_method:]
        supplied = {p.name: p.annotation for p in parameters if p.annotation in (Context, Runtime)}
        model = _model_of(name, [p for p in parameters if p.name not in supplied])
        schema = model.model_json_schema(schema_generator=_WithoutTitles)
    except (PydanticUserError, NameError, TypeError, ValueError) as error:
        raise InputError(
            f"The tool '{name}' has parameters that JSON can't give ({str(error).split('.')[0]}). "
            "Use named parameters of types such as str, int, float, bool, list and Literal."
        ) from None
    del schema["title"]
    return _Signature(ToolSchema(name, description, schema), model, supplied)


def _model_of(name: str, parameters: list[inspect.Parameter]) -> type[BaseModel]:
    # Aliases let a parameter have a name that BaseModel uses, such as `json` or `schema`.
    fields: dict[str, Any] = {}
    for index, parameter in enumerate(parameters):
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"'{parameter}' can't be given by name")
        kind = Any if parameter.annotation is parameter.empty else parameter.annotation
        notes = [note for note in getattr(kind, "__metadata__", ()) if isinstance(note, str)]
        described = Annotated[kind, Field(description=notes[0])] if notes else kind
        default = ... if parameter.default is parameter.empty else parameter.default
        fields[f"field_{index}"] = (described, Field(default, alias=parameter.name))
    return create_model(name, __config__=_CONFIG, **fields)


class _WithoutTitles(GenerateJsonSchema):
    """Titles only repeat the names, and every request would pay for them."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def sort(self, value: Any, parent_key: str | None = None) -> Any:
        return value


def action_from(function: Callable[..., Any]) -> Action:
    """An action with the function's name, its docstring, and a schema from its annotations.

    A parameter annotated `Runtime` or `Context` is filled in by the harness. What the function
    raises goes back to the model, apart from a lost connection and MathChat's own errors.
    """
    signature = _signature(getattr(function, "__func__", function), inspect.ismethod(function))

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

    return Action(signature.schema, run, replayed=Context in signature.supplied.values())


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
