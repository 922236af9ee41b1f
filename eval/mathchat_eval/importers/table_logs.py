"""Every format that is a table: plain ones, MathChat's export and four harnesses' logs."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, cast, get_args

from mathchat.answers import LETTERS, choices_in, extract_answer, grade_answer, has_box
from mathchat.errors import InputError
from mathchat.models import Message
from mathchat.runtime.attempt import Attempt, Candidate, Status
from mathchat.untrusted import from_spreadsheet
from mathchat_eval.datasets.cells import (
    BadRowError,
    listed_texts,
    read_cell,
    read_level,
    structure_in,
)
from mathchat_eval.datasets.chats import chat_in, opening_of, storable
from mathchat_eval.datasets.columns import Columns
from mathchat_eval.datasets.problems import ProblemReader, with_unit
from mathchat_eval.datasets.replies import (
    Counts,
    Found,
    ReplyTable,
    answer_message,
    attempt_of,
    claim_in,
    problem_in,
)
from mathchat_eval.datasets.rows import Row, Table
from mathchat_eval.importers.logs import File, Log, problem_of
from mathchat_eval.records import Problem, label_for

_STAMP = r"\d{4}-\d\d-\d\dT[\d.:-]+"
_NO_REPLIES = (
    "{}: this task was scored by the likelihood of each choice, so it has no replies to grade. "
    "Import a task that generates its answers."
)


def read_log(file: File) -> Log:
    """A file in the format that its columns tell, or else as a plain table."""
    first = file.table.head[0]
    known = (read for names, read in _FORMATS if names <= first.values.keys())
    read = _read_table if "reply" in file.options.columns else next(known, _read_table)
    try:
        return read(file)
    except (LookupError, TypeError, AttributeError, StopIteration) as error:
        raise InputError(
            f"{first.place}: it has the columns of a known format, but not its layout ({error}). "
            "To read it as a plain table, name its replies with --column reply=NAME."
        ) from None


def _read_table(file: File, known: dict[str, str] | None = None) -> Log:
    """A plain table. `known` names columns that a format is known to use."""
    options = replace(file.options, columns={**(known or {}), **file.options.columns})
    table = ReplyTable(file.table, options, file.findings)
    names = table.reader.names
    if not names["problem"]:
        raise InputError(
            f"{file.path}: no column holds the problem. Call one 'problem', or name it with "
            "--column problem=NAME. To grade replies without their problems, use 'mathchat grade'."
        )
    column = table.names.get("verdict")
    verdicts = f", its own verdicts in '{column}'" if column else ""
    golds = (names["answer"] or names["solution"])[0]
    file.findings.remark(
        f"The file's replies are in '{table.replies[0]}', its golds in '{golds}'{verdicts}."
    )

    def read(row: Row) -> list[Found]:
        found = table.read(row)
        if not found[0].problem.text:
            raise BadRowError("the problem is empty. Fill it in, or remove the row.")
        return found

    return Log("a table", file.each(read), label_for(file.path.name), "imported", own_ids=False)


def _read_export(file: File) -> Log:
    """What `mathchat export` wrote."""
    from_csv = isinstance(file.table.head[0].values.get("messages"), str)

    def read(row: Row) -> list[Found]:
        cells = {
            name: from_spreadsheet(value) if from_csv and isinstance(value, str) else value
            for name, value in row.values.items()
        }
        text = {name: storable(value) for name, value in cells.items() if name != "messages"}
        if not (text["problem"] and text["gold"]) and text["status"] != "error":
            raise BadRowError("the problem or its gold is empty. Export the run again.")
        level = read_level(text.get("level", ""))
        subject = text.get("subject", "")
        problem = Problem(text["problem_id"], text["problem"], text["gold"], subject, level)
        attempt = _exported(text, chat_in(cells["messages"]), problem)
        votes = tuple(map(_vote, cast(Any, structure_in(cells.get("votes")) or ())))
        attempt = replace(attempt, candidates=votes)
        labels = text["model"], text["method"], text.get("dataset", "")
        return [Found(problem, attempt, claim_in(text["correct"]), *labels)]

    return Log("MathChat's export", file.each(read), "", "")


def _vote(vote: dict[str, Any]) -> Candidate:
    tokens = vote["completion_tokens"]
    return Candidate(vote["answer"], completion_tokens=None if tokens is None else int(tokens))


def _exported(row: dict[str, str], messages: list[Message], problem: Problem) -> Attempt:
    if row["status"] not in get_args(Status):
        raise BadRowError(f"'{row['status']:.30}' is not a status. Export the run again.")
    status: Any = row["status"]
    names = ("prompt_tokens", "completion_tokens", "usd", "reasoning_tokens", "cached_tokens")
    attempt = attempt_of(messages, Counts(*map(row.get, names)))
    answer, last = row["answer"] or None, attempt.response or ""
    # A vote or a program gives an answer that the last message doesn't state.
    restated = (answer or status == "no_answer") and extract_answer(last, problem.text) == answer
    # The export doesn't say that an answer is a printed Python value, but its reason shows it.
    as_text, as_printed = (
        grade_answer(problem.gold, answer, problem=problem.text, printed=flag).reason
        for flag in (False, True)
    )
    printed = as_text != row.get("reason") == as_printed and not (restated and has_box(last))
    return replace(
        attempt,
        status=status,
        answer=answer,
        printed=printed,
        usage=replace(attempt.usage, forced_replies=int(bool(claim_in(row.get("forced"))))),
        response=last if restated and not printed else None,
        error=row.get("error") or None,
        uncounted=tuple(kind for kind in attempt.uncounted if not row.get(f"{kind}_tokens")),
    )


def _replied(prompt: object, reply: object, reasoning: object = None) -> list[Message]:
    return opening_of(prompt) + ([] if reply is None else [answer_message(reply, reasoning)])


def _read_lm_eval(file: File) -> Log:
    """A `samples_TASK_DATE.jsonl`, which has each problem once for every filter of its task."""
    first = file.table.head[0].values
    settings = _request(first)[1]
    if not isinstance(settings, dict):
        raise InputError(_NO_REPLIES.format(file.path))
    chosen = first.get("filter")
    metrics = first.get("metrics") or [
        key for key in first if key in ("exact_match", "math_verify")
    ]
    # Where a task has both, the one that compares values is the one that people quote.
    metric = "math_verify" if "math_verify" in metrics else next(iter(metrics), "")
    under = f", under the filter '{chosen}'" * (chosen not in (None, "none"))
    file.findings.remark(f"lm-eval's own verdicts are those of '{metric}'{under}.")
    named = re.fullmatch(rf"samples_(.+)_({_STAMP})", file.path.stem)
    task = named[1] if named else ""
    documents = Table(str(file.path), lambda: (_document(row, task) for row in file.table))
    columns = Columns(answer="target", level="", solution="")
    reader = ProblemReader(documents, columns, file.options.gold_is, file.findings, replies=True)

    def read(row: Row) -> list[Found]:
        sample = row.values
        if sample.get("filter") != chosen:
            return []
        prompt = _request(sample)[0]
        text = opening_of(prompt)[-1].content
        if reader.names["problem"]:
            problem = problem_in(reader, _document(row, task))
        else:  # With no known column, the prompt stands for the problem.
            problem = problem_of(None, text, sample["target"])
        problem = replace(problem, id=str(sample["doc_id"]))
        replies = [reply for request in sample["resps"] for reply in request]
        # With repeats, a filter scores the first reply or else a vote of them all.
        voted = len(replies) > 1 and re.search("maj|vote|pass", f"{chosen} {metric}")
        claims = [None if voted else claim_in(sample.get(metric)), *[None] * len(replies)]
        attempts = (attempt_of(_replied(prompt, reply), Counts()) for reply in replies)
        return [Found(problem, *pair) for pair in zip(attempts, claims, strict=False)]

    model = named and _model_in(file.path.with_name(f"results_{named[2]}.json"))
    folder = file.path.absolute().parent.name.replace("__", "/")
    if first["doc_id"] == "0":
        settings = settings | {"prompt_hash": first.get("prompt_hash")}
    return Log("lm-evaluation-harness", file.each(read), model or folder, "lm-eval", task, settings)


def _request(sample: dict[str, Any]) -> tuple[Any, Any]:
    """The prompt, and the settings or, in a task of likelihoods, the choice that was scored."""
    arguments = sample["arguments"]
    first = next(iter(arguments.values())) if isinstance(arguments, dict) else arguments[0]
    parts = list(first.values()) if isinstance(first, dict) else list(first)
    prompt, settings = parts[0], _at(parts, 1)
    # A chat sent to an API is kept as JSON text, in a list of its own.
    wrapped = isinstance(prompt, list) and len(prompt) == 1 and isinstance(prompt[0], str)
    return prompt[0] if wrapped else prompt, settings


def _document(row: Row, task: str) -> Row:
    """The data set's own row, with the gold as `target`."""
    document = row.values.get("doc")
    values = document if isinstance(document, dict) else {}
    # MATH's tasks take their target from the solution's box, and strip it of words and commas.
    from_math = re.search("minerva_math|hendrycks_math|leaderboard_math", task) or "level" in values
    solution = values.get("solution")
    boxed = from_math and isinstance(solution, str) and has_box(solution)
    return row._replace(values=values | {"target": solution if boxed else row.values.get("target")})


