"""Which slot of the key-value store holds which token. Equal beginnings share their slots."""

from collections import OrderedDict

_START = -1


class PrefixCache:
    """A trie of tokens in a fixed number of slots.

    A text is a path: the list of its tokens' slots. Slots that no path holds keep their
    contents until their room is needed, so a conversation's next turn finds the last.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._slots: dict[tuple[int, int], int] = {}
        self._edges: list[tuple[int, int]] = []
        self._holders: list[int] = []
        self._idle: OrderedDict[int, None] = OrderedDict()

    @property
    def room(self) -> int:
        """How many tokens can be added now."""
        return self.capacity - len(self._edges) + len(self._idle)

    def follow(self, path: list[int], token: int) -> bool:
        """Lengthen `path` by `token` if that is cached, and say whether it was."""
        slot = self._slots.get(_edge(path, token))
        if slot is None:
            return False
        self._idle.pop(slot, None)
        self._holders[slot] += 1
        path.append(slot)
        return True

    def add(self, path: list[int], token: int) -> None:
        """Lengthen `path` by a new slot, which the caller must fill."""
        edge = _edge(path, token)
        if len(self._edges) < self.capacity:
            slot = len(self._edges)
            self._edges.append(edge)
            self._holders.append(1)
        else:
            slot, _ = self._idle.popitem(last=False)
            del self._slots[self._edges[slot]]
            self._edges[slot], self._holders[slot] = edge, 1
        self._slots[edge] = slot
        path.append(slot)

    def release(self, path: list[int]) -> None:
        """Let go of a path."""
        # From the end, so that a token is always evicted before the one that it follows.
        for slot in reversed(path):
            self._holders[slot] -= 1
            if not self._holders[slot]:
                self._idle[slot] = None


def _edge(path: list[int], token: int) -> tuple[int, int]:
    return path[-1] if path else _START, token
