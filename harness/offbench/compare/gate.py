"""Which cases fail `--fail-slower` and `--fail-missing`, and which are the changes."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from offbench.analysis.cases import FAILED
from offbench.analysis.chance import FEWEST_LAUNCHES, Costs, chances
from offbench.analysis.programs import DEVICE_TIME
from offbench.compare.cases import CHANGES, Comparison, Result

# The share of comparisons of identical code that may fail, however many cases they have.
MOST_CHANCE = 0.04


def _costs(result: Result) -> Iterator[Costs]:
    """Of each reading that has enough launches for the permutation test."""
    sign = -1 if result.higher_is_better else 1
    for ours, theirs in () if result.shows_machine else result.readings:
        if min(len(ours.values), len(theirs.values)) >= FEWEST_LAUNCHES:
            base, other = ([sign * math.log(v) for v in side.values] for side in (ours, theirs))
            yield base, other


def allow_for_chance(comparisons: Sequence[Comparison], threshold: float) -> None:
    """Gives each `slower` case its `chance`, among all the readings of all the comparisons."""
    results = [result for comparison in comparisons for result in comparison.results]
    if any(result.verdict == "slower" for result in results):
        dealt = [(result, costs) for result in results for costs in _costs(result)]
        found = chances([costs for _, costs in dealt], threshold)
        for (result, _), chance in zip(dealt, found, strict=True):
            if result.verdict == "slower":
                result.chance = min(chance, 1 if result.chance is None else result.chance)


def may_be_chance(result: Result) -> bool:
    return result.chance is not None and result.chance > MOST_CHANCE


def lost_its_trace(result: Result) -> bool:
    """Only its time on the device is gone. If the case itself is, its other metrics show that."""
    lost = result.other is None or result.other.status == "skipped"
    return result.case.metric == DEVICE_TIME and lost


def began_to_fail(result: Result) -> bool:
    """It broke, or it fails where the base skipped it or did not have it."""
    was_tried = result.base is not None and result.base.status != "skipped"
    fails = result.other is not None and result.other.status in FAILED
    return result.verdict == "broke" or (fails and not was_tried)


def size(result: Result) -> float:
    """A case that stopped giving a figure is the largest change, and one that began the least."""
    if result.estimate:
        return result.estimate.factor
    return 0 if result.verdict == "fixed" else math.inf


class Gate(NamedTuple):
    slower: bool = False
    missing: bool = False

    def fails(self, result: Result) -> bool:
        if result.verdict == "slower":
            return self.slower and not (result.shows_machine or may_be_chance(result))
        if lost_its_trace(result):
            return False
        if result.base and not result.other:
            return self.missing and result.base.status == "ok"
        return any(self) and began_to_fail(result)

    def changes(self, comparison: Comparison) -> list[Result]:
        """Largest first. A missing case is one only where it fails the gate."""
        found = (
            result
            for result in comparison.results
            if result.verdict in (*CHANGES, "fixed") or began_to_fail(result) or self.fails(result)
        )
        return sorted(found, key=size, reverse=True)
