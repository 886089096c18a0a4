"""Finding the steps and drifts in series of logarithms.

A series is cut into level stretches. A cut where a jump fits better than a slope is a step,
and the other cuts, where they go one way, are a drift. One regression sizes and tests them all.
"""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, stdtrit

from offbench.analysis.stats import LEVEL, Array

FEWEST_RUNS = 5

_LEAST_NOISE = 0.001
# The root mean square of the smaller four-fifths of a standard normal variable's values.
_TRIMMED = 0.66
_STRAY = 4  # times the noise, away from both neighbours
_STRAY_MARGIN = 1.25  # Among strays of one size, the largest is often in the last run.
_DRIFT_COST = 0.5  # in penalties, beyond a step's: it has a length to choose too
_MOST_CORNERS = 30  # the runs that are tried as a drift's start and end
_FEWEST_FOR_CEILING = 20  # series
_MARGIN = 1.25  # for the one series in 20 that is noisier than the ceiling


class Shape(NamedTuple):
    """A change from the level at run `start` to that at run `end`, which are adjacent in a step."""

    start: int
    end: int
    rise: float = 0

    @property
    def kind(self) -> str:
        return "step" if self.end - self.start == 1 else "drift"

    def column(self, runs: Array) -> Array:
        return np.interp(runs, (self.start, self.end), (0, 1))


class Found(NamedTuple):
    """Runs are counted within the series."""

    shapes: list[Shape]
    fitted: Array
    unsteady: bool = False


class _Series:
    """Without its strays: the runs that stand apart from the one before and the one after."""

    def __init__(self, logs: Array, least: float) -> None:
        self.count, self.least = len(logs), least
        moves = np.diff(logs)
        usual = np.sort(np.abs(moves - np.median(moves)))[: math.floor(0.8 * len(moves))]
        self.noise = max(math.sqrt(np.mean(usual**2) / 2) / _TRIMMED, _LEAST_NOISE)
        # Where the noise is underrated, the floor keeps a step from being cut into a drift.
        self.penalty = 3 * math.log(self.count) * max(self.noise, least / 5) ** 2
        before = np.array([logs[2], *logs[:-1]])
        after = np.array([*logs[1:], logs[-1]])
        apart = np.abs(logs - np.median([before, logs, after], axis=0))
        limit = np.full(self.count, max(_STRAY * self.noise, least / 2))
        limit[0] += abs(np.median(moves))
        self.strays = apart[apart > limit]
        self.runs = np.flatnonzero(apart <= limit).astype(float)
        self.logs = logs[apart <= limit]


def level_stretches(values: Array, penalty: float) -> list[int]:
    """Their bounds, from 0, that make the squared error plus a penalty for each cut the least.

    This is optimal partitioning: the best cuts of each prefix extend those of a shorter one.
    """
    count = len(values)
    sums = np.concatenate([[0], np.cumsum(values - values.mean())])
    lengths = np.arange(count, 0, -1)
    least, last_cut = np.zeros(count + 1), [0] * (count + 1)
    for end in range(1, count + 1):
        # The sum of the values' squares is left out, since no choice of cuts changes it.
        costs = least[:end] - (sums[end] - sums[:end]) ** 2 / lengths[-end:]
        last_cut[end] = int(costs.argmin())
        least[end] = costs[last_cut[end]] + penalty
    bounds = [count]
    while bounds[-1]:
        bounds.append(last_cut[bounds[-1]])
    return bounds[::-1]


def _fit(logs: Array, *columns: Array) -> tuple[Array, float]:
    """Each column's coefficient, after the constant's, and the sum of squares that is left."""
    design = np.column_stack([np.ones(len(logs)), *columns])
    coefficients = np.linalg.lstsq(design, logs)[0]
    return coefficients, float(np.sum((logs - design @ coefficients) ** 2))


def _jumps(series: _Series) -> Iterator[Shape]:
    """The cuts that are large, and where a slope through both stretches fits no better."""
    cuts = level_stretches(series.logs, series.penalty)
    for first, cut, last in zip(cuts, cuts[1:], cuts[2:], strict=False):
        runs, logs = series.runs[first:last], series.logs[first:last]
        step = Shape(int(series.runs[cut]) - 1, int(series.runs[cut]))
        level, left = _fit(logs, step.column(runs))
        sloped, left_by_both = _fit(logs, step.column(runs), runs)
        if left_by_both + series.penalty / 2 < left:
            level, left = sloped, left_by_both
        if abs(level[1]) > series.least and left <= _fit(logs, runs)[1] + _LEAST_NOISE**2:
            yield step._replace(rise=level[1])


def _best_ramp(runs: Array, logs: Array, penalty: float) -> Shape:
    """A drift, or a step where that fits nearly as well."""
    corners = np.unique(np.linspace(0, len(runs) - 1, _MOST_CORNERS).round().astype(int))
    firsts, lasts = (corners[side] for side in np.triu_indices(len(corners), 1))
    gradual = lasts - firsts > 1
    ends = runs[lasts]
    starts = np.where(gradual, runs[firsts], ends - 1)
    columns = np.clip((runs - starts[:, None]) / (ends - starts)[:, None], 0, 1)
    columns -= columns.mean(axis=1, keepdims=True)
    explained = (columns @ logs) ** 2 / np.sum(columns**2, axis=1)
    best = np.argmax(explained - _DRIFT_COST * penalty * gradual)
    return Shape(int(starts[best]), int(ends[best]))


