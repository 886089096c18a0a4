"""Which cases fail `--fail-slower` and `--fail-missing`, and which are the changes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from offbench.analysis.chance import FEWEST_LAUNCHES, Costs, chances
from offbench.analysis.programs import DEVICE_TIME
from offbench.compare.cases import Comparison, Result

# The share of comparisons of identical code that may fail, however many cases they have.
MOST_CHANCE = 0.04


def _costs(result: Result) -> Costs | None:
    """None where the launches are too few to be dealt again."""
    if not result.judged or result.is_control:
        return None
    ours, theirs = (side.values for side in result.judged)
    if min(len(ours), len(theirs)) < FEWEST_LAUNCHES:
        return None
    sign = -1 if result.higher_is_better else 1
    return [sign * math.log(v) for v in ours], [sign * math.log(v) for v in theirs]


def allow_for_chance(comparisons: Sequence[Comparison], threshold: float) -> None:
    """Gives each `slower` case its `chance`, among all the cases of all the comparisons."""
    results = [result for comparison in comparisons for result in comparison.results]
    if any(result.verdict == "slower" for result in results):
        dealt = [(result, costs) for result in results if (costs := _costs(result))]
        found = chances([costs for _, costs in dealt], threshold)
        for (result, _), chance in zip(dealt, found, strict=True):
            result.chance = chance if result.verdict == "slower" else None


def may_be_chance(result: Result) -> bool:
    return result.chance is not None and result.chance > MOST_CHANCE


def _size(result: Result) -> float:
    """A case that stopped giving a figure is the largest change, and one that began the least."""
    if result.estimate:
        return abs(math.log(result.estimate.ratio))
    return 0 if result.verdict == "fixed" else math.inf


class Gate(NamedTuple):
    slower: bool = False
    missing: bool = False

    def fails(self, result: Result) -> bool:
        if result.verdict == "slower":
            return self.slower and not (result.is_control or may_be_chance(result))
        # Where only the trace is lost, the case still ran. Its other metrics tell if it did not.
        lost = result.other is None or result.other.status == "skipped"
        if result.case.metric == DEVICE_TIME and lost:
            return False
        if result.base and not result.other:
            return self.missing and result.base.status == "ok"
        return self.slower and result.verdict == "broke"

    def changes(self, comparison: Comparison) -> list[Result]:
        """Largest first. A missing case is one only where it fails the gate."""
        changed = ("faster", "slower", "broke", "fixed")
        found = (r for r in comparison.results if r.verdict in changed or self.fails(r))
        return sorted(found, key=_size, reverse=True)
