"""The launches of each command as the rows of a run, and what run.json says of them."""

import hashlib
import shlex
import socket
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from offbench.analysis.programs import DEVICE_TIME
from offbench.binaries import compilers, elf
from offbench.results.row import Row
from offbench.time import names
from offbench.time.samples import HOST, RegionSample, Sample, Where
from offbench.words import counted

WHOLE, TIME = "whole", "seconds"
UNITS = {
    TIME: "s",
    DEVICE_TIME: "us",
    "calls": "calls",
    "bytes_to_device": "B",
    "bytes_from_device": "B",
}


@dataclass
class Side:
    """One command, and what its launches gave. It is launched no more once one has failed."""

    label: str
    words: Sequence[str]
    started: str
    seconds: list[float] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    failure: str = ""

    @cached_property
    def regions(self) -> dict[str, dict[int, RegionSample]]:
        """By name, and then by launch. Ask only once all have run."""
        every = dict.fromkeys(identity for sample in self.samples for identity in sample.regions)
        named = names.of(every)
        return {
            named[identity]: {
                number: sample.regions[identity]
                for number, sample in enumerate(self.samples, 1)
                if identity in sample.regions
            }
            for identity in every
        }

    @property
    def where(self) -> Where:
        """If launches differ, the worst of them."""
        places = [sample.where for sample in self.samples]
        return HOST if HOST in places else next(iter(places), Where())

    @property
    def on_host(self) -> dict[str, float]:
        """The regions that ever ran there, each with the largest share of its calls that did."""
        shares = {
            name: max(each.known["on_host"] / (each.known["calls"] or 1) for each in own.values())
            for name, own in self.regions.items()
        }
        return {name: share for name, share in shares.items() if share}

    @property
    def program(self) -> Path | None:
        return self.samples[0].program if self.samples else None

    @property
    def caution(self) -> str:
        if gaps := next((sample.gaps for sample in self.samples if sample.gaps), None):
            return f"not all was traced: {gaps[0]}"
        if self.on_host:
            return f"{counted(len(self.on_host), 'region')} ran on the host"
        return "nothing ran on a device" if self.where == HOST else ""


def _build(program: Path | None) -> dict[str, Any]:
    file = elf.read_or_none(program) if program else None
    if not file:
        return {}
    version = next(iter(compilers.of(file)), "")
    digest = hashlib.sha256(file.data).hexdigest()[:16]
    return {
        "compiler": compilers.named(version),
        "compiler_version": version,
        "program_hash": digest,
    }


def _placed(row: Row, where: Where) -> Row:
    kind, device, name, uuid = where
    return replace(row, device_kind=kind, device=device, device_name=name, device_uuid=uuid)


def of(side: Side, benchmark: str) -> Iterator[Row]:
    whole = Row(
        benchmark=benchmark,
        variant=WHOLE,
        ranks=side.samples[0].ranks if side.samples else 1,
        config=side.label,
        hostname=socket.gethostname(),
        status="ok",
        note=side.caution,
        metric=TIME,
        unit=UNITS[TIME],
        started=side.started,
        **_build(side.program),
    )
    whole = _placed(whole, side.where)
    for launch, seconds in enumerate(side.seconds, 1):
        yield replace(whole, launch=launch, value=seconds, samples=1)
    if side.failure:
        yield replace(whole, launch=len(side.seconds) + 1, status="crashed", note=side.failure)
        return
    for name, launches in side.regions.items():
        places = [each.where for each in launches.values() if each.where.kind]
        first = _placed(replace(whole, variant=name, samples=1), next(iter(places), side.where))
        for launch, sample in launches.items():
            yield from _of_region(replace(first, launch=launch), sample, list(launches.values()))


def _of_region(row: Row, sample: RegionSample, every: Sequence[RegionSample]) -> Iterator[Row]:
    known = sample.known
    note = f"on the host in {known['on_host']:,} of {counted(known['calls'], 'call')}"
    row = replace(row, note=note if known["on_host"] else "")
    row = replace(row, teams=known["teams"], threads=known["threads"])
    values = {TIME: sample.seconds, "calls": known["calls"] or None}
    for metric in ("bytes_to_device", "bytes_from_device"):
        values[metric] = known[metric] if any(each.known[metric] for each in every) else None
    for metric, value in values.items():
        if value is not None:
            yield replace(row, metric=metric, unit=UNITS[metric], value=value)
    if sample.device_seconds:
        row = replace(row, registers=known["registers"], stack_bytes=known["stack_bytes"])
        row = replace(row, kernel_mode=known["mode"] or "", value=sample.device_seconds * 1e6)
        yield replace(row, metric=DEVICE_TIME, unit=UNITS[DEVICE_TIME])


def description(sides: Sequence[Side], benchmark: str) -> dict[str, Any]:
    variants = dict.fromkeys([WHOLE, *(name for side in sides for name in side.regions)])
    program = {
        "name": benchmark,
        "whole": WHOLE,
        "variants": [{"name": name} for name in variants],
        "metrics": [
            {"name": name, "unit": unit, "better": "lower"} for name, unit in UNITS.items()
        ],
    }
    commands = {side.label: shlex.join(side.words) for side in sides}
    return {"commands": commands, "programs": {benchmark: program}}
