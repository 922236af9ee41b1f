"""A rough cost for a plan, before it runs.

Each method states its calls. Their lengths come from the entry's stored attempts, or else from
those of other entries of its model, or else are assumed. A draw that entries share counts once.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from statistics import fmean
from typing import Literal, NamedTuple

from mathchat.config import Prompt
from mathchat.methods import Calls, Method
from mathchat.models import ModelSpec
from mathchat.models.prices import BATCH_RATE
from mathchat.models.tokens import BYTES_PER_TOKEN
from mathchat.serial import digest
from mathchat_eval.records import Key, Record
from mathchat_eval.store.prices import model_in
from mathchat_eval.store.reader import RoleUsage, reading
from mathchat_eval.sweep.manifest import refuse_changes
from mathchat_eval.sweep.plan import Plan
from mathchat_eval.sweep.suite import Benchmark

REPLY_TOKENS = 400
ENOUGH_TO_MEASURE = 5
_MOST_LENGTHS = 500
_OPENING_TEXTS = ("system", "opening", "tool_use", "strategy", "final_answer")

Basis = Literal["measured", "similar", "assumed"]
"""What an estimate goes by: the entry's stored attempts, its model's others, or neither."""

ASSUMPTIONS = (
    f"{BYTES_PER_TOKEN} characters a token; {REPLY_TOKENS} tokens a reply, after any thinking "
    "budget in full; each method's usual number of calls. Reasoning models write far more. Once "
    f"{ENOUGH_TO_MEASURE} attempts of a model are stored (try --limit {ENOUGH_TO_MEASURE}), "
    "their lengths are used."
)


@dataclass(frozen=True)
class Cost:
    """Tokens, and their dollars if every model has a price. Either may be infinite."""

    tokens: float = 0
    usd: float | None = 0

    def __add__(self, other: "Cost") -> "Cost":
        usd = None if self.usd is None or other.usd is None else self.usd + other.usd
        return Cost(self.tokens + other.tokens, usd)

    def __mul__(self, times: float) -> "Cost":
        return Cost(self.tokens * times, self.usd and self.usd * times) if times else Cost()


@dataclass(frozen=True)
class Estimate:
    """What an entry still has to run, and about what that adds to the entries before it."""

    model: str
    method: str
    attempts: int
    basis: Basis
    paid: Cost
    alone: Cost
    """What it would cost if it shared no draw."""
    most: Cost
    """With every reply at `max_tokens` and every turn used."""


def estimate(plan: Plan) -> list[Estimate]:
    """An estimate for each entry, less what is stored. Refuses what a run would."""
    stored: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    roles: dict[Key, list[RoleUsage]] = defaultdict(list)
    if run := plan.stored:
        with reading(run.folder) as tables:
            refuse_changes(tables, plan, run.folder)
            for record in tables.records(texts=False):
                if record.grade:
                    stored[record.key.model][record.key.method].append(record)
        for usage in run.usage_by_role():
            roles[usage.key].append(usage)
    estimates: list[Estimate] = []
    for model in plan.sweep.models:
        parts = [
            _Estimator(plan, benchmark, model, stored[model.title], roles).estimates()
            for benchmark in plan.benchmarks
        ]
        estimates += map(_summed, zip(*parts, strict=True))
    return estimates


def _summed(parts: Sequence[Estimate]) -> Estimate:
    return replace(
        parts[0],
        attempts=sum(part.attempts for part in parts),
        paid=sum((part.paid for part in parts), Cost()),
        alone=sum((part.alone for part in parts), Cost()),
        most=sum((part.most for part in parts), Cost()),
    )


def cost_of(model: ModelSpec | None, read: float, written: float) -> Cost:
    """What a model charges for so many tokens."""
    price = model.price if model else None
    if model is None or price is None:
        return Cost(read + written, None)
    if math.isinf(read + written):
        return Cost(math.inf, math.inf if price.of(1, 1) else 0)
    return Cost(read + written, price.of(read, written) * (BATCH_RATE if model.batch else 1))


class _Lengths(NamedTuple):
    """How long a model's replies are with no budget, and its answer after a closed thought."""

    whole: Sequence[float]
    answer: float

    def within(self, model: ModelSpec, budget: float = math.inf) -> float:
        """The mean reply under a thinking budget."""
        return self.start(model, budget + self.answer)

    def start(self, model: ModelSpec, tokens: float) -> float:
        """The mean length of the replies' first `tokens`."""
        return fmean(min(length, tokens, model.max_tokens or math.inf) for length in self.whole)

    def beyond(self, tokens: float) -> float:
        """The share of replies that are longer."""
        return fmean(length > tokens for length in self.whole)


