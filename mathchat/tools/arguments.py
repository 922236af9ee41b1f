"""Reading a call's arguments from what a model wrote."""

import json
from contextlib import suppress
from typing import Any

from mathchat.models.types import ToolSchema
from mathchat.tools.base import ArgumentError

MAX_CHARS = 1_000_000


def from_json(text: str) -> dict[str, Any]:
    """The arguments of a native call. Raises `ArgumentError`."""
    arguments = _parse(text) if text.strip() else {}
    if not isinstance(arguments, dict):
        raise ArgumentError("expected a JSON object")
    return arguments


def from_fence(body: str, schema: ToolSchema) -> dict[str, Any]:
    """The arguments of a fenced query: a JSON object of them, or else the first one alone."""
    parameters = schema.parameters.get("properties", {})
    with suppress(ArgumentError):
        arguments = from_json(body)
        # A Python block may well be a bare dict, so the keys must show that these are arguments.
        if arguments.keys() & parameters.keys():
            return arguments
    if not parameters:
        return {}
    name, first = next(iter(parameters.items()))
    if body.lstrip().startswith("{") and any(f'"{key}":' in body for key in _others(parameters)):
        return from_json(body)
    if not _takes_text(first):
        with suppress(ArgumentError):
            return {name: _parse(body)}
    return {name: body}


def _others(parameters: dict[str, Any]) -> list[str]:
    """The names that mark a body as broken JSON. With one parameter it may be code instead."""
    return list(parameters) if len(parameters) > 1 else []


def _takes_text(parameter: object) -> bool:
    if not isinstance(parameter, dict):
        return False
    return "string" in parameter.get("type", ()) or any(
        map(_takes_text, parameter.get("anyOf", ()))
    )


def _parse(text: str) -> Any:
    if len(text) > MAX_CHARS:
        raise ArgumentError(f"over the limit of {MAX_CHARS:,} characters")
    try:
        # Not strict: models put real line breaks in strings of code.
        value = json.loads(text, strict=False)
        json.dumps(value, ensure_ascii=False).encode()  # Half of a surrogate pair can't be stored.
    except (ValueError, RecursionError) as error:
        raise ArgumentError(f"not valid JSON ({error})") from None
    return value
