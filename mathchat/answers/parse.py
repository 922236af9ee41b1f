"""Parse a whole answer: lists, relations, brackets, matrices, units and words."""

from mathchat.answers.limits import MAX_ITEMS, LimitError, UnreadableError
from mathchat.answers.nodes import Node, call, multiply, number
from mathchat.answers.parse_arithmetic import ArithmeticParser
from mathchat.answers.tokens import END, Token
from mathchat.answers.units import unit_name
from mathchat.answers.vocabulary import NOT_UNITS, SCALES

_RELATIONS = ("=", "≈", "<", ">", "≤", "≥", "≠", "∈", "∉")
_CLOSERS = {"(": (")", "]"), "[": ("]", ")"), "{": ("}",), "⦃": ("⦄",), "⟨": ("⟩",)}
_ALL_CLOSERS = (")", "]", "}", "⦄", "⟩")
_MATRICES = ("matrix", "pmatrix", "bmatrix", "smallmatrix", "array")
_ROWS = ("cases", "aligned", "align", "align*", "gathered")
_CASES = ("for", "if", "when", "otherwise")
_MAX_CASE_TOKENS = 40
_MAX_UNIT_WORDS = 6


def parse(tokens: list[Token]) -> Node:
    """The tree of a whole answer."""
    parser = _Parser(tokens)
    node = parser.alternatives()
    if parser.peek() != END:
        raise UnreadableError(f"it has an unexpected {parser.peek().text}")
    return node


