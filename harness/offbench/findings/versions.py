"""Large changes in speed between two versions of one compiler, on one device."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from offbench.analysis.cases import case_of, family_of, grouped
from offbench.analysis.programs import DEVICE_TIME, Programs, declared_for, is_rate_or_time
from offbench.findings import Figure, order

# These are parts of a time that has a metric of its own.
_PARTIAL = (DEVICE_TIME, "compute_time", "wait_time")


class VersionChange(NamedTuple):
    times: float
    is_slower: bool
    old: Figure
    new: Figure


def _compiler(figure: Figure) -> str:
    return figure.row.compiler.partition(" ")[0].lower()


def _version(figure: Figure) -> list[int]:
    return [int(part) for part in re.findall(r"\d{1,9}", figure.row.compiler)]


def _build(figure: Figure) -> str:
    """The config, less its version and what tells it from another run's."""
    return family_of(figure.row.config.partition(" [")[0]).replace("-*", "")


def _changes(
    alike: Sequence[Figure], least: float, *, higher_is_better: bool
) -> list[VersionChange]:
    """From each version to the next or, where it crept, from the first to the last."""
    ordered = sorted(alike, key=_version)

    def large(old: Figure, new: Figure) -> Iterator[VersionChange]:
        times = max(old.value / new.value, new.value / old.value)
        if times >= least and _version(old) != _version(new) and order(old, new):
            yield VersionChange(times, (new.value < old.value) == higher_is_better, old, new)

    steps = [change for pair in pairwise(ordered) for change in large(*pair)]
    return steps or list(large(ordered[0], ordered[-1]))


def _every_change(
    found: Sequence[Figure], programs: Programs, least: float
) -> Iterator[VersionChange]:
    def experiment(f: Figure) -> object:
        row = f.row
        return case_of(row), row.unit, _compiler(f), row.hostname, row.device, row.device_name

    timed = (
        figure
        for figure in found
        if figure.value > 0 and figure.row.device_kind != "emulated" and not figure.row.reference
        if figure.row.metric not in _PARTIAL and is_rate_or_time(figure.row.unit)
        if _version(figure)
    )
    for own in grouped(timed, experiment).values():
        row = own[0].row
        higher = declared_for(row.benchmark, programs).higher_is_better(row.metric, row.unit)
        # A labelled build, such as one at -O0, is no version of another.
        for key in (_build, lambda figure: figure.row.flags):
            for alike in grouped(own, key).values():
                yield from _changes(alike, least, higher_is_better=bool(higher))


def largest_changes(
    found: Sequence[Figure], programs: Programs, least: float
) -> list[list[VersionChange]]:
    """Each compiler's losses, and its gains, of `least` times or more. The largest loss leads."""
    changes = sorted(
        _every_change(found, programs, least), key=lambda c: (not c.is_slower, -c.times)
    )
    return list(grouped(changes, lambda c: (_compiler(c.new), c.is_slower)).values())
