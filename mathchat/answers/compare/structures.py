"""Compare a typed answer with a typed gold, seeing one kind of container as another."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from mathchat.answers.compare import quantities, relations
from mathchat.answers.compare.expressions import Equality
from mathchat.answers.compare.general_solutions import restatements, same_piecewise
from mathchat.answers.compare.quantities import form_fault, spelling
from mathchat.answers.compare.sets import is_region, same_region
from mathchat.answers.compare.wording import Asked, asked_by
from mathchat.answers.limits import UndefinedError
from mathchat.answers.parse.values import (
    ONE,
    ZERO,
    Bracketed,
    Choice,
    Collection,
    Figures,
    Matrix,
    Node,
    Numeral,
    Qualified,
    Ratio,
    Relation,
    Scalar,
    Value,
    Words,
    formulas_in,
    is_symbol,
    left_sides,
    parts_of,
    qualified,
)

_IN_ORDER = "then"
"""The joiner of a list whose order is fixed by the way it is written."""

_EQUATION_OF = r"\b(an|the) equation (of|for)\b"
_WITH_COLON = r"\bform \W*[a-z] *:"
_SOLVED_FOR_Y = r"\bform \W*y *=|slope-intercept"


class Comparison:
    """One comparison. `fault` says why an answer that is nearly right was refused."""

    def __init__(self, asked: Asked, equality: Equality) -> None:
        self._asked, self._equality = asked, equality
        self.fault: str | None = None

    def same(self, gold: Value, answer: Value) -> bool:
        """Whether the answer says what the gold says."""
        self._equality.budget.spend()
        if gold == answer:
            return True
        if isinstance(gold, Collection) and self._offers_choice(gold):
            return any(self.same(option, answer) for option in gold.items)
        gold, answer = _unwrapped(gold), _unwrapped(answer)
        if same_piecewise(gold, answer, self._asked, self._equality):
            return True
        if isinstance(gold, Bracketed | Collection) or isinstance(answer, Bracketed):
            gold, answer = (
                _unwrapped(Collection(tuple(relations.unchained(x)))) for x in (gold, answer)
            )
        return self._by_kind(gold, answer)

    def _offers_choice(self, gold: Collection) -> bool:
        """Whether each of a gold's items is right on its own, as in `1/3 or 0.33`."""
        if gold.joiner != "or" or not gold.items:
            return gold.joiner == "alternatively"
        first, *forms = gold.items
        is_exact = not any("." in part.text for node in formulas_in(first) for part in node.walk())
        return all(self._restates(first, form, lenient=is_exact) for form in forms)

    def _restates(self, first: Value, second: Value, *, lenient: bool) -> bool:
        """Whether two values in one text agree, regardless of the form that is asked for."""
        equality = replace(self._equality, lenient=lenient)
        return Comparison(asked_by(""), equality).same(first, second)

    def _by_kind(self, gold: Value, answer: Value) -> bool:
        if isinstance(gold, Qualified) or isinstance(answer, Qualified):
            return self._qualified(gold, answer)
        if isinstance(gold, Choice):
            return self._gold_choice(gold, answer)
        if isinstance(answer, Choice):
            by_letter = len(letter := spelling(gold) or "") == 1 and letter.isalpha()
            return self.same(gold, Words(answer.letter) if by_letter else answer.content)
        if is_region(gold) or (is_region(answer) and not self._asked.wants_point):
            with suppress(UndefinedError):  # They are not both sets of real numbers.
                return same_region(gold, answer, self._equality)
        if isinstance(gold, Collection):
            listed = _as_list(answer, gold, self._asked, is_gold=False)
            return listed is not None and self._lists(gold, listed)
        if isinstance(answer, Collection):
            return self._answer_list(gold, answer)
        if isinstance(gold, Relation):
            return self._gold_relation(gold, answer)
        if isinstance(answer, Relation):
            return self._answer_relation(gold, answer)
        if isinstance(gold, Bracketed | Matrix) or isinstance(answer, Bracketed | Matrix):
            return self._arrays(gold, answer)
        return self._singles(gold, answer)

    def _refuse(self, fault: str | None) -> bool:
        self.fault = fault or self.fault
        return False

    def _qualified(self, gold: Value, answer: Value) -> bool:
        first, second = qualified(gold), qualified(answer)
        if not self.same(first.value, second.value):
            return False
        agree = relations.same_condition(first.condition, second.condition, self._asked)
        if agree and not relations.changes_meaning(second.value, first.condition, second.condition):
            return True
        return self._refuse("its condition differs from the gold's")

    def _gold_choice(self, gold: Choice, answer: Value) -> bool:
        if isinstance(answer, Choice):
            return gold.letter == answer.letter and self.same(gold.content, answer.content)
        return self.same(Words(gold.letter), answer) or self.same(gold.content, answer)

    def _answer_list(self, gold: Value, answer: Collection) -> bool:
        if answer.joiner == "or" and all(self.same(gold, item) for item in answer.items):
            return True  # 1/2 or 0.5
        listed = _as_list(gold, answer, self._asked, is_gold=True)
        if listed is not None and self._lists(listed, answer):
            return True
        equations = (item for item in answer.items if isinstance(item, Relation))
        wanted = [item for item in equations if item.sides[0] in self._asked.subjects]
        is_system = bool(relations.named_values(answer, self._asked))
        return is_system and len(wanted) == 1 and self.same(gold, wanted[0])

    def _lists(self, gold: Collection, answer: Collection) -> bool:
        if self._asked.wants_parts:
            gold, answer = (_in_order_asked(side, self._asked) for side in (gold, answer))
        systems = [relations.named_values(side, self._asked) for side in (gold, answer)]
        gold, answer = (
            Collection(tuple(relations.unchained(*side.items)), side.joiner) if named else side
            for side, named in zip((gold, answer), systems, strict=True)
        )
        if len(gold.items) != len(answer.items):
            return self._refuse(f"it has {len(answer.items)} parts; the gold has {len(gold.items)}")
        if {gold.joiner, answer.joiner} == {"and", "or"} and is_region(gold):
            return False
        if all(systems):
            return self._unordered(gold.items, answer.items)
        asked, fixed = self._asked, _IN_ORDER in (gold.joiner, answer.joiner)
        is_told = bool(systems[1] and asked.order_of(list(systems[1])))
        by_letters = any(map(is_symbol, left_sides(answer.items)))
        if by_letters and len(gold.items) == len(asked.unknowns) and not (is_told or fixed):
            return self._refuse("it does not name each of the unknowns once")
        if not (systems[0] or is_told or fixed or asked.wants_order):
            return self._unordered(gold.items, answer.items)
        # A bare list follows the gold's own order, and a tuple that of coordinates.
        first = relations.in_order(systems[0], asked, by_custom=fixed) or gold.items
        second = relations.in_order(systems[1], asked) or answer.items
        if self._ordered(first, second):
            return True
        shuffled = self._unordered(first, second)
        return self._refuse("its parts are in the wrong order" if shuffled else None)

    def _ordered(self, gold: Sequence[Value], answer: Sequence[Value]) -> bool:
        return len(gold) == len(answer) and all(map(self.same, gold, answer))

    def _unordered(self, gold: Sequence[Value], answer: Sequence[Value]) -> bool:
        left = list(answer)
        for item in gold:
            match = item if item in left else next((x for x in left if self.same(item, x)), None)
            if match is None:
                return False
            left.remove(match)
        return True

    def _gold_relation(self, gold: Relation, answer: Value) -> bool:
        asked = self._asked
        if isinstance(answer, Relation):
            renamed = relations.with_gold_letters(gold, answer, asked)
            return any(self._two_relations(gold, option) for option in dict.fromkeys(renamed))
        if isinstance(answer, Scalar) and not answer.node.variables() and asked.says(_EQUATION_OF):
            return self._refuse("it is a number, and the problem asks for an equation")
        if any(self.same(value, answer) for value in self._stated_values(gold, rounding=True)):
            return True
        return relations.is_function_of(gold, answer, asked, self._equality)

    def _answer_relation(self, gold: Value, answer: Relation) -> bool:
        if relations.names_another_unknown(answer.sides[0], self._asked):
            return self._refuse("it gives the value of another unknown")
        values = self._stated_values(answer, rounding=self._asked.wants_rounding)
        if any(self.same(gold, value) for value in values):
            return True
        # A gold that is only a function's formula may still have its constants renamed.
        named = Relation((answer.sides[0], gold), "=")
        _, *options = relations.with_gold_letters(named, answer, self._asked)
        return self._asked.wants_list and any(self.same(gold, x.sides[1]) for x in options)

    def _two_relations(self, gold: Relation, answer: Relation) -> bool:
        asked, name = self._asked, gold.sides[0]
        if gold.is_equation and answer.is_equation and relations.is_name(name, asked):
            if relations.same_name(name, answer.sides[0]):
                golds = self._stated_values(gold, rounding=True)
                answers = self._stated_values(answer, rounding=asked.wants_rounding)
                if golds and answers:
                    return any(self.same(a, b) for a in golds for b in answers)
            if asked.says(_SOLVED_FOR_Y):
                return self._refuse("it is not in the form asked for")
        return relations.same_relation(gold, answer, asked, self._equality)

    def _stated_values(self, value: Relation, *, rounding: bool) -> Sequence[Value]:
        """What `x = 3/7 ≈ 0.43` gives as the answer; nothing if it is a true equation.

        The 0.43 counts only with `rounding`, or 100/401 ≈ 0.25 would pass for 1/4.
        """
        if value.signs == "∈" and isinstance(value.sides[1], Bracketed | Collection):
            value = Relation(value.sides, "=")
        if not value.is_equation:
            return ()
        chain = relations.without_names(value, self._asked)
        values = [chain.sides[0]]
        for sign, side in zip(chain.signs, chain.sides[1:], strict=True):
            if self._restates(values[-1], side, lenient=False) or (rounding and sign == "≈"):
                values.append(side)
            elif self._restates(side, values[-1], lenient=True):
                values = [*values, side] if rounding else [side]
            elif sign == "=" and not self._restates(values[-1], side, lenient=True):
                return ()
            elif rounding:
                values.append(side)
        return values

    def _arrays(self, gold: Value, answer: Value) -> bool:
        if isinstance(gold, Bracketed) and isinstance(answer, Bracketed):
            return self._tuples(gold, answer)
        if isinstance(answer, Scalar):
            entries = _vector(gold)
            return self._ordered(entries, _components(answer, len(entries)) or [answer])
        if isinstance(gold, Matrix) != isinstance(answer, Matrix):
            first, second = _vector(gold), _vector(answer)
            if first and second:
                return self._ordered(first, second)
        ours, theirs = _rows(gold), _rows(answer)
        return 0 < len(ours) == len(theirs) and all(map(self._ordered, ours, theirs))

    def _tuples(self, gold: Bracketed, answer: Bracketed) -> bool:
        if not _brackets_agree(gold, answer, self._asked):
            return self._refuse("its brackets differ from the gold's")
        names = left_sides(answer.items)
        if len(set(names)) < len(names):
            return False  # [{x: 3}, {x: -2}] is two solutions, not a pair
        renamed = restatements(gold, answer, self._asked, self._equality)
        options = itertools.chain([answer], renamed)
        return any(self._ordered(gold.items, parts_of(option)) for option in options)

    def _singles(self, gold: Value, answer: Value) -> bool:
        asked, kinds = self._asked, {type(gold), type(answer)}
        if Figures in kinds:
            return quantities.names_relation(gold, answer, asked)
        if Numeral in kinds:
            same = quantities.same_numeral(gold, answer, asked)
            return same or self._refuse("its digits or its base differ from the gold's")
        if quantities.is_time(gold, asked) or (
            quantities.is_time(answer, asked) and not isinstance(gold, Ratio)
        ):
            return quantities.same_time(gold, answer, asked)
        if Words in kinds:
            return quantities.same_words(gold, answer)
        if isinstance(gold, Scalar) and isinstance(answer, Scalar):
            return self._scalars(gold, answer)
        if not quantities.same_ratio(gold, answer, self._equality):
            return False
        if isinstance(gold, Ratio) and isinstance(answer, Ratio):
            return self._in_form(Node("ratio", gold.terms), Node("ratio", answer.terms))
        if isinstance(gold, Ratio):
            return not asked.says(_WITH_COLON) or self._refuse("it is not in the form asked for")
        return not asked.text or asked.mentions(r"\b(ratio|odds)\b")

    def _scalars(self, gold: Scalar, answer: Scalar) -> bool:
        if quantities.is_spelled(gold, answer, self._asked):
            return quantities.same_words(gold, answer)
        if orders := quantities.growth_orders(gold.node, answer.node):
            return self._equality.proportional(*orders)
        pairs = quantities.comparable_values(gold, answer, self._asked)
        if any(self._equality.same(*pair) for pair in pairs):
            return self._in_form(gold.node, answer.node)
        return self._refuse(None if pairs else "its unit is not the right one")

    def _in_form(self, gold: Node, answer: Node) -> bool:
        fault = form_fault(gold, answer, self._asked, self._equality)
        return fault is None or self._refuse(fault)


