"""Reads the file that each traced process keeps up to date: its ledger."""

import ctypes
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from offbench.trace.records.layout import (
    Array,
    Construct,
    Event,
    Head,
    Kernel,
    LedgerFile,
    Module,
    Phase,
    RuntimeKind,
    Site,
    Suspect,
    Tracing,
)

_Entry = TypeVar("_Entry", bound=ctypes.Structure)


@dataclass(frozen=True)
class Ledger:
    """One process's record. A site is one construct on one device, and a module a loaded file."""

    path: Path
    head: Head
    modules: list[str]
    sites: list[Site]
    kernels: list[Kernel]
    arrays: list[Array]
    suspects: list[Suspect]

    def events(self) -> Iterator[Event]:
        return _entries(self.path, Event, LedgerFile.events, self.head.event_count)

    def module_of(self, site: Site) -> str:
        return self.modules[site.module] if 0 <= site.module < len(self.modules) else ""

    @property
    def seconds(self) -> float:
        return float(self.head.last - self.head.start) / 1e9

    @property
    def hash_seconds(self) -> float:
        return float(self.head.phases.ns[Phase.HASHING]) / 1e9

    @property
    def working_seconds(self) -> float:
        """The run after start-up, less the trace's own hashing."""
        head = self.head
        spent = (head.work_end or head.last) - (head.work_start or head.start)
        return max(float(spent) / 1e9 - self.hash_seconds, 0)

    @property
    def has_finished(self) -> bool:
        """A runtime that meets an error calls exit from within a construct."""
        return bool(self.head.has_exited and self.head.open_calls <= 0)

    @property
    def open_site(self) -> int:
        """The index of a construct that was under way at the end, or 0. A region's comes first."""
        found = [index for index, site in enumerate(self.sites) if site.open_calls > 0]
        return min(found, key=lambda at: self.sites[at].construct != Construct.TARGET, default=0)

    @cached_property
    def constructs(self) -> list[Site]:
        return [
            site for site in self.sites if Construct.OUTSIDE < site.construct < Construct.HOST_TEAMS
        ]

    @cached_property
    def forks(self) -> list[Site]:
        return [
            site for site in self.sites if site.construct >= Construct.HOST_TEAMS and site.calls
        ]

    @property
    def has_cupti(self) -> bool:
        return bool(self.head.tracing == Tracing.CUPTI_TRACES)

    @property
    def name(self) -> str:
        return f"rank {self.head.rank}" if self.head.ranks > 1 else f"process {self.head.pid}"

    @cached_property
    def computing_devices(self) -> set[int]:
        """OpenMP's numbers of those on which a region ran."""
        return {site.device for site in self.sites if site.on_device}

    def sees_data_of(self, site: Site) -> bool:
        """Whether the hooks count what a site copies and maps. On the host, that is nothing."""
        if site.construct in (Construct.ALLOCATION, Construct.MEMCPY) or (
            site.why_on_host and not site.on_device
        ):
            return True
        return bool(site.runtime == RuntimeKind.GOMP or (site.runtime and site.has_ompt))


def text(field: bytes) -> str:
    return os.fsdecode(field)


def _entries(path: Path, struct: type[_Entry], array: Any, count: int) -> Iterator[_Entry]:
    """The first entries of one of `LedgerFile`'s arrays."""
    size = ctypes.sizeof(struct)
    with path.open("rb") as file:
        file.seek(array.offset)
        for _ in range(min(count, array.size // size)):
            yield struct.from_buffer_copy(file.read(size))


def _read(path: Path) -> Ledger:
    with path.open("rb") as file:
        head = Head.from_buffer_copy(file.read(ctypes.sizeof(Head)))
    modules = _entries(path, Module, LedgerFile.modules, head.module_count)
    sites = _entries(path, Site, LedgerFile.sites, head.site_count)
    kernels = _entries(path, Kernel, LedgerFile.kernels, head.kernel_count)
    arrays = _entries(path, Array, LedgerFile.arrays, head.array_count)
    suspects = _entries(path, Suspect, LedgerFile.suspects, head.check.suspect_count)
    paths = [text(each.path) for each in modules]
    return Ledger(path, head, paths, list(sites), list(kernels), list(arrays), list(suspects))


def read_all(folder: Path) -> list[Ledger]:
    """By rank and start, without any that a process was killed while making."""
    least_bytes = LedgerFile.sites.offset + ctypes.sizeof(Site)
    paths = (path for path in folder.glob("ledger-*") if path.stat().st_size >= least_bytes)
    whole = (ledger for ledger in map(_read, paths) if ledger.head.pid)
    return sorted(whole, key=lambda each: (each.head.rank, each.head.start))