_ENDLESS = _Lengths((math.inf,), math.inf)


@dataclass(frozen=True)
class _Draws:
    """So many runs of one method's own calls. Those with one `key` send the same requests."""

    key: str
    count: float
    each: Cost
    budget: float = math.inf
    going_on: Callable[[float | None], Cost] | None = None
    """For a lone call, whose thought all budgets share: its cost, given the longest one held."""


class _Estimator:
    """One model on one data set. Hard data sets cost many times more, so each has its own."""

    def __init__(
        self,
        plan: Plan,
        benchmark: Benchmark,
        model: ModelSpec,
        stored: dict[str, list[Record]],
        roles: dict[Key, list[RoleUsage]],
    ) -> None:
        self._plan, self._benchmark, self._model, self._roles = plan, benchmark, model, roles
        label = plan.stored_label(benchmark.label)
        self._scored: dict[tuple[str, int], set[str]] = defaultdict(set)
        """The methods that have a verdict, by problem and sample."""
        self._measured: dict[str, list[Record]] = {}
        for method, records in stored.items():
            own = [record for record in records if record.key.dataset == label]
            for record in own:
                self._scored[record.key.problem_id, record.key.sample].add(method)
            if len(records) >= ENOUGH_TO_MEASURE:
                self._measured[method] = own if len(own) >= ENOUGH_TO_MEASURE else records
        self._problem_chars = fmean(len(problem.text) for problem in benchmark.problems)
        self._lengths = self._reply_lengths()

    def estimates(self) -> Iterator[Estimate]:
        """One for each of the sweep's methods."""
        methods = {method.title: method for method in self._plan.sweep.methods}
        usual = {title: self._entry(method, most=False) for title, method in methods.items()}
        most = {title: self._entry(method, most=True) for title, method in methods.items()}
        starts = Counter(
            frozenset(self._scored.get((problem.id, sample), ()))
            for problem in self._benchmark.problems
            for sample in range(self._benchmark.samples)
        )
        paid, ceilings = _left_to_pay(usual, starts), _left_to_pay(most, starts)
        siblings = self._per_draw(usual)
        for title, method in methods.items():
            left = sum(count for scored, count in starts.items() if title not in scored)
            basis: Basis
            if title in self._measured:
                alone, basis = self._mean_attempt(method, self._measured[title]), "measured"
            else:
                alone, basis = Cost(), "similar" if self._measured else "assumed"
                for draws in usual[title]:
                    alone += siblings.get((draws.key, draws.budget), draws.each) * draws.count
            share = _scaled(alone, paid[title], _total(usual[title]))
            yield Estimate(
                self._model.title, title, left, basis, share, alone * left, ceilings[title]
            )

    def _entry(self, method: Method, *, most: bool) -> list[_Draws]:
        shown = self._plan.examples(method, self._benchmark.problems[0]).values()
        examples = sum(len(one.problem + one.solution) for examples in shown for one in examples)
        return self._draws(method, self._model, math.inf, self._problem_chars + examples, most)

    def _draws(
        self, method: Method, model: ModelSpec, budget: float, given_chars: float, most: bool
    ) -> list[_Draws]:
        model, budget = method.applied_to(model), method.thinking_budget or budget
        prompt = next(method.parts(Prompt), None)
        opening_chars = sum(len(getattr(prompt, key, "")) for key in _OPENING_TEXTS)
        opening = (given_chars + opening_chars) / BYTES_PER_TOKEN
        lengths = _ENDLESS if most else self._lengths
        stated = method.expected_calls(most=most)
        own = [calls for calls in stated if not calls.one_of]
        each = sum((_conversation(calls, model, opening, lengths, budget) for calls in own), Cost())
        key = _requests_of(method, model)
        if own == [Calls()]:
            going_on = partial(_lone_call, model, opening, lengths, budget)
            found = [_Draws(key, 1, each, budget, cache(going_on))]
        else:
            found = [_Draws(f"{key} {budget}", 1, each)] if own else []
        for calls in (calls for calls in stated if calls.one_of):
            ways = [self._draws(inner, model, budget, given_chars, most) for inner in calls.one_of]
            ways = [max(ways, key=lambda way: _total(way).tokens)] if most else ways
            times = calls.times / len(ways)
            found += [replace(draws, count=draws.count * times) for way in ways for draws in way]
        cap, total = method.token_cap or math.inf, _total(found)
        # The cap is asked before a call, whose prompt may then go over it.
        bounds = (
            cost_of(called, opening + cap, cap) for called in (model, *method.parts(ModelSpec))
        )
        bound = max(bounds, key=lambda cost: math.inf if cost.usd is None else cost.usd)
        if total.tokens <= (bound.tokens if most else cap):
            return found
        return [_Draws(f"{key} {budget}", 1, bound if most else total * (cap / total.tokens))]

    def _reply_lengths(self) -> _Lengths:
        """By the measured entry with the fewest replies cut short, and then the fewest calls."""
        in_steps = {
            method.title
            for method in self._plan.sweep.methods
            if any(calls.reply_tokens for calls in method.expected_calls(most=False))
        }
        whole_solutions = (
            self._measured[title] for title in self._measured if title not in in_steps
        )
        entries = list(filter(None, map(_replies_in, whole_solutions)))
        if not entries:
            parts = self._plan.sweep.parts(Method)
            longest = max(part.thinking_budget or 0 for part in parts)
            return _Lengths((longest + REPLY_TOKENS,), REPLY_TOKENS)
        best = min(
            entries,
            key=lambda replies: (fmean(reply.cut_short for reply in replies), replies[0].calls),
        )
        used = (record.attempt.usage for records in self._measured.values() for record in records)
        answers = [
            (usage.completion_tokens - usage.reasoning_tokens) / usage.calls
            for usage in used
            if usage.reasoning_tokens and usage.calls
        ]
        # A reply that was cut short would have gone on, by a guess for as long again.
        whole = [
            reply.tokens * (1 + reply.cut_short)
            for reply in best[:: len(best) // _MOST_LENGTHS + 1]
        ]
        return _Lengths(whole, fmean(answers) if answers else REPLY_TOKENS)

    def _per_draw(self, entries: dict[str, list[_Draws]]) -> dict[tuple[str, float], Cost]:
        """What a draw has cost, in the measured entries that make one kind alone."""
        costs = {}
        for method in self._plan.sweep.methods:
            records, (draws, *others) = self._measured.get(method.title), entries[method.title]
            if records and not others:
                made = fmean(len(record.attempt.candidates) or 1 for record in records)
                count = made if draws.count > 1 else 1
                costs[draws.key, draws.budget] = self._mean_attempt(method, records) * (1 / count)
        return costs

    def _mean_attempt(self, method: Method, records: list[Record]) -> Cost:
        """Priced as the config now prices each role's model."""
        total = Cost()
        for record in records:
            roles = self._roles.get(record.key, ())
            used = [(model_in(method, self._model, r.role, r.called), r.usage) for r in roles]
            for model, usage in used or [(self._model, record.attempt.usage)]:
                total += cost_of(model, usage.prompt_tokens, usage.completion_tokens)
        return total * (1 / len(records))


class _Reply(NamedTuple):
    tokens: float
    cut_short: bool
    """By a thinking budget or a token limit."""
    calls: float
    """How many its sample made. A turn of a conversation is no whole solution."""


def _replies_in(records: list[Record]) -> list[_Reply]:
    """The mean reply of each sample in those of the attempts that called a model."""
    replies = []
    for attempt in (record.attempt for record in records if record.attempt.usage.calls):
        usage, samples = attempt.usage, len(attempt.candidates) or 1
        calls = max(usage.calls / samples, 1)
        own = [
            (one.completion_tokens, one.forced or one.status == "truncated")
            for one in attempt.candidates
        ]
        if not own or own[0][0] is None:
            own = [
                (usage.completion_tokens // samples, usage.forced_replies + usage.cut_replies > 0)
            ]
        replies += [_Reply((tokens or 0) / calls, cut_short, calls) for tokens, cut_short in own]
    return replies


_Pool = dict[str, dict[float, float]]
"""How many draws one problem's sample has been given so far, by key and budget."""


def _left_to_pay(
    entries: dict[str, list[_Draws]], starts: Counter[frozenset[str]]
) -> dict[str, Cost]:
    """What each entry adds. `starts` counts the samples by the entries that have scored them."""
    costs = dict.fromkeys(entries, Cost())
    for scored, count in starts.items():
        pool: _Pool = defaultdict(dict)
        for title in sorted(entries, key=lambda title: title not in scored):
            costs[title] += _draw(entries[title], pool) * (count * (title not in scored))
    return costs


def _draw(wanted: Iterable[_Draws], pool: _Pool) -> Cost:
    """Add the draws that the pool lacks, and return their cost."""
    cost = Cost()
    for draws in wanted:
        held = pool[draws.key]
        first = held.get(draws.budget, 0)
        for last in sorted({n for n in (*held.values(), draws.count) if first < n <= draws.count}):
            longest = max((size for size, n in held.items() if n >= last), default=None)
            each = draws.going_on(longest) if draws.going_on else draws.each
            cost, first = cost + each * (last - first), last
        held[draws.budget] = first
    return cost


def _total(draws: Iterable[_Draws]) -> Cost:
    return sum((one.each * one.count for one in draws), Cost())


def _scaled(cost: Cost, part: Cost, whole: Cost) -> Cost:
    """`cost`, times the share that `part` is of `whole`."""
    tokens = cost * (part.tokens / whole.tokens)
    return (
        replace(tokens, usd=cost.usd * part.usd / whole.usd)
        if cost.usd and part.usd and whole.usd
        else tokens
    )


def _requests_of(method: Method, model: ModelSpec) -> str:
    shared = ("thinking_budget", "thinking_prompt", "temperature", "max_tokens", "stop")
    options = {key: value for key, value in method.identity().items() if key not in shared}
    return digest(options, model.temperature, model.max_tokens, model.stop)


def _conversation(
    calls: Calls, model: ModelSpec, opening: float, lengths: _Lengths, budget: float
) -> Cost:
    called = calls.model or model
    reply = min(calls.reply_tokens or math.inf, lengths.within(called, budget))
    # Chat templates leave out the thinking of earlier turns.
    shown = min(reply, lengths.answer) if lengths.answer < budget < math.inf else reply
    heard = shown * (1 + calls.hears) + calls.output_chars / BYTES_PER_TOKEN
    first = opening + (shown * calls.reads if calls.reads else 0)
    earlier = heard * calls.turns * (calls.turns - 1) / 2 if calls.turns > 1 else 0
    return (
        cost_of(called, calls.turns * first + earlier, calls.turns * calls.replies * reply)
        * calls.times
    )


def _lone_call(
    model: ModelSpec, opening: float, lengths: _Lengths, budget: float, held: float | None
) -> Cost:
    """To go on with a thought, or to close one, the server reads it again."""
    written = lengths.within(model, budget)
    read = opening if held is None else 0
    if held is not None and written < math.inf:
        written -= lengths.start(model, min(held, budget))
    for stop in {min(held or budget, budget), budget} - {math.inf}:
        read += lengths.beyond(stop) * (opening + stop)
    return cost_of(model, read, written)
