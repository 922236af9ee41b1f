"""All that is known of formats 1 and 2. A store of either is copied into today's, in memory.

Readers use the copy and leave the file alone. A writer puts the copy in the file's place, in one
transaction, at its first write. What a copy can't settle without today's config, data or
server is left to the public functions at the end, which a resuming run calls.
"""

import json
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

from mathchat.answers import Grade, choices_in
from mathchat.config import Options
from mathchat.models import Completion
from mathchat.models.thinking import is_thinking_off
from mathchat.models.tokens import with_thinking_counted
from mathchat.runtime.attempt import Attempt
from mathchat.serial import decode, encode
from mathchat_eval.records import Key, Override, Problem, Record, label_for
from mathchat_eval.store.database import KEY, SCHEMA, connect
from mathchat_eval.store.packing import RECORD_COLUMNS, Packer

CHANGED_DEFAULTS = frozenset({"weighted", "embeddings", "keep_drawings"})
"""The options whose default was another when these formats were written."""

Row = dict[str, Any]
_Options = TypeVar("_Options", bound=Options)
_SERVED_AS = re.compile(r"(.*): the server names the model ['\"](.*)['\"]\.")
_LEARNT_THINKING = "its replies show that it thinks before it answers"
_OWN_ASIDES = re.compile(r"(sample|reward)\d+")
_QUOTING = frozenset({"best_of_n", "debate", "tir"})


def migrated(path: Path) -> sqlite3.Connection:
    """The caller's own copy of an old store. The work is done once for each state of the file."""
    sources = path, Path(f"{path}-wal"), path.with_name("judgements.jsonl")
    files = (file.stat() for file in sources if file.exists())
    state = tuple((file.st_ino, file.st_size, file.st_mtime_ns) for file in files if file.st_size)
    own = _in_memory()
    _copy(path.resolve(), state).backup(own)
    return own


@lru_cache(maxsize=16)
def _copy(path: Path, state: object) -> sqlite3.Connection:
    new = _in_memory()
    with closing(connect(path, "ro")) as old:
        _Migration(old, new).run(path.parent)
    return new


def _in_memory() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)


