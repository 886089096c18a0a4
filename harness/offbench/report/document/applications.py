"""The scoreboard's second block, for the whole applications."""

from collections.abc import Sequence
from statistics import geometric_mean

from offbench.analysis.cases import Place
from offbench.findings.applications import ROLES, ApplicationScore
from offbench.findings.scoreboard import MEAN
from offbench.report.content import Table
from offbench.report.document.scoreboard import column_names
from offbench.report.sections.generic.tables import side_by_side
from offbench.words import number, percent

_KEY = "plain / standard in % of CUDA's speed, and standard's speed over the CPU's."


def _cell(own: Sequence[ApplicationScore]) -> str:
    """Geometric means, of what all of these have."""

    def mean(values: Sequence[float | None]) -> float | None:
        return geometric_mean(filter(None, values)) if values and all(values) else None

    shares = (mean([each.shares.get(role) for each in own]) for role in ROLES)
    text = " / ".join(percent(s).removesuffix("%") if s else "-" for s in shares)
    over_cpu = mean([each.over_cpu for each in own])
    return f"{text}, {number(over_cpu)}×" if over_cpu else text


def _table(found: Sequence[ApplicationScore], device: str, places: Sequence[Place]) -> Table:
    """A build has a mean only if it has every application."""
    names = list(dict.fromkeys(each.name for each in found if each.place in places))
    has_mean = len(names) > 1
    header, rows = ["build", *names, *[MEAN] * has_mean], []
    for place, build in zip(places, column_names(places), strict=True):
        own = [each for each in found if each.place == place]
        cells = [_cell([each for each in own if each.name == name]) for name in names]
        if has_mean:
            cells.append(_cell(own if len(own) == len(names) else []))
        rows.append([build, *cells])
    return Table(f"Whole applications, on {device}", header, rows, _KEY, numeric=header[1:])


def tables(found: Sequence[ApplicationScore]) -> list[Table]:
    devices = side_by_side((each.figure for each in found), len(found))
    return [_table(found, device, places) for device, places in devices]
