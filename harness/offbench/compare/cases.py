"""Comparing two sides case by case."""

import statistics
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from offbench.analysis.cases import Case, Place, grouped
from offbench.analysis.peaks import is_past_peak
from offbench.analysis.programs import Declared, Programs, declared_for
from offbench.analysis.selection import EVERYTHING, Selection
from offbench.analysis.series import Series, by_case_and_place, spread_failures, summarise
from offbench.analysis.stats import Estimate, Measurement, estimate_ratios
from offbench.analysis.threshold import DEFAULT_THRESHOLD, LARGE_CHANGE
from offbench.compare.controls import Control, Pair, control_of, shared_with_case
from offbench.compare.pairing import matcher
from offbench.results.row import Row
from offbench.words import joined

VERDICTS = ("faster", "slower", "same", "unclear")
CHANGES = VERDICTS[:2]
# What is said of a case that has no pair of values to judge.
OUTCOMES = ("broke", "fixed", "not-ok", "only-base", "only-other")
_RESOURCES = {
    "registers": "registers",
    "team_bytes": "team bytes",
    "stack_bytes": "stack bytes",
    "kernel_mode": "mode",
}


class Side(NamedTuple):
    name: str
    rows: Sequence[tuple[Place, Row]]
    programs: Mapping[str, Declared] = {}
    settings: Mapping[str, str] = {}  # from its run.json, where it has one
    assemblers: Mapping[str, str] = {}  # by config, where run.json records them
    unfinished_run: str = ""  # its run's name, if that was cut short


class Correction(NamedTuple):
    """What a control did to a case's ratio."""

    control: str
    weight: float
    raw_ratio: float  # as measured
    control_ratio: float  # the control's own, which is better above 1 too
    withheld: bool  # whether a change became `unclear`, as the machine may explain it


@dataclass(slots=True)
class Result:
    """One case on both sides, or on one. The estimate's ratio is better above 1."""

    case: Case
    base: Series | None
    other: Series | None
    verdict: str = "unclear"
    estimate: Estimate | None = None
    note: str = ""
    higher_is_better: bool | None = None
    chance: float | None = None  # that some case is this clearly `slower` with nothing changed
    # The launches that the verdict may rest on: as measured, as corrected, or both.
    readings: tuple[Pair, ...] = ()
    correction: Correction | None = None
    is_control: bool = False  # of other cases
    shows_machine: bool = False  # a control that the change under test can't have moved
    kernel_change: str = ""

    @property
    def places(self) -> tuple[Place | None, Place | None]:
        return self.base.place if self.base else None, self.other.place if self.other else None

    @property
    def sides(self) -> list[Series]:
        """Those that it has, the base first."""
        return [series for series in (self.base, self.other) if series]

    @property
    def place(self) -> Place:
        return self.sides[-1].place

    @property
    def rows(self) -> list[Row]:
        return [row for series in self.sides for row in series.rows]

    @property
    def unit(self) -> str:
        return self.sides[0].unit or self.sides[-1].unit

    @property
    def experiment(self) -> object:
        """The same for every metric of a case in one pair of places."""
        return self.case.without_metric, self.places

    @property
    def weak(self) -> bool:
        """Whether the ratio rests on one launch of either side."""
        return self.estimate is not None and any(len(side.values) == 1 for side in self.sides)


class Group(NamedTuple):
    """The results of one benchmark for one pair of places."""

    benchmark: str
    base: Place | None
    other: Place | None
    results: list[Result]

    def ratios(self) -> list[float]:
        return [result.estimate.ratio for result in self.results if result.estimate]

    def geometric_mean(self) -> float | None:
        return statistics.geometric_mean(ratios) if (ratios := self.ratios()) else None

    def crosses_kinds(self) -> bool:
        kinds = {place.kind for place in (self.base, self.other) if place}
        return len(kinds - {""}) > 1


class Comparison(NamedTuple):
    base: Side
    other: Side
    results: list[Result]
    groups: list[Group]
    listed: list[Result]  # those that CSV, JSON and JUnit give, in their order
    threshold: float
    by: str = ""  # the column that divides one run into the sides; empty for two runs
    base_guessed: bool = False  # the user named none

    @property
    def across_variants(self) -> bool:
        return self.by == "variant"

    def tally(self) -> dict[str, int]:
        counts = Counter(result.verdict for result in self.results)
        return {verdict: counts[verdict] for verdict in VERDICTS + OUTCOMES}

    def unfinished_runs(self) -> list[str]:
        runs = dict.fromkeys((self.base.unfinished_run, self.other.unfinished_run))
        return list(filter(None, runs))


