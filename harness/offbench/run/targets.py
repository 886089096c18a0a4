"""Which devices each build sees, and which of them a run uses."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from offbench.analysis.cases import KIND_ORDER, grouped
from offbench.build.built import Build, Obstacle
from offbench.errors import DeviceUnavailableError, UsageError
from offbench.run import queries, suite
from offbench.run.entry import Entry
from offbench.run.queries import OpenMPDevice

HOST = "host"
MAIN_CONFIG = "clang-nvptx"


@dataclass(frozen=True)
class Target:
    """A build and its devices. Where it can't run, its `trouble` stands for all its cases."""

    build: Build
    devices: tuple[OpenMPDevice, ...]
    trouble: Obstacle | None = None
    gpu_count: int = 0  # all that the build sees, whichever the run uses

    @property
    def config(self) -> str:
        return self.build.config

    def program(self, name: str) -> Path | None:
        return None if self.trouble else self.build.program(name)

    def lacks(self, name: str) -> bool:
        """A program that nobody has tried to build yet is not lacking."""
        return bool(self.trouble) or (self.build.was_asked(name) and not self.program(name))

    def of_kind(self, kind: str) -> list[OpenMPDevice]:
        return [device for device in self.devices if device.kind == kind]


def intended_kind(config: str) -> str:
    """The kind of device that a config is built for, going by its name."""
    return next((kind for kind in ("emulated", "host") if f"-{kind}" in config), "gpu")


def compiler_of(config: str) -> str:
    return config.partition("-")[0]


def assumed(kind: str, numbers: Sequence[str]) -> tuple[OpenMPDevice, ...]:
    """The devices of a build that can't be asked: those of that kind, and the host."""
    devices = [] if kind == "host" else [OpenMPDevice(number, kind) for number in numbers]
    return (*devices, OpenMPDevice(HOST, "host"))


def in_order(targets: Iterable[Target]) -> list[Target]:
    """The main config first, since an entry that runs under one config takes the first."""
    return sorted(targets, key=lambda target: target.config != MAIN_CONFIG)


def _survey(build: Build, names: Sequence[str]) -> Target:
    trouble = "skipped", f"no program is built for {build.config}"
    try:
        if program := next(filter(None, map(build.program, names)), None):
            devices = tuple(queries.devices(program))
            return Target(build, devices, gpu_count=sum(d.kind == "gpu" for d in devices))
    except queries.QueryError as error:
        trouble = "crashed", str(error)
    # It gets the devices that the config is meant for, so that its lost cases can be listed.
    devices = assumed(intended_kind(build.config), ["0"])
    return Target(build, devices, ("build-failed", build.failure) if build.failure else trouble)


def survey(builds: Sequence[Build], chosen: suite.Suite) -> list[Target]:
    """Asks one program of each build for its devices."""
    own = [folder.name for folder in chosen.folders]
    names = [*own, *suite.benchmarks(), *(entry.program for entry in chosen.entries)]
    names.sort(key=chosen.mpi_programs.__contains__)  # Those are the last resort.
    return in_order(_survey(build, names) for build in builds)


def has_gpu(targets: Sequence[Target]) -> bool:
    return any(target.of_kind("gpu") for target in targets if not target.trouble)


def parse_request(text: str) -> list[str]:
    """The value of `--device`: `all`, `auto`, or numbers and `host` with commas between."""
    words = text.split(",")
    if text in ("all", "auto"):
        return words
    if not all(w == HOST or (w.isascii() and w.isdecimal() and len(w) < 10) for w in words):
        raise UsageError(
            f"--device {text!r}: give all, auto, host, a number, or a list like 0,host"
        )
    return [word if word == HOST else str(int(word)) for word in words]


def default_number() -> str:
    return os.environ.get("OMP_DEFAULT_DEVICE", "0").strip()


def _default_device(targets: Sequence[Target]) -> tuple[str, str]:
    """The number and kind of the default device, a GPU before an emulated one, else the host's."""
    number = default_number()
    kinds = [d.kind for t in targets if not t.trouble for d in t.devices if d.number == number]
    return (number, min(kinds, key=KIND_ORDER.__getitem__)) if kinds else (HOST, "host")


def _require(number: str, targets: Sequence[Target], of_each: bool) -> None:
    usable = [target for target in targets if not target.trouble]
    lacking = [t for t in usable if all(device.number != number for device in t.devices)]
    if lacking and (of_each or lacking == usable):
        seen = "; ".join(map(_what_it_sees, lacking))
        raise DeviceUnavailableError(
            f"device {number} was requested, but {seen}. Run offbench doctor for details."
        )


def _what_it_sees(target: Target) -> str:
    devices = [f"{d.number} ({d.kind})" for d in target.devices if d.number != HOST]
    return f"{target.config} sees {', '.join(devices) or 'no device'}"


def require_devices(targets: Sequence[Target], device: str, *, named: bool) -> None:
    """Some config must have each device of `--device`. Configs that were `named` all must."""
    for number in () if device in ("all", "auto") else parse_request(device):
        _require(number, targets, of_each=named)


def narrowed(targets: Sequence[Target], device: str) -> list[Target]:
    """The targets with only the devices that `--device` asks for."""
    if device == "all":
        return list(targets)
    request, kinds = parse_request(device), tuple(KIND_ORDER)
    if device == "auto":
        number, kind = _default_device(targets)
        request, kinds = [number], (kind,)
    return [
        replace(t, devices=tuple(d for d in t.devices if d.number in request and d.kind in kinds))
        for t in targets
    ]


def for_entry(entry: Entry, kind: str, used: Sequence[Target], *, named: bool) -> list[Target]:
    """Those under which the entry runs on this kind of device. Configs that were `named` all do."""
    node = "gpu" if has_gpu(used) else "no-gpu"
    if entry.when not in ("always", node) or (kind, node) == ("gpu", "no-gpu"):
        return []
    able = [target for target in used if entry.suits(target.config) and target.of_kind(kind)]
    if entry.per == "config" or named:
        return able
    groups = grouped(able, lambda target: entry.per == "run" or compiler_of(target.config))
    return [min(group, key=lambda target: target.lacks(entry.program)) for group in groups.values()]
