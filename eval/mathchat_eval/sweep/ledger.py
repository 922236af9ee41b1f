"""The one writer of a running sweep: it stores calls and attempts, counts, and holds the budget."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

from mathchat.models import ModelSpec, Usage
from mathchat.models.progress import RequestSize, current_try
from mathchat.runtime.journal import Call, Draw, Journal, Slot
from mathchat_eval.records import Caller, Charge, Entry, Key, Record, Standing
from mathchat_eval.scoring.endings import EarlyWarnings
from mathchat_eval.scoring.overrides import apply_overrides, stored_overrides
from mathchat_eval.store import Store
from mathchat_eval.store.budget import Budget, Meter
from mathchat_eval.store.flights import TICK_SECONDS, Flight, Flights, Overrun
from mathchat_eval.store.migrate import was_noted_as
from mathchat_eval.store.pool import Pool, ReplyCache
from mathchat_eval.sweep.jobs import Halted

ERRORS_IN_A_ROW = 50
MOST_BUGS = 3
"""Of one method. Its attempts would go on paying for calls and then failing."""
_BEGUN_FOR_EACH = 32


@dataclass
class Tally:
    """Counts over the plan's attempts, those from earlier runs in the folder included."""

    planned: int
    spent: Usage = field(default_factory=Usage)
    scored: Counter[Entry] = field(default_factory=Counter)
    correct: Counter[Entry] = field(default_factory=Counter)
    resumed: int = 0
    errors: int = 0
    last_error: str = ""
    race: Standing | None = None

    @property
    def done(self) -> int:
        """The number of scored attempts."""
        return self.scored.total()

    def add(self, record: Record) -> None:
        """Count a finished attempt."""
        if record.grade is None:
            self.errors += 1
            self.last_error = record.attempt.error or ""
        else:
            entry = record.key.model, record.key.method
            self.scored[entry] += 1
            self.correct[entry] += record.grade.correct
            if self.race and entry not in self._running():
                self.planned += 1

    def follow(self, race: Standing, each: int) -> None:
        """Plan for `each` attempts of the entries that a race still runs, and no more of others."""
        self.race = race
        running = self._running()
        stopped = sum(count for entry, count in self.scored.items() if entry not in running)
        self.planned = stopped + each * len(running)

    def _running(self) -> tuple[Entry, ...]:
        return self.race.survivors if self.race and not self.race.ending else ()


@dataclass(frozen=True)
class Stop:
    """Why a run ended before its plan did."""

    cause: Literal["budget", "failure", "interrupt"]
    message: str


