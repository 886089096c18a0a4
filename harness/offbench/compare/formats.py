"""Comparisons in each of the formats. CSV and JSON have the same fields for each case."""

import json
import sys
from collections.abc import Iterable, Sequence
from itertools import chain

from offbench.analysis.cases import PLACE_COLUMNS, Case
from offbench.analysis.series import Series
from offbench.analysis.stats import LEVEL
from offbench.compare import first_screen, text
from offbench.compare.cases import Comparison, Correction, Result
from offbench.compare.cautions import base_warning, cautions
from offbench.compare.checks import checks_of
from offbench.compare.differences import differences
from offbench.compare.gate import Gate
from offbench.output import junit
from offbench.output.gate import Check
from offbench.output.text import markdown, terminal, write
from offbench.results.writer import csv_line
from offbench.words import joined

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


def _side_cells(series: Series | None) -> Iterable[object]:
    return (series.median, series.status, len(series.rows)) if series else (None, None, None)


def _cells(comparison: Comparison, result: Result) -> Sequence[object]:
    """In the order of `_FIELDS`."""
    evidence = ("one-launch" if result.weak else "launches") if result.estimate else None
    return (
        *result.case,
        *(result.unit, *(result.estimate or [None] * 3), result.verdict, evidence, result.note),
        *(*_side_cells(result.base), *_side_cells(result.other)),
        *(comparison.base.name, comparison.other.name),
        *chain(*(place or [None] * len(PLACE_COLUMNS) for place in result.places)),
        result.chance,
        *(result.correction or [None] * len(Correction._fields)),
        *(result.is_control, result.kernel_change),
    )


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
                "base": group.base.columns,
                "other": group.other.columns,
            }
            for group in comparison.groups
            if group.base and group.other and (mean := group.geometric_mean())
        ],
    }


def _json_text(comparisons: Sequence[Comparison]) -> str:
    whole = {
        "threshold": comparisons[0].threshold,
        "level": LEVEL,
        "comparisons": list(map(_overview, comparisons)),
        "cases": [
            dict(zip(_FIELDS, _cells(c, r), strict=True)) for c in comparisons for r in c.listed
        ],
    }
    return json.dumps(whole, check_circular=False) + "\n"


def _suite(comparison: Comparison, checks: list[Check]) -> tuple[str, list[Check], dict[str, str]]:
    properties = {name: f"{base} -> {other}" for name, base, other in differences(comparison)}
    if said := joined(*cautions(comparison)):
        properties["cautions"] = said
    return f"{comparison.other.name} against {comparison.base.name}", checks, properties


def show(
    comparisons: Sequence[Comparison], gate: Gate, form: str, *, changes_only: bool
) -> list[Check]:
    """Writes them in that format. Returns the checks of the gate, if one was asked for."""
    if changes_only:
        comparisons = [each._replace(listed=gate.changes(each)) for each in comparisons]
    checks = checks_of(comparisons, gate) if any(gate) else []
    if form in ("table", "markdown"):
        document = chain(
            first_screen.changes(comparisons, gate, in_full=changes_only),
            first_screen.outcome(list(chain(*checks))) if any(gate) else (),
            () if changes_only else text.every_case(comparisons),
        )
        write(terminal().render(document) if form == "table" else markdown(document), form)
    elif form == "csv":
        sys.stderr.writelines(terminal(stderr=True).render(text.overview(comparisons)))
        records = (_cells(each, result) for each in comparisons for result in each.listed)
        write(map(csv_line, chain([_FIELDS], records)), form)
    else:
        for warning in dict.fromkeys(chain(*map(base_warning, comparisons))):
            print(f"offbench compare: {warning}", file=sys.stderr)
        if form == "json":
            write([_json_text(comparisons)], form)
        else:  # With no gate, JUnit shows what --fail-slower would find.
            suites = map(_suite, comparisons, checks or checks_of(comparisons, Gate(slower=True)))
            write([junit.document("offbench compare", suites)], form)
    return list(chain(*checks))
