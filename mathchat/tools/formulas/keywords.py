"""Keyword search: BM25 over words, and in Chinese and Japanese over characters and their pairs."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import starmap

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TERM = re.compile(rf"([{_UNSPACED}]+)|([^\W\d_{_UNSPACED}]{{3,}})")
_ENDING = re.compile(r"(?<=...)(ies|ing|ed|es|ly|(?<!s)s|e|y)$")
_FILLER = re.compile(
    "the|and|for|are|its|that|this|with|from|what|how|which|when|has|have|find|can|does|into|"
    "their|you|given|there|they|them|was|will|formula|value"
)
_CHINESE_FILLER = re.compile("公式|怎样|怎么|什么|是多少|已知")
_SATURATION = 1.2
_LENGTH_EFFECT = 0.5


class Keywords:
    """Scores documents against a query, each given as its terms."""

    def __init__(self, documents: Sequence[Iterable[str]]) -> None:
        self._counts = [Counter(document) for document in documents]
        total = len(documents)
        holders = Counter(term for counts in self._counts for term in counts)
        self._rarity = {t: math.log(1 + (total - n + 0.5) / (n + 0.5)) for t, n in holders.items()}
        self._rarest = max(self._rarity.values(), default=1)
        mean = sum(counts.total() for counts in self._counts) / total or 1
        self._damping = [
            _SATURATION * (1 + _LENGTH_EFFECT * (counts.total() / mean - 1))
            for counts in self._counts
        ]

    def scores(self, query: Iterable[str]) -> list[float]:
        """A score for each document, which is 0 if it shares no term with the query."""
        wanted = sorted(self._rarity.keys() & set(query))
        return [
            sum(self._rarity[t] * counts[t] / (counts[t] + damping) for t in wanted if t in counts)
            for counts, damping in zip(self._counts, self._damping, strict=True)
        ]

    def weight(self, some: Set[str]) -> float:
        """How much the terms tell. One that no document has counts as the rarest."""
        return math.fsum(self._rarity.get(term, self._rarest) for term in some)


class Phrases:
    """Scores documents by the one phrase of theirs that is most like the whole query."""

    def __init__(self, documents: Sequence[Iterable[str]], keywords: Keywords) -> None:
        self._weight = keywords.weight
        sets = ([frozenset(terms(phrase)) for phrase in document] for document in documents)
        self._phrases = [[(phrase, self._weight(phrase)) for phrase in own] for own in sets]

    def scores(self, query: Iterable[str]) -> list[float]:
        """From 0, if no term is shared, to 1 if a phrase has just the query's terms."""
        wanted = set(query)
        total = self._weight(wanted)

        def likeness(phrase: frozenset[str], weight: float) -> float:
            shared = wanted & phrase
            return self._weight(shared) ** 2 / (weight * total) if shared else 0

        return [max(starmap(likeness, own), default=0) for own in self._phrases]


def terms(text: str) -> Iterator[str]:
    """The searchable terms of a text, with English endings cut off."""
    plain = _CHINESE_FILLER.sub(" ", unicodedata.normalize("NFKC", text).casefold())
    for run, word in _TERM.findall(plain):
        yield from run
        yield from (run[i : i + 2] for i in range(len(run) - 1))
        if word and not _FILLER.fullmatch(word):
            yield _ENDING.sub("", word)
