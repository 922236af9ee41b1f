"""What `mathchat optimize` changed in a prompt, what its search cost, and if the gain is sure."""

import difflib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from mathchat.errors import InputError
from mathchat.files import write_whole
from mathchat.models import Usage
from mathchat.serial import decode, encode
from mathchat_eval.report import words
from mathchat_eval.report.analysis.ranking import Pair, Ranking
from mathchat_eval.report.document import Caveat, Cell, Cells, Listing, Section, Table, table_of
from mathchat_eval.stats.power import ALPHA

SEARCH_FOLDER = "search"
OLD = "old prompt"
_NEW = "new prompt"
_FILE_NAME = "result.json"
_CHANGES = {"-": "removed", "+": "added", " ": "kept"}


@dataclass(frozen=True)
class PromptSearch:
    """A finished search. Its scores are on the validation problems, which chose the prompt."""

    found: str
    """A hash of the new prompt. Empty if none beat the old one."""
    tested: list[str]
    """The same for every search that has ended in this folder."""
    texts: dict[str, tuple[str, str]]
    """The old and new wording of each text."""
    training_problems: int
    validation_problems: int
    old_score: float
    new_score: float
    proposals: int
    unusable: int
    attempts: int
    solver: Usage
    reflector: Usage
    reflector_model: str
    paid: Usage

    @property
    def label(self) -> str:
        """The label of the method with the new prompt."""
        number = self.tested.index(self.found) + 1
        return _NEW if number == 1 else f"{_NEW} {number}"

    @property
    def looks(self) -> int:
        """How many new prompts the test set has judged."""
        return sum(map(bool, self.tested))

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """The search that led to the run in `folder`, if one did."""
        path = folder / SEARCH_FOLDER / _FILE_NAME
        try:
            return decode(cls, path.read_text("utf-8")) if path.is_file() else None
        except ValueError:
            raise InputError(
                f"{path} is damaged. Delete it, and run 'mathchat optimize' again."
            ) from None

    def save(self, folder: Path) -> None:
        """Keep it for the report on the run in `folder`."""
        with write_whole(folder / SEARCH_FOLDER / _FILE_NAME) as file:
            file.write(encode(self).encode())


def search_section(ranking: Ranking) -> Section:
    """The section and its warnings, which are empty unless the first run tests a search."""
    study, source = ranking.study, ranking.study.sources[0]
    search = PromptSearch.load(source.run.folder)
    entries = {entry.method: entry for entry in study.entries if entry.source is source}
    if search is None or not entries.keys() >= {OLD, search.label}:
        return Section("The search for a prompt")
    pair = ranking.pair(entries[search.label], entries[OLD])
    doubt = _doubt(search, pair if study.complete else None)
    if not study.with_text:  # The reflector may have quoted problems in its prompt.
        search = replace(search, texts={})
    rows = [
        [Cell(name), Cell(_CHANGES[line[0]]), Cell(line[1:], strong=line[0] == "+")]
        for name, line in _changes(search)
    ]
    wording = Table("What changed", ["Text", "Line", "Wording"], rows, wordy=(0, 1, 2))
    data = asdict(search) | {"reflector_model": words.short_name(search.reflector_model)}
    del data["found"], data["tested"]
    verdict = doubt.text if doubt else "The gain is sure: it holds on the test problems."
    return Section(
        "The search for a prompt",
        [verdict, _story(search)],
        tables=[wording, _costs(search)],
        listings=[Listing("prompt.diff", "The same changes as a file", _diff(search))] * bool(rows),
        data={"optimize": data | {"gain_is_sure": not doubt, "prompts_tested": search.looks}},
        caveats=[*filter(None, [doubt]), *_reuse(search)],
    )


def _doubt(search: PromptSearch, pair: Pair | None) -> Caveat | None:
    """Why no gain can be claimed, or None if one can."""
    if not search.found:
        return Caveat(
            "No gain",
            "The search found no better prompt, so the new prompt is the old one, and both show "
            "the same attempts.",
        )
    if pair is None:
        return Caveat("The gain is not sure", "The test of the new prompt is incomplete.")
    gain = pair.difference
    if pair.decided and gain.value < 0:
        return Caveat("No gain", "The new prompt is worse on the test. Keep the old one.")
    if pair.decided and gain.p_holm * search.looks < ALPHA:
        return None
    return Caveat(
        "The gain is not sure",
        "On the test, the new prompt changes the score by "
        f"{words.gap(gain.value, gain.interval, signed=True)}, which could be chance.",
    )


def _reuse(search: PromptSearch) -> Iterator[Caveat]:
    if search.looks > 1:
        yield Caveat(
            "The test set was used before",
            f"It has judged {search.looks} new prompts in this folder, and each try is another "
            f"chance of a lucky result. So a sure gain needs p < {ALPHA / search.looks:.2g}.",
        )


def _story(search: PromptSearch) -> str:
    unusable = f", of which {search.unusable:,} gave no new text that could be used"
    scores = f"the old prompt scored {words.percent(search.old_score)}"
    if search.found:
        scores += (
            f" and the new one {words.percent(search.new_score)}. They chose the prompt, so they "
            "flatter it"
        )
    return (
        f"The search saw {words.count(search.training_problems, 'training problem')} and no test "
        f"problem. It made {words.count(search.proposals, 'proposal')}"
        f"{unusable * bool(search.unusable)}. On its "
        f"{words.count(search.validation_problems, 'validation problem')}, {scores}."
    )


def _changes(search: PromptSearch) -> Iterator[tuple[str, str]]:
    """Each line of each changed text, opening with -, + or a space."""
    for name, (old, new) in search.texts.items():
        lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=10**6, lineterm=""))
        yield from ((name, line) for line in lines[3:] if line[1:].strip())


def _diff(search: PromptSearch) -> str:
    return "".join(
        f"{line}\n"
        for name, (old, new) in search.texts.items()
        for line in difflib.unified_diff(
            old.splitlines(), new.splitlines(), f"old/{name}", f"new/{name}", lineterm=""
        )
    )


def _costs(search: PromptSearch) -> Table:
    parts = {
        f"The solver, in {words.count(search.attempts, 'attempt')}": search.solver,
        f"The reflector, {words.short_name(search.reflector_model)}": search.reflector,
        "Paid in all": search.paid,
    }
    priced = any(usage.usd for usage in parts.values())
    rows: list[Cells] = [
        {
            "Part": name,
            "Calls": words.whole(usage.calls),
            "Tokens": words.whole(usage.tokens),
            "Dollars": words.dollars(usage.usd) if priced else "",
        }
        for name, usage in parts.items()
    ]
    note = (
        "The test's cost is apart from this. What was paid leaves out cached replies, and counts "
        "lost calls and the work of earlier searches in this folder."
    )
    return table_of("What the search cost", rows, note)
