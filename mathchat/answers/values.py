"""The kinds of answer."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from mathchat.answers.nodes import Node
from mathchat.answers.units import Unit


@dataclass(frozen=True)
class Scalar:
    """A number or an expression, with its unit if it has one."""

    node: Node
    unit: Unit | None = None


@dataclass(frozen=True)
class Numeral:
    """Signed digits in a base."""

    digits: str
    base: str


@dataclass(frozen=True)
class Words:
    """A word, a phrase, a date or a choice letter."""

    text: str


@dataclass(frozen=True)
class Choice:
    """A choice letter with the option's content, as in `(C) 12`."""

    letter: str
    content: "Value"


@dataclass(frozen=True)
class Clock:
    """A time of day; `half` is `am`, `pm` or empty."""

    hour: int
    minute: int = 0
    second: int = 0
    half: str = ""


@dataclass(frozen=True)
class Ratio:
    """Terms between colons."""

    terms: tuple[Node, ...]


@dataclass(frozen=True)
class Bracketed:
    """Items in order: a tuple, a vector or, with two items, perhaps an interval.

    `printed` marks a Python list or tuple, which may also be just a way to hold several answers.
    """

    items: tuple["Value", ...]
    brackets: str
    printed: bool = False


@dataclass(frozen=True)
class Collection:
    """A list or a set. A gold's items joined by `alternatively` are each right on their own."""

    items: tuple["Value", ...]
    joiner: str = ","
    braced: bool = False


@dataclass(frozen=True)
class Matrix:
    """Rows of entries."""

    rows: tuple[tuple["Value", ...], ...]


@dataclass(frozen=True)
class Relation:
    """An equation, an inequality or a chain of them, with one sign between each two sides."""

    sides: tuple["Value", ...]
    signs: str

    @property
    def is_equation(self) -> bool:
        """Whether all the signs are `=` or `≈`."""
        return not self.signs.strip("=≈")


@dataclass(frozen=True)
class Interval:
    """The real numbers between two ends."""

    low: Node
    high: Node
    has_low: bool = False
    has_high: bool = False


@dataclass(frozen=True)
class Region:
    """A union, an intersection or a difference of sets of real numbers."""

    operation: Literal["∪", "∩", "∖"]
    parts: tuple["Value", ...]


@dataclass(frozen=True)
class Qualified:
    """A value with a condition, such as `where k is an integer` or `mod 7`."""

    value: "Value"
    condition: str


Value: TypeAlias = (
    Scalar
    | Numeral
    | Words
    | Choice
    | Clock
    | Ratio
    | Bracketed
    | Collection
    | Matrix
    | Relation
    | Interval
    | Region
    | Qualified
)
