"""Renders the report as a page, and its charts as files of their own."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path

from offbench.output import html
from offbench.output.charts import canvas, panels, pruning
from offbench.output.charts.scoreboard import columns
from offbench.output.html import Picture
from offbench.report.content import INTERVALS, Bars, Chart, Lines, Section, under_places
from offbench.report.document import Report, appendix, scoreboard, statuses
from offbench.report.document.chapters import Chapter, apology
from offbench.words import joined, number


@dataclass(frozen=True)
class Drawn:
    """A section, with the images of each chart that the page has."""

    section: Section
    charts: list[tuple[Chart, list[Picture]]]
    is_open: bool
    left_out: int = 0

    @property
    def findings(self) -> dict[str, dict[str, list[str]]]:
        return under_places(("", finding) for finding in self.section.every_finding)


def _picture(panel: Bars | Lines, svg: bytes) -> Picture:
    words = [panel.title, panel.subtitle]
    if any(figure.row.device_kind == "emulated" for figure in panel.figures):
        words.append(panels.EMULATED_BANNER)
    for figure in panel.figures:
        name = panel.label(figure) if isinstance(panel, Bars) else panel.x_text(panel.x(figure))
        value = f"{number(figure.value)} {panel.axis or figure.row.unit}"
        words.append(f"{panel.series(figure)} {name}: {value}".strip())
    return Picture(svg, joined(*words, by="; "))


def _drawn(chapter: Chapter, chosen: pruning.Chosen, *, is_open: bool) -> Drawn:
    try:
        charts = [(c, list(starmap(_picture, panels.panel_svgs(c)))) for c in chosen.charts]
    except Exception as error:
        return Drawn(apology(chapter.benchmarks, error), [], is_open=True)
    return Drawn(chapter.section, [chart for chart in charts if chart[1]], is_open, chosen.left_out)


def html_text(report: Report) -> str:
    sections = [chapter.section for chapter in report.chapters]
    chosen = zip(report.chapters, pruning.chosen(sections), strict=True)
    return html.fill(
        "report.html",
        kind="report",
        subject=", ".join(run.name for run in report.runs),
        report=report,
        board=[Picture(canvas.svg(each), each.description) for each in columns(report.scores)],
        board_title=scoreboard.TITLE,
        board_caption=scoreboard.CAPTION,
        intervals=INTERVALS,
        sections=[_drawn(each, own, is_open=each in report.in_focus) for each, own in chosen],
        grids=statuses.grids([row for run in report.runs for row in run.rows]),
        values=appendix.values(report.found),
        machines=map(appendix.machine, report.runs),
    )


def _chart_files(report: Report) -> Iterator[tuple[str, dict[str, bytes]]]:
    if board := columns(report.scores):
        yield "scoreboard", canvas.sheet(scoreboard.TITLE, scoreboard.CAPTION, board, across=5)
    for chapter in report.chapters:
        try:
            yield from ((chart.name, panels.chart_files(chart)) for chart in chapter.section.charts)
        except Exception as error:
            apology(chapter.benchmarks, error)


def save_charts(report: Report, folder: Path) -> None:
    """Every chart, even those that the page has no room for.

    Names come from users' labels, so only their letters and digits reach the file system.
    """
    uses: Counter[str] = Counter()
    for name, files in _chart_files(report):
        stem = "-".join(re.findall("[a-z0-9]+", name.lower()))[:100]
        uses[stem] += bool(files)
        suffix = f"_{uses[stem]}" * (uses[stem] > 1)
        for kind, data in files.items():
            html.save(folder / f"{stem}{suffix}.{kind}", data)