def _outcome(base: Series, other: Series) -> tuple[str, str]:
    """What to say, and why, where a side is not `ok`."""
    if base.status == "ok":
        return "broke", other.note
    if other.status == "ok":
        return "fixed", f"was {base.note}"
    return "not-ok", f"{base.status}, now " * (other.status != base.status) + other.note


def _obstacle(base: Series, other: Series, higher_is_better: bool | None) -> str:
    """Why two `ok` series have no ratio, or nothing."""
    units = {row.unit for row in base.rows + other.rows}
    if len(units) > 1:
        return f"no ratio: the units differ ({', '.join(sorted(units))})"
    if higher_is_better is None:
        return f"no ratio: the unit {base.unit!r} does not say which way is better"
    values = base.values + other.values
    if min(values) <= 0 and min(values) != max(values):
        return "no ratio: a value is zero or negative"
    return ""


def _measurement(series: Series) -> Measurement:
    if series.values[0] <= 0:  # Then every value on both sides is this one, and the ratio is 1.
        return Measurement([1.0] * len(series.values))
    row = series.rows[0]
    if row.ci_low is None or row.ci_high is None or row.samples in (1, 2):
        return Measurement(series.values)
    return Measurement(series.values, (row.ci_low, row.ci_high))


def _estimate(results: Sequence[Result], pairs: Sequence[Pair], threshold: float) -> None:
    for result, pair, estimate in zip(results, pairs, estimate_ratios(pairs), strict=True):
        result.readings = (pair,)
        result.estimate = estimate if result.higher_is_better else estimate.inverse()
        result.verdict = result.estimate.verdict(threshold)
        if estimate.low is None:
            result.note = "no interval: one reading shows no noise"


def _movement(control: Estimate, threshold: float) -> str:
    """The control's verdict. With one launch a side it has no interval, and its ratio decides."""
    return (control if control.low else Estimate(*[control.ratio] * 3)).verdict(threshold)


def _has_moved(control: Estimate, raw: Estimate, threshold: float) -> bool:
    """A control whose ratio is far from 1 has moved, even if its noise leaves that unclear."""
    still = min(threshold, DEFAULT_THRESHOLD)
    if _movement(control, still) in CHANGES:
        return True
    beyond_noise = raw.verdict(threshold) in CHANGES
    return control.factor > (1 + still if beyond_noise else LARGE_CHANGE)


def _correct(
    results: Sequence[Result], programs: Programs, threshold: float, *, in_one_run: bool
) -> None:
    """Judges again each case that has a control.

    If the control moved and shares its run or its source with the case, the change under test may
    have moved both, so the case is judged as measured. If any other control moved, its weight is
    an extrapolation. A change then stands only if it shows with no correction and with a full one.
    """
    found: list[tuple[Result, Control, Pair, Estimate, str]] = []
    for r in results:
        if r.base and r.other and r.estimate:
            control = control_of(r.base, r.other, bool(r.higher_is_better))
            if control:
                declared = declared_for(r.case.benchmark, programs)
                shared = shared_with_case(r.base, r.other, declared, in_one_run=in_one_run)
                found.append((r, control, r.readings[0], r.estimate, shared))
    _estimate([f[0] for f in found], [c.corrected(pair) for _, c, pair, *_ in found], threshold)
    fully = estimate_ratios([control.corrected(pair, 1) for _, control, pair, *_ in found])
    machines = estimate_ratios([control.speeds() for _, control, *_ in found])
    shows_machine: dict[object, bool] = {}
    for (result, control, pair, raw, shared), full, own in zip(found, fully, machines, strict=True):
        weight, withheld = control.weight, False
        extremes = (raw, full if result.higher_is_better else full.inverse())
        if shared and _has_moved(own, raw, threshold):
            result.estimate, result.verdict, weight = raw, raw.verdict(threshold), 0
            result.note = joined(
                result.note, f"as measured: {control.name} moved, and shares its {shared}", by="; "
            )
        elif result.verdict in CHANGES and (moved := _movement(own, threshold)) in CHANGES:
            withheld = any(each.verdict(threshold) != result.verdict for each in extremes)
            if withheld:
                result.verdict = "unclear"
                result.note = f"withheld: {control.name} was {moved} beside it"
        # Noise in the control can decide which reading is used, so the gate allows for both.
        result.readings += (pair,) * bool(shared)
        result.correction = Correction(control.name, weight, raw.ratio, own.ratio, withheld)
        key = result.case.benchmark, control.name, result.places
        shows_machine[key] = shows_machine.get(key, True) and not shared
    for result in results if shows_machine else ():
        key = result.case.benchmark, result.case.variant, result.places
        result.is_control = key in shows_machine
        result.shows_machine = shows_machine.get(key, False)


