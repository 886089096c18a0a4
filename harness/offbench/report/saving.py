"""Writing each chart to files of its own."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from offbench.analysis.opening import Opening
from offbench.analysis.parts import apology
from offbench.errors import UsageError
from offbench.output.html import save
from offbench.report import board
from offbench.report.images import chart_files


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = f"can't make the folder {folder}: {error.strerror}. Give --figures another."
        raise UsageError(message) from error


def _files(opening: Opening) -> Iterator[tuple[str, dict[str, bytes]]]:
    if opening.scores:
        yield "scoreboard", board.files(board.columns(opening.scores))
    for part in opening.parts:
        try:
            yield from ((chart.name, chart_files(chart)) for chart in part.section.charts)
        except Exception as error:
            apology(part.benchmarks, error)


def save_charts(folder: Path, opening: Opening) -> None:
    """Every chart, even those that the page has no room for.

    Names come from users' labels, so only their letters and digits reach the file system.
    """
    uses: Counter[str] = Counter()
    for name, files in _files(opening):
        stem = "-".join(re.findall("[a-z0-9]+", name.lower()))[:100]
        uses[stem] += bool(files)
        for kind, data in files.items():
            save(
                folder / (f"{stem}_{uses[stem]}.{kind}" if uses[stem] > 1 else f"{stem}.{kind}"),
                data,
            )
