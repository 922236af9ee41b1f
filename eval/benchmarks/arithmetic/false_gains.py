"""How often `mathchat optimize` claims a gain, when a hint helps and when nothing does.

    python eval/benchmarks/arithmetic/false_gains.py [--runs 200] [--help-rate 0.5]

The stand-in solver is right half the time, with luck of its own under each prompt. With a
`--help-rate` of 0.5 it ignores the prompt, so every claim is false.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from problems import write_problems

from mathchat import Completion, ModelSpec, Reply, Request
from mathchat.config import validate
from mathchat.models import Model
from mathchat_eval import load
from mathchat_eval.optimize import Optimization, optimize, prepare

HINT = "Check the last digit."


class StandIn(ModelSpec):
    """Solves sums by chance. As the reflector, it gives the hint one time in three."""

    provider: str = "stand-in"
    name: str = "stand-in"
    help_rate: float = 0.5

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Model]:
        yield self

    async def complete(self, request: Request) -> Completion:
        """An answer, or a new text."""
        text = "\n".join(message.content for message in request.messages)
        chance = random.Random(f"{request.seed}{text}")
        if "## Failure" in text:
            reply = HINT if chance.random() < 1 / 3 else f"Try way {chance.getrandbits(32)}."
        else:
            a, sign, b = re.findall(r"(\d+) (.) (\d+)\?", text)[0]
            right = {"+": int(a) + int(b), "-": int(a) - int(b), "*": int(a) * int(b)}[sign]
            lucky = chance.random() < (self.help_rate if HINT in text else 0.5)
            reply = rf"\boxed{{{right if lucky else right + 1}}}"
        return Completion((Reply(reply),), len(text) // 4, 5)


def trial(seed: int, help_rate: float, folder: Path) -> dict[str, bool]:
    """One whole optimisation, and what it found and claimed."""
    write_problems(folder)
    search = {"train": str(folder / "train.jsonl"), "texts": ["system"], "max_attempts": 200}
    config = {
        "name": "trial",
        "seed": seed,
        "dataset": str(folder / "test.jsonl"),
        "models": [StandIn(help_rate=help_rate)],
        "methods": ["vanilla"],
        "optimize": search,
    }
    optimize(prepare(validate(Optimization, config), folder / "out"))
    found = load(folder / "out").summary()["optimize"]
    return {
        "chose a new prompt": bool(found["prompts_tested"]),
        "chose the hint": HINT in found["texts"]["system"][1],
        "claimed a gain": found["gain_is_sure"],
    }


def main() -> None:
    """Print how many runs ended each way."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--help-rate", type=float, default=0.5)
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for seed in range(arguments.runs):
        with tempfile.TemporaryDirectory() as folder:
            counts.update(trial(seed, arguments.help_rate, Path(folder)))
    for outcome, count in counts.items():
        print(f"{outcome}: {count:d} of {arguments.runs}")


if __name__ == "__main__":
    main()
