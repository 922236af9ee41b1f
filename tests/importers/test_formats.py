"""Each format that can be imported. The real logs are described in their folder."""

import csv
import json
import zipfile
from pathlib import Path

import pyarrow
import pytest
from pyarrow import parquet

from mathchat.errors import InputError
from mathchat_eval.importers import ImportOptions, import_files
from mathchat_eval.scoring.verdicts import regrade
from mathchat_eval.store import open_run
from mathchat_eval.store.export import WRITERS, rows
from mathchat_eval.store.lock import is_locked, locked
from support.commands import doubler, write_config
from support.servers import ChatServer
from support.sweeps import exported, sweep

LOGS = Path(__file__).resolve().parents[1] / "fixtures" / "logs"
[ARCHIVE], [JSON_LOG], [SAMPLES] = (
    list(LOGS.rglob(pattern)) for pattern in ("*.eval", "*.json", "*.jsonl")
)
ASK, RIGHT, WRONG = "Halve 1.", r"So \boxed{0.5}", r"So \boxed{2}"


@pytest.fixture
def imported(tmp_path):
    """Imports paths, and gives the run's records."""

    def run(*paths, out="imported", **options):
        import_files(paths, tmp_path / out, ImportOptions(**options))
        return list(open_run(tmp_path / out).records())

    return run


@pytest.fixture
def write(tmp_path):
    def save(name, table):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".parquet":
            parquet.write_table(pyarrow.Table.from_pylist(table), path)
        elif path.suffix == ".csv":
            with path.open("w", newline="", encoding="utf-8-sig") as file:
                writer = csv.DictWriter(file, table[0])
                writer.writeheader()
                writer.writerows(table)
        else:
            path.write_text("".join(json.dumps(row) + "\n" for row in table))
        return path

    return save


def verdicts(records):
    """Ours and the file's, for each attempt."""
    return [(record.grade and record.grade.correct, record.claimed) for record in records]


def labels(records):
    return {(record.key.dataset, record.key.model, record.key.method) for record in records}


def test_an_inspect_archive(imported):
    records = imported(ARCHIVE)
    assert labels(records) == {("doubling", "openai-api/local/scripted", "inspect")}
    assert [record.key[2:4] for record in records] == [
        (f"p{n}", s) for n in range(4) for s in range(2)
    ]
    assert verdicts(records[::2]) == [(True, True), (True, True), (True, False), (False, False)]
    attempt = records[0].attempt
    assert [turn.role for turn in attempt.messages] == ["system", "user", "assistant"]
    assert (attempt.usage.tokens, attempt.uncounted, attempt.usage.usd) == (15, (), None)


def test_an_inspect_archive_from_before_zstandard(imported, tmp_path):
    log = json.loads(JSON_LOG.read_text())
    with zipfile.ZipFile(tmp_path / "old.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        for sample in log.pop("samples"):
            archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))
        archive.writestr("header.json", json.dumps(log))
    assert imported(tmp_path / "old.eval") == imported(JSON_LOG, out="other")


def test_an_inspect_log_scored_by_our_scorer_keeps_its_whole_transcript(imported):
    records = imported(JSON_LOG)
    assert verdicts(records) == [(True, True)] * 3 + [(False, False)]
    _, call, result, _ = records[1].attempt.messages
    assert (call.reasoning, call.tool_calls[0].arguments) == ("Use the tool.", '{"n": 1}')
    assert (result.role, result.content, records[1].attempt.usage.tokens) == ("tool", "2", 30)


def test_an_unfinished_inspect_log_is_an_incomplete_run(imported, tmp_path):
    log = json.loads(JSON_LOG.read_text()) | {"status": "cancelled"}
    log["samples"][1:] = [log["samples"][1] | {"error": {"message": "HTTP 500"}}]
    (tmp_path / "log.json").write_text(json.dumps(log, sort_keys=True))
    assert [record.attempt.status for record in imported(tmp_path / "log.json")][1:] == [
        "error"
    ] * 3
    run = open_run(tmp_path / "imported")
    assert (run.scored, run.planned, run.complete) == (1, 4, False)


def test_logs_made_in_other_ways_are_not_pooled(imported):
    assert {record.key.method for record in imported(LOGS / "inspect")} == {"inspect", "inspect #2"}


