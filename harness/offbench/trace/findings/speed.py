"""Findings that cost time: `pageable` and `low-parallelism`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from offbench.binaries import ptx
from offbench.trace.findings.finding import TraceFinding, is_costly, seconds_text, share_of_time
from offbench.trace.records.ledger import Ledger, text
from offbench.trace.records.regions import Region
from offbench.words import bytes_text, counted, percent

_PAGEABLE_SHARE, _PAGEABLE_SECONDS = 0.1, 0.01
_LONG_KERNEL_NS = 1_000_000
_WARP = 32
_BUSY_THREADS = 2 * _WARP  # On each multiprocessor. Tuned libraries use as few as 128.


def pageable_copies(ledgers: Sequence[Ledger], regions: Sequence[Region]) -> Iterator[TraceFinding]:
    copying = [each for each in ledgers if any(site.pageable_ns for site in each.sites)]
    sites = [site for ledger in copying for site in ledger.sites]
    seconds = sum(site.pageable_ns for site in sites) / 1e9
    share = seconds / max(sum(ledger.seconds for ledger in copying), seconds, 1e-9)
    if seconds < _PAGEABLE_SECONDS or share < _PAGEABLE_SHARE:
        return
    size = sum(site.pageable_bytes for site in sites)
    copiers = [region for region in regions if region.total("pageable_ns")]
    worst = max(copiers, key=lambda region: region.total("pageable_ns"), default=None)
    said = f"Large copies of pageable memory took {seconds_text(seconds)}, {percent(share)} of the "
    said += f"run: {bytes_text(size)} at {size / seconds / 1e9:.1f} GB/s."
    said += f" The most was at {worst.place}." if worst else ""
    fix = (
        "Copy less, or pin the host's arrays: llvm_omp_target_alloc_host under Clang, and "
        "cudaHostRegister or cudaMallocHost under any compiler."
    )
    yield TraceFinding("pageable", said, fix, share, worst, seconds, size)


def low_parallelism(regions: Sequence[Region]) -> Iterator[TraceFinding]:
    for region in regions:
        if not region.longest or region.longest[1].longest_ns < _LONG_KERNEL_NS:
            continue
        ledger, kernel = region.longest
        count = ledger.head.gpus[kernel.gpu].multiprocessors
        module = Path(region.module)
        lacks_simd = region.is_gomp and ptx.uses_simd(module, text(kernel.name)) is False
        is_narrow = 2 * kernel.blocks < count
        is_narrow |= kernel.blocks * kernel.block_threads < _BUSY_THREADS * count
        seconds = region.device_seconds or 0
        if not (lacks_simd or is_narrow) or not is_costly(region, seconds):
            continue
        said = f"{region.place} took {seconds_text(seconds)} on the GPU with "
        said += f"{counted(kernel.blocks, 'team')} of {counted(kernel.block_threads, 'thread')}"
        said += f", on {count} multiprocessors." if is_narrow else "."
        fixes = []
        if is_narrow:
            fixes.append(
                "Use `teams distribute parallel for` with no small `num_teams`, and `collapse` "
                "loops until there are a hundred thousand iterations."
            )
        if lacks_simd:
            said += f" It has no `simd` loop that GCC spreads, so 1 thread in {_WARP} works."
            fixes.append(
                "Add `simd` to one loop. With `collapse`, or an array or user-defined reduction, "
                "GCC turns it off."
            )
        share = share_of_time(region, seconds)
        yield TraceFinding("low-parallelism", said, " ".join(fixes), share, region, seconds)
