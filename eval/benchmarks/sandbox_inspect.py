"""Inspect AI's side of sandbox_cpu.py, which runs this in an environment that has `inspect-ai`.

A mock model calls the python tool with each of a conversation's scripts in turn.
"""

import json
import sys
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessage, ModelOutput, ModelUsage, get_model
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import python

_MODEL = "mockllm/model"


def _reply(messages: list[ChatMessage], *_: object) -> ModelOutput:
    scripts = json.loads(messages[0].text)["scripts"]
    done = sum(message.role == "tool" for message in messages)
    if done < len(scripts):
        output = ModelOutput.for_tool_call(_MODEL, "python", {"code": scripts[done]})
    else:
        output = ModelOutput.from_content(_MODEL, "Done.")
    output.usage = ModelUsage()  # Or it would download a tokenizer to count.
    return output


def main(conversations: Path, logs: str) -> None:
    """Run the conversations, and fail unless every script ran cleanly."""
    lines = conversations.read_text("utf-8").splitlines()
    task = Task(
        dataset=[Sample(input=line) for line in lines],
        solver=[use_tools(python(timeout=120)), generate()],
        sandbox="local",
    )
    (log,) = eval(task, get_model(_MODEL, custom_outputs=_reply), log_dir=logs, display="none")
    results = [m for sample in log.samples or [] for m in sample.messages if m.role == "tool"]
    clean = sum(not result.error and "Traceback" not in result.text for result in results)
    if clean != sum(len(json.loads(line)["scripts"]) for line in lines) or log.error:
        sys.exit(f"Only {clean} scripts ran cleanly. {log.error or ''}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
