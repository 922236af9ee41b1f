"""What a visitor may choose. Each choice is a key into what the operator configured."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import TypeVar

from mathchat.apps.dialogue import ExampleSource, Solver
from mathchat.config import Prompt, validate
from mathchat.config.places import bundled_names, find_yaml
from mathchat.config.yaml_files import load_mapping
from mathchat.errors import InputError
from mathchat.methods import Method
from mathchat.methods.router import Router
from mathchat.models import ModelSpec
from mathchat.tools import Tool

_T = TypeVar("_T")


@dataclass(frozen=True)
class Order:
    """A visitor's choices, by name. Those that the method doesn't take are ignored."""

    model: str
    method: str
    prompt: str | None
    tools: Sequence[str]


class Menu:
    """The models and methods, with the prompts and tools that each method may be given."""

    def __init__(
        self,
        models: Sequence[ModelSpec],
        methods: Sequence[Method],
        seed: int,
        examples: ExampleSource,
        *,
        prompts: Sequence[str] = (),
        tools: Sequence[Tool] = (),
    ) -> None:
        """`prompts` and `tools` are offered beside the methods' own."""
        self.models = {model.title: model for model in models}
        self.methods = {method.title: method for method in methods}
        own_tools = [tool for method in methods for tool in _tools_of(method) or ()]
        self.tools = _by_name([*own_tools, *tools])
        self.prompts = {method.title: self._prompts_for(method, prompts) for method in methods}
        """By method. The first is the method's own."""
        routers = (router for method in methods for router in method.parts(Router))
        self.subjects = sorted({subject for router in routers for subject in router.routes})
        self._seed = seed
        self._examples = examples
        for name in prompts:
            find_yaml(name, "prompts", "prompt")
            if not any(_title(name) in offered for offered in self.prompts.values()):
                raise InputError(self._why_unfit(name))

    def own_tools(self, method: str) -> list[str] | None:
        """The names of a method's tools, or None if it takes none."""
        tools = _tools_of(_pick(self.methods, method, "method"))
        if tools is None:
            return None
        return [name for tool in tools for name, offered in self.tools.items() if offered == tool]

    def solver(self, order: Order) -> Solver:
        """What `order` names. Raises `InputError` for anything that isn't offered."""
        method = _pick(self.methods, order.method, "method")
        changes: dict[str, object] = {}
        if (prompts := self.prompts[order.method]) and order.prompt:
            changes["prompt"] = _pick(prompts, order.prompt, "prompt")
        if _tools_of(method) is not None:
            names = dict.fromkeys(order.tools)
            changes["tools"] = tuple(_pick(self.tools, name, "tool") for name in names)
        model = _pick(self.models, order.model, "model")
        return Solver(method.model_copy(update=changes), model, self._seed, self._examples)

    def _prompts_for(self, method: Method, extra: Sequence[str]) -> dict[str, Prompt]:
        own = getattr(method, "prompt", None)
        if not isinstance(own, Prompt):
            return {}
        kind = type(own)
        found = {name: validate(kind, name) for name in _family(kind.default)}
        if "wolfram" not in self.tools:
            found = {name: one for name, one in found.items() if "```wolfram" not in repr(one)}
        for name in extra:
            with suppress(InputError):
                found[_title(name)] = validate(kind, name)
        own_name = next((name for name, one in found.items() if one == own), "as configured")
        return {own_name: own} | found

    def _why_unfit(self, name: str) -> str:
        for method, offered in self.prompts.items():
            for prompt in offered.values():
                try:
                    validate(type(prompt), name)
                except InputError as error:
                    return f"--prompt: {name} fits no method on offer. For {method}: {error}"
        return "--prompt: no method on offer takes a prompt."


def _title(prompt: str) -> str:
    """A file is offered by its name alone, so the page shows no path."""
    return PurePath(prompt).name


def _family(default: str) -> Iterator[str]:
    """A bundled prompt, and those that extend it."""
    for name in bundled_names("prompts"):
        if default in (name, load_mapping(find_yaml(name, "prompts", "prompt")).get("extends")):
            yield name


def _tools_of(method: Method) -> tuple[Tool, ...] | None:
    """None if it takes no tools."""
    tools = getattr(method, "tools", None)
    is_list = isinstance(tools, tuple) and all(isinstance(tool, Tool) for tool in tools)
    return tools if is_list else None


def _by_name(tools: Sequence[Tool]) -> dict[str, Tool]:
    """Two tools of one kind with different options are told apart by a number."""
    named: dict[str, Tool] = {}
    for tool in tools:
        if tool not in named.values():
            alike = sum(other.kind == tool.kind for other in named.values())
            named[f"{tool.kind} {alike + 1}" if alike else tool.kind] = tool
    return named


def _pick(offered: Mapping[str, _T], name: object, what: str) -> _T:
    if not isinstance(name, str) or name not in offered:
        raise InputError(f"That {what} is not on offer. Choose one from the list.")
    return offered[name]