def _model_in(results: Path) -> str | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads(results.read_bytes())["model_name"] or "")
    return None


def _read_lighteval(file: File) -> Log:
    """A `details_TASK_DATE.parquet`, with nested columns or, from earlier releases, flat ones."""

    def read(row: Row) -> list[Found]:
        doc, response, metrics = _lighteval_parts(row.values)
        texts = response.get("text") or ()
        if response.get("logprobs") and not texts:
            raise InputError(_NO_REPLIES.format(file.path))
        problem = problem_of(doc.get("id"), doc["query"], _lighteval_gold(doc))
        claims = {claim_in(score) for score in metrics.values() if score is not None}
        # The scores are of all a problem's replies together.
        claim = claims.pop() if len(claims) == 1 == len(texts) else None
        found = []
        for number, text in enumerate(texts or [None]):
            tokens, thought = (
                _at(response.get(key), number) for key in ("output_tokens", "reasonings")
            )
            counts = Counts(_length(response.get("input_tokens")), _length(tokens))
            messages = _replied(response.get("input") or doc["query"], text, thought)
            found.append(Found(problem, attempt_of(messages, counts), claim))
        return found

    named = re.fullmatch(rf"details_(.+?)(?:[|_]\d+)?_{_STAMP}", file.path.stem)
    task = named[1].split("|")[-1] if named else ""
    *above, _ = file.path.absolute().parent.parts
    start = max((n + 1 for n, name in enumerate(above) if name == "details"), default=len(above))
    model = "/".join(above[start:]) or "unknown model"
    shots = re.search(rf"\|(\d+)_{_STAMP}", file.path.stem)
    settings = {"few_shot": shots[1]} if shots else {}
    return Log("lighteval", file.each(read), model, "lighteval", task, settings)