class _Parser(ArithmeticParser):
    def alternatives(self) -> Node:
        """Parse lists joined by `or`, semicolons or row ends, which bind less than commas."""
        items, joiner = [self._listing()], ","
        while sign := self.accept("or", ";", "⏎"):
            if self.peek().text.startswith("\\end"):
                break
            sign = self.accept("alternatively", "or", "and") or sign
            joiner = sign if sign in ("or", "alternatively") else joiner
            items.append(self._listing())
        return _joined(items, joiner)

    def _listing(self) -> Node:
        items, joiner = [self._item()], ","
        while sign := self.accept(",", "and"):
            if self.at("or", "⏎") or self.peek().text.startswith("\\end"):
                break
            joiner = self.accept("and") or (sign if sign == "and" else joiner)
            items.append(self._item())
        return _joined(items, joiner)

    def _item(self) -> Node:
        node = self._relation()
        if self.at(",") and (self.peek(1).kind == "qualifier" or self._at_domain()):
            self.take()
        elif self.peek().kind != "qualifier":
            return node
        return Node("qualified", (node,), self._condition())

    def _at_domain(self) -> bool:
        """Whether something like `, k ∈ ℤ` comes next."""
        return self.peek(2).text == "∈" and self.peek(3).text in tuple("ℝℤℕℚℂ")

    def _condition(self) -> str:
        words, depth = [], 0
        while (token := self.peek()) != END and not token.text.startswith("\\end"):
            new_formula = token.text in (",", "and") and self._formula_follows()
            if not depth and (self.at("or", ";", "⏎", *_ALL_CLOSERS) or new_formula):
                break
            depth += (token.text in _CLOSERS) - (token.text in _ALL_CLOSERS)
            words.append(self.take().text)
        return " ".join(word for word in words if word not in "{},.")

    def _formula_follows(self) -> bool:
        """Whether the comma or "and" that comes next ends a condition."""
        if "(" in (self.peek(1).text, self.peek(2).text):
            return True
        coming = (self.peek(ahead) for ahead in range(2, _MAX_CASE_TOKENS))
        return self.peek(1).kind != "qualifier" and any(token.text in _CASES for token in coming)

    def _relation(self) -> Node:
        self.accept("=", "≈")
        sides, signs = [self._sets()], ""
        while sign := self.accept(*_RELATIONS):
            signs += self.accept("≈") or sign
            sides.append(self._sets())
        return Node("relation", tuple(sides), signs) if signs else sides[0]

    def _sets(self) -> Node:
        node = self._quantity()
        if not (sign := self.accept("∪", "∩", "∖")):
            return node
        operands = [node, self._quantity()]
        while following := self.accept("∪", "∩", "∖"):
            if following != sign:
                operands, sign = [Node("region", tuple(operands), sign)], following
                self._check_depth(operands[0])
            operands.append(self._quantity())
        return Node("region", tuple(operands), sign)

    def _check_depth(self, region: Node) -> None:
        if region.op == "region" and region.args:
            with self.nested():
                self._check_depth(region.args[0])

    def _quantity(self) -> Node:
        parts = [self.sum()]
        while self.accept(":"):
            parts.append(self.sum())
        if len(parts) == 2 and parts[0].op == "words":
            return Node("relation", tuple(parts), "=")
        node = Node("ratio", tuple(parts)) if len(parts) > 1 else parts[0]
        if self.peek().kind == "word" and self.peek().text.lower() in SCALES:
            node = multiply(node, number(SCALES[self.take().text.lower()]))
        return Node("unit", (node,), self._unit()) if self.peek().kind == "word" else node

    def _unit(self) -> str:
        words: list[str] = []
        while self.peek().kind == "word" or self.at("/", "^"):
            if self.accept("^"):
                braced = self.accept("{")
                words.append("^" + self.accept("-") + self.take().text)
                if braced:
                    self.expect("}")
            elif self.accept("/"):
                words += ["/", self.take().text.lower()]
            else:
                words.append(self.take().text.lower())
        doubtful = (NOT_UNITS | SCALES.keys()).intersection(words)
        if unit_name(words[0]):
            doubtful -= {"squared", "cubed"}
        if doubtful or len(words) > _MAX_UNIT_WORDS or any(word[0].isdigit() for word in words):
            raise UnreadableError("the words after the value are not a unit")
        return " ".join(words)

    def structure(self) -> Node:
        token = self.peek()
        if token.kind == "word":
            return self._words()
        if self.at(*_CLOSERS):
            return self._bracket()
        if sign := self.accept("ℝ", "∅", "ℤ", "ℕ", "ℚ", "ℂ"):
            special = {"ℝ": Node("region", text="ℝ"), "∅": Node("brackets", text="⦃⦄")}
            return special.get(sign, Node("words", text=sign))
        if token.text.startswith("\\begin"):
            return self._environment(self.take().text.removeprefix("\\begin")[1:-1])
        raise UnreadableError(f"it has an unexpected {self.take().text}")

    def _words(self) -> Node:
        words = [self.take().text]
        if len(words[0]) > 1 or self.peek().kind == "word":
            while self.peek().kind in ("word", "number"):
                words.append(self.take().text)
        return Node("words", text=" ".join(words))

    def arguments(self) -> tuple[Node, ...]:
        self.expect("(")
        items = [self._relation()]
        while self.accept(","):
            items.append(self._relation())
        self.expect(")")
        return tuple(items)

    def _bracket(self) -> Node:
        opener = self.take().text
        outer, self._inside_bars = self._inside_bars, False
        inner = Node("list", text=",") if self.at(*_CLOSERS[opener]) else self.alternatives()
        if opener == "{" and (infix := self.accept("\\over", "\\choose")):
            parts = (inner, self.sum())
            inner = Node("divide", parts) if infix == "\\over" else call("binom", *parts)
        self._inside_bars = outer
        brackets = opener + self.expect(*_CLOSERS[opener])
        if inner.op == "list" and inner.text == ",":
            return Node("brackets", inner.args, "⦃⦄" if opener == "{" else brackets)
        if brackets in ("(]", "[)"):
            raise UnreadableError("an interval has only one end")
        return Node("brackets", (inner,), brackets) if opener == "⦃" else inner

    def _environment(self, name: str) -> Node:
        if name in _MATRICES:
            node = self._matrix()
        elif name in _ROWS:
            self._drop_alignment(name)
            node = self.alternatives()
        else:
            raise UnreadableError(f"it has an unknown environment, {name}")
        self.expect(f"\\end{{{name}}}")
        return node

    def _drop_alignment(self, name: str) -> None:
        """Remove each `&`; in `cases` it starts a condition."""
        kept: list[Token] = []
        while not self.peek().text.startswith("\\end"):
            token = self.take()
            if token.text == "," and self.at("&"):
                continue
            if token.text != "&":
                kept.append(token)
            elif name == "cases" and self.peek().kind != "qualifier" and not self.at("="):
                kept.append(Token("qualifier", "if"))
        self._rest += kept[::-1]

    def _matrix(self) -> Node:
        rows = []
        while not self.peek().text.startswith("\\end"):
            cells = [self.sum()]
            while self.accept("&"):
                cells.append(self.sum())
            rows.append(Node("list", tuple(cells)))
            if not self.accept("⏎"):
                break
        return Node("matrix", tuple(rows))


def _joined(items: list[Node], joiner: str) -> Node:
    if len(items) > MAX_ITEMS:
        raise LimitError(f"it lists more than {MAX_ITEMS} items")
    return Node("list", tuple(items), joiner) if len(items) > 1 else items[0]
