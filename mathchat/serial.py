"""Typed values to and from the JSON that journals and stores hold."""

from typing import Any, TypeVar

from pydantic import TypeAdapter

_T = TypeVar("_T")
_adapters: dict[type, TypeAdapter[Any]] = {}


def encode(value: object) -> str:
    """A dataclass as JSON."""
    return adapter(type(value)).dump_json(value).decode()


def decode(kind: type[_T], text: str) -> _T:
    """A value of type `kind` from JSON."""
    return adapter(kind).validate_json(text)


def adapter(kind: type[_T]) -> TypeAdapter[_T]:
    """The reader and writer for a type. Making one is slow, so each is kept."""
    if kind not in _adapters:
        _adapters[kind] = TypeAdapter(kind)
    return _adapters[kind]
