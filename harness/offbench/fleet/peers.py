"""Setting each device's speeds against those of the others of its model."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from offbench.analysis.cases import grouped, metric_label
from offbench.analysis.programs import DEVICE_TIME
from offbench.analysis.sizes import size_label
from offbench.analysis.stats import LEVEL, Array
from offbench.fleet import populations
from offbench.fleet.devices import FleetDevice, Work, is_timed
from offbench.fleet.populations import LARGEST_STRAY, LEAST_NOISE, Indices, Part, median
from offbench.words import counted, first_few, joined

FEWEST_PEERS = 3  # Of two, the slower can fail, but neither passes on the word of the other.

_PER_MAD = 1.4826  # a normal variable's standard deviation over its median absolute deviation
_MOST_LAUNCHES = 30  # of one case on one device; of more, an even sample is taken
_FEWEST_CONTRASTS = 10  # from which to tell one benchmark's noise
_NARROWER = 1.3  # A part is named in place of the whole if its loss is this many times as large.


class CaseGroup(NamedTuple):
    """Cases that are judged together. `depth` is 0 for all of a benchmark's metric, 2 for one."""

    name: str
    depth: int
    rows: list[int]


class Slowdown(NamedTuple):
    device: FleetDevice
    name: str
    size: float  # a logarithm
    in_worst: bool  # It shows in the device's worst launch, and not in its median one.
    may_be_habit: bool  # Over a quarter of the devices have such launches, among better ones.


def _speeds(peers: Sequence[FleetDevice]) -> tuple[list[Work], Array]:
    """Logarithms by work, device and launch, for the work that two devices or more did."""
    found: dict[tuple[Work, str], dict[int, Sequence[float]]] = {}
    signs = {}
    for column, device in enumerate(peers):
        for work, reading in device.readings.items():
            if is_timed(reading):
                step = math.ceil(len(reading.launches) / _MOST_LAUNCHES)
                found.setdefault((work, reading.unit), {})[column] = reading.launches[::step]
                signs[work, reading.unit] = 1 if reading.higher_is_better else -1
    # Cases of one type and size lie together, so that a fault in them spoils few contrasts.
    shared = sorted(
        (key for key, own in found.items() if len(own) > 1),
        key=lambda key: (key[0].case.metric, key[0].case._replace(variant="")),
    )
    most = max((len(each) for key in shared for each in found[key].values()), default=1)
    values = np.full((len(shared), len(peers), most), np.nan)
    for row, key in enumerate(shared):
        for column, launches in found[key].items():
            values[row, column, : len(launches)] = launches
    speeds = np.log(values) * np.array([signs[key] for key in shared])[:, None, None]
    return [work for work, _ in shared], speeds


def _groups(name: str, works: Sequence[Work]) -> list[CaseGroup]:
    """One benchmark's metric: whole, then by type, size, variant and config, then each case."""
    parts: dict[str, list[int]] = {}
    for row, (case, config, *_) in enumerate(works):
        size = size_label(case.size)
        for part in {case.type, size, joined(case.type, size), case.variant, config} - {""}:
            parts.setdefault(part, []).append(row)
    every = [
        CaseGroup(name, 0, list(range(len(works)))),
        *(CaseGroup(f"{name} {k}", 1, rows) for k, rows in sorted(parts.items()) if len(rows) > 1),
        *(CaseGroup(metric_label(work.case), 2, [row]) for row, work in enumerate(works)),
    ]
    distinct = [same[0] for same in grouped(every, lambda group: tuple(group.rows)).values()]
    return sorted(distinct, key=lambda group: -len(group.rows))


def _contrasts(gaps: Array) -> Array:
    """Differences in which each case's and each device's own speed cancels, leaving the noise."""
    usual = median(gaps)
    by_speed = usual[:, np.argsort(np.nansum(usual, axis=0))]
    contrasts = np.abs(np.diff(np.diff(by_speed, axis=0), axis=1)) / 2
    return np.asarray(contrasts[np.isfinite(contrasts)])


class _Metric:
    """One benchmark's metric on every device. A case weighs more where the devices agree on it."""

    def __init__(self, gaps: Array, of_model: Array) -> None:
        self._gaps = gaps
        self._weights = np.maximum(_PER_MAD * median(np.abs(median(gaps))), LEAST_NOISE) ** -2
        own = _contrasts(gaps)
        contrasts = own if len(own) >= _FEWEST_CONTRASTS else of_model
        self._noise = _PER_MAD * float(np.median(contrasts)) if len(contrasts) else 0

    def part(self, rows: Sequence[int], chance: float) -> tuple[Indices, Part]:
        """The columns of the devices that ran any of these rows, and the rows as a `Part`."""
        columns = np.flatnonzero(np.isfinite(self._gaps[rows, :, 0]).any(axis=0))
        gaps = self._gaps[rows][:, columns]
        weights = np.isfinite(gaps) * self._weights[rows][:, None, None]
        total = weights.sum(axis=0)
        means = np.nansum(weights * gaps, axis=0) / np.where(total, total, np.nan)
        noise = self._noise / math.sqrt(len(rows))
        return columns, Part(gaps, means, noise, self._gaps[:, columns], chance)


