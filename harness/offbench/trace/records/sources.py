"""Where in the source a site is, from what its file says of the address."""

import functools
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from offbench.analysis.cases import collected
from offbench.binaries import debug_info, elf, kernel_names, kernels
from offbench.binaries.kernel_names import KernelName
from offbench.trace.records.layout import Construct, RuntimeKind, Site
from offbench.trace.records.ledger import Ledger, text

_LONGEST_NAME = 32


@dataclass(frozen=True)
class Source:
    """`symbol` is the name of a target region's kernel, and `kernel` what that name says."""

    function: str
    file: str | None = None
    line: int | None = None
    kernel: KernelName | None = None
    symbol: str | None = None

    @classmethod
    def of(cls, symbol: str) -> "Source":
        """All that a kernel's name says."""
        kernel = kernel_names.parse(symbol)
        return cls(kernel.function, None, kernel.line, kernel, symbol)

    def __str__(self) -> str:
        if self.file:
            return f"{Path(self.file).name}:{self.line} ({self.function})"
        return str(self.kernel or self.function)


def labels(every: Collection[Source]) -> dict[Source, str]:
    """For each, the first of its spellings that no other has."""

    def spellings(source: Source) -> list[str]:
        is_function = source.file or source.kernel
        function = kernel_names.short(source.function) if is_function else source.function
        if len(function) > _LONGEST_NAME and is_function:
            function = f"...{function[3 - _LONGEST_NAME :]}"
        kernel = source.kernel and replace(source.kernel, function=function)
        short = str(replace(source, function=function, kernel=kernel))
        folder = f"{Path(source.file).parent.name}/" if source.file else ""
        return [short, folder + short, str(source), folder + str(source)]

    def place(source: Source) -> object:
        return source.file, source.line, source.function, source.file or source.kernel

    users = collected((name, place(each)) for each in every for name in spellings(each))
    return {
        each: next((name for name in spellings(each) if len(set(users[name])) == 1), str(each))
        for each in every
    }


@functools.cache
def uses_openacc(program: str) -> bool:
    file = elf.read_or_none(Path(program))
    return bool(file and re.search(rb"GOACC_parallel|__pgi_uacc_", file.names))


Address = tuple[str, int]  # A file, and an address as that file has it.


def of_sites(ledgers: Sequence[Ledger]) -> dict[Address, Source]:
    by_module: dict[str, dict[int, Site]] = defaultdict(dict)
    for ledger in ledgers:
        for site in ledger.constructs:
            by_module[ledger.module_of(site)][site.offset] = site
    return {
        (module, offset): source
        for module, sites in by_module.items()
        for offset, source in _of_module(module, sites).items()
    }


def of_kernel(program: str, name: str) -> Source:
    """For one that no hook saw. GCC's OpenACC kernels each have a twin on the host."""
    is_gcc = kernel_names.parse(name).number is not None
    twin = _outlined_in(program).get(name.replace("$", ".")) if is_gcc else None
    return twin or Source.of(name)


def of_host_run(site: Site, symbol: str) -> Source:
    """The site is of the region's `teams` or `parallel`, which may be on a later line."""
    source = Source.of(symbol)
    return replace(_with_clangs_place(site, source), line=source.line)


@functools.cache
def _outlined_in(program: str) -> dict[str, Source]:
    """By symbol. Of several with one name, the first."""
    file = elf.read_or_none(Path(program))
    names = file.symbols(kernel_names.is_outlined_by_gcc) if file else {}
    found = _looked_up(program, list(names), names)
    return {names[address]: source for address, source in reversed(found.items())}


def _of_module(module: str, sites: dict[int, Site]) -> dict[int, Source]:
    """A site's address is GCC's outlined function, Clang's mark for a region, or after a call."""
    targets = {at: site.runtime for at, site in sites.items() if site.construct == Construct.TARGET}
    of_gcc = {at for at, runtime in targets.items() if runtime == RuntimeKind.GOMP}
    of_clang = targets.keys() - of_gcc
    # An address that a call returns to may already belong to the next line.
    in_code = {at - (at not in targets): at for at in sites if at not in of_clang}
    found = {in_code[at]: each for at, each in _looked_up(module, list(in_code), of_gcc).items()}
    if file := elf.read_or_none(Path(module)):
        found |= {at: Source.of(n) for at, n in kernels.llvm_kernels_at(file, of_clang).items()}
        gcc_kernels = kernels.gcc_kernels_at(file) if of_gcc else {}
        for at in of_gcc & gcc_kernels.keys():
            looked_up = found.get(at) or Source("")
            found[at] = replace(
                Source.of(gcc_kernels[at]), file=looked_up.file, line=looked_up.line
            )
    return {
        at: _with_clangs_place(site, found.get(at) or Source(f"{Path(module).name or '?'}+{at:#x}"))
        for at, site in sites.items()
    }


def _looked_up(module: str, addresses: Sequence[int], starts: Collection[int]) -> dict[int, Source]:
    found = {}
    for address, where in debug_info.locations(Path(module), addresses, starts).items():
        name = kernel_names.parse(where.symbol)
        kernel = name if name.number is not None else None
        found[address] = Source(name.function, where.file, where.line, kernel)
    return found


def _with_clangs_place(site: Site, known: Source) -> Source:
    """With line tables, Clang passes each construct's place."""
    said = re.fullmatch(r";?(.*);([^;]*);([1-9]\d*);\d+;;", text(site.source))
    if not said:
        return known
    function = known.function if known.kernel else said[2]
    return replace(known, function=function, file=said[1], line=int(said[3]))
