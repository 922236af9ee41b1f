"""Reading YAML into plain data whose strings remember their places."""

import copy
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from mathchat.config.places import Place, error_at, find_yaml, placed
from mathchat.errors import InputError
from mathchat.files import read_text

MAX_MEGABYTES = 2
MAX_DEPTH = 32
MAX_VALUES = 100_000
MAX_EXTENDS = 8

_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9_]{0,30})")
_DECIMAL = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?")
_FENCED = re.compile(r"(?P<before>\n*)```\w* *(?P<body>\n.*\n)```\s*", re.DOTALL)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
# In double quotes, YAML reads the start of \boxed, \frac, \approx or \varphi as a control code.
_MANGLED_LATEX = re.compile(r"[\a\b\f\v\x1b]|\t(?=imes|ext|heta|frac)|\r(?=ight)")


def load_yaml(path: Path) -> Any:
    """The data in a YAML file."""
    text = read_text(path, max_megabytes=MAX_MEGABYTES)
    return copy.deepcopy(_parsed(text, Place(str(path), 1, path.resolve().parent)))


@lru_cache(maxsize=256)
def _parsed(text: str, origin: Place) -> Any:
    """Kept by its text, since each entry of a grid reads the same prompts and preset."""
    return parse_yaml(_as_typed(text), origin)


def _as_typed(text: str) -> str:
    """Without what pasting from a page or a chat adds. Each line keeps its number."""
    fenced = _FENCED.fullmatch(text)
    return (fenced["before"] + fenced["body"] if fenced else text).replace("\xa0", " ")


def load_mapping(path: Path) -> dict[str, Any]:
    """The keys and values of a YAML file."""
    data = load_yaml(path)
    if not isinstance(data, dict):
        raise InputError(f"{path}, line 1: expected lines of the form 'key: value'.")
    return data


def parse_yaml(text: str, origin: Place) -> Any:
    """The data in YAML text. `origin` has no line when the text is not a file's."""
    reader = _Reader(origin)
    try:
        reader.check_depth(text)
        nodes = list(yaml.compose_all(text, yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        raise InputError(reader.explain(error, text)) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position)
        raise InputError(f"{reader.place(line)}: remove the control character here.") from None
    # A stray "---" begins a document with nothing in it.
    documents = [node for node in nodes if node.end_mark.index > node.start_mark.index]
    if len(documents) > 1:
        raise InputError(f"{reader.at(documents[1])}: a second YAML document; keep only one.")
    return reader.read(documents[0], 0) if documents else None


def with_parents(data: dict[str, Any], folder: str, what: str, depth: int = 0) -> dict[str, Any]:
    """`data` laid over the file that its `extends` key names, and so on up."""
    own = {key: value for key, value in data.items() if key != "extends"}
    parent = data.get("extends")
    if parent is None:
        return own
    if not isinstance(parent, str):
        raise error_at(key_in(data, "extends"), f"'extends' takes one {what}'s name or path.")
    if depth >= MAX_EXTENDS:
        raise error_at(parent, f"'extends' goes in a circle, or over {MAX_EXTENDS} files deep.")
    inherited = load_mapping(find_yaml(parent, folder, what))
    return merge(with_parents(inherited, folder, what, depth + 1), own)


def merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """`over` laid on `base`. Mappings merge key by key; anything else is replaced."""
    merged = {key: value for key, value in base.items() if key not in over}
    for key, value in over.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if both else value
    return merged


def key_in(data: dict[str, Any], name: str) -> str:
    """The key equal to `name` as it was written in `data`, with its place."""
    return next((key for key in data if key == name), name)


class _Reader:
    """Builds data from YAML nodes, by YAML 1.2's rules: `no`, `007` and `12:30` stay text."""

    def __init__(self, origin: Place) -> None:
        self.origin = origin
        self.values = 0

    def place(self, line: int) -> Place:
        if self.origin.line is None:
            return self.origin
        return Place(self.origin.source, line + 1, self.origin.folder)

    def at(self, node: yaml.Node) -> Place:
        return self.place(node.start_mark.line)

    def check_depth(self, text: str) -> None:
        depth = 0
        for event in yaml.parse(text, yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                where = self.place(event.start_mark.line if event.start_mark else 0)
                raise InputError(f"{where}: nested over {MAX_DEPTH} levels deep. Flatten it.")

    def explain(self, error: yaml.MarkedYAMLError, text: str) -> str:
        mark = error.problem_mark or error.context_mark
        line = mark.line if mark else 0
        advice = "Check the indentation, and put text with ':', '#' or '{' in single quotes."
        if "escape" in str(error):
            advice = "Put text with backslashes in single quotes, or under '|'."
        elif "\t" in "".join(text.split("\n")[line : line + 1]):
            advice = "Indent with spaces, not tabs."
        return f"{self.place(line)}: not valid YAML ({error.problem}). {advice}"

    def read(self, node: yaml.Node, depth: int) -> Any:
        self.values += 1
        if self.values > MAX_VALUES or depth > MAX_DEPTH:
            limits = f"{MAX_VALUES:,} values or {MAX_DEPTH} levels"
            raise InputError(f"{self.at(node)}: over {limits}, counting aliases. Use fewer.")
        if node.tag.startswith(("!", "tag:yaml.org,2002:python")):
            raise InputError(f"{self.at(node)}: YAML tags are not supported. Remove the tag.")
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, depth)
        if isinstance(node, yaml.SequenceNode):
            return [self.read(item, depth + 1) for item in node.value]
        assert isinstance(node, yaml.ScalarNode)
        return self.scalar(node)

    def mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise InputError(f"{self.at(key_node)}: put text that begins with '{{' in quotes.")
            key = placed(key_node.value.strip(), self.at(key_node))
            value = self.read(value_node, depth + 1)
            others = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(other, dict) for other in others):
                for other in others:
                    merged = other | merged
            elif key in own:
                raise error_at(key, f"'{key}' is given twice. Keep one.")
            else:
                own[key] = value
        return merged | own

    def scalar(self, node: yaml.ScalarNode) -> Any:
        text: str = node.value
        if node.style is None:
            text = text.strip()
            if text.lower() in _WORDS:
                return _WORDS[text.lower()]
            if _INTEGER.fullmatch(text):
                return int(text.replace("_", ""))
            if _DECIMAL.fullmatch(text):
                return float(text)
        if node.style == '"' and _MANGLED_LATEX.search(text):
            raise InputError(
                f"{self.at(node)}: double quotes turn LaTeX such as \\boxed into control codes. "
                "Use single quotes, or put the text under '|'."
            )
        return placed(text, self.at(node))
