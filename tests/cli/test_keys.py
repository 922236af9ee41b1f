"""Every command sends only a key that is named, and no message shows it."""

import pytest

import mathchat
from mathchat.errors import MathChatError
from mathchat_eval.cli.app import main
from mathchat_eval.cli.interactive.choosing import Choice, choose
from mathchat_eval.sweep import Flags, load_sweep
from support.commands import write_config
from support.servers import ChatServer, failure
from support.sweeps import sweep


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "DEEPSEEK_API_KEY", "OTHER"):
        monkeypatch.setenv(name, f"key-in-{name}")


def keys_sent(command, folder, monkeypatch, *flags):
    async def serve_tools(settings):
        specs.append(settings.model)

    specs = []
    monkeypatch.setattr("mathchat.apps.mcp_server.serve", serve_tools)
    with ChatServer(lambda _: "\\boxed{1}") as server:
        config = write_config(folder, server, 1)
        if command == "report":
            sweep(config)
            assert "authorization" not in server.heads.pop()[1]
        arguments = {
            "run": [config, "--out", folder / "out"],
            "solve": ["2+2?", "--model", "m", "--method", "vanilla"],
            "report": [folder / "out", "--judge", "m"],
            "mcp": ["--model", "m"],
            "ui": [],
        }[command]
        if command == "ui":
            choice = Choice(None, (), None, server.url, flags[1] if flags else None, None, ())
            specs += choose(choice, several=True).models
        else:
            line = [command, *map(str, arguments), "--base-url", server.url, *flags]
            monkeypatch.setattr("sys.argv", ["mathchat", *line])
            with pytest.raises(SystemExit):
                main()
    sent = {headers.get("authorization", "").removeprefix("Bearer ") for _, headers in server.heads}
    return sent | {spec.api_key() for spec in specs}


@pytest.mark.parametrize("command", ["run", "solve", "report", "mcp", "ui"])
def test_only_a_key_that_is_named_is_sent(command, tmp_path_factory, monkeypatch):
    def sent(*flags):
        return keys_sent(command, tmp_path_factory.mktemp("run"), monkeypatch, *flags)

    assert sent() == {""}
    assert sent("--api-key-env", "OTHER") == {"key-in-OTHER"}


@pytest.mark.parametrize(
    ("model", "key"),
    [
        ("{name: m, preset: deepseek}", ""),
        ("{name: m, preset: openai}", ""),
        ("{name: m, provider: anthropic}", ""),
        ("{name: m, api_key_env: OTHER}", "key-in-OTHER"),
        ("{name: m/n, provider: local}", ""),
    ],
)
def test_a_model_keeps_the_key_that_it_names(tmp_path, model, key):
    (tmp_path / "c.yaml").write_text(f"dataset: sample\nmodels: [{model}]\nmethods: [vanilla]")
    loaded = load_sweep(str(tmp_path / "c.yaml"), Flags(base_url="http://127.0.0.1:9/v1"))
    assert loaded.models[0].api_key() == key


def test_a_key_stays_hidden_after_its_variable_changes(monkeypatch):
    with (
        ChatServer(lambda _: failure(401, server.heads[-1][1]["authorization"])) as server,
        mathchat.Chat(model=server.model(api_key_env="OTHER"), method="vanilla") as chat,
    ):
        for next_key in ("a-corrected-key", ""):
            with pytest.raises(MathChatError, match=r"Bearer \[key\]"):
                chat.ask("2+2?")
            monkeypatch.setenv("OTHER", next_key)
        assert len(server.heads) == 2
