"""What becomes of a user's function, whatever it returns or raises."""

import threading
from typing import Literal

import pytest

from mathchat import Context, InfrastructureError, InputError, ToolResult
from mathchat.tools.functions import tool_from_function
from support.tools import use


def tool(function, **options):
    return tool_from_function(function)(**options)


def test_arguments_are_checked_and_data_comes_back_as_json():
    def pick(values: list[int], end: Literal["min", "max"] = "max") -> dict[str, int]:
        """Pick an extreme."""
        return {end: max(values) if end == "max" else min(values)}

    bare, named, wrong, empty = use(
        tool(pick), "[1, 5]", '{"values": [1, 5], "end": "min"}', {"values": "a"}, "[]"
    )
    assert (bare, named) == (ToolResult(True, '{"max": 5}'), ToolResult(True, '{"min": 1}'))
    assert not wrong.ok and "values: Input should be a valid list" in wrong.output
    assert not empty.ok and empty.output.startswith("ValueError")


def test_a_tool_can_use_the_sandbox():
    async def evaluate(expression: str, context: Context) -> str:
        """Evaluate Python."""
        return (await context.session().run(expression)).output

    assert use(tool(evaluate), "6 * 7")[0].output.strip() == "42"


def test_a_lost_connection_or_a_hang_is_not_the_models_failure():
    released = threading.Event()

    def fetch(how: str) -> None:
        """Fail."""
        if how == "hang":
            released.wait()
        raise ConnectionResetError

    with pytest.raises(InfrastructureError, match="ConnectionResetError"):
        use(tool(fetch), "drop")
    with pytest.raises(InfrastructureError, match="Raise its 'timeout'"):
        use(tool(fetch, timeout=0.05), "hang")
    released.set()


def undocumented(n: int):
    return n


def starred(*numbers: int):
    """Take anything."""


def opaque(lock: threading.Event):
    """Take what JSON can't give."""


@pytest.mark.parametrize(
    ("function", "fault"),
    [(undocumented, "no docstring"), (starred, "by name"), (opaque, "JSON can't give")],
)
def test_a_function_that_cannot_be_a_tool_is_refused(function, fault):
    with pytest.raises(InputError, match=fault):
        tool(function)
