"""A survey as a table, as JSON and as the gate's checks."""

from collections.abc import Iterable, Iterator, Sequence

from offbench.fleet.devices import FleetDevice
from offbench.fleet.survey import Survey
from offbench.output.gate import Check, Outcome
from offbench.report.content import Block, Heading, Paragraph, Table
from offbench.words import counted, joined, ratio_text

_HEADER = ("hostname", "device", "model", "ratio", "lowest in", "cases", "verdict", "note")
_OUTCOMES = {"ok": Outcome.PASSED, "not-judged": Outcome.NOT_SEEN}  # Any other verdict fails.


def _note(device: FleetDevice) -> str:
    return joined(*(why for _, why in device.problems), *device.unseen, *device.remarks, by=". ")


def _cells(device: FleetDevice) -> Sequence[str]:
    ratio = ratio_text(device.ratio) if device.ratio else ""
    lowest = min(device.ratios, key=device.ratios.__getitem__, default="")
    place = device.hostname, joined(device.kind, device.device), device.name
    return *place, ratio, lowest, str(device.compared or ""), device.verdict, _note(device)


def table(devices: Iterable[FleetDevice], title: str = "") -> Table:
    return Table(title, _HEADER, list(map(_cells, devices)), numeric=("ratio", "cases"))


def verdict(survey: Survey) -> str:
    nodes = counted(len({device.hostname for device in survey.devices}), "node")
    devices = counted(sum(bool(device.device) for device in survey.devices), "device")
    unseen = f", and {len(survey.not_judged)} not judged" * bool(survey.not_judged)
    return f"{counted(len(survey.outliers), 'outlier')} among {devices} on {nodes}{unseen}"


def method(survey: Survey) -> str:
    return (
        "The ratio is a device's speed over the median of its model's healthy ones, where that is "
        f"lowest. Threshold {survey.threshold * 100:g}%."
    )


def document(survey: Survey) -> Iterator[Block]:
    yield Heading(verdict(survey), 1)
    yield table(survey.devices)
    yield from map(Paragraph, [*survey.notes, method(survey)])


def _device_record(device: FleetDevice) -> dict[str, object]:
    return {
        "hostname": device.hostname,
        "device": device.device,
        "device_kind": device.kind,
        "device_name": device.name,
        "device_uuid": device.uuid,
        "ratio": device.ratio,
        "ratios": device.ratios,
        "cases": device.compared,
        "verdict": device.verdict,
        "note": _note(device),
    }


def record(survey: Survey) -> dict[str, object]:
    return {
        "threshold": survey.threshold,
        "devices": list(map(_device_record, survey.devices)),
        "outliers": list(map(_device_record, survey.outliers)),
        "notes": survey.notes,
    }


def check(device: FleetDevice) -> Check:
    outcome = _OUTCOMES.get(device.verdict, Outcome.FAILED)
    ratio = f"ratio {ratio_text(device.ratio)}" if device.ratio else ""
    said = joined(device.verdict, ratio, _note(device), by=", ")
    return Check(device.hostname, device.label, outcome, said)
