"""Charts as images: each panel alone for the page, or a whole chart for sharing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from offbench.analysis.cases import grouped, where
from offbench.findings import Figure
from offbench.output.charts.canvas import (
    LEADING,
    MUTED,
    SMALL,
    YELLOW,
    Canvas,
    plain_style,
    sheet,
    svg,
    text_width,
    wrapped,
)
from offbench.output.charts.plots import BarPlot, LinePlot, SeriesStyle
from offbench.report.content import INTERVALS, Bars, Chart, Lines
from offbench.words import counted, differing, joined

EMULATED_BANNER = "EMULATED DEVICE: this ran on the CPU, not on a GPU"
COLOURS = [f"C{place}" for place in range(8)]  # the first eight of the canvas's palette
MARKERS = "osD^vPX"  # only seven, so that a repeated colour gets a new shape
PAGE_WIDTH, FILE_WIDTH = 330.0, 380.0  # of a panel, in points; the first suits a phone
LOG_SPAN = 100  # past this ratio, the smallest value would vanish on a linear axis
TITLE = 11.0  # its font's size
KEY, KEY_HEIGHT, BANNER_HEIGHT = 20.0, 13.0, 20.0

_Titled = TypeVar("_Titled", Chart, Bars | Lines)


class PanelImage:
    """From the top: title, subtitle, a banner if anything is emulated, legend and plot."""

    def __init__(self, panel: Bars | Lines, series: Sequence[str], width: float) -> None:
        self.panel, self._series, self.width = panel, series, width
        self._title = wrapped(panel.title, width, TITLE, bold=True)
        self._subtitle = wrapped(panel.subtitle, width, SMALL, most=4)
        self._kinds = {figure.row.device_kind for figure in panel.figures}
        self._keys = self._place_keys()
        self._plot = (
            BarPlot(panel, self._look, width)
            if isinstance(panel, Bars)
            else LinePlot(panel, self._look, width)
        )
        text = (len(self._title) * TITLE + len(self._subtitle) * SMALL) * LEADING + 4
        self._legend_top = text + BANNER_HEIGHT * ("emulated" in self._kinds)
        self._plot_top = self._legend_top + (self._keys[-1][1] + KEY_HEIGHT if self._keys else 0)
        self.height = self._plot_top + self._plot.height

    def _look(self, figure: Figure) -> SeriesStyle:
        panel, name = self.panel, self.panel.series(figure)
        index = self._series.index(name)
        emulated = figure.row.device_kind == "emulated"
        if emulated and len(self._kinds) > 1 and "emulated" not in name:
            name = f"{name} (emulated)" if name else "emulated"
        colour = panel.colour(figure) if panel.colour else COLOURS[index % len(COLOURS)]
        dashed = isinstance(panel, Lines) and panel.dashed(figure)
        return SeriesStyle(name, colour, MARKERS[index % len(MARKERS)], dashed, emulated)

    def _place_keys(self) -> list[tuple[float, float, SeriesStyle, str]]:
        keys, x, y = [], 0.0, 0.0
        for look in dict.fromkeys(map(self._look, self.panel.figures)):
            for name in wrapped(look.name, self.width - KEY - 4, SMALL, most=1):
                width = KEY + 4 + text_width(name, SMALL)
                if x + width > self.width:
                    x, y = 0.0, y + KEY_HEIGHT
                keys.append((x, y, look, name))
                x += width + 10
        return keys

    def _draw_legend(self, canvas: Canvas) -> None:
        for x, top, look, name in self._keys:
            y = top + KEY_HEIGHT / 2
            if isinstance(self.panel, Bars):
                canvas.add(Rectangle((x, y - 4), KEY, 8, **look.bar()))
            else:
                canvas.add(Line2D([x, x + KEY / 2, x + KEY], [y] * 3, markevery=[1], **look.line()))
            canvas.text(x + KEY + 4, y, name, SMALL)

    def draw(self, canvas: Canvas) -> None:
        y = canvas.paragraph(0, 0, self._title, TITLE, weight="bold")
        y = canvas.paragraph(0, y, self._subtitle, SMALL, color=MUTED)
        if "emulated" in self._kinds:
            canvas.add(Rectangle((0, y + 4), self.width, BANNER_HEIGHT - 5, facecolor=YELLOW))
            canvas.text(self.width / 2, y + 11.5, EMULATED_BANNER, weight="bold", ha="center")
        self._draw_legend(canvas.at(0, self._legend_top))
        self._plot.draw(canvas.at(0, self._plot_top))


def _traits(figure: Figure) -> list[str]:
    row = figure.row
    case = [row.variant, row.type, row.size, *row.params.split(), counted(row.ranks, "rank")]
    return [*case, row.metric, row.config, row.hostname, row.device_name]


def _told_apart(
    panel: Bars | Lines, name: Callable[[Figure], str], spot: Callable[[Figure], object]
) -> Callable[[Figure], str]:
    """`name`, with whatever tells apart the cases that would be drawn as one."""
    clashes = grouped(panel.figures, lambda figure: (spot(figure), panel.series(figure))).values()
    telling = {word for same in clashes for word in differing(map(_traits, same))}
    return lambda figure: joined(name(figure), *filter(telling.__contains__, _traits(figure)))


def _drawable(panel: Bars | Lines) -> Bars | Lines:
    if panel.figures and not panel.title:
        panel = replace(panel, title=where(panel.figures[0].place))
    if isinstance(panel, Bars):
        label = _told_apart(panel, panel.label, lambda f: (panel.label(f), panel.size(f)))
        return replace(panel, label=label)
    shown = [figure for figure in panel.figures if panel.x(figure) > 0]
    series = _told_apart(panel, panel.series, panel.x)
    return replace(panel, figures=shown, series=series)


def titled_apart(items: Sequence[_Titled], traits: Callable[[_Titled], list[str]]) -> list[_Titled]:
    """Adds, to each title that several items share, the traits in which those items differ."""
    alike = grouped(items, lambda item: item.title)
    telling = {title: differing(map(traits, same)) for title, same in alike.items()}

    def title(item: _Titled) -> str:
        return joined(item.title, *(t for t in traits(item) if t in telling[item.title]), by=", ")

    return [replace(item, title=title(item)) for item in items]


def _panel_traits(panel: Bars | Lines) -> list[str]:
    row = panel.figures[0].row
    return [panel.axis or row.metric, row.hostname, row.type, row.size, row.params]


def _with_subtitle(panel: Bars | Lines, panels: Sequence[Bars | Lines]) -> Bars | Lines:
    """A title takes in its subtitle, where that tells it from another panel's."""
    if any(other.title == panel.title and other.subtitle != panel.subtitle for other in panels):
        return replace(panel, title=joined(panel.title, panel.subtitle, by=": "), subtitle="")
    return panel


