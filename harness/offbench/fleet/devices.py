"""The devices of a fleet, each with its readings from every run that it was in."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from offbench.analysis.cases import ALL_DEVICES, Case, Place, grouped
from offbench.analysis.programs import is_rate_or_time
from offbench.analysis.readings import Reading, RunReadings
from offbench.analysis.selection import Selection
from offbench.words import joined

OUTLIERS = ("failed", "throttled", "slow", "limit")  # the verdicts that fail, the worst first

_Identity = tuple[str, str] | tuple[str, str, str, str, str]  # the first fields of a FleetDevice


class Work(NamedTuple):
    """A case under one build. Only the same work is compared between devices."""

    case: Case
    config: str
    compiler: str
    flags: str


@dataclass(eq=False)
class FleetDevice:
    """One device or, if it has no number, a whole node."""

    hostname: str
    device: str = ""
    kind: str = ""
    name: str = ""
    uuid: str = ""
    runs: list[RunReadings] = field(default_factory=list)
    readings: dict[Work, Reading] = field(default_factory=dict)
    ratios: dict[str, float] = field(default_factory=dict)  # its speeds over its model's
    compared: int = 0  # the cases that enough peers ran too
    is_held_to_limits: bool = False
    problems: list[tuple[str, str]] = field(default_factory=list)  # the verdict, and why
    unseen: list[str] = field(default_factory=list)  # what could not be looked at
    remarks: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return joined(self.hostname, self.kind, self.device)

    @property
    def ratio(self) -> float | None:
        return min(self.ratios.values(), default=None)

    @property
    def verdict(self) -> str:
        verdicts = {verdict for verdict, _ in self.problems}
        return next(filter(verdicts.__contains__, OUTLIERS), "not-judged" if self.unseen else "ok")

    def place_of(self, work: Work) -> Place:
        return Place(*work[1:], self.hostname, self.device, self.kind, self.name)


def is_timed(reading: Reading) -> bool:
    return is_rate_or_time(reading.unit) and min(reading.launches, default=0) > 0


def _pooled(readings: Sequence[Reading]) -> Reading:
    """The launches of several runs, unless one has no figure. A run given twice counts once."""
    if len(readings) == 1:
        return readings[0]
    throttled = joined(*sorted({cause for each in readings for cause in each.throttled.split()}))
    if lacking := [reading for reading in readings if reading.value is None]:
        return min(lacking, key=lambda each: each.status == "skipped")._replace(throttled=throttled)
    distinct = dict.fromkeys(tuple(reading.launches) for reading in readings)
    launches = [value for own in distinct for value in own]
    return readings[0]._replace(
        value=statistics.median(launches),
        launches=launches,
        last_launch=max(reading.last_launch for reading in readings),
        throttled=throttled,
    )


def narrowed(only: Selection, *columns: str) -> Selection:
    return Selection({name: own for name, own in only.patterns.items() if name in columns})


def _identities(run: RunReadings, kind: str, only: Selection) -> dict[Place, _Identity]:
    """Of each place's device. A failure with no kind belongs to the device of its number."""
    hardware = narrowed(only, "hostname", "device", "device_kind", "device_name")
    found: dict[Place, _Identity] = {}
    for (hostname, number), places in grouped(run.places, lambda p: (p.hostname, p.device)).items():
        known = [place for place in places if place.kind == kind and hardware.takes_place(place)]
        if known and number not in ("host", ALL_DEVICES):
            uuid, name = max(run.places[p] for p in known), max(p.name for p in known)
            identity = hostname or run.name, number, kind, name, uuid
            found |= {place: identity for place in places if place.kind in (kind, "")}
    return found


def devices_of(
    runs: Sequence[RunReadings], only: Selection
) -> tuple[list[FleetDevice], list[FleetDevice]]:
    """The GPUs or, where no run has one, the emulated devices. Then what holds the other readings.

    Those are of a device that never showed its kind, or else of the node: its host's cases, and
    those that use several GPUs or share one.
    """
    asked = narrowed(only, "device_kind")
    kinds = {place.kind for run in runs for place in run.places if asked.takes_place(place)}
    kind = "gpu" if "gpu" in kinds else "emulated"
    every: dict[_Identity, FleetDevice] = {}
    gathered: dict[tuple[FleetDevice, Work], list[Reading]] = {}

    def device(identity: _Identity) -> FleetDevice:
        if identity not in every:
            every[identity] = FleetDevice(*identity)
        return every[identity]

    for run in runs:
        identities = _identities(run, kind, only)
        for identity in dict.fromkeys(identities.values()):
            device(identity).runs.append(run)
        for place, readings in run.readings.items():
            node = place.hostname or run.name, ""
            is_lost = not place.kind and place.device.isdecimal()
            identity = identities.get(place, (node[0], place.device * is_lost))
            for case, reading in readings.items():
                owner = device(identity if case.ranks == 1 else node)
                gathered.setdefault((owner, Work(case, *place[:3])), []).append(reading)
    for (owner, work), own in gathered.items():
        owner.readings[work] = _pooled(own)
    return [d for d in every.values() if d.runs], [d for d in every.values() if not d.runs]
