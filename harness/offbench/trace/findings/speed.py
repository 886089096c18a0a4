"""Findings that cost time: `pageable` and `low-parallelism`."""

from collections.abc import Iterator, Sequence

from offbench.binaries import directives
from offbench.doctor import advice
from offbench.trace.findings.finding import TraceFinding, is_costly, share_of_time
from offbench.trace.records.ledger import Ledger
from offbench.trace.records.regions import Region
from offbench.words import bytes_text, counted, joined, percent, seconds_text

_PAGEABLE_SHARE, _PAGEABLE_SECONDS = 0.1, 0.01
_PINNED_RATE = 55e9  # PCIe 5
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
    array = next(iter(worst.named_arrays()), None) if worst else None
    saving = max(seconds - size / _PINNED_RATE, 0)
    yield TraceFinding("pageable", said, fix, share, worst, seconds, size, None, array, saving)


def low_parallelism(regions: Sequence[Region]) -> Iterator[TraceFinding]:
    """The launch shows too few teams. Only the code shows threads or lanes that have no work."""
    for region in regions:
        seconds = region.device_seconds or 0
        if not region.longest or region.longest[1].longest_ns < _LONG_KERNEL_NS:
            continue
        (ledger, kernel), levels, source = region.longest, region.levels, region.source
        count = ledger.head.gpus[kernel.gpu].multiprocessors
        teams = min(kernel.blocks, levels.gang_iterations or kernel.blocks)
        is_narrow = 2 * teams < count or teams * kernel.block_threads < _BUSY_THREADS * count
        found = advice.of(levels, source.file, source.line, source.function)
        if not (found or is_narrow) or not is_costly(region, seconds):
            continue
        team = "gang" if region.is_openacc else "team"
        said = f"{region.place} took {seconds_text(seconds)} on the GPU with "
        said += f"{counted(kernel.blocks, team)} of {counted(kernel.block_threads, 'thread')}"
        said += f", on {count} multiprocessors." if is_narrow else "."
        is_explained = levels.teams is False or levels.threads is False or teams < kernel.blocks
        wider = _fix_for_narrow(region) if is_narrow and not (found and is_explained) else ""
        threads = 1 if levels.threads is False and not levels.lanes else kernel.block_threads
        used = teams * threads / (_WARP if levels.lanes is False and threads > 1 else 1)
        yield TraceFinding(
            "low-parallelism",
            joined(said, *(each.fault for each in found)),
            joined(wider, *(each.fix for each in found)),
            share_of_time(region, seconds),
            region,
            seconds,
            saving=seconds
            * (1 - used / max(ledger.head.gpus[kernel.gpu].resident_threads, 2 * used)),
        )


def _fix_for_narrow(region: Region) -> str:
    if region.construct == "kernel" and not region.is_openacc:
        return "Launch it with more blocks, at least one for each multiprocessor."
    words = directives.words_of(region.source.file, region.source.line)
    clauses = ("num_gangs",) if region.is_openacc else ("num_teams", "thread_limit")
    if limits := [f"`{clause}`" for clause in clauses if clause in (words or ())]:
        return f"Raise {' and '.join(limits)}, or leave the number to the runtime."
    unseen = f" Set no small `{clauses[0]}`." * (words is None)
    more = "more loops" if "collapse" in (words or ()) else "loops"
    return f"`collapse` {more} until there are a hundred thousand iterations.{unseen}"
