"""What a report says of a race, and of the luck in several samples."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from mathchat_eval.records import DataInfo
from mathchat_eval.report import write_report
from mathchat_eval.scoring.standings import replay_race
from mathchat_eval.stats.intervals import wilson
from mathchat_eval.store import Store
from report.made import make_run, problems, read, summarise, titles


def make_race(folder, marks, options=None, **more):
    make_run(folder, marks, config={"race": options or {"error": 0.05}}, **more)
    with Store(folder) as store:
        replay_race(store)
    return folder


def test_it_says_who_was_dropped_when_and_what_that_saved(tmp_path):
    marks = {"bad": "0" * 16 + "." * 84, "best": "1" * 100, "fair": "10" * 15 + "." * 70}
    summary = summarise(make_race(tmp_path, marks))
    race = summary["race"]
    assert summary["complete"] and (race["winner"], race["survivors"]) == ("best", ["best"])
    assert race["dropped"]["bad"] < race["dropped"]["fair"] == race["problems"] <= 30
    assert (race["attempts"], race["planned"]) == (146, 300)
    assert summary["finding"].startswith("best wins the race")
    assert (
        "146 of the full sweep's 300 attempts (49%), which saved about 16,000" in summary["finding"]
    )
    bad, best, _ = summary["results"]
    assert (bad["n"], bad["missing"], best["n"]) == (race["dropped"]["bad"], 0, race["problems"])
    assert best["ci_low"] < wilson(best["n"], best["n"]).low
    assert [each["winner"] for each in summary["pairs"] if "best" in (each["a"], each["b"])] == [
        "best"
    ] * 2
    assert titles(summary) == ["Raced: accuracies are on different problems"]
    assert "textbf" not in read(tmp_path, "table.tex") and "Raced" in read(tmp_path, "table.tex")
    assert "<svg" in read(tmp_path, "figures/race.svg")


def test_a_tie_points_to_the_cheapest(tmp_path):
    marks = dict.fromkeys(["dear", "cheap"], "110" * 40)
    summary = summarise(make_race(tmp_path, marks, {"tie": 0.1}, tokens={"dear": 900}))
    assert (summary["race"]["winner"], summary["race"]["cheapest"]) == (None, "cheap")
    assert "within 10.0 points" in summary["finding"]
    assert "cheapest of them is cheap" in summary["finding"]


@pytest.mark.parametrize(("wins", "winner"), [(8, "a"), (6, None)])
def test_the_last_test_has_half_of_the_error(tmp_path, wins, winner):
    summary = summarise(make_race(tmp_path, {"a": "1" * 20, "b": ("0" * wins).ljust(20, "1")}))
    assert summary["race"]["winner"] == summary["pairs"][0]["winner"] == winner
    assert summary["race"]["survivors"] == ["a", "b"]
    assert ("by the last test" if winner else "names no winner") in summary["finding"]


@pytest.mark.parametrize("first", ["1", "."])
def test_an_unfinished_race_names_no_winner(tmp_path, first):
    marks = {"a": first + "1" * 19 + "." * 20, "b": first + "1" * 14 + "." * 25, "c": "0" * 40}
    summary = summarise(make_race(tmp_path, marks))
    assert not summary["complete"] and summary["race"]["winner"] is None
    assert list(summary["race"]["dropped"]) == ["c"] * (first == "1")


def test_a_raced_suite_has_a_race_and_averages(tmp_path):
    items = [replace(each, dataset="ab"[n >= 20]) for n, each in enumerate(problems(80))]
    marks = {"good": "1" * 80, "fair": "1110" * 20, "bad": "0" * 80}
    datasets = {label: DataInfo(label, "f") for label in "ab"}
    summary = summarise(make_race(tmp_path, marks, items=items, datasets=datasets))
    assert summary["race"]["winner"] == "good" and "bad" in summary["race"]["dropped"]
    assert [each["accuracy"] for each in summary["averages"]][::2] == [1, 0]
    assert "race" not in summary["datasets"]["a"]


def test_a_race_beside_another_run_keeps_its_wider_intervals(tmp_path):
    raced = make_race(tmp_path / "raced", {"a": "1" * 40, "b": "0" * 40})
    alone = summarise(raced)["results"]
    summary = summarise(raced, make_run(tmp_path / "plain", {"c": "1100" * 10}))
    assert [each["ci_low"] for each in summary["results"][:2]] == [each["ci_low"] for each in alone]
    assert "Raced: accuracies are on different problems" in titles(summary)


@pytest.mark.parametrize(
    ("first", "buy", "again"),
    [
        (["1111"] * 8 + ["0000"] * 22, "more problems", "over 99%"),
        (["1100"] * 29 + ["1110"], "more samples", "about 5"),
    ],
)
def test_several_samples_say_what_to_buy_and_whether_a_rerun_would_agree(
    tmp_path, first, buy, again
):
    second = ["0011"] * 30 if "1100" in first else ["0000"] * 27 + ["1111"] * 3
    summary = summarise(make_run(tmp_path, {"a": first, "b": second}))
    assert summary["noise"]["buy"] == buy and f"buy {buy}" in read(tmp_path, "report.md")
    assert f"| {again}" in read(tmp_path, "report.md")


def test_a_raced_suites_table_counts_what_each_score_rests_on(tmp_path):
    items = [replace(each, dataset="ab"[n >= 20]) for n, each in enumerate(problems(80))]
    marks = {"good": "1" * 80, "fair": "1110" * 20, "bad": "0" * 80}
    datasets = {label: DataInfo(label, "f") for label in "ab"}
    summary = summarise(make_race(tmp_path, marks, items=items, datasets=datasets))
    table = read(tmp_path, "table.tex")
    for label in "ab":
        counts = [row["problems"] for row in summary["results"] if row["dataset"] == label]
        assert f"{label} {min(counts)} to {max(counts)}" in table and max(counts) < 60
        assert all(f"n = {count}}}" in table for count in counts)
    assert r"\label{tab:" in table and "& Tokens" in table


def test_a_count_under_overlap_opens_as_many_problems_in_a_race(tmp_path, page):
    marks = {"a": "1" * 36 + "1100", "b": "1" * 36 + "0011", "bad": "0" * 40}
    page.goto(write_report([make_race(tmp_path, marks)]).index.as_uri() + "#overlap")
    for link in page.locator("#overlap td a").all():
        assert link.inner_text() == "2"
        link.click()
        expect(page.locator("#matches")).to_contain_text("2 problems,", timeout=30_000)
