"""One sandbox for many tests, as starting one costs more than most of them."""

import atexit
from functools import cache

from mathchat.sandbox import Sandbox


class _LastingSandbox(Sandbox):
    async def close(self):
        pass


@cache
def warm_sandbox():
    sandbox = _LastingSandbox()
    atexit.register(lambda: (server := sandbox._pool.close()) and server.stop())
    return sandbox
