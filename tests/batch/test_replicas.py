"""Several servers of one model."""

import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from mathchat.errors import InputError
from mathchat.models import replicas
from support.commands import doubler, number_in, wait_until, write_config
from support.real_servers import llama_server
from support.servers import ChatServer, Raw, _Handler
from support.sweeps import sweep


@contextmanager
def serving(*responders):
    with ExitStack() as stack:
        yield [stack.enter_context(ChatServer(respond)) for respond in responders]


def write(folder, servers, problems, model=None, **settings):
    entry = servers[0].model(base_url=[server.url for server in servers], **model or {})
    return write_config(folder, servers[0], problems, models=[entry], **settings)


def test_the_limit_of_calls_at_once_is_for_each_replica(tmp_path):
    # It opens only when every replica has both of its calls at the same time.
    all_busy = threading.Barrier(6, timeout=30)

    def respond(request):
        all_busy.wait()
        return doubler(request)

    with serving(respond, respond, respond) as servers:
        assert sweep(write(tmp_path, servers, 12, concurrency=2)).complete
    assert [len(server.requests) for server in servers] == [4, 4, 4]


def test_a_slow_replica_gets_fewer_calls(tmp_path):
    def slow(request):
        wait_until(lambda: len(servers[1].requests) == 9)
        return doubler(request)

    with serving(slow, doubler) as servers:
        assert sweep(write(tmp_path, servers, 10, concurrency=1)).complete
    assert [len(server.requests) for server in servers] == [1, 9]


def test_a_conversation_stays_on_one_replica(tmp_path):
    with serving(doubler, doubler) as servers:
        assert sweep(write(tmp_path, servers, 6, methods=["mathchat"])).complete
    homes = defaultdict(set)
    for server in servers:
        assert len(server.requests) == 9
        for request in server.requests:
            homes[number_in(request)].add(server.url)
    assert [len(urls) for urls in homes.values()] == [1] * 6


def test_a_replica_that_fails_is_left_out_and_tried_again_later(tmp_path, monkeypatch):
    monkeypatch.setattr(replicas, "FIRST_REST", 0.02)

    def down_at_first(request):
        return Raw(200, None) if len(servers[0].requests) <= 3 else doubler(request)

    def steady(request):
        time.sleep(0 if servers[0].answered else 0.02)
        return doubler(request)

    with serving(down_at_first, steady) as servers:
        outcome = sweep(write(tmp_path, servers, 60, {"retries": 0}, concurrency=1))
    assert outcome.complete and not outcome.tally.errors and servers[0].answered
    assert any(servers[0].url in note for note in outcome.run.manifest.notes)


def test_a_replica_that_never_came_up_is_left_out(tmp_path):
    with serving(doubler) as (gone,):
        pass
    with serving(doubler) as (server,):
        assert sweep(write(tmp_path, [gone, server], 4)).complete


@pytest.mark.parametrize(
    "listed", [{"id": "other"}, {"id": "scripted", "root": "/weights/tuned"}], ids=str
)
def test_replicas_of_different_models_are_refused_before_any_call(tmp_path, listed):
    class Other(_Handler):
        def do_GET(self):
            self.send(Raw(200, {"data": [listed]}))

    with serving(doubler, doubler) as servers:
        servers[1].RequestHandlerClass = Other
        with pytest.raises(InputError, match="serve different models"):
            sweep(write(tmp_path, servers, 2))
    assert not any(server.requests for server in servers)


def test_two_real_servers_finish_a_run_while_one_is_killed(tmp_path):
    with llama_server(slots=1) as first, ExitStack() as lifetime:
        second = lifetime.enter_context(llama_server(slots=1))

        def kill_in_mid_call():
            wait_until(lambda: second.times_logged("processing task") >= 2)
            lifetime.close()

        with ThreadPoolExecutor() as pool:
            killed = pool.submit(kill_in_mid_call)
            outcome = sweep(write(tmp_path, [first, second], 10, {"max_tokens": 4}, concurrency=1))
            killed.result()
    assert outcome.complete and not outcome.tally.errors
    assert any(second.url in note for note in outcome.run.manifest.notes)
