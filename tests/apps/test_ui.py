import json
import os
import re
import shutil
import signal
import subprocess
import threading
import urllib.error
import urllib.request
from base64 import b64encode
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from mathchat.extras import installed
from support import streams
from support.calls import first
from support.commands import MATHCHAT, mathchat, wait_until, write_config
from support.relay import Relay
from support.servers import ChatServer, failure

pytestmark = pytest.mark.skipif(not installed("ui"), reason="needs the ui extra")
expect.set_options(timeout=120_000)
MARKUP = "<img src=/x onerror='window.ran=1'> ${window.ran=1} {{value}}"


@dataclass
class Site:
    url: str
    model: ChatServer
    folder: Path
    process: subprocess.Popen

    def status(self, path, body=None, **headers):
        request = urllib.request.Request(self.url + path, body, headers)
        try:
            with urllib.request.urlopen(request) as response:
                return response.status
        except urllib.error.HTTPError as error:
            return error.code

    def processes(self):
        return {child.pid for child in psutil.Process(self.process.pid).children(recursive=True)}


@contextmanager
def serving(folder, model, *flags, port=0):
    command = [MATHCHAT, "ui", "--port", str(port), "--base-url", model.url, *flags]
    env = os.environ | {"MATHCHAT_UI_PASSWORD": "", "GRADIO_ALLOWED_PATHS": str(folder)}
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(
            command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=log
        ) as process,
    ):
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline().decode())[0]
            yield Site(url, model, folder, process)
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 130
        finally:
            process.kill()
    assert "Traceback" not in (folder / "log").read_text()


@pytest.fixture(scope="module")
def site(tmp_path_factory, script):
    with (
        streams.StreamingServer(script) as model,
        serving(tmp_path_factory.mktemp("ui"), model) as site,
    ):
        yield site


def visit(page, site):
    """Opens the page, and lets its own first event end, as a person's slower hands would."""
    page.set_default_timeout(120_000)
    ended = []
    for event in ("requestfinished", "requestfailed"):
        page.on(event, lambda request: ended.append(request.url))
    page.goto(site.url)
    for _ in range(300):
        if any("queue/data" in url for url in ended):
            break
        page.wait_for_timeout(50)
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def solve(page, problem):
    page.get_by_label("Problem").fill(problem)
    press(page, "Solve")


def test_solve_override_follow_up_and_equations_with_no_other_host(page, site):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    visit(page, site).get_by_label("Pause before each proxy message").check()
    solve(page, f"What is $6 \\times 7$? {MARKUP}")
    pane, message = page.locator("#pane-0"), page.get_by_role("textbox", name="Proxy message")
    expect(message).to_have_value("42")
    expect(pane).to_contain_text("print(k * 7)")
    message.fill("No, say 99")
    press(page, "Send")
    expect(pane.locator(".mc-result math")).to_have_text("99")
    assert site.model.requests[-1]["messages"][-1]["content"] == "No, say 99"
    expect(pane).to_contain_text("<img src=/x")
    assert page.evaluate("window.ran") is None

    page.get_by_label("Follow-up question").fill("Show k")
    press(page, "Ask")
    expect(message).to_have_value("6")
    press(page, "Stop")
    expect(pane).to_contain_text("Stopped.")
    expect(pane).to_contain_text("3 calls")

    page.get_by_role("tab", name="Equations").click()
    page.get_by_role("textbox", name="Equations").fill("x + y = 3, x - y = 1")
    press(page, "Solve equations")
    expect(page.locator("#working td math")).to_have_text(["x=2", "y=1"])
    expect(page.locator("#working")).to_contain_text("(2) + (1) = 3  holds")
    assert [url for url in requested if not url.startswith((site.url, "data:", "blob:"))] == []


