"""What is wrong with a fleet, speed aside: failed cases, heat, and missing cases, GPUs and runs."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from offbench.analysis.cases import FAILED, Place, case_label, collected, grouped
from offbench.analysis.programs import DEVICE_TIME
from offbench.analysis.readings import RunReadings
from offbench.analysis.selection import Selection
from offbench.fleet.devices import FleetDevice, Work, is_timed, narrowed
from offbench.words import counted, first_few

_NodeFaults = Iterator[tuple[str, bool, str]]  # a hostname, whether it fails, and why


def _cases(works: Iterable[Work]) -> str:
    return first_few(sorted({case_label(work.case) for work in works}), 2, by="; ")


def _fail(device: FleetDevice, works: Sequence[Work]) -> None:
    for own in grouped(works, lambda work: device.readings[work].status).values():
        first = min(own, key=lambda work: case_label(work.case))
        device.problems.append(("failed", f"{_cases(own)}: {device.readings[first].note}"))


def check_own(device: FleetDevice) -> None:
    """Finds failed cases, heat and unfinished runs, which take no peers to judge."""
    _fail(device, [work for work, reading in device.readings.items() if reading.status in FAILED])
    if hot := [w for w, reading in device.readings.items() if "heat" in reading.throttled.split()]:
        device.problems.append(("throttled", f"throttled for heat in {_cases(hot)}"))
    device.unseen += [
        f"{run.path} is unfinished" for run in device.runs if run.is_finished is False
    ]


def _results(device: FleetDevice) -> set[Work]:
    """Without the times on the device, which a node lacks if it has no CUPTI."""
    own = device.readings.items()
    return {w for w, reading in own if reading.value is not None and w.case.metric != DEVICE_TIME}


def check_skips(peers: Sequence[FleetDevice]) -> None:
    """A device fails a case that it skipped, if another of its model could run it."""

    def key(work: Work) -> tuple[object, ...]:
        return work.case.without_metric, work.config

    results = set().union(*map(_results, peers))
    cases = set(map(key, results))
    for device in peers:
        skipped = (w for w, reading in device.readings.items() if reading.status == "skipped")
        _fail(device, [w for w in skipped if (w in results if w.case.metric else key(w) in cases)])


def _check_cases(alike: Sequence[FleetDevice]) -> None:
    """Each needs every case that any of them has, and under the build that most of them have."""
    launches = collected(
        (work, device.readings[work].last_launch)
        for device in alike
        for work in _results(device)
        if is_timed(device.readings[work])
    )
    usual = {work: statistics.median_high(own) for work, own in launches.items()}
    for device in alike:
        if any(verdict == "failed" for verdict, _ in device.problems):
            continue
        timed = {w: r for w in usual if (r := device.readings.get(w)) and is_timed(r)}
        cases = {work.case for work in timed}
        lacking = [
            work
            for work in usual.keys() - timed.keys()
            if work.case not in cases or 2 * len(launches[work]) > len(alike)
        ]
        if lacking:
            device.unseen.append(f"no figure under its peers' build for {_cases(lacking)}")
        short = [work for work, reading in timed.items() if reading.last_launch < usual[work]]
        if short and not all(run.is_finished for run in device.runs):
            device.unseen.append(f"fewer launches than its peers of {_cases(short)}")


def check_cases(peers: Sequence[FleetDevice]) -> None:
    """Suites give a node's first GPU more cases than the rest, so the two are checked apart."""
    nodes = grouped(peers, lambda device: device.hostname)
    first = {name: min((len(d.device), d.device) for d in own)[1] for name, own in nodes.items()}
    for alike in grouped(peers, lambda device: device.device == first[device.hostname]).values():
        _check_cases(alike)


def _short_nodes(devices: Sequence[FleetDevice], lost: Sequence[FleetDevice]) -> _NodeFaults:
    """Those with fewer devices than another node that has one of their models."""
    totals = Counter(device.hostname for device in (*devices, *lost))
    fullest = {
        model: max((device.hostname for device in peers), key=totals.__getitem__)
        for model, peers in grouped(devices, lambda device: device.name).items()
    }
    for hostname, own in grouped(devices, lambda device: device.hostname).items():
        other = max((fullest[device.name] for device in own), key=totals.__getitem__)
        if totals[hostname] < totals[other]:
            said = f"a GPU is missing: it has {totals[hostname]}, and {other} has {totals[other]}"
            is_unfinished = any(run.is_finished is False for device in own for run in device.runs)
            yield hostname, not is_unfinished, said


def _idle_nodes(runs: Sequence[RunReadings], kind: str, only: Selection) -> _NodeFaults:
    """Those with no device at all, or with fewer than their driver lists. `--only` hides none."""
    found: dict[str, set[tuple[str, str]]] = {}
    run_of: dict[str, RunReadings] = {}
    for run in runs:
        for hostname in {place.hostname for place in run.places} - {""} or {run.name}:
            run_of[hostname] = run
            found.setdefault(hostname, set()).update(
                (place.kind, place.device)
                for place in run.places
                if place.hostname in (hostname, "") and place.device.isdecimal()
            )
    for hostname, own in found.items():
        run = run_of[hostname]
        gpus = len({number for its_kind, number in own if its_kind in ("gpu", "")})
        if not narrowed(only, "hostname").takes_place(Place("", "", "", hostname, "", kind, "")):
            continue
        if all(its_kind not in (kind, "") for its_kind, _ in own):
            yield hostname, True, f"{run.path} has no result from a GPU. Run offbench doctor there"
        elif gpus < run.gpu_count:
            listed = counted(run.gpu_count, "GPU")
            yield hostname, False, f"its driver lists {listed}, and {gpus} ran"


def node_faults(
    runs: Sequence[RunReadings],
    devices: Sequence[FleetDevice],
    others: Sequence[FleetDevice],
    only: Selection,
) -> list[FleetDevice]:
    """A line for each node, or device of no known kind, that has something to answer for."""
    lost = [other for other in others if other.device]  # No row of these says what kind they are.
    for other in lost:
        other.unseen += ["nothing ran on it"] * (not other.problems)
    kind = devices[0].kind if devices else "gpu"
    lines = {(other.hostname, other.device): other for other in others}
    for hostname, fails, why in (*_short_nodes(devices, lost), *_idle_nodes(runs, kind, only)):
        node = lines.setdefault((hostname, ""), FleetDevice(hostname))
        if fails:
            node.problems.append(("failed", why))
        else:
            node.unseen.append(why)
    return [line for line in lines.values() if line.verdict != "ok"]
