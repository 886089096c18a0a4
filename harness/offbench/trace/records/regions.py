"""Every process's sites and kernels, summed by their place in the source."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from offbench.binaries import cubins, kernel_names, parallelism, ptx
from offbench.trace.records import host_runs, sources
from offbench.trace.records.layout import (
    NAME_BYTES,
    Array,
    Construct,
    Kernel,
    Mismatch,
    RuntimeKind,
    Site,
    Suspect,
)
from offbench.trace.records.ledger import Ledger, text
from offbench.trace.records.sources import Source

_CONSTRUCTS = {
    Construct.TARGET: "target",
    Construct.DATA: "data",
    Construct.DATA_END: "data end",
    Construct.UPDATE: "update",
}
_LEAST_BYTES_OUTSIDE = 1024  # A runtime's own start copies less.


@dataclass(eq=False)
class Region:
    """A construct, a `kernel` that came from none, or the copies `outside` all of them."""

    construct: str
    source: Source
    module: str
    sites: list[tuple[Ledger, Site]] = field(default_factory=list)
    kernels: list[tuple[Ledger, Kernel]] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)
    label: str = ""  # short, and unlike that of any other place

    def total(self, name: str) -> int:
        return sum(getattr(site, name) for _, site in self.sites)

    def of_kernels(self, name: str) -> int:
        return sum(getattr(kernel, name) for _, kernel in self.kernels)

    @property
    def place(self) -> str:
        return self.label or str(self.source)

    @property
    def seconds(self) -> float:
        """In its calls or, if they only queue work, on the device."""
        on_device = (self.device_seconds or 0) + self.total("copy_ns") / 1e9
        return max(self.host_seconds or 0, on_device)

    @property
    def symbol(self) -> str:
        """Of its kernel. The ledger cuts a long one short."""
        return self.source.symbol or next((text(each.name) for _, each in self.kernels), "")

    @property
    def levels(self) -> ptx.Levels:
        return parallelism.of(Path(self.module), self.symbol)

    @property
    def is_openacc(self) -> bool:
        """Whether the fixes are to be worded for it. Its regions have no hooks."""
        has_hooks = self.construct not in ("kernel", "outside")
        programs = {text(ledger.head.program) for ledger, _ in self.sites + self.kernels}
        return not has_hooks and any(map(sources.uses_openacc, programs))

    @property
    def mode(self) -> str | None:
        built = cubins.kernels(Path(self.module)).get(self.symbol) if self.kernels else None
        return built.mode if built else None

    def named_arrays(self) -> dict[str, tuple[int, int]]:
        """The bytes of each, to the device and from it, the most first."""
        moved: dict[str, tuple[int, int]] = {}
        for array in self.arrays:
            if name := name_of(array):
                sent, fetched = moved.get(name, (0, 0))
                moved[name] = sent + array.bytes_in, fetched + array.bytes_out
        return dict(sorted(moved.items(), key=lambda pair: -sum(pair[1])))

    @property
    def calls(self) -> int:
        """The end of a data region is no call of its own."""
        counts = Counter[int]()
        for _, site in self.sites:
            counts[site.construct] += site.calls
        return max(counts.values(), default=self.on_device)

    @property
    def on_device(self) -> int:
        if self.sites:
            return self.total("on_device")
        return sum(max(kernel.launches, kernel.timed) for _, kernel in self.kernels)

    @property
    def longest(self) -> tuple[Ledger, Kernel] | None:
        timed = [each for each in self.kernels if each[1].timed]
        return max(timed, key=lambda each: each[1].longest_ns, default=None)

    @property
    def device_seconds(self) -> float | None:
        return self.of_kernels("device_ns") / 1e9 if self.longest else None

    @property
    def host_seconds(self) -> float | None:
        is_timed = self.construct != "outside" and self.total("host_ns")
        return self.total("host_ns") / 1e9 if is_timed else None

    @property
    def is_gomp(self) -> bool:
        return any(site.runtime == RuntimeKind.GOMP for _, site in self.sites)

    @property
    def gcc_private(self) -> ptx.PrivateData | None:
        names = [text(kernel.name) for _, kernel in self.kernels]
        return ptx.private_data(Path(self.module), names[0]) if self.is_gomp and names else None

    @property
    def stack_bytes(self) -> int | None:
        """Each thread's private data."""
        sizes = [each.stack_bytes for _, each in self.kernels if each.stack_bytes >= 0]
        if private := self.gcc_private:
            sizes.append(private.size)
        return max(sizes, default=None)

    def bytes_moved(self, way: str) -> int | None:
        """`in` or `out`. The program's own bytes where the hooks see them, else the driver's."""
        counts = [_bytes_moved(ledger, site, way) for ledger, site in self.sites]
        return None if None in counts else sum(filter(None, counts))

    def as_json(self) -> dict[str, Any]:
        kernel = self.longest[1] if self.longest else None
        is_traced = all(ledger.has_cupti for ledger, _ in self.sites)
        gpus = {text(ledger.head.gpus[each.gpu].uuid) for ledger, each in self.kernels}
        return {
            "file": self.source.file,
            "line": self.source.line,
            "function": self.source.function,
            "construct": self.construct,
            "module": self.module,
            "calls": self.calls,
            "on_device": self.on_device,
            "on_host": self.total("on_host"),
            "bytes_to_device": self.bytes_moved("in"),
            "bytes_from_device": self.bytes_moved("out"),
            "arrays": [
                {"array": name, "bytes_to_device": sent, "bytes_from_device": fetched}
                for name, (sent, fetched) in self.named_arrays().items()
            ],
            "driver_bytes_to_device": self.total("copied_in") if is_traced else None,
            "driver_bytes_from_device": self.total("copied_out") if is_traced else None,
            "ranks": sorted({ledger.head.rank for ledger, _ in self.sites + self.kernels}),
            "devices": self.devices,
            "gpus": sorted(gpus - {""}),
            "teams": kernel and kernel.blocks,
            "threads": kernel and kernel.block_threads,
            "registers": kernel and kernel.registers,
            "stack_bytes": self.stack_bytes,
            "mode": self.mode,
            "seconds": self.seconds,
            "host_seconds": self.host_seconds,
            "device_seconds": self.device_seconds,
            "timed_launches": self.of_kernels("timed"),
            "copy_seconds": self.total("copy_ns") / 1e9 if is_traced else None,
        }

    @property
    def devices(self) -> list[int]:
        """OpenMP's numbers of those that it used."""
        used = (site for _, site in self.sites if site.on_device or not site.why_on_host)
        return sorted({site.device for site in used if site.device >= 0})


