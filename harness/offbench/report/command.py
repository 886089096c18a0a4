"""`offbench report`."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from offbench.analysis.selection import EVERYTHING
from offbench.analysis.threshold import DEFAULT_THRESHOLD
from offbench.errors import UsageError

if TYPE_CHECKING:
    from offbench.analysis.readings import RunReadings
    from offbench.analysis.runs import Results

MOST_REPEATS = 4  # of one case, in runs or on nodes, that a report sets side by side


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a run folder or a CSV")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="the page to write (default: RUN/report.html for a folder, NAME.html for NAME.csv, "
        "./report.html for several)",
    )
    parser.add_argument(
        "--figures", type=Path, metavar="DIR", help="also write each figure there, as SVG and PNG"
    )


def _default_output(runs: Sequence[Path]) -> Path:
    if len(runs) > 1:
        return Path("report.html")
    return runs[0] / "report.html" if runs[0].is_dir() else runs[0].with_suffix(".html")


def _repeats(runs: Sequence[RunReadings]) -> tuple[int, int]:
    """The most times that a case was measured, and the most nodes that it was measured on."""
    seen = {
        (index, (case, place.family), place.hostname)
        for index, run in enumerate(runs)
        for place, readings in run.readings.items()
        for case, reading in readings.items()
        if case.ranks == 1 and reading.value is not None
    }
    times = Counter(key for _, key, _ in seen)
    nodes = Counter(key for key, _ in {(key, hostname) for _, key, hostname in seen})
    return max(times.values(), default=0), max(nodes.values(), default=0)


def _history_page(runs: Sequence[RunReadings]) -> str:
    from offbench.history.changes import history_of
    from offbench.history.page import html_text

    return html_text(history_of(runs, DEFAULT_THRESHOLD))


def _fleet_page(runs: Sequence[RunReadings]) -> str:
    from offbench.fleet.page import html_text
    from offbench.fleet.survey import survey

    found = survey(runs, DEFAULT_THRESHOLD, [], EVERYTHING)
    if not (found.outliers or any(device.compared for device in found.devices)):
        raise UsageError("no device has peers.")
    return html_text(found)


def _view_of_many(paths: Sequence[Path]) -> tuple[str, str] | None:
    """`history` or `fleet`, and its page. None if the runs are few, or it can't judge them."""
    from offbench.analysis.readings import read_runs
    from offbench.analysis.runs import named
    from offbench.output import progress

    with progress.through(named(paths), "reading runs") as each:
        runs = read_runs(each, EVERYTHING)
    times, nodes = _repeats(runs)
    if times <= MOST_REPEATS:
        return None
    name, page = ("fleet", _fleet_page) if 2 * nodes > times else ("history", _history_page)
    try:
        return name, page(runs)
    except (UsageError, ModuleNotFoundError):
        return None


def _check_page(runs: Sequence[Path], page: Path) -> None:
    from offbench.analysis.runs import files_of
    from offbench.output import html

    html.check_page(page, inputs=[file for run in runs for file in files_of(run)])


def _write(runs: Sequence[Results], page: Path, figures: Path | None = None) -> None:
    from offbench.output import html
    from offbench.output.report import html_text, save_charts
    from offbench.report.document import report_of

    if figures:
        try:
            figures.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = f"can't make the folder {figures}: {error.strerror}. Give --figures another."
            raise UsageError(message) from error
    report = report_of(runs)
    html.save_page(page, html_text(report))
    if figures:
        save_charts(report, figures)


def write_report(runs: Sequence[Path], page: Path) -> None:
    """Writes the page that sets these run folders or CSVs side by side."""
    from offbench.analysis.runs import load

    _check_page(runs, page)
    _write(load(runs), page)


def main(args: argparse.Namespace) -> int:
    from offbench.analysis.runs import load
    from offbench.output import html

    output = args.output or _default_output(args.runs)
    loaded = load(args.runs) if len(args.runs) <= MOST_REPEATS else []
    _check_page(args.runs, output)
    nodes = {row.hostname for run in loaded for row in run.rows}
    may_be_many = not loaded or len(nodes) > MOST_REPEATS
    if may_be_many and not args.figures and (view := _view_of_many(args.runs)):
        name, page = view
        html.save_page(output, page)
        print(f"Wrote {output}, as a {name}: see offbench {name} --help.", file=sys.stderr)
        return 0
    _write(loaded or load(args.runs), output, args.figures)
    also = f" and the figures in {args.figures}" if args.figures else ""
    print(f"Wrote {output}{also}", file=sys.stderr)
    return 0
