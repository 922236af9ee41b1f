"""The training loop that the policy and the preference model share."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import get_linear_schedule_with_warmup

from mathchat.errors import InputError
from mathchat.models.local.jobs import Task
from mathchat.models.local.loading import Loaded, has_fast_bfloat16, load
from mathchat.models.local.weights import Weights
from mathchat_eval.evolve.packing import Example, passes, read_apart, read_packed
from mathchat_eval.evolve.recipe import Training
from mathchat_eval.evolve.results import Trained

_TOKENS_A_PASS_ON_CPU = 512
_TOKENS_A_PASS_ON_GPU = 4096
_WARM_UP_SHARE = 0.1
_LARGEST_GRADIENT = 1.0

OnStep = Callable[[int, int, float], None]
"""Told the number of updates made, their total, and the last one's loss."""


@dataclass(frozen=True)
class Term:
    """One example's part in the loss: a sum over `weight` tokens or pairs."""

    texts: Example
    weight: int
    loss: Callable[..., Tensor]
    """Takes the outputs of each text."""


class Trainer:
    """A model that is loaded, trained on one device, and saved as an ordinary folder."""

    def __init__(
        self, folder: Path, weights: Weights, task: Task, settings: Training, seed: int
    ) -> None:
        torch.manual_seed(seed)
        # The small updates of full training would be rounded away in half precision.
        full = weights.model_copy(update={"dtype": "float32"})
        self.loaded: Loaded = load(
            folder, weights if settings.lora_rank else full, task, new_head=task == "score"
        )
        self._task, self._settings, self._seed = task, settings, seed
        self._network = self.loaded.network
        self._on_cpu = self._network.device.type == "cpu"

    def fit(self, problems: Sequence[Sequence[Term]], on_step: OnStep) -> Trained:
        """Train on each problem's terms. Those with a text over the limit are left out."""
        limit = min(self._settings.max_length, self.loaded.context)
        usable = [[term for term in terms if _longest(term) <= limit] for terms in problems]
        count = sum(map(len, usable))
        if not count:
            raise InputError(f"Every example is over {limit} tokens. Raise 'max_length'.")
        adapted = self._make_trainable()
        losses = self._descend(list(self._batches([terms for terms in usable if terms])), on_step)
        if adapted:
            adapted.merge_and_unload()
        return Trained(count, sum(map(len, problems)) - count, tuple(losses))

    def save(self, folder: Path) -> None:
        """Write the weights and the tokenizer."""
        self._network.eval().save_pretrained(folder)
        self.loaded.tokenizer.save_pretrained(folder)

    def _make_trainable(self) -> Any:
        """Returns PEFT's wrapper, if the network was given adapters."""
        network, rank = self._network, self._settings.lora_rank
        network.train()
        if not self._on_cpu and network.supports_gradient_checkpointing:
            network.gradient_checkpointing_enable({"use_reentrant": False})
        if not rank:
            return None
        from peft import LoraConfig, get_peft_model

        scoring = self._task == "score"
        lora = LoraConfig(
            r=rank,
            lora_alpha=2 * rank,
            target_modules="all-linear",
            exclude_modules=["score"] if scoring else None,
        )
        adapted = get_peft_model(network, lora)
        if scoring:
            network.score.requires_grad_(True)
        return adapted

    def _batches(self, problems: list[list[Term]]) -> Iterator[list[Term]]:
        chance, size = random.Random(self._seed), self._settings.batch_problems
        for _ in range(self._settings.epochs):
            chance.shuffle(problems)
            for start in range(0, len(problems), size):
                yield [term for terms in problems[start : start + size] for term in terms]

    def _descend(self, batches: list[list[Term]], on_step: OnStep) -> list[float]:
        learnt = [parameter for parameter in self._network.parameters() if parameter.requires_grad]
        optimizer = torch.optim.AdamW(
            learnt, self._settings.learning_rate, weight_decay=0, fused=True
        )
        warm_up = int(_WARM_UP_SHARE * len(batches))
        schedule = get_linear_schedule_with_warmup(optimizer, warm_up, len(batches))
        losses: list[float] = []
        for batch in batches:
            losses.append(self._backward(batch))
            size = torch.nn.utils.clip_grad_norm_(learnt, _LARGEST_GRADIENT)
            if not math.isfinite(losses[-1] + float(size)):
                raise InputError(
                    "The loss is no longer a number. Lower 'learning_rate', "
                    "or give the policy 'dtype: float32'."
                )
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            on_step(len(losses), len(batches), losses[-1])
        return losses

    def _backward(self, batch: list[Term]) -> float:
        """Gather the gradient of a batch's mean loss, over as many passes as it needs."""
        device = self._network.device
        tokens = _TOKENS_A_PASS_ON_CPU if self._on_cpu else _TOKENS_A_PASS_ON_GPU
        packed = self._can_pack(max(map(_longest, batch)))
        read = read_packed if packed else read_apart
        weight, total = sum(term.weight for term in batch), 0.0
        for part in passes([term.texts for term in batch], tokens if packed else 0):
            terms = batch[part]
            with torch.autocast(device.type, torch.bfloat16, has_fast_bfloat16(device)):
                outputs = iter(read(self._network, self._task, [x for t in terms for x in t.texts]))
            losses = [term.loss(*(next(outputs).float() for _ in term.texts)) for term in terms]
            loss = torch.stack(losses).sum() / weight
            loss.backward()
            total += loss.item()
        return total

    def _can_pack(self, longest: int) -> bool:
        # A mask of our own would replace the model's sliding window.
        window = getattr(self._network.config.get_text_config(), "sliding_window", None)
        return self.loaded.packable and longest <= (window or longest)


def _longest(term: Term) -> int:
    return max(len(text.tokens) for text in term.texts)
