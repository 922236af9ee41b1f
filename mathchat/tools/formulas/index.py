"""Ranks a library's formulas against a question."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from mathchat.tools.formulas.embedders import Embedder, Vectors
from mathchat.tools.formulas.keywords import Keywords
from mathchat.tools.formulas.library import Formula
from mathchat.tools.formulas.vector_cache import vectors_of

MAX_QUERY_CHARS = 2000
# What a keyword score adds to a cosine. Small models blur terms such as "median" and "mean".
_KEYWORD_WEIGHT = 0.08
_MARKUP = re.compile(
    r"\[asy\].*?\[/asy\]|\\(?:[dt]?frac|left|right|text\w*|math\w+|cdots?|ldots|dots)\b|[$\\{}]",
    re.DOTALL,
)


@dataclass(frozen=True)
class Index:
    """A library that is ready to be searched: by keywords alone if it has no `embedder`."""

    formulas: list[Formula]
    keywords: Keywords
    embedder: Embedder | None
    vectors: Vectors
    """A row for each wording of each formula, in order."""

    @classmethod
    async def build(cls, formulas: list[Formula], embedder: Embedder | None) -> Self:
        """Index the formulas' words. Their notation is left out, as it dilutes the match."""
        keywords = Keywords([" ; ".join(_wordings(formula)) for formula in formulas])
        texts = [text for formula in formulas for text in _wordings(formula)]
        vectors = await vectors_of(texts, embedder) if embedder else np.empty(0, np.float32)
        return cls(formulas, keywords, embedder, vectors)

    async def search(self, question: str, k: int) -> list[Formula]:
        """The best `k` formulas. One that is asked for by its name comes first."""
        query = " ".join(_MARKUP.sub(" ", question[: 10 * MAX_QUERY_CHARS]).split())
        query = query[:MAX_QUERY_CHARS]
        if not query:
            return []
        scores = _KEYWORD_WEIGHT * np.array(self.keywords.scores(query))
        if self.embedder:
            scores += await self._closeness(query, self.embedder)
        scores[[formula.name.casefold() == query.casefold() for formula in self.formulas]] = np.inf
        best = np.argsort(-scores, kind="stable")[:k]
        return [self.formulas[i] for i in best if scores[i] > 0]

    async def _closeness(self, query: str, embedder: Embedder) -> Vectors:
        """For each formula, the cosine of its wording that is nearest to the query."""
        (vector,) = await embedder.embed([query])
        starts = np.cumsum([0, *(len(_wordings(formula)) for formula in self.formulas[:-1])])
        closeness: Vectors = np.maximum.reduceat(self.vectors @ vector, starts)
        return closeness


def _wordings(formula: Formula) -> list[str]:
    return [f"{formula.name}. {formula.description}", *formula.also]
