"""Fine-tuning the policy, and training the process preference model."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import torch
from pydantic import TypeAdapter
from torch import Tensor
from torch.nn import functional

from mathchat.errors import InputError
from mathchat.models import Message
from mathchat.models.local import LocalSpec
from mathchat.models.local.hub import fetch
from mathchat.models.local.loading import Loaded
from mathchat.models.local.template import ChatTemplate
from mathchat.search.ppm_model import ScorerInput
from mathchat_eval.evolve.packing import Text
from mathchat_eval.evolve.recipe import Training
from mathchat_eval.evolve.results import Trained
from mathchat_eval.evolve.trainer import OnStep, Term, Trainer
from mathchat_eval.evolve.training_data import PairRow, StepRow

_Row = TypeVar("_Row", StepRow, PairRow)
_MARK = "mark7391"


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

    trained = trainer.fit(_by_problem(data, StepRow, term), on_step)
    trainer.save(out)
    return trained


def train_ppm(
    start: LocalSpec, data: Path, out: Path, settings: Training, seed: int, on_step: OnStep
) -> Trained:
    """Give `start` a scalar head, and teach it the preferences in `data`."""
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

    trained = trainer.fit(_by_problem(data, PairRow, term), on_step)
    trainer.save(out)
    return trained


def token_loss(targets: list[int], logits: Tensor) -> Tensor:
    """The summed cross-entropy of the tokens that should have been written."""
    wanted = torch.tensor(targets, device=logits.device)
    return functional.cross_entropy(logits, wanted, reduction="sum")


def pair_loss(chosen: Tensor, rejected: Tensor) -> Tensor:
    """−log σ(r⁺ − r⁻), summed over pairs of the head's outputs."""
    return -functional.logsigmoid(chosen - rejected).sum()


def _end_of_turn(template: ChatTemplate, loaded: Loaded) -> int:
    """The token that the template closes a reply with, which needn't be the tokenizer's own."""
    text = template.text([Message("user", "?"), Message("assistant", _MARK)], reply=False)
    closing = template.encode(text.rpartition(_MARK)[2])
    ends = loaded.end_tokens
    return next((token for token in closing if token in ends), min(ends))


def _by_problem(path: Path, kind: type[_Row], term: Callable[[_Row], Term]) -> list[list[Term]]:
    codec, problems = TypeAdapter(kind), defaultdict(list)
    with path.open(encoding="utf-8") as file:
        for row in map(codec.validate_json, file):
            problems[row.problem_id].append(term(row))
    return list(problems.values())
