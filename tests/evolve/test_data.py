"""What may be trained on, and the files that selection writes."""

import re
from importlib import import_module
from itertools import islice

import pytest
import yaml

from mathchat.errors import InfrastructureError, InputError
from mathchat.serial import digest
from mathchat_eval.evolve import evolve, load_recipe, write_training_data
from mathchat_eval.evolve.recipe import load_problems
from mathchat_eval.store import open_run
from support.commands import mathchat
from support.evolutions import PROMPT, SMALL, read_rows, teacher, write_doubles, write_recipe
from support.servers import ChatServer
from support.sweeps import sweep

EQUATIONS = import_module("equations")


def gather(folder, respond, **settings):
    with ChatServer(respond) as server:
        recipe = load_recipe(str(write_recipe(folder, server, **settings)))
        return evolve(recipe, folder / "out", data_only=True), server


def search(folder, file, method="mcts"):
    write_doubles(folder / file, [1, 2])
    options = {"prompt": PROMPT, "candidates": 2, "max_depth": 2} if method == "mcts" else {}
    with ChatServer(teacher(2, 3)) as server:
        methods = [{"kind": method, **options}]
        config = {"dataset": file, "models": [server.model()], "methods": methods}
        (folder / "sweep.yaml").write_text(yaml.safe_dump(config))
        sweep(folder / "sweep.yaml")
    return folder / "out"


def test_an_ordinary_sweep_gives_rows_in_trls_formats(tmp_path):
    done = mathchat("training-data", search(tmp_path, "train.jsonl"), "--out", tmp_path / "data")
    assert "2 of 2 problems have a right answer" in done.stdout
    steps, pairs = (
        [row for row in read_rows(tmp_path / "data" / name) if row["problem_id"] == "p1"]
        for name in ("sft.jsonl", "pairs.jsonl")
    )
    code = {"role": "assistant", "content": "```python\nprint(1 * 2)\n```"}
    ask = {"role": "user", "content": "Double 1."}
    opening = [{"role": "system", "content": "Use Python."}, ask]
    assert [(row["prompt"], row["completion"]) for row in steps] == [
        (opening, [code]),
        (
            [*opening, code, {"role": "user", "content": "2"}],
            [{"role": "assistant", "content": r"\boxed{2}"}],
        ),
    ]
    (pair,) = pairs
    assert pair["prompt"] == [ask]
    assert pair["chosen"] == [code | {"content": code["content"] + "\nOutput:\n2"}]
    assert "print(1 * 3)" in pair["rejected"][0]["content"]


def test_an_evolutions_folder_gives_the_data_of_its_searches(tmp_path):
    gather(tmp_path, teacher(2, 3))
    assert write_training_data([tmp_path / "out"], tmp_path / "data").pairs == 3
    for name in ("sft.jsonl", "pairs.jsonl"):
        own = read_rows(tmp_path / "out/round-1/data" / name)
        assert read_rows(tmp_path / "data" / name) == own


@pytest.mark.parametrize("name", ["pairs.jsonl", "values.jsonl"])
def test_training_data_replaces_its_own_files_and_never_the_users(tmp_path, name):
    run, out = search(tmp_path, "train.jsonl"), tmp_path / "data"
    assert write_training_data([run], out) == write_training_data([run], out)
    (out / name).write_text('{"prompt": "mine"}\n')
    with pytest.raises(InputError, match=f"{name} was not written by MathChat"):
        write_training_data([run], out)
    assert read_rows(out / name) == [{"prompt": "mine"}]


def test_only_an_earlier_releases_evolution_keeps_a_default_that_changed(tmp_path, monkeypatch):
    with ChatServer(teacher(2, 3)) as server:
        path = str(write_recipe(tmp_path, server))
        evolve(load_recipe(path, ["search.weighted=false"]), tmp_path / "out", data_only=True)
    with pytest.raises(InputError, match="made with different 'search'"):
        evolve(load_recipe(path), tmp_path / "out", data_only=True)
    monkeypatch.setattr("mathchat_eval.evolve.loop.__version__", "99")
    assert evolve(load_recipe(path), tmp_path / "out", data_only=True).rounds[0].solved == 3


@pytest.mark.parametrize(
    ("setting", "stamp"),
    [
        ("rounds=2", "9f7186f62643ae0284bdb2f01c23a5dd"),
        ("search.weighted=false", "8cabf9b9e84312a7374b7e7fad0a9329"),
        ("search={weighted: false}", "1d8fc6ceb1f94c6326d6d5483d258fcb"),
    ],
)
def test_a_search_is_known_by_the_digest_that_stored_stages_have(setting, stamp):
    assert digest(load_recipe(SMALL, [setting]).settings("search")["search"]) == stamp


def test_a_stop_names_the_budget_of_the_whole_evolution(tmp_path):
    settings = {"more_rollouts": [4], "concurrency": 1}
    (tmp_path / "whole").mkdir()
    gather(tmp_path / "whole", teacher(3), **settings)
    tokens = open_run(tmp_path / "whole/out/round-1/search-1").spent.tokens + 20
    with pytest.raises(InfrastructureError, match=f"budget of {tokens:,} tokens is spent"):
        gather(tmp_path, teacher(3), budget={"tokens": tokens}, **settings)