def test_lm_eval_samples_count_once_though_each_filter_repeats_them(imported, tmp_path):
    records = imported(SAMPLES)
    assert labels(records) == {("doubling", "scripted", "lm-eval")}
    assert verdicts(records[4:]) == [(True, False), (True, None), (False, False), (False, None)]
    assert records[0].attempt.messages[0].content == "Question: Double the number 0.\nAnswer:"
    table = exported(tmp_path / "imported")
    assert (len(table), table[0]["problem"]) == (8, "Double the number 0.")
    assert {(row["prompt_tokens"], row["completion_tokens"], row["usd"]) for row in table} == {
        (None, None, None)
    }


def test_minerva_maths_gold_is_the_solutions_and_not_its_stripped_target(imported, write):
    row = json.loads(SAMPLES.read_text().splitlines()[0])
    doc = {"problem": "Which points?", "solution": r"So $\boxed{1, 2}$.", "answer": "12"}
    row |= {"doc": doc, "target": "12", "resps": [[r"\boxed{2, 1}", r"\boxed{12}"]]}
    records = imported(write("samples_minerva_math_algebra_2026-01-02T03-04-05.6.jsonl", [row]))
    assert [record.grade.correct for record in records] == [True, False]


def test_a_retried_evaluation_counts_each_sample_once(imported, tmp_path):
    def save(name, samples, status, **task):
        log = json.loads(JSON_LOG.read_text())
        log |= {"status": status, "eval": log["eval"] | {"created": name} | task}
        failed = log["samples"][2] | {"error": {"message": "HTTP 500"}}
        log["samples"] = [failed if n is None else log["samples"][n] for n in samples]
        (path := tmp_path / f"{name}.json").write_text(json.dumps(log))
        return path

    first, retry = save("1", [0, 1, None], "error"), save("2", [0, 2, 3], "success")
    assert verdicts(sorted(imported(first, retry), key=lambda record: record.key)) == verdicts(
        imported(JSON_LOG, out="whole")
    )
    assert open_run(tmp_path / "imported").complete
    another = save("3", range(4), "success", task_id="another")
    assert len(imported(retry, another, first, out="both")) == 8


def test_a_task_of_likelihoods_is_refused(imported, write):
    request = {"gen_args_0": {"arg_0": ASK, "arg_1": " 0.5"}}
    row = {
        "doc_id": 0,
        "doc": {},
        "target": "0",
        "arguments": request,
        "resps": [[["-1.2", "False"]]],
    }
    with pytest.raises(InputError, match="no replies to grade"):
        imported(write("samples.jsonl", [row]))


def test_lighteval_details_in_both_layouts(imported, write):
    gold = r"ANSWER: It is $\boxed{\frac12}$."
    doc = {"id": "0", "query": ASK, "choices": [gold], "gold_index": 0}
    response = {"input": ASK, "input_tokens": [1, 2, 3], "text": [RIGHT], "output_tokens": [[4, 5]]}
    name = (
        "details/org/m/2026-01-02T03-04-05.6/details_lighteval|half|0_2026-01-02T03-04-05.6.parquet"
    )
    [new] = imported(write(name, [{"doc": doc, "model_response": response, "metric": {"em": 0.0}}]))
    assert labels([new]) == {("half", "org/m", "lighteval")}
    assert (verdicts([new]), new.attempt.usage.tokens) == ([(True, False)], 5)
    flat = {"example": ASK, "full_prompt": ASK, "predictions": str([RIGHT, WRONG])}
    flat |= {"gold": str(["1/2"]), "metrics": str({"pass@1": 0.5})}
    assert verdicts(imported(write("old.parquet", [flat]), out="old")) == [
        (True, None),
        (False, None),
    ]


def test_nemo_skills_has_a_file_for_each_sample(imported, write, tmp_path):
    row = {"problem": ASK, "expected_answer": "1/2", "num_generated_tokens": 7}
    samples = [
        {"generation": RIGHT, "symbolic_correct": True, "reasoning_content": "Hm."},
        {"generation": "The answer is 0.5", "symbolic_correct": False, "finish_reason": "length"},
    ]
    for seed, sample in enumerate(samples):
        write(f"mine/eval-results/half/output-rs{seed}.jsonl", [row | sample])
    first, cut = records = imported(tmp_path / "mine")
    assert labels(records) == {("half", "mine", "nemo-skills")}
    assert (verdicts(records), cut.attempt.status) == ([(True, True), (False, False)], "truncated")
    assert first.attempt.messages[-1].reasoning == "Hm."
    [row, _] = exported(tmp_path / "imported")
    assert (row["prompt_tokens"], row["completion_tokens"]) == (None, 7)


