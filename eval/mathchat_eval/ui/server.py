"""Joins the tabs, and serves the page and the reports."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files
from pathlib import Path
from uuid import uuid4

import gradio as gr
import uvicorn
from fastapi import FastAPI
from starlette.responses import FileResponse, PlainTextResponse, Response, StreamingResponse

from mathchat.display import script, stylesheet
from mathchat.errors import MathChatError
from mathchat_eval.ui.guard import Guard, url_of
from mathchat_eval.ui.menu import Menu
from mathchat_eval.ui.runs import INDEX, Runs
from mathchat_eval.ui.tabs import SolveTab, build_equations_tab
from mathchat_eval.ui.visits import MAX_VISITS, Visits

_REFRESH_SECONDS = 5
# With the system's fonts, because Gradio's own themes load theirs from Google.
_THEME = gr.themes.Default(
    primary_hue="blue",
    neutral_hue="slate",
    font=["system-ui", "sans-serif"],
    font_mono=["ui-monospace", "monospace"],
)


def _page(menu: Menu, visits: Visits, runs: Runs) -> gr.Blocks:
    page = gr.Blocks(title="MathChat", analytics_enabled=False)
    with page:
        gr.HTML("<h1>MathChat</h1>", apply_default_css=False, elem_id="title")
        with gr.Tabs() as tabs:
            with gr.Tab("Solve", id="Solve") as solving:
                SolveTab(page, menu, visits)
            with gr.Tab("Equations", id="Equations") as equations:
                build_equations_tab(page, visits.runtime.sandbox)
            with gr.Tab("Runs", id="Runs") as listing:
                table = gr.HTML(apply_default_css=False, elem_id="runs")
        timer = gr.Timer(_REFRESH_SECONDS, active=False)
        # Not queued: one result that the queue's stream loses would hold back every later tick.
        refreshes = [listing.select, timer.tick]
        gr.on(refreshes, runs.table, outputs=table, show_progress="hidden", queue=False)
        for tab in (solving, equations, listing):
            tab.select(lambda on=tab is listing: gr.Timer(active=on), outputs=timer, queue=False)
        chosen = "() => ({__type__: 'update', selected: mathchat.kept('tab') ?? 'Solve'})"
        page.load(None, outputs=tabs, js=chosen)
    # The queue has this many places, and each page that waits for a model or a person holds one.
    page.max_threads = 2 * MAX_VISITS
    page.queue(default_concurrency_limit=None)
    return page


def _head() -> str:
    """The styles and scripts. Gradio would rewrite styles if they were given as `css`."""
    css = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    js = files(__package__).joinpath("page.js").read_text(encoding="utf-8")
    return f"<style>{stylesheet()}{css}</style><script>{script()}{js}</script>"


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, visits: Visits) -> None:
        super().__init__(config)
        self._visits = visits

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Work is stopped first, so that the pages are told and their streams end."""
        self._visits.close()
        # Uvicorn cancels the requests that are left, and would print a traceback for each.
        logging.getLogger("uvicorn.error").disabled = True
        await super().shutdown(sockets)


def serve(
    listener: socket.socket, password: str, menu: Menu, visits: Visits, results: Path
) -> None:
    """Serve until interrupted, and then free the models and the sandbox."""
    runtime, runs, start = visits.runtime, Runs(results), uuid4().hex

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with runtime:
            print(f"MathChat is at {url_of(listener)} (Ctrl-C stops it)", flush=True)
            yield

    app = FastAPI(lifespan=lifespan, openapi_url=None)

    @app.get("/presence/{tab}")
    async def attend(tab: str) -> Response:
        async def beats() -> AsyncIterator[str]:
            with visits.attending(tab):
                while not server.should_exit:
                    yield f"data: {start}\n\n"
                    await asyncio.sleep(1)

        return StreamingResponse(beats(), media_type="text/event-stream")

    @app.post("/presence/{tab}")
    async def close(tab: str) -> None:
        visits.closing(tab)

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
        _page(menu, visits, runs),
        "/",
        theme=_THEME,
        head=_head(),
        footer_links=[],
        show_error=False,
        run_history=False,
        ssr_mode=False,
        mcp_server=False,
        enable_monitoring=False,
        pwa=False,
    )
    config = uvicorn.Config(Guard(app, password), log_level="warning", timeout_graceful_shutdown=2)
    server = _Server(config, visits)
    asyncio.run(server.serve([listener]))
