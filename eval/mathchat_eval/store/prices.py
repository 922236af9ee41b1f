"""Puts a config's prices on the calls that are stored, each by the model that it went to.

A name doesn't tell which: a solver and a critic may share one, and differ in server and price.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from mathchat.methods import Method
from mathchat.models import Completion, ModelSpec
from mathchat.serial import digest
from mathchat_eval.records import Caller, Charge, Key
from mathchat_eval.store.database import COST, IS_KEY, KEY
from mathchat_eval.store.packing import without_texts
from mathchat_eval.store.tables import PAGE
from mathchat_eval.store.writer import Store

_ModelOf = Callable[[Caller, str], ModelSpec | None]


def model_in(method: Method, main: ModelSpec, role: str, called: str) -> ModelSpec | None:
    """The model that `method` calls in `role`, when the sweep's is `main`. `called` is its name."""
    for part in method.parts(Method):
        given = dict(part.named_parts(ModelSpec))
        if role in given or role in part.options_for(ModelSpec):
            found = given.get(role, main)
            if found.title == called:
                return found
    named = (model for model in (main, *method.parts(ModelSpec)) if model.title == called)
    return next(named, None)


def follow_prices(store: Store, models: Sequence[ModelSpec], methods: Sequence[Method]) -> None:
    """Price the stored calls again, if a price that the config gives is new to the store.

    A listed price is the day's, so a call keeps the one that it was made at.
    """
    everyone = [part for whole in (*models, *methods) for part in whole.parts(ModelSpec)]
    prices = digest([(model.title, model.price) for model in everyone if _is_given(model)])
    if store.meta("prices") == prices:
        return
    mains = {model.title: model for model in models}
    by_label = {method.title: method for method in methods}

    @cache
    def model_of(caller: Caller, called: str) -> ModelSpec | None:
        main, method = mains.get(caller.model), by_label.get(caller.method)
        if main and method:
            return model_in(method, main, caller.role, called)
        # Work outside the plan follows a price only where there is no doubt whose it is.
        if main and not caller.role and called == main.title:
            return main
        named = [model for model in everyone if model.title == called]
        return named[0] if len({model.price for model in named}) == 1 else None

    with store.transaction():
        for key in _reprice_calls(store, model_of):
            _reprice_attempt(store, key)
        _reprice_charges(store, model_of)
        store.save_meta("prices", prices)


def _is_given(model: ModelSpec) -> bool:
    return model.price is not None and not model.price.is_listed


def _reprice_calls(store: Store, model_of: _ModelOf) -> set[Key]:
    """Returns the attempts whose cost has changed."""
    query = f"""SELECT rowid, role, called, usd, result, {KEY}
        FROM calls WHERE kind = 'model' AND rowid > ? ORDER BY rowid LIMIT ?"""
    last, changed = 0, set()
    while rows := store.select(query, last, PAGE):
        for last, role, called, usd, result, *key in rows:
            if model := model_of(Caller(key[0], key[1], role), called):
                cost = model.usage_of(store.decoded(Completion, without_texts(result))).usd
                if cost != usd:
                    store.write("UPDATE calls SET usd = ? WHERE rowid = ?", cost, last)
                    changed.add(Key(*key))
    return changed


def _reprice_attempt(store: Store, key: Key) -> None:
    attempt = f"json_set(attempt, '$.usage.usd', (SELECT {COST} FROM calls WHERE {IS_KEY}))"
    store.write(f"UPDATE attempts SET attempt = {attempt} WHERE {IS_KEY}", *key, *key)


def _reprice_charges(store: Store, model_of: _ModelOf) -> None:
    for number, text in store.select("SELECT id, charge FROM charges"):
        charge = store.decoded(Charge, text)
        if charge.caller and (model := model_of(charge.caller, charge.called)):
            usage = charge.usage
            tokens = usage.prompt_tokens, usage.completion_tokens
            billed = Completion((), *tokens, cached_tokens=usage.cached_tokens, usd=usage.usd)
            usage = replace(usage, usd=model.usage_of(billed).usd)
            store.charge(replace(charge, usage=usage), number=number)
