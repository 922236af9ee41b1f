"""The base of every schema, and validation that answers with a file, a line and a fix."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, ClassVar, Self, TypeVar, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    GetCoreSchemaHandler,
    ModelWrapValidatorHandler,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
    model_validator,
)
from pydantic_core import CoreSchema, ErrorDetails, core_schema

from mathchat.config.places import Placed, error_at, is_bundled
from mathchat.config.yaml_files import key_in
from mathchat.errors import InputError, suggest

_NUMBERS = (int, float, int | None, float | None)
_Part = TypeVar("_Part", bound="Options")
_BUILDERS: dict[type, Callable[[Any], "Options"]] = {}


class Options(BaseModel):
    """Settings that YAML fills in. Each field is a key, and any other key is refused."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    __slots__ = ("_bundled",)

    operational: ClassVar[frozenset[str]] = frozenset()
    """Keys that can't change a result, so a run may be resumed with other values for them."""

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: type[BaseModel], handler: GetCoreSchemaHandler, /
    ) -> CoreSchema:
        if cls in _BUILDERS and handler.field_name:
            return core_schema.no_info_before_validator_function(
                _BUILDERS[cls], core_schema.any_schema()
            )
        return handler(source)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            fields = cls.model_fields
            for key, value in data.items():
                if key not in fields:
                    raise error_at(key, f"unknown key '{key}'. {suggest(key, fields)}")
                # pydantic would read it as 1 or 0.
                if isinstance(value, bool) and fields[key].annotation in _NUMBERS:
                    raise error_at(key, f"'{key}' takes a number, not true or false.")
        return data

    @model_validator(mode="wrap")
    @classmethod
    def _note_bundled_keys(cls, data: Any, build: ModelWrapValidatorHandler[Self]) -> Self:
        options = build(data)
        if isinstance(data, dict):
            object.__setattr__(options, "_bundled", set(filter(is_bundled, data)))
        elif is_bundled(data):
            object.__setattr__(options, "_bundled", set(options.model_fields_set))
        return options

    def __copy__(self) -> Self:
        copied = super().__copy__()
        object.__setattr__(copied, "_bundled", getattr(self, "_bundled", ()))
        return copied

    def is_stated(self, key: str) -> bool:
        """Whether the user gave `key`. Otherwise it is a default, or a bundled file's."""
        return key in self.model_fields_set and key not in getattr(self, "_bundled", ())

    @model_serializer(mode="wrap")
    def _dump(self, dump: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
        data = dump(self)
        if info.context == "identity":
            return {key: value for key, value in data.items() if key not in self.operational}
        return data

    def identity(self) -> dict[str, Any]:
        """Every setting that can change a result, prompts included, as JSON data."""
        return self.model_dump(mode="json", context="identity")

    def parts(self, kind: type[_Part]) -> Iterator[_Part]:
        """These options and all that are nested in them, as far as they are of `kind`."""
        return (part for _, part in self.named_parts(kind))

    def named_parts(self, kind: type[_Part]) -> Iterator[tuple[str, _Part]]:
        """The same parts, each with the keys that lead to it, as in `reward.model`."""
        return ((".".join(keys), part) for keys, part in _walk(self) if isinstance(part, kind))

    def options_for(self, kind: type["Options"]) -> list[str]:
        """The keys that take a `kind`, whether or not they were given one."""
        return list(_keys_taking(type(self), kind))

    async def check(self, runtime: Any) -> None:
        """Raise `InputError` if this can't work (a missing key or extra), before any spend.

        `runtime` is the `Runtime`, whose type only the layers above this one can name.
        """


def accept_any(base: type[_Part], build: Callable[[Any], _Part]) -> None:
    """Let an option that is annotated `base` take whatever `build` does, subclasses included."""
    _BUILDERS[base] = build


@cache  # A search asks for each step that it tries.
def _keys_taking(schema: type[Options], kind: type) -> tuple[str, ...]:
    fields = schema.model_fields
    return tuple(key for key, field in fields.items() if mentions(field.annotation, kind))


def mentions(annotation: object, kind: type) -> bool:
    """Whether a type is `kind`, or is made from it as `list[kind]` and `kind | None` are."""
    if parts := get_args(annotation):
        return any(mentions(part, kind) for part in parts)
    return isinstance(annotation, type) and issubclass(annotation, kind)


def _walk(value: object, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Options]]:
    if isinstance(value, Options):
        yield keys, value
        value = vars(value)
    if isinstance(value, list | tuple):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _walk(item, (*keys, str(key)))


def validate(schema: type[_Part], data: object, source: str = "") -> _Part:
    """`data` as `schema`. An error names the place in the YAML, or else `source`."""
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        raise InputError(_explain(error.errors()[0], data, source)) from None


def _explain(error: ErrorDetails, data: object, source: str) -> str:
    steps, place = _follow(error["loc"], data)
    where = ".".join(steps)
    value = error["input"]
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "missing":
        message = f"the key '{error['loc'][-1]}' is missing. Add it."
    elif error["type"] in ("model_type", "dict_type"):
        message = f"expected 'key: value' pairs, not {value!r:.60}."
    elif error["type"] in ("tuple_type", "list_type"):
        message = f"expected a list in [brackets], not {value!r:.60}."
    elif error["type"] != "value_error":
        message = f"{message.removeprefix('Input ')}, not {value!r:.60}."
    return ": ".join(part for part in (place or source, where, message) if part)


def _follow(location: tuple[int | str, ...], data: Any) -> tuple[list[str], str]:
    """The steps of `location` that are in `data`, and the last place known on the way."""
    steps, marks = [], []
    for step in location:
        if isinstance(data, dict) and step in data:
            marks.append(key_in(data, str(step)))
        elif isinstance(data, list) and isinstance(step, int) and step < len(data):
            item = data[step]
            marks.append(next(iter(item), "") if isinstance(item, dict) else item)
        else:
            continue
        steps.append(str(step))
        data = data[step]
    places = [str(mark.place) for mark in marks if isinstance(mark, Placed)]
    return steps, places[-1] if places else ""
