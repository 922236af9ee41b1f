"""The first screen: its headline, its table and its labels."""

import io
import json
import re
from dataclasses import replace

import pytest
from rich.console import Console

from mathchat.models import Message
from mathchat.runtime.attempt import Candidate
from mathchat_eval.report import print_summary, read_report, write_report
from mathchat_eval.report.analysis.labels import shorten
from mathchat_eval.store.lock import locked
from report.made import make_run, read, summarise, titles


def solved(count, of=100):
    return ("1" * count).ljust(of, "0")


def table(folder):
    shown = read_report([folder]).opening.table
    return [dict(zip(shown.columns, (c.text for c in row), strict=True)) for row in shown.rows]


def test_every_format_opens_with_the_same_headline_and_ranked_table(tmp_path):
    models = [f"Qwen/Qwen2.5-Math-{size}-Instruct" for size in ("1.5B", "7B", "72B")]
    marks = {(model, "vanilla"): solved(n) for model, n in zip(models, (20, 59, 60), strict=True)}
    written, out = write_report([make_run(tmp_path, marks)]), io.StringIO()
    print_summary(written, Console(file=out, width=100))
    html = [
        re.sub("<[^>]*>", " ", x) for x in (written._repr_html_(), read(tmp_path, "index.html"))
    ]
    for shown in (out.getvalue(), read(tmp_path, "report.md"), *html):
        text = " ".join(re.sub("[|*]", "", shown).replace("&#39;", "'").split())
        assert "3 models: Qwen2.5-Math-…-Instruct" in text
        assert re.search(
            "72B leads with 60.0%, but the lead is not sure. .*72B 60.0% 50.2–69.1 leader 60/100 "
            r"100 \S+ 7B 59.0% \S+ can't tell .* 1.5B 20.0% \S+ surely behind",
            text,
        )
    labels = [row["label"] for row in json.loads(written.summary)["results"]]
    assert labels == [f"{model} / vanilla" for model in models]
    assert labels[0] in read(tmp_path, "results.csv")


PROMPT = "You are a careful mathematician who checks, and checks again. "


@pytest.mark.parametrize(
    ("labels", "shorts"),
    [
        (["gpt-4o", "gpt-4o-mini"], ["gpt-4o", "gpt-4o-mini"]),
        (["Qwen/Qwen3-8B", "Qwen/Qwen3-14B"], ["Qwen3-8B", "Qwen3-14B"]),
        (["sft/checkpoint-100", "rl/checkpoint-100"], ["sft", "rl"]),
        (["Llama-3.1-70B", "Llama-3.1-70B-Instruct"], ["70B", "70B-Instruct"]),
        (["vote (n=4)", "pot"], ["vote (n=4)", "pot"]),
        (
            ["vote (n=4, method.thinking_budget=500)", "vote (n=8, method.thinking_budget=null)"],
            ["n=4 budget=500", "n=8 budget=none"],
        ),
        (
            [
                f"v (prompt.system={PROMPT}{end})"
                for end in ("Be brief.", "Go on, at great length.")
            ],
            ["system=Be brief.", "system=Go on, at great…"],
        ),
    ],
)
def test_short_labels_leave_out_what_all_share(labels, shorts):
    assert shorten(labels)[0] == shorts


def test_short_labels_are_short_and_distinct_whatever_they_are_given():
    labels = [f"v (prompt={a}{PROMPT}{b}{PROMPT}{a})" for a in "ab" for b in "ab"]
    labels += [f"{'x' * 40}{n}{'x' * 40}" for n in range(2)] + ["/", "a/", " ", "(=)", "v (n=)"]
    shorts, _ = shorten(labels)
    assert len(set(shorts)) == len(labels) and all(0 < len(short) <= 52 for short in shorts)


