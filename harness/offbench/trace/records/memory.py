"""What each process held on each GPU: over time, and by part at its peak."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from offbench.trace.records.layout import Basis, Curve
from offbench.trace.records.ledger import Ledger, text

_BASES = {Basis.OF_PROCESS: "process", Basis.OF_CARD: "card"}


@dataclass(frozen=True)
class Holding:
    """On a `gpu` by CUDA's ordinal or, where CUPTI saw none, on OpenMP's `device`.

    A part that could not be seen is None. `over_time` has seconds since the start, and bytes.
    """

    ledger: Ledger
    gpu: int | None
    device: int | None
    over_time: list[tuple[float, int]]
    mapped: int
    context: int | None = None
    stacks: int | None = None
    pool: int | None = None

    @property
    def peak(self) -> int:
        return sum(filter(None, (self.context, self.stacks, self.mapped, self.pool)))

    @property
    def record(self) -> Any:
        """The `TracedGpu`, or None."""
        return None if self.gpu is None else self.ledger.head.gpus[self.gpu]

    @property
    def where(self) -> str:
        return f"device {self.device}" if self.gpu is None else f"GPU {self.gpu}"

    def as_json(self) -> dict[str, Any]:
        head, gpu = self.ledger.head, self.record
        return {
            "hostname": text(head.host),
            "pid": head.pid,
            "rank": head.rank,
            "gpu": self.gpu,
            "name": gpu and text(gpu.name),
            "uuid": gpu and text(gpu.uuid),
            "device": self.device,
            "basis": gpu and _BASES.get(gpu.basis),
            "peak_bytes": self.peak,
            "context_bytes": self.context,
            "stack_bytes": self.stacks,
            "mapped_bytes": self.mapped,
            "pool_bytes": self.pool,
            "over_time": self.over_time,
        }


def holdings(ledgers: Sequence[Ledger]) -> list[Holding]:
    return [holding for ledger in ledgers for holding in _of_process(ledger)]


def _of_process(ledger: Ledger) -> Iterator[Holding]:
    devices = ledger.head.devices
    for ordinal, gpu in enumerate(ledger.head.gpus):
        if gpu.opened:
            number = next((n for n, each in enumerate(devices) if each.gpu == ordinal + 1), None)
            yield _on_gpu(ledger, ordinal, number)
    for number, device in enumerate(devices):
        if device.mapped.count and not device.gpu:
            points = _points(ledger, device.mapped)
            yield Holding(ledger, None, number, points, max(held for _, held in points))


def _on_gpu(ledger: Ledger, ordinal: int, device: int | None) -> Holding:
    gpu = ledger.head.gpus[ordinal]
    peak, opened = gpu.peak, (gpu.opened - ledger.head.start) / 1e9
    context = gpu.context_bytes if gpu.basis else None
    step = gpu.held.step / 1e9
    points = [(at, held) for at, held in _points(ledger, gpu.held) if at + step > opened]
    points = [(max(at, opened), held + (context or 0)) for at, held in points or [(opened, 0)]]
    data, stacks = peak.allocated - peak.warp_stacks, peak.reserved + peak.warp_stacks
    if not any(map(ledger.sees_data_of, ledger.constructs)):  # Nothing tells a pool from the data.
        return Holding(ledger, ordinal, device, points, data, context, stacks)
    mapped = min(peak.mapped, data)
    return Holding(ledger, ordinal, device, points, mapped, context, stacks, data - mapped)


def _points(ledger: Ledger, curve: Curve) -> list[tuple[float, int]]:
    """Only where the figure changes, and at the process's end."""
    values = [*curve.points[: curve.count], curve.now]
    points = [(at * curve.step / 1e9, value) for at, value in enumerate(values)]
    changes = [point for at, point in enumerate(points) if not at or values[at - 1] != point[1]]
    return [*changes, (max(ledger.seconds, changes[-1][0]), curve.now)]
