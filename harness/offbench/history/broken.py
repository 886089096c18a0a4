"""The cases that failed in some run, and those that are gone, alone or with their device."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from offbench.analysis.cases import FAILED, Case, Place
from offbench.analysis.programs import DEVICE_TIME
from offbench.analysis.readings import RunReadings
from offbench.history.shapes import FEWEST_RUNS
from offbench.history.tracks import Point

NO_DEVICE, MISSING = "no-device", "missing"  # the statuses of a case that has no row


class Experiment(NamedTuple):
    """A case over all its metrics, with those parts of its place that even a failed row has."""

    case: Case
    family: str
    device: str
    hostname: str  # only where nodes stand side by side

    @property
    def program(self) -> tuple[str, ...]:
        return self.case.benchmark, self.family, self.device, self.hostname


class Trouble(NamedTuple):
    status: str
    note: str


class Broken(NamedTuple):
    place: Place
    troubles: dict[int, Trouble]  # by run
    good: set[int]  # the other runs, of those that have a figure

    @property
    def latest(self) -> Trouble:
        return self.troubles[max(self.troubles)]

    @property
    def state(self) -> str:
        """`broken` to the end, `flaky` if it broke more than once and lately, or else `mended`."""
        runs = sorted(self.troubles.keys() | self.good)
        spells = [is_good for is_good, _ in itertools.groupby(run in self.good for run in runs)]
        since = len(runs) - 1 - runs.index(max(self.troubles))
        if not since:
            return "broken"
        return "flaky" if spells.count(False) > 1 and since < FEWEST_RUNS else "mended"


def experiment_of(case: Case, place: Place, *, by_node: bool) -> Experiment:
    node = place.hostname * by_node
    return Experiment(case.without_metric, place.family, place.device, node)


def _has_lost_device(run: RunReadings, place: Place, *, is_overdue: bool) -> bool:
    """Whether the run should have had the place's device, and has no row from it."""
    of_node = [other for other in run.places if other.hostname == place.hostname]
    others = of_node or list(run.places)
    devices = {other.device for other in others if other.kind in (place.kind, "")}
    if place.kind == "host" or place.device in devices or not others:
        return False
    is_of_config = any(other.family == place.family for other in others)
    return (is_overdue and place.kind == "gpu") or (is_of_config and bool(of_node or not devices))


def _is_overdue(due: Sequence[int], had: Sequence[int]) -> bool:
    """Whether it has been away for longer than usual: a config may run once a week."""
    positions = [due.index(run) for run in had]
    gaps = sorted(after - before - 1 for before, after in itertools.pairwise(positions))
    return len(due) - 1 - positions[-1] > min(gaps[-2:], default=0)


def _absences(
    runs: Sequence[RunReadings], points: Sequence[Point]
) -> Iterator[tuple[int, Trouble]]:
    """The runs that lack a case after it first ran. Only suites that ever had it count."""
    had = {point.run: point for point in points}
    ran = [point.run for point in points if point.reading.status != "skipped"]
    if not ran or len(ran) == len(runs):
        return
    suites = {runs[run].suite for run in had}
    due = [n for n, run in enumerate(runs) if "" in suites or run.suite in {"", *suites}]
    is_overdue, place = _is_overdue(due, list(had)), points[0].place
    for run in due[due.index(ran[0]) :]:
        is_after = run > points[-1].run
        if run in had:
            _, place, reading = had[run]
            if run > ran[-1]:
                yield run, Trouble(reading.status, reading.note)
        elif _has_lost_device(runs[run], place, is_overdue=is_after and is_overdue):
            yield run, Trouble(NO_DEVICE, f"{place.label} is gone")
        elif is_after and (is_overdue or not runs[run].places):
            yield run, Trouble(MISSING, f"missing on {place.label}")


def broken_in(
    runs: Sequence[RunReadings], series: Sequence[tuple[Case, list[Point]]], *, by_node: bool
) -> dict[Experiment, Broken]:
    """A failure with no metric may stand for any case of its program, under another name."""
    places: dict[Experiment, Place] = {}
    failures: dict[Experiment, dict[int, Trouble]] = {}
    absences: dict[Experiment, dict[int, Trouble]] = {}
    figures: dict[object, set[int]] = {}  # by experiment, and by program
    vague: set[tuple[object, int]] = set()  # the program and run of each failure with no metric
    for case, points in series:
        for run, place, reading in points:
            if reading.status in FAILED:
                key = experiment_of(case, place, by_node=by_node)
                failures.setdefault(key, {})[run] = Trouble(reading.status, reading.note)
                places.setdefault(key, place)
                vague |= set() if case.metric else {(key.program, run)}
        key = experiment_of(case, points[-1].place, by_node=by_node)
        good = {point.run for point in points if point.reading.value is not None}
        figures.setdefault(key.program, set()).update(good)
        if case.metric not in ("", DEVICE_TIME) and points[-1].place.kind:
            places[key] = points[-1].place
            figures.setdefault(key, set()).update(good)
            absences.setdefault(key, {}).update(_absences(runs, points))
    found = {}
    for key, place in places.items():
        absent = {n: t for n, t in absences.get(key, {}).items() if (key.program, n) not in vague}
        if troubles := dict(sorted((absent | failures.get(key, {})).items())):
            good = figures.get(key, figures.get(key.program, set()))
            found[key] = Broken(place, troubles, good - troubles.keys())
    return found
