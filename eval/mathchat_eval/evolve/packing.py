"""Reading many texts in one training pass, with each shared beginning read once.

The steps of a problem repeat its prompt and each other, so most of their tokens are shared.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from mathchat.models.local.jobs import Task
from mathchat.models.local.packed import outputs_at


@dataclass(frozen=True)
class Text:
    """Tokens, of whose last `wanted` the outputs are needed."""

    tokens: list[int]
    wanted: int = 1


Example = tuple[Text, ...]
"""The texts that one term of a loss needs together."""


class _Trie:
    """Distinct tokens in the order of their rows."""

    def __init__(self) -> None:
        self.rows: dict[tuple[int, int], int] = {}

    def add(self, tokens: list[int]) -> list[int]:
        path, row = [], -1
        for token in tokens:
            row = self.rows.setdefault((row, token), len(self.rows))
            path.append(row)
        return path


def passes(examples: Sequence[Example], tokens: int) -> Iterator[slice]:
    """Runs of examples, each with at most so many distinct tokens unless it is only one."""
    start, trie = 0, _Trie()
    for index, example in enumerate(examples):
        for text in example:
            trie.add(text.tokens)
        if len(trie.rows) > tokens and index > start:
            yield slice(start, index)
            start, trie = index, _Trie()
            for text in example:
                trie.add(text.tokens)
    yield slice(start, len(examples))


def read_packed(network: Any, task: Task, texts: Sequence[Text]) -> list[Tensor]:
    """Each text's wanted outputs, from one pass in which a token sees only its own text."""
    trie = _Trie()
    paths = [trie.add(text.tokens) for text in texts]
    visible = torch.eye(len(trie.rows), dtype=torch.bool)
    for (parent, _), row in trie.rows.items():
        if parent >= 0:
            visible[row] |= visible[parent]
    device, dtype = network.device, network.dtype
    mask = torch.zeros(visible.shape, dtype=dtype).masked_fill(~visible, torch.finfo(dtype).min)
    inputs = {
        "input_ids": torch.tensor([[token for _, token in trie.rows]], device=device),
        "position_ids": (visible.sum(1) - 1)[None].to(device),
        "attention_mask": mask[None, None].to(device),
        "use_cache": False,
    }
    wanted = [row for text, path in zip(texts, paths, strict=True) for row in path[-text.wanted :]]
    outputs = outputs_at(network, task, inputs, torch.tensor(wanted, device=device))
    return list(outputs.split([text.wanted for text in texts]))


def read_apart(network: Any, task: Task, texts: Sequence[Text]) -> list[Tensor]:
    """The same outputs from a pass for each text, which suits any architecture."""
    outputs = []
    for text in texts:
        logits = network(torch.tensor([text.tokens], device=network.device), use_cache=False).logits
        outputs.append(logits if task == "score" else logits[0, -text.wanted :])
    return outputs
