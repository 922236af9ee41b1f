"""The search and then the one test of its result, under one budget.

The folder is an ordinary run of the old and new prompts on the test set. `search/` in it is the
store of the search, which is given the training problems and nothing else.
"""

from dataclasses import replace

from mathchat.config import Prompt
from mathchat.methods import Method
from mathchat_eval import api
from mathchat_eval.optimize.preparing import VALIDATION_SIZE, Prepared
from mathchat_eval.optimize.trials import Stopped, open_trials
from mathchat_eval.optimize.wording import PROMPT_FILE, write_prompt
from mathchat_eval.progress import Display
from mathchat_eval.report.sections.prompt_search import OLD, SEARCH_FOLDER, PromptSearch
from mathchat_eval.store import Store
from mathchat_eval.store.lock import locked
from mathchat_eval.sweep import Outcome
from mathchat_eval.sweep.estimate import REPLY_TOKENS, Cost, cost_of, estimate
from mathchat_eval.sweep.runner import budget_left, budget_stop


def optimize(prepared: Prepared, display: Display | None = None) -> Outcome:
    """Search, write the prompt file, and run the test. Raises `Stopped` if the search must wait."""
    display = display or Display()
    with locked(prepared.folder):
        best, account = _search(prepared, display)
    return _test(prepared, best, account, display)


def _search(prepared: Prepared, display: Display) -> tuple[Prompt, PromptSearch]:
    from mathchat_eval.optimize.search import Search  # It needs the extra.

    config, folder, own = prepared.config, prepared.folder, prepared.folder / SEARCH_FOLDER
    left = budget_left(config.budget, [folder])
    try:
        with open_trials(prepared.train, own, left, config.reflector) as trials:
            trials.ledger.store.save_meta(VALIDATION_SIZE, str(len(prepared.split.validation)))
            search = Search(prepared, trials, display)
            account = search.run()
    except Stopped as stopped:
        if stopped.stop is trials.ledger.stop and stopped.stop.cause == "budget":
            raise Stopped(budget_stop(config.budget, [folder, own])) from None
        raise
    write_prompt(search.best, folder / PROMPT_FILE, config.find_prompt()[0])
    account.save(folder)
    return search.best, account


def _test(prepared: Prepared, best: Prompt, account: PromptSearch, display: Display) -> Outcome:
    config, folder = prepared.config, prepared.folder
    (old,), new = prepared.test.sweep.methods, config.method_with(best, account.label)

    def run(*methods: Method) -> Outcome:
        return api.run_stage(config.sweep_of(*methods), folder, [folder / SEARCH_FOLDER], display)

    if not account.found:
        # The same prompt would only buy the same attempts again.
        outcome = run(old)
        if outcome.interrupted or not outcome.complete:
            return outcome
        with Store(folder) as store:
            olds = [record for record in store.records() if record.key.method == OLD]
            store.save_records(
                replace(record, key=record.key._replace(method=account.label)) for record in olds
            )
    return run(old, new)


def estimate_cost(prepared: Prepared) -> dict[str, Cost]:
    """About the most that each part takes, from its start."""
    config, batch = prepared.config, prepared.split.batch
    (whole,) = estimate(replace(prepared.train, stored=None))
    attempts, each = config.optimize.max_attempts, whole.alone * (1 / whole.attempts)
    proposal = cost_of(config.reflector, batch * each.tokens, REPLY_TOKENS)
    return {
        "The search's attempts": each * attempts,
        "The reflector": proposal * (attempts / (2 * batch)),
        "The test": each * (2 * prepared.test.size),
    }
