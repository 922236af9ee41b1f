"""Joins the tabs."""

from importlib.resources import files

import gradio as gr

from mathchat.apps.web.equations_tab import build_equations_tab
from mathchat.apps.web.menu import Menu
from mathchat.apps.web.solve_tab import SolveTab
from mathchat.apps.web.visits import MAX_VISITS, Visits
from mathchat.display import stylesheet
from mathchat.sandbox import Sandbox
from mathchat_eval.ui.runs import Runs

_REFRESH_SECONDS = 5


def build_page(menu: Menu, visits: Visits, sandbox: Sandbox, runs: Runs) -> gr.Blocks:
    """The whole page."""

    async def leave(request: gr.Request) -> None:
        visits.leave(request.session_hash)

    page = gr.Blocks(title="MathChat", analytics_enabled=False)
    with page:
        gr.HTML("<h1>MathChat</h1>", apply_default_css=False, elem_id="title")
        with gr.Tab("Solve") as solving:
            SolveTab(menu, visits)
        with gr.Tab("Equations") as equations:
            build_equations_tab(sandbox)
        with gr.Tab("Runs") as listing:
            table = gr.HTML(apply_default_css=False, elem_id="runs")
        timer = gr.Timer(_REFRESH_SECONDS, active=False)
        gr.on([listing.select, timer.tick], runs.table, outputs=table, show_progress="hidden")
        for tab in (solving, equations, listing):
            tab.select(lambda on=tab is listing: gr.Timer(active=on), outputs=timer, queue=False)
        page.unload(leave)
    # The queue has this many places, and each page that waits for a model or a person holds one.
    page.max_threads = 2 * MAX_VISITS
    page.queue(default_concurrency_limit=None)
    return page


def page_theme() -> gr.themes.Base:
    """With the system's fonts, because Gradio's own themes load theirs from Google."""
    return gr.themes.Default(
        primary_hue="blue",
        neutral_hue="slate",
        font=["system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    )


def page_head() -> str:
    """The styles. Gradio would rewrite them if they were given as `css`."""
    own = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    return f"<style>{stylesheet()}{own}</style>"
