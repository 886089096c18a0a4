"""Findings about where regions ran: `fallback` and `no-offload`."""

import math
import os
import socket
from collections.abc import Iterator, Sequence
from pathlib import Path

from offbench.doctor import application, node
from offbench.doctor.diagnosis import Diagnosis
from offbench.errors import OffbenchError
from offbench.trace.findings.finding import TraceFinding, share_of_time
from offbench.trace.records.coverage import Coverage
from offbench.trace.records.layout import RegionOutcome, RuntimeKind
from offbench.trace.records.ledger import Ledger, text
from offbench.trace.records.regions import Region
from offbench.words import counted, listed, seconds_text

_ASK_DOCTOR = "`offbench doctor {module}` names the cause."
_REASONS = {
    RegionOutcome.IF_CLAUSE: (
        "its `if` clause was false, or its `device` clause named the host",
        "If that is not meant, mend the clause.",
    ),
    RegionOutcome.NO_DEVICES: ("OpenMP saw no device", _ASK_DOCTOR),
    RegionOutcome.NO_SUCH_DEVICE: (
        "it asked for device {device}, which is the host or does not exist",
        "Use a device number from 0 to omp_get_num_devices() - 1, in the `device` clause, "
        "omp_set_default_device and OMP_DEFAULT_DEVICE.",
    ),
    RegionOutcome.NO_KERNEL: ("device {device} could not run its kernel", _ASK_DOCTOR),
    RegionOutcome.NOT_ASKED: (
        "its `if` clause was false",
        "If that is not meant, mend the clause.",
    ),
    RegionOutcome.NOT_BUILT: (
        "it has no kernel, since its file was compiled without offload flags or its `if` clause "
        "is always false",
        "Compile its file with the offload flags, such as --offload-arch, or mend the clause.",
    ),
}


def fallbacks(regions: Sequence[Region]) -> Iterator[TraceFinding]:
    for region in regions:
        sites = [site for _, site in region.sites if site.on_host]
        if not sites:
            continue
        reasons = [_REASONS[site.why_on_host] for site in sites]
        whys = [why.format(device=s.device) for (why, _), s in zip(reasons, sites, strict=True)]
        fix = reasons[0][1].format(module=region.module)
        was_asked = all(site.why_on_host < RegionOutcome.NOT_ASKED for site in sites)
        if was_asked and os.getenv("OMP_TARGET_OFFLOAD", "").lower() == "disabled":
            whys, fix = ["OMP_TARGET_OFFLOAD is `disabled`"], "Run `unset OMP_TARGET_OFFLOAD`."
        # Only libgomp runs the host's version inside the call.
        is_timed = all(
            s.runtime == RuntimeKind.GOMP and not s.on_device and not s.deferred for s in sites
        )
        seconds = sum(site.host_ns for site in sites) / 1e9 if is_timed else None
        calls = f"{region.total('on_host'):,} of {counted(region.calls, 'call')}"
        taking = "" if seconds is None else f", for {seconds_text(seconds)}"
        said = f"{region.place} ran on the host in {calls}{taking}: {listed(whys)}."
        share = 1 if seconds is None else share_of_time(region, seconds)
        yield TraceFinding("fallback", said, fix, share, region, seconds)


def no_offload(
    program: Path, ledgers: Sequence[Ledger], coverage: Coverage, *, has_crashed: bool
) -> Iterator[TraceFinding]:
    if coverage.ran_on_gpu or "no-offload" in coverage.unchecked:
        return
    modules = [ledger.module_of(site) for ledger in ledgers for site in ledger.constructs]
    file = Path(next(filter(None, [*modules, *(text(e.head.program) for e in ledgers)]), program))
    is_here = all(text(ledger.head.host) == socket.gethostname() for ledger in ledgers)
    said = "Nothing ran on a GPU." + " The regions ran on emulated devices." * coverage.is_emulated
    try:
        found = application.diagnose(file, node.survey if is_here else lambda _: Diagnosis("", ""))
    except OffbenchError:
        fix = "Give the executable to `offbench doctor`, on the node where it runs."
        yield TraceFinding("no-offload", said, fix, math.inf)
        return
    if has_crashed and not found.causes:
        coverage.lacks("The program died before a kernel had ended.", "no-offload")
        return
    causes = " ".join(f"({each.verdict}) {each.cause}" for each in found.causes)
    where = "" if is_here else " in the file. Ask it on the node that ran the program"
    said += f" The doctor says: {causes}" if causes else f" The doctor finds no obstacle{where}."
    otherwise = "See that the run reaches its regions, and which variables its script sets."
    fix = found.outcome.fix or otherwise
    yield TraceFinding("no-offload", said, fix, math.inf, diagnosis=found.as_json())
