"""What a run and `mathchat doctor` do on a kernel that offers less."""

import subprocess
import sys

import pytest

from mathchat_eval.store import open_run
from support.commands import doubler, write_config
from support.servers import ChatServer

pytestmark = pytest.mark.usefixtures("full_confinement")

WITHOUT_LANDLOCK = """
from mathchat.sandbox.jail import landlock
from mathchat_eval.cli.app import main
landlock.version = lambda: 0
main()
"""


def without_landlock(*arguments):
    command = [sys.executable, "-c", WITHOUT_LANDLOCK, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


def test_a_run_says_once_what_is_missing_and_records_the_level(tmp_path):
    with ChatServer(doubler) as server:
        config = write_config(tmp_path, server, methods=["pot"])
        status, said = without_landlock("run", config, "--out", tmp_path / "out")
    assert (status, said.count("Landlock")) == (0, 1)
    assert open_run(tmp_path / "out").manifest.confinement == "partial"


@pytest.mark.parametrize("command", ["run", "doctor"])
def test_require_full_refuses_before_any_call(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    with ChatServer(doubler) as server:
        config = write_config(tmp_path, server, methods=["pot"], sandbox={"require_full": True})
        status, said = without_landlock(command, config)
    assert (status, server.requests) == (2, [])
    assert "require_full" in said
    assert "Landlock" in said
