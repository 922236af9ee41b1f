"""Serves the page and the reports."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import gradio as gr
import uvicorn
from fastapi import FastAPI
from starlette.responses import FileResponse, PlainTextResponse, Response

from mathchat.apps.web.menu import Menu
from mathchat.apps.web.visits import Visits
from mathchat.errors import MathChatError
from mathchat.runtime import Runtime
from mathchat_eval.ui.address import url_of
from mathchat_eval.ui.guard import Guard
from mathchat_eval.ui.page import build_page, page_head, page_theme
from mathchat_eval.ui.runs import INDEX, Runs


def serve(
    listener: socket.socket, password: str, menu: Menu, runtime: Runtime, results: Path
) -> None:
    """Serve until interrupted, and then free the models and the sandbox."""
    visits, runs = Visits(runtime), Runs(results)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with runtime:
            print(f"MathChat is at {url_of(listener)} (Ctrl-C stops it)", flush=True)
            yield
            visits.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)

    @app.get("/reports/{name}/{file:path}")
    def report(name: str, file: str) -> Response:
        try:
            path = runs.report_file(name, file or INDEX)
        except MathChatError as error:
            return PlainTextResponse(str(error), 409)
        except OSError:
            path = None
        if path is None:
            return PlainTextResponse("There is no such report.", 404)
        return FileResponse(path, headers={"Cache-Control": "no-cache"})

    # Each is set, so that no GRADIO_* variable can turn it on.
    gr.mount_gradio_app(
        app,
        build_page(menu, visits, runtime.sandbox, runs),
        "/",
        theme=page_theme(),
        head=page_head(),
        footer_links=[],
        show_error=False,
        run_history=False,
        ssr_mode=False,
        mcp_server=False,
        enable_monitoring=False,
        pwa=False,
    )
    config = uvicorn.Config(Guard(app, password), log_level="warning", timeout_graceful_shutdown=2)
    asyncio.run(uvicorn.Server(config).serve([listener]))
