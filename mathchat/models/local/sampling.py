"""Writing one reply, a token at a time, from a seed of its own."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from mathchat.models.local.jobs import Job
from mathchat.models.progress import Try

# Sorting a whole vocabulary is slow, and a nucleus nearly always lies within this many tokens.
_LIKELY_TOKENS = 256
# A character is at most four tokens, and a few more let the tail decode as it does in place.
_TOKENS_A_CHARACTER = 4
_SPARE_TOKENS = 4


@dataclass(frozen=True)
class Sampling:
    """How tokens are picked, and when a reply ends."""

    temperature: float
    top_p: float | None
    top_k: int | None
    max_tokens: int
    end_tokens: frozenset[int]
    stop: tuple[str, ...]


@dataclass(frozen=True)
class Written:
    """A reply's text up to any stop string, and the count of all the tokens sampled for it."""

    text: str
    tokens: int
    cut: bool


class Generation(Job):
    """One reply to a prompt."""

    def __init__(
        self,
        prompt: list[int],
        sampling: Sampling,
        seed: int,
        decode: Callable[[list[int]], str],
        this_try: Try,
    ) -> None:
        super().__init__(list(prompt))
        self._reply: list[int] = []
        self._sampling = sampling
        self._random = random.Random(seed)
        self._decode = decode
        self._try = this_try
        self._shown = 0
        self.show: Callable[[str], object] | None = None
        """Takes each new piece of the text, on the engine's thread."""

    def take(self, output: Tensor) -> Written | None:
        token = pick(output, self._sampling, self._random.random())
        self._try.tokens += 1
        if token in self._sampling.end_tokens:
            return Written(self._decode(self._reply), len(self._reply) + 1, cut=False)
        self._reply.append(token)
        if (text := self._text_before_stop()) is not None:
            return Written(text, len(self._reply), cut=False)
        if self.show:
            # A character's first bytes decode as U+FFFD until its last has come.
            text = self._decode(self._reply).rstrip("\ufffd")
            self.show(text[self._shown :])
            self._shown = len(text)
        if len(self._reply) >= self._sampling.max_tokens:
            return Written(self._decode(self._reply), len(self._reply), cut=True)
        self.tokens.append(token)
        return None

    def _text_before_stop(self) -> str | None:
        stops = self._sampling.stop
        if not stops:
            return None
        reach = _TOKENS_A_CHARACTER * max(map(len, stops)) + _SPARE_TOKENS
        tail = self._decode(self._reply[-reach:])
        if not any(stop in tail for stop in stops):
            return None
        text = self._decode(self._reply)
        found = [text.index(stop) for stop in stops if stop in text]
        return text[: min(found)] if found else None


def pick(logits: Tensor, sampling: Sampling, chance: float) -> int:
    """The token that `chance`, from 0 to 1, falls on. Temperature 0 takes the likeliest."""
    best, token = logits.max(0)
    if not best.isfinite():
        raise ArithmeticError("The model's output is not a number. Try 'dtype: float32'.")
    if sampling.temperature == 0:
        return int(token)
    shares = ((logits.float() - best) / sampling.temperature).softmax(0)
    tokens = None
    if sampling.top_k and sampling.top_k > 0:
        shares, tokens = shares.topk(min(sampling.top_k, len(shares)))
    if sampling.top_p and sampling.top_p < 1:
        shares, kept = _nucleus(shares, sampling.top_p)
        tokens = kept if tokens is None else tokens[kept]
    totals = shares.cumsum(0)
    # The point lies above 0 and at most at the total, so it never lands on a share of nothing.
    index = int(torch.searchsorted(totals, totals[-1] * (1 - chance)))
    return index if tokens is None else int(tokens[index])


def _nucleus(shares: Tensor, top_p: float) -> tuple[Tensor, Tensor]:
    wanted = shares.sum() * top_p
    likely, order = shares.topk(min(_LIKELY_TOKENS, len(shares)))
    if likely.sum() < wanted:
        likely, order = shares.sort(descending=True)
    count = int(torch.searchsorted(likely.cumsum(0), wanted)) + 1
    return likely[:count], order[:count]