class _Migration:
    def __init__(self, old: sqlite3.Connection, new: sqlite3.Connection) -> None:
        self._old, self._new, self._packer = old, new, Packer(new)
        self._thought: Counter[Key] = Counter()
        """Each attempt's reasoning tokens, which were 0 unless its server counted them."""
        old.execute("BEGIN")
        self._is_format_1 = old.execute("PRAGMA user_version").fetchone()[0] == 1
        self._meta = dict(old.execute("SELECT name, value FROM meta"))
        self._manifest = manifest = json.loads(self._meta.get("manifest", "{}"))
        # Format 1 had one data set, and no label for it.
        source = manifest.get("data", {}).get("source", "")
        self._label = next(iter(manifest.get("datasets") or [label_for(source)]))

    def run(self, folder: Path) -> None:
        self._new.executescript(SCHEMA)
        self._new.execute("BEGIN")
        self._copy_meta()
        self._copy_settings_and_notes()
        self._copy_failure_types(folder / "judgements.jsonl")
        self._copy_plan()
        self._copy_calls()
        self._copy_attempts()
        self._new.execute("COMMIT")
        self._old.execute("COMMIT")

    def _table(self, name: str, columns: str = "*", rest: str = "ORDER BY rowid") -> Iterator[Row]:
        rows = self._old.execute(f"SELECT {columns} FROM {name} {rest}")
        names = [column[0] for column in rows.description]
        return ({"dataset": self._label} | dict(zip(names, row, strict=True)) for row in rows)

    def _insert(self, table: str, *values: object) -> None:
        self._new.execute(f"REPLACE INTO {table} VALUES ({','.join('?' * len(values))})", values)

    def _copy_meta(self) -> None:
        meta = dict(self._meta)
        meta.pop("thinking", None)
        for charge in json.loads(meta.pop("charges", "[]")):
            charge["caller"] = charge.pop("seat", None)
            self._insert("charges", None, False, json.dumps(charge))
        if "overrides" in meta:
            overrides = json.loads(meta["overrides"])
            for rule in (rule for rules in overrides["rules"].values() for rule in rules):
                rule["dataset"] = rule.get("dataset") or self._label
            meta["overrides"] = json.dumps(overrides)
        for name, value in meta.items():
            self._insert("meta", name, value)

    def _copy_settings_and_notes(self) -> None:
        for row in self._table("settings"):
            kind = f"examples for {self._label}" if row["kind"] == "examples" else row["kind"]
            self._insert("settings", kind, row["label"], row["identity"])
        # Only a server that named another model than was asked for left a note.
        called = {label for (label,) in self._old.execute("SELECT DISTINCT called FROM calls")}
        for label, model in self._manifest.get("models", {}).items():
            if label in called and "base_url" in model:
                self._insert("settings", "served", label, model["name"])
        for row in self._table("notes"):
            if served := _SERVED_AS.fullmatch(row["note"]):
                self._insert("settings", "served", *served.groups())
            elif _LEARNT_THINKING not in row["note"]:
                self._insert("notes", row["note"])

    def _copy_failure_types(self, path: Path) -> None:
        """A judge's labels were kept beside the store. A kill may have cut the last line."""
        for line in path.read_bytes().splitlines() if path.is_file() else ():
            with suppress(ValueError, KeyError, TypeError):
                old = json.loads(line)
                opinion = {name: old[name] for name in ("judge", "reason", "usage")}
                name = f"failure type {old['setup']} {old['case']}"
                self._insert("meta", name, json.dumps(opinion | {"verdict": old["label"]}))
                self._insert("meta", "judge of failure type", old["setup"])

    def _copy_plan(self) -> None:
        planned = 0
        for row in self._table("problems"):
            self._insert("problems", row["dataset"], row["id"], row["position"], row["problem"])
            planned += row["position"] is not None
        if not self._is_format_1:
            for cell in self._old.execute("SELECT * FROM cells ORDER BY rowid"):
                self._insert("cells", *cell)
            return
        for model in self._manifest.get("models", ()):
            for method in self._manifest["methods"]:
                size = planned, self._manifest["samples"]
                self._insert("cells", self._label, model, method, *size, "active")

    def _copy_calls(self) -> None:
        columns = KEY.removesuffix(", dataset") if self._is_format_1 else KEY
        scored = set(map(_key, self._table("attempts", columns, "WHERE grade NOTNULL")))
        for key, calls in groupby(self._table("calls", rest=f"ORDER BY {columns}, rowid"), _key):
            self._copy_calls_of(key, list(calls), key in scored)

    def _copy_calls_of(self, key: Key, calls: list[Row], is_scored: bool) -> None:
        method = self._manifest.get("methods", {}).get(key.method, {})
        rivals = Counter(call["position"] for call in calls)
        completions = [_completion(call) for call in calls]
        replies = [
            reply for completion in completions if completion for reply in completion.replies
        ]
        # Where a thought is now quoted otherwise, the reply that was paid for still stands. A cut
        # reply is also read otherwise, so its attempt may rightly go another way.
        quotes = not is_scored and _quotes_replies(method) and not any(r.cut for r in replies)
        thought = 0
        for call, completion in zip(calls, completions, strict=True):
            position, asked = call["position"], bytes.fromhex(call["digest"])
            role = call.get("role") or (_role_in(method, call) if completion else "")
            # An attempt's opening call is the first draw of its request, and named alike.
            draw = asked if position == "1" and completion and not role else None
            if self._is_format_1 and _is_users(method):
                position = _with_numbered_children(position)
            is_asked_otherwise = position != call["position"] or (quotes and thought)
            if is_asked_otherwise and completion and rivals[call["position"]] == 1:
                asked = b""
            thought += completion.reasoning_tokens if completion else 0
            result = encode(completion, defaults=False) if completion else call["result"]
            self._insert(
                "calls",
                *(*key, position, asked, draw, call["kind"], call["called"], role, call["paid"]),
                *(call["prompt_tokens"], call["completion_tokens"], call["usd"]),
                self._packer.pack(result),
            )
        self._thought[key] = thought

    def _copy_attempts(self) -> None:
        for row in self._table("attempts"):
            key, attempt = _key(row), decode(Attempt, row["attempt"])
            grade, override, claimed = row["grade"], row["override"], row.get("claimed")
            usage = attempt.usage
            thought = usage.reasoning_tokens or min(self._thought[key], usage.completion_tokens)
            attempt = replace(attempt, usage=replace(usage, reasoning_tokens=thought))
            record = Record(
                key,
                self._with_sample_costs(key, attempt),
                decode(Grade, grade) if grade else None,
                decode(Override, override) if override else None,
                None if claimed is None else bool(claimed),
            )
            self._insert(f"attempts ({RECORD_COLUMNS})", *self._packer.row(record))

    def _with_sample_costs(self, key: Key, attempt: Attempt) -> Attempt:
        """Only a vote's calls said what each of its samples cost."""
        query = f"""SELECT sum(prompt_tokens), sum(completion_tokens) FROM calls
            WHERE ({KEY}) = (?,?,?,?,?) AND position GLOB ?"""
        candidates = []
        for number, candidate in enumerate(attempt.candidates):
            read, written = self._new.execute(query, (*key, f"sample{number}/*")).fetchone()
            candidates.append(replace(candidate, prompt_tokens=read, completion_tokens=written))
        return replace(attempt, candidates=tuple(candidates))


