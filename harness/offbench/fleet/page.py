"""A survey's page: its verdict, a plot of every device, and the table."""

from collections.abc import Iterator

from matplotlib.ticker import MaxNLocator, PercentFormatter

from offbench.fleet import formats
from offbench.fleet.devices import FleetDevice
from offbench.fleet.survey import Survey
from offbench.output import html
from offbench.output.charts.canvas import MUTED, SMALL, Canvas, plain_style
from offbench.report.content import BLUE, VERMILION, Block, Heading, Paragraph, Tone, marked

_WIDTH, _LEFT, _TOP, _DEPTH, _BELOW = 330.0, 42.0, 8.0, 150.0, 38.0  # in points
_MARKS = {"ok": ("o", BLUE), "not-judged": ("x", MUTED), "outlier": ("v", VERMILION)}


def _mark(device: FleetDevice) -> str:
    return "outlier" if device.problems else device.verdict


def _svg(survey: Survey) -> bytes | None:
    rated = sorted((d.ratio, _mark(d)) for d in survey.devices if d.ratio)
    if not rated:
        return None
    with plain_style():
        canvas = Canvas(_WIDTH, _TOP + _DEPTH + _BELOW)
        axes = canvas.axes(_LEFT, _TOP, _WIDTH - _LEFT - 10, _DEPTH)
        for label, (marker, colour) in _MARKS.items():
            if own := [(n, ratio) for n, (ratio, mark) in enumerate(rated, 1) if mark == label]:
                axes.plot(*zip(*own, strict=True), marker, color=colour, markersize=4, label=label)
        low, high = axes.get_ylim()  # It spans the threshold, so that noise does not look large.
        axes.set_ylim(min(low, 1 - survey.threshold), max(high, 1 + survey.threshold))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.grid(axis="y")
        axes.legend(loc="lower right", frameon=False, fontsize=SMALL)
        middle, bottom = (_LEFT + _WIDTH) / 2, _TOP + _DEPTH + 26
        canvas.text(middle, bottom, "devices, the slowest first", SMALL, color=MUTED, ha="center")
        return canvas.save("svg")


def _document(survey: Survey) -> Iterator[Block | html.Pictures]:
    yield Paragraph(marked(f"{formats.verdict(survey)}.", Tone.STRONG))
    yield formats.table(survey.outliers + survey.not_judged)
    if svg := _svg(survey):
        yield Heading("Each device's speed beside its model's")
        yield html.Pictures([html.Picture(svg, "The ratios of the tables, in ascending order")])
    for note in (formats.method(survey), *survey.notes):
        yield Paragraph(marked(note, Tone.MUTED))
    rest = [device for device in survey.devices if device.verdict == "ok"]
    yield formats.table(rest, f"The other devices ({len(rest)})")


def html_text(survey: Survey) -> str:
    return html.page("fleet", formats.verdict(survey), _document(survey))
