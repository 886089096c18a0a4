"""What each command took, as a document."""

import shlex
import statistics
from collections.abc import Iterable, Iterator, Sequence

from offbench.report.content import Block, Paragraph, Table, Tone, marked
from offbench.time.rows import Side
from offbench.time.samples import RegionSample
from offbench.trace.records.division import PARTS
from offbench.words import bytes_text, counted, first_few, joined, seconds_text

MOST_REGIONS = 20


def median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.median(known) if known else None


def cost(launches: Iterable[RegionSample]) -> float:
    return median(each.seconds for each in launches) or 0


def _time(seconds: float | None) -> str:
    return "" if seconds is None else seconds_text(seconds)


def _where(side: Side) -> str:
    kind, device, name, _ = side.where
    words = {"gpu": "GPU", "emulated": "emulated device"}
    return joined(words[kind], device, name and f"({name})") if kind in words else kind


def overview(sides: Sequence[Side]) -> Iterator[Block]:
    def row(side: Side) -> Sequence[str]:
        times = [] if side.failure else side.seconds
        span = f"{_time(min(times))} to {_time(max(times))}" if len(times) > 1 else ""
        whole = _time(median(times)) or "failed"
        return side.label, whole, span, _where(side), shlex.join(side.words)

    header = ("label", "whole", "range", "ran on", "command")
    yield Table("", header, list(map(row, sides)), numeric=("whole",))
    for side in sides:
        if side.failure or side.caution:
            regions = "" if side.failure else first_few(list(side.on_host), 5)
            said = joined(
                f"{side.label}: {side.failure or side.caution}".rstrip("."), regions, by=": "
            )
            yield Paragraph(marked(f"{said}.", Tone.WARNING))
    traced = [side for side in sides if side.regions and not side.failure]
    parts = [
        (title, *(_time(median(each.parts[part] for each in side.samples)) for side in traced))
        for part, title in PARTS.items()
    ]
    labels = [side.label for side in traced]
    yield Table("", ("traced time in", *labels), parts if traced else [], numeric=labels)


def regions_of(side: Side) -> Iterator[Block]:
    def row(name: str, own: Sequence[RegionSample]) -> Sequence[str]:
        calls, *moved = (
            median(each.known[key] for each in own)
            for key in ("calls", "bytes_to_device", "bytes_from_device")
        )
        times = median(each.seconds for each in own), median(each.device_seconds for each in own)
        sizes = (bytes_text(size) if size else "" for size in moved)
        return name, own[0].place, *map(_time, times), f"{calls or 0:,.0f}", *sizes

    regions = sorted(side.regions.items(), key=lambda pair: -cost(pair[1].values()))
    header = ("region", "place", "time", "GPU time", "calls", "to device", "from device")
    shown = [row(name, list(own.values())) for name, own in regions[:MOST_REGIONS]]
    yield Table("", header, shown, numeric=header[2:])
    if len(regions) > len(shown):
        yield Paragraph(
            f"  The rows also have {counted(len(regions) - len(shown), 'shorter region')}."
        )
