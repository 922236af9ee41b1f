"""Generated equations and arithmetic, easy enough for the smallest models to get some right."""

import hashlib
import random
from collections.abc import Iterator

from mathchat.errors import InputError
from mathchat_eval.records import Problem

_MOST_PROBLEMS = 20_000
_HELD_OUT_SHARE = 4
_SUBJECTS = ("algebra", "prealgebra")


def _kinds(a: int, b: int, c: int) -> list[tuple[str, int]]:
    """A problem of each kind with these numbers, and its answer. The subjects take turns."""
    return [
        (f"Solve {a}x + {b} = {a * c + b} for x.", c),
        (f"Multiply the sum of {b} and {c} by {a}.", (b + c) * a),
        (f"Solve {a}x - {b} = {a * c - b} for x.", c),
        (f"Subtract {b} from the product of {a} and {c}.", a * c - b),
        (f"Solve x/{a} + {b} = {b + c} for x.", a * c),
        (f"There are {a} boxes of {c} pens and {b} loose pens. How many pens in all?", a * c + b),
        (f"Solve {a}(x + {b}) = {a * (c + b)} for x.", c),
        (f"Take {b} from {a * c + b} and divide the rest by {a}.", c),
    ]


def generate(split: str, seed: int) -> Iterator[Problem]:
    """Different problems, each kind in turn. A text belongs to one split, whatever the seed."""
    if split == "validation":
        raise InputError("Equations have no validation problems. Chains have.")
    chance = random.Random(f"{split} {seed}")
    seen: set[str] = set()
    for number in range(_MOST_PROBLEMS):
        while True:
            kinds = _kinds(chance.randint(2, 9), chance.randint(2, 49), chance.randint(11, 59))
            text, answer = kinds[number % len(kinds)]
            hashed = int(hashlib.sha256(text.encode()).hexdigest()[:16], 16)
            if text not in seen and (hashed % _HELD_OUT_SHARE == 0) == (split == "test"):
                break
        seen.add(text)
        yield Problem(f"{split}/{number}", text, str(answer), _SUBJECTS[number % 2])
