"""Fine-tuning the policy and training the process preference model, in one shared loop.

The steps of a problem repeat its prompt and each other, so most of their tokens are shared.
"""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import torch
from pydantic import TypeAdapter
from torch import Tensor
from torch.nn import functional
from torch.optim import Optimizer
from transformers import get_linear_schedule_with_warmup

from mathchat.errors import InputError
from mathchat.methods.search.ppm import ScorerInput
from mathchat.models import Message
from mathchat.models.local import LocalSpec
from mathchat.models.local.jobs import Task
from mathchat.models.local.loading import Loaded, has_fast_bfloat16, load
from mathchat.models.local.packed import outputs_at
from mathchat.models.local.weights import Weights, fetch
from mathchat.models.text.template import ChatTemplate
from mathchat_eval.evolve.recipe import OnStep, Training
from mathchat_eval.evolve.results import Trained
from mathchat_eval.evolve.training_data import VALUES_FILE, PairRow, StepRow, ValueRow

_TOKENS_A_PASS_ON_CPU = 512
_TOKENS_A_PASS_ON_GPU = 4096
_WARM_UP_SHARE = 0.1
_LARGEST_GRADIENT = 1.0
_MUON_RATE = 1.5

_Row = TypeVar("_Row", StepRow, PairRow, ValueRow)
_Batch = TypeVar("_Batch")
_MARK = "mark7391"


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
        batches = list(self._batches([terms for terms in usable if terms]))
        rate, muon = self._settings.learning_rate, self._settings.optimizer == "muon"
        optimizers = optimizers_for(self._network, rate, muon=muon)
        losses = descend(optimizers, batches, self._backward, on_step)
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

    def _backward(self, batch: list[Term]) -> float:
        """Gather the gradient of a batch's mean loss, over as many passes as it needs."""
        device = self._network.device
        tokens = _TOKENS_A_PASS_ON_CPU if self._on_cpu else _TOKENS_A_PASS_ON_GPU
        packed = self._can_pack(max(map(_longest, batch)))
        read = read_packed if packed else read_apart
        weight, total = sum(term.weight for term in batch), 0.0
        for part in passes([term.texts for term in batch], tokens if packed else 0):
            terms = batch[part]
            texts = [text for term in terms for text in term.texts]
            with torch.autocast(device.type, torch.bfloat16, has_fast_bfloat16(device)):
                outputs = iter(read(self._network, self._task, texts))
            losses = [term.loss(*(next(outputs).float() for _ in term.texts)) for term in terms]
            loss = torch.stack(losses).sum() / weight
            loss.backward()
            total += loss.item()
        return total

    def _can_pack(self, longest: int) -> bool:
        # A mask of our own would replace the model's sliding window.
        window = getattr(self._network.config.get_text_config(), "sliding_window", None)
        return self.loaded.packable and longest <= (window or longest)


def optimizers_for(network: Any, rate: float, *, muon: bool) -> list[Optimizer]:
    """AdamW with no weight decay. Muon, which needs fewer updates, may take the inner matrices."""
    inner = set(network.base_model.parameters()) - set(network.get_input_embeddings().parameters())
    matrices: list[Tensor] = []
    rest: list[Tensor] = []
    for each in network.parameters():
        if each.requires_grad:
            (matrices if muon and each.ndim == 2 and each in inner else rest).append(each)
    optimizers: list[Optimizer] = []
    if matrices:
        # Scaled to about AdamW's updates, so that the same learning rates suit both.
        scaling = "match_rms_adamw"
        optimizers.append(torch.optim.Muon(matrices, _MUON_RATE * rate, 0, adjust_lr_fn=scaling))
        if not has_fast_bfloat16(network.device):
            optimizers[0].register_step_pre_hook(_keep_float32)
    if rest:
        optimizers.append(torch.optim.AdamW(rest, rate, weight_decay=0, fused=True))
    return optimizers


class _Float32(Tensor):
    """Muon casts each gradient to bfloat16, which is many times slower where that is emulated."""

    def bfloat16(self) -> Tensor:
        return self.as_subclass(Tensor).to(torch.float32, copy=True)


def _keep_float32(muon: Optimizer, *_: object) -> None:
    for matrix in muon.param_groups[0]["params"]:
        if matrix.grad is not None:
            matrix.grad = matrix.grad.as_subclass(_Float32)


