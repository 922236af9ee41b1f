"""The flags that `solve`, `chat` and `ui` share."""

from typing import Annotated

import typer

MethodName = Annotated[
    str | None,
    typer.Option(help="A name from 'mathchat list methods', or a label in --config [mathchat]."),
]
ModelName = Annotated[
    str | None,
    typer.Option(help="A name on the server; with no server, a hub id or a folder [SmolLM2-1.7B]."),
]
KeyVariable = Annotated[str | None, typer.Option(help="The variable that holds the server's key.")]
Preset = Annotated[
    str | None, typer.Option(help="A server from 'mathchat list presets', such as openai.")
]
PromptName = Annotated[str | None, typer.Option(help="The method's prompt: a name or a file.")]
ToolNames = Annotated[
    list[str] | None,
    typer.Option(metavar="NAMES", help="The method's tools, as in python,calculator."),
]
ConfigName = Annotated[
    str | None, typer.Option(help="Take models and methods from this sweep: a file or a name.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a value, as in method.max_turns=5, model.temperature=0 or seed=7.",
    ),
]
Subject = Annotated[str, typer.Option(help="The problem's subject, for router and few_shot.")]
Step = Annotated[
    bool, typer.Option("--step", help="Pause before each proxy message, to send, edit or stop.")
]
AsJson = Annotated[
    bool, typer.Option("--json", help="Print one JSON object: answer, status, messages, usage.")
]
