"""Following each build on each device from run to run, while its compiler and its node change."""

from collections.abc import Sequence
from typing import NamedTuple

from offbench.analysis.cases import Case, Place, collected, grouped
from offbench.analysis.readings import Reading, RunReadings

# What a place must share with a track's latest, from the closest match to the loosest.
_LIKENESS = (
    ("config", "hostname", "compiler", "flags"),
    ("config", "hostname", "flags"),
    ("config", "hostname", "compiler"),
    ("config", "hostname"),
    ("config", "compiler", "flags"),
    ("config", "flags"),
    ("config",),
    ("hostname",),
    (),
)

Track = dict[int, Place]  # one build on one device: its place in each run that has it


class Point(NamedTuple):
    run: int
    place: Place
    reading: Reading


def _extend(tracks: list[Track], run: int, places: Sequence[Place]) -> None:
    """Each place joins the closest track, unless another place is as close. Else it starts one."""
    left = list(places)
    for fields in _LIKENESS:

        def key(place: Place, fields: Sequence[str] = fields) -> tuple[str, ...]:
            return tuple(getattr(place, name) for name in fields)

        free = grouped(
            (t for t in tracks if run not in t), lambda t: key(next(reversed(t.values())))
        )
        for likeness, own in grouped(left, key).items():
            if len(own) == 1 and likeness in free:
                max(free[likeness], key=max)[run] = own[0]
                left.remove(own[0])
    tracks += ({run: place} for place in left)


def _lineage(place: Place, benchmark: str) -> tuple[str, ...]:
    """Under one config, each benchmark may have its own compiler and flags."""
    return benchmark, place.family, place.device, place.kind, place.name


def series_of(runs: Sequence[RunReadings]) -> list[tuple[Case, list[Point]]]:
    """Each case's points on each track, in the order of the runs."""
    lineages: dict[tuple[str, ...], list[Track]] = {}
    for number, run in enumerate(runs):
        found = (
            (_lineage(place, benchmark), place)
            for place, readings in run.readings.items()
            for benchmark in dict.fromkeys(case.benchmark for case in readings)
        )
        for lineage, places in collected(found).items():
            _extend(lineages.setdefault(lineage, []), number, places)
    series: list[tuple[Case, list[Point]]] = []
    for (benchmark, *_), tracks in lineages.items():
        for track in tracks:
            series += collected(
                (case, Point(number, place, reading))
                for number, place in track.items()
                for case, reading in runs[number].readings[place].items()
                if case.benchmark == benchmark
            ).items()
    return series
