"""Several data sets in one run."""

import json
from collections import Counter

import pytest
import yaml

from mathchat.errors import InputError
from mathchat_eval.scoring.overrides import Rule
from mathchat_eval.scoring.verdicts import regrade
from mathchat_eval.sweep import Flags, load_sweep
from mathchat_eval.sweep.estimate import estimate
from mathchat_eval.sweep.plan import make_plan
from support.commands import doubler, number_in
from support.servers import ChatServer, Raw, choice
from support.sweeps import exported, sweep


@pytest.fixture
def server():
    with ChatServer(doubler) as server:
        yield server


def write_set(path, numbers):
    """Every set numbers its problems from p0."""
    path.parent.mkdir(exist_ok=True)
    rows = (
        {"id": f"p{place}", "problem": f"Double the number {n}.", "answer": str(2 * n)}
        for place, n in enumerate(numbers)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_suite(folder, server, datasets, **settings):
    write_set(folder / "big.jsonl", range(12))
    write_set(folder / "small/test.jsonl", range(100, 103))
    config = {"datasets": datasets, "models": [server.model()], "methods": ["vanilla"]}
    (folder / "suite.yaml").write_text(yaml.safe_dump(config | settings))
    return folder / "suite.yaml"


BOTH = ["big.jsonl", {"source": "small/test.jsonl", "samples": 2}]


def sizes(folder):
    return Counter(row["dataset"] for row in exported(folder))


def test_each_set_has_its_own_label_samples_filters_and_golds(tmp_path, server):
    config = write_suite(tmp_path, server, BOTH)
    assert sweep(config, "datasets.big.limit=5").complete
    assert sizes(tmp_path / "out") == {"big": 5, "small": 6}
    small = [row for row in exported(tmp_path / "out") if row["dataset"] == "small"]
    assert all(row["correct"] and int(row["gold"]) >= 200 for row in small)


def test_adding_renaming_or_dropping_a_set_pays_only_for_what_is_new(tmp_path, server):
    config = write_suite(tmp_path, server, BOTH)
    sweep(config, f"dataset={tmp_path / 'small/test.jsonl'}")
    assert sweep(config).complete and len(server.requests) == 12 + 6
    assert sweep(config, "datasets.big.label=Large").complete
    assert sizes(tmp_path / "out") == {"Large": 12, "small": 6}
    assert sweep(config, f"dataset={tmp_path / 'big.jsonl'}").complete
    assert sweep(config).complete and len(server.requests) == 12 + 6


def test_a_label_that_is_given_to_other_problems_is_refused(tmp_path, server):
    config = write_suite(tmp_path, server, BOTH)
    sweep(config)
    with pytest.raises(InputError, match=r"text of problem 'p.' of"):
        sweep(config, "datasets.0.label=small", "datasets.1.label=big")


def test_a_stopped_run_has_covered_each_set_by_its_share(tmp_path, server):
    config = write_suite(tmp_path, server, BOTH, concurrency=1)
    assert not sweep(config, "budget.tokens=135").complete
    assert sizes(tmp_path / "out") == {"big": 6, "small": 3}


def test_each_set_is_estimated_by_its_own_attempts(tmp_path, server):
    def respond(request):
        usage = {"prompt_tokens": 30, "completion_tokens": 970 if number_in(request) >= 100 else 70}
        return Raw(200, {"choices": [choice(doubler(request))], "usage": usage})

    server.respond = respond
    config = write_suite(tmp_path, server, BOTH)
    sweep(config)
    more = load_sweep(str(config), Flags(["datasets.small.samples=3"]))
    (left,) = estimate(make_plan(more, folder=tmp_path / "out"))
    assert (left.attempts, left.paid.tokens) == (3, pytest.approx(3000))


def test_an_override_must_say_which_set_it_means(tmp_path, server):
    sweep(write_suite(tmp_path, server, BOTH))
    with pytest.raises(InputError, match="big and small each have"):
        regrade(tmp_path / "out", [Rule("p0", "wrong", sample=0)])
    assert regrade(tmp_path / "out", [Rule("p0", "wrong", dataset="big")]).overridden == 1


def test_flags_and_extends_reach_a_suite(tmp_path, server):
    config = str(write_suite(tmp_path, server, BOTH))
    assert [benchmark.limit for benchmark in load_sweep(config, Flags(limit=2)).suite] == [2, 2]
    assert [
        benchmark.samples for benchmark in load_sweep(config, Flags(dataset="small")).suite
    ] == [2]
    assert [benchmark.title for benchmark in load_sweep(config, Flags(dataset="sample")).suite] == [
        "sample"
    ]
    (tmp_path / "one.yaml").write_text("extends: suite.yaml\ndataset: sample")
    (tmp_path / "two.yaml").write_text("extends: one.yaml\ndatasets: [aime24, math500]")
    (tmp_path / "same.yaml").write_text("extends: two.yaml")
    titles = {
        name: [benchmark.title for benchmark in load_sweep(str(tmp_path / f"{name}.yaml")).suite]
        for name in ("one", "same")
    }
    assert titles == {"one": ["sample"], "same": ["aime24", "math500"]}


@pytest.mark.parametrize(
    ("datasets", "settings", "message"),
    [
        (["sample", "sample"], {}, "'sample' is there 2 times"),
        (["sample"], {"dataset": "sample"}, "not both"),
        ([], {}, "'dataset' is missing"),
        (["sample"], {"baseline": "vanila"}, "no method or model 'vanila'.*vanilla"),
        ([{"source": "sample", "sample": 2}], {}, "unknown key 'sample'"),
        ([{"source": "sample", "label": " "}], {}, "heads a column"),
    ],
)
def test_a_bad_suite_is_refused(tmp_path, server, datasets, settings, message):
    with pytest.raises(InputError, match=message):
        load_sweep(str(write_suite(tmp_path, server, datasets, **settings)))