def _unwrapped(value: Value) -> Value:
    """A list of one item is that item, and empty brackets are the empty set."""
    while isinstance(value, Collection) and len(value.items) == 1:
        value = value.items[0]
    if isinstance(value, Bracketed) and not value.items:
        return Collection(())
    return relations.as_assignments(value)


def _as_list(value: Value, other: Collection, asked: Asked, *, is_gold: bool) -> Collection | None:
    """A value as a list to set beside another list, if it can be seen as one."""
    if isinstance(value, Collection):
        return value
    if isinstance(value, Relation):
        if asked.wants_order and set(value.signs) in ({"<"}, {">"}):
            return Collection(value.sides, _IN_ORDER)
        if value.signs not in ("=", "∈") or not relations.is_name(value.sides[0], asked):
            return None
        return _as_list(value.sides[-1], other, asked, is_gold=is_gold)
    if isinstance(value, Matrix) and (entries := _vector(value)):
        value = Bracketed(entries, "⟨⟩")
    if isinstance(value, Bracketed):
        return _bracket_as_list(value, other, asked, is_gold)
    letters = spelling(value) or ""
    if letters.isalpha() and letters.isupper():  # ACF for A, C, F
        return Collection(tuple(map(Words, letters)), _IN_ORDER)
    return None


def _in_order_asked(parts: Collection, asked: Asked) -> Collection:
    """`8 goats, 12 ducks` in the order in which the problem asks for ducks and goats."""

    def label(part: Value) -> frozenset[str]:
        if isinstance(part, Relation) and isinstance(part.sides[0], Words):
            return frozenset([part.sides[0].text])
        return part.unit.nouns if isinstance(part, Scalar) and part.unit else frozenset()

    order = asked.in_order_asked([label(part) for part in parts.items])
    return parts._replace(items=tuple(parts.items[place] for place in order))