def _kernel_change(base: Row, other: Row) -> str:
    """Such as `registers 64 to 255, mode spmd to generic`. What a side lacks is left out."""
    values = ((label, getattr(base, c), getattr(other, c)) for c, label in _RESOURCES.items())
    changed = (f"{name} {a} to {b}" for name, a, b in values if a != b and not {a, b} & {None, ""})
    return joined(*changed, by=", ")


def _note_kernel_changes(results: Sequence[Result]) -> None:
    """One row of a case describes its kernel, and every metric of the case gets what changed."""
    changes = {
        r.experiment: change
        for r in results
        if r.base and r.other and (r.base.rows[0].registers is not None)
        if (change := _kernel_change(r.base.rows[0], r.other.rows[0]))
    }
    for result in results if changes else ():
        result.kernel_change = changes.get(result.experiment, "")


def _judge(results: Sequence[Result], programs: Programs, threshold: float) -> None:
    measured, pairs = [], []
    for result in results:
        base, other = result.base, result.other
        if not (base and other):
            result.verdict = "only-base" if base else "only-other"
            result.note = result.sides[0].note
        elif not base.status == other.status == "ok":
            result.verdict, result.note = _outcome(base, other)
        else:
            declared = declared_for(result.case.benchmark, programs)
            result.higher_is_better = declared.higher_is_better(result.case.metric, base.unit)
            result.note = _obstacle(base, other, result.higher_is_better)
            if not result.note:
                measured.append(result)
                pairs.append((_measurement(base), _measurement(other)))
    _estimate(measured, pairs, threshold)


def _matched(
    base: Side, other: Side, variant: str | None, *, across_kinds: bool
) -> Iterator[Result]:
    ours, theirs = by_case_and_place(base.rows, variant), by_case_and_place(other.rows, variant)
    spread_failures(ours, theirs)
    configs = [{place.config for place, _ in side.rows} for side in (base, other)]
    pairs = matcher(*configs, across_kinds=across_kinds)
    for case in ours | theirs:
        left, right = ours.pop(case, {}), theirs.pop(case, {})
        for a, b in pairs(tuple(left), tuple(right)):
            named = case if b or variant is None else case._replace(variant=base.name)
            yield Result(named, a and summarise(a, left[a]), b and summarise(b, right[b]))


def compare(
    base: Side,
    other: Side,
    threshold: float = DEFAULT_THRESHOLD,
    *,
    across_kinds: bool = False,
    by: str = "",
    only: Selection = EVERYTHING,
    controls: bool = True,
) -> Comparison:
    """Every case of either side, with its verdict. By variant, each side is one variant."""
    variant = other.name if by == "variant" else None
    matched = list(_matched(base, other, variant, across_kinds=across_kinds))
    _note_kernel_changes(matched)
    results = [result for result in matched if only.takes_case(result.case)]
    programs = {**base.programs, **other.programs}
    _judge(results, programs, threshold)
    if controls:
        _correct(results, programs, threshold, in_one_run=bool(by))
    for result in results:
        if any(map(is_past_peak, result.rows)):
            result.note = joined("far past the device's peak", result.note, by="; ")
    alike = grouped(results, lambda result: (result.case.benchmark, *result.places))
    groups = [Group(*key, same) for key, same in alike.items()]
    groups.sort(key=lambda group: group.base is None or group.other is None)
    listed = [result for group in groups for result in group.results]
    return Comparison(base, other, results, groups, listed, threshold, by)