def test_new_equations_take_the_place_of_those_that_are_running(page, site):
    visit(page, site).get_by_role("tab", name="Equations").click()
    box, result = page.get_by_role("textbox", name="Equations"), page.locator("#working")
    box.fill("sin(x + 10°) + cos(x - 25°) = 1")  # SymPy takes seconds to give up on it.
    press(page, "Solve equations")
    expect(result).to_have_text("Working…")
    box.fill("2x + 3 = 7")
    press(page, "Solve equations")
    expect(result.locator("td math")).to_have_text("x=2")
    page.wait_for_timeout(1000)
    expect(result.locator("td math")).to_have_text("x=2", timeout=1)


def test_a_reload_ends_the_solving_that_it_replaces(page, site):
    def new_workers():
        return {pid for pid in site.processes() - before if pid not in servers()}

    def servers():
        return {child.pid for child in psutil.Process(site.process.pid).children()}

    before = site.processes()
    visit(page, site).get_by_role("tab", name="Equations").click()
    box, result = page.get_by_role("textbox", name="Equations"), page.locator("#working")
    box.fill("x^2 + y^2 = 2, sqrt(x) = y^2")  # SymPy works at it until the time limit.
    press(page, "Solve equations")
    wait_until(new_workers)
    first = new_workers()
    page.reload()
    expect(result).to_have_text("Working…")
    box.fill("2x + 3 = 7")
    press(page, "Solve equations")
    expect(result.locator("td math")).to_have_text("x=2")
    assert not first & site.processes()


def test_a_reply_is_shown_as_it_is_written_with_each_wait_and_retry(page, site, monkeypatch):
    begin, end = threading.Event(), threading.Event()
    last = streams.delta("stop", content=r" \boxed{42}")
    reply = streams.script(begin.wait, streams.delta(content=f"So {MARKUP}"), end.wait, last)
    monkeypatch.setattr(site.model, "respond", first(*[failure(503, "Loading model")] * 2, reply))
    solve(visit(page, site), "6 * 7?")
    pane = page.locator("#pane-0")
    expect(pane).to_contain_text("Loading model. Trying again in")
    pane.get_by_text("Prompt", exact=True).click()
    expect(pane).to_contain_text(re.compile(r"Waiting for the model \(try 3\), [1-9]\d* s"))
    expect(pane.locator(".mc-retry")).to_have_count(1)
    begin.set()
    expect(pane.locator(".mc-live")).to_have_text(f"So {MARKUP}")
    end.set()
    expect(pane.locator(".mc-result")).to_contain_text("42")
    expect(pane.locator("details[open] > summary")).to_have_text("Prompt", timeout=1000)
    assert page.evaluate("window.ran") is None


def test_two_methods_side_by_side_with_a_search_tree(page, site):
    visit(page, site).get_by_label("Compare two side by side").check()
    page.get_by_label("Second method").click()
    page.get_by_role("option", name="mcts").click()
    expect(page.get_by_label("Second prompt")).to_have_value("steps")
    solve(page, "What is 6 times 7?")
    expect(page.locator("#pane-0 .mc-result")).to_have_text("Answer: 42")
    expect(page.locator("#pane-1 .mc-tree svg")).to_be_visible()
    page.locator("#pane-1 .mc-tree g[data-step]").first.click()
    expect(page.locator(".mc-tapped")).to_contain_text("Step 1")
    expect(page.locator("#pane-1 .mc-tree").first).not_to_contain_text("```")
    left, right = (page.locator(f"#pane-{number}").bounding_box() for number in (0, 1))
    assert left["x"] + left["width"] <= right["x"]


def test_visitors_share_nothing_and_leaving_frees_the_sandbox(browser, site):
    first, second = (visit(browser.new_page(), site) for _ in range(2))
    first.get_by_label("Pause before each proxy message").check()
    solve(first, "A secret: 6 times 7")
    expect(first.get_by_role("textbox", name="Proxy message")).to_have_value("42")
    solve(second, "Show k")
    expect(second.locator(".mc-result")).to_contain_text("gone")
    assert "secret" not in json.dumps(site.model.requests[-1]) + second.content()
    held = site.processes()
    first.close()
    wait_until(lambda: held - site.processes())


