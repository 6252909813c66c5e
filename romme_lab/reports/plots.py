"""A sheet as a grid of dots with intervals: a row for each setting, a column for each metric."""

import io
import textwrap
import warnings
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter

from romme_lab.reports.metrics import METRICS, ONE_SCALE, POINTS, ROUNDS, scale_of
from romme_lab.reports.sheets import Result, Sheet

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


WIDE, NARROW = Width(9.6, 0.95, 40, 70, 100), Width(4.0, 1.0, 18, 30, 36)


def plot(sheet: Sheet, is_narrow: bool = False) -> str:
    """As SVG. For a phone, all panels stand below each other."""
    series, width = _distinct(sheet.results, "series"), NARROW if is_narrow else WIDE
    across = [[name] for name in sheet.names] if is_narrow else [sheet.names]
    rows = [(*setting, names) for setting in sheet.settings.items() for names in across]
    labels = [[_folded(one, width.label) for one in _distinct(own, "label")] for _, own, _ in rows]
    heights = [
        len(own) * max(0.12 + 0.07 * len(series), 0.15 * max(one.count("\n") + 1 for one in own))
        for own in labels
    ]
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # the browser picks the font
        size = width.inches, sum(heights) + len(rows) * width.around + 0.2 * len(series) + 0.3
        figure = Figure(size, layout="constrained")
        grid = figure.subplots(
            len(rows),
            len(across[0]),
            squeeze=False,
            sharey="row",
            height_ratios=[height + 0.2 for height in heights],
        )
        scales: dict[object, list[Axes]] = {}
        for row, (setting, results, names), own in zip(grid, rows, labels, strict=True):
            row[0].set_yticks(range(len(own)), own)
            row[0].set_ylim(len(own) - 0.5, -0.5)
            if names == across[0]:
                title = _folded(setting, width.title)
                row[0].set_title(title, loc="left", fontsize=9.5, fontweight="bold")
            for axes, name in zip(row, names, strict=True):
                _panel(axes, sheet, name, results, series)
                axes.set_xlabel(textwrap.fill(sheet.heading(name), width.heading // len(names)))
                scales.setdefault(_scale(sheet, name, results[0]), []).append(axes)
        for panels in scales.values():
            limits = [end for axes in panels for end in axes.get_xlim()]
            for axes in panels:
                axes.set_xlim(min(limits), max(limits))
        handles = [Line2D([], [], **_look(index)) for index in range(len(series))]
        legend = [_folded(f"{sheet.series} {name}", 50) for name in series]
        if sheet.series:
            columns = 1 if is_narrow else 2
            figure.legend(handles, legend, loc="outside upper center", ncols=columns, frameon=False)
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def _scale(sheet: Sheet, name: str, result: Result) -> object:
    """Panels with the same answer share an axis. Points of different presets do not compare."""
    rules = result["rules"], result["options"].get("scoring")
    return sheet.topic if sheet.topic in ONE_SCALE else name, METRICS[name].unit == POINTS and rules


def _panel(axes: Axes, sheet: Sheet, name: str, results: list[Result], series: list[str]) -> None:
    labels, scale = _distinct(results, "label"), scale_of(name)
    entries = [(one, one[sheet.part][name]) for one in results if name in one[sheet.part]]
    # An interval without an end runs off the panel.
    ends = [end * scale for _, entry in entries for end in entry["ci"] if end is not None]
    endless = 3 * max(ends, default=1)
    if METRICS[name].unit == ROUNDS:
        axes.set_xscale("log")
        axes.set_xlim(min(ends, default=1) / 3, endless)
        axes.xaxis.set(
            major_formatter=StrMethodFormatter("{x:,g}"), minor_formatter=NullFormatter()
        )
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4))
    if sheet.is_difference or METRICS[name].is_tested:
        axes.axvline(0, color="#444444", linewidth=0.8)
    for band in range(0, len(labels), 2):
        axes.axhspan(band - 0.5, band + 0.5, color="#f2f2f2", linewidth=0, zorder=0)
    for result, entry in entries:
        index = series.index(result["series"])
        height = labels.index(result["label"]) + 0.8 * ((index + 0.5) / len(series) - 0.5)
        look = _look(index)
        for key, width in (("joint_ci", 0.7), ("ci", 2.2)):
            span = [endless if end is None else end * scale for end in entry.get(key, ())]
            axes.plot(span, [height] * len(span), color=look["color"], linewidth=width)
        if entry["ci"][1] is not None:
            face = look["color"] if entry.get("sign", 1) else "white"
            axes.plot(entry["value"] * scale, height, markerfacecolor=face, **look)


def _look(index: int) -> dict:
    colour, marker = COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
    return {"color": colour, "marker": marker, "markersize": 4.5}


def _distinct(results: list[Result], key: str) -> list[str]:
    return list(dict.fromkeys(result[key] for result in results))


def _folded(text: str, width: int) -> str:
    """Whole, and without the control characters that XML forbids."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.fill(text, width, max_lines=MOST_LINES, placeholder=" …")
