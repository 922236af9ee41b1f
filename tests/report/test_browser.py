"""The page in headless Chromium and Firefox, opened from disk."""

import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from mathchat.runtime.attempt import Tree, TreeNode
from mathchat_eval.records import DataInfo
from mathchat_eval.report import write_report
from mathchat_eval.report.render import transcripts
from report.made import make_run, problems
from support.commands import wait_until
from support.firefox import firefox

TREE = Tree(
    (
        TreeNode(None, "", visits=3, chosen=True),
        TreeNode(0, "print(y)", "NameError", pruned="error"),
        TreeNode(0, "print(1 / 2)", "0.5", visits=3, value=0.75, answer="1/2", chosen=True),
    )
)
MARKS = {"plain": "110100" + "0" * 24, "search": "101100" + "0" * 24}
PATIENCE = 30_000


def with_tree(record):
    trees = (TREE,) * (record.key.method == "search")
    return replace(record, attempt=replace(record.attempt, trees=trees))


def shows(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text, timeout=PATIENCE)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = make_run(tmp_path_factory.mktemp("run"), MARKS, edit=with_tree)
    return write_report([folder]).index.as_uri()


def test_filter_and_read_transcripts_side_by_side_with_no_network(page, address):
    faults, requests = [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    shows(page, "#matches", "30 problems, 60 attempts")
    page.click("#more")
    page.click("#more")
    assert page.locator("#problems li").count() == 30
    for name, label, found in [
        ("verdict", "correct", "4 problems, 6 attempts"),
        ("outcome", "Entries disagree", "2 problems, 2 attempts"),
        ("subject", "Algebra", "1 problem, 1 attempt"),
        ("method", "plain", "0 problems"),
        ("method", "search", "1 problem"),
    ]:
        page.select_option(f"[name={name}]", label=label)
        shows(page, "#matches", found)

    page.click("#problems a")
    shows(page, "#viewer-title", "p2")
    shows(page, "#columns article", ["search says", "plain says"])
    shows(page, "#columns .outcome", ["reason 1", "reason 0"])
    left, right = (card.bounding_box() for card in page.locator("#columns article").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]
    expect(page.locator("#columns .mc-by-assistant mfrac")).to_be_visible()
    shows(page, "#columns .mc-builtin", ["print"])
    shows(page, ".mc-tree g.mc-chosen", ["n 3", "Q 0.75"])
    shows(page, ".mc-tree g.mc-pruned", "pruned: error")
    page.click(".mc-tree g.mc-pruned")
    shows(page, ".mc-tapped", "NameError")
    page.click(".mc-tree g.mc-pruned")
    page.click("#columns summary:text('Every step')")
    expect(page.get_by_text("NameError")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_be_hidden()
    assert not faults and {url for url in requests if not url.startswith("data:")} == {address}


def test_a_count_in_a_table_opens_its_problems(page, address):
    page.goto(address)
    shows(page, "#matches", "30 problems")
    page.click("nav a:text('Pairs')")
    page.locator("#pairs td a").first.click()
    shows(page, "#matches", "1 problem,")
    shows(page, "#problems small", "p1")
    page.click("button[type=reset]")
    shows(page, "#matches", "30 problems")
    page.fill("[name=search]", "X_{1")
    shows(page, "#matches", "11 problems")
    page.locator("#problems a").first.click()
    page.click("#next")
    shows(page, "#viewer-title", "p10")
    page.click("#shown button:has-text('search')")
    expect(page.locator("#columns article:visible")).to_have_count(1)
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()


def test_twelve_methods_fit_a_phone_in_both_themes(page, tmp_path):
    marks = {f"a method with a long name, number {n}": f"{n:04b}" for n in range(12)}
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(write_report([make_run(tmp_path, marks)]).index.as_uri())
    shows(page, "#matches", "48 attempts")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.locator(".chart text").first.evaluate("e => getComputedStyle(e).fill"))
    assert len(colours) == 2


def test_a_large_report_reads_its_transcripts_from_files_beside_it(page, tmp_path, monkeypatch):
    monkeypatch.setattr(transcripts, "INLINE_BYTES", 0)
    index = write_report([make_run(tmp_path, {"a": ["10"]})]).index
    assert list(index.with_name("transcripts").iterdir())
    page.goto(index.as_uri() + "#problem=p0")
    shows(page, "#columns .outcome", "reason 1")
    page.click("#columns button.wrong")
    shows(page, "#columns .outcome", "reason 0")


def test_one_address_is_one_view(page, address):
    page.goto(address)
    shows(page, "#matches", "30 problems")
    page.click("#pairs summary")
    page.locator("#pairs td a").first.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    page.locator("#pairs td a").first.click()
    shows(page, "#matches", "1 problem,")
    page.go_back()
    shows(page, "#matches", "30 problems")
    page.wait_for_function(f"() => Math.abs(scrollY - {place}) < 2")

    page.select_option("[name=outcome]", label="search beats plain")
    page.click("nav a:text('Overlap')")
    expect(page.locator("#overlap table").first).to_be_in_viewport()
    page.click("nav a:text('Attempts')")
    expect(page.locator("#filters")).to_be_in_viewport()
    page.reload()
    shows(page, "#problems small", "p2")

    page.click("#problems a")
    page.click("#shown button:has-text('plain')")
    shared = page.url
    page.goto("about:blank")
    page.goto(shared)
    expect(page.locator("#columns article:visible")).to_have_count(1)
    page.click("#close")
    expect(page.locator("#filters")).to_be_in_viewport()
    page.click("#problems a")
    expect(page.locator("#columns article:visible")).to_have_count(2)


def test_a_saved_link_shows_the_same_pair_in_a_later_report(page, address, tmp_path):
    page.goto(address + "#pairs")
    page.locator("#pairs td a").first.click()
    page.click("#problems a")
    shows(page, "#viewer-title", "p1")
    saved = "#" + page.url.partition("#")[2]
    marks = {"new": "0" * 30, **MARKS}
    later = {(model, name): each[::-1] for model in ("larger", "m") for name, each in marks.items()}
    index = write_report([make_run(tmp_path, later, items=problems(30)[::-1])]).index
    page.goto(index.as_uri() + saved)
    shows(page, "#viewer-title", "p1 ")
    shows(page, "[name=outcome] option:checked", "m / plain beats m / search")
    page.goto(index.as_uri() + saved.replace("plain", "gone").replace("p1", "p99"))
    shows(page, "#absent", "m/gone>m/search, p99")
    shows(page, "#matches", "0 problems")


def test_a_suite_is_browsed_by_data_set(page, tmp_path):
    items = [replace(each, dataset=label) for label in ("easy", "hard") for each in problems(3)]
    sets = {label: DataInfo(label, label) for label in ("easy", "hard")}
    folder = make_run(tmp_path, {"a": "111100", "b": "110000"}, items=items, datasets=sets)
    page.goto(write_report([folder]).index.as_uri())
    page.locator("td a[href*='dataset=hard']").first.click()
    shows(page, "#matches", "3 problems, 3 attempts")
    page.locator("#problems a").nth(1).click()
    page.reload()
    shows(page, "#viewer-title", "hard · p1")


def test_totals_and_verdicts_stay_whole_beside_long_names(page, tmp_path):
    subjects = "Algebra,Counting & Probability,Geometry,Intermediate Algebra,Number Theory"
    subjects = [*subjects.split(","), "Prealgebra", "Precalculus"]
    items = [replace(each, subject=subjects[n % 7]) for n, each in enumerate(problems(14))]
    models = [f"Qwen2.5-Math-{size}-Instruct" for size in ("7B", "72B")]
    marks = {
        (each, name): "10" * 6 + "e1" for each in models for name in ("pot", "program_synthesis")
    }
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(write_report([make_run(tmp_path, marks, items=items)]).index.as_uri())
    page.locator("#accuracy table").scroll_into_view_if_needed()
    expect(page.locator("#accuracy th:text-is('Total')").first).to_be_in_viewport(ratio=0.99)
    page.locator("#problems a").first.click()
    assert {chip.bounding_box()["height"] < 30 for chip in page.locator("h3 .chip").all()} == {True}


def test_the_report_opens_from_disk_in_firefox(tmp_path, monkeypatch):
    monkeypatch.setattr(transcripts, "INLINE_BYTES", 0)
    index = write_report([make_run(tmp_path / "run", MARKS, edit=with_tree)]).index
    with firefox(tmp_path / "profile") as browser:
        browser.ask("Navigate", url=index.as_uri())
        assert browser.box(".chart svg")["height"] > 50
        wait_until(lambda: "30 problems" in browser.text("#matches"))
        browser.click("#pairs summary")
        browser.click("#pairs td a")
        wait_until(lambda: "1 problem," in browser.text("#matches"))
        browser.click("#problems a")
        top, bottom = (browser.box(f".mc-by-assistant mfrac > :nth-child({n})") for n in (1, 2))
        assert top["y"] < bottom["y"]
        browser.click(".mc-tree g.mc-pruned text")
        assert "NameError" in browser.text(".mc-tapped")
        browser.click("#close")
        browser.ask("Back")
        browser.ask("Back")
        wait_until(lambda: "30 problems" in browser.text("#matches"))


@pytest.mark.parametrize("flag", ["rounded", "unboxed", "unsimplified"])
def test_a_close_call_s_count_opens_its_attempts(page, tmp_path, flag):
    def flagged(record):
        chosen = record.grade.correct == (flag == "unsimplified")
        return replace(record, grade=replace(record.grade, **{flag: chosen}))

    run = make_run(tmp_path / "run", {"a": "1100"}, edit=flagged)
    page.goto(write_report([run]).index.as_uri() + "#failures")
    page.click(f"td a[href*='verdict={flag}']")
    shows(page, "#matches", "2 problems, 2 attempts")


def test_back_undoes_a_filter_before_it_leaves_the_report(page, address):
    page.goto(address)
    shows(page, "#matches", "30 problems")
    page.select_option("[name=verdict]", label="correct")
    page.locator("[name=search]").press_sequentially("p2")
    shows(page, "#matches", "1 problem,")
    page.go_back()
    shows(page, "#matches", "4 problems")
    page.go_back()
    shows(page, "#matches", "30 problems")


def test_a_page_left_open_shows_the_transcripts_of_the_report_that_replaced_it(
    page, tmp_path, monkeypatch
):
    monkeypatch.setattr(transcripts, "INLINE_BYTES", 0)
    monkeypatch.setattr(transcripts, "_PACK_CHARACTERS", 0)
    page.goto(write_report([make_run(tmp_path, {"a": "0."})]).index.as_uri())
    shows(page, "#problems .statement", "Find")
    index = write_report([make_run(tmp_path, {"a": "11"})]).index
    page.click("#problems a")
    shows(page, "#columns .outcome", "reason 1")
    shutil.rmtree(index.with_name("transcripts"))
    page.click("#next")
    shows(page, "#columns .transcript", "needs the transcripts folder")


def test_a_large_report_typesets_its_first_problems_and_the_rest_on_request(
    page, tmp_path, monkeypatch
):
    monkeypatch.setattr(transcripts, "MOST_TYPESET", 1)
    monkeypatch.setattr(transcripts, "_FIRST_TYPESET", 1)
    make_run(tmp_path, {"a": "11"})
    for typeset, problem, formulas in [(False, "p0", 1), (False, "p1", 0), (True, "p1", 1)]:
        page.goto("about:blank")
        page.goto(write_report([tmp_path], typeset=typeset).index.as_uri() + f"#problem={problem}")
        shows(page, "#columns .mc-by-assistant", "a says")
        assert page.locator("#columns .mc-by-assistant mfrac").count() == formulas


def test_a_phones_first_screen_names_the_leader_its_score_and_how_sure_it_is(page, tmp_path):
    models = ["deepseek-ai/DeepSeek-R1-Distill-Qwen-14B", "Qwen/Qwen2.5-Math-7B-Instruct"]
    marks = {(models[0], "vanilla"): "1" * 10, (models[1], "vanilla"): "t" * 10}
    page.set_viewport_size({"width": 390, "height": 660})
    page.goto(write_report([make_run(tmp_path, marks)]).index.as_uri())
    shows(page, "h1", "DeepSeek-R1-Distill-Qwen-14B leads with 100.0%, and the lead is sure.")
    assert page.locator("h1").bounding_box()["height"] < 2.5 * 16 * 1.22
    expect(page.locator("#ranking td:has-text('surely behind')")).to_be_in_viewport(ratio=0.95)
    expect(page.locator(".flag")).to_be_in_viewport()
