"""The inside of a panel: bars or lines with their intervals, and their axes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from offbench.analysis.cases import grouped
from offbench.findings import Figure
from offbench.output.charts.canvas import (
    FONT,
    INK,
    LEADING,
    MUTED,
    SMALL,
    Canvas,
    text_width,
    wrapped,
)
from offbench.report.content import Bars, Lines, Panel
from offbench.words import number

AXIS_ROOM = 34.0  # below a plot, for its ticks and the axis's name


@dataclass(frozen=True)
class SeriesStyle:
    """How a series is drawn. Hatching, dots and hollow markers mean an emulated device only."""

    name: str
    colour: str
    marker: str
    dashed: bool
    emulated: bool

    def bar(self) -> dict[str, Any]:
        if self.emulated:
            return {"facecolor": "white", "edgecolor": self.colour, "hatch": "/////"}
        return {"facecolor": self.colour, "linewidth": 0}

    def line(self) -> dict[str, Any]:
        return {
            "color": self.colour,
            "linestyle": "--" if self.dashed else ":" if self.emulated else "-",
            "linewidth": 1.6,
            "marker": self.marker,
            "markersize": 4.5,
            "markerfacecolor": "white" if self.emulated else self.colour,
        }


Looks = Callable[[Figure], SeriesStyle]


def _axis_name(panel: Panel) -> str:
    return (panel.axis or panel.figures[0].row.unit) + (", log scale" if panel.log else "")


def _tick_text(value: float) -> str:
    for factor, suffix in ((1e6, "M"), (1e3, "k")):
        if factor <= abs(value) < 1000 * factor:
            return f"{value / factor:g}{suffix}"
    return f"{value:g}"


def _value_axis(axes: Axes, name: str, panel: Panel, most_ticks: int) -> float:
    """Scales the axis `x` or `y` to the panel's values. Returns where a bar starts."""
    ends = [end for f in panel.figures for end in (f.low, f.value, f.high)]
    if panel.log:
        first = math.floor(math.log10(min(end for end in ends if end > 0) / 1.5))
        last = max(math.log10(max(ends) * 1.3), first + 1)  # a scale needs two ticks
        powers = range(first, math.floor(last) + 1)
        ticks = [10.0**power for power in powers[:: -math.ceil(len(powers) / most_ticks)]]
        start, limits = 10.0**first, (10.0**first, 10.0**last)
        axes.set(**{f"{name}scale": "log"})
    else:
        start, limits = 0.0, (min(0, *ends) * 1.05, max(panel.reach, *ends) * 1.05 or 1)
        found = MaxNLocator(most_ticks - 1, steps=[1, 2, 5, 10]).tick_values(*limits)
        ticks = [tick for tick in found if limits[0] <= tick <= limits[1]]
    axes.set(**{f"{name}lim": limits})
    axis = axes.xaxis if name == "x" else axes.yaxis
    axis.set_ticks(ticks, list(map(_tick_text, ticks)))
    axis.set_ticks([], minor=True)
    axis.grid(visible=True)
    return start


def _single(text: str, width: float, size: float = FONT) -> str:
    return "".join(wrapped(text, width, size, most=1))