def _bracket_as_list(
    value: Bracketed, other: Collection, asked: Asked, is_gold: bool
) -> Collection | None:
    is_pair = len(value.items) == 2 and all(isinstance(item, Scalar) for item in value.items)
    if is_region(value) or (is_pair and asked.wants_interval):
        return None
    if relations.named_values(other, asked):
        return Collection(value.items, _IN_ORDER)
    if value.printed or (value.brackets == "[]" and not is_pair):
        return Collection(value.items)
    # A tuple may lose its parentheses, but a set or several values of x never make a tuple.
    if other.braced or left_sides(other.items) or other.joiner == "or" or value.brackets == "[]":
        return None
    ordered = asked.wants_order or asked.wants_point or (is_gold and not asked.wants_list)
    return Collection(value.items, _IN_ORDER) if ordered else None


def _brackets_agree(gold: Bracketed, answer: Bracketed, asked: Asked) -> bool:
    """Whether two kinds of bracket mean the same: they do for tuples, but not for intervals."""
    if gold.brackets == answer.brackets or len(gold.items) != 2:
        return True
    if is_region(gold) or is_region(answer):
        return False
    shapes = {gold.brackets, answer.brackets}
    is_python_list = any(side.printed and side.brackets == "[]" for side in (gold, answer))
    return "[]" not in shapes or asked.wants_point or (is_python_list and not asked.wants_interval)


