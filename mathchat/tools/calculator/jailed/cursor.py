"""A position in a list of tokens."""

from collections.abc import Iterator
from contextlib import contextmanager

from .vocabulary import ReadError

MAX_DEPTH = 60


class Cursor:
    """Reads tokens from left to right. Past the end, every token is the empty string."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens
        self.position = 0
        self._depth = 0

    def peek(self, ahead: int = 0) -> str:
        """A coming token."""
        index = self.position + ahead
        return self.tokens[index] if 0 <= index < len(self.tokens) else ""

    def take(self) -> str:
        """The next token, which is passed."""
        self.position += 1
        return self.peek(-1)

    def accept(self, *tokens: str) -> str:
        """The next token if it is one of these, or else the empty string."""
        return self.take() if self.peek() in tokens else ""

    def expect(self, token: str) -> None:
        """Pass `token`, which must come next."""
        if not self.accept(token):
            raise self.error(f"expected '{token}'")

    def error(self, message: str) -> ReadError:
        """An error that says where the reader is."""
        before = " ".join(self.tokens[max(0, self.position - 6) : self.position])
        found = f"found '{self.peek()}'" if self.peek() else "the text ends"
        return ReadError(f"{message}, but {found}" + (f" after '{before}'" if before else ""))

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Counts a level of nesting, and refuses too many."""
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ReadError(f"the text is nested over {MAX_DEPTH} levels deep")
        yield
        self._depth -= 1