@pytest.mark.parametrize(
    ("best", "headline"),
    [
        (68, "best leads with 68.0%, and surely beats the baseline."),
        (60, "best leads with 60.0%, but can't be told from the baseline."),
        (30, "base leads with 58.0%, and the lead is sure."),
    ],
)
def test_with_a_baseline_the_headline_still_names_the_best(tmp_path, best, headline):
    marks = {"base": solved(58), "worst": solved(22), "best": solved(best)}
    make_run(tmp_path, marks, config={"baseline": "base"})
    assert read_report([tmp_path]).opening.finding.headline == headline
    standings = {row["Entry"]: row["Against baseline"] for row in table(tmp_path)}
    assert (standings["base"], standings["worst"]) == ("baseline", "surely behind")


def test_a_lead_is_not_sure_while_any_rival_is_untold(tmp_path):
    marks = {"a": solved(60), "near": solved(50), "apart": solved(48)[::-1]}
    finding = summarise(make_run(tmp_path, marks))["finding"]
    assert "the lead is not sure. The data can't tell a and apart apart" in finding


def test_a_running_sweep_is_not_told_to_resume(tmp_path):
    make_run(tmp_path, {"a": "10.."})
    with locked(tmp_path):
        finding = write_report([tmp_path]).finding
    assert "still going" in finding and "resumes" not in finding
    assert "resumes it" in write_report([tmp_path]).finding


def test_it_shows_how_often_each_entry_thought_where_any_did(tmp_path):
    replies = {
        "field": Message("assistant", "1", reasoning="Hm."),
        "inline": Message("assistant", "<think>Hm.</think> 1"),
        "empty": Message("assistant", "<think>\n\n</think> 1"),
        "cut": Message("assistant", "", reasoning="Perhaps only the start of an answer"),
    }

    def edit(record):
        said = (replies[record.key.method],) * (record.key.problem_id != "p0")
        return replace(record, attempt=replace(record.attempt, messages=said))

    rows = table(make_run(tmp_path / "some", dict.fromkeys(replies, "1111"), edit=edit))
    assert [row["Thought"] for row in rows] == ["75%", "75%", "0%", "0%"]
    assert "Thought" not in table(make_run(tmp_path / "none", {"a": "1"}))[0]


def test_a_tiny_cost_is_not_shown_as_nothing(tmp_path):
    assert table(make_run(tmp_path, {"a": "1"}, tokens={"a": 40}))[0]["Cost"] == "$0.000040"


def test_a_vote_is_not_voted_on_again(tmp_path):
    def edit(record):
        votes = (Candidate("3"),) * 4 * (record.key.method != "dear")
        return replace(record, attempt=replace(record.attempt, candidates=votes))

    marks = {"dear": ["11"] * 8, "vote (n=4)": ["10"] * 8}
    summary = summarise(make_run(tmp_path, marks, tokens={"dear": 200}, edit=edit))
    assert summary["equal_spend"] == [] and "samples of vote" not in summary["finding"]


def test_warnings_of_one_kind_are_one_line_however_many_entries_earn_them(tmp_path):
    def edit(record):
        status = ("no_answer", "max_turns")[int(record.key.method) % 2]
        return replace(record, attempt=replace(record.attempt, status=status))

    summary = summarise(make_run(tmp_path, {str(n): "000000" for n in range(24)}, edit=edit))
    assert titles(summary) == ["Nearly all attempts failed alike", "Often no usable answer"]
    assert "and 9 more" in summary["caveats"][1]["text"]


def test_a_large_grid_lists_the_leaders_pairs_but_corrects_for_all(tmp_path):
    marks = {"best": solved(12, 12)} | {f"e{n}": solved(0, 12) for n in range(69)}
    summary = summarise(make_run(tmp_path, marks))
    assert len(summary["pairs"]) == 69 and len(summary["results"]) == 70
    assert summary["pairs"][0]["p_holm"] == 1 and summary["pairs"][0]["p"] < 0.05 / 69
    assert len(table(tmp_path)) == 30