def _rows(value: Value) -> Sequence[Sequence[Value]]:
    """The rows of a matrix or of a list of lists; none for other values."""
    if isinstance(value, Bracketed) and all(isinstance(row, Bracketed) for row in value.items):
        return list(map(parts_of, value.items))
    return value.rows if isinstance(value, Matrix) else ()


def _vector(value: Value) -> tuple[Value, ...]:
    """The entries of a tuple, a row or a column; none for other values."""
    if isinstance(value, Bracketed):
        return () if _rows(value) or is_region(value) else value.items
    found = _rows(value)
    is_thin = len(found) == 1 or all(len(row) == 1 for row in found)
    return tuple(entry for row in found for entry in row) if is_thin else ()


def _components(value: Scalar, count: int) -> tuple[Value, ...]:
    """The components of a vector written like `2i - k`; none for other values."""
    terms = value.node.args if value.node.op == "add" else (value.node,)
    axes = (Node("constant", text="i"), Node("symbol", text="j"), Node("symbol", text="k"))
    found = dict.fromkeys(axes[:count], ZERO)
    for term in terms:
        axis = term.unsigned.args[-1] if term.unsigned.op == "multiply" else term.unsigned
        if found.get(axis) is not ZERO:
            return ()
        found[axis] = term.replaced(axis, ONE)
    is_imaginary = count < 3 and found.get(axes[1]) is ZERO
    return () if is_imaginary else tuple(map(Scalar, found.values()))
