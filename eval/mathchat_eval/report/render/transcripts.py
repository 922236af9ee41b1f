"""The browser's data: every attempt as HTML, in compressed packs that the page opens on demand."""

import base64
import gzip
import hashlib
import re
from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from pydantic_core import to_json

from mathchat.display import (
    render_answer,
    render_attempt,
    render_message,
    render_problem,
)
from mathchat.display.text import LONG_TEXT, render_plain
from mathchat.models import Message
from mathchat.plurals import out_of
from mathchat.runtime.attempt import Candidate
from mathchat_eval.records import Key, Problem, Record, StoredCall
from mathchat_eval.report import words
from mathchat_eval.report.analysis.lineup import Entry, Source, Task
from mathchat_eval.report.analysis.study import CLAIMS, Row, Study
from mathchat_eval.scoring.inquiries import LABEL_NAMES
from mathchat_eval.store.freshness import TRANSCRIPTS_FOLDER
from mathchat_eval.store.reader import reading

_PACK_CHARACTERS = 400_000
# Up to here the page is one file that can be mailed. Past it, the page would be slow to open.
INLINE_BYTES = 16_000_000
# Typesetting takes over half a second for a million characters, and most of a large report is
# never opened. Past `MOST_TYPESET` attempts, only so many at the first problems are typeset.
MOST_TYPESET = 10_000
_FIRST_TYPESET = 500
# Long replies, and a vote's samples, each get only so many characters.
_CHARACTERS_TYPESET = 2_000_000
_SAMPLE = re.compile(r"(?:^|/)sample(\d+)/")
_AS_WRITTEN = (
    '<p class="mc-key">In a report this large, this is shown as it was written. '
    "<code>mathchat report --typeset</code> typesets it.</p>"
)


class Transcripts:
    """Packs attempts as they stream past. Packs that the page can't hold go under `folder`."""

    def __init__(self, folder: Path, attempts: int, *, text: bool, typeset: bool) -> None:
        self.inline: dict[str, str] = {}
        self._folder, self._text = folder / TRANSCRIPTS_FOLDER, text
        self._share = 1.0 if typeset or attempts <= MOST_TYPESET else _FIRST_TYPESET / attempts
        """Of each benchmark's problems, the first that are typeset."""
        self._attempts: list[tuple[int, int, int, str, str, str, int]] = []
        self._votes: dict[Source, list[tuple[Key, str, Sequence[Candidate]]]] = {}
        self._files: dict[int, str] = {}
        self._open: dict[str, str] = {}
        self._pack = self._open_size = self._packed_size = self._long = self._sampled = 0

    def add(self, task: Task, entry: Entry, row: Row, record: Record) -> None:
        """Take one attempt."""
        attempt, name = record.attempt, f"{row.problem}.{entry.index}.{row.sample}"
        html = _outcome(row, record, self._text)
        if self._text and self._is_typeset(row.problem, task.benchmark.places):
            texts = (text for turn in attempt.messages for text in (turn.content, turn.reasoning))
            self._long += sum(len(text) for text in texts if text and len(text) > LONG_TEXT)
            html += render_attempt(attempt, quick=self._long > _CHARACTERS_TYPESET)
        elif self._text:
            html += _AS_WRITTEN + render_attempt(attempt, plain=True)
        if self._text and len(attempt.candidates) > 1 and not attempt.trees:
            self._votes.setdefault(task.source, []).append((record.key, name, attempt.candidates))
        outcome = row.verdict, row.status, _close_call(row)
        self._attempts.append(
            (row.problem, entry.index, row.sample, *outcome, self._put(name, html))
        )

    def finish(self, study: Study) -> None:
        """Add the problems, the votes' samples, and the index that the browser filters."""
        problems = [
            {
                "id": problem.id,
                "name": study.lineup.names[place],
                "dataset": problem.dataset if study.is_suite else "",
                "source": problem.dataset,
                "subject": words.subject_title(problem.subject) if study.subjects else "",
                "level": problem.level,
                "text": problem.text * self._text,
                "pack": self._put(str(place), self._statement(problem, place, benchmark.places)),
            }
            for benchmark in study.benchmarks
            for place in benchmark.places
            if (problem := study.problems[place])
        ]
        samples = self._samples()
        self._seal()
        entries = [
            {
                "label": entry.short,
                "name": entry.name,
                "dropped": entry not in study.survivors.attempts,
            }
            for entry in study.entries
        ]
        index = {"entries": entries, "problems": problems, "attempts": self._attempts}
        self.inline["index"] = _compress(index | {"samples": samples, "files": self._files}, 3)

    def _is_typeset(self, place: int, benchmark: range) -> bool:
        return place - benchmark.start < self._share * len(benchmark)

    def _statement(self, problem: Problem, place: int, benchmark: range) -> str:
        if not self._text:
            return ""
        render = render_problem if self._is_typeset(place, benchmark) else render_plain
        removed = (
            " <small>A drawing was removed from this problem.</small>" * problem.drawing_removed
        )
        solution = f"<summary>Reference solution</summary>{render(problem.solution)}"
        return (
            f'<div class="statement">{render(problem.text)}</div>'
            f'<p class="gold"><span>Gold answer</span> {render_answer(problem.gold)}{removed}</p>'
        ) + (f'<details class="mc-folded">{solution}</details>' if problem.solution else "")

    def _samples(self) -> dict[str, int]:
        """Pack a list of each vote's samples. A sample that votes share is packed once."""
        lists, packs = {}, dict[str, int]()
        for source, votes in self._votes.items():
            with reading(source.run.folder) as tables:
                for key, name, candidates in votes:
                    folds = [
                        self._fold(number, candidates, turns, packs)
                        for number, turns in _by_sample(tables.calls(key)).items()
                    ]
                    if folds:
                        lists[name] = self._put(f"{name}.samples", "".join(folds))
        return lists

    def _fold(
        self,
        number: int,
        candidates: Sequence[Candidate],
        turns: list[Message],
        packs: dict[str, int],
    ) -> str:
        text = "\0".join(f"{turn.reasoning}\0{turn.content}{turn.tool_calls}" for turn in turns)
        name = _digest(text)
        if name not in packs:
            self._sampled += len(text)
            plain = self._sampled > _CHARACTERS_TYPESET or self._share < 1
            packs[name] = self._put(name, "".join(render_message(t, plain=plain) for t in turns))
        title = f"Sample {number}"
        if number < len(candidates):
            own = candidates[number]
            title += f": {render_answer(own.answer, own.printed) if own.answer else 'no answer'}"
            notes = [
                words.count(own.completion_tokens, "token") if own.completion_tokens else "",
                "forced to answer" * own.forced,
            ]
            title += f" <small>{', '.join(filter(None, notes))}</small>"
        return (
            f'<details class="mc-folded" data-pack="{packs[name]}" data-key="{name}">'
            f"<summary>{title}</summary><div></div></details>"
        )

    def _put(self, key: str, html: str) -> int:
        if self._open_size > _PACK_CHARACTERS:
            self._seal()
        self._open[key] = html
        self._open_size += len(html)
        return self._pack

    def _seal(self) -> None:
        # Size matters only while the packs go into the page.
        is_small = self._packed_size <= INLINE_BYTES and self._share == 1
        packed = _compress(self._open, 5 if is_small else 1)
        self._packed_size += len(packed)
        if self._packed_size <= INLINE_BYTES:
            self.inline[str(self._pack)] = packed
        else:
            # Named by its content, so that a page left open can't load a later report's pack.
            self._files[self._pack] = name = f"{_digest(packed)}.js"
            self._folder.mkdir(exist_ok=True)
            script = f'document.currentScript.dataset.pack = "{packed}";\n'
            (self._folder / name).write_text(script, encoding="ascii")
        self._open, self._open_size = {}, 0
        self._pack += 1


