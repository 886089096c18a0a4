"""What a gate had to look at and could not: an unfinished run, a lost GPU or a lost program."""

from collections.abc import Iterator, Sequence

from offbench.analysis.cases import ALL_DEVICES, Place, grouped
from offbench.analysis.programs import DEVICE_TIME
from offbench.compare.cases import Comparison, Result
from offbench.compare.gate import lost_its_trace
from offbench.output.gate import Check, Outcome
from offbench.words import counted


def is_judged(result: Result) -> bool:
    told = result.estimate is not None or result.verdict in ("broke", "fixed")
    return told and not lost_its_trace(result)


def _has_a_gpu(results: Sequence[Result]) -> bool:
    sides = (side for result in results for side in (result.base, result.other) if side)
    return any(side.place.kind == "gpu" or side.status == "fallback" for side in sides)


def _expected(comparison: Comparison) -> Iterator[tuple[Place, Result]]:
    for result in comparison.results:
        if result.base and result.base.status == "ok" and result.case.metric != DEVICE_TIME:
            yield result.base.place, result


def _lost_programs(comparison: Comparison) -> Iterator[Check]:
    """On each device of the base. A suite that drops a few cases is left to --fail-missing."""
    programs = grouped(_expected(comparison), lambda pair: (pair[1].case.benchmark, pair[0]))
    for (benchmark, place), own in programs.items():
        lost = sum(result.other is None for _, result in own)
        if 2 * lost > len(own):
            lacks = f"{comparison.other.name} lacks {lost:,} of {counted(len(own), 'case')}"
            name = f"{place.family} on {place.short_label}"
            yield Check(benchmark, name, Outcome.NOT_SEEN, lacks)


def _lost_devices(comparison: Comparison) -> Iterator[Check]:
    offloaded = (
        (place, result)
        for place, result in _expected(comparison)
        if place.kind != "host" and place.device != ALL_DEVICES
    )
    for device, own in grouped(offloaded, lambda pair: pair[0].short_label).items():
        if all(result.other is None for _, result in own):
            lacks = f"{comparison.other.name} has none of its {counted(len(own), 'case')}"
            yield Check("comparison", device, Outcome.NOT_SEEN, lacks)


def _gaps(comparison: Comparison, judged: Sequence[Result]) -> Iterator[Check]:
    base, other = comparison.base, comparison.other
    for run in filter(None, dict.fromkeys((base.unfinished_run, other.unfinished_run))):
        unfinished = f"{run} has not finished. offbench run --resume completes it"
        yield Check("comparison", "whole run", Outcome.NOT_SEEN, unfinished)
    # Devices and variants are meant to have cases of their own.
    alike = comparison.by not in ("device", "variant")
    both = f"has a ratio between {base.name} and {other.name}"
    if not judged:
        yield Check("comparison", "any case", Outcome.NOT_SEEN, f"no case {both}")
    elif alike and _has_a_gpu(comparison.results) and not _has_a_gpu(judged):
        yield Check("comparison", "any GPU", Outcome.NOT_SEEN, f"no case on a GPU {both}")
    # A suite gives some programs to one build alone, and its run has a row for all that it planned.
    if comparison.by in ("config", "compiler") and base.settings:
        yield from _lost_devices(comparison)
    elif alike:
        yield from _lost_programs(comparison)


def gaps(comparisons: Sequence[Comparison]) -> list[list[Check]]:
    """For each comparison. A host's variant meets no device's, so variants count together."""
    judged = [list(filter(is_judged, comparison.results)) for comparison in comparisons]
    anywhere = next(filter(None, judged), [])
    return [
        list(_gaps(comparison, anywhere if comparison.across_variants else own))
        for comparison, own in zip(comparisons, judged, strict=True)
    ]
