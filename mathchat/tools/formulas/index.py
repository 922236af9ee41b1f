"""Ranks a library's formulas against a question, with their vectors kept on disk."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, chain

import numpy as np

from mathchat.errors import MathChatError
from mathchat.files import cache_folder, write_whole
from mathchat.serial import digest
from mathchat.tools.formulas.embeddings import Embedder, Vectors
from mathchat.tools.formulas.keywords import Keywords, Phrases, in_words, shapes_in, terms
from mathchat.tools.formulas.library import Formula

_SAME_VECTOR = 0.999

# Small models blur terms such as "median" and "mean", so a share of the keyword score is added.
_KEYWORD_WEIGHT = 0.4
# They read notation poorly too, so its shapes are matched with those of the examples.
_SHAPE_WEIGHT = 0.18
# A short query names a concept, which many formulas may mention and only one is called by.
_PHRASE_WEIGHT = 4
_BETWEEN_PHRASES = re.compile("[\uff1a\uff1b\uff0c\u3001]")  # Chinese colons and commas.


async def _vectors_of(texts: Sequence[str], embedder: Embedder) -> Vectors:
    """The texts' vectors. One is made anew each time, to see that the model is still the same."""
    path = cache_folder() / "formulas" / f"{digest(embedder.source, texts)}.npy"
    (probe,) = await embedder.embed(texts[:1])
    with suppress(OSError, ValueError, EOFError):
        kept: Vectors = np.load(path)
        if kept.shape == (len(texts), len(probe)) and kept[0] @ probe > _SAME_VECTOR:
            return kept
    vectors = await embedder.embed(texts)
    # A cache that can't be written only costs time.
    with suppress(MathChatError), write_whole(path) as file:
        np.save(file, vectors)
    return vectors


class Index:
    """A library that can be searched by keywords and, after `embed`, by meaning too."""

    def __init__(self, formulas: list[Formula]) -> None:
        """Index the formulas' words and examples. Their statements would dilute the match."""
        self.formulas = formulas
        self._wordings = [_wordings(formula) for formula in formulas]
        self._keywords = Keywords([terms(" ; ".join(own)) for own in self._wordings])
        self._phrases = Phrases([_phrases(formula) for formula in formulas], self._keywords)
        self._shapes = Keywords([chain(*map(shapes_in, formula.examples)) for formula in formulas])
        self._embedder: Embedder | None = None

    async def embed(self, embedder: Embedder) -> None:
        """Get a vector for each wording of each formula."""
        self._vectors = await _vectors_of([*chain(*self._wordings)], embedder)
        self._embedder = embedder

    async def search(self, question: str, k: int) -> list[Formula]:
        """The best `k` formulas. One that is asked for by its name comes first."""
        query = in_words(question)
        wanted = set(terms(query))
        scores = _KEYWORD_WEIGHT * np.array(self._keywords.scores(wanted))
        name = question.strip().casefold()
        scores[[formula.name.casefold() == name for formula in self.formulas]] = np.inf
        candidates = scores > 0
        scores += _PHRASE_WEIGHT * np.array(self._phrases.scores(wanted))
        scores += _SHAPE_WEIGHT * np.array(self._shapes.scores(shapes_in(question)))
        if self._embedder and query:
            scores += await self._closeness(query, self._embedder)
            candidates[:] = True
        best = np.argsort(-scores, kind="stable")[:k]
        return [self.formulas[i] for i in best if candidates[i]]

    async def _closeness(self, query: str, embedder: Embedder) -> Vectors:
        """How near the query is to each formula's nearest wording, and to the centre of them all.

        It is in standard deviations, since each model has its own range of cosines.
        """
        (vector,) = await embedder.embed([query])
        starts = [0, *accumulate(map(len, self._wordings[:-1]))]
        nearest = np.maximum.reduceat(self._vectors @ vector, starts)
        centres = np.add.reduceat(self._vectors, starts)
        central = centres @ vector / np.linalg.norm(centres, axis=1).clip(1e-12)
        closeness: Vectors = (nearest + central) / max((nearest + central).std(), 1e-6)
        return closeness


def _wordings(formula: Formula) -> list[str]:
    examples = filter(None, map(in_words, formula.examples))
    return [f"{formula.name}. {formula.description}", formula.name, *formula.also, *examples]


def _phrases(formula: Formula) -> list[str]:
    others = (phrase for line in formula.also for phrase in _BETWEEN_PHRASES.split(line))
    return [formula.name, formula.description, *others]
