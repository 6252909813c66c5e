"""A sheet as a plot: a dot for each claim, on the line of its interval."""

import io
import textwrap
import warnings
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter

from romme_lab.reports.claims import Claim, grouped
from romme_lab.reports.metrics import METRICS, ROUNDS, of_topic
from romme_lab.reports.results import Row
from romme_lab.reports.sheets import Sheet

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = "osD^vP"
MOST_LINES = 12
STYLE = {
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "romme",  # the same result gives the same file
    "text.parse_math": False,  # users' names stay text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": "#888888",
    "ytick.major.size": 0,
}


class Width(NamedTuple):
    inches: float
    around: float  # the height of a row's title and axis
    label: int  # these in characters
    title: int
    heading: int


WIDE, NARROW = Width(9.6, 0.75, 28, 80, 100), Width(4.0, 0.8, 18, 30, 36)


def plot(sheet: Sheet, is_narrow: bool = False, players: Sequence[str] = ()) -> str:
    """As SVG. For a phone, all panels stand below each other.

    `players` are those of the whole report, so that each keeps its colour.
    """
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # the browser picks the font
        text = io.StringIO()
        width = NARROW if is_narrow else WIDE
        figure = _ladder(sheet, width) if sheet.topic == "ladder" else drawn(sheet, width, players)
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def players_in(rows: Iterable[Row]) -> list[str]:
    """Those who make a series, in their order."""
    return list(dict.fromkeys(row.opponents or row.series for row in rows))


def drawn(sheet: Sheet, width: Width = WIDE, players: Sequence[str] = ()) -> Figure:
    """A panel for each setting and metric. Settings stand side by side if there is one metric."""
    settings = grouped(sheet.claims, lambda claim: claim.row.setting)
    labels = {
        setting: list(dict.fromkeys(claim.row.label for claim in own))
        for setting, own in settings.items()
    }
    players = players or players_in(sheet.source.rows)
    series = {row.series: _look(players.index(players_in([row])[0])) for row in sheet.source.rows}
    panels = list(product(settings, sheet.metrics))
    across = len(sheet.metrics) if len(sheet.metrics) > 1 else min(len(settings), 2)
    across = 1 if width == NARROW else across
    title_width = width.title // across if len(sheet.metrics) == 1 else width.title

    def height(setting: str) -> float:
        lines = max(_folded(label, width.label).count("\n") + 1 for label in labels[setting])
        return len(labels[setting]) * max(0.12 + 0.07 * len(series), 0.15 * lines) + 0.2

    heights = [
        max(height(setting) for setting, _ in panels[start : start + across])
        for start in range(0, len(panels), across)
    ]
    legend_height = 0.2 * len(series) if width == NARROW else 0.3
    size = width.inches, sum(heights) + len(heights) * width.around + legend_height
    figure = Figure(size, layout="constrained")
    grid = figure.add_gridspec(len(heights), across, height_ratios=heights)
    scales: dict[object, list[Axes]] = {}
    for index, (setting, metric) in enumerate(panels):
        axes, own = figure.add_subplot(grid[index]), labels[setting]
        is_first = metric == sheet.metrics[0]
        rows = grouped((claim.row for claim in settings[setting]), lambda row: row.label)
        # A line of the plot has a star only if all its dots have.
        ticks = [_folded(min(map(sheet.label, rows[label]), key=len), width.label) for label in own]
        axes.set_yticks(range(len(own)), ticks if is_first or across == 1 else [])
        axes.set_ylim(len(own) - 0.5, -0.5)
        if is_first:
            axes.set_title(_folded(setting, title_width), loc="left", size=9.5, weight="bold")
        axes.set_xlabel(textwrap.fill(sheet.heading(metric), width.heading // across))
        if claims := [claim for claim in settings[setting] if claim.metric == metric]:
            _panel(axes, claims, own, series)
            scales.setdefault(sheet.axis(claims[0]), []).append(axes)
    for alike in scales.values():
        limits = [end for axes in alike for end in axes.get_xlim()]
        for axes in alike:
            axes.set_xlim(min(limits), max(limits))
    if any(series):
        figure.legend(
            [Line2D([], [], **look) for look in series.values()],
            [_folded(f"{sheet.source.series} {name}", 50) for name in series],
            loc="outside upper center",
            ncols=1 if width == NARROW else 3,
            frameon=False,
        )
    return figure


def _panel(axes: Axes, claims: list[Claim], labels: list[str], series: dict[str, dict]) -> None:
    # An interval without an end runs off the panel.
    ends = [float(end) for claim in claims for end in claim.estimate[1:] if np.isfinite(end)]
    endless = 3 * max(ends, default=1)
    if METRICS[claims[0].metric].unit == ROUNDS:
        axes.set_xscale("log")
        axes.set_xlim(min(ends, default=1) / 3, endless)
        axes.xaxis.set(
            major_formatter=StrMethodFormatter("{x:,g}"), minor_formatter=NullFormatter()
        )
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4))
    if claims[0].figure.sign is not None:
        axes.axvline(0, color="#444444", linewidth=0.8)
    for band in range(0, len(labels), 2):
        axes.axhspan(band - 0.5, band + 0.5, color="#f2f2f2", linewidth=0, zorder=0)
    for claim in claims:
        index, (mean, low, high) = list(series).index(claim.row.series), claim.estimate
        height = labels.index(claim.row.label) + 0.8 * ((index + 0.5) / len(series) - 0.5)
        look = series[claim.row.series]
        span = np.nan_to_num([low, high], posinf=endless)
        axes.plot(span, [height, height], color=look["color"], linewidth=1.8)
        if np.isfinite(high):
            face = "white" if claim.figure.sign == 0 else look["color"]
            axes.plot(mean, height, markerfacecolor=face, **look)


