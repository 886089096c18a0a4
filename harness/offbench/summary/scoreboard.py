"""The scoreboard as a table: a line for each kernel, and a column for each config."""

from collections.abc import Iterator, Sequence

from rich.table import Table

from offbench.analysis.cases import Place
from offbench.analysis.scoreboard import MEAN, TITLE, WAYS, Score, column_names
from offbench.summary.tables import CONFIGS_ACROSS, plain, side_by_side, table_of
from offbench.words import percent

_MOST_ACROSS = 5  # in 80 columns, with the ways' initials and no percent signs
_SHORT_MEAN = "geo. mean"


def _spelt_out(cells: Sequence[str]) -> str:
    return " ".join(cell.rjust(max(map(len, WAYS))) for cell in cells)


def _narrow(cells: Sequence[str]) -> str:
    return "{:>4} {:>3} {:>3}".format(*(cell.removesuffix("%") for cell in cells))


def _table(found: Sequence[Score], places: Sequence[Place]) -> tuple[str, Table]:
    """With what its title must add."""
    is_narrow = len(places) > CONFIGS_ACROSS
    across = _narrow if is_narrow else _spelt_out
    ways = across([way[0] if is_narrow else way for way in WAYS])
    shares = {(score.place, score.kernel, score.way): percent(score.share) for score in found}
    table = table_of(["kernel"], [(name, ways) for name in column_names(places)])
    for kernel in dict.fromkeys(score.kernel for score in found if score.place in places):
        cells = (across([shares.get((p, kernel, way), "-") for way in WAYS]) for p in places)
        name = _SHORT_MEAN if is_narrow and kernel == MEAN else kernel
        table.add_row(plain(name), *map(plain, cells), style="bold" * (kernel == MEAN))
    return ", in %" * is_narrow, table


def tables(found: Sequence[Score]) -> Iterator[tuple[str, Table]]:
    for label, places in side_by_side((score.figures[0] for score in found), _MOST_ACROSS):
        unit, table = _table(found, places)
        yield f"{TITLE}{unit}, on {label}", table
