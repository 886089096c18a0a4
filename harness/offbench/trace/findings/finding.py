"""A finding, and how its cost is written."""

from dataclasses import dataclass
from typing import Any

from offbench.trace.records.ledger import Ledger
from offbench.trace.records.regions import Region
from offbench.words import number

_LEAST_SHARE, _LEAST_SECONDS = 0.01, 0.001
_USUAL_GPU_BYTES = 80 << 30  # Only to rank findings where the GPU's own size is not known.


@dataclass(frozen=True)
class TraceFinding:
    """`share` ranks it: its part of the time of the processes concerned, or of a GPU's memory."""

    kind: str
    text: str
    fix: str
    share: float
    region: Region | None = None
    seconds: float | None = None
    size: int | None = None
    diagnosis: dict[str, Any] | None = None

    def as_json(self) -> dict[str, Any]:
        source = self.region.source if self.region else None
        return {
            "kind": self.kind,
            "text": self.text,
            "fix": self.fix,
            "file": source and source.file,
            "line": source and source.line,
            "function": source and source.function,
            "seconds": self.seconds,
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


def seconds_text(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e3)):
        if seconds * scale >= 0.9995:
            return f"{number(seconds * scale)} {unit}"
    return f"{number(seconds * 1e6)} µs"
