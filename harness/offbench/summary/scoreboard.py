"""The scoreboard as a table: a line for each kernel, and a column for each config."""

from collections.abc import Iterator, Sequence

from rich.table import Table

from offbench.analysis.scoreboard import MEAN, TITLE, WAYS, Score
from offbench.analysis.words import percent
from offbench.summary.tables import plain, side_by_side, table_of

_WIDTH = max(map(len, WAYS))


def _across(cells: Sequence[str]) -> str:
    return " ".join(cell.rjust(_WIDTH) for cell in cells)


def tables(found: Sequence[Score]) -> Iterator[tuple[str, Table]]:
    shares = {(score.place, score.kernel, score.way): percent(score.share) for score in found}
    for label, places in side_by_side(score.figures[0] for score in found):
        table = table_of(["kernel"], [(place.config, _across(WAYS)) for place in places])
        for kernel in dict.fromkeys(score.kernel for score in found if score.place in places):
            cells = (_across([shares.get((p, kernel, way), "-") for way in WAYS]) for p in places)
            table.add_row(plain(kernel), *map(plain, cells), style="bold" * (kernel == MEAN))
        yield f"{TITLE}, on {label}", table
