"""Makes a worker's random numbers depend on its seed alone, so that a replay draws the same."""

import importlib
import random
from typing import Any

# Stands in for the system's entropy when code makes a generator without a seed.
_entropy = random.Random(0)


def make_repeatable() -> None:
    """Route every unseeded generator to one seeded source. Call this once, before `seed`."""
    import sympy

    plain_seed = random.Random.seed

    def repeatable_seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        plain_seed(self, _entropy.getrandbits(128) if a is None else a, version)

    random.Random.seed = repeatable_seed  # type: ignore[method-assign]
    random.seed = vars(random)["_inst"].seed
    vars(importlib.import_module("numpy.random.bit_generator"))["randbits"] = _entropy.getrandbits
    # It is random by default, and enters the hash of every Dummy symbol.
    sympy.Dummy._base_dummy_index = 10**6
    seed(0)


def seed(value: int) -> None:
    """Seed the global generators of the standard library, NumPy and SymPy."""
    import numpy.random
    import sympy.core.random

    _entropy.seed(value + (1 << 64))
    random.seed(value)
    numpy.random.seed(value % (1 << 32))
    sympy.core.random.seed(value)