class Ledger:
    """Everything that a running sweep stores or pays for passes through here."""

    def __init__(
        self, store: Store, tally: Tally, budget: Budget, cache: ReplyCache | None
    ) -> None:
        self.store = store
        self.tally = tally
        self.stop: Stop | None = None
        self.stopping = asyncio.Event()
        self.warn: Callable[[str], None] = lambda _: None
        """Tells the user of something at once. Whoever shows progress sets it."""
        self.observe: Callable[[Record], None] = lambda _: None
        """Shows the scheduler each stored attempt."""
        self.patience = 5.0
        """Seconds that the calls in flight get after an interrupt."""
        self.reserved = Usage()
        """The most that the batches which are out may cost."""
        self.batches = ""
        """Their state, for the progress line."""
        self.pool = Pool(store, cache)
        self._meter = Meter.of(store, budget)
        self._flights = Flights(store, self._meter)
        self._overrides = stored_overrides(store)
        self._noted: set[str] = set()
        self._served: dict[str, str] = {}
        self._spoilt: set[Key] = set()
        """Attempts that were given a reply of the wrong model."""
        self._warnings = EarlyWarnings()
        self._errors_in_a_row = 0
        self._bugs: Counter[str] = Counter()

    @property
    def in_flight(self) -> int:
        """How many calls have been sent and have not ended."""
        return len(self._flights.flying)

    @property
    def tokens_in_flight(self) -> int:
        """How many tokens of theirs have come."""
        # A copy, as the progress line is drawn in another thread.
        return sum(flight.received() for flight in list(self._flights.flying))

    @property
    def waiting(self) -> int:
        """How many attempts only wait for calls that others are making."""
        return len(self.pool.waiting)

    def most_begun(self, at_work: int) -> int:
        """How many attempts may be under way. One that waits for another's call is not at work."""
        return min(at_work + self.waiting, at_work * _BEGUN_FOR_EACH)

    def would_reach(self, extra: Usage) -> bool:
        """Whether what is spent, the tokens in flight and `extra` reach the budget together."""
        return self._flights.would_reach(extra)

    def halt(self, stop: Stop) -> None:
        """Permit no further call. The first cause is kept, unless the user interrupts."""
        if self.stop is None or stop.cause == "interrupt":
            self.stop = stop
        self.stopping.set()

    def journal(self, key: Key) -> "AttemptJournal":
        """The journal of one attempt."""
        return AttemptJournal(self, key, self.store.has_calls(key))

    @asynccontextmanager
    async def permit(self, flight: Flight) -> AsyncIterator[None]:
        """Hold this around a paid call. Raises `Halted` when no more may be made."""
        # What is under way may turn out to cost less, so it is waited for and stops nothing.
        while self._is_promised():
            await asyncio.sleep(TICK_SECONDS)
        self.halt_if_spent()
        self._group()
        try:
            async with self._flights.fly(flight):
                await asyncio.sleep(0)  # Its charge is committed before it is sent.
                yield
        except Overrun:
            cause = "Replies with no 'max_tokens' used the whole budget, and were broken off."
            self.halt(Stop("budget", f"{cause} Raise the budget, or set that limit."))
            raise Halted(cause) from None

    def keep(self, key: Key, call: Call) -> None:
        """Store a result that has just arrived, and count its cost."""
        self._group()
        if not self._is_same_model(call):
            self._spoilt.add(key)
            usage = call.usage.as_lost() if call.paid else Usage()
            call = replace(call, slot=replace(call.slot, kind="lost"), usage=usage)
        is_charge = call.slot.kind in ("lost", "resent")
        if call.paid or is_charge:
            self.tally.spent += call.usage
            self._meter.add(call.usage)
        if is_charge:
            caller = Caller(key.model, key.method, call.slot.role)
            self.store.charge(Charge(call.slot.kind, call.called or key.model, call.usage, caller))
            return
        for note in {f"{call.called}: {note}" for note in call.notes} - self._noted:
            self.store.add_note(note)
            self._noted.add(note)
            self.warn(note)
        self.pool.keep(key, call)

    def finish(self, record: Record) -> None:
        """Store a finished attempt."""
        if record.key in self._spoilt:
            return
        record = apply_overrides(record, self._overrides)
        self._group()
        self.store.save_record(record)
        self.tally.add(record)
        self.observe(record)
        if warning := self._warnings.after(record.key.model, record.key.method, record.attempt):
            self.warn(warning)
        if record.attempt.bug:
            self._count_bug(record.key.method, record.attempt.error or "")
        self._errors_in_a_row = 0 if record.grade else self._errors_in_a_row + 1
        if self._errors_in_a_row >= ERRORS_IN_A_ROW:
            cause = f"{ERRORS_IN_A_ROW} attempts in a row failed. The last: {record.attempt.error}"
            self.halt(Stop("failure", cause))

    def _group(self) -> None:
        self.store.group(lambda error: self.halt(Stop("failure", str(error))))

    def _is_promised(self) -> bool:
        if self.stop or not self._meter.is_limited or self._meter.reached():
            return False
        return self.would_reach(self.reserved)

    def halt_if_spent(self) -> None:
        """Raise `Halted` if the budget is spent, or the run is stopping for another cause."""
        if reached := self._meter.reached():
            self.halt(Stop("budget", f"{reached} {self._meter.how_to_raise()}"))
        if self.stop:
            raise Halted(self.stop.message)

    def _is_same_model(self, call: Call) -> bool:
        """Whether the server names the model that it named before. If not, the run is stopped."""
        if call.served is None or call.called is None:
            return True
        label = f"{call.called} as {call.slot.role}" if call.slot.role else call.called
        if label not in self._served:
            known = self.store.identity("served", label) or call.served
            self._served[label] = call.served if was_noted_as(call.served, known) else known
            self.store.save_identity("served", label, self._served[label])
        if self._served[label] == call.served:
            return True
        message = (
            f"The model behind '{label}' has changed: its replies named {self._served[label]!r}, "
            f"and now name {call.served!r}. Nothing of the new one was scored. Serve the first "
            "again, or give the model a new 'label' to keep both, or start afresh with --out."
        )
        self.halt(Stop("failure", message))
        return False

    def _count_bug(self, method: str, bug: str) -> None:
        self._bugs[method] += 1
        if self._bugs[method] >= MOST_BUGS:
            self.halt(Stop("failure", f"'{method}' crashed in {MOST_BUGS} attempts. {bug}"))


@dataclass(frozen=True)
class AttemptJournal(Journal):
    """The ledger, as one attempt sees it."""

    ledger: Ledger
    key: Key
    resumed: bool

    async def recall(self, slot: Slot) -> str | None:
        return self.ledger.store.result(self.key, slot) if self.resumed else None

    def claim(self, draw: Draw) -> AbstractAsyncContextManager[str | None]:
        return self.ledger.pool.claim(self.key, draw)

    def permit(self, model: ModelSpec) -> AbstractAsyncContextManager[None]:
        this = current_try()
        size = RequestSize.of(this.request)
        return self.ledger.permit(Flight(self.key, model, size, lambda: this.tokens))

    async def keep(self, call: Call) -> None:
        self.ledger.keep(self.key, call)
