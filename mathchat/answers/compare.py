"""Compare a typed answer with a typed gold."""

from collections.abc import Sequence
from dataclasses import replace

from mathchat.answers import quantities, relations
from mathchat.answers.asked import Asked
from mathchat.answers.equality import Equality
from mathchat.answers.forms import form_fault
from mathchat.answers.limits import UndefinedError
from mathchat.answers.nodes import Node
from mathchat.answers.regions import is_region, same_region
from mathchat.answers.values import (
    Bracketed,
    Choice,
    Collection,
    Matrix,
    Numeral,
    Qualified,
    Ratio,
    Relation,
    Scalar,
    Value,
    Words,
)

_EQUATION_OF = r"\b(an|the) equation (of|for)\b"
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
        if isinstance(gold, Collection) and gold.joiner == "alternatively":
            return any(self.same(option, answer) for option in gold.items)
        gold, answer = _unwrapped(gold), _unwrapped(answer)
        if isinstance(gold, Qualified) or isinstance(answer, Qualified):
            return self._qualified(gold, answer)
        if isinstance(gold, Choice) or isinstance(answer, Choice):
            return self._choices(gold, answer)
        if (is_region(gold) or is_region(answer)) and self._regions(gold, answer):
            return True
        if isinstance(gold, Collection) or isinstance(answer, Collection):
            return self._collections(gold, answer)
        if isinstance(gold, Relation) or isinstance(answer, Relation):
            return self._relations(gold, answer)
        if isinstance(gold, Bracketed | Matrix) or isinstance(answer, Bracketed | Matrix):
            return self._arrays(gold, answer)
        return self._singles(gold, answer)

    def _refuse(self, fault: str | None) -> bool:
        self.fault = fault or self.fault
        return False

    def _qualified(self, gold: Value, answer: Value) -> bool:
        values, conditions = [], []
        for side in (gold, answer):
            values.append(side.value if isinstance(side, Qualified) else side)
            conditions.append(side.condition if isinstance(side, Qualified) else "")
        if not self.same(*values):
            return False
        agree = relations.same_condition(conditions[0], conditions[1], self._asked)
        return agree or self._refuse("its condition differs from the gold's")

    def _choices(self, gold: Value, answer: Value) -> bool:
        if isinstance(gold, Choice) and isinstance(answer, Choice):
            return gold.letter == answer.letter
        if isinstance(gold, Choice):
            return self.same(Words(gold.letter), answer) or self.same(gold.content, answer)
        if not isinstance(answer, Choice):
            return False
        letter = quantities.spelling(gold) or ""
        by_letter = len(letter) == 1 and letter.isalpha()
        return self.same(gold, Words(answer.letter) if by_letter else answer.content)

    def _regions(self, gold: Value, answer: Value) -> bool:
        pairs = [x for x in (gold, answer) if isinstance(x, Bracketed) and x.brackets == "()"]
        if pairs and self._asked.wants_point:
            return False
        try:
            return same_region(gold, answer, self._equality)
        except UndefinedError:
            return False

    def _collections(self, gold: Value, answer: Value) -> bool:
        if isinstance(gold, Collection) and isinstance(answer, Collection):
            return self._lists(gold, answer)
        if isinstance(gold, Collection):
            listed = self._as_list(answer, gold)
            return listed is not None and self._lists(gold, listed)
        if not isinstance(answer, Collection):
            return False
        if answer.joiner == "or" and all(self.same(gold, item) for item in answer.items):
            return True  # 1/2 or 0.5
        listed = self._as_list(gold, answer)
        if listed is not None and self._lists(listed, answer):
            return True
        wanted = [
            item
            for item in answer.items
            if isinstance(item, Relation) and item.sides[0] in self._asked.subjects
        ]
        is_system = relations.as_tuple(answer, self._asked) is not None
        return is_system and len(wanted) == 1 and self.same(gold, wanted[0])

    def _as_list(self, value: Value, other: Collection) -> Collection | None:
        """A value as a list to set beside another; the joiner `then` marks a fixed order."""
        if isinstance(value, Relation):
            if self._asked.wants_order and set(value.signs) in ({"<"}, {">"}):
                return Collection(value.sides, "then")
            named = value.signs in "=∈" and relations.is_name(value.sides[0], self._asked)
            last = value.sides[-1]
            if not named:
                return None
            return last if isinstance(last, Collection) else self._as_list(last, other)
        if isinstance(value, Matrix):
            return Collection(column, "then") if (column := _vector(value)) else None
        if isinstance(value, Bracketed):
            return self._bracket_as_list(value, other)
        letters = quantities.spelling(value) or ""
        if letters.isalpha() and letters.isupper():
            return Collection(tuple(map(Words, letters)), "then")
        return None

    def _bracket_as_list(self, value: Bracketed, other: Collection) -> Collection | None:
        may_be_interval = len(value.items) == 2 and all(isinstance(x, Scalar) for x in value.items)
        if may_be_interval and (self._asked.wants_interval or is_region(value)):
            return None
        if relations.as_tuple(other, self._asked) or (self._asked.wants_point and may_be_interval):
            return Collection(value.items, "then")
        if value.printed or (value.brackets == "[]" and not may_be_interval):
            return Collection(value.items)
        is_open = other.joiner == "," and not self._asked.wants_list and not other.braced
        ordered = self._asked.wants_order or (is_open and value.brackets != "[]")
        return Collection(value.items, "then") if ordered else None

    def _lists(self, gold: Collection, answer: Collection) -> bool:
        if len(gold.items) != len(answer.items):
            return self._refuse(f"it has {len(answer.items)} parts; the gold has {len(gold.items)}")
        tuples = [relations.as_tuple(side, self._asked) for side in (gold, answer)]
        if all(tuples):
            return self._unordered(gold.items, answer.items)
        if tuples[0] or "then" in (gold.joiner, answer.joiner) or self._asked.wants_order:
            first, second = tuples[0] or gold, tuples[1] or answer
            if self._ordered(first.items, second.items):
                return True
            shuffled = self._unordered(first.items, second.items)
            return self._refuse("its parts are in the wrong order" if shuffled else None)
        return self._unordered(gold.items, answer.items)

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

    def _relations(self, gold: Value, answer: Value) -> bool:
        if isinstance(gold, Relation) and isinstance(answer, Relation):
            return self._two_relations(gold, relations.with_gold_letters(gold, answer, self._asked))
        if isinstance(gold, Relation):
            constant = isinstance(answer, Scalar) and not answer.node.variables()
            if constant and self._asked.says(_EQUATION_OF):
                return self._refuse("it is a number, and the problem asks for an equation")
            return any(self.same(value, answer) for value in self._stated_values(gold))
        if not isinstance(answer, Relation):
            return False
        if relations.names_another_unknown(answer.sides[0], self._asked):
            return self._refuse("it gives the value of another unknown")
        return any(self.same(gold, value) for value in self._stated_values(answer))

    def _two_relations(self, gold: Relation, answer: Relation) -> bool:
        name, other = gold.sides[0], answer.sides[0]
        if gold.is_equation and answer.is_equation and relations.is_name(name, self._asked):
            if _stem(name) == _stem(other) or isinstance(other, Words):
                golds, answers = self._stated_values(gold), self._stated_values(answer)
                return any(self.same(a, b) for a in golds for b in answers)
            if self._asked.says(_SOLVED_FOR_Y):
                return self._refuse("it is not in the form asked for")
        return relations.same_relation(gold, answer, self._asked, self._equality)

    def _stated_values(self, value: Relation) -> Sequence[Value]:
        """What `x = 3/7 ≈ 0.43` gives as the answer; nothing if it is a true equation."""
        sides, signs = value.sides, value.signs
        if signs == "∈" and isinstance(sides[1], Bracketed | Collection):
            signs = "="
        if signs.strip("=≈"):
            return ()
        while signs and relations.is_name(sides[0], self._asked):
            sides, signs = sides[1:], signs[1:]
        rough = Comparison(Asked(""), replace(self._equality, lenient=True))
        for place, sign in enumerate(signs):
            if not rough.same(sides[place], sides[place + 1]):
                return sides[: place + 1] if sign == "≈" else ()
        return sides

    def _arrays(self, gold: Value, answer: Value) -> bool:
        if isinstance(gold, Bracketed) and isinstance(answer, Bracketed):
            return self._brackets_agree(gold, answer) and self._ordered(gold.items, answer.items)
        if isinstance(gold, Matrix) != isinstance(answer, Matrix):
            first, second = _vector(gold), _vector(answer)
            if first and second:
                return self._ordered(first, second)
        rows, other_rows = _rows(gold), _rows(answer)
        return 0 < len(rows) == len(other_rows) and all(map(self._ordered, rows, other_rows))

    def _brackets_agree(self, gold: Bracketed, answer: Bracketed) -> bool:
        if gold.brackets == answer.brackets or len(gold.items) != 2 or self._asked.wants_point:
            return True
        shapes = {gold.brackets, answer.brackets}
        if "⟨⟩" in shapes:
            return shapes <= {"⟨⟩", "()"} or gold.printed or answer.printed
        # A program may return a pair as a list, but (2, 9) is never the closed interval.
        as_list = any(side.printed and side.brackets == "[]" for side in (gold, answer))
        agree = as_list and shapes == {"()", "[]"} and not self._asked.wants_interval
        return agree or self._refuse("its brackets differ from the gold's")

    def _singles(self, gold: Value, answer: Value) -> bool:
        asked, kinds = self._asked, {type(gold), type(answer)}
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
        return True

    def _scalars(self, gold: Scalar, answer: Scalar) -> bool:
        if quantities.is_spelled(gold, answer, self._asked):
            return quantities.same_words(gold, answer)
        pairs = quantities.comparable_values(gold, answer, self._asked)
        if any(self._equality.same(*pair) for pair in pairs):
            return self._in_form(gold.node, answer.node)
        return self._refuse(None if pairs else "its unit is not the right one")

    def _in_form(self, gold: Node, answer: Node) -> bool:
        fault = form_fault(gold, answer, self._asked, self._equality)
        return fault is None or self._refuse(fault)


def _unwrapped(value: Value) -> Value:
    while isinstance(value, Collection) and len(value.items) == 1:
        value = value.items[0]
    if isinstance(value, Bracketed) and not value.items:
        return Collection(())
    return relations.as_assignments(value)


def _stem(name: Value) -> Value | str:
    """`x_1 = 2` and `x = 2` give the same unknown, but `a_1` and `a_n` may not."""
    if isinstance(name, Scalar) and name.node.op == "symbol" and name.node.text[0] in "xz":
        return name.node.text.partition("_")[0]
    return name


def _rows(value: Value) -> Sequence[Sequence[Value]]:
    if isinstance(value, Bracketed) and all(isinstance(row, Bracketed) for row in value.items):
        return [row.items for row in value.items if isinstance(row, Bracketed)]
    return value.rows if isinstance(value, Matrix) else ()


def _vector(value: Value) -> tuple[Value, ...]:
    if isinstance(value, Bracketed):
        return () if _rows(value) or is_region(value) else value.items
    rows = _rows(value)
    is_thin = len(rows) == 1 or all(len(row) == 1 for row in rows)
    return tuple(entry for row in rows for entry in row) if is_thin else ()