def _lighteval_parts(values: dict[str, Any]) -> tuple[dict[str, Any], ...]:
    if "model_response" in values:
        return values["doc"], values["model_response"], values.get("metric") or {}
    texts = ("example", "full_prompt")
    flat: dict[str, Any] = {
        key: value if key in texts else structure_in(value) for key, value in values.items()
    }
    groups = (group if isinstance(group, list) else [group] for group in flat["predictions"])
    replies = [reply for group in groups for reply in group]
    doc = {"query": flat["example"], "choices": flat.get("gold") or flat.get("choices")}
    doc["gold_index"] = 0 if flat.get("gold") else flat.get("gold_index")
    response = {"input": flat.get("full_prompt"), "text": replies}
    if all(
        isinstance(reply, bool) or re.fullmatch(r"-\d+\.\d{5,}", str(reply)) for reply in replies
    ):
        response = {"logprobs": replies}
    return doc, response, flat.get("metrics") or {}


def _lighteval_gold(doc: dict[str, Any]) -> object:
    index = doc["gold_index"]
    gold = doc["choices"][int(index[0] if isinstance(index, list) else index)]
    return gold[0] if isinstance(gold, list) else gold


def _at(items: Any, number: int) -> Any:
    return items[number] if isinstance(items, list) and number < len(items) else None