def _key(row: Row) -> Key:
    return Key(*(row[name] for name in Key._fields))


def _completion(call: Row) -> Completion | None:
    """A reply now carries the price of the day on which it was served, and counts its thinking."""
    if call["kind"] != "model":
        return None
    return with_thinking_counted(replace(decode(Completion, call["result"]), usd=call["usd"]))


def _with_numbered_children(position: str) -> str:
    """Format 1 didn't number a method's children, and their seeds came from their positions."""
    *steps, number = position.split("/")
    steps = [step if _OWN_ASIDES.fullmatch(step) else f"{step}#1" for step in steps]
    return "/".join([*steps, number])


def _kinds_in(method: object) -> list[str]:
    """Of a method, and of the one that it samples."""
    if not isinstance(method, dict):
        return []
    return [method.get("kind", ""), *_kinds_in(method.get("method"))]


def _is_users(method: Row) -> bool:
    return any(":" in kind for kind in _kinds_in(method))


def _quotes_replies(method: Row) -> bool:
    return _is_users(method) or not _QUOTING.isdisjoint(_kinds_in(method))


def _role_in(method: Row, call: Row) -> str:
    """Format 1 stored no roles, but a position such as `sample3/critic0/1` or a name tells."""
    steps = {step.rstrip("0123456789") for step in call["position"].split("/")} - {""}
    for role, title in _models_in(method):
        is_elsewhere = title == call["called"] != call["model"]
        if is_elsewhere or role.removesuffix("model").rstrip("._") in steps:
            return role
    return ""


def _models_in(options: Row, path: str = "") -> Iterator[tuple[str, str]]:
    """The role and title of each model among a method's stored options."""
    for name, value in options.items():
        if isinstance(value, dict) and "provider" in value:
            yield path + name, value.get("label") or value.get("name", "")
        elif isinstance(value, dict):
            yield from _models_in(value, "" if name == "method" else f"{path}{name}.")


def was_noted_as(served: str, stored: str) -> bool:
    """Whether `stored` is the model `served` as these formats noted it: without its folder."""
    return served.startswith("/") and served.endswith(f"/{stored}")


