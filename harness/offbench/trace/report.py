"""A whole trace: its regions, its memory, its findings and its limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from offbench.trace.findings import growth, memory_use, placement, repeats, speed
from offbench.trace.findings.finding import TraceFinding
from offbench.trace.records import coverage, ledger, memory, untraced
from offbench.trace.records.coverage import Coverage
from offbench.trace.records.ledger import Ledger
from offbench.trace.records.memory import Holding
from offbench.trace.records.regions import Regions


@dataclass(frozen=True)
class TraceReport:
    """`status` is the command's exit code, or minus the signal that ended it."""

    words: Sequence[str]
    status: int
    ledgers: list[Ledger]
    regions: Regions
    holdings: list[Holding]
    findings: list[TraceFinding]
    coverage: Coverage

    @property
    def hash_seconds(self) -> float:
        return sum(int(each.head.hash_ns) for each in self.ledgers) / 1e9

    def as_json(self) -> dict[str, Any]:
        return {
            "command": list(self.words),
            "exit_code": self.status if self.status >= 0 else None,
            "signal": -self.status if self.status < 0 else None,
            "processes": [
                {
                    "hostname": ledger.text(each.head.host),
                    "pid": each.head.pid,
                    "rank": each.head.rank,
                    "program": ledger.text(each.head.program),
                    "seconds": each.seconds,
                    "exited": bool(each.head.has_exited),
                    "cupti": each.has_cupti,
                }
                for each in self.ledgers
            ],
            "regions": [region.as_json() for region in self.regions.longest_first()],
            "memory": [holding.as_json() for holding in self.holdings],
            "findings": [finding.as_json() for finding in self.findings],
            "unchecked": sorted(self.coverage.unchecked),
            "limits": self.coverage.limits,
            "hash_seconds": self.hash_seconds,
        }


def of(
    words: Sequence[str], program: Path, status: int, folder: Path, *, hashing: bool
) -> TraceReport:
    ledgers = ledger.read_all(folder)
    joined, holdings = Regions(ledgers), memory.holdings(ledgers)
    gaps = list(untraced.gaps(folder, program, ledgers))
    seen = coverage.of(ledgers, gaps, joined.unnamed, was_killed=status < 0, hashing=hashing)
    regions = joined.longest_first()
    findings = [
        *placement.no_offload(program, ledgers, seen),
        *placement.fallbacks(regions),
        *repeats.repeated_transfers([*regions, joined.deferred], seen),
        *speed.pageable_copies(ledgers, regions),
        *speed.low_parallelism(regions),
        *memory_use.private_memory(regions),
        *memory_use.idle_gpus(holdings),
        *memory_use.misplaced_data(regions),
        *growth.growing_memory(regions, seen, status),
    ]
    findings.sort(key=lambda finding: finding.share, reverse=True)
    return TraceReport(words, status, ledgers, joined, holdings, findings, seen)