def test_a_lost_connection_loses_nothing_and_closing_still_stops_the_work(browser, site):
    with Relay(site.url) as relay:
        page = visit(browser.new_page(), relay)
        page.get_by_label("Prompt", exact=True).click()
        page.get_by_role("option", name="python").click()
        page.get_by_label("Pause before each proxy message").check()
        solve(page, "It costs $5 and then $10, so $x^2+1$")
        message = page.get_by_role("textbox", name="Proxy message")
        expect(message).to_have_value("42")
        expect(page.locator("#pane-0 .mc-question math")).to_have_text("x2+1")
        calls = len(site.model.requests)
        relay.cut()
        expect(page.get_by_text("Connection to the server was lost")).to_be_visible()
        with page.expect_event("load"):
            relay.mend()
        expect(message).to_have_value("42")
        expect(page.locator("#pane-0")).to_contain_text("print(k * 7)")
        expect(page.get_by_label("Problem")).to_have_value(re.compile("It costs"))
        expect(page.get_by_label("Prompt", exact=True)).to_have_value("python")
        press(page, "Send")
        expect(page.locator("#pane-0 .mc-result")).to_have_text("Answer: 42")
        assert len(site.model.requests) == calls + 1

        page.get_by_label("Follow-up question").fill("Show k")
        press(page, "Ask")
        expect(message).to_have_value("6")
        held = site.processes()
        page.close()
        wait_until(lambda: held - site.processes())


def test_a_duplicated_tab_has_a_conversation_of_its_own(page, site):
    solve(visit(page, site), "What is 6 times 7?")
    expect(page.locator("#pane-0 .mc-result")).to_have_text("Answer: 42")
    with page.expect_popup() as popup:
        page.evaluate("window.open(location.href)")  # As "Duplicate" does, it copies the storage.
    copy = popup.value
    expect(copy.get_by_label("Problem")).to_have_value("What is 6 times 7?")
    solve(copy, "Show k in the copy")
    expect(copy.locator("#pane-0 .mc-result")).to_contain_text("gone")
    page.get_by_label("Follow-up question").fill("Show k")
    press(page, "Ask")
    expect(page.locator("#pane-0 .mc-result")).to_have_text(["Answer: 42", "Answer: 6"])
    assert "copy" not in page.locator("#pane-0").inner_text()


def test_a_reload_keeps_an_edit_the_tab_and_the_equations_on_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 800})
    visit(page, site).get_by_label("Pause before each proxy message").check()
    solve(page, "What is 6 times 7?")
    message = page.get_by_role("textbox", name="Proxy message")
    expect(message).to_have_value("42")
    message.fill("No, say 99")
    page.get_by_role("tab", name="Equations").click()
    page.get_by_role("textbox", name="Equations").fill("x^5 - x + 1 = 0")
    press(page, "Solve equations")
    result = page.locator("#working")
    expect(result).to_contain_text("There are 5 solutions.")
    page.reload()
    expect(result.get_by_text("There are 5 solutions.")).to_be_visible()
    assert result.inner_text().startswith("Read as") and "CRootOf" not in result.inner_text()
    decimal = result.get_by_role("cell", name="-0.18123244447 + 1.08395410132i").bounding_box()
    assert decimal["x"] + decimal["width"] <= 360
    page.get_by_role("tab", name="Solve").click()
    expect(message).to_have_value("No, say 99")
    press(page, "End here")