def _ladder(sheet: Sheet, width: Width) -> Figure:
    """A line for each ruleset, through the edges of all rungs over the host, whose own is 0."""
    names, metrics = sheet.source.answer.ladder, of_topic("ladder")
    lines = grouped(sheet.claims, lambda claim: (claim.row.setting, claim.row.label))
    figure = Figure((width.inches, 3 + 0.2 * len(lines)), layout="constrained")
    axes, host = figure.add_subplot(), sheet.claims[0].row.series
    axes.axhline(0, color="#444444", linewidth=0.8)
    for index, ((setting, label), own) in enumerate(lines.items()):
        points = {metrics.index(claim.metric): np.array(claim.estimate) for claim in own}
        points |= {names.index(host): np.zeros(3)} if host in names else {}
        mean, low, high = np.array([points[rung] for rung in sorted(points)]).T
        shift = 0.3 * ((index + 0.5) / len(lines) - 0.5)
        # Grey, since colours stand for players.
        look: dict = {
            "marker": MARKERS[index % len(MARKERS)],
            "color": str(0.65 * index / len(lines)),
        }
        name = _folded(f"{label}, {setting}", width.heading)
        axes.errorbar(
            np.add(sorted(points), shift), mean, (mean - low, high - mean), label=name, **look
        )
    axes.set_xticks(range(len(names)), [_folded(name, 10) for name in names])
    axes.set_ylabel(_folded(f"edge at a table of {host}", 40))
    figure.legend(loc="outside upper center", ncols=1 if width == NARROW else 3, frameon=False)
    return figure


def _look(index: int) -> dict:
    """Once the colours are used up, each returns with another marker."""
    laps, colour = index // len(COLOURS), COLOURS[index % len(COLOURS)]
    marker = MARKERS[(index + laps) % len(MARKERS)]
    return {"color": colour, "marker": marker, "markersize": 4.5}


def _folded(text: str, width: int) -> str:
    """Whole, and without the control characters that XML forbids."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.fill(text, width, max_lines=MOST_LINES, placeholder=" …")
