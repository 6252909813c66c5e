"""A sheet as a grid of dots with intervals: a row for each setting, a column for each metric."""

import io
import textwrap
import warnings

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter

from romme_lab.studies.metrics import METRICS, ROUNDS, scale_of
from romme_lab.studies.sheets import Result, Sheet

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = "osD^vP"
WIDTH = 9.6  # inches
LABEL_WIDTH = 46  # characters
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


def plot(sheet: Sheet) -> str:
    """As SVG. Settings share no axis, since their points may not be comparable."""
    settings, series = sheet.settings, _distinct(sheet.results, "series")
    line = 0.12 + 0.07 * len(series)
    heights = [0.95 + line * len(_distinct(results, "label")) for results in settings.values()]
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # the browser picks the font
        figure = Figure((WIDTH, sum(heights) + 0.5), layout="constrained")
        grid = figure.subplots(
            len(settings),
            len(sheet.names),
            squeeze=False,
            sharey="row",
            height_ratios=[height - 0.75 for height in heights],
        )
        for row, (setting, results) in zip(grid, settings.items(), strict=True):
            labels = _distinct(results, "label")
            row[0].set_yticks(range(len(labels)), [_short(label) for label in labels])
            row[0].set_ylim(len(labels) - 0.5, -0.5)
            row[0].set_title(_short(setting, 70), loc="left", fontsize=9.5, fontweight="bold")
            for axes, name in zip(row, sheet.names, strict=True):
                _panel(axes, sheet, name, results, series)
                axes.set_xlabel(textwrap.fill(sheet.heading(name), 100 // len(sheet.names)))
        handles = [Line2D([], [], **_look(index)) for index in range(len(series))]
        names = [_short(f"{sheet.series} {name}", 50) for name in series]
        if sheet.series:
            figure.legend(handles, names, loc="outside upper center", ncols=2, frameon=False)
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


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
        if entry["value"] is not None:
            face = look["color"] if entry.get("sign", 1) else "white"
            axes.plot(entry["value"] * scale, height, markerfacecolor=face, **look)


def _look(index: int) -> dict:
    colour, marker = COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
    return {"color": colour, "marker": marker, "markersize": 4.5}


def _distinct(results: list[Result], key: str) -> list[str]:
    return list(dict.fromkeys(result[key] for result in results))


def _short(text: str, width: int = LABEL_WIDTH) -> str:
    """Without the control characters that XML forbids."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"