def test_a_stop_and_a_restart_while_the_model_is_silent(page, tmp_path):
    never = threading.Event()
    with streams.StreamingServer(lambda _: streams.script(never.wait)) as model:
        try:
            with serving(tmp_path, model, "--method", "vanilla") as site:
                pane = visit(page, site).locator("#pane-0")
                solve(page, "6 * 7?")
                expect(pane).to_contain_text(re.compile(r"Waiting for the model, [1-9]"))
                press(page, "Stop")
                expect(pane.locator(".mc-cost")).to_contain_text(
                    re.compile("no reply was received.*may still be billed: at a guess")
                )
                solve(page, "7 * 8?")
                expect(pane).to_contain_text("Waiting for the model")
            expect(pane.locator(".mc-working")).to_be_hidden()
            with serving(tmp_path, model, "--method", "vanilla", port=site.url.rpartition(":")[2]):
                expect(pane).to_contain_text("the server was restarted")
                expect(page.get_by_role("button", name="Solve", exact=True)).to_be_enabled()
                expect(page.get_by_label("Problem")).to_have_value("7 * 8?")
        finally:
            never.set()


def test_a_failed_follow_up_keeps_its_question(page, site):
    solve(visit(page, site), "What is 6 times 7?")
    question = page.get_by_label("Follow-up question")
    question.fill("Fail, please")
    press(page, "Ask")
    expect(page.locator("#pane-0 .mc-notice")).to_be_visible()
    expect(question).to_be_visible()
    expect(question).to_have_value("Fail, please")
    question.fill("Why?")
    press(page, "Ask")
    expect(page.locator("#pane-0")).to_contain_text("7 sixes")
    expect(question).to_have_value("")


def test_runs_show_their_progress_and_open_their_reports(page, site):
    config = write_config(
        site.folder,
        site.model,
        problems=3,
        name="a & b",
        concurrency=1,
        methods=["vanilla", "pot"],
        race=True,
    )
    mathchat("run", config, "--set", "budget.tokens=20", cwd=site.folder, status=3)
    shutil.rmtree(site.folder / "results" / "a & b" / "report")
    visit(page, site).get_by_role("tab", name="Runs").click()
    expect(page.locator("#runs")).to_contain_text(re.compile(r"Incomplete: [12] of 6 attempts"))
    page.reload()
    expect(page.locator("#runs")).to_contain_text("A race:")
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Open report").click()
    expect(popup.value).to_have_title(re.compile("a & b"))
    assert site.status("/reports/a%20%26%20b/summary.json") == 200
    (site.folder / "results" / "a & b" / "notes.txt").write_text("private")
    assert site.status("/reports/a%20%26%20b/%2E%2E/notes.txt") == 404


def test_no_other_file_is_served_or_fetched(site):
    path = site.folder / "private.txt"
    path.write_text("private")
    assert site.status(f"/gradio_api/file={path}") == 404
    assert site.status("/gradio_api/upload", b"{}") == 404
    file = {"path": f"{site.model.url}/models", "meta": {"_type": "gradio.FileData"}}
    body = json.dumps({"fn_index": 0, "data": [file], "session_hash": "s"}).encode()
    assert site.status("/gradio_api/queue/join", body) == 400


def test_other_sites_are_refused(site):
    assert site.status("/config") == 200
    assert site.status("/config", Host="other.test") == 403
    assert site.status("/config", Origin="http://other.test") == 403


def test_a_password_guards_every_path():
    from starlette.responses import PlainTextResponse
    from starlette.testclient import TestClient

    from mathchat_eval.ui.guard import Guard

    client = TestClient(Guard(PlainTextResponse("in"), "pässword"))
    for path in ("/", "/config", "/reports/run/index.html"):
        assert client.get(path).status_code == 401
        for password, status in (("wrong", 401), ("pässword", 200)):
            header = {"Authorization": f"Basic {b64encode(f'anyone:{password}'.encode()).decode()}"}
            assert client.get(path, headers=header).status_code == status


def test_another_host_needs_a_password_and_a_taken_port_is_explained(site):
    env = {"MATHCHAT_UI_PASSWORD": ""}
    assert "needs a password" in mathchat("ui", "--host", "0.0.0.0", env=env, status=2).stderr
    port = site.url.rpartition(":")[2]
    assert "another --port" in mathchat("ui", "--port", port, status=2).stderr
