"""Gathers the sections and fills the page's template."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path

from offbench.analysis import scoreboard
from offbench.analysis.opening import Opening, opening_of
from offbench.analysis.parts import Part, apology
from offbench.analysis.runs import Results, files_of, load
from offbench.output import html
from offbench.project import version
from offbench.report import board, choice, images, saving, statuses, tables
from offbench.report.content import INTERVALS, Bars, Chart, Lines, Section, under_places
from offbench.words import joined, number

Picture = tuple[str, str]  # its source and its description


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
    """The description is for readers who can't see the image."""
    words = [panel.title, panel.subtitle]
    if any(figure.row.device_kind == "emulated" for figure in panel.figures):
        words.append(images.EMULATED_BANNER)
    for figure in panel.figures:
        name = panel.label(figure) if isinstance(panel, Bars) else panel.x_text(panel.x(figure))
        value = f"{number(figure.value)} {panel.axis or figure.row.unit}"
        words.append(f"{panel.series(figure)} {name}: {value}".strip())
    return html.image_source(svg), joined(*words, by="; ")


def _drawn(part: Part, chosen: choice.Chosen, *, is_open: bool) -> Drawn:
    try:
        charts = [(c, list(starmap(_picture, images.panel_svgs(c)))) for c in chosen.charts]
    except Exception as error:
        return Drawn(apology(part.benchmarks, error), [], is_open=True)
    return Drawn(part.section, [chart for chart in charts if chart[1]], is_open, chosen.left_out)


def _html(runs: Sequence[Results], opening: Opening) -> str:
    drawn = [
        _drawn(part, chosen, is_open=part in opening.in_focus)
        for part, chosen in zip(opening.parts, choice.chosen(opening.parts), strict=True)
    ]
    columns = board.columns(opening.scores)
    return html.template(Path(__file__).with_name("templates") / "page.html").render(
        version=version(),
        runs=[run.name for run in runs],
        opening=opening,
        board=[(html.image_source(column.svg()), column.description) for column in columns],
        board_title=scoreboard.TITLE,
        board_caption=scoreboard.CAPTION,
        intervals=INTERVALS,
        sections=drawn,
        grids=statuses.grids(opening.rows),
        values=tables.values(opening.found),
        machines=[tables.machine(run) for run in runs],
    )


def write_page(runs: Sequence[Results], output: Path, figures_folder: Path | None = None) -> None:
    """Writes the page and, if asked, each chart's files."""
    if figures_folder:
        saving.make_folder(figures_folder)
    opening = opening_of(runs)
    html.save(output, _html(runs, opening).encode(errors="replace"))
    if figures_folder:
        saving.save_charts(figures_folder, opening)


def check_output(runs: Sequence[Path], output: Path) -> None:
    html.check_page(output, inputs=[file for run in runs for file in files_of(run)])


def write_report(runs: Sequence[Path], output: Path, figures_folder: Path | None = None) -> None:
    """As `write_page`, for run folders or CSV files."""
    loaded = load(runs)
    check_output(runs, output)
    write_page(loaded, output, figures_folder)
