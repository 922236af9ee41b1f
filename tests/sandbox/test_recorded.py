"""The whole command, on a seeded sample of the recorded conversations."""

import importlib
import json
import random
from pathlib import Path

from support.commands import mathchat


def test_a_run_answers_each_conversation_and_sends_the_recorded_outputs(
    shared, tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "eval" / "benchmarks")
    measuring, replay = map(importlib.import_module, ("measuring", "sandbox_replay"))
    recorded = measuring.read_rows(shared / "data" / "recorded" / "conversations.jsonl")
    rows = random.Random(0).sample(recorded, 110)
    data, out = measuring.write_rows(tmp_path / "problems.jsonl", rows), tmp_path / "out"
    with measuring.replay_server(shared / "tools" / "replay_server.py") as url:
        models = [{"name": "replay", "base_url": url}]
        config = {"dataset": data.name, "models": models, "methods": ["mathchat"]}
        mathchat("run", measuring.write_rows(tmp_path / "replay.yaml", [config]), "--out", out)
    lines = mathchat("export", out, "--format", "jsonl").stdout.split("\n")
    attempts = [json.loads(line) for line in lines if line]

    assert [attempt["status"] for attempt in attempts] == ["answered"] * len(rows)
    assert len(replay.misses(rows, attempts)) <= 0.005 * replay.count_blocks(rows)
    assert len(replay.misses(rows, [])) == replay.count_blocks(rows) > 200
