"""The section of a benchmark that has none of its own, and the pieces that others borrow."""

from collections.abc import Sequence
from functools import partial

from offbench.analysis.cases import grouped, representatives
from offbench.analysis.programs import DEVICE_TIME, STANDARD, TUNED, Declared
from offbench.findings import figures
from offbench.findings.ranking import Ranking
from offbench.report.content import Chart, Display, Finding, Section, findings_on, past_peak_warning
from offbench.report.sections.generic import charts
from offbench.report.sections.generic.sentences import WITH_PTX, parts, verdicts
from offbench.report.sections.generic.tables import variant_tables
from offbench.results.row import Row
from offbench.words import joined

MOST_LINES = 30  # of a table that has every size


def _rankings(declared: Declared, rows: Sequence[Row]) -> list[Ranking]:
    """One for each metric, the main one first."""
    metrics = grouped(figures(rows), lambda f: (f.row.metric, f.row.unit))
    step = {metric: index for index, metric in enumerate(declared.better)}
    # A lone metric's charts keep their names whether or not the device was timed beside it.
    several = sum(metric != DEVICE_TIME for metric, _ in metrics) > 1
    return [
        Ranking(
            metrics[metric, unit],
            declared.higher_is_better(metric, unit),
            metric if several or metric == DEVICE_TIME or not unit else "",
            across_kinds=True,
        )
        for metric, unit in sorted(metrics, key=lambda key: step.get(key[0], len(step)))
    ]


def _charts(benchmark: str, declared: Declared, ranking: Ranking) -> list[Chart]:
    name = joined(benchmark, ranking.metric)
    caption = "Each variant at the largest size that it ran. Every result was checked."
    if declared.whole:
        caption = "Every launch exited with code 0. Its output was not checked."
        return [*charts.variants(ranking, f"{name} regions", f"Regions of {name}", caption)]
    return [
        *charts.variants(ranking, f"{name} variants", f"Variants of {name}", caption),
        charts.sweep(ranking, f"{name} against size", f"{name} against size"),
        *charts.compilers(ranking, name),
    ]


def section(benchmark: str, declared: Declared, rows: Sequence[Row]) -> Section:
    """`rows` are that benchmark's, and at least one has a value."""
    every = _rankings(declared, rows)
    # The shipped application kernels are those with a reference in CUDA, whether or not it ran.
    is_shipped = "CUDA" in {row.reference for row in rows}.union(declared.references.values())
    roles = grouped({row.variant for row in rows}, declared.role)
    extended = dict.fromkeys(
        roles.get(TUNED, ()) if is_shipped and STANDARD in roles else (), WITH_PTX
    )
    said = [
        findings_on(each.by_place.values(), partial(verdicts, each, extended=extended))
        for each in every
    ]
    if declared.whole:
        said = [findings_on(every[0].by_place.values(), partial(parts, declared.whole))]
    doubts = past_peak_warning(figure.row for each in every for figure in each.found)
    leading = representatives(every[0].by_place)
    return Section(
        benchmark,
        findings=[*(Finding(None, text) for text in doubts), *(f for own in said for f in own)],
        charts=[chart for ranking in every for chart in _charts(benchmark, declared, ranking)],
        headlines=[finding for finding in said[0] if finding.place in leading],
        display=Display.FOLDED if is_shipped else Display.OPEN,
        ranking=every[0],
        terminal_tables=[t for each in every for t in variant_tables(each, rows, MOST_LINES)],
    )
