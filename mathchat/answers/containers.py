"""See one kind of container as another: a tuple as a list, a matrix as a vector."""

from collections.abc import Sequence

from mathchat.answers.asked import Asked
from mathchat.answers.nodes import ZERO, Node, number
from mathchat.answers.quantities import spelling
from mathchat.answers.regions import is_region
from mathchat.answers.relations import as_assignments, as_tuple, is_name, unchained
from mathchat.answers.values import Bracketed, Collection, Matrix, Relation, Scalar, Value, Words

IN_ORDER = "then"
"""The joiner of a list whose order is fixed by the way it is written."""


def unwrapped(value: Value) -> Value:
    """A list of one item is that item, and empty brackets are the empty set."""
    while isinstance(value, Collection) and len(value.items) == 1:
        value = value.items[0]
    if isinstance(value, Bracketed) and not value.items:
        return Collection(())
    return as_assignments(value)


def as_system(value: Value) -> Value:
    """`a = b = 1` as a list of assignments; other values as they are."""
    links = unchained(value)
    return Collection(links) if len(links) > 1 else value


def as_list(value: Value, other: Collection, asked: Asked, *, is_gold: bool) -> Collection | None:
    """A value as a list to set beside another list, if it can be seen as one."""
    if isinstance(value, Relation):
        if asked.wants_order and set(value.signs) in ({"<"}, {">"}):
            return Collection(value.sides, IN_ORDER)
        if value.signs not in ("=", "∈") or not is_name(value.sides[0], asked):
            return None
        last = value.sides[-1]
        return (
            last if isinstance(last, Collection) else as_list(last, other, asked, is_gold=is_gold)
        )
    if isinstance(value, Matrix) and (entries := vector(value)):
        value = Bracketed(entries, "⟨⟩")
    if isinstance(value, Bracketed):
        return _bracket_as_list(value, other, asked, is_gold)
    letters = spelling(value) or ""
    if letters.isalpha() and letters.isupper():  # ACF for A, C, F
        return Collection(tuple(map(Words, letters)), IN_ORDER)
    return None


def _bracket_as_list(
    value: Bracketed, other: Collection, asked: Asked, is_gold: bool
) -> Collection | None:
    is_pair = len(value.items) == 2 and all(isinstance(item, Scalar) for item in value.items)
    if is_region(value) or (is_pair and asked.wants_interval):
        return None
    if as_tuple(other, asked):
        return Collection(value.items, IN_ORDER)
    if value.printed or (value.brackets == "[]" and not is_pair):
        return Collection(value.items)
    # A tuple may lose its parentheses, but a set or several values of x never make a tuple.
    named = any(isinstance(item, Relation) for item in other.items)
    if other.braced or named or other.joiner == "or" or value.brackets == "[]":
        return None
    ordered = asked.wants_order or asked.wants_point or (is_gold and not asked.wants_list)
    return Collection(value.items, IN_ORDER) if ordered else None


def brackets_agree(gold: Bracketed, answer: Bracketed, asked: Asked) -> bool:
    """Whether two kinds of bracket mean the same: they do for tuples, but not for intervals."""
    if gold.brackets == answer.brackets or len(gold.items) != 2:
        return True
    if is_region(gold) or is_region(answer):
        return False
    shapes = {gold.brackets, answer.brackets}
    is_python_list = any(side.printed and side.brackets == "[]" for side in (gold, answer))
    return "[]" not in shapes or asked.wants_point or (is_python_list and not asked.wants_interval)


def rows(value: Value) -> Sequence[Sequence[Value]]:
    """The rows of a matrix or of a list of lists; none for other values."""
    if isinstance(value, Bracketed) and all(isinstance(row, Bracketed) for row in value.items):
        return [row.items for row in value.items if isinstance(row, Bracketed)]
    return value.rows if isinstance(value, Matrix) else ()


def vector(value: Value) -> tuple[Value, ...]:
    """The entries of a tuple, a row or a column; none for other values."""
    if isinstance(value, Bracketed):
        return () if rows(value) or is_region(value) else value.items
    found = rows(value)
    is_thin = len(found) == 1 or all(len(row) == 1 for row in found)
    return tuple(entry for row in found for entry in row) if is_thin else ()


def components(value: Scalar, count: int) -> tuple[Value, ...]:
    """The components of a vector written like `2i - k`; none for other values."""
    terms = value.node.args if value.node.op == "add" else (value.node,)
    axes = (Node("constant", text="i"), Node("symbol", text="j"), Node("symbol", text="k"))
    found = dict.fromkeys(axes[:count], ZERO)
    for term in terms:
        inner = term.args[0] if term.op == "negate" else term
        axis = inner.args[-1] if inner.op == "multiply" else inner
        if found.get(axis) is not ZERO:
            return ()
        found[axis] = term.replaced(axis, number(1))
    is_imaginary = count < 3 and found.get(axes[1]) is ZERO
    return () if is_imaginary else tuple(map(Scalar, found.values()))