def _length(tokens: Any) -> int | None:
    """How many token ids there are, unless they end in padding, which would count too."""
    if not isinstance(tokens, list) or (len(tokens) > 1 and tokens[-1] == tokens[-2]):
        return None
    return len(tokens)


def _read_nemo_skills(file: File) -> Log:
    """An `output.jsonl` or `output-rsN.jsonl`, which lie in `RUN/eval-results/BENCHMARK/`."""
    if "_async_position" in file.table.head[0].values:
        raise InputError(f"{file.path}: NeMo-Skills had not finished this file. Resume it there.")
    folder = file.path.absolute().parent
    run = folder.parents[1] if folder.parent.name == "eval-results" else folder.parent
    log = _read_table(file, {"gold": "expected_answer", "dataset": "", "model": "", "method": ""})
    if file.path.stem.startswith("output"):
        log = replace(log, model=run.name, dataset=folder.name)
    return replace(log, kind="NeMo-Skills", method="nemo-skills", own_ids=True)


def _read_qwen(file: File) -> Log:
    """An output of `math_eval.py`, which lies in `OUTPUT_DIR/BENCHMARK/`. `code` is the replies."""

    def read(row: Row) -> list[Found]:
        sample = row.values
        subject = sample.get("type") or sample.get("subfield")
        text = with_unit(sample["question"], read_cell(sample.get("unit"), "unit"))
        problem = problem_of(sample.get("idx"), text, _qwen_gold(sample), subject)
        claims = sample.get("score") or [None] * len(sample["code"])
        return [
            Found(problem, attempt_of(_replied(problem.text, reply), Counts()), claim_in(claim))
            for reply, claim in zip(sample["code"], claims, strict=True)
        ]

    folder = file.path.absolute().parent
    named = re.fullmatch(r"[a-z]+_(.+)_-?\d+_seed\d+_t([\d.]+)_s\d+_e-?\d+", file.path.stem)
    if not named:
        return Log("Qwen2.5-Math", file.each(read), file.path.stem, "imported")
    if named[1] in ("pal", "pot"):
        file.findings.warn("Replies are programs, and count only where the log shows their output.")
    run = folder.parents[1] if folder.parent.name == "math_eval" else folder.parent
    settings = {"temperature": named[2]}
    return Log("Qwen2.5-Math", file.each(read), run.name, named[1], folder.name, settings)


def _qwen_gold(sample: dict[str, Any]) -> object:
    """The gold as it was published, where the row has that. `gt` has lost its units and words."""
    gold, answer = sample["gt"], listed_texts(sample.get("answer"))
    if str(gold) in tuple(LETTERS) and choices_in(sample["question"]):
        return gold
    if has_box(str(sample.get("gt_cot"))) and not answer:
        return sample["gt_cot"]
    is_plain = type(answer) is str and answer.strip() and not re.search(r"\([a-z ]+\)$", answer)
    return answer if is_plain and str(gold) not in tuple(LETTERS) else gold


_FORMATS: tuple[tuple[set[str], Callable[[File], Log]], ...] = (
    ({"problem_id", "status", "verdict", "grader_version", "messages"}, _read_export),
    ({"doc_id", "doc", "resps", "arguments"}, _read_lm_eval),
    ({"doc", "model_response", "metric"}, _read_lighteval),
    ({"example", "full_prompt", "predictions"}, _read_lighteval),
    ({"question", "gt", "code"}, _read_qwen),
    ({"generation", "expected_answer"}, _read_nemo_skills),
)
