"""A run's time, divided among start-up, kernels, copies, launching and the host's own work."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from offbench.trace.records.layout import Construct, Phase, Site
from offbench.trace.records.ledger import Ledger

PARTS = {
    "start_up": "start-up and exit",
    "kernel": "kernels",
    "copy": "copies",
    "launch": "launching and waiting",
    "host": "the host's own work",
}
# Loading a program, starting ranks and closing a GPU all lie outside the records. Beyond this many
# seconds, that time is taken for the work of a script or of other programs.
_LONGEST_UNRECORDED = 2.0


@dataclass(frozen=True)
class Division:
    """The parts add up to `wall`. They are means over the `processes` that ran side by side."""

    wall: float
    parts: dict[str, float]
    processes: float = 1

    def share(self, seconds: float) -> float:
        """Of the run, for a time that is summed over processes."""
        return min(seconds / self.processes / self.wall, 1)

    def as_json(self) -> dict[str, float]:
        return {"wall_seconds": self.wall} | {f"{name}_seconds": self.parts[name] for name in PARTS}


def of(ledgers: Sequence[Ledger], seconds: float) -> Division:
    """`seconds` is the time of the whole command. The trace's own hashing is taken out of it."""
    working = [each for each in ledgers if each.constructs or each.kernels]
    recorded = _union_seconds(working)
    processes = max(sum(each.seconds for each in working) / recorded, 1) if recorded else 1
    sums: dict[str, float] = defaultdict(float)
    for ledger in working:
        for name, spent in _of_process(ledger).items():
            sums[name] += spent / 1e9 / processes
    unrecorded = max(seconds - recorded, 0)
    start_up = min(unrecorded, _LONGEST_UNRECORDED) if working else 0
    sums["start_up"] += start_up
    sums["host"] += unrecorded - start_up
    parts = {name: sums[name] for name in PARTS}
    return Division(max(sum(parts.values()), 1e-9), parts, processes)


def _union_seconds(ledgers: Sequence[Ledger]) -> float:
    total, reached = 0.0, -math.inf
    for start, end in sorted((each.head.start, each.head.last) for each in ledgers):
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return total / 1e9


def _phases(ledger: Ledger) -> tuple[dict[Phase, int], int]:
    """The nanoseconds of each, and of the host's own work after the last construct or kernel."""
    head, phases = ledger.head, ledger.head.phases
    spent = {phase: int(phases.ns[phase]) for phase in Phase}
    spent[Phase.STARTING] += max(head.last - head.work_end, 0) if head.work_end else 0
    rest = max((head.work_end or head.last) - phases.since, 0)
    for phase in filter(phases.open.__getitem__, Phase):
        return spent | {phase: spent[phase] + rest}, phases.gap_ns
    return spent, phases.gap_ns + rest


def last_gap_seconds(ledger: Ledger) -> float:
    return _phases(ledger)[1] / 1e9


def _copy_ns(ledger: Ledger, site: Site) -> int:
    """All of a data construct's time counts, with what it allocates."""
    if site.construct not in (Construct.TARGET, Construct.OUTSIDE) and not site.deferred:
        return int(site.host_ns)
    return int(max(site.copy_ns, site.sending_ns) if ledger.kernels else site.transfer_ns)


def _of_process(ledger: Ledger) -> dict[str, int]:
    """Where kernels overlap copies or the host's work, the time is the kernels'.

    Without CUPTI, a region's whole call counts as its kernel, apart from its copies.
    """
    phases, _ = _phases(ledger)
    left = max(int(ledger.seconds * 1e9) - phases[Phase.HASHING] - phases[Phase.STARTING], 0)
    targets = [site for site in ledger.sites if site.construct == Construct.TARGET]
    on_gpus = Counter[int]()
    for each in ledger.kernels:
        on_gpus[each.gpu] += each.device_ns
    in_calls = (max(s.host_ns - _copy_ns(ledger, s), 0) for s in targets if s.on_device)
    on_host = sum(site.host_ns for site in targets if not site.on_device)
    waited = phases[Phase.CALLING] + phases[Phase.WAITING] - on_host
    kernel = max(on_gpus.values()) if on_gpus else min(sum(in_calls), waited)
    copy = sum(_copy_ns(ledger, site) for site in ledger.sites)
    parts = {"start_up": phases[Phase.STARTING]}
    for name, wanted in ("kernel", kernel), ("copy", copy), ("launch", waited - kernel - copy):
        parts[name] = min(max(wanted, 0), left)
        left -= parts[name]
    return parts | {"host": left}
