"""A site's own pass marks: reading their file, and holding devices to them."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from offbench.analysis.cases import metric_label
from offbench.analysis.programs import DEVICE_TIME
from offbench.analysis.readings import Reading
from offbench.analysis.selection import COLUMNS, Selection
from offbench.errors import UsageError
from offbench.fleet.devices import FleetDevice, Work
from offbench.results import toml
from offbench.words import first_few, listed

_BOUNDS = ("min", "max")


class Limit(NamedTuple):
    origin: str
    cases: Selection
    least: float
    most: float

    def breach(self, work: Work, reading: Reading) -> str:
        if reading.value is None or self.least <= reading.value <= self.most:
            return ""
        bound = f"under {self.least:g}" if reading.value < self.least else f"over {self.most:g}"
        return f"{metric_label(work.case)} is {reading.value:g} {reading.unit}, {bound}"


def _patterns(origin: str, key: str, value: Any) -> list[str]:
    if key not in COLUMNS:
        raise UsageError(f"{origin} has the key {key!r}. Use {', '.join(_BOUNDS + COLUMNS)}.")
    values = value if isinstance(value, list) else [value]
    if not values or not all(type(each) in (str, int) for each in values):
        raise UsageError(f"{origin}: {key} must be text, a whole number, or a list of those.")
    return list(map(str, values))


def _limit(origin: str, table: dict[str, Any]) -> Limit:
    patterns = {k: _patterns(origin, k, v) for k, v in table.items() if k not in _BOUNDS}
    bounds = [table[key] for key in _BOUNDS if key in table]
    if not bounds or not all(type(b) in (int, float) and abs(b) < 1e300 for b in bounds):
        raise UsageError(
            f"{origin} needs min or max: a number without quotes, in the metric's unit."
        )
    least, most = table.get("min", -math.inf), table.get("max", math.inf)
    if least > most:
        raise UsageError(f"{origin} has a min above its max, which nothing can pass.")
    return Limit(origin, Selection(patterns), least, most)


def read(path: Path) -> list[Limit]:
    origin = f"--limits {path}"
    document = toml.parse(toml.read(path, origin, "Give a TOML file."), origin)
    tables = document.pop("limit", None)
    is_list = isinstance(tables, list) and all(type(table) is dict for table in tables)
    if document or not (tables and is_list):
        raise UsageError(f"{origin} must hold limits and nothing else. Start each with [[limit]].")
    return [_limit(f"limit {number} of {path}", table) for number, table in enumerate(tables, 1)]


def _covered(limit: Limit, devices: Sequence[FleetDevice]) -> dict[FleetDevice, list[Work]]:
    """For each device that the limit is meant for, its cases."""
    works = {work for device in devices for work in device.readings}
    works = {work for work in works if limit.cases.takes_case(work.case)}
    if "metric" not in limit.cases.patterns:  # then it means the benchmark's own
        works = {work for work in works if work.case.metric != DEVICE_TIME} or works
    taken = {
        device: {w for w in device.readings if limit.cases.takes_place(device.place_of(w))}
        for device in devices
    }
    covered = {device: sorted(works & own) for device, own in taken.items() if own}
    metrics = {work.case.metric for own in covered.values() for work in own}
    if covered and not metrics:
        raise UsageError(f"{limit.origin} ({limit.cases}) matches no case of these runs.")
    if len(named := sorted(metrics - {""})) > 1 and "metric" not in limit.cases.patterns:
        raise UsageError(f"{limit.origin} matches the metrics {listed(named)}. Give it a metric.")
    return covered


def _hold(device: FleetDevice, limit: Limit, works: Sequence[Work]) -> None:
    device.is_held_to_limits = True
    readings = {work: device.readings[work] for work in works}
    if breaches := list(filter(None, (limit.breach(*pair) for pair in readings.items()))):
        device.problems.append(("limit", first_few(breaches, 2, by="; ")))
    if skipped := [metric_label(w.case) for w, r in readings.items() if r.status == "skipped"]:
        device.unseen.append(f"{limit.origin} has no figure for {first_few(skipped, 2, by='; ')}")
    if not works:
        device.unseen.append(f"no case for {limit.origin} ran on it")


def hold_to(limits: Sequence[Limit], devices: Sequence[FleetDevice]) -> list[str]:
    """Returns a remark for each limit that is meant for other devices than these."""
    unused = []
    for limit in limits:
        covered = _covered(limit, devices)
        unused += [limit] * (not covered)
        for device, works in covered.items():
            _hold(device, limit, works)
    if limits and len(unused) == len(limits):
        models = first_few(sorted({repr(device.name) for device in devices}), 4)
        raise UsageError(
            f"no limit matches these runs: {limits[0].origin} is for {limits[0].cases}, and the "
            f"devices are {models}. A value must match a whole cell, so write * for any text."
        )
    return [f"No device here is one for {limit.origin} ({limit.cases})." for limit in unused]