def test_a_stage_never_writes_among_the_users_files(tmp_path):
    (mine := tmp_path / "out/round-1/data/sft.jsonl").parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(InputError, match="not from this evolution"):
        gather(tmp_path, teacher(2, 3))
    assert mine.read_text() == "mine"


def test_a_run_on_a_test_split_or_without_trees_gives_no_data(tmp_path):
    for name, file, method, message in (
        ("a", "test.jsonl", "mcts", "is a test split"),
        ("b", "train.jsonl", "vanilla", "no search trees"),
    ):
        (tmp_path / name).mkdir()
        with pytest.raises(InputError, match=message):
            write_training_data([search(tmp_path / name, file, method)], tmp_path / "data")
    assert not (tmp_path / "data").exists()


def test_a_suite_with_a_test_split_anywhere_gives_no_data(tmp_path):
    write_doubles(tmp_path / "train.jsonl", [1])
    write_doubles(tmp_path / "test.jsonl", [2])
    with ChatServer(teacher(2, 3)) as server:
        config = {
            "datasets": [{"source": "train.jsonl", "label": "a"}, "test.jsonl"],
            "models": [server.model()],
        }
        (tmp_path / "sweep.yaml").write_text(yaml.safe_dump(config | {"methods": ["vanilla"]}))
        sweep(tmp_path / "sweep.yaml")
    with pytest.raises(InputError, match="jsonl' is a test split"):
        write_training_data([tmp_path / "out"], tmp_path / "data")


def test_a_recipe_that_trains_on_a_test_split_is_refused_before_any_call(tmp_path):
    with ChatServer(teacher(2)) as server:
        recipe = write_recipe(tmp_path, server, train="test.jsonl", test="train.jsonl")
        done = mathchat("evolve", recipe, "--data-only", cwd=tmp_path, status=2)
    assert "is a test split" in done.stderr
    assert not server.requests


def test_a_problem_that_is_also_held_out_is_dropped_and_never_searched(tmp_path):
    results, server = gather(tmp_path, teacher(2, 3))
    assert (results.dropped, results.train_problems) == (("p4",), 3)
    assert "Double 4" not in str(server.requests)
    assert "held-out problem: 1 training problem" in (tmp_path / "out/report/report.md").read_text()


def test_a_problem_that_math_has_in_both_splits_is_dropped(shared, tmp_path):
    source = f"{shared}/data/math"
    files = [
        f"{split}={{source: {source}/{split}.jsonl, subjects: algebra}}"
        for split in ("train", "test")
    ]
    problems = load_problems(load_recipe("evolve_math", files), tmp_path)
    assert "train/algebra/517.json" in problems.dropped
    assert "train/algebra/517.json" not in problems.train_ids


def test_only_unsolved_problems_get_more_rollouts(tmp_path):
    def respond(request):
        return teacher(3 if "Double 2" in str(request) else 2)(request)

    gather(tmp_path, respond, more_rollouts=[4])
    rows = mathchat("export", tmp_path / "out/round-1/search-2", "--format", "jsonl").stdout
    assert re.findall(r'"problem_id": ?"(\w+)"', rows) == ["p2"]


@pytest.mark.parametrize(
    ("respond", "reason"),
    [
        (teacher(2), "answers were right.*harder problems"),
        (teacher(3), "answers were wrong.*easier problems"),
        (lambda _: "```python\n1 / 0\n```", "No branch reached an answer.*demonstrations"),
    ],
)
def test_a_round_without_pairs_says_why_and_what_to_change(tmp_path, respond, reason):
    results, _ = gather(tmp_path, respond)
    assert re.search(reason, results.rounds[0].no_pairs)
    assert re.search(reason, (tmp_path / "out/report/report.md").read_text())


def test_no_config_can_name_the_gold_reward():
    with pytest.raises(InputError, match="gold answers guide only"):
        load_recipe(SMALL, ["search.reward=mathchat_eval.evolve.selection:_GoldReward"])


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("policy={name: m, base_url: 'http://127.0.0.1/v1'}", "only a local model can be trained"),
        ("policy_training.epoch=1", "epochs"),
        ("search.kind=beam", "always mcts"),
        ("train.generated=0", "generated"),
    ],
)
def test_a_bad_recipe_is_refused_with_the_fix(setting, message):
    with pytest.raises(InputError, match=message):
        load_recipe(SMALL, [setting])


def test_generated_splits_never_share_a_text_and_their_equations_hold():
    train = {problem.text for problem in islice(EQUATIONS.generate("train", 1), 2000)}
    held_out = list(islice(EQUATIONS.generate("test", 2), 400))
    assert len(train) == 2000
    assert train.isdisjoint(problem.text for problem in held_out)
    equations = [problem for problem in held_out if problem.subject == "algebra"]
    assert len(equations) == 200
    for problem in equations:
        left, right = re.fullmatch(r"Solve (.*) = (\d+) for x\.", problem.text).groups()
        left = re.sub(r"(\d)([x(])", r"\1*\2", left)
        assert eval(left, {"x": int(problem.gold)}) == int(right)
