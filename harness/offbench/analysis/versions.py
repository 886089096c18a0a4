"""Large changes in speed between two versions of one compiler, on one device."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from offbench.analysis.cases import case_key, case_label, case_of, family_of, grouped
from offbench.analysis.programs import DEVICE_TIME, Declared, is_rate_or_time
from offbench.findings import Figure, order
from offbench.report.content import WORTH_ADVICE, Advice
from offbench.words import counted, times_text

# These are parts of a time that has a metric of its own.
_PARTIAL = (DEVICE_TIME, "compute_time", "wait_time")


class _Change(NamedTuple):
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


def _changes(alike: Sequence[Figure], *, higher_is_better: bool) -> list[_Change]:
    """From each version to the next or, where it crept, from the first to the last."""
    ordered = sorted(alike, key=_version)

    def large(old: Figure, new: Figure) -> Iterator[_Change]:
        times = max(old.value / new.value, new.value / old.value)
        if times >= WORTH_ADVICE and _version(old) != _version(new) and order(old, new):
            yield _Change(times, (new.value < old.value) == higher_is_better, old, new)

    steps = [change for pair in pairwise(ordered) for change in large(*pair)]
    return steps or list(large(ordered[0], ordered[-1]))


def _every_change(found: Sequence[Figure], programs: Mapping[str, Declared]) -> Iterator[_Change]:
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
        higher = programs.get(row.benchmark, Declared()).higher_is_better(row.metric, row.unit)
        # A labelled build, such as one at -O0, is no version of another.
        for key in (_build, lambda figure: figure.row.flags):
            for alike in grouped(own, key).values():
                yield from _changes(alike, higher_is_better=bool(higher))


def _advice(changes: Sequence[_Change]) -> Advice:
    times, is_slower, old, new = max(changes, key=lambda change: change.times)
    way, row = "slower" if is_slower else "faster", new.row
    others = len({case_key(change.new.row) for change in changes}) - 1
    on_cpu = " on the CPU" * (row.device_kind == "host")
    return Advice(
        times,
        f"{row.compiler} is {times_text(times)} {way} than {old.row.compiler} in "
        f"{case_label(row)} ({row.metric}){on_cpu}.",
        "Their flags differ too." * (old.row.flags != row.flags),
        f"offbench compare shows {counted(others, 'more such case')}."
        if others
        else "offbench compare shows what changed.",
    )


def advice(found: Sequence[Figure], programs: Mapping[str, Declared]) -> list[Advice]:
    """Each compiler's largest loss and largest gain. The largest loss of all comes first."""
    changes = sorted(_every_change(found, programs), key=lambda c: (not c.is_slower, -c.times))
    return list(map(_advice, grouped(changes, lambda c: (_compiler(c.new), c.is_slower)).values()))
