import json
from pathlib import Path

from mathchat_eval.importers import ImportOptions, import_files
from mathchat_eval.report import write_report
from support.commands import doubler, mathchat, write_config
from support.servers import ChatServer
from support.sweeps import sweep

LOGS = Path(__file__).resolve().parents[1] / "fixtures" / "logs"


def summary_in(folder):
    return json.loads((folder / "summary.json").read_text())


def test_the_command_reports_where_the_verdicts_differ_and_invents_no_tokens(tmp_path):
    shown = mathchat("import", LOGS / "lm_eval", "--out", tmp_path, "--model", "m").stdout
    assert "8 attempts, read as lm-evaluation-harness" in shown and " 0 tokens" not in shown
    summary = summary_in(tmp_path / "report")
    [result], [cost] = summary["results"], summary["cost"]
    assert (result["model"], result["correct"], result["n"]) == ("m", 6, 8)
    assert result["mean_tokens"] is cost["tokens"] is cost["completion_tokens"] is None
    counts = {"n": 4, "correct_in_file": 2, "correct_here": 3, "only_here": 1, "only_in_file": 0}
    assert summary["file_verdicts"] == {"lm-eval": counts}
    assert "Attempts on which they differ" in (tmp_path / "report/report.md").read_text()


def test_imported_runs_are_compared_with_ours_on_shared_problems(tmp_path):
    with ChatServer(doubler) as server:
        sweep(write_config(tmp_path, server, 6))
    import_files([LOGS / "lm_eval", *LOGS.rglob("*.eval")], tmp_path / "theirs", ImportOptions())
    write_report([tmp_path / "theirs", tmp_path / "out"], out=tmp_path / "both")
    summary = summary_in(tmp_path / "both")
    assert [pair["n"] for pair in summary["pairs"]] == [4, 4, 4]
    assert [result["mean_tokens"] for result in summary["results"]] == [None, 15, 15]
    assert not any("lm-eval" in label for label in summary["pareto_front"]["tokens"])
    assert not (tmp_path / "theirs/report").exists()
    opening = (tmp_path / "both/report.md").read_text()
    assert "4 of 6 problems are in every run" in opening and "No subject" not in opening


def test_missing_replies_are_told_of_under_their_own_data_set(tmp_path):
    rows = [
        {"dataset": name, "model": model, "problem": f"{name} {n}?", "gold": "1", "reply": "1"}
        for name in ("first", "second")
        for model in ("whole", "part")
        for n in range(1 if (name, model) == ("second", "part") else 3)
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    import_files([tmp_path / "rows.jsonl"], tmp_path / "run", ImportOptions())
    write_report([tmp_path / "run"])
    said = [caveat["text"] for caveat in summary_in(tmp_path / "run/report")["caveats"]]
    (gap,) = [text for text in said if "only 1 of the 3" in text]
    assert gap.startswith("On second: part /")
