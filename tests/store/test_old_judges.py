"""Old stores that paid for more than attempts, and old stores that can't be written to.

In `judged/`, a critic ran on a second model, and `umpire` then labelled each failure. In format 2
it also gave second opinions. The expected figures are those that each release itself printed.
"""

import ctypes
import json
import os
import shutil
from pathlib import Path

import pytest

from mathchat.models.spec import build_model
from mathchat_eval import load
from mathchat_eval.scoring.inquiries import FAILURE_TYPE, SECOND_OPINION
from mathchat_eval.scoring.judge import Judge
from mathchat_eval.scoring.verdicts import regrade
from mathchat_eval.store import open_run
from support.commands import doubler, mathchat
from support.servers import ChatServer
from support.sweeps import sweep

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1


def stored(number, tmp_path):
    return shutil.copytree(FIXTURES / f"format-{number}", tmp_path / "stored")


def figures(run):
    summary = load(run).summary()
    return {
        "correct": [row["correct"] for row in summary["results"]],
        "labels": [entry["judged"] for entry in summary["failures"].values()],
        "roles": {row["role"]: round(row["usd"], 6) for row in summary["cost_by_role"]},
        "usd": round(open_run(run).spent.usd, 6),
    }


@pytest.mark.parametrize(("number", "correct", "usd"), [(1, 1, 0.96), (2, 2, 1.44)])
def test_opinions_roles_and_charges_outlast_the_migration(tmp_path, number, correct, usd):
    folder = stored(number, tmp_path)
    run = folder / "judged"
    expected = {
        "correct": [correct] * 2,
        "labels": [{"bad_plan": 4 - correct}] * 2,
        "roles": {"main": 0.02, "critic_model": 0.2},
        "usd": usd,
    }
    assert figures(run) == expected
    regrade(run)
    with ChatServer(doubler) as server:
        urls = (f"{key}.base_url={server.url}" for key in ("models.0", "methods.1.critic_model"))
        assert sweep(folder / "judged.yaml", *urls, out="judged").complete
        for inquiry in [FAILURE_TYPE, SECOND_OPINION][:number]:
            assert Judge(build_model(server.model(name="umpire")), inquiry).consult(run).cases
    assert not server.requests and figures(run) == expected
    assert any("'top_p'" in note for note in open_run(run).manifest.notes)


def as_any_user():
    """Root may write anywhere, until it gives that up."""
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0) == 0


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_store_in_a_read_only_folder_is_read_and_left_as_it_is(tmp_path, number):
    run = stored(number, tmp_path) / "run"
    before = (run / "run.sqlite").read_bytes()
    (run / "run.sqlite").chmod(0o444)
    run.chmod(0o555)
    try:
        rows = mathchat("export", run, preexec_fn=as_any_user).stdout.splitlines()
        mathchat("report", run, "--out", tmp_path / "report", preexec_fn=as_any_user)
        refusal = mathchat("regrade", run, status=2, preexec_fn=as_any_user).stderr
    finally:
        run.chmod(0o755)
    assert len(rows) == len((run.parent / "rows.jsonl").read_text().splitlines())
    assert json.loads((tmp_path / "report/summary.json").read_text())["results"]
    assert "can't write here" in refusal
    assert {path.name: path.read_bytes() for path in run.iterdir()} == {"run.sqlite": before}
