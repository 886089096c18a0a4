"""Findings that cost memory: `private-memory` and `stray-context`."""

from collections.abc import Iterator, Sequence

from offbench.trace.findings.finding import TraceFinding, share_of_memory
from offbench.trace.records.layout import Kernel
from offbench.trace.records.ledger import Ledger
from offbench.trace.records.memory import Holding
from offbench.trace.records.regions import Region
from offbench.words import bytes_text, first_few

_DEFAULT_STACK = 1024
_LARGE_RESERVE = 512 << 20


def private_memory(regions: Sequence[Region]) -> Iterator[TraceFinding]:
    def reserved(ledger: Ledger, kernel: Kernel) -> int:
        threads = ledger.head.gpus[kernel.gpu].resident_threads
        return int((kernel.stack_bytes - _DEFAULT_STACK) * threads)

    fix = (
        "Shrink the private array, make it a team's, or replace it with slices of one "
        "omp_target_alloc for a fixed number of teams."
    )
    for region in regions:
        if not region.kernels:
            continue
        ledger, kernel = max(region.kernels, key=lambda each: reserved(*each))
        if (private := region.gcc_private) and private.size > private.room:
            said = (
                f"{region.place} has {private.size:,} bytes of private data in each "
                f"{private.owner}, where GCC leaves room for {private.room:,}. The kernel faults, "
                "or overwrites other data."
            )
            yield TraceFinding("private-memory", said, fix, 1, region, size=private.size)
        elif (size := reserved(ledger, kernel)) >= _LARGE_RESERVE:
            said = (
                f"{region.place} has {kernel.stack_bytes:,} bytes of private data in each thread. "
                f"The driver reserves that for every thread that GPU {kernel.gpu} can hold, "
                f"{bytes_text(size)}, until the process ends."
            )
            yield TraceFinding(
                "private-memory", said, fix, share_of_memory(ledger, size), region, size=size
            )


def idle_gpus(holdings: Sequence[Holding]) -> Iterator[TraceFinding]:
    """Where nothing ran on any GPU, `no-offload` says more."""
    on_gpus = [each for each in holdings if each.record]
    idle = [each for each in on_gpus if not any(k.gpu == each.gpu for k in each.ledger.kernels)]
    if not idle or len(idle) == len(on_gpus):
        return
    size = sum(each.peak for each in idle)
    places = [f"{each.ledger.name} on {each.where}" for each in idle]
    amount = bytes_text(size) if all(each.record.basis for each in idle) else "Memory"
    said = f"{amount} is held where the process ran no kernel: {first_few(places, 6)}."
    fix = (
        "Show each process only its own GPU, with CUDA_VISIBLE_DEVICES or `bind-gpu`. LLVM opens "
        "every GPU that it sees, and any runtime opens the default one for a construct that names "
        "no device."
    )
    share = max(share_of_memory(each.ledger, size) for each in idle) / len(
        {each.gpu for each in idle}
    )
    yield TraceFinding("stray-context", said, fix, share, size=size)


def misplaced_data(regions: Sequence[Region]) -> Iterator[TraceFinding]:
    for region in regions:
        strays = [
            (ledger, site)
            for ledger, site in region.sites
            if site.peak_bytes and ledger.computing_devices
            if site.device not in ledger.computing_devices
        ]
        if strays:
            ledger, site = strays[0]
            size = sum(each.peak_bytes for _, each in strays)
            who = first_few(list(dict.fromkeys(each.name for each, _ in strays)), 6)
            said = (
                f"{region.place} put {bytes_text(size)} on a device where no region ran, in {who}. "
                f"In {ledger.name} that is device {site.device}, and regions ran on device "
                f"{min(ledger.computing_devices)}."
            )
            fix = (
                "Call omp_set_default_device before the first map, or give every data construct "
                "the `device` clause that the regions have."
            )
            yield TraceFinding(
                "stray-context", said, fix, share_of_memory(ledger, size), region, size=size
            )
