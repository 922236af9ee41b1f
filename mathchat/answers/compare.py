"""Compare a typed answer with a typed gold."""

from collections.abc import Sequence
from dataclasses import replace

from mathchat.answers import containers, families, quantities, relations
from mathchat.answers.asked import Asked
from mathchat.answers.conditions import same_condition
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
        if isinstance(gold, Collection) and gold.joiner == "alternatively":
            return any(self.same(option, answer) for option in gold.items)
        gold, answer = containers.unwrapped(gold), containers.unwrapped(answer)
        by_cases = families.is_piecewise(gold) or families.is_piecewise(answer)
        if by_cases and families.same_piecewise(gold, answer, self._asked, self._equality):
            return True
        if isinstance(gold, Bracketed | Collection) or isinstance(answer, Bracketed):
            gold, answer = containers.as_system(gold), containers.as_system(answer)
        return self._by_kind(gold, answer)

    def _by_kind(self, gold: Value, answer: Value) -> bool:
        if isinstance(gold, Qualified) or isinstance(answer, Qualified):
            return self._qualified(gold, answer)
        if isinstance(gold, Choice) or isinstance(answer, Choice):
            return self._choices(gold, answer)
        if (as_regions := self._regions(gold, answer)) is not None:
            return as_regions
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
        agree = same_condition(conditions[0], conditions[1], self._asked)
        return agree or self._refuse("its condition differs from the gold's")

    def _choices(self, gold: Value, answer: Value) -> bool:
        if isinstance(gold, Choice) and isinstance(answer, Choice):
            return gold.letter == answer.letter and self.same(gold.content, answer.content)
        if isinstance(gold, Choice):
            return self.same(Words(gold.letter), answer) or self.same(gold.content, answer)
        if not isinstance(answer, Choice):
            return False
        letter = quantities.spelling(gold) or ""
        by_letter = len(letter) == 1 and letter.isalpha()
        return self.same(gold, Words(answer.letter) if by_letter else answer.content)

    def _regions(self, gold: Value, answer: Value) -> bool | None:
        """The comparison as sets of real numbers, or None if they are not both such sets."""
        if not (is_region(gold) or (is_region(answer) and not self._asked.wants_point)):
            return None
        try:
            return same_region(gold, answer, self._equality)
        except UndefinedError:
            return None

    def _collections(self, gold: Value, answer: Value) -> bool:
        if isinstance(gold, Collection) and isinstance(answer, Collection):
            return self._lists(gold, answer)
        if isinstance(gold, Collection):
            listed = containers.as_list(answer, gold, self._asked, is_gold=False)
            return listed is not None and self._lists(gold, listed)
        if not isinstance(answer, Collection):
            return False
        if answer.joiner == "or" and all(self.same(gold, item) for item in answer.items):
            return True  # 1/2 or 0.5
        listed = containers.as_list(gold, answer, self._asked, is_gold=True)
        if listed is not None and self._lists(listed, answer):
            return True
        wanted = [
            item
            for item in answer.items
            if isinstance(item, Relation) and item.sides[0] in self._asked.subjects
        ]
        is_system = relations.as_tuple(answer, self._asked) is not None
        return is_system and len(wanted) == 1 and self.same(gold, wanted[0])

    def _lists(self, gold: Collection, answer: Collection) -> bool:
        tuples = [relations.as_tuple(side, self._asked) for side in (gold, answer)]
        gold, answer = (
            Collection(relations.unchained(*side.items), side.joiner) if named else side
            for side, named in zip((gold, answer), tuples, strict=True)
        )
        if len(gold.items) != len(answer.items):
            return self._refuse(f"it has {len(answer.items)} parts; the gold has {len(gold.items)}")
        if {gold.joiner, answer.joiner} == {"and", "or"} and is_region(gold):
            return False
        if all(tuples):
            return self._unordered(gold.items, answer.items)
        fixed = containers.IN_ORDER in (gold.joiner, answer.joiner)
        if tuples[0] or fixed or self._asked.wants_order:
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
            renamed = relations.with_gold_letters(gold, answer, self._asked)
            return any(self._two_relations(gold, option) for option in dict.fromkeys(renamed))
        if isinstance(gold, Relation):
            constant = isinstance(answer, Scalar) and not answer.node.variables()
            if constant and self._asked.says(_EQUATION_OF):
                return self._refuse("it is a number, and the problem asks for an equation")
            return any(
                self.same(value, answer) for value in self._stated_values(gold, rounding=True)
            )
        if not isinstance(answer, Relation):
            return False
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
        exact, rough = (
            Comparison(Asked(""), replace(self._equality, lenient=lenient)).same
            for lenient in (False, True)
        )
        values = [chain.sides[0]]
        for sign, side in zip(chain.signs, chain.sides[1:], strict=True):
            if exact(values[-1], side) or (rounding and sign == "≈"):
                values.append(side)
            elif rough(side, values[-1]):
                values = [*values, side] if rounding else [side]
            elif sign == "=" and not rough(values[-1], side):
                return ()
            elif rounding:
                values.append(side)
        return values

    def _arrays(self, gold: Value, answer: Value) -> bool:
        if isinstance(gold, Bracketed) and isinstance(answer, Bracketed):
            return self._tuples(gold, answer)
        if isinstance(answer, Scalar):
            entries = containers.vector(gold)
            return self._ordered(entries, containers.components(answer, len(entries)) or [answer])
        if isinstance(gold, Matrix) != isinstance(answer, Matrix):
            first, second = containers.vector(gold), containers.vector(answer)
            if first and second:
                return self._ordered(first, second)
        rows, other_rows = containers.rows(gold), containers.rows(answer)
        return 0 < len(rows) == len(other_rows) and all(map(self._ordered, rows, other_rows))

    def _tuples(self, gold: Bracketed, answer: Bracketed) -> bool:
        if not containers.brackets_agree(gold, answer, self._asked):
            return self._refuse("its brackets differ from the gold's")
        names = [item.sides[0] for item in answer.items if isinstance(item, Relation)]
        if len(set(names)) < len(names):
            return False  # [{x: 3}, {x: -2}] is two solutions, not a pair
        renamed = relations.with_gold_parameters(gold, answer, self._asked)
        return any(self._ordered(gold.items, option.items) for option in renamed)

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
        if isinstance(gold, Ratio):
            return not asked.says(_WITH_COLON) or self._refuse("it is not in the form asked for")
        return not asked.text or asked.mentions(r"\b(ratio|odds)\b")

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
