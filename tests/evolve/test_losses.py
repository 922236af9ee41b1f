"""The losses against known values and against transformers' own."""

import json
import math

import pytest

from mathchat.errors import InputError
from mathchat_eval.evolve.recipe import Training
from support.tiny_models import complete, local, request, texts, tiny_model

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
pytest.importorskip("peft")

from mathchat_eval.evolve.training import (  # noqa: E402
    optimizers_for,
    pair_loss,
    train_policy,
    train_ppm,
    value_loss,
)

STEPS = [("Say one.", "one"), ("Say one.", "only 1"), ("Say two, please.", "two")]


@pytest.fixture(autouse=True)
def full_precision(monkeypatch):
    monkeypatch.setattr("mathchat_eval.evolve.training.has_fast_bfloat16", lambda _: False)


def turn(role, content):
    return [{"role": role, "content": content}]


def step(prompt, reply):
    return {"prompt": turn("user", prompt), "completion": turn("assistant", reply)}


def pair(prompt, chosen, rejected):
    sides = {"chosen": turn("assistant", chosen), "rejected": turn("assistant", rejected)}
    return {"prompt": turn("user", prompt), **sides}


def fit(train, folder, rows, architecture="llama", **settings):
    data = folder / "rows.jsonl"
    data.write_text("".join(json.dumps(row | {"problem_id": "p"}) + "\n" for row in rows))
    start = local(tiny_model(folder / "base", architecture))
    return train(start, data, folder / "out", Training(**settings), 0, lambda *_: None)


def test_the_pair_loss_is_minus_log_sigmoid_of_the_difference():
    def loss(chosen, rejected):
        return float(pair_loss(torch.tensor([chosen]), torch.tensor([rejected])))

    assert loss(0.7, 0.7) == pytest.approx(math.log(2))
    assert loss(1.5, -0.5) == pytest.approx(0.126928, abs=1e-6)
    assert loss(-0.5, 1.5) == pytest.approx(2.126928, abs=1e-6)
    assert loss(-500.0, 500.0) == 1000


@pytest.mark.parametrize("architecture", ["llama", "mistral", "bloom"])
def test_the_policys_loss_is_transformers_own_with_the_prompt_masked(architecture, tmp_path):
    trained = fit(train_policy, tmp_path, [step(*row) for row in STEPS], architecture, epochs=1)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / "base")
    network = transformers.AutoModelForCausalLM.from_pretrained(tmp_path / "base")
    total = count = 0
    for question, answer in STEPS:
        prompt = tokenizer.encode(f"<|user|>{question}<|end|>\n<|assistant|>")
        reply = tokenizer.encode(f"{answer}<|end|>")
        labels = torch.tensor([[-100] * len(prompt) + reply])
        total += network(torch.tensor([prompt + reply]), labels=labels).loss.item() * len(reply)
        count += len(reply)
    assert trained.losses[0] == pytest.approx(total / count, rel=1e-4)


@pytest.mark.parametrize("lora_rank", [None, 8])
def test_the_saved_policy_writes_what_it_was_taught_and_stops(lora_rank, tmp_path):
    rows = [step("Say one.", "one"), step("Say two.", "two")]
    fit(train_policy, tmp_path, rows, epochs=60, learning_rate=0.01, lora_rank=lora_rank)
    found = complete(local(tmp_path / "out"), request("Say one."), request("Say two."))
    assert texts(found) == ["one", "two"]


@pytest.mark.parametrize("optimizer", ["adamw", "muon"])
@pytest.mark.parametrize("lora_rank", [None, 8])
def test_the_ppm_starts_at_log_2_and_learns_the_order(lora_rank, optimizer, tmp_path):
    rows = [pair("Sum?", "2 + 2", "2 - 2"), pair("Difference?", "2 - 2", "2 + 2")]
    settings = {"lora_rank": lora_rank, "optimizer": optimizer}
    trained = fit(train_ppm, tmp_path, rows, epochs=40, learning_rate=0.01, **settings)
    assert trained.losses[0] == pytest.approx(math.log(2))
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / "out")
    network = transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path / "out")

    def score(turns):
        return network(**tokenizer.apply_chat_template(turns, return_tensors="pt")).logits.item()

    for row in rows:
        assert score(row["prompt"] + row["chosen"]) > score(row["prompt"] + row["rejected"]) + 1


@pytest.mark.parametrize("architecture", ["gpt2", "mistral3"])
def test_muon_trains_networks_with_tied_or_unused_weights(architecture, tmp_path):
    settings = {"epochs": 20, "learning_rate": 0.01, "lora_rank": None, "optimizer": "muon"}
    trained = fit(train_policy, tmp_path, [step(*STEPS[0])], architecture, **settings)
    assert trained.losses[-1] < trained.losses[0] / 3


def test_muon_keeps_float32_where_bfloat16_is_emulated(tmp_path):
    network = transformers.AutoModelForCausalLM.from_pretrained(tiny_model(tmp_path)).float()
    muon, _ = optimizers_for(network, 1.0, muon=True)
    matrix = muon.param_groups[0]["params"][0]
    matrix.grad = torch.randn_like(matrix)
    with torch.profiler.profile(record_shapes=True) as profile:
        muon.step()
    products = [event for event in profile.events() if event.name == "aten::mm"]
    assert products and {kind for event in products for kind in event.input_dtypes} == {"float"}


def test_examples_over_the_limit_are_counted_and_not_cut(tmp_path):
    rows = [step("Short.", "ok"), step("Long. " * 20, "ok")]
    trained = fit(train_policy, tmp_path, rows, max_length=50, epochs=1)
    assert (trained.examples, trained.too_long) == (1, 1)
    with pytest.raises(InputError, match="Raise 'max_length'"):
        fit(train_policy, tmp_path, rows, max_length=5)


@pytest.mark.parametrize("q", [-0.9, 0, 0.5])
def test_the_value_loss_is_least_where_the_score_is_q(q):
    outputs = torch.linspace(-3, 3, 601)
    best = min(outputs, key=lambda output: value_loss(q, output[None]))
    assert math.tanh(best) == pytest.approx(q, abs=0.01)
