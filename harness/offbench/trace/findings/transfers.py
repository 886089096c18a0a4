"""Findings about copies: `repeated-transfer`, `needless-transfer` and `small-transfers`."""

from collections.abc import Iterator, Sequence

from offbench.analysis.cases import grouped
from offbench.trace.findings.finding import TraceFinding, is_costly, share_of_time
from offbench.trace.records.coverage import Coverage
from offbench.trace.records.layout import Array, Construct, RuntimeKind, Site
from offbench.trace.records.ledger import Ledger
from offbench.trace.records.regions import Region, name_of
from offbench.words import bytes_text, counted, first_few, seconds_text

# A copy that took longer than this was kept waiting for a CPU, which is not its own cost.
_SLOWEST_LATENCY, _SLOWEST_RATE = 20e-6, 1e9
_USUAL_RATE = 25e9  # PCIe 4, for copies that nothing timed.
_FEW_COPIES = 3  # Fewer may have found an array unchanged by chance.
_MANY_SMALL_COPIES = 50

_KEEP = "If it fits, keep the array on the device: map it once, in {}. Add {} where the host "
_KEEP += "changes it or reads it."
_FIX_FOR_MAPS = _KEEP.format(
    "a `target data` region around the loop or with `target enter data`", "`target update`"
)
_FIX_FOR_OPENACC = _KEEP.format(
    "an `acc data` region around the loop or with `acc enter data`", "`acc update`"
)
_FIX_FOR_COPIES = (
    "Keep the array on the device, and send it only when the host has changed it. Arrays that do "
    "change still need their copies."
)


def _is_map(region: Region) -> bool:
    return region.construct in ("target", "data", "data end")


def repeated(regions: Sequence[Region], coverage: Coverage) -> Iterator[TraceFinding]:
    for region in regions:
        repeats, size = region.total("repeats"), region.total("repeated_bytes")
        seconds = _seconds(region, "repeats", "repeated_bytes", "echoed_bytes")
        if is_costly(region, seconds):
            arrays = sorted(region.arrays, key=lambda array: -array.repeated_bytes)
            names = list(dict.fromkeys(name_of(a) for a in arrays if a.repeated_bytes and a.name))
            what = f" of {first_few(names, 4)}" if names else ""
            said = f"{region.place} sent {bytes_text(size)}{what} that the device already had, in "
            said += f"{counted(repeats, 'transfer')}, for about {seconds_text(seconds)}."
            if returned := region.total("returned_bytes"):
                said += f" Of that, {bytes_text(returned)} had just come back."
            fix = _FIX_FOR_MAPS if _is_map(region) else _FIX_FOR_COPIES
            fix = _FIX_FOR_OPENACC if region.is_openacc else fix
            share, array = share_of_time(region, seconds), next(iter(names), None)
            yield TraceFinding(
                "repeated-transfer", said, fix, share, region, seconds, size, array=array
            )
        elif is_costly(region, seconds + _seconds(region, "doubts", "doubted_bytes")):
            coverage.lacks(
                f"{region.place} sent the same {bytes_text(region.total('doubted_bytes'))} again. "
                "The device's copy could not be read, so a kernel may have changed it meanwhile.",
                "repeated-transfer",
                "needless-transfer",
            )


def needless(regions: Sequence[Region]) -> Iterator[TraceFinding]:
    """An array that ever changed much at a construct needs that construct's copies."""
    for region in regions:
        for same in grouped(region.arrays, lambda array: name_of(array) or array.key).values():
            if found := _needless(region, same):
                yield found


def _needless(region: Region, entries: Sequence[Array]) -> TraceFinding | None:
    """One that is sent again just as it came back is left to `repeated-transfer`."""

    def total(name: str) -> int:
        return sum(getattr(each, name) for each in entries)

    fetches = 0 if total("changed_fetches") else total("same_fetches") + total("patched_fetches")
    sends = 0 if total("changed_sends") else total("patched_sends")
    name, whole = name_of(entries[0]), bytes_text(max(each.bytes for each in entries))
    what = f"{name} ({whole})" if name else f"an array of {whole}"
    update = "`acc update`" if region.is_openacc else "`target update`"
    if sends >= _FEW_COPIES:
        count, size = sends, total("patched_bytes")
        said = f"sent all of {what} {count:,} times, though only a few of its bytes had changed"
        fix = (
            "Make that change on the device, or keep the array there and name only the changed "
            f"section in {update}. The copy that brought it to the host may then go too."
        )
    elif fetches < _FEW_COPIES or total("repeated_bytes"):
        return None
    elif total("patched_fetches"):
        count, size = fetches, total("needless_bytes")
        said = f"fetched all of {what} {count:,} times, though only a few of its bytes had changed"
        fix = f"Keep the array on the device, and name only the changed section in {update}."
    else:
        count, size = fetches, total("needless_bytes")
        said = f"fetched {what} {count:,} times, and each time it came back unchanged"
        cure = "map it with `to` alone" if _is_map(region) else "leave this copy out"
        cure = "give it `copyin`, and no `update self`" if region.is_openacc else cure
        fix = f"If no kernel writes it, {cure}."
    rates = [_seconds_per_byte(ledger, site) for ledger, site in region.sites]
    seconds = min(size * sum(rates) / len(rates), count * _SLOWEST_LATENCY + size / _SLOWEST_RATE)
    if not is_costly(region, seconds):
        return None
    said = f"{region.place} {said}. That took about {seconds_text(seconds)}."
    share = share_of_time(region, seconds)
    return TraceFinding(
        "needless-transfer", said, fix, share, region, seconds, size, array=name or None
    )


def small(regions: Sequence[Region]) -> Iterator[TraceFinding]:
    """The library counts a small copy only after many others, with no kernel between."""
    for region in regions:
        count, size = region.total("small_copies"), region.total("small_bytes")
        seconds = region.total("small_ns") / 1e9
        if count < _MANY_SMALL_COPIES or not is_costly(region, seconds):
            continue
        saving = max(seconds - size / _USUAL_RATE, 0)
        array = next(iter(region.named_arrays()), None)
        said = (
            f"{region.place} made over {count:,} copies of about {bytes_text(round(size / count))} "
            f"each{f', most of them of {array}' if array else ''}, one after another. They took "
            f"{seconds_text(seconds)}."
        )
        fix = (
            "Keep the pieces in one allocation, and copy that in one piece. Pack those that lie "
            "apart, such as a column, into a buffer with a kernel."
        )
        share = share_of_time(region, seconds)
        yield TraceFinding(
            "small-transfers", said, fix, share, region, seconds, size, array=array, saving=saving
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
