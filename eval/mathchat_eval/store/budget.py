"""The budget: its limits, and the count of all that may have been billed against them.

A sweep's ledger has a `Meter`. Work that belongs to no attempt, such as a judge's, passes a
`MeteredJournal` to its contexts:

    journal = MeteredJournal(Meter.of(store), "judge", store)
    await Context(runtime, model, seed, journal=journal).ask(messages)  # May raise BudgetSpent.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Self

from pydantic import Field

from mathchat.config import Options
from mathchat.errors import FatalError
from mathchat.models import ModelSpec, Usage
from mathchat.plurals import dollars
from mathchat.runtime.journal import Call, Journal
from mathchat_eval.records import Charge
from mathchat_eval.store.tables import Tables
from mathchat_eval.store.writer import Store


class Budget(Options):
    """The most that a run's folder may spend, over all its resumptions."""

    usd: float | None = Field(default=None, ge=0)
    tokens: int | None = Field(default=None, ge=0)


class BudgetSpent(FatalError):
    """No further call may be paid for."""


@dataclass
class Meter:
    """What has been spent of a budget."""

    budget: Budget
    spent: Usage = field(default_factory=Usage)
    usd: float = 0.0
    """The cost of the calls that have a price, which is known even if `spent.usd` isn't."""

    @classmethod
    def of(cls, store: Tables, budget: Budget | None = None) -> Self:
        """All that a run has paid for, against `budget` or else the run's own."""
        if budget is None:
            manifest = store.manifest()
            budget = Budget.model_validate((manifest and manifest.config.get("budget")) or {})
        return cls(budget, store.spent(), store.dollars())

    def add(self, usage: Usage) -> None:
        """Count a call."""
        self.spent += usage
        self.usd += usage.usd or 0

    @property
    def is_limited(self) -> bool:
        """Whether there is a budget at all."""
        return self.budget.usd is not None or self.budget.tokens is not None

    def reached(self) -> str | None:
        """A sentence on the limit that has been reached, if one has."""
        usd, tokens = self.budget.usd, self.budget.tokens
        if usd is not None and self.usd >= usd:
            return f"The budget of ${usd:g} is spent ({dollars(self.usd)})."
        if tokens is not None and self.spent.tokens >= tokens:
            return f"The budget of {tokens:,} tokens is spent ({self.spent.tokens:,})."
        return None

    @property
    def limit_key(self) -> str:
        """The config key of the limit that `reached` speaks of."""
        in_dollars = self.budget.usd is not None and self.usd >= self.budget.usd
        return "budget.usd" if in_dollars else "budget.tokens"

    def how_to_raise(self) -> str:
        """A sentence on going on past that limit."""
        return (
            f"Raise it, as with --set {self.limit_key}=..., and the run goes on where it stopped."
        )


@dataclass(frozen=True)
class MeteredJournal(Journal):
    """Counts calls and refuses them past the budget. The caller keeps the replies.

    With a `store`, the cost is also charged to that run, under `purpose`.
    """

    meter: Meter
    purpose: str = "judge"
    store: Store | None = None

    @asynccontextmanager
    async def permit(self, model: ModelSpec) -> AsyncIterator[None]:
        if reached := self.meter.reached():
            raise BudgetSpent(reached)
        yield

    async def keep(self, call: Call) -> None:
        self.meter.add(call.usage)
        if self.store and call.called:
            self.store.charge(Charge(self.purpose, call.called, call.usage))