def descend(
    optimizers: Sequence[Optimizer],
    batches: Sequence[_Batch],
    backward: Callable[[_Batch], float],
    on_step: OnStep,
) -> list[float]:
    """Make an update for each batch. `backward` gathers its gradient and returns its loss."""
    groups = [group for optimizer in optimizers for group in optimizer.param_groups]
    learnt = [weights for group in groups for weights in group["params"]]
    warm_up = int(_WARM_UP_SHARE * len(batches))
    schedules = [
        get_linear_schedule_with_warmup(each, warm_up, len(batches)) for each in optimizers
    ]
    losses: list[float] = []
    for batch in batches:
        losses.append(backward(batch))
        size = torch.nn.utils.clip_grad_norm_(learnt, _LARGEST_GRADIENT)
        if not math.isfinite(losses[-1] + float(size)):
            raise InputError(
                "The loss is no longer a number. Lower 'learning_rate', "
                "or give the policy 'dtype: float32'."
            )
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        on_step(len(losses), len(batches), losses[-1])
    return losses


def _longest(term: Term) -> int:
    return max(len(text.tokens) for text in term.texts)


def train_policy(
    start: LocalSpec, data: Path, out: Path, settings: Training, seed: int, on_step: OnStep
) -> Trained:
    """Teach `start` the steps in `data`. Only a step's own tokens carry a loss."""
    trainer = Trainer(fetch(start), start.weights(), "generate", settings, seed)
    template = ChatTemplate(trainer.loaded.tokenizer, start.template_options)
    end = _end_of_turn(template, trainer.loaded)

    def term(row: StepRow) -> Term:
        # Apart, as in search: tokens are never merged across the end of the prompt.
        prompt = template.encode(template.text(row.prompt))
        step = template.encode(row.completion[0].content)
        loss = partial(token_loss, [*step, end])
        return Term((Text(prompt + step, len(step) + 1),), len(step) + 1, loss)

    trained = trainer.fit(list(_by_problem(data, StepRow, term).values()), on_step)
    trainer.save(out)
    return trained


def train_ppm(
    start: LocalSpec, data: Path, out: Path, settings: Training, seed: int, on_step: OnStep
) -> Trained:
    """Give `start` a scalar head, and teach it the pairs in `data` and any values beside it."""
    trainer = Trainer(fetch(start), start.weights(), "score", settings, seed)
    network, tokenizer = trainer.loaded.network, trainer.loaded.tokenizer
    if not hasattr(network, "score"):
        raise InputError(f"'{start.title}' is of a kind that can't be given a scalar head.")
    # From zero, it begins with no preference instead of a random one to unlearn.
    torch.nn.init.zeros_(network.score.weight)
    network.config.get_text_config().pad_token_id = tokenizer.pad_token_id
    tokens_of = ScorerInput(trainer.loaded)

    def term(row: PairRow) -> Term:
        texts = (Text(tokens_of([*row.prompt, *side])) for side in (row.chosen, row.rejected))
        return Term(tuple(texts), 1, pair_loss)

    def value_term(row: ValueRow) -> Term:
        text = Text(tokens_of([*row.prompt, *row.completion]))
        return Term((text,), 1, partial(value_loss, row.value))

    problems = _by_problem(data, PairRow, term)
    if (values := data.with_name(VALUES_FILE)).exists():
        for problem, terms in _by_problem(values, ValueRow, value_term).items():
            problems.setdefault(problem, []).extend(terms)
    trained = trainer.fit(list(problems.values()), on_step)
    trainer.save(out)
    return trained


def token_loss(targets: list[int], logits: Tensor) -> Tensor:
    """The summed cross-entropy of the tokens that should have been written."""
    wanted = torch.tensor(targets, device=logits.device)
    return functional.cross_entropy(logits, wanted, reduction="sum")


def pair_loss(chosen: Tensor, rejected: Tensor) -> Tensor:
    """−log σ(r⁺ − r⁻), summed over pairs of the head's outputs."""
    return -functional.logsigmoid(chosen - rejected).sum()


def value_loss(q: float, output: Tensor) -> Tensor:
    """The cross-entropy that is least where tanh of the head's output, its score, is `q`."""
    share_right = torch.full_like(output, (q + 1) / 2)
    return functional.binary_cross_entropy_with_logits(2 * output, share_right, reduction="sum")


def _end_of_turn(template: ChatTemplate, loaded: Loaded) -> int:
    """The token that the template closes a reply with, which needn't be the tokenizer's own."""
    text = template.text([Message("user", "?"), Message("assistant", _MARK)], reply=False)
    closing = template.encode(text.rpartition(_MARK)[2])
    ends = loaded.end_tokens
    return next((token for token in closing if token in ends), min(ends))


def _by_problem(
    path: Path, kind: type[_Row], term: Callable[[_Row], Term]
) -> dict[str, list[Term]]:
    codec, problems = TypeAdapter(kind), defaultdict(list)
    with path.open(encoding="utf-8") as file:
        for row in map(codec.validate_json, file):
            problems[row.problem_id].append(term(row))
    return problems
