"""A history's page: a plot of each case that changed most, and of each benchmark as a whole."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from offbench.analysis.cases import grouped, metric_label
from offbench.analysis.programs import DEVICE_TIME
from offbench.analysis.stats import Array
from offbench.history import tables
from offbench.history.changes import Change, Curve, History
from offbench.output import html
from offbench.output.charts.canvas import FONT, LEADING, MUTED, SMALL, Canvas, plain_style, wrapped
from offbench.report.content import BLUE, ORANGE, Block, Heading, Paragraph, Table, Tone, marked
from offbench.words import counted, joined, ratio_text

MOST_PLOTS = 24  # of each kind

_WIDTH, _LEFT, _DEPTH, _BELOW = 330.0, 46.0, 120.0, 38.0  # in points


class Plot(NamedTuple):
    title: str
    subtitle: str
    runs: Sequence[int]
    values: Array
    fitted: Array | None = None


def _svg(plot: Plot, history: History) -> bytes:
    title = wrapped(plot.title, _WIDTH - 8, FONT + 1, bold=True, most=3)
    subtitle = wrapped(plot.subtitle, _WIDTH - 8, SMALL)
    top = (len(title) * (FONT + 1) + len(subtitle) * SMALL) * LEADING + 14
    canvas = Canvas(_WIDTH, top + _DEPTH + _BELOW)
    below_title = canvas.paragraph(4, 2, title, FONT + 1, weight="bold")
    canvas.paragraph(4, below_title, subtitle, SMALL, color=MUTED)
    axes = canvas.axes(_LEFT, top, _WIDTH - _LEFT - 10, _DEPTH)
    numbers = np.array(plot.runs) + 1
    axes.plot(numbers, plot.values, "o", color=BLUE, markersize=2.5)
    if plot.fitted is not None:
        axes.plot(numbers, plot.fitted, color=ORANGE, linewidth=1.4)
    # The axis spans the threshold at least, so that noise does not look like a change.
    middle, (low, high) = float(np.median(plot.values)), axes.get_ylim()
    reach = 1 + history.threshold
    axes.set_ylim(min(low, middle / reach), max(high, middle * reach))
    axes.set_xlim(0.5, len(history.runs) + 0.5)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.grid(axis="y")
    canvas.text((_LEFT + _WIDTH) / 2, top + _DEPTH + 26, "run", SMALL, color=MUTED, ha="center")
    return canvas.save("svg")


def _change_plot(history: History, curve: Curve, changes: Sequence[Change]) -> Plot:
    said = (
        f"{change.shape.kind} of {ratio_text(change.ratio)}, {tables.when(history, change)}"
        for change in sorted(changes, key=lambda change: change.shape)
    )
    title = f"{metric_label(curve.case)}, {tables.where(history, curve.place)}"
    runs = [point.run for point in curve.points]
    return Plot(title, joined(curve.unit, *said, by="; "), runs, curve.values, changes[0].fitted)


def _whole(curve: Curve) -> str:
    """Times on the device are a second look at the same cases, so they have a mean of their own."""
    return joined(curve.case.benchmark, DEVICE_TIME * (curve.case.metric == DEVICE_TIME))


def _benchmark_plots(history: History) -> Iterator[Plot]:
    alike = grouped(history.curves, lambda c: (_whole(c), tables.where(history, c.place)))
    for (benchmark, where), curves in sorted(alike.items(), key=lambda pair: -len(pair[1])):
        sums, counts = np.zeros((2, len(history.runs)))
        for curve in curves:
            runs, logs = [point.run for point in curve.points], curve.sign * np.log(curve.values)
            sums[runs] += logs - np.median(logs)
            counts[runs] += 1
        subtitle = f"Geometric mean of {counted(len(curves), 'case')}, each over its own median"
        means = np.exp(sums[counts > 0] / counts[counts > 0])
        yield Plot(f"{benchmark}, {where}", subtitle, np.flatnonzero(counts).tolist(), means)


def _gallery(
    history: History, title: str, plots: Sequence[Plot]
) -> Iterator[Block | html.Pictures]:
    if not plots:
        return
    yield Heading(title)
    if len(plots) > MOST_PLOTS:
        cut = f"The {MOST_PLOTS} largest of {len(plots)}. --only picks others."
        yield Paragraph(marked(cut, Tone.MUTED))
    with plain_style():
        shown = plots[:MOST_PLOTS]
        pictures = [html.Picture(_svg(p, history), f"{p.title}; {p.subtitle}") for p in shown]
    yield html.Pictures(pictures)


def _document(history: History) -> Iterator[Block | html.Pictures]:
    if breakage := tables.breakage(history):
        yield Paragraph(marked(breakage, Tone.WARNING))
        yield tables.broken_table(history)
    yield Paragraph(marked(tables.verdict(history), Tone.STRONG))
    yield from (Paragraph(marked(note, Tone.MUTED)) for note in history.notes)
    changed = grouped(history.changes, lambda change: change.curve).items()
    plots = [_change_plot(history, *pair) for pair in changed]
    yield from _gallery(history, "The cases that changed", plots)
    yield from _gallery(history, "Each benchmark as a whole", list(_benchmark_plots(history)))
    yield Heading("Tables")
    yield from tables.change_tables(history)
    runs = [(str(n), run.name, str(run.started or "")) for n, run in enumerate(history.runs, 1)]
    yield Table("The runs, as the plots number them", ("number", "run", "started"), runs)


def html_text(history: History) -> str:
    return html.page("history", tables.span(history), _document(history))