def name_of(array: Array | Mismatch | Suspect) -> str:
    """As its clause has it, without the section. Empty where the runtime knows none."""
    return re.sub(r"(\[[^\[]*:.*\])+$", "", text(array.name))


def _bytes_moved(ledger: Ledger, site: Site, way: str) -> int | None:
    if ledger.sees_data_of(site):
        return int(getattr(site, f"bytes_{way}"))
    return int(getattr(site, f"copied_{way}")) if ledger.has_cupti else None


def _is_of(source: Source, kernel: str) -> bool:
    """The ledger cuts a long name short."""
    if source.symbol:
        return source.symbol[: NAME_BYTES - 1] == kernel
    return source.kernel == kernel_names.parse(kernel)


class Regions:
    """All regions. `of_site` and `of_kernel` find one by a ledger's path and an index in it.

    `deferred` gathers the copies that a runtime made after their constructs had returned. Those
    constructs count the bytes, so it gets no row. `unnamed` lists the stripped files that ran
    teams on the host, which may or may not belong to a target region.
    """

    def __init__(self, ledgers: Sequence[Ledger]) -> None:
        self._sources = sources.of_sites(ledgers)
        self._by_key: dict[Hashable, Region] = {}
        self.of_site: dict[tuple[Path, int], Region] = {}
        self.of_kernel: dict[tuple[Path, int], Region] = {}
        self.deferred = Region("outside", Source("A `nowait` or asynchronous copy"), "")
        for ledger in ledgers:
            for index, site in sorted(enumerate(ledger.sites), key=lambda at: at[1].construct):
                if region := self._for_site(ledger, site):
                    region.sites.append((ledger, site))
                    self.of_site[ledger.path, index] = region
            for array in ledger.arrays:
                if region := self.of_site.get((ledger.path, array.site)):
                    region.arrays.append(array)
            targets = {
                index: self.of_site[ledger.path, index]
                for index, site in enumerate(ledger.sites)
                if site.construct == Construct.TARGET
            }
            for index, kernel in enumerate(ledger.kernels):
                region = self._for_kernel(ledger, kernel, targets)
                self.of_kernel[ledger.path, index] = region
                region.kernels.append((ledger, kernel))
        on_host = host_runs.of(ledgers, self._sources)
        self.unnamed = on_host.unnamed
        for ledger, site, source in on_host.runs:
            region = self._region("target", source, ledger.module_of(site), source.symbol)
            region.sites.append((ledger, site))
        labels = sources.labels({region.source for region in self._by_key.values()})
        for region in self._by_key.values():
            region.label = labels[region.source]

    def longest_first(self) -> list[Region]:
        return sorted(self._by_key.values(), key=lambda region: region.seconds, reverse=True)

    def at_landmark(self, ledger: Ledger, landmark: int) -> Region | None:
        """None for the start of the process."""
        if landmark < 0:
            return self.of_kernel.get((ledger.path, -1 - landmark))
        return self.of_site.get((ledger.path, landmark)) if landmark else None

    def _region(self, construct: str, source: Source, module: str, where: Hashable) -> Region:
        return self._by_key.setdefault(
            (construct, module, where), Region(construct, source, module)
        )

    def _for_site(self, ledger: Ledger, site: Site) -> Region | None:
        if site.construct >= Construct.HOST_TEAMS:
            return None
        if site.construct == Construct.OUTSIDE:
            if any(
                s.deferred and (s.runtime == RuntimeKind.GOMP or s.construct == Construct.MEMCPY)
                for s in ledger.sites
            ):
                return self.deferred
            if site.copied_in + site.copied_out < _LEAST_BYTES_OUTSIDE:
                return None
            return self._region("outside", Source("copies outside any construct"), "", None)
        module = ledger.module_of(site)
        source = self._sources[module, site.offset]
        construct = _CONSTRUCTS.get(site.construct) or text(site.source)
        if construct == "target":
            return self._region(construct, source, module, source.symbol or site.offset)
        # Inlining and unrolling give one line many addresses.
        where = source if source.file else site.offset
        if construct == "data end" and ("data", module, where) in self._by_key:
            construct = "data"
        return self._region(construct, source, module, where)

    def _for_kernel(self, ledger: Ledger, kernel: Kernel, targets: dict[int, Region]) -> Region:
        """A deferred kernel may be launched anywhere, so its name comes before where it was."""
        name = text(kernel.name)
        named = [r for r in dict.fromkeys(targets.values()) if _is_of(r.source, name)]
        within = targets.get(kernel.site)
        if within and (within in named or not (named or within.source.kernel)):
            if not within.source.kernel and not within.source.file:  # The file can't be read.
                within.source = Source.of(name)
            return within
        if len(named) == 1:
            return named[0]
        if ("kernel", name) not in self._by_key:
            program = text(ledger.head.program)
            self._by_key["kernel", name] = Region(
                "kernel", sources.of_kernel(program, name), program
            )
        return self._by_key["kernel", name]
