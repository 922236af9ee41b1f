"""Keyword search: BM25 over words, and in Chinese and Japanese over characters and their pairs."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TERM = re.compile(rf"([{_UNSPACED}]+)|([^\W\d_{_UNSPACED}]{{3,}})")
_ENDING = re.compile(r"(?<=...)(ies|ing|ed|es|ly|(?<!s)s|e|y)$")
_FILLER = re.compile(
    "the|and|for|are|its|that|this|with|from|what|how|which|when|has|have|find|can|does|into|"
    "their|you|given|there|they|them|was|will|formula|value"
)
_SATURATION = 1.2
_LENGTH_EFFECT = 0.5


class Keywords:
    """Scores documents against a query."""

    def __init__(self, documents: Sequence[str]) -> None:
        self._counts = [Counter(terms(document)) for document in documents]
        total = len(documents)
        holders = Counter(term for counts in self._counts for term in counts)
        self._rarity = {t: math.log(1 + (total - n + 0.5) / (n + 0.5)) for t, n in holders.items()}
        mean = sum(counts.total() for counts in self._counts) / total or 1
        self._damping = [
            _SATURATION * (1 + _LENGTH_EFFECT * (counts.total() / mean - 1))
            for counts in self._counts
        ]

    def scores(self, query: str) -> list[float]:
        """A score for each document, which is 0 if it shares no term with the query."""
        wanted = sorted(self._rarity.keys() & set(terms(query)))
        return [
            sum(self._rarity[t] * counts[t] / (counts[t] + damping) for t in wanted if t in counts)
            for counts, damping in zip(self._counts, self._damping, strict=True)
        ]


def terms(text: str) -> Iterator[str]:
    """The searchable terms of a text, with English endings cut off."""
    for run, word in _TERM.findall(unicodedata.normalize("NFKC", text).casefold()):
        yield from run
        yield from (run[i : i + 2] for i in range(len(run) - 1))
        if word and not _FILLER.fullmatch(word):
            yield _ENDING.sub("", word)