def test_a_chat_beside_the_reply_is_its_transcript(imported, write):
    turns = [("user", ASK), ("assistant", "Let me run it."), ("tool", "0.5"), ("assistant", RIGHT)]
    chat = [{"role": role, "content": text} for role, text in turns]
    row = {"problem": ASK, "expected_answer": "1/2", "generation": RIGHT, "conversation": chat}
    [record] = imported(write("output.jsonl", [row]))
    assert [(turn.role, turn.content) for turn in record.attempt.messages] == turns


def test_qwen_outputs(imported, write):
    row = {"idx": 0, "question": ASK, "gt_cot": "None", "gt": r"\frac{1}{2}"}
    row |= {"code": [RIGHT, WRONG], "pred": ["0.5", "2"], "score": [True, False]}
    choice = {"idx": 1, "question": "Halve 4.\nAnswer Choices: (A) 1 (B) 2", "gt": "B", "answer": 1}
    name = "m/math_eval/half/test_qwen25-math-cot_-1_seed0_t0.7_s0_e-1.jsonl"
    records = imported(write(name, [row, row | choice]))
    assert labels(records) == {("half", "m", "qwen25-math-cot")}
    assert verdicts(records) == [(True, True), (False, False), (False, True), (True, False)]


CHAT = [{"role": "user", "content": ASK}, {"role": "assistant", "content": RIGHT}]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
@pytest.mark.parametrize(
    "table",
    [
        [{"problem": ASK, "answer": "1/2", "responses": [RIGHT, WRONG]}],
        [{"Question": ASK, "gold": "1/2", "response_1": RIGHT, "response_2": WRONG}],
        [
            {"id": n, "prompt": ASK, "target": 0.5, "output": reply}
            for n, reply in enumerate([RIGHT, WRONG])
        ],
        [{"problem": ASK, "ground_truth": "0.5", "answer": answer} for answer in ("1/2", "2")],
        [
            {"gold": "1/2", "messages": chat}
            for chat in (CHAT, [*CHAT, CHAT[0], CHAT[1] | {"content": WRONG}])
        ],
        [
            {
                "body": "Take 1.",
                "question": "Half?",
                "options": ["2", "0.5"],
                "answer": "B",
                "replies": [RIGHT, WRONG],
            }
        ],
    ],
)
def test_plain_tables(imported, write, table, suffix):
    records = imported(write(f"mine.{suffix}", table), model="m")
    assert [(record.key.sample, record.grade.correct) for record in records] == [
        (0, True),
        (1, False),
    ]
    assert labels(records) == {("mine", "m", "imported")}


def test_counts_and_golds_that_a_spreadsheet_restyled(imported, write, tmp_path):
    row = {"problem": ASK, "answer": "(7)", "response": RIGHT}
    counts = ("1,200", "12.0", "1 200", "1.2E+03", "1.200", "")
    imported(write("a.csv", [row | {"output_tokens": count} for count in counts]))
    read = [row["completion_tokens"] for row in exported(tmp_path / "imported")]
    assert read == [1200, 12, 1200, 1200, None, None]
    restyled, unknown = open_run(tmp_path / "imported").manifest.notes[-2:]
    assert "(1): a.csv, line 2" in restyled and "(1): a.csv, line 6" in unknown
    (tmp_path / "b.csv").write_text("problem;gold;reply;output_tokens;usd\n1?;1;1;1.200;0,5\n")
    [record] = imported(tmp_path / "b.csv", out="commas")
    assert (record.attempt.usage.tokens, record.attempt.usage.usd) == (1200, 0.5)


def test_real_replies_with_their_sources_verdicts(imported, shared):
    records = imported(shared / "data/recorded/samples.jsonl")
    assert (len(records), sum(record.claimed for record in records)) == (800, 728)
    assert sum(record.grade.correct != record.claimed for record in records) < 20


