"""One whole round on a tiny model, stopped in the middle and resumed."""

import asyncio
import json
import math
import sys
from types import SimpleNamespace

import pytest

import mathchat_eval
from mathchat.errors import FatalError, InputError
from mathchat.methods.search import Solution, Step
from mathchat.methods.search.ppm import PpmReward
from mathchat.runtime.attempt import Question
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime
from mathchat_eval.evolve import evolve, load_recipe
from mathchat_eval.evolve.report import write_report
from mathchat_eval.evolve.results import SEARCH, Evolution, Round, score_pairs
from mathchat_eval.evolve.selection import Selection
from mathchat_eval.progress import Display
from mathchat_eval.store import open_run
from support.commands import mathchat
from support.evolutions import PROMPT, SMALL, teacher, write_recipe
from support.servers import ChatServer
from support.tiny_models import tiny_model

transformers = pytest.importorskip("transformers")
pytest.importorskip("peft")


class Diary(Display):
    """Notes the stages that run, and presses Ctrl-C in the training of `stop_in`."""

    def __init__(self, stop_in=None):
        self.ran, self._stop_in = [], stop_in

    def say(self, text, style=""):
        if style == "bold":
            self.ran.append(text.split()[0])

    def count(self, title):
        if self.ran[-1] == self._stop_in:
            raise KeyboardInterrupt
        return super().count(title)


@pytest.fixture(scope="module")
def evolved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evolved")
    tiny_model(folder / "base")
    first, second = Diary("round-1/ppm"), Diary()
    with ChatServer(teacher(2, 3)) as server:
        recipe = write_recipe(folder, server)
        with pytest.raises(KeyboardInterrupt):
            evolve(load_recipe(str(recipe)), folder / "out", first)
    halfway = (folder / "out/report/report.md").read_text()
    # The teacher is gone by now, so resuming can't call it again.
    evolve(load_recipe(str(recipe)), folder / "out", second)
    summary = json.loads((folder / "out/report/summary.json").read_text())
    return SimpleNamespace(
        recipe=recipe,
        out=folder / "out",
        ran=(first.ran, second.ran),
        halfway=halfway,
        summary=summary,
    )


def score(model, steps):
    async def run():
        reward = PpmReward(model={"name": str(model), "dtype": "float32"})
        async with Runtime() as runtime:
            solutions = [Solution((step,)) for step in steps]
            context = Context(runtime, reward.model)
            return await reward.score_steps(Question("Double 1.", ""), solutions, context)

    return asyncio.run(run())


def test_a_stop_resumes_at_the_stage_where_it_was(evolved):
    assert evolved.ran == (
        ["round-0/evaluation", "round-1/search-1", "round-1/data", "round-1/policy", "round-1/ppm"],
        ["round-1/ppm", "round-1/evaluation", "round-1/ppm-test"],
    )
    assert "Incomplete" in evolved.halfway


def test_the_summary_holds_each_rounds_figures(evolved):
    before, after = evolved.summary["rounds"]
    assert evolved.summary["complete"]
    assert list(before["accuracy"]) == ["policy alone", "search"]
    assert list(after["accuracy"]) == ["policy alone", "search", "search with PPM"]
    assert all(arm["n"] == 2 and arm["ci_high"] > 0.6 for arm in after["accuracy"].values())
    assert (after["train_solved_share"], after["data"]["pairs"]) == (1, 3)
    for loss in (after["policy_loss"], after["ppm_loss"]):
        assert loss["last"] < loss["first"] / 2


