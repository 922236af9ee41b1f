"""Text from models, data and configs stays text in every format."""

import csv
import io
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from mathchat.models import Message
from mathchat_eval.records import Override
from mathchat_eval.report import print_summary, write_report
from mathchat_eval.report.document import Curve, Estimate, IntervalChart, LineChart
from mathchat_eval.report.render import charts
from report.made import make_run, problems, read

MARKUP = "</script><img src=x onerror='window.ran=1'> [a](b.html) $x^ & 5% \\input{z} | # α é\x1b"
LABELS = ["=1+1 _a_", f"@{MARKUP}"]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    def edit(record):
        messages = tuple(Message(role, MARKUP) for role in ("user", "assistant", "user"))
        return replace(
            record,
            attempt=replace(record.attempt, messages=messages),
            grade=replace(record.grade, answer=MARKUP, reason=MARKUP),
            override=Override("wrong", MARKUP),
        )

    items = problems(4, text=MARKUP, gold=MARKUP, solution=MARKUP)
    items[0] = replace(items[0], id=MARKUP, subject=f"-{MARKUP}")
    folder, marks = tmp_path_factory.mktemp("run"), dict.fromkeys(LABELS, "1010")
    make_run(folder, marks, items=items, edit=edit, name=MARKUP, notes=(MARKUP,))
    return write_report([folder])


@pytest.fixture
def folder(written):
    return written.index.parents[1]


def test_the_page_shows_markup_as_text(written, page):
    page.goto(written.index.as_uri() + "#problem=0")
    page.wait_for_selector("#columns article:last-child .outcome")
    assert "<img src=x" in page.inner_text("#columns .mc-by-assistant")
    assert "<img src=" in page.inner_text("#ranking")
    assert page.locator("img, a[href='b.html']").count() == 0
    assert page.evaluate("window.ran") is None


def test_markdown_has_no_markup_of_theirs(folder):
    html = MarkdownIt("commonmark").enable("table").render(read(folder, "report.md"))
    assert "&lt;img src=x" in html and "=1+1 _a_" in html
    assert "<img src=x" not in html and 'href="b.html"' not in html


def test_no_cell_of_the_csv_is_a_formula(folder):
    rows = list(csv.reader(io.StringIO(read(folder, "results.csv"))))
    assert rows[1][0] == "'=1+1 _a_"
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)


def test_the_figures_are_well_formed(folder):
    figures = list((folder / "report/figures").glob("*.svg"))
    assert len(figures) == 2
    for figure in figures:
        assert "@</scr" in "".join(ElementTree.parse(figure).getroot().itertext())


def test_the_terminal_gets_no_control_codes(written):
    out = io.StringIO()
    print_summary(written, Console(file=out, width=80))
    assert "\x1b" not in out.getvalue() and "=1+1 _a_" in out.getvalue()


def test_latex_commands_are_escaped(folder):
    assert r"\textbackslash{}input\{z\}" in read(folder, "table.tex")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_the_latex_table_compiles(folder, tmp_path, packages):
    preamble = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{read(folder, 'table.tex')}\\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert ("Overfull" in done.stdout) == ("graphicx" not in packages)


def test_charts_cut_no_label_so_that_near_names_stay_apart():
    names = [f"Qwen2.5-Math-{size}-Instruct / program_synthesis" for size in ("7B", "72B")]
    rows = [Estimate(name, n, 0.5, (0.4, 0.6)) for n, name in enumerate(names)]
    curves = [Curve(name, n, [1.0], [0.5]) for n, name in enumerate(names)]
    for chart in (IntervalChart(rows, ""), LineChart(curves, "")):
        text = "".join(re.findall(r"<text[^>]*>([^<]*)", charts.draw(chart)[0]))
        assert all(name.replace(" ", "") in text.replace(" ", "") for name in names)
