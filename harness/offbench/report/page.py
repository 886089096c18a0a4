"""Gathers the sections and fills the page's template."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path

from offbench.analysis import scoreboard
from offbench.analysis.content import INTERVALS, Bars, Chart, Finding, Lines, Section, under_places
from offbench.analysis.figures import figures
from offbench.analysis.parts import Part, apology, parts
from offbench.analysis.runs import Results, files_of, load
from offbench.analysis.words import joined, number
from offbench.output import html
from offbench.project import version
from offbench.report import images, overview, saving, statuses, tables
from offbench.results.row import Row

Picture = tuple[str, str]  # its source and its description


@dataclass(frozen=True)
class Drawn:
    """A section, with the images of each chart that has something to show."""

    section: Section
    benchmarks: Sequence[str]
    charts: list[tuple[Chart, list[Picture]]]

    @property
    def findings(self) -> dict[str, dict[str, list[str]]]:
        return under_places(("", finding) for finding in self.section.findings)


def _picture(panel: Bars | Lines, svg: bytes) -> Picture:
    """The description is for readers who can't see the image."""
    words = [panel.title, panel.subtitle]
    if any(figure.row.device_kind == "emulated" for figure in panel.figures):
        words.append(images.EMULATED_BANNER)
    for figure in panel.figures:
        name = panel.label(figure) if isinstance(panel, Bars) else panel.x_text(panel.x(figure))
        value = f"{number(figure.value)} {panel.axis or figure.row.unit}"
        words.append(f"{panel.series(figure)} {name}: {value}".strip())
    return html.image_source(svg), joined(*words, by="; ")


def _drawn(part: Part) -> Drawn:
    try:
        charts = [(c, list(starmap(_picture, images.panel_svgs(c)))) for c in part.section.charts]
    except Exception as error:
        return Drawn(apology(part.benchmarks, error), (), [])
    shown = [chart for chart in charts if chart[1]]
    return Drawn(part.section, part.benchmarks if shown else (), shown)


def _scoreboard(found: Sequence[scoreboard.Score]) -> Part:
    gaps = [Finding(None, gap) for gap in [scoreboard.compiler_gap(found)] if gap]
    return Part(["the scoreboard"], Section(scoreboard.TITLE, gaps, [scoreboard.chart(found)]))


def _html(
    runs: Sequence[Results], rows: Sequence[Row], board: Drawn, drawn: Sequence[Drawn]
) -> str:
    summary, failures = overview.what_failed(rows)
    return html.template(Path(__file__).with_name("templates") / "page.html").render(
        version=version(),
        runs=[run.name for run in runs],
        circumstances=overview.circumstances(runs),
        warning=overview.warning(runs),
        where_it_ran=overview.where_it_ran(rows),
        board=board,
        headlines=under_places((d.section.title, f) for d in drawn for f in d.section.opening),
        failure_summary=summary,
        failures=failures,
        intervals=INTERVALS,
        sections=drawn,
        presented={benchmark for part in drawn for benchmark in part.benchmarks},
        grids=statuses.grids(rows),
        values=tables.values(figures(rows)),
        machines=[tables.machine(run) for run in runs],
    )


def write_report(runs: Sequence[Path], output: Path, figures_folder: Path | None = None) -> None:
    """Writes the page for these run folders or CSV files and, if asked, each chart's files."""
    loaded = load(runs)
    html.check_page(output, inputs=[file for run in runs for file in files_of(run)])
    if figures_folder:
        saving.make_folder(figures_folder)
    rows = [row for run in loaded for row in run.rows]
    programs = {name: said for run in loaded for name, said in run.programs.items()}
    every = parts(rows, programs)
    found = scoreboard.scores(rows, every)
    board = _drawn(_scoreboard(found))
    drawn = list(map(_drawn, scoreboard.without_scored_headlines(every, found)))
    html.save(output, _html(loaded, rows, board, drawn).encode(errors="replace"))
    if figures_folder:
        saving.save_charts(
            figures_folder, [chart for part in (board, *drawn) for chart, _ in part.charts]
        )
