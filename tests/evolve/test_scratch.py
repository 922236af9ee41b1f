"""A policy from random weights, and the five methods at equal tokens."""

import json
from importlib import import_module
from itertools import islice

import pytest

from mathchat.errors import InputError
from mathchat_eval.evolve import evolve, load_recipe
from mathchat_eval.progress import Display
from mathchat_eval.store import open_run
from support.evolutions import STEPS, read_rows, teacher, write_recipe
from support.servers import ChatServer
from support.tiny_models import tiny_model

chains = import_module("chains")

transformers = pytest.importorskip("transformers")
pytest.importorskip("peft")

TINY = [
    *(f"pretraining.{size}" for size in ("problems=640", "layers=1", "width=32")),
    *("pretraining.batch_problems=8", "pretraining.learning_rate=0.02"),
    "train.generated=2",
    "search.rollouts=1",
    "search.candidates=1",
]


def test_a_policy_from_scratch_learns_to_write_steps_and_is_made_once(tmp_path):
    results = evolve(load_recipe(STEPS, TINY), tmp_path, data_only=True)
    assert any("random weights" in note for note in results.notes)
    losses = json.loads((tmp_path / "round-0/policy/stage.json").read_text())["result"]["losses"]
    assert losses[-1] < losses[0] / 3
    records = list(open_run(tmp_path / "round-1/search-1").records())
    assert all(
        record.attempt.trees[0].nodes[1].step.startswith("```python\n") for record in records
    )

    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / "round-0/policy")
    for text in (*(text for text, _ in islice(chains.worked_solutions(9, 7), 3)), "Ünseen 1234 ✓"):
        assert tokenizer.decode(tokenizer.encode(text)) == text

    class NothingRuns(Display):
        def say(self, text, style=""):
            assert style != "bold"

    evolve(load_recipe(STEPS, TINY), tmp_path, NothingRuns(), data_only=True)
    with pytest.raises(InputError, match="made with different 'pretraining'"):
        evolve(load_recipe(STEPS, [*TINY, "pretraining.layers=2"]), tmp_path)


def test_a_token_cap_gives_five_methods_that_spend_alike_with_the_ppm_counted(tmp_path):
    tiny_model(tmp_path / "base")
    settings = {"evaluation": {"token_cap": 600, "weighted": True}, "selection": {"values": 8}}
    with ChatServer(teacher(2, 3)) as server:
        recipe = load_recipe(str(write_recipe(tmp_path, server, **settings)))
        last = evolve(recipe, tmp_path / "out").rounds[1]
    methods = ["policy alone", "vote", "best of n by PPM", "search", "search with PPM"]
    assert sorted(last.correct) == sorted(methods)
    assert all(600 <= n < 750 for method in methods[1:3] for n in last.tokens[method])
    assert all(n < 750 for method in methods[3:] for n in last.tokens[method])
    samples = dict.fromkeys(methods, 0)
    for record in open_run(tmp_path / "out/round-1/evaluation").records():
        samples[record.key.method] += len(record.attempt.candidates)
    assert samples["best of n by PPM"] < samples["vote"]
    values = read_rows(tmp_path / "out/round-1/data/values.jsonl")
    assert sorted(row["value"] for row in values if row["problem_id"] == "p1") == [-1, -1, 1, 1]
