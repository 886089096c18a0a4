"""The scoreboard's second block, for the whole applications."""

from collections.abc import Sequence
from statistics import geometric_mean

from offbench.analysis.cases import Place, grouped
from offbench.findings.applications import ROLES, ApplicationScore
from offbench.report.content import Table, Tone, marked
from offbench.report.document.scoreboard import column_names
from offbench.report.sections.generic.tables import headings, side_by_side
from offbench.words import number, percent

_KEY = "plain and standard are shares of CUDA's speed. × CPU is standard's speed over the host's."
_PARTS = (*ROLES, "× CPU")
_MOST_ACROSS = 2  # configs in 80 columns


def _across(cells: Sequence[str]) -> str:
    return " ".join(cell.rjust(len(part)) for cell, part in zip(cells, _PARTS, strict=True))


def _cell(own: Sequence[ApplicationScore]) -> str:
    """Geometric means, of what all of these have."""

    def mean(values: Sequence[float | None]) -> float | None:
        return geometric_mean(filter(None, values)) if values and all(values) else None

    shares = (mean([each.shares.get(role) for each in own]) for role in ROLES)
    over_cpu = mean([each.over_cpu for each in own])
    cells = (percent(share) if share else "-" for share in shares)
    return _across([*cells, number(over_cpu) if over_cpu else "-"])


def _table(found: Sequence[ApplicationScore], device: str, places: Sequence[Place]) -> Table:
    by_name = grouped((each for each in found if each.place in places), lambda each: each.name)
    rows = [
        [name, *(_cell([each for each in own if each.place == place]) for place in places)]
        for name, own in by_name.items()
    ]
    if len(rows) > 1:
        every = ([each for each in found if each.place == place] for place in places)
        means = (_cell(own if len(own) == len(rows) else []) for own in every)
        rows.append([marked(cell, Tone.STRONG) for cell in ("geometric mean", *means)])
    header = ["application", *headings([(name, _across(_PARTS)) for name in column_names(places)])]
    return Table(f"Whole applications, on {device}", header, rows, caption=_KEY, numeric=header[1:])


def tables(found: Sequence[ApplicationScore]) -> list[Table]:
    devices = side_by_side((each.figure for each in found), _MOST_ACROSS)
    return [_table(found, device, places) for device, places in devices]
