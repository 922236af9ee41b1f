"""The flags that choose a judge, for `report` and `regrade`, and consulting it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mathchat.errors import InfrastructureError, InputError

if TYPE_CHECKING:
    from mathchat_eval.scoring.judge import Consulted, Inquiry, Judge

JudgeUrl = Annotated[str | None, typer.Option(help="The judge's endpoint [OpenAI's].")]
JudgeKey = Annotated[str | None, typer.Option(help="The variable that holds the judge's key.")]
JudgePrice = Annotated[
    tuple[float, float] | None,
    typer.Option(metavar="IN OUT", help="The judge's dollars for a million tokens."),
]
JudgePrompt = Annotated[
    str | None, typer.Option(metavar="FILE", help="A prompt in place of the judge's own.")
]


@dataclass(frozen=True)
class JudgeFlags:
    """A judge as the command line gives it: one of a run's models, or any other."""

    name: str | None
    base_url: str | None
    api_key_env: str | None
    price: tuple[float, float] | None
    prompt: str | None

    def judge(self, inquiry: "Inquiry", folders: Sequence[Path]) -> "Judge | None":
        """The judge, if one is named. Nothing is called yet."""
        from mathchat.config import validate
        from mathchat_eval.scoring.judge import Judge, judging_model

        price = {"input": self.price[0], "output": self.price[1]} if self.price else None
        flags = {"base_url": self.base_url, "api_key_env": self.api_key_env, "price": price}
        given: dict[str, Any] = {key: value for key, value in flags.items() if value}
        if not self.name:
            if given or self.prompt:
                raise InputError("Those options are the judge's. Name it with --judge MODEL.")
            return None
        model = judging_model(self.name, given, folders)
        prompt = validate(inquiry.prompt, self.prompt, "--judge-prompt") if self.prompt else None
        return Judge(model, inquiry, prompt)


def consult(judge: "Judge", folder: Path) -> "Consulted":
    """Ask for the opinions that a run lacks, and say what judges have cost it."""
    from mathchat_eval.progress import Terminal
    from mathchat_eval.report.words import bill

    display = Terminal()
    with display.count("Judging") as tell:
        consulted = judge.consult(folder, tell)
    display.say(f"Judges have cost {folder} {bill(consulted.spent)}.")
    return consulted


def require_whole(results: Sequence["Consulted"]) -> None:
    """Fail if a judge left any case out."""
    for consulted in results:
        if consulted.failure:
            raise InfrastructureError(
                f"Some answers are not judged. {consulted.failure} Run the same command again to "
                "go on; no opinion is paid for twice."
            )
