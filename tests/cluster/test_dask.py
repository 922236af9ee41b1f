"""A real scheduler and real workers, on loopback."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest

from mathchat.errors import InputError
from mathchat_eval.store import open_run
from support.commands import doubler, mathchat, start, wait_until, write_config, write_problems
from support.servers import ChatServer, failure
from support.streams import HANG, StreamingServer, script
from support.sweeps import exported, sweep
from support.thinker import Thinker

distributed = pytest.importorskip("distributed")
DASK = str(Path(sys.executable).with_name("dask"))
METHODS = ["vanilla", "pot", "mathchat"]
KEY = "sk-only-on-the-workers"


@contextmanager
def process(*arguments, folder):
    quiet = subprocess.DEVNULL
    command = [DASK, *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    env = os.environ | {"WORKER_KEY": KEY}
    with subprocess.Popen(command, cwd=folder, env=env, stdout=quiet, stderr=quiet) as running:
        try:
            yield running
        finally:
            running.kill()


class Cluster:
    def __init__(self, stack, folder, *flags):
        self.folder = folder
        file = folder / "scheduler.json"
        arguments = ("scheduler", "--port", "0", "--scheduler-file", file, *flags)
        stack.enter_context(process(*arguments, folder=folder))
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.engine = {"kind": "dask", "address": self.address}

    def start_worker(self, name, *flags):
        arguments = ("worker", self.address, "--name", name, "--nthreads", "1", "--no-nanny")
        return process(*arguments, *flags, folder=self.folder)

    @contextmanager
    def worker(self, name, *flags):
        with distributed.Client(self.address) as client:

            def present():
                return name in [
                    worker["name"] for worker in client.scheduler_info()["workers"].values()
                ]

            with self.start_worker(name, *flags) as running:
                wait_until(present)
                yield running
            wait_until(lambda: not present())


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler with one worker that stays."""
    with ExitStack() as stack:
        cluster = Cluster(stack, tmp_path_factory.mktemp("cluster"))
        stack.enter_context(cluster.worker("steady"))
        yield cluster


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """The rows of a local run, and its number of calls."""
    folder = tmp_path_factory.mktemp("local")
    with ChatServer(doubler) as server:
        sweep(write_config(folder, server, 16, methods=METHODS))
    return exported(folder / "out"), len(server.requests)


def test_a_worker_killed_midway_loses_nothing(tmp_path, cluster, local):
    rows, calls = local
    with cluster.worker("doomed") as doomed:

        def respond(request):
            if len(server.requests) >= calls // 2:
                doomed.kill()
            return doubler(request)

        with ChatServer(respond) as server:
            model = server.model(api_key_env="WORKER_KEY")
            settings = {"methods": METHODS, "models": [model], "engine": cluster.engine}
            config = write_config(tmp_path, server, 16, concurrency=6, **settings)
            done = mathchat("run", config, "--out", tmp_path / "out")
    assert "Lost worker 'doomed'" in done.stderr
    assert exported(tmp_path / "out") == rows and len(server.requests) <= calls + 3
    assert {headers["authorization"] for _, headers in server.heads} == {f"Bearer {KEY}"}


