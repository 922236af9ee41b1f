"""`mathchat init`."""

from pathlib import Path
from typing import Annotated

import typer

from mathchat.errors import InputError, suggest


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to put them.")] = Path(),
    config: Annotated[str, typer.Option(help="The bundled config to start from.")] = "starter",
) -> None:
    """Copy a config and its prompts into a folder, for editing."""
    from mathchat.config.places import bundled_names
    from mathchat_eval.workspace import CONFIG_NAME, create_workspace

    if config not in (names := bundled_names("configs")):
        raise InputError(f"--config: unknown config '{config}'. {suggest(config, names)}")
    written = create_workspace(folder, config)
    print(f"Wrote {folder / CONFIG_NAME} and {len(written) - 1} prompts in {folder / 'prompts'}.")
    print(f"Edit them, then try: mathchat run {folder / CONFIG_NAME} --dry-run")