def _drifts(series: _Series, steps: Sequence[Shape]) -> Iterator[Shape]:
    logs = series.logs - sum(step.rise * step.column(series.runs) for step in steps)
    cuts, first = level_stretches(logs, series.penalty), 0
    levels = [logs[start:end].mean() for start, end in itertools.pairwise(cuts)]
    for _, stairs in itertools.groupby(np.diff(levels) > 0):
        last = first + len(list(stairs))
        part = slice(cuts[first], cuts[last + 1])
        yield _best_ramp(series.runs[part], logs[part], series.penalty)
        first = last


def _candidates(series: _Series) -> list[Shape]:
    """Keeps each jump without which the drifts fit worse, since a drift is cut into stairs too."""

    @functools.cache  # The steps that are kept are weighed again in the next round.
    def cost(steps: tuple[Shape, ...]) -> float:
        shapes = [*steps, *_drifts(series, steps)]
        _, left = _fit(series.logs, *(shape.column(series.runs) for shape in shapes))
        return left + series.penalty * sum(1 + _DRIFT_COST * (s.kind == "drift") for s in shapes)

    steps = tuple(_jumps(series))
    for step in sorted(steps, key=lambda step: abs(step.rise)):
        others = tuple(other for other in steps if other != step)
        steps = min(steps, others, key=cost)
    return [*steps, *_drifts(series, steps)]


class _Judge:
    """Holds the level over all the series, and over every run at which a change might lie."""

    def __init__(self, every: Sequence[_Series]) -> None:
        self._chance = (1 - LEVEL) / 2 / sum(series.count for series in every)
        self._freedom = sum(series.count - 2 for series in every)
        # A few runs say little of a case's own noise, but many cases say how noisy any one is.
        noisiest = _MARGIN * float(np.quantile([series.noise for series in every], LEVEL))
        self._ceiling = noisiest if len(every) >= _FEWEST_FOR_CEILING else 0
        # That is partly the scatter of the estimates, which have about half a degree a run.
        degrees = self._freedom / len(every) / 2
        self._noise = noisiest / math.sqrt(chdtri(degrees, 1 - LEVEL) / degrees)
        strays = np.sort(np.concatenate([series.strays for series in every]))
        runs = max(series.count for series in every)
        allowed = math.floor((1 - LEVEL) * runs)
        self._usual_stray = float(strays[-allowed - 1]) if len(strays) > allowed else 0

    def _needed(self, left: float, freedom: int) -> float:
        """How far a single run must move."""
        if freedom < 1:
            return math.inf
        own = max(math.sqrt(left / freedom), _LEAST_NOISE)
        needed = -own * float(stdtrit(freedom, self._chance))
        if own <= self._ceiling:
            return min(needed, -max(own, self._noise) * float(stdtrit(self._freedom, self._chance)))
        return needed

    def _least(self, series: _Series, shape: Shape) -> float:
        """The last run alone must also move clearly further than strays do."""
        lone = shape.kind == "step" and shape.end == series.count - 1
        return max(series.least, _STRAY_MARGIN * self._usual_stray * lone)

    def sized(self, series: _Series, shapes: list[Shape]) -> Found:
        """Drops the least clear of the shapes until all that are left are clear."""
        while shapes:
            columns = [shape.column(series.runs) for shape in shapes]
            coefficients, left = _fit(series.logs, *columns)
            centred = np.array(columns) - np.mean(columns, axis=1, keepdims=True)
            errors = np.sqrt(
                np.diag(np.linalg.inv(centred @ centred.T + 1e-9 * np.eye(len(shapes))))
            )
            rises = np.abs(coefficients[1:])
            clearness = rises / errors / self._needed(left, len(series.runs) - len(shapes) - 1)
            if clearness.min() < 1:
                del shapes[int(clearness.argmin())]
                continue
            sized = [
                s._replace(rise=float(r)) for s, r in zip(shapes, coefficients[1:], strict=True)
            ]
            every_run = np.arange(series.count, dtype=float)
            fitted = coefficients[0] + sum(s.rise * s.column(every_run) for s in sized)
            return Found(sorted(s for s in sized if abs(s.rise) > self._least(series, s)), fitted)
        return Found([], np.array([]))


def _found(series: _Series, judge: _Judge) -> Found:
    shapes = _candidates(series) if np.ptp(series.logs) > series.least else []
    if len(series.strays) + len(shapes) > 2 + series.count / 5:
        return Found([], np.array([]), unsteady=True)
    return judge.sized(series, shapes)


def find(every: Sequence[Array], threshold: float) -> list[Found]:
    """Each series has `FEWEST_RUNS` or more."""
    series = [_Series(logs, math.log1p(threshold)) for logs in every]
    judge = _Judge(series)
    return [_found(each, judge) for each in series]


def is_lasting_loss(speeds: Array, shape: Shape, threshold: float) -> bool:
    """Whether the fitted speeds end below a level that had held before the shape.

    A level has held if `FEWEST_RUNS` reached it, so the end of a short spell of luck is no loss.
    """
    held = np.sort(speeds[: shape.start + 1])[-FEWEST_RUNS:][0]
    is_loss = speeds[shape.end] < speeds[shape.start]
    return bool(is_loss and held - speeds[-1] > math.log1p(threshold))
