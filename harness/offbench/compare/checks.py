"""The gate's checks: one for each case, and one for each thing that it could not look at."""

from collections.abc import Iterator, Sequence

from offbench.analysis.cases import ALL_DEVICES, Place, collected, metric_label
from offbench.analysis.programs import DEVICE_TIME
from offbench.compare.cases import Comparison, Result
from offbench.compare.gate import Gate, lost_its_trace
from offbench.compare.text import in_one_line
from offbench.output.gate import Check, Outcome
from offbench.words import counted


def _is_judged(result: Result) -> bool:
    told = result.estimate is not None or result.verdict in ("broke", "fixed")
    return told and not lost_its_trace(result)


def check_of(result: Result, outcome: Outcome) -> Check:
    name = f"{metric_label(result.case)}, {result.place.family} on {result.place.short_label}"
    return Check(result.case.benchmark, name, outcome, in_one_line(result))


def _of_case(result: Result, gate: Gate) -> Check:
    outcome = Outcome.PASSED if _is_judged(result) else Outcome.SKIPPED
    return check_of(result, Outcome.FAILED if gate.fails(result) else outcome)


def _has_a_gpu(results: Sequence[Result]) -> bool:
    sides = (side for result in results for side in result.sides)
    return any(side.place.kind == "gpu" or side.status == "fallback" for side in sides)


def _expected(comparison: Comparison) -> Iterator[tuple[str, Place, bool]]:
    """For each case that is ok in the base: its benchmark, its place, and whether it is lost."""
    for result in comparison.results:
        if result.base and result.base.status == "ok" and result.case.metric != DEVICE_TIME:
            yield result.case.benchmark, result.base.place, result.other is None


def _lost_programs(comparison: Comparison) -> Iterator[Check]:
    """On each device of the base. A suite that drops a few cases is left to --fail-missing."""
    programs = collected(((name, place), lost) for name, place, lost in _expected(comparison))
    for (benchmark, place), lost in programs.items():
        if 2 * sum(lost) > len(lost):
            lacks = f"{comparison.other.name} lacks {sum(lost):,} of {counted(len(lost), 'case')}"
            name = f"{place.family} on {place.short_label}"
            yield Check(benchmark, name, Outcome.NOT_SEEN, lacks)


def _lost_devices(comparison: Comparison) -> Iterator[Check]:
    devices = collected(
        (place.short_label, lost)
        for _, place, lost in _expected(comparison)
        if place.kind != "host" and place.device != ALL_DEVICES
    )
    for device, lost in devices.items():
        if all(lost):
            lacks = f"{comparison.other.name} has none of its {counted(len(lost), 'case')}"
            yield Check("comparison", device, Outcome.NOT_SEEN, lacks)


def _gaps(comparison: Comparison, judged: Sequence[Result]) -> Iterator[Check]:
    base, other = comparison.base, comparison.other
    for run in comparison.unfinished_runs():
        unfinished = f"{run} has not finished. offbench run --resume completes it"
        yield Check("comparison", "whole run", Outcome.NOT_SEEN, unfinished)
    # Devices and variants are meant to have cases of their own.
    alike = comparison.by not in ("device", "variant")
    both = f"has a ratio between {base.name} and {other.name}"
    if not judged:
        yield Check("comparison", "any case", Outcome.NOT_SEEN, f"no case {both}")
    elif alike and _has_a_gpu(comparison.results) and not _has_a_gpu(judged):
        yield Check("comparison", "any GPU", Outcome.NOT_SEEN, f"no case on a GPU {both}")
    # A suite may give a program to one build alone. A run folder has a row for each planned case,
    # so within one, a program that a build lacks was never planned for it.
    if comparison.by in ("config", "compiler") and base.settings:
        yield from _lost_devices(comparison)
    elif alike:
        yield from _lost_programs(comparison)


def checks_of(comparisons: Sequence[Comparison], gate: Gate) -> list[list[Check]]:
    """Those of each comparison."""
    judged = [list(filter(_is_judged, comparison.results)) for comparison in comparisons]
    # A host's variant meets no device's, so between variants one judged comparison is enough.
    anywhere = next(filter(None, judged), [])
    return [
        [_of_case(result, gate) for result in comparison.listed]
        + list(_gaps(comparison, anywhere if comparison.across_variants else own))
        for comparison, own in zip(comparisons, judged, strict=True)
    ]
