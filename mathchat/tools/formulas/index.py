"""Ranks a library's formulas against a question."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mathchat.tools.formulas.embedders import Embedder, Vectors
from mathchat.tools.formulas.keywords import Keywords
from mathchat.tools.formulas.library import Formula
from mathchat.tools.formulas.vector_cache import vectors_of
from mathchat.tools.formulas.wording import signs_in, without_markup

# Small models blur terms such as "median" and "mean", so a share of the keyword score is added.
_KEYWORD_WEIGHT = 0.4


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
        query = " ".join([without_markup(question), *signs_in(question)]).strip()
        scores = _KEYWORD_WEIGHT * np.array(self.keywords.scores(query))
        name = question.strip().casefold()
        scores[[formula.name.casefold() == name for formula in self.formulas]] = np.inf
        candidates = scores > 0
        if self.embedder and query:
            scores += await self._closeness(query, self.embedder)
            candidates[:] = True
        best = np.argsort(-scores, kind="stable")[:k]
        return [self.formulas[i] for i in best if candidates[i]]

    async def _closeness(self, query: str, embedder: Embedder) -> Vectors:
        """How near the query is to each formula's nearest wording, and to the centre of them all.

        It is in standard deviations, since each model has its own range of cosines.
        """
        (vector,) = await embedder.embed([query])
        starts = np.cumsum([0, *(len(_wordings(formula)) for formula in self.formulas[:-1])])
        nearest = np.maximum.reduceat(self.vectors @ vector, starts)
        centres = np.add.reduceat(self.vectors, starts)
        central = centres @ vector / np.linalg.norm(centres, axis=1).clip(1e-12)
        closeness: Vectors = (nearest + central) / max((nearest + central).std(), 1e-6)
        return closeness


def _wordings(formula: Formula) -> list[str]:
    return [f"{formula.name}. {formula.description}", *formula.also]
