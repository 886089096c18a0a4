"""What a fleet's runs show: each device's verdict, and what could not be judged."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from offbench.analysis.cases import grouped
from offbench.analysis.readings import RunReadings
from offbench.analysis.selection import Selection
from offbench.errors import UsageError
from offbench.fleet import faults, limits, peers
from offbench.fleet.devices import OUTLIERS, FleetDevice, devices_of
from offbench.fleet.peers import FEWEST_PEERS
from offbench.report.document.overview import run_notes
from offbench.words import first_few

_ORDER = (*OUTLIERS, "not-judged", "ok")


class Survey(NamedTuple):
    devices: list[FleetDevice]  # the worst verdicts first, and the slowest first
    notes: list[str]
    threshold: float

    @property
    def outliers(self) -> list[FleetDevice]:
        return [device for device in self.devices if device.problems]

    @property
    def not_judged(self) -> list[FleetDevice]:
        return [device for device in self.devices if device.verdict == "not-judged"]


def _driver_notes(devices: Sequence[FleetDevice]) -> Iterator[str]:
    """A note for each version but the most common. Its devices get a remark too."""
    known = [device for device in devices if "driver" in device.runs[-1].facts]
    versions = grouped(known, lambda device: device.runs[-1].facts["driver"])
    usual = max(versions, key=lambda version: len(versions[version]), default="")
    for version, own in versions.items():
        if version != usual:
            for device in own:
                device.remarks.append(f"driver {version}")
            nodes = first_few(list(dict.fromkeys(device.hostname for device in own)), 4)
            yield f"Driver {version} is on {nodes}, where the most common is {usual}."


def survey(
    runs: Sequence[RunReadings], threshold: float, marks: Sequence[limits.Limit], only: Selection
) -> Survey:
    devices, others = devices_of(runs, only)
    for device in (*devices, *others):
        faults.check_own(device)
    if not devices and not any(other.problems for other in others):
        raise UsageError("the runs have no result from a GPU. Run offbench doctor on their nodes.")
    nodes = faults.node_faults(runs, devices, others, only)
    notes = [*run_notes(runs), *_driver_notes(devices)]
    if devices and devices[0].kind != "gpu":
        notes.append("No run has a GPU, so these are emulated devices: the nodes' CPUs.")
    for own in grouped(devices, lambda device: device.name).values():
        faults.check_skips(own)
        faults.check_cases(own)
        peers.compare_speeds(own, threshold, len(devices))
    # --only may leave a device no case, and its peers none either.
    devices = [device for device in devices if device.readings or device.unseen] or devices
    notes += limits.hold_to(marks, devices) if devices else []
    for device in devices:
        if not (device.compared or device.is_held_to_limits or device.problems):
            device.unseen.append(
                f"no limit covers it, and it shares no timed case with {FEWEST_PEERS - 1} others "
                "of its model under one build"
            )
    ranked = sorted([*devices, *nodes], key=lambda d: (_ORDER.index(d.verdict), d.ratio or 0))
    return Survey(ranked, notes, threshold)
