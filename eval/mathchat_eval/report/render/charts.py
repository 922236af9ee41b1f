"""The report's charts, drawn with matplotlib at the width of a paper's column."""

import io
import textwrap
import threading
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from mathchat_eval.report import words
from mathchat_eval.report.document import (
    COLOURS,
    GRID,
    INK,
    MUTED,
    PAPER,
    Curve,
    IntervalChart,
    LineChart,
)

_WIDTH = 3.3  # inches
_HEIGHT = 2.1
_LINE = 0.135
_LEGEND_CHARACTERS = 56
_LONGEST_LINE = 24
_MOST_MARKS = 12
_MARKERS = "osD^vPX"
# A narrower axis of accuracy would make noise look like a trend.
_LEAST_RANGE = 0.2
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "mathchat",
    "pdf.fonttype": 42,  # Many venues refuse the default, Type 3.
    "text.parse_math": False,
    "font.size": 7,
    "text.color": INK,
    "figure.facecolor": PAPER,
    "axes.facecolor": "none",
    "axes.edgecolor": GRID,
    "axes.labelcolor": MUTED,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "grid.color": GRID,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.6,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
}
# Matplotlib's settings are global, and several runs may end at once.
_DRAWING = threading.Lock()


def draw(chart: IntervalChart | LineChart) -> tuple[str, bytes]:
    """As SVG and as PDF. The same chart always gives the same bytes."""
    with _DRAWING, matplotlib.rc_context(), warnings.catch_warnings():
        # In the page, the reader's fonts draw the text.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        figure = Figure(layout="constrained")
        axes = figure.add_subplot()
        height = (
            _intervals(axes, chart) if isinstance(chart, IntervalChart) else _lines(axes, chart)
        )
        figure.set_size_inches(_WIDTH, height)
        # Laid out once for both, and not again by each.
        figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
        figure.set_layout_engine(None)
        svg, pdf = io.StringIO(), io.BytesIO()
        no_metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        figure.savefig(svg, format="svg", metadata=no_metadata)
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return svg.getvalue(), pdf.getvalue()


def _intervals(axes: Axes, chart: IntervalChart) -> float:
    """Draw a row for each estimate, and return the height that they need."""
    rows, places = chart.rows, range(len(chart.rows))
    labels = [_wrapped(row.label, _LONGEST_LINE) for row in rows]
    colours = [COLOURS[row.colour % len(COLOURS)] for row in rows]
    values, (lows, highs) = [row.value for row in rows], np.transpose([r.interval for r in rows])
    axes.hlines(places, lows, highs, colours)
    axes.scatter(values, places, 13, colours, linewidths=0, zorder=2)
    for place, value in enumerate(values):
        axes.text(
            1.03, place, words.percent(value), va="center", transform=axes.get_yaxis_transform()
        )
    axes.set_yticks(places, labels, color=INK)
    axes.set(xlim=_fitted(min(lows), max(highs)), ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlabel(chart.axis, loc="right")
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(_percent))
    axes.grid(axis="x")
    lines = max(label.count("\n") + 1 for label in labels)
    return 0.5 + len(rows) * max(lines * _LINE, 0.2 if len(rows) < _MOST_MARKS else 0)


def _lines(axes: Axes, chart: LineChart) -> float:
    """Draw the curves over their legend, and return the height that they need."""
    drawn = [(_curve(axes, curve), curve.label) for curve in chart.curves]
    handles = [line for line, label in drawn if label]
    labels = [_wrapped(label, _LEGEND_CHARACTERS - 6) for _, label in drawn if label]
    axis = _x_axis(axes, chart)
    axes.set(xlabel=axis, ylabel=chart.score, ylim=_fitted(*axes.dataLim.intervaly))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(FuncFormatter(_percent))
    axes.grid()
    columns = max(1, min(len(labels), _LEGEND_CHARACTERS // (max(map(len, labels)) + 6)))
    spacing = {"handletextpad": 0.4, "columnspacing": 1, "labelspacing": 0.3, "borderpad": 0}
    axes.figure.legend(handles, labels, loc="outside lower center", ncols=columns, **spacing)
    return _HEIGHT + _LINE * ("".join(labels).count("\n") - (-len(labels) // columns))


def _curve(axes: Axes, curve: Curve) -> Line2D:
    x, y, colour = curve.x, curve.y, COLOURS[curve.colour % len(COLOURS)]
    lows, highs = np.reshape(curve.intervals, (-1, 2)).T
    if curve.style == "steps":
        return axes.step(x, y, where="post", color=MUTED, linewidth=0.6, alpha=0.6)[0]
    if curve.style in ("running", "stopped"):
        axes.plot(x[-1], y[-1], "X" if curve.style == "stopped" else "o", color=colour, ms=5)
        return axes.plot(x, y, color=colour)[0]
    has_marks = curve.style == "marked" and len(x) <= _MOST_MARKS
    if len(lows) and has_marks:
        axes.vlines(x, lows, highs, color=colour, alpha=0.4, linewidth=0.8)
    elif len(lows):
        axes.fill_between(x, lows, highs, color=colour, alpha=0.1, linewidth=0)
    marker = _MARKERS[curve.colour % len(_MARKERS)] if has_marks else ""
    line = ":" if curve.style == "dotted" else "-" if len(x) > 1 else "none"
    return axes.plot(x, y, color=colour, marker=marker, linestyle=line)[0]


def _x_axis(axes: Axes, chart: LineChart) -> str:
    """Fit the x axis to the curves, and return its title."""
    values = sorted({value for curve in chart.curves for value in curve.x})
    low, high, title = values[0], values[-1], chart.axis
    if low > 0 and high >= 8 * low:
        axes.set_xscale("log")
        title += " (log scale)"
        steps = (1, 2, 5) if high < 30 * low else (1, 3) if high < 300 * low else (1,)
        axes.xaxis.set_major_locator(LogLocator(subs=steps))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.update_datalim([(0, 0)], updatey=False)
        axes.autoscale_view()
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=high >= 2))
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda value, _: chart.unit + f"{value:,.9f}".rstrip("0").rstrip("."))
    )
    return title


def _fitted(low: float, high: float) -> tuple[float, float]:
    margin = max((_LEAST_RANGE - (high - low)) / 2, 0.03)
    return max(low - margin, -0.03), min(high + margin, 1.03)


def _percent(share: float, _: object) -> str:
    return f"{round(100 * share, 6) + 0:g}%"


def _wrapped(label: str, width: int) -> str:
    """On several lines if need be. No part is cut, as any part may tell it from another label."""
    return textwrap.fill("".join(filter(str.isprintable, label)), width)
