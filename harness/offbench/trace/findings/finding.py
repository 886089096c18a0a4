"""A finding, and what it costs."""

from dataclasses import dataclass
from typing import Any

from offbench.trace.records.division import Division
from offbench.trace.records.ledger import Ledger
from offbench.trace.records.regions import Region

_LEAST_SHARE, _LEAST_SECONDS = 0.01, 0.001
_USUAL_GPU_BYTES = 80 << 30  # Only to rank findings where the GPU's own size is not known.


@dataclass(frozen=True)
class TraceFinding:
    """`share` ranks it: its part of the time of the processes concerned, or of a GPU's memory.

    `seconds` is its cost, and `saving` the most of that which the fix saves, if not all. Both are
    summed over processes.
    """

    kind: str
    text: str
    fix: str
    share: float
    region: Region | None = None
    seconds: float | None = None
    size: int | None = None
    diagnosis: dict[str, Any] | None = None
    array: str | None = None
    saving: float | None = None

    def saves_seconds(self, time: Division) -> float | None:
        """Of the run's own time, in which processes work side by side."""
        saving = self.seconds if self.saving is None else self.saving
        return None if saving is None else min(saving / time.processes, time.wall)

    def as_json(self, time: Division) -> dict[str, Any]:
        source = self.region.source if self.region else None
        return {
            "kind": self.kind,
            "text": self.text,
            "fix": self.fix,
            "file": source and source.file,
            "line": source and source.line,
            "function": source and source.function,
            "array": self.array,
            "seconds": self.seconds,
            "saves_seconds": self.saves_seconds(time),
            "bytes": self.size,
            **({"diagnosis": self.diagnosis} if self.diagnosis else {}),
        }


def share_of_time(region: Region, seconds: float) -> float:
    lives = {ledger.path: ledger.working_seconds for ledger, _ in region.sites + region.kernels}
    return seconds / max(sum(lives.values()), seconds, 1e-9)


def is_costly(region: Region, seconds: float) -> bool:
    """Whether a finding about speed is worth a change to the program."""
    return seconds >= _LEAST_SECONDS and share_of_time(region, seconds) >= _LEAST_SHARE


def share_of_memory(ledger: Ledger, size: int) -> float:
    return size / int(max(gpu.total_bytes for gpu in ledger.head.gpus) or _USUAL_GPU_BYTES)
