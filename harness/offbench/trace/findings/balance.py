"""Findings about the run as a whole: `launch-bound`, `host-bound` and `shared-gpu`."""

from collections import Counter
from collections.abc import Iterator, Sequence

from offbench.analysis.cases import collected
from offbench.trace.findings.finding import TraceFinding
from offbench.trace.records import division
from offbench.trace.records.division import Division
from offbench.trace.records.layout import Card
from offbench.trace.records.ledger import Ledger, text
from offbench.trace.records.regions import Region, Regions
from offbench.words import counted, first_few, listed, percent, seconds_text

_MANY_LAUNCHES = 100  # A few first launches are slow because they load their code.
_LEAST_SHARE = 0.1  # of the run after start-up
_LEAST_HOST_SECONDS = 0.1
_IDLE_BYTES = 1 << 30  # The driver itself holds less on a card that nobody uses.

_Gap = tuple[Region | None, Region | None]  # None is the start, or the end.


def _share_of_work(time: Division, part: str) -> float:
    return time.parts[part] / max(time.wall - time.parts["start_up"], 1e-9)


def launch_bound(regions: Sequence[Region], time: Division) -> Iterator[TraceFinding]:
    timed = [region for region in regions if region.longest]
    launches = sum(region.of_kernels("timed") for region in timed)
    launch, kernel = time.parts["launch"], time.parts["kernel"]
    share = _share_of_work(time, "launch")
    if launches < _MANY_LAUNCHES * time.processes or launch <= kernel or share < _LEAST_SHARE:
        return
    each, most = time.processes / launches, max(timed, key=lambda region: region.on_device)
    said = (
        f"Launching and waiting took {seconds_text(launch)}, and the kernels {seconds_text(kernel)}"
        f": {seconds_text(launch * each)} and {seconds_text(kernel * each)} for each of "
        f"{launches:,} launches. The most were of {most.place}."
    )
    fix = (
        "`offbench tune -- COMMAND` tries the settings that shorten this with no rebuild. Beyond "
        "that, fuse short loops into one region, and keep scalars on the device."
    )
    if most.construct == "kernel":
        queue = "give regions `async`" if most.is_openacc else "queue kernels without waiting"
        fix = f"Fuse short kernels, {queue}, and keep scalars on the device."
    yield TraceFinding("launch-bound", said, fix, share, most, launch * time.processes)


def host_bound(
    ledgers: Sequence[Ledger], regions: Regions, time: Division
) -> Iterator[TraceFinding]:
    """Where regions ran on the host, `fallback` and `no-offload` say more."""
    host, share = time.parts["host"], _share_of_work(time, "host")
    offloading = [each for each in ledgers if each.computing_devices or each.kernels]
    if not offloading or share <= 0.5 or host < _LEAST_HOST_SECONDS:
        return
    gaps = _gaps(offloading, regions)
    seconds = {gap: min(ns / 1e9 / time.processes, host) for gap, ns in gaps.most_common(3)}
    large = {gap: spent for gap, spent in seconds.items() if spent >= _LEAST_SHARE * host}
    places = [f"{seconds_text(spent)} {_between(*gap)}" for gap, spent in large.items()]
    if (elsewhere := host - gaps.total() / 1e9 / time.processes) >= _LEAST_SHARE * host:
        places.append(f"{seconds_text(elsewhere)} outside the processes that use a device")
    said = f"The host's own work took {seconds_text(host)}, {percent(share)} of the run after "
    said += f"start-up: {listed(places)}." if places else "start-up, spread among many regions."
    fix = (
        "Offload the loops that run there, or run them in parallel. A profiler for the CPU, such "
        "as `perf`, names them. If the time is input, output or messages, overlap it with kernels."
    )
    before, after = next(iter(large), (None, None))
    yield TraceFinding("host-bound", said, fix, share, after or before, host * time.processes)


def _gaps(ledgers: Sequence[Ledger], regions: Regions) -> Counter[_Gap]:
    gaps = Counter[_Gap]()
    for ledger in ledgers:
        landmarks = [(index, site.gap) for index, site in enumerate(ledger.sites)]
        landmarks += [(-1 - index, kernel.gap) for index, kernel in enumerate(ledger.kernels)]
        for landmark, gap in landmarks:
            before, after = (regions.at_landmark(ledger, at) for at in (gap.after, landmark))
            gaps[before, after] += gap.ns
        last = regions.at_landmark(ledger, ledger.head.phases.landmark)
        gaps[last, None] += int(division.last_gap_seconds(ledger) * 1e9)
    return gaps


def _between(before: Region | None, after: Region | None) -> str:
    if before and before is after:
        return f"between the calls of {before.place}"
    if before and after:
        return f"between {before.place} and {after.place}"
    if after:
        return f"before the first region, {after.place}"
    return f"after the last region, {before.place}" if before else "outside any region"


def shared_gpus(ledgers: Sequence[Ledger]) -> Iterator[TraceFinding]:
    """A MIG instance is no card, so ranks that share one are not judged."""
    for host, on_node in collected((text(each.head.host), each) for each in ledgers).items():
        cards = collected((text(c.uuid), c) for each in on_node for c in each.head.cards if c.uuid)
        users = collected(
            (text(gpu.uuid), (each, sum(k.device_ns for k in each.kernels if k.gpu == ordinal)))
            for each in on_node
            for ordinal, gpu in enumerate(each.head.gpus)
            if gpu.launches
        )
        idle = [uuid for uuid in cards if uuid not in users and any(map(_is_free, cards[uuid]))]
        for uuid, own in users.items() if idle and users.keys() <= cards.keys() else ():
            sharing = [(each, ns) for each, ns in own if any(_meet(each, o) for o, _ in own)]
            if sharing:
                yield _shared(host, list(cards).index(uuid), sharing, len(idle))


def _is_free(card: Card) -> bool:
    """Of other jobs. The first rank to start saw it before any of its own job had opened it."""
    return bool(card.processes <= 0 and card.used_bytes < _IDLE_BYTES)


def _meet(one: Ledger, other: Ledger) -> bool:
    """Whether they are two ranks that lived at the same time."""
    a, b = one.head, other.head
    return bool(a.rank != b.rank and a.start < b.last and b.start < a.last)


def _shared(host: str, card: int, sharing: list[tuple[Ledger, int]], idle: int) -> TraceFinding:
    ranks = sorted({each.head.rank for each, _ in sharing})
    said = (
        f"Ranks {first_few(list(map(str, ranks)), 8)} share GPU {card} of {host}, which has "
        f"{counted(idle, 'idle GPU')}."
    )
    fix = (
        "Give each rank its own: start the program with `bind-gpu`, or choose the device by the "
        "rank within its node. See that CUDA_VISIBLE_DEVICES and the job's request allow that."
    )
    total = sum(ns for _, ns in sharing) / 1e9
    waiting = total * len(ranks) * (1 - 1 / min(len(ranks), idle + 1))  # Each waits for the others.
    share = waiting / max(sum(each.working_seconds for each, _ in sharing), waiting, 1e-9)
    return TraceFinding("shared-gpu", said, fix, share, seconds=waiting)