def _scaled(panel: Bars | Lines, panels: Sequence[Bars | Lines]) -> Bars | Lines:
    """Settles `log`, alike for the panels of one unit, since a reader will compare them."""
    unit = panel.figures[0].row.unit
    alike = [[f.value for f in p.figures] for p in panels if p.figures[0].row.unit == unit]
    wide = any(0 < LOG_SPAN * min(values) < max(values) for values in alike)
    wanted = wide if panel.log is None else panel.log
    return replace(panel, log=wanted and all(f.value > 0 for f in panel.figures))


def drawable_panels(chart: Chart) -> list[Bars | Lines]:
    """Those that have figures, with their titles, names and scales settled."""
    panels = [panel for panel in map(_drawable, chart.panels) if panel.figures]
    panels = titled_apart([_with_subtitle(panel, panels) for panel in panels], _panel_traits)
    return [_scaled(panel, panels) for panel in panels]


@plain_style()
def _panel_images(chart: Chart, width: float) -> list[PanelImage]:
    panels = drawable_panels(chart)
    series = list(dict.fromkeys(panel.series(f) for panel in panels for f in panel.figures))
    return [PanelImage(panel, series, width) for panel in panels]


def panel_svgs(chart: Chart) -> list[tuple[Bars | Lines, bytes]]:
    """Each panel that has something to show, and its image."""
    return [(image.panel, svg(image, margin=4)) for image in _panel_images(chart, PAGE_WIDTH)]


def chart_files(chart: Chart) -> dict[str, bytes]:
    """The chart with its title and caption, by kind of file, if it has anything to show."""
    images, caption = _panel_images(chart, FILE_WIDTH), joined(chart.caption, INTERVALS)
    return sheet(chart.title, caption, images, across=2, gap=28) if images else {}