@pytest.mark.parametrize("settings", [(), ("engine=local",)])
def test_a_killed_driver_resumes_on_either_engine(tmp_path, cluster, local, settings):
    rows, calls = local
    with ChatServer(doubler) as server:
        options = {"methods": METHODS, "engine": cluster.engine, "concurrency": 4}
        config = write_config(tmp_path, server, 16, **options)
        with start("run", config, "--out", tmp_path / "out") as driver:
            wait_until(lambda: len(server.requests) >= calls // 2)
            driver.kill()
        assert sweep(config, *settings).complete
    assert exported(tmp_path / "out") == rows and len(server.requests) <= calls + 4


def test_a_suite_whose_sets_share_ids_runs_as_it_does_here(tmp_path, cluster):
    write_problems(tmp_path / "other.jsonl", 4, gold=lambda n: 3 * n)
    suite = ["problems.jsonl", {"source": "other.jsonl", "samples": 2}]
    with ChatServer(doubler) as server:
        config = write_config(tmp_path, server, dataset=None, datasets=suite, engine=cluster.engine)
        assert sweep(config).complete and sweep(config, "engine=local", out="here").complete
    rows = exported(tmp_path / "out")
    assert len(rows) == 3 + 8 and rows == exported(tmp_path / "here")


def test_the_budget_and_the_concurrency_hold_for_the_whole_cluster(tmp_path, cluster):
    room, crowded = threading.Semaphore(3), []

    def respond(request):
        if not room.acquire(blocking=False):
            crowded.append(request)
        time.sleep(0.1)
        room.release()
        return doubler(request)

    with cluster.worker("second"), ChatServer(respond) as server:
        options = {"models": [server.model(concurrency=3)], "engine": cluster.engine}
        config = write_config(tmp_path, server, 40, cache="cache", **options)
        assert sweep(config, "budget.tokens=300").stop.cause == "budget"
        assert 20 <= len(server.requests) < 20 + 3
        assert sweep(config).complete and sweep(config, out="cached").complete
    assert len(server.requests) == 40 and not crowded


def test_the_cluster_counts_calls_that_time_out_or_are_cut_off_by_a_stop(tmp_path, cluster):
    with StreamingServer(lambda _: script(HANG)) as server:
        model = server.model(timeout=0.5, max_tokens=50_000, concurrency=1)
        config = write_config(tmp_path, server, 2, models=[model], engine=cluster.engine)
        stopped = sweep(config, "budget.tokens=100000")
        assert stopped.stop.cause == "budget" and stopped.run.spent.lost_calls == 2
        with start("run", config, "--out", tmp_path / "out", "--set", "models.0.timeout=99") as run:
            wait_until(lambda: len(server.requests) == 3)
            run.terminate()
            assert run.wait(120) == 130
    assert open_run(tmp_path / "out").spent.lost_calls == 3


def test_a_bad_key_on_a_worker_stops_the_run_and_names_it(tmp_path, cluster):
    with ChatServer(lambda _: failure(401, "bad key")) as server:
        outcome = sweep(write_config(tmp_path, server, engine=cluster.engine))
    assert "'steady'" in outcome.stop.message and "bad key" in outcome.stop.message


@pytest.mark.parametrize(
    ("preload", "cause"),
    [
        ("import mathchat.version as v; v.__version__ = '0.0.1'", r"MathChat: 0\.0\.1"),
        ("from mathchat.sandbox.jail import landlock; landlock.version = lambda: 0", "Landlock"),
    ],
)
def test_an_unfit_worker_is_refused_by_name(tmp_path, cluster, preload, cause):
    with cluster.worker("odd", "--preload", preload), ChatServer(doubler) as server:
        config = write_config(tmp_path, server, engine=cluster.engine, methods=["mathchat"])
        with pytest.raises(InputError, match=f"worker 'odd'.*{cause}"):
            sweep(config)
    assert not server.requests


def test_an_unreachable_scheduler_gets_a_clear_error(tmp_path):
    with socket.socket() as unused, ChatServer(doubler) as server:
        unused.bind(("127.0.0.1", 0))
        engine = {"kind": "dask", "address": f"tcp://127.0.0.1:{unused.getsockname()[1]}"}
        done = mathchat(
            "run", write_config(tmp_path, server, engine=engine), cwd=tmp_path, status=2
        )
    assert "Can't reach the Dask scheduler" in done.stderr


def test_a_cluster_with_tls_and_a_worker_that_joins_late(tmp_path):
    made = distributed.Security.temporary()
    (tmp_path / "cert.pem").write_text(made.tls_client_cert)
    (tmp_path / "key.pem").write_text(made.tls_client_key)
    flags = ("--tls-ca-file", "cert.pem", "--tls-cert", "cert.pem", "--tls-key", "key.pem")
    with ExitStack() as stack, ChatServer(doubler) as server:
        secure = Cluster(stack, tmp_path, *flags)
        stack.enter_context(secure.start_worker("late", *flags))
        tls = {"ca_file": "cert.pem", "cert": "cert.pem", "key": "key.pem"}
        assert sweep(write_config(tmp_path, server, engine=secure.engine | {"tls": tls})).complete
    assert secure.address.startswith("tls://")


def test_workers_start_a_cluster_on_loopback_that_ends_with_the_run(tmp_path, local):
    with ChatServer(doubler) as server:
        engine = {"kind": "dask", "workers": 2}
        config = write_config(tmp_path, server, 16, methods=METHODS, engine=engine)
        with start("run", config, "--out", tmp_path / "out") as driver:
            wait_until(lambda: server.requests)
            family = [psutil.Process(driver.pid), *psutil.Process(driver.pid).children()]
            sockets = [link for member in family for link in member.net_connections()]
            _, errors = driver.communicate()
    assert driver.returncode == 0 and "Traceback" not in errors, errors
    assert {link.laddr.ip for link in sockets if link.status == "LISTEN"} == {"127.0.0.1"}
    assert exported(tmp_path / "out") == local[0]
    wait_until(
        lambda: not any(process.is_running() and process.status() != "zombie" for process in family)
    )


def test_workers_share_samples_and_thoughts(tmp_path, cluster):
    grid = [{"kind": "vote", "grid": {"thinking_budget": [40, 100, None], "n": [1, 4]}}]
    with Thinker() as here, Thinker() as server, cluster.worker("second"):
        alone = sweep(write_config(tmp_path, here, methods=grid), out="here").run
        spread = sweep(write_config(tmp_path, server, methods=grid, engine=cluster.engine)).run
    probes = [run.charged("lost").completion_tokens for run in (alone, spread)]
    assert spread.complete and server.written - probes[1] == here.written - probes[0]
    assert [row["votes"] for row in exported(tmp_path / "out")] == [
        row["votes"] for row in exported(tmp_path / "here")
    ]