class BarPlot:
    """Columns from the left: labels, bars, sizes, values and notes."""

    HEADING, LABEL_ROOM, NOTE_ROOM, GAP = 15.0, 125.0, 70.0, 7.0

    def __init__(self, panel: Bars, look: Looks, width: float) -> None:
        self.panel, self.look, self.width = panel, look, width
        groups = grouped(panel.figures, panel.label)
        self.pitch = 11.5 if len(groups) < len(panel.figures) else 12.5
        self.labels: list[tuple[float, list[str]]] = []
        self.bars: list[tuple[float, Figure]] = []
        top = 2.0
        for label, group in groups.items():
            lines = wrapped(label, self.LABEL_ROOM)
            height = max(len(group) * self.pitch, len(lines) * FONT * LEADING) + 4
            middle = top + height / 2
            self.labels.append((middle - len(lines) * FONT * LEADING / 2, lines))
            first = middle - (len(group) - 1) * self.pitch / 2
            self.bars += [(first + i * self.pitch, figure) for i, figure in enumerate(group)]
            top += height
        self.depth = top + 2
        self.height = self.HEADING + self.depth + AXIS_ROOM

    def _column(self, canvas: Canvas, right: float, texts: list[str], **style: Any) -> float:
        """Writes a heading and a text for each bar. Returns the next column's right edge."""
        heading, *cells = (_single(text, self.NOTE_ROOM) for text in texts)
        if not any(cells):
            return right
        canvas.text(right, -self.HEADING / 2, heading, SMALL - 0.5, color=MUTED, ha="right")
        for (y, _), cell in zip(self.bars, cells, strict=True):
            canvas.text(right, y, cell, SMALL + 0.5, ha="right", **style)
        widths = [text_width(cell, SMALL + 0.5, bold="weight" in style) for cell in cells]
        return right - max(text_width(heading, SMALL - 0.5), *widths) - self.GAP

    def draw(self, canvas: Canvas) -> None:
        canvas = canvas.at(0, self.HEADING)
        panel, shown = self.panel, [figure for _, figure in self.bars]
        notes = [panel.note_heading, *map(panel.note, shown)]
        right = self._column(canvas, self.width - 2, notes, weight="bold")
        self._draw_meters(canvas, right + self.GAP - 2)
        unit = "" if panel.axis else shown[0].row.unit
        right = self._column(canvas, right, [unit, *(number(f.value) for f in shown)])
        right = self._column(canvas, right, ["n", *map(panel.size, shown)], color=MUTED)
        left = max((text_width(line) for _, lines in self.labels for line in lines), default=0)
        left += self.GAP
        for top, lines in self.labels:
            canvas.paragraph(left - self.GAP + 2, top, lines, ha="right")
        self._draw_bars(canvas.axes(left, 0, right - left, self.depth), int((right - left) / 29))
        middle = (left + right) / 2
        name = _single(_axis_name(panel), 2 * min(middle, self.width - middle), SMALL)
        canvas.text(middle, self.depth + 25, name, SMALL, color=MUTED, ha="center")

    def _draw_meters(self, canvas: Canvas, left: float) -> None:
        fractions = [self.panel.meter(figure) for _, figure in self.bars]
        full, height = (self.width - left) / max(1, *fractions), self.pitch - 1.5
        for (y, figure), fraction in zip(self.bars, fractions, strict=True):
            if fraction > 0:
                style = {**self.look(figure).bar(), "alpha": 0.28}
                canvas.add(Rectangle((left, y - height / 2), fraction * full, height, **style))

    def _draw_bars(self, axes: Axes, most_ticks: int) -> None:
        start = _value_axis(axes, "x", self.panel, max(most_ticks, 2))
        axes.set(ylim=(self.depth, 0), yticks=[])
        for look, bars in grouped(self.bars, lambda bar: self.look(bar[1])).items():
            lengths = [figure.value - start for _, figure in bars]
            axes.barh([y for y, _ in bars], lengths, self.pitch - 1.5, start, **look.bar())
        xs = [x for _, f in self.bars for x in (max(f.low, start), f.high, math.nan)]
        ys = [y for y, _ in self.bars for _ in range(3)]
        axes.plot(xs, ys, color=INK, linewidth=0.8, marker="|", markersize=4, markeredgewidth=0.7)


class LinePlot:
    HEADING, LEFT, RIGHT, DEPTH = 17.0, 36.0, 8.0, 165.0
    height = HEADING + DEPTH + AXIS_ROOM

    def __init__(self, panel: Lines, look: Looks, width: float) -> None:
        self.panel, self.look, self.width = panel, look, width

    def _size_axis(self, axes: Axes, width: float) -> None:
        """Labels sizes that ran, as many as fit: powers of two first, and the largest first."""
        sizes = sorted({self.panel.x(figure) for figure in self.panel.figures}, reverse=True)
        span = max(math.log2(sizes[0] / sizes[-1]), 1)
        margin = 2 ** (span * 0.06)
        axes.set(xscale="log", xlim=(sizes[-1] / margin, sizes[0] * margin))
        room = max(text_width(self.panel.x_text(size), SMALL) for size in sizes) + 6
        apart = room / width * span * 1.12  # in doublings
        ticks: list[float] = []
        for size in sorted(sizes, key=lambda size: not math.log2(size).is_integer()):
            if all(abs(math.log2(tick / size)) >= apart for tick in ticks):
                ticks.append(size)
        axes.set_xticks(sorted(ticks), [self.panel.x_text(x) for x in sorted(ticks)])
        axes.set_xticks([], minor=True)

    def draw(self, canvas: Canvas) -> None:
        panel, width = self.panel, self.width - self.LEFT - self.RIGHT
        axes = canvas.axes(self.LEFT, self.HEADING, width, self.DEPTH)
        _value_axis(axes, "y", panel, 8)
        self._size_axis(axes, width)
        for look, line in grouped(sorted(panel.figures, key=panel.x), self.look).items():
            xs = [panel.x(figure) for figure in line]
            axes.plot(xs, [figure.value for figure in line], **look.line())
            axes.vlines(xs, [f.low for f in line], [f.high for f in line], look.colour, lw=1)
        canvas.text(0, self.HEADING / 2 - 1, _single(_axis_name(panel), width), SMALL, color=MUTED)
        middle, bottom = self.LEFT + width / 2, self.HEADING + self.DEPTH
        canvas.text(middle, bottom + 25, _single(panel.x_axis, width), SMALL, c=MUTED, ha="center")
