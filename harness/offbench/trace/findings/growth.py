"""The finding `growing-memory`, which must tell a leak from set-up.

Set-up also maps one array after another, with kernels in between. But it ends before the work does,
and the work then comes back to those arrays.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from offbench.trace.findings.finding import TraceFinding, share_of_memory
from offbench.trace.records.coverage import Coverage
from offbench.trace.records.layout import Construct, Site
from offbench.trace.records.ledger import Ledger
from offbench.trace.records.regions import Region
from offbench.words import bytes_text, counted

_FEW_STEPS, _MANY_STEPS, _ENDLESS_STEPS = 4, 16, 100
_STEPS_FOR_EACH_REUSE = 8  # One allocator may serve both the leak and a few lasting arrays.
_FIXES: dict[int, str] = {
    Construct.TARGET: (
        "A region should leave nothing mapped, but Clang 19 leaves each struct that goes through a "
        "mapper. Name the members in the region's own clause, as in `map(s->v[:n])`."
    ),
    Construct.ALLOCATION: (
        "Release each with omp_target_free after its last use, or reuse one buffer."
    ),
    Construct.DATA: (
        "Release each after its last use, with one `target exit data` for each entry, or reuse one "
        "buffer."
    ),
}


class _Growth(NamedTuple):
    """How one construct's memory grew in one process. A step is a new block after a kernel."""

    ledger: Ledger
    construct: int
    steps: int
    first: int  # how many kernels ran before the first step
    last: int  # and before the last
    revived: int  # blocks that were used again, several steps later
    peak_bytes: int
    live_bytes: int
    live_blocks: int


def growing_memory(
    regions: Sequence[Region], coverage: Coverage, status: int
) -> Iterator[TraceFinding]:
    for region in regions:
        growing = [each for each in _growths(region) if _is_endless(each, status)]
        if proven := [each for each in growing if each.ledger.has_finished]:
            worst = max(proven, key=lambda each: each.peak_bytes)
            size = worst.live_bytes if worst.construct == Construct.TARGET else worst.peak_bytes
            said = f"What {region.place} maps grew in {worst.steps:,} steps, to {bytes_text(size)}."
            if worst.live_blocks:
                blocks = counted(worst.live_blocks, "block")
                said += f" It never released {bytes_text(worst.live_bytes)}, in {blocks}."
            fix = _FIXES.get(worst.construct, _FIXES[Construct.DATA])
            share = share_of_memory(worst.ledger, size)
            yield TraceFinding("growing-memory", said, fix, share, region, size=size)
        elif growing:
            size = max(each.peak_bytes for each in growing)
            coverage.lacks(
                f"{region.place} had mapped more and more, up to {bytes_text(size)}, when its "
                "process was cut short. Whether that was set-up or a leak can't be told.",
                "growing-memory",
            )


def _growths(region: Region) -> Iterator[_Growth]:
    """An unrolled loop has a site for each step, so those that keep their blocks count as one."""
    keeping: dict[tuple[Path, int], tuple[Ledger, list[Site]]] = {}
    for ledger, site in region.sites:
        if site.live_blocks:
            keeping.setdefault((ledger.path, site.device), (ledger, []))[1].append(site)
        elif site.rises:
            yield _growth(ledger, [site])
    yield from (_growth(ledger, sites) for ledger, sites in keeping.values())


def _growth(ledger: Ledger, sites: list[Site]) -> _Growth:
    def total(name: str) -> int:
        return sum(getattr(site, name) for site in sites)

    first, last = min(s.first_rise for s in sites), max(s.last_rise for s in sites)
    moments = {at for site in sites for at in (site.first_rise, site.last_rise)}
    steps = min(len(moments) + sum(max(site.rises - 2, 0) for site in sites), last - first + 1)
    sums = map(total, ("revived", "peak_bytes", "live_bytes", "live_blocks"))
    return _Growth(ledger, sites[0].construct, steps, first, last, *sums)


def _is_endless(it: _Growth, status: int) -> bool:
    is_left = it.live_blocks >= _FEW_STEPS
    if it.construct == Construct.TARGET:  # A target region should leave nothing mapped.
        return is_left and it.steps >= _FEW_STEPS
    gave_up = status and it.ledger.has_finished  # A failing program need not clean up.
    if it.steps < (_FEW_STEPS if is_left and not gave_up else _MANY_STEPS):
        return False
    if it.revived * _STEPS_FOR_EACH_REUSE >= it.steps:
        return False
    span = it.last - it.first
    step = span / (it.steps - 1)
    afterwards: float = it.ledger.head.kernel_calls - it.last - step
    return afterwards <= (span if is_left and it.steps >= _ENDLESS_STEPS else max(step, span / 4))
