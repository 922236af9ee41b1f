"""The commands that learn from training problems: `optimize`, `evolve` and `training-data`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mathchat.plurals import dollars
from mathchat_eval.cli import exits
from mathchat_eval.cli.run import BaseUrls, KeyVariable, ModelName, Settings, conclude
from mathchat_eval.cli.terminal import console, say

if TYPE_CHECKING:
    from mathchat_eval.optimize import Prepared


def optimize(
    config: Annotated[str, typer.Argument(help="A YAML file with an 'optimize' key.")],
    out: Annotated[
        Path | None, typer.Option(help="The folder for it all [results/NAME-optimized].")
    ] = None,
    settings: Settings = None,
    model: ModelName = None,
    base_url: BaseUrls = None,
    api_key_env: KeyVariable = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the plan and its cost; call no model.")
    ] = False,
) -> None:
    """Search for a better prompt, and test it on unseen problems. The same command resumes."""
    from mathchat_eval import optimize as optimizing
    from mathchat_eval.progress import Terminal
    from mathchat_eval.sweep import Flags
    from mathchat_eval.sweep.runner import how_to_resume

    flags = Flags(settings or (), model, base_url, api_key_env=api_key_env)
    loaded = optimizing.load_optimization(config, flags)
    folder = out or Path("results", f"{loaded.name}-optimized")
    prepared = optimizing.prepare(loaded, folder)
    _show_plan(prepared)
    display = Terminal()
    for doubt in (*prepared.train.doubts(), *prepared.test.doubts()):
        display.warn(doubt)
    if dry_run:
        _show_estimate(prepared)
        return
    try:
        status = conclude(optimizing.optimize(prepared, display), display)
    except optimizing.Stopped as stopped:
        display.say(f"Stopped: {stopped}", "bold red")
        display.say(f"The search is incomplete. {how_to_resume(stopped.stop)}")
        interrupted = stopped.stop.cause == "interrupt"
        raise typer.Exit(exits.INTERRUPTED if interrupted else exits.INCOMPLETE) from None
    say(f"Prompt: {folder / optimizing.PROMPT_FILE}")
    raise typer.Exit(status)


def _show_plan(prepared: "Prepared") -> None:
    from mathchat_eval.report.words import count, listing

    config, (option, prompt) = prepared.config, prepared.config.find_prompt()
    texts = listing([f"'{name}'" for name in config.texts_of(prompt)])
    say(
        f"Improving {texts} in the {option} of {config.method.title}, for "
        f"{config.models[0].title}, with {config.reflector.title} as the reflector.\n"
        f"Search: at most {config.optimize.max_attempts:,} attempts at "
        f"{count(len(prepared.train.problems), 'training problem')}, of which "
        f"{len(prepared.split.validation):,} rank the prompts.\n"
        f"Test: {2 * prepared.test.size:,} attempts at "
        f"{count(len(prepared.test.problems), 'problem')}, with the old prompt and the new.\n"
        f"Folder: {prepared.folder}"
    )


def _show_estimate(prepared: "Prepared") -> None:
    from mathchat_eval.cli.planning import rounded
    from mathchat_eval.optimize.study import estimate_cost
    from mathchat_eval.sweep.estimate import ASSUMPTIONS

    for part, cost in estimate_cost(prepared).items():
        price = "" if cost.usd is None else f", {dollars(cost.usd)}"
        say(f"{part}: up to about {rounded(cost.tokens)} tokens{price}")
    console().print(f"Assumptions: {ASSUMPTIONS}", soft_wrap=False)
    say("This was a dry run: no model was called.")


def evolve(
    config: Annotated[str, typer.Argument(help="A recipe's YAML file, or evolve_math.")],
    out: Annotated[Path | None, typer.Option(help="The folder for it all [results/NAME].")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Change a value, as in rounds=3. May be repeated."
        ),
    ] = None,
    data_only: Annotated[
        bool, typer.Option("--data-only", help="Stop at the first round's training data.")
    ] = False,
) -> None:
    """Train a policy and a preference model from search. The same command again resumes."""
    from mathchat_eval import evolve as evolution
    from mathchat_eval.evolve.report import write_report
    from mathchat_eval.progress import Terminal
    from mathchat_eval.report import print_summary

    recipe = evolution.load_recipe(config, settings or ())
    folder = out or Path("results", recipe.name)
    try:
        results = evolution.evolve(recipe, folder, Terminal(), data_only=data_only)
    except KeyboardInterrupt:
        console(stderr=True).print("Interrupted. Run the same command again to resume.")
        raise typer.Exit(exits.INTERRUPTED) from None
    if data_only:
        say(f"Training data: {folder / 'round-1' / 'data'}")
    else:
        print_summary(write_report(results, folder / "report"), console())


def training_data(
    runs: Annotated[
        list[Path],
        typer.Argument(metavar="DIR...", help="Searches on training problems, or an evolution."),
    ],
    out: Annotated[Path, typer.Option(help="The folder for sft.jsonl and pairs.jsonl.")],
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Change the selection, as in trajectories=4."
        ),
    ] = None,
) -> None:
    """Select fine-tuning steps and preference pairs from stored trees, in TRL's formats."""
    from mathchat.config import validate
    from mathchat_eval.evolve import Selection, write_training_data
    from mathchat_eval.sweep.loading import apply_setting

    options: dict[str, object] = {}
    for setting in settings or ():
        apply_setting(options, setting)
    written = write_training_data(runs, out, validate(Selection, options))
    found = f"{written.solved} of {written.problems} problems have a right answer."
    say(f"{found} Wrote {written} to {out}.")
    if written.no_pairs:
        console(stderr=True).print(f"There are no pairs. {written.no_pairs}")
