"""The scoreboard's second block, for the whole applications."""

from collections.abc import Sequence
from statistics import geometric_mean

from offbench.analysis.cases import Place, grouped
from offbench.findings.applications import ROLES, ApplicationScore
from offbench.report.content import Table
from offbench.report.document.scoreboard import column_names
from offbench.report.sections.generic.tables import side_by_side
from offbench.words import number, percent

_KEY = "plain and standard are shares of CUDA's speed. × CPU is standard's speed over the host's."
_HEADER = ("application", "build", *ROLES, "× CPU")


def _cells(own: Sequence[ApplicationScore]) -> list[str]:
    """Geometric means, of what all of these have."""

    def mean(values: Sequence[float | None]) -> float | None:
        return geometric_mean(filter(None, values)) if all(values) else None

    shares = (mean([each.shares.get(role) for each in own]) for role in ROLES)
    over_cpu = mean([each.over_cpu for each in own])
    return [*(percent(s) if s else "-" for s in shares), number(over_cpu) if over_cpu else "-"]


def _table(found: Sequence[ApplicationScore], device: str, places: Sequence[Place]) -> Table:
    by_place, rows = grouped(found, lambda each: each.place), []
    for place, build in zip(places, column_names(places), strict=True):
        own = by_place[place]
        rows += [[each.name, build, *_cells([each])] for each in own]
        rows += [["geometric mean", build, *_cells(own)]] * (len(own) > 1)
    title = f"Whole applications, on {device}"
    return Table(title, _HEADER, rows, caption=_KEY, numeric=_HEADER[2:])


def tables(found: Sequence[ApplicationScore]) -> list[Table]:
    devices = side_by_side((each.figure for each in found), len(found))
    return [_table(found, device, places) for device, places in devices]
