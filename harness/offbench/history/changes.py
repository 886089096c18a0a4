"""What a sequence of runs shows: its changes, its broken cases, and what could not be judged."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from offbench.analysis.cases import FAILED, Case, Place, metric_label
from offbench.analysis.digest import Digest, Reading, suite_notes
from offbench.analysis.programs import DEVICE_TIME
from offbench.analysis.stats import Array
from offbench.analysis.words import counted, first_few
from offbench.errors import UsageError
from offbench.history import shapes
from offbench.history.shapes import FEWEST_RUNS, Found, Shape
from offbench.history.tracks import Point, series_of


@dataclass(frozen=True, eq=False)
class Curve:
    """A case's figures, in the runs that have one."""

    case: Case
    points: list[Point]

    @property
    def place(self) -> Place:
        return self.points[-1].place

    @property
    def unit(self) -> str:
        return self.points[-1].reading.unit

    @property
    def sign(self) -> int:
        return 1 if self.points[-1].reading.higher_is_better else -1

    @property
    def values(self) -> Array:
        return np.array([point.reading.value for point in self.points])


class Change(NamedTuple):
    curve: Curve
    shape: Shape
    fitted: Array  # for each of the curve's points, in its unit

    @property
    def ratio(self) -> float:
        """Better above 1."""
        return math.exp(self.curve.sign * self.shape.rise)

    @property
    def ends(self) -> tuple[Point, Point, Point]:
        """The last point before it, the first that shows it, and the one that completes it."""
        points = self.curve.points
        return points[self.shape.start], points[self.shape.start + 1], points[self.shape.end]


class Broken(NamedTuple):
    """A case that was `ok` once, and has not been since `run`."""

    case: Case
    place: Place
    run: int
    reading: Reading


@dataclass(frozen=True)
class History:
    runs: Sequence[Digest]
    threshold: float
    curves: list[Curve]  # those that were judged
    changes: list[Change]  # largest first
    broken: list[Broken]
    notes: list[str]

    @functools.cached_property
    def has_nodes_side_by_side(self) -> bool:
        return any(len({p.hostname for p in run.readings} - {""}) > 1 for run in self.runs)

    def differences(self, change: Change) -> dict[str, tuple[str, str]]:
        """What else is known to have changed over the same runs."""

        def facts(point: Point) -> dict[str, str]:
            own = {name: getattr(point.place, name) for name in ("compiler", "flags", "hostname")}
            return own | self.runs[point.run].facts | {"suite": self.runs[point.run].suite}

        before, _, after = map(facts, change.ends)
        return {k: (v, after[k]) for k, v in before.items() if v and after.get(k, v) not in (v, "")}


def _in_order(runs: Sequence[Digest]) -> tuple[list[Digest], list[str]]:
    timed = {index: run.started for index, run in enumerate(runs) if run.started}
    if len(timed) == len(runs):
        return [runs[index] for index in sorted(timed, key=timed.__getitem__)], []
    lacking = counted(len(runs) - len(timed), "run")
    return list(runs), [f"The runs are taken as given, since no start is recorded for {lacking}."]


def _curve(case: Case, points: Sequence[Point]) -> Curve:
    """A ratio needs a direction, one unit, and values above zero."""
    good = [point for point in points if point.reading.value is not None]
    latest = good[-1].reading
    usable = latest.higher_is_better is not None and all((p.reading.value or 0) > 0 for p in good)
    return Curve(case, [point for point in good if usable and point.reading.unit == latest.unit])


def _broken(series: Sequence[tuple[Case, list[Point]]]) -> Iterator[Broken]:
    """A failure may lack a metric, params and a kind of device, so those don't name it."""

    def key(case: Case, place: Place) -> tuple[object, ...]:
        return case._replace(metric="", params=""), place.family, place.device

    stopped: dict[tuple[object, ...], dict[int, Reading]] = {}
    for case, points in series:
        for point in points:
            if point.reading.status in FAILED and not (case.metric and point.place.kind):
                stopped.setdefault(key(case, point.place), {})[point.run] = point.reading
    for case, points in series:
        if good := [point for point in points if point.reading.value is not None]:
            own = stopped.get(key(case, good[-1].place), {}) | {p.run: p.reading for p in points}
            if later := [run for run in own if run > good[-1].run]:
                last = own[max(later)]
                if (case.metric, last.status) != (DEVICE_TIME, "skipped"):  # only its trace is lost
                    yield Broken(case._replace(metric=""), good[-1].place, min(later), last)


def _examples(curves: Sequence[Curve]) -> str:
    return first_few(list(dict.fromkeys(metric_label(curve.case) for curve in curves)), 2, by="; ")


def _notes(runs: Sequence[Digest], curves: Sequence[Curve], unsteady: list[Curve]) -> Iterator[str]:
    yield from suite_notes(runs)
    if empty := [run.name for run in runs if not run.readings]:
        yield f"No results are in {first_few(empty, 4)}."
    judged = [curve for curve in curves if len(curve.points) >= FEWEST_RUNS]
    if len(nodes := max(({p.place.hostname for p in c.points} for c in judged), key=len)) > 1:
        yield (
            f"Cases moved among {len(nodes)} nodes, whose differences count as noise or as steps. "
            "--only hostname=NAME follows one."
        )
    measured = len(runs) - len(empty)
    for what, own in {
        "Missing from some runs, and judged over the rest": [
            curve for curve in judged if len(curve.points) < measured
        ],
        f"Not judged, with figures in under {FEWEST_RUNS} runs": [
            curve for curve in curves if 0 < len(curve.points) < FEWEST_RUNS
        ],
        "Not judged, jumping up and down too often": unsteady,
    }.items():
        if own:
            yield f"{what}: {counted(len(own), 'case')} ({_examples(own)})."
    if no_ratio := sum(not curve.points for curve in curves):
        yield f"Not judged, with a zero or a unit of no direction: {counted(no_ratio, 'case')}."


def _changes(curve: Curve, found: Found) -> Iterator[Change]:
    return (Change(curve, shape, np.exp(found.fitted)) for shape in found.shapes)


def history_of(given: Sequence[Digest], threshold: float) -> History:
    runs, notes = _in_order(given)
    series = series_of(runs)
    # A reading that is always zero has nothing to say, and nor has a case that never ran.
    curves = [_curve(case, own) for case, own in series if any(p.reading.value for p in own)]
    judged = [curve for curve in curves if len(curve.points) >= FEWEST_RUNS]
    if not judged:
        most = max((len(curve.points) for curve in curves), default=0)
        raise UsageError(
            f"too few runs to judge: a case needs figures from {FEWEST_RUNS}, under one config on "
            f"one model of device, and none has more than {most}. Give more runs of one suite."
        )
    found = list(
        zip(judged, shapes.find([np.log(c.values) for c in judged], threshold), strict=True)
    )
    changes = [change for pair in found for change in _changes(*pair)]
    changes.sort(key=lambda change: -abs(change.shape.rise))
    notes += _notes(runs, curves, [curve for curve, own in found if own.unsteady])
    broken = {each[:3]: each for each in _broken(series)}
    return History(runs, threshold, judged, changes, list(broken.values()), notes)
