"""What a reader must know before the numbers, to tell how far to trust them."""

import statistics
from collections.abc import Callable, Iterator, Sequence

from offbench.analysis.cases import Case
from offbench.analysis.programs import DEVICE_TIME
from offbench.analysis.series import Series
from offbench.compare.cases import CHANGES, Comparison
from offbench.report.content import past_peak_warning
from offbench.results.row import Row
from offbench.words import counted, listed, number, printable

Pairs = Sequence[tuple[Series, Series]]

_FEWEST_SHIFTED, _LONGEST_SHIFT_US, _SHIFT_SPREAD = 4, 50, 0.25

_METHODS: dict[str, Callable[[Row], bool]] = {
    "bound to a CPU": lambda row: row.cpu is not None,
    "sampled in turns with a control": lambda row: bool(row.control),
}
_DISTURBANCES: dict[str, Callable[[Row], bool]] = {
    "was throttled": lambda row: row.throttled not in ("", "no"),
    "had other processes": lambda row: bool(row.other_processes),
}


def _method_caution(pairs: Pairs) -> Iterator[str]:
    alike = [(base, other) for base, other in pairs if base.place.kind == other.place.kind]
    found = []
    for method, holds in _METHODS.items():
        used = [tuple(any(map(holds, side.rows)) for side in pair) for pair in alike]
        for side, pattern in (("base", (True, False)), ("other", (False, True))):
            if count := used.count(pattern):
                found.append(f"only the {side} was {method} in {counted(count, 'case')}")
    if found:
        yield f"The method differs, which can move a figure by itself: {listed(found)}."


def _disturbances(pairs: Pairs) -> Iterator[str]:
    for what, holds in _DISTURBANCES.items():
        base, other = (sum(any(map(holds, pair[side].rows)) for pair in pairs) for side in (0, 1))
        if base or other:
            yield f"The GPU {what} in {counted(base, 'case')} of the base and {other} of the other."


def _kinds_apart(comparison: Comparison) -> bool:
    """Whether some case went uncompared only because its sides ran on different kinds of device."""

    def kinds(verdict: str) -> dict[Case, str]:
        alone = (result for result in comparison.results if result.verdict == verdict)
        if comparison.across_variants:
            return {result.case._replace(variant=""): result.place.kind for result in alone}
        return {result.case: result.place.kind for result in alone}

    ours, theirs = kinds("only-base"), kinds("only-other")
    return any(ours.get(case, kind) != kind for case, kind in theirs.items())


def base_warning(comparison: Comparison) -> Iterator[str]:
    if comparison.base_guessed:
        yield (
            f"Warning: --base was not given, so offbench chose the {comparison.by} "
            f"{printable(comparison.base.name)}. With the sides swapped, slower would read faster."
        )


def _control_cautions(comparison: Comparison) -> Iterator[str]:
    corrections = [result.correction for result in comparison.results if result.correction]
    if corrected := sum(correction.weight > 0 for correction in corrections):
        withheld = sum(correction.withheld for correction in corrections)
        yield (
            f"Controls corrected the ratio of {counted(corrected, 'case')}"
            + f", and withheld {counted(withheld, 'verdict')}" * bool(withheld)
            + ". --no-control judges the figures as measured."
        )
    controls = [result for result in comparison.results if result.shows_machine and result.estimate]
    if moved := sum(result.verdict in CHANGES for result in controls):
        yield (
            f"The machine, driver or library changed speed in {moved} of "
            f"{counted(len(controls), 'case')} that no compiler touches. These never fail the gate."
        )


def _microseconds(series: Series) -> float | None:
    """A rate's time is known where it has a share of a control."""
    if series.unit == "us":
        return series.median
    times = [row.control_us / row.share for row in series.rows if row.control_us and row.share]
    return statistics.median(times) if times else None


def _common_shift(comparison: Comparison) -> Iterator[str]:
    moves = {}
    for result in comparison.results:
        if result.verdict in CHANGES and result.case.metric != DEVICE_TIME:
            before, after = map(_microseconds, result.sides)
            if before and after:
                moves[result.experiment] = before, after - before
    usual = statistics.median_low([move for _, move in moves.values()] or [0])
    alike = [t for t, move in moves.values() if abs(move - usual) < _SHIFT_SPREAD * abs(usual)]
    # Among cases of one length, a common ratio would look the same.
    is_shift = len(alike) >= _FEWEST_SHIFTED and max(alike) >= 2 * min(alike)
    if is_shift and abs(usual) <= _LONGEST_SHIFT_US:
        yield (
            f"{len(alike)} of the changed cases take about {number(abs(usual))} us "
            f"{'more' if usual > 0 else 'less'}, whatever their length. That points to the cost of "
            "a launch rather than to their kernels."
        )


def cautions(comparison: Comparison) -> Iterator[str]:
    pairs = [(r.base, r.other) for r in comparison.results if r.base and r.other and r.estimate]
    if not comparison.across_variants:
        yield from _method_caution(pairs)
    yield from base_warning(comparison)
    yield from (f"The run {run} has not finished." for run in comparison.unfinished_runs())
    yield from past_peak_warning(row for result in comparison.results for row in result.rows)
    yield from _control_cautions(comparison)
    yield from _disturbances(pairs)
    yield from _common_shift(comparison)
    crossed = dict.fromkeys(
        f"{group.other.kind} against {group.base.kind}"
        for group in comparison.groups
        if group.base and group.other and group.crosses_kinds()
    )
    if crossed:
        yield f"Different kinds of device are compared, as asked: {', '.join(crossed)}."
    elif _kinds_apart(comparison):
        yield (
            "Some cases ran on different kinds of device (gpu, emulated, host) and are not "
            "compared. --across-kinds compares them."
        )
    if not any(result.base and result.other for result in comparison.results):
        yield "The two sides have no case in common, so nothing was compared."
    if weak := sum(result.weak for result in comparison.results):
        yield (
            f"The evidence is weaker for {counted(weak, 'case')} with one launch on a side: "
            "samples within one process understate the noise. Use offbench run --launches 5."
        )
    if bool(comparison.base.settings) != bool(comparison.other.settings):
        yield "Only one side has a run.json, so driver and settings are not compared."
