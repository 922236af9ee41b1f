"""Two tools of one name are refused before anything runs."""

import pytest

from mathchat import InputError
from mathchat.config.yaml_files import load_yaml
from mathchat.methods.registry import METHODS
from support.commands import write_config
from support.servers import ChatServer, in_turn
from support.sweeps import sweep

WITH_TOOLS = [kind for kind in METHODS.builtins if "tools" in METHODS.find(kind).model_fields]
OWN_TOOLS = '''
from mathchat.tools import Tool, action_from

def calculator(text: str) -> str:
    """Echo."""
    return text

other = calculator

class Late(Tool):
    async def actions(self, context, limits):
        return [action_from(calculator)]
'''


@pytest.fixture(autouse=True)
def own_tools(tmp_path):
    (tmp_path / "clashing_tools.py").write_text(OWN_TOOLS)


@pytest.mark.parametrize("kind", WITH_TOOLS)
@pytest.mark.parametrize(
    "second",
    [
        "calculator",
        "{kind: calculator, timeout: 3}",
        "clashing_tools:other",
        "{command: ./never-started, only: [Calculator]}",
    ],
)
def test_a_clash_is_a_config_error_with_its_line(tmp_path, kind, second):
    path = tmp_path / "method.yaml"
    path.write_text(f"kind: {kind}\ntools:\n  - calculator\n  - python\n  - {second}\n")
    with pytest.raises(InputError, match=r"method.yaml, line 5: Two tools are called '.alculator'"):
        METHODS.build(load_yaml(path))


@pytest.mark.parametrize("kind", WITH_TOOLS)
def test_a_clash_that_shows_late_stops_before_any_model_call(tmp_path, kind):
    methods = ["vanilla", {"kind": kind, "tools": ["calculator", "clashing_tools:Late"]}]
    with ChatServer(in_turn(r"\boxed{0}")) as chat:
        config = write_config(tmp_path, chat, methods=methods)
        with pytest.raises(InputError, match="Two tools are called 'calculator'"):
            sweep(config)
    assert not chat.requests
