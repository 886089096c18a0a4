"""Taking the machine's part out of a ratio, by the control that was sampled in turns with the case.

Each launch's time is divided by its control's, raised to a weight. A copy of the same bytes moves
with its control, and has a weight near 1. A kernel that takes a hundred times as long hardly does.
"""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from offbench.analysis.programs import Declared
from offbench.analysis.series import Series
from offbench.analysis.stats import Measurement
from offbench.results.row import Row

# On both sides together. With fewer launches, a fitted weight would mostly follow their noise.
_FEWEST_FOR_FIT = 8
_MICROSECONDS = {"s": 1e6, "ms": 1e3, "us": 1.0, "ns": 1e-3}
_MOST_LOG = 50  # keeps absurd input finite

Pair = tuple[Measurement, Measurement]
_Logs = list[list[float]]  # for each side, one for each launch


class Control(NamedTuple):
    """What the launches of one case say of its control. The times are relative to their mean."""

    name: str
    weight: float
    sign: int  # of the metric's change when the time rises
    times: _Logs

    def speeds(self) -> Pair:
        base, other = (Measurement([math.exp(-time) for time in side]) for side in self.times)
        return base, other

    def corrected(self, pair: Pair, weight: float | None = None) -> Pair:
        """As if every launch had met the same machine."""
        power = -self.sign * (self.weight if weight is None else weight)

        def side(measured: Measurement, times: Sequence[float]) -> Measurement:
            factors = [math.exp(power * time) for time in times]
            values = [v * factor for v, factor in zip(measured.values, factors, strict=True)]
            if measured.interval is None:
                return Measurement(values)
            low, high = measured.interval
            return Measurement(values, (low * factors[0], high * factors[0]))

        return side(pair[0], self.times[0]), side(pair[1], self.times[1])


def _took_turns(base: Series, other: Series) -> bool:
    """Whether each side has a launch that started before one of the other's."""
    ours, theirs = ({row.started for row in side.rows} - {""} for side in (base, other))
    if not (ours - theirs and theirs - ours):
        return False
    return min(ours) < max(theirs) and min(theirs) < max(ours)


def shared_with_case(base: Series, other: Series, declared: Declared, *, in_one_run: bool) -> str:
    """`source` or `run` if the change under test may be what moved the control. Else nothing.

    A control that is no vendor's library is built with the case, so that one edit can slow both.
    Within one run both sides meet the same machine, which then explains no difference.
    """
    if base.rows[0].control not in declared.libraries:
        return "source"
    on_one_node = base.place.hostname == other.place.hostname
    return "run" * (on_one_node and (in_one_run or _took_turns(base, other)))


def _part_of_time(row: Row) -> float:
    """The control's time over the case's, or 0 where the row does not tell."""
    if row.share and row.share > 0:
        return row.share
    if row.unit in _MICROSECONDS and row.control_us and row.value:
        return row.control_us / _MICROSECONDS[row.unit] / row.value
    return 0


def _slope(costs: _Logs, times: _Logs) -> float:
    """Within the sides alone, so that a change between them is never fitted away."""
    products = squares = 0.0
    for own, controls in zip(costs, times, strict=True):
        own_mean, mean = statistics.fmean(own), statistics.fmean(controls)
        products += sum((a - own_mean) * (b - mean) for a, b in zip(own, controls, strict=True))
        squares += sum((b - mean) ** 2 for b in controls)
    return products / squares if squares > 1e-12 else 0


def control_of(base: Series, other: Series, higher_is_better: bool) -> Control | None:
    """None unless every launch had the same control, on the same model of device."""
    rows, name = base.rows + other.rows, base.rows[0].control
    if not name or base.place.name != other.place.name or min(base.values + other.values) <= 0:
        return None
    if not all(row.control == name and (row.control_us or 0) > 0 for row in rows):
        return None
    sign, sides = -1 if higher_is_better else 1, (base, other)
    costs = [[sign * math.log(value) for value in side.values] for side in sides]
    if all((row.share or 0) > 0 for row in rows):  # Taken turn by turn, this is the steadier.
        times = [
            [cost + math.log(row.share or 1) for cost, row in zip(own, side.rows, strict=True)]
            for own, side in zip(costs, sides, strict=True)
        ]
    else:
        times = [[math.log(row.control_us or 1) for row in side.rows] for side in sides]
    mean = statistics.fmean(times[0] + times[1])
    if any(abs(time - mean) > _MOST_LOG for side in times for time in side):
        return None
    least = statistics.median(map(_part_of_time, rows))
    fitted = _slope(costs, times) if len(rows) >= _FEWEST_FOR_FIT else 0
    centred = [[time - mean for time in side] for side in times]
    return Control(name, min(max(least, fitted), 1), sign, centred)