def _compress(data: object, level: int) -> str:
    return base64.b64encode(gzip.compress(to_json(data), compresslevel=level, mtime=0)).decode()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _by_sample(calls: Iterable[StoredCall]) -> dict[int, list[Message]]:
    """Each sample's replies. The parts of a thought that paused at budgets are one reply."""
    samples: dict[int, list[Message]] = {}
    for position, parts in groupby(calls, lambda call: call.position.partition("+")[0]):
        replies = [reply for call in parts for reply in call.completion.replies[:1]]
        if replies and (sample := _SAMPLE.search(position)):
            message = Message(
                "assistant",
                "".join(reply.text for reply in replies),
                reasoning="".join(reply.reasoning or "" for reply in replies),
                tool_calls=replies[-1].tool_calls,
            )
            samples.setdefault(int(sample[1]), []).append(message)
    return samples


def _outcome(row: Row, record: Record, with_text: bool) -> str:
    usage, override = row.usage, row.override
    tokens = "about " * bool(usage.estimated_calls) + words.count(usage.tokens, "token")
    cost = ["tokens unknown" if record.attempt.uncounted else tokens]
    cost += [words.dollars(usage.usd)] if usage.usd else []
    cost.append(words.count(usage.calls, "call"))
    if row.failed_queries:
        cost.append(f"{out_of(row.failed_queries, row.queries, 'query', 'queries')} failed")
    cost += [f"{usage.cut_replies} cut off"] if usage.cut_replies else []
    cost += [f"{usage.forced_replies} forced to answer"] if usage.forced_replies else []
    facts = {"Grader": row.grade.reason, "Error": row.error and words.without_paths(row.error)}
    if override and override.judge:
        facts["Second opinion"] = f"Model-labelled by {override.judge}. {override.note}"
    elif override:
        facts["Overridden"] = f"The grader said {override.grader_verdict}. {override.note}"
    if opinion := row.failure_type:
        facts["Model-labelled"] = f"{LABEL_NAMES[str(opinion.verdict)]}. {opinion.reason}"
    facts = (facts if with_text else {}) | {
        "The file said": CLAIMS[row.claimed],
        "Ended": "" if row.status == "answered" else row.status.replace("_", " "),
        "Cost": ", ".join(cost),
    }
    items = "".join(f"<dt>{key}</dt><dd>{escape(text)}</dd>" for key, text in facts.items() if text)
    if with_text:
        answer = row.grade.answer or row.answer
        shown = render_answer(answer, row.printed) if answer else "none"
        items = f'<dt>Answer</dt><dd title="{escape(answer)}">{shown}</dd>{items}'
    return f'<dl class="outcome">{items}</dl>'


def _close_call(row: Row) -> str:
    if row.correct:
        return "unsimplified" * row.grade.unsimplified
    return "rounded" if row.grade.rounded else "unboxed" * row.grade.unboxed
