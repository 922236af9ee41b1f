"""Keeps a library's vectors on disk, so that it is embedded once."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from mathchat.files import cache_folder
from mathchat.journal import digest
from mathchat.tools.formulas.embedders import Embedder, Vectors

_SAME_VECTOR = 0.999


async def vectors_of(texts: Sequence[str], embedder: Embedder) -> Vectors:
    """The texts' vectors. One is made anew each time, to see that the model is still the same."""
    path = cache_folder() / "formulas" / f"{digest(embedder.source, texts)}.npy"
    (probe,) = await embedder.embed(texts[:1])
    with suppress(OSError, ValueError, EOFError):
        kept: Vectors = np.load(path)
        if kept.shape == (len(texts), len(probe)) and kept[0] @ probe > _SAME_VECTOR:
            return kept
    vectors = await embedder.embed(texts)
    with suppress(OSError):  # A cache that can't be written only costs time.
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as partial:
            np.save(partial, vectors)
        Path(partial.name).replace(path)
    return vectors
