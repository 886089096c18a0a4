"""The scoreboard as a table: a line for each kernel, and a column for each config."""

from collections.abc import Sequence
from dataclasses import replace

from offbench.analysis.cases import Place
from offbench.analysis.programs import SCORED_ROLES
from offbench.findings.scoreboard import MEAN, Score
from offbench.report.content import Table, Tone, marked
from offbench.report.document.scoreboard import KEY, TITLE, column_names
from offbench.report.sections.generic.tables import CONFIGS_ACROSS, headings, side_by_side
from offbench.words import percent

_MOST_ACROSS = 5  # in 80 columns, with the roles' initials and no percent signs
_SHORT_MEAN = "geo. mean"


def _spelt_out(cells: Sequence[str]) -> str:
    return " ".join(cell.rjust(max(map(len, SCORED_ROLES))) for cell in cells)


def _narrow(cells: Sequence[str]) -> str:
    return "{:>4} {:>3} {:>3}".format(*(cell.removesuffix("%") for cell in cells))


def _table(found: Sequence[Score], device: str, places: Sequence[Place]) -> Table:
    is_narrow = len(places) > CONFIGS_ACROSS
    across = _narrow if is_narrow else _spelt_out
    roles = across([role[0] if is_narrow else role for role in SCORED_ROLES])
    shares = {(score.place, score.kernel, score.role): percent(score.share) for score in found}

    def line(kernel: str) -> list[str]:
        cells = [across([shares.get((p, kernel, r), "-") for r in SCORED_ROLES]) for p in places]
        if kernel != MEAN:
            return [kernel, *cells]
        return [marked(cell, Tone.STRONG) for cell in (_SHORT_MEAN if is_narrow else MEAN, *cells)]

    header = ["kernel", *headings([(name, roles) for name in column_names(places)])]
    kernels = dict.fromkeys(score.kernel for score in found if score.place in places)
    title = f"{TITLE}{', in %' * is_narrow}, on {device}"
    return Table(title, header, list(map(line, kernels)), numeric=header[1:])


def tables(found: Sequence[Score]) -> list[Table]:
    """The last one has the key."""
    devices = side_by_side((score.figures[0] for score in found), _MOST_ACROSS)
    every = [_table(found, device, places) for device, places in devices]
    return [*every[:-1], *(replace(last, caption=KEY) for last in every[-1:])]