def test_the_ppm_gets_no_credit_for_the_policys_gain(tmp_path):
    def verdicts(right):
        return {f"p{n}": n < right for n in range(40)}

    before = Round(0, correct={"search": verdicts(4)})
    after = Round(1, correct={"search": verdicts(30), "search with PPM": verdicts(29)})
    write_report(Evolution("e", "m", None, 1, 9, 40, (), (), [before, after], True), tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert [gain["gain"] for gain in summary["gains"]] == pytest.approx([26 / 40, 25 / 40])
    assert [gain["gain"] for gain in summary["ppm_gains"]] == pytest.approx([-1 / 40])
    text = (tmp_path / "report.md").read_text()
    assert "10.0% before training, which is a gain" in text
    assert "75.0% without the PPM, which is no clear change" in text


def test_the_ppm_reward_is_tanh_of_what_transformers_reads_from_the_folder(evolved):
    folder = evolved.out / "round-1/ppm"
    steps = [Step(f"```python\nprint(1 * {n})\n```", str(n)) for n in (2, 3)]
    right, wrong, too_long = score(folder, [*steps, Step("x" * 600)])
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    turns = [
        {"role": "user", "content": "Double 1."},
        {"role": "assistant", "content": f"{steps[0].text}\nOutput:\n2"},
    ]
    logit = network(**tokenizer.apply_chat_template(turns, return_tensors="pt")).logits.item()
    assert right == pytest.approx(math.tanh(logit), abs=1e-4)
    assert right > wrong
    assert too_long is None


@pytest.mark.parametrize(
    ("problem", "gold", "right"),
    [("Double 1.", "2", 1), ("Double 1.", "3", 0), ("x" * 600 + " Double 1.", "2", 0)],
    ids=["as trained", "against its training", "a tie, too long to score"],
)
def test_a_held_out_pair_counts_only_if_the_ppm_prefers_the_right_step(
    evolved, tmp_path, problem, gold, right
):
    data = tmp_path / "held-out.csv"
    data.write_text(f"problem,answer\n{problem},{gold}\n")
    search = {"kind": "mcts", "label": SEARCH, "prompt": PROMPT, "candidates": 2, "max_depth": 2}
    with ChatServer(teacher(2, 3)) as server:
        config = {"name": "pairs", "dataset": str(data), "models": [server.model()]}
        mathchat_eval.run(config | {"methods": [search]}, tmp_path / "out", report=False)
    ppm = PpmReward(model={"name": str(evolved.out / "round-1/ppm"), "dtype": "float32"})
    siblings, _ = score_pairs(ppm, [tmp_path / "out"], Selection())
    assert (siblings.right, siblings.pairs) == ((right,), (1,))


def test_a_policy_is_refused_as_a_ppm(evolved):
    with pytest.raises(FatalError, match="is not a reward model"):
        score(evolved.out / "round-1/policy", [Step("1")])


def test_the_command_on_a_finished_folder_only_reports(evolved):
    done = mathchat("evolve", evolved.recipe, "--out", evolved.out)
    assert done.stderr.count(": stored") == 7
    assert "Held-out accuracy" in done.stdout
    assert str(evolved.out / "report" / "index.html") in done.stdout


def test_the_report_shows_its_chart_and_tables(evolved, page):
    page.goto((evolved.out / "report/index.html").as_uri())
    assert page.locator("figure svg").is_visible()
    assert page.get_by_role("columnheader", name="PPM loss").is_visible()


def test_changed_settings_are_never_mixed_with_stored_work(evolved):
    report = evolved.out / "report/summary.json"
    before = report.read_text()
    recipe = load_recipe(str(evolved.recipe), ["policy_training.epochs=1"])
    with pytest.raises(InputError, match="made with different 'policy_training'"):
        evolve(recipe, evolved.out)
    assert report.read_text() == before


def test_an_added_round_searches_with_the_last_policy_and_ppm(evolved):
    diary = Diary()
    results = evolve(load_recipe(str(evolved.recipe), ["rounds=2"]), evolved.out, diary)
    assert diary.ran[0] == "round-2/search-1"
    run = open_run(evolved.out / diary.ran[0])
    assert {record.key.model for record in run.records()} == {"round-1 policy"}
    nodes = [node for record in run.records() for node in record.attempt.trees[0].nodes]
    assert any(node.score is not None for node in nodes if not node.answer)
    assert {node.score for node in nodes if node.answer and not node.pruned} <= {1, -1}
    assert results.rounds[2].solved


def test_a_missing_extra_gives_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "peft", None)
    with pytest.raises(InputError, match=r'pip install "\.\[train\]"'):
        evolve(load_recipe(SMALL), tmp_path)