def setup_known_by_name(judge: str, opinions: Mapping[str, Mapping[str, Any]]) -> str | None:
    """Among `opinions` by setup and case, the setup of `judge` as these formats named it.

    Its digest can't be made again, so the name must do, or each opinion would be paid for twice.
    """
    for setup, by_case in opinions.items():
        if any(opinion.judge == judge and not opinion.setup for opinion in by_case.values()):
            return setup
    return None


def with_stored_defaults(options: _Options, stored: Mapping[str, Any]) -> _Options:
    """`options` with the `stored` value of each changed default that the user doesn't state."""
    keys = CHANGED_DEFAULTS & stored.keys() & vars(options).keys()
    kept = {key: stored[key] for key in keys if not options.is_stated(key)}
    return options.model_copy(update=kept)


def search_as_stamped(search: Options) -> dict[str, Any] | None:
    """The options by which an evolution's stages know their search: those off their defaults.

    The default of `weighted` was false, so it is named where it is true.
    """
    given = search.model_dump(mode="json", context="identity", exclude_defaults=True)
    given.pop("weighted", None)
    if vars(search)["weighted"]:
        given["weighted"] = True
    stamped = {key: given[key] for key in type(search).model_fields if key in given}
    return stamped if stamped.keys() - {"kind"} else None


def may_rest_on_a_thought(attempt: Attempt, grade: Grade, model: Mapping[str, Any]) -> bool:
    """Graders before the third took an answer from a cut reply, which may have been a thought.

    A later verdict already follows the rule, and knew more of the reply than is stored.
    """
    is_strict = grade.grader_version.isdecimal() and int(grade.grader_version) >= 3
    return not is_strict and not is_thinking_off(model, attempt.messages)


def may_count_cut_thoughts(attempt: Attempt, model: Mapping[str, Any]) -> bool:
    """Whether it chose among samples, some of them cut, and doesn't say which those were.

    Only making it again from its stored calls can take their answers out of the choice.
    """
    samples = [one for one in attempt.candidates if one.completion_tokens is not None]
    is_unsure = attempt.usage.cut_replies and samples and samples[0].status is None
    return bool(is_unsure) and not is_thinking_off(model, attempt.messages)


def as_first_read(problems: list[Problem], stored: list[Problem]) -> list[Problem]:
    """Each problem as it was stored, where today's reading only adds lines, such as a unit's.

    Any other difference is an edit, which is left in place to be refused.
    """
    by_id, by_line = {old.id: old for old in stored}, defaultdict(list)
    taken = {problem.id for problem in problems}
    for old in stored:  # An id that is a hash of the text has changed with it.
        if old.id not in taken:
            by_line[max(_lines(old), key=len)].append(old)
    found = []
    for new in problems:
        alike = (old for line in _lines(new) for old in by_line[line] if old.id not in taken)
        candidates = [by_id[new.id]] if new.id in by_id else alike
        if match := next((old for old in candidates if _is_within(old, new)), None):
            taken.add(match.id)
        found.append(_with_gold_of(new, match) if match else new)
    return found


def _is_within(old: Problem, new: Problem) -> bool:
    return old.drawing_removed == new.drawing_removed and {*_lines(old)} <= {*_lines(new)}


def _lines(problem: Problem) -> list[str]:
    return [line.strip() for line in problem.text.strip().split("\n")]


def _with_gold_of(new: Problem, old: Problem) -> Problem:
    # Late, so that reading a run doesn't load the readers of data.
    from mathchat_eval.datasets.golds import bare, same_gold

    # A letter means nothing to a problem that was stored without its choices.
    unseen = choices_in(new.text) and not choices_in(old.text)
    gold = old.gold if unseen or same_gold(bare(old.gold), new.gold, None) else new.gold
    return replace(old, gold=gold, tolerance=new.tolerance)
