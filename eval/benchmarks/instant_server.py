"""A chat endpoint that boxes 1 after a fixed wait, and costs almost no CPU.

python eval/benchmarks/instant_server.py --port 0 --latency SECONDS

It prints its base URL. `GET /span` gives the seconds from the first request to the last reply
since it was last asked.
"""

import argparse
import asyncio
import socket
import time

from aiohttp import web

_REPLY = {
    "choices": [{"finish_reason": "stop", "message": {"content": r"\boxed{1}"}}],
    "usage": {"prompt_tokens": 30, "completion_tokens": 5},
}


def _application(latency: float) -> web.Application:
    moments: dict[str, float] = {}

    async def complete(request: web.Request) -> web.Response:
        moments.setdefault("first", time.perf_counter())
        await request.read()
        await asyncio.sleep(latency)
        moments["last"] = time.perf_counter()
        return web.json_response(_REPLY)

    async def span(_: web.Request) -> web.Response:
        return web.json_response(moments.pop("last") - moments.pop("first"))

    application = web.Application()
    application.add_routes([web.post("/v1/chat/completions", complete), web.get("/v1/span", span)])
    return application


def main() -> None:
    """Serve on loopback until terminated."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--latency", type=float, default=0)
    options = parser.parse_args()
    listener = socket.create_server(("127.0.0.1", options.port), backlog=4096)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    web.run_app(_application(options.latency), sock=listener, backlog=4096, print=None)


if __name__ == "__main__":
    main()
