"""What `time` keeps of one traced launch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from offbench.analysis.cases import ALL_DEVICES
from offbench.binaries import elf, images
from offbench.trace.records.ledger import Ledger, text
from offbench.trace.records.regions import Region
from offbench.trace.records.sources import Source
from offbench.trace.report import TraceReport


class Where(NamedTuple):
    """As the columns `device_kind`, `device`, `device_name` and `device_uuid` have it."""

    kind: str = ""
    device: str = ""
    name: str = ""
    uuid: str = ""


HOST = Where("host", "host")


class Identity(NamedTuple):
    """The same for a region in every launch of one program."""

    construct: str
    module: str
    source: Source
    symbol: str
    offset: int  # where nothing else gives its place


@dataclass(frozen=True)
class RegionSample:
    """`known` is the region as the trace's JSON has it. `seconds` is a rank's mean."""

    place: str
    where: Where
    seconds: float | None
    device_seconds: float | None
    known: dict[str, Any]


@dataclass(frozen=True)
class Sample:
    regions: dict[Identity, RegionSample]
    where: Where
    ranks: int
    program: Path | None  # the first that used a device or a runtime
    parts: dict[str, float]
    gaps: Sequence[str]


def of(trace: TraceReport) -> Sample:
    ranks = max([1, *(each.head.ranks for each in trace.ledgers)])
    regions = trace.regions.longest_first()
    found = {_identity(region): _of_region(region, ranks) for region in regions}
    used = [each.where for identity, each in found.items() if is_kernel(identity.construct)]
    gaps = trace.coverage.gaps
    where = _joined([each for each in used if each != HOST]) or (Where() if gaps else HOST)
    busiest = max(trace.ledgers, key=lambda each: len(each.sites + each.kernels), default=None)
    program = Path(text(busiest.head.program)) if busiest else None
    return Sample(found, where, ranks, program, trace.time.parts, gaps)


def is_kernel(construct: str) -> bool:
    return construct in ("target", "kernel")


def _identity(region: Region) -> Identity:
    has_place = region.source.file or region.symbol or not region.sites
    offset = 0 if has_place else region.sites[0][1].offset
    return Identity(region.construct, region.module, region.source, region.symbol, offset)


def _joined(places: Sequence[Where]) -> Where | None:
    """GPUs, if there are any among them."""
    distinct = {each for each in places if each.kind == "gpu"} or set(places)
    if len(distinct) < 2:
        return next(iter(distinct), None)
    return min(distinct)._replace(device=ALL_DEVICES, uuid="")


def _where(region: Region) -> Where:
    """A data construct counts as being where the kernels are."""
    if is_kernel(region.construct) and not region.on_device:
        return HOST
    on_gpus = [_on_gpu(ledger, kernel.gpu) for ledger, kernel in region.kernels]
    file = elf.read_or_none(Path(region.module))
    kinds = {image.kind for image in images.from_llvm(file.data)} if file else set()
    is_seen = any(ledger.has_cupti for ledger, _ in region.sites)
    kind = "emulated" if kinds == {"host"} or ("host" in kinds and is_seen) else ""
    kind = kind or ("gpu" if "host" not in kinds else "")
    return _joined(on_gpus or [Where(kind, str(number)) for number in region.devices]) or Where()


def _on_gpu(ledger: Ledger, ordinal: int) -> Where:
    gpu = ledger.head.gpus[ordinal]
    return Where("gpu", str(ordinal), text(gpu.name), text(gpu.uuid))


def _of_region(region: Region, ranks: int) -> RegionSample:
    """Clang runs a region on the host outside the runtime's call, where nothing times it."""
    is_timed = region.on_device or region.is_gomp or not region.total("on_host")
    seconds = region.seconds / ranks if is_timed and region.seconds else None
    on_device = region.device_seconds and region.device_seconds / ranks
    where = _where(region) if is_kernel(region.construct) else Where()
    return RegionSample(region.place, where, seconds, on_device, region.as_json())
