"""Reads a function's annotations as a JSON schema, and checks arguments against them."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.errors import PydanticUserError
from pydantic.json_schema import GenerateJsonSchema

from mathchat.context import Context
from mathchat.errors import InputError
from mathchat.models.types import ToolSchema
from mathchat.runtime import Runtime
from mathchat.tools.base import ArgumentError

_CONFIG = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


@dataclass(frozen=True)
class Signature:
    """A function's parameters: those that the model gives, and those that the harness gives."""

    schema: ToolSchema
    model: type[BaseModel]
    supplied: dict[str, type]

    @property
    def takes_context(self) -> bool:
        """Whether the function can call the model or open a session."""
        return Context in self.supplied.values()

    def bind(self, arguments: dict[str, Any], context: Context) -> dict[str, Any]:
        """The keywords to call the function with. Raises `ArgumentError`."""
        try:
            parsed = self.model.model_validate(arguments)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            raise ArgumentError("; ".join(faults)) from None
        values = {str(f.alias): getattr(parsed, key) for key, f in self.model.model_fields.items()}
        for name, kind in self.supplied.items():
            values[name] = context if kind is Context else context.runtime
        return values


def acceptable_name(name: str) -> str:
    """`name` in the characters and length that model servers allow for a tool."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]


def signature_of(function: Callable[..., Any]) -> Signature:
    """The signature of a function or a bound method. Raises `InputError` if it can't be a tool."""
    return _read(getattr(function, "__func__", function), inspect.ismethod(function))


@cache
def _read(function: Callable[..., Any], is_method: bool) -> Signature:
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
    return Signature(ToolSchema(name, description, schema), model, supplied)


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