def test_two_tables_are_two_models_unless_named_as_one(imported, write):
    row = {"problem": ASK, "answer": "1/2"}
    files = (
        write("a.jsonl", [row | {"response": RIGHT}]),
        write("b.csv", [row | {"response": WRONG}]),
    )
    assert [record.key[:4:3] for record in imported(*files, files[0])] == [("a", 0), ("b", 0)]
    assert [record.key[:4:3] for record in imported(*files, out="one", model="m")] == [
        ("m", 0),
        ("m", 1),
    ]


def test_a_copy_of_a_file_counts_once(imported, write):
    table = [{"problem": ASK, "answer": "1/2", "response": RIGHT}]
    assert len(imported(write("a.jsonl", table), write("a (1).jsonl", table), model="m")) == 1


def test_our_export_comes_back_the_same(imported, tmp_path):
    with ChatServer(doubler) as server:
        methods = ["vanilla", "pot", {"kind": "vote", "method": "vanilla", "n": 2}]
        sweep(write_config(tmp_path, server, 4, methods=methods, samples=2))
    for kind, write_rows in WRITERS.items():
        with (path := tmp_path / f"rows.{kind}").open("wb") as file:
            write_rows(rows(open_run(tmp_path / "out")), file)
        assert all(record.claimed == record.grade.correct for record in imported(path, out=kind))
        assert not regrade(tmp_path / kind).changes
        assert exported(tmp_path / kind) == exported(tmp_path / "out")
    with pytest.raises(InputError, match="would pool the replies of pot, vanilla"):
        imported(path, out="pooled", method="mine")


def test_an_export_of_release_1(imported):
    records = imported(LOGS.parent / "format-1" / "rows.jsonl")
    assert sum(bool(record.claimed) for record in records) == 15
    # Its one override is a verdict of the user's, which ours may differ from.
    assert sum(record.claimed != record.grade.correct for record in records if record.grade) <= 1


GOOD = json.dumps({"problem": ASK, "answer": 1, "response": RIGHT}) + "\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", "", "no rows"),
        ("a.jsonl", GOOD * 2 + GOOD[:30], "line 3: not valid JSON.*--skip-bad-rows"),
        ("a.jsonl", GOOD * 2 + GOOD.replace(": 1,", ": null,"), "line 3: no gold"),
        ("a.csv", "problem,answer,text\nA?,1,B\n", "--column reply=NAME"),
        ("a.csv", 'problem,answer,response\nA?,1,"B\n', "line 2: the quotes"),
        ("a.csv", "task,answer,response\nA?,1,B\n", "--column problem=NAME"),
        ("a.csv", "problem,key,response\nA?,1,B\n", "--column gold=NAME"),
        ("a.eval", "PK\x03\x04 cut short", "not readable as an Inspect log"),
        ("a.parquet", "PAR1 cut short", "not readable as Parquet"),
    ],
)
def test_a_bad_file_is_refused_and_leaves_nothing(imported, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        imported(tmp_path / name)
    assert not (tmp_path / "imported").exists()


def test_an_import_takes_the_lock_and_clears_only_what_a_killed_one_left(imported, tmp_path):
    out = tmp_path / "imported"
    for name in (".import-x1/run.sqlite", ".import-draft/run.sqlite-wal", ".import-notes/mine.txt"):
        (out / name).parent.mkdir(parents=True)
        (out / name).write_text("half")
    with locked(out), pytest.raises(InputError, match="in use"):
        imported(SAMPLES)
    assert len(list(out.glob(".import-*"))) == 3
    held = []
    import_files([SAMPLES], out, ImportOptions(), lambda _: held.append(is_locked(out)))
    assert held == [True]
    assert [path.name for path in out.glob(".import-*")] == [".import-notes"]


def test_an_imported_run_is_never_overwritten_or_resumed(imported, tmp_path):
    before = imported(SAMPLES)
    with pytest.raises(InputError, match="already holds a run"):
        imported(ARCHIVE)
    with ChatServer(doubler) as server, pytest.raises(InputError, match="never resumed"):
        sweep(write_config(tmp_path, server), out="imported")
    assert list(open_run(tmp_path / "imported").records()) == before and not server.requests