def _losses(
    name: str, part: Part, devices: Sequence[FleetDevice], least: float
) -> Iterator[Slowdown]:
    for in_worst in (False, True)[: part.means.shape[1]]:
        if cuts := list(populations.cuts(part, least, in_worst=in_worst)):
            speeds, fast = populations.figures(part, in_worst=in_worst), cuts[-1].fast
            level = float(np.median(speeds[fast]))
            is_common = in_worst and len(devices) - len(fast) > max(len(devices) / 4, 1)
            habits = is_common & (level - np.nanmax(part.means, axis=1) < LARGEST_STRAY)
            for index in np.concatenate([cut.slow for cut in cuts]):
                if (size := level - speeds[index]) > least:
                    yield Slowdown(devices[index], name, float(size), in_worst, bool(habits[index]))


def _ratio(gap: float) -> float:
    return math.exp(max(min(gap, 700), -700))


def _rate(name: str, part: Part, devices: Sequence[FleetDevice], slow: set[FleetDevice]) -> None:
    """Gives each device its ratio to the median of those that are not slow."""
    speeds = populations.figures(part, in_worst=False)
    healthy = speeds[[device not in slow for device in devices]]
    for device, gap in zip(devices, speeds - np.median(healthy), strict=True):
        device.ratios[name] = _ratio(gap)


def _telling(losses: Sequence[Slowdown]) -> Slowdown:
    """The first, which is the broadest and steadiest, unless a later one is much larger."""
    chosen = losses[0]
    for loss in losses:
        chosen = loss if loss.size > _NARROWER * chosen.size else chosen
    return chosen


def _blame(device: FleetDevice, losses: dict[tuple[str, str], list[Slowdown]]) -> None:
    """Marks the device slow, unless its slow launches are only the habit of one benchmark.

    Such a habit shows in no other benchmark, and causes no large loss in the time on the device.
    """
    on_device = (loss for (_, m), own in losses.items() if m == DEVICE_TIME for loss in own)
    is_deep = any(loss.size > LARGEST_STRAY for loss in on_device)
    if len({benchmark for benchmark, _ in losses}) == 1 and not is_deep:
        kept = {key: [loss for loss in own if not loss.may_be_habit] for key, own in losses.items()}
        losses = {key: own for key, own in kept.items() if own}
    named = sorted(map(_telling, losses.values()), key=lambda loss: -loss.size)
    for loss in named:
        device.ratios[joined(loss.name, "(worst launch)" * loss.in_worst)] = _ratio(-loss.size)
    for in_worst, own in grouped(named, lambda loss: loss.in_worst).items():
        names = first_few([loss.name for loss in own], 2, by="; ")
        device.problems.append(("slow", f"slow in {'some launches of ' * in_worst}{names}"))


def compare_speeds(peers: Sequence[FleetDevice], threshold: float, fleet_size: int) -> None:
    """The chance of a false alarm is shared among the models, the depths and their groups."""
    works, speeds = _speeds(peers)
    if not works:
        return
    gaps, least = speeds - median(median(speeds))[:, None, None], math.log1p(threshold)
    metrics = grouped(range(len(works)), lambda i: (works[i].case.benchmark, works[i].case.metric))
    groups = {k: _groups(joined(*k), [works[i] for i in rows]) for k, rows in metrics.items()}
    counts = Counter(group.depth for own in groups.values() for group in own)
    chance = (1 - LEVEL) / 2 * len(peers) / fleet_size / len(counts)
    found: dict[FleetDevice, dict[tuple[str, str], list[Slowdown]]] = {}
    contrasts = _contrasts(gaps)
    for key, rows in metrics.items():
        metric = _Metric(gaps[rows], contrasts)
        for group in groups[key]:
            columns, part = metric.part(group.rows, chance / counts[group.depth])
            devices = [peers[column] for column in columns]
            losses = list(_losses(group.name, part, devices, least))
            for loss in losses:
                found.setdefault(loss.device, {}).setdefault(key, []).append(loss)
            if not group.depth:
                _rate(group.name, part, devices, {s.device for s in losses if not s.in_worst})
    ran = np.isfinite(gaps[:, :, 0])
    for device, count in zip(peers, ran[ran.sum(axis=1) >= FEWEST_PEERS].sum(axis=0), strict=True):
        device.compared = int(count)
        _blame(device, found.get(device, {}))
        if count and not device.problems:
            if (device.ratio or 1) < 1 / (1 + threshold):
                device.remarks.append("within the scatter of its model")
            if alone := sum(map(is_timed, device.readings.values())) - count:
                device.remarks.append(f"too few peers ran {counted(int(alone), 'more case')}")
