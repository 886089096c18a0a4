"""The findings and charts of a benchmark that has no section of its own."""

from collections.abc import Collection, Sequence

from offbench.analysis import charts
from offbench.analysis.cases import Place, grouped
from offbench.analysis.contest import WITH_PTX, Contest
from offbench.analysis.peaks import past_peak
from offbench.analysis.programs import DEVICE_TIME, Declared
from offbench.findings import by_place, figures_of
from offbench.report.content import Chart, Finding, Section, findings_on
from offbench.results.row import Row
from offbench.words import joined


def is_beside_cuda(benchmark: str, declared: Declared, rows: Sequence[Row]) -> bool:
    """As the shipped application kernels are, even in a run that leaves out their references."""
    labels = {row.reference for row in rows if row.benchmark == benchmark}
    return "CUDA" in labels.union(declared.references.values())


def contests(benchmark: str, declared: Declared, rows: Sequence[Row]) -> list[Contest]:
    """One for each metric, the main one first."""
    metrics = grouped(figures_of(benchmark, rows), lambda f: (f.row.metric, f.row.unit))
    step = {metric: index for index, metric in enumerate(declared.better)}
    # A lone metric's charts keep their names whether or not the device was timed beside it.
    several = sum(metric != DEVICE_TIME for metric, _ in metrics) > 1
    variants = {row.variant for row in rows if row.benchmark == benchmark}
    has_ptx = is_beside_cuda(benchmark, declared, rows) and "standard" in variants
    extended = {"tuned": WITH_PTX} if has_ptx else {}
    return [
        Contest(
            metrics[metric, unit],
            declared.higher_is_better(metric, unit),
            metric if several or metric == DEVICE_TIME or not unit else "",
            across_kinds=True,
            extended=extended,
        )
        for metric, unit in sorted(metrics, key=lambda key: step.get(key[0], len(step)))
    ]


def opening_places(said: Collection[Place]) -> list[Place]:
    """The page opens with one device of each config: GPUs if there are any, else the rest."""
    leading = [place for place in said if place.kind == "gpu"] or said
    alike = grouped(leading, lambda p: (p.hostname, p.config, p.kind, p.name))
    return [same[0] for same in alike.values()]


def _charts(benchmark: str, contest: Contest) -> list[Chart]:
    name = joined(benchmark, contest.metric)
    caption = "Each variant at the largest size that it ran. Every result was checked."
    return [
        *charts.variants(contest, f"{name} variants", f"Variants of {name}", caption),
        charts.sweep(contest, f"{name} against size", f"{name} against size"),
        *charts.compilers(contest, name),
    ]


def section(benchmark: str, every: Sequence[Contest]) -> Section:
    said = [findings_on(by_place(each.found).values(), each.verdicts) for each in every]
    opening = opening_places(by_place(every[0].found))
    doubts = [Finding(None, text) for text in past_peak(f.row for c in every for f in c.found)]
    return Section(
        benchmark,
        findings=[*doubts, *(finding for of_metric in said for finding in of_metric)],
        charts=[chart for contest in every for chart in _charts(benchmark, contest)],
        headlines=[finding for finding in said[0] if finding.place in opening],
    )
