"""The output for programs: CSV and JSON, with the same fields for each case."""

import json
from collections.abc import Iterator, Sequence

from offbench.analysis.cases import PLACE_COLUMNS, Case
from offbench.analysis.series import Series
from offbench.analysis.stats import LEVEL
from offbench.compare.cases import Comparison, Correction, Result
from offbench.compare.cautions import cautions
from offbench.compare.differences import differences
from offbench.results.writer import csv_line

_SIDES = ("base", "other")
_FIELDS = (
    *Case._fields,
    *("unit", "ratio", "ratio_low", "ratio_high", "verdict", "evidence", "note"),
    *(f"{side}_{name}" for side in _SIDES for name in ("value", "status", "launches")),
    *_SIDES,
    *(f"{side}_{name}" for side in _SIDES for name in PLACE_COLUMNS),
    "chance",
    *Correction._fields,
    *("is_control", "kernel_change"),
)

Cells = tuple[object, ...]
Listed = Sequence[Sequence[Result]]  # for each comparison, the cases to write


def _side_cells(series: Series | None) -> Cells:
    return (series.median, series.status, len(series.rows)) if series else (None, None, None)


def _own_cells(result: Result) -> Cells:
    return (
        *result.case,
        result.unit,
        *(result.estimate or (None, None, None)),
        result.verdict,
        ("one-launch" if result.weak else "launches") if result.estimate else None,
        result.note,
        *_side_cells(result.base),
        *_side_cells(result.other),
    )


def _records(comparisons: Sequence[Comparison], listed: Listed) -> Iterator[Cells]:
    nowhere = (None,) * len(PLACE_COLUMNS)
    for comparison, results in zip(comparisons, listed, strict=True):
        names = comparison.base.name, comparison.other.name
        for result in results:
            base, other = result.places
            places = (*(base or nowhere), *(other or nowhere))
            correction = result.correction or (None,) * len(Correction._fields)
            why = (*correction, result.is_control, result.kernel_change)
            yield (*_own_cells(result), *names, *places, result.chance, *why)


def csv_lines(comparisons: Sequence[Comparison], listed: Listed) -> Iterator[str]:
    return map(csv_line, [_FIELDS, *_records(comparisons, listed)])


def _overview(comparison: Comparison) -> dict[str, object]:
    return {
        "base": comparison.base.name,
        "other": comparison.other.name,
        "differences": [difference._asdict() for difference in differences(comparison)],
        "cautions": list(cautions(comparison)),
        "counts": comparison.tally(),
        "geometric_means": [
            {
                "benchmark": group.benchmark,
                "ratio": mean,
                "cases": len(group.ratios()),
                "base": dict(zip(PLACE_COLUMNS, group.base, strict=True)),
                "other": dict(zip(PLACE_COLUMNS, group.other, strict=True)),
            }
            for group in comparison.groups
            if group.base and group.other and (mean := group.geometric_mean())
        ],
    }


def json_text(comparisons: Sequence[Comparison], listed: Listed, threshold: float) -> str:
    cases = [dict(zip(_FIELDS, cells, strict=True)) for cells in _records(comparisons, listed)]
    overviews = list(map(_overview, comparisons))
    whole = {"threshold": threshold, "level": LEVEL, "comparisons": overviews, "cases": cases}
    return json.dumps(whole, check_circular=False)
