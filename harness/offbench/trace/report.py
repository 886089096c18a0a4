"""A whole trace: its regions, its memory, its findings and its limits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from offbench.trace.findings import balance, crash, growth, memory_use, placement, speed, transfers
from offbench.trace.findings.finding import TraceFinding
from offbench.trace.kinds import OF_CHECK
from offbench.trace.records import coverage, division, ledger, memory, untraced
from offbench.trace.records.coverage import Coverage
from offbench.trace.records.division import Division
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
    time: Division

    @property
    def hash_seconds(self) -> float:
        return sum(each.hash_seconds for each in self.ledgers)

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
            "time": self.time.as_json(),
            "regions": [
                region.as_json() | {"share": self.time.share(region.seconds)}
                for region in self.regions.longest_first()
            ],
            "memory": [holding.as_json() for holding in self.holdings],
            "findings": [finding.as_json(self.time) for finding in self.findings],
            "unchecked": sorted(self.coverage.unchecked),
            "limits": self.coverage.limits,
            "hash_seconds": self.hash_seconds,
        }


def recorded(
    words: Sequence[str], program: Path, status: int, seconds: float, folder: Path, *, hashing: bool
) -> TraceReport:
    """What the processes left in the folder, with no findings yet. `seconds` is the whole time."""
    ledgers = ledger.read_all(folder)
    joined, time = Regions(ledgers), division.of(ledgers, seconds)
    gaps = list(untraced.gaps(folder, program, ledgers))
    seen = coverage.of(ledgers, gaps, joined.unnamed, was_killed=status < 0, hashing=hashing)
    return TraceReport(words, status, ledgers, joined, memory.holdings(ledgers), [], seen, time)


def judged(
    report: TraceReport, program: Path, of_check: Sequence[TraceFinding] | None = None
) -> TraceReport:
    """`of_check` is what `--check` found, if it ran."""
    ledgers, seen, regions = report.ledgers, report.coverage, report.regions.longest_first()
    copying = [*regions, report.regions.deferred]
    crashes = list(crash.crashes(ledgers, report.regions, report.status, of_check))
    findings = [
        *crashes,
        *(of_check or ()),
        *placement.no_offload(program, ledgers, seen, has_crashed=bool(crashes)),
        *placement.fallbacks(regions),
        *transfers.repeated(copying, seen),
        *transfers.needless(copying),
        *transfers.small(copying),
        *balance.launch_bound(regions, report.time),
        *balance.host_bound(ledgers, report.regions, report.time),
        *balance.shared_gpus(ledgers),
        *speed.pageable_copies(ledgers, regions),
        *speed.low_parallelism(regions),
        *memory_use.private_memory(regions),
        *memory_use.idle_gpus(report.holdings),
        *memory_use.misplaced_data(regions),
        *growth.growing_memory(regions, seen, report.status),
    ]
    for kind in OF_CHECK if of_check is None else ():
        seen.unchecked.pop(kind, None)
    return replace(report, findings=sorted(findings, key=lambda each: each.share, reverse=True))
