"""The finding `repeated-transfer`."""

from collections.abc import Iterator, Sequence

from offbench.trace.findings.finding import TraceFinding, is_costly, seconds_text, share_of_time
from offbench.trace.records.coverage import Coverage
from offbench.trace.records.layout import Construct, RuntimeKind, Site
from offbench.trace.records.ledger import Ledger
from offbench.trace.records.regions import Region
from offbench.words import bytes_text, counted

# A copy that took longer than this was kept waiting for a CPU, which is not its own cost.
_SLOWEST_LATENCY, _SLOWEST_RATE = 20e-6, 1e9
_USUAL_RATE = 25e9  # PCIe 4, for copies that nothing timed.

_FIX_FOR_MAPS = (
    "If it fits, keep the array on the device: map it once, in a `target data` region around the "
    "loop or with `target enter data`. Add `target update` where the host changes it or reads it."
)
_FIX_FOR_COPIES = (
    "Keep the array on the device, and send it only when the host has changed it. Arrays that do "
    "change still need their copies."
)


def repeated_transfers(regions: Sequence[Region], coverage: Coverage) -> Iterator[TraceFinding]:
    for region in regions:
        repeats, size = region.total("repeats"), region.total("repeated_bytes")
        seconds = _seconds(region, "repeats", "repeated_bytes", "echoed_bytes")
        if is_costly(region, seconds):
            said = f"{region.place} sent {bytes_text(size)} that the device already had, in "
            said += f"{counted(repeats, 'transfer')}, for about {seconds_text(seconds)}."
            if returned := region.total("returned_bytes"):
                said += f" Of that, {bytes_text(returned)} had just come back."
            fix = _FIX_FOR_MAPS if region.construct in ("target", "data") else _FIX_FOR_COPIES
            share = share_of_time(region, seconds)
            yield TraceFinding("repeated-transfer", said, fix, share, region, seconds, size)
        elif is_costly(region, seconds + _seconds(region, "doubts", "doubted_bytes")):
            coverage.lacks(
                f"{region.place} sent the same {bytes_text(region.total('doubted_bytes'))} again. "
                "The device's copy could not be read, so a kernel may have changed it meanwhile.",
                "repeated-transfer",
            )


def _seconds(region: Region, count: str, *sizes: str) -> float:
    seconds = 0.0
    for ledger, site in region.sites:
        size = sum(getattr(site, name) for name in sizes)
        if (
            site.runtime == RuntimeKind.GOMP and site.construct == Construct.TARGET
        ):  # It also copies its arguments.
            size = min(size, site.bytes_in + site.bytes_out)
        if size:
            slowest = getattr(site, count) * _SLOWEST_LATENCY + size / _SLOWEST_RATE
            seconds += min(size * _seconds_per_byte(ledger, site), slowest)
    return seconds


def _seconds_per_byte(ledger: Ledger, site: Site) -> float:
    """The time of a target's call is mostly its kernel's, so it can't stand for its copies'."""
    if ledger.has_cupti and site.copy_ns:
        on_gpu = site.copy_ns / max(site.copied_in + site.copied_out, 1)
        return float(max(on_gpu, site.sending_ns / max(site.sent_bytes, 1)) / 1e9)
    spent = site.transfer_ns or (site.construct != Construct.TARGET and site.host_ns)
    moved = site.bytes_in + site.bytes_out
    return float(spent / 1e9 / moved) if spent and moved else 1 / _USUAL_RATE
