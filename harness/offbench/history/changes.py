"""What a sequence of runs shows: its changes, its broken cases, and what could not be judged."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from offbench.analysis.cases import FAILED, Case, Place, grouped, metric_label
from offbench.analysis.readings import RunReadings
from offbench.analysis.stats import Array
from offbench.errors import UsageError
from offbench.history import shapes
from offbench.history.broken import NO_DEVICE, Broken, Experiment, broken_in, experiment_of
from offbench.history.shapes import FEWEST_RUNS, Shape
from offbench.history.tracks import Point, series_of
from offbench.report.document.overview import run_notes
from offbench.words import counted, first_few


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


@dataclass(frozen=True)
class History:
    runs: Sequence[RunReadings]
    threshold: float
    curves: list[Curve]  # those that were judged
    changes: list[Change]  # largest first
    not_judged: dict[Curve, str]  # with the reason
    broken: dict[Experiment, Broken]
    notes: list[str]
    has_nodes_side_by_side: bool

    def experiment(self, curve: Curve) -> Experiment:
        return experiment_of(curve.case, curve.place, by_node=self.has_nodes_side_by_side)

    def is_still_slower(self, change: Change) -> bool:
        speeds = change.curve.sign * np.log(change.fitted)
        return shapes.is_lasting_loss(speeds, change.shape, self.threshold)

    def differences(self, change: Change) -> dict[str, tuple[str, str]]:
        """What else is known to have changed over the same runs."""

        def facts(point: Point) -> dict[str, str]:
            own = {name: getattr(point.place, name) for name in ("compiler", "flags", "hostname")}
            return own | self.runs[point.run].facts | {"suite": self.runs[point.run].suite}

        before, _, after = map(facts, change.ends)
        return {k: (v, after[k]) for k, v in before.items() if v and after.get(k, v) not in (v, "")}


def _in_order(runs: Sequence[RunReadings]) -> tuple[list[RunReadings], list[str]]:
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


def _examples(curves: Sequence[Curve]) -> str:
    labels = list(dict.fromkeys(metric_label(curve.case) for curve in curves))
    return f"{counted(len(curves), 'case')} ({first_few(labels, 2, by='; ')})"


def _notes(
    runs: Sequence[RunReadings], curves: Sequence[Curve], not_judged: dict[Curve, str]
) -> Iterator[str]:
    yield from run_notes(runs)
    if empty := [run.name for run in runs if not run.readings]:
        yield f"No results are in {first_few(empty, 4)}."
    judged = [curve for curve in curves if len(curve.points) >= FEWEST_RUNS]
    nodes = max(({p.place.hostname for p in c.points} for c in judged), key=len, default=())
    if len(nodes) > 1:
        yield (
            f"Cases moved among {len(nodes)} nodes, whose differences count as noise or as steps. "
            "--only hostname=NAME follows one."
        )
    measured = len(runs) - len(empty)
    if own := [curve for curve in judged if len(curve.points) < measured]:
        yield f"Missing from some runs, and judged over the rest: {_examples(own)}."
    for why, own in grouped(not_judged, not_judged.__getitem__).items():
        yield f"Not judged, {why}: {_examples(own)}."
    if no_ratio := sum(not curve.points for curve in curves):
        yield f"Not judged, with a zero or a unit of no direction: {counted(no_ratio, 'case')}."


def history_of(given: Sequence[RunReadings], threshold: float) -> History:
    runs, notes = _in_order(given)
    series = series_of(runs)
    # A reading that is always zero has nothing to say, and nor has a case that never ran.
    curves = [_curve(case, own) for case, own in series if any(p.reading.value for p in own)]
    judged = [curve for curve in curves if len(curve.points) >= FEWEST_RUNS]
    by_node = any(len({p.hostname for p in run.readings} - {""}) > 1 for run in runs)
    broken = broken_in(runs, series, by_node=by_node)
    if not (judged or any(each.latest.status in (*FAILED, NO_DEVICE) for each in broken.values())):
        most = max((len(curve.points) for curve in curves), default=0)
        raise UsageError(
            f"too few runs to judge: a case needs figures from {FEWEST_RUNS}, under one config on "
            f"one model of device, and none has more than {most}. Give more runs of one suite."
        )
    logs = [np.log(curve.values) for curve in judged]
    found = list(zip(judged, shapes.find(logs, threshold) if logs else [], strict=True))
    changes = [Change(c, shape, np.exp(own.fitted)) for c, own in found for shape in own.shapes]
    changes.sort(key=lambda change: -abs(change.shape.rise))
    few = f"with figures in under {FEWEST_RUNS} runs"
    not_judged = {curve: few for curve in curves if 0 < len(curve.points) < FEWEST_RUNS}
    not_judged |= {curve: "jumping up and down too often" for curve, own in found if own.unsteady}
    notes += _notes(runs, curves, not_judged)
    return History(runs, threshold, judged, changes, not_judged, broken, notes, by_node)
