"""Where in the source a site is, from what its file says of the address."""

import functools
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from offbench.binaries import elf
from offbench.binaries.kernel_names import LLVM_KERNEL, Place, place_of
from offbench.binaries.kernels import gcc_device_table
from offbench.binaries.pointers import Pointers
from offbench.trace import lines
from offbench.trace.ledger import C, Ledger, text

_POINTER, _PAIR = 8, 16


@dataclass(frozen=True)
class Source:
    """`symbol` is the name of a target region's kernel, and `kernel` what that name says."""

    function: str
    file: str | None = None
    line: int | None = None
    kernel: Place | None = None
    symbol: str | None = None

    @classmethod
    def of(cls, symbol: str) -> "Source":
        """All that a kernel's name says."""
        kernel = place_of(symbol)
        return cls(kernel.function, None, kernel.line, kernel, symbol)


Address = tuple[str, int]  # A file, and an address as that file has it.


def of_sites(ledgers: Sequence[Ledger]) -> dict[Address, Source]:
    by_module: dict[str, dict[int, Any]] = defaultdict(dict)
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
    place = place_of(name)
    twin = _outlined_in(program).get(name.replace("$", ".")) if place.number is not None else None
    return twin or Source.of(name)


def of_host_run(site: Any, symbol: str) -> Source:
    """The site is of the region's `teams` or `parallel`, which may be on a later line."""
    source = Source.of(symbol)
    return replace(_as_said(site, source), line=source.line)


@functools.cache
def symbols_at(module: str, addresses: tuple[int, ...]) -> list[str]:
    """The function around each. With debugging information, that may be one that was inlined."""
    return [symbol for symbol, _ in _addr2line(module, addresses)]


@functools.cache
def _outlined_in(program: str) -> dict[str, Source]:
    """By symbol. Of several with one name, the first."""
    names = elf.outlined_functions(Path(program))
    found = list(zip(names.values(), _looked_up(program, list(names), names), strict=False))
    return {name: source for name, source in reversed(found) if source}


def _of_module(module: str, sites: dict[int, Any]) -> dict[int, Source]:
    # An address that a call returns to may already belong to the next line.
    calls = [offset - (site.construct != C.TARGET) for offset, site in sites.items()]
    targets = {at: site.runtime for at, site in sites.items() if site.construct == C.TARGET}
    outlined = {at for at, runtime in targets.items() if runtime == C.GOMP}
    found = dict(zip(sites, _looked_up(module, calls, outlined), strict=False))
    found |= _clang_kernels(module, [at for at in targets if at not in outlined])
    for offset, symbol in _gcc_kernels(module).items() if outlined else ():
        if offset in outlined:
            looked_up = found.get(offset) or Source("")
            found[offset] = replace(Source.of(symbol), file=looked_up.file, line=looked_up.line)
    return {
        at: _as_said(site, found.get(at) or Source(f"{Path(module).name or '?'}+{at:#x}"))
        for at, site in sites.items()
    }


def _as_said(site: Any, known: Source) -> Source:
    """With line tables, Clang passes each construct's place."""
    said = re.fullmatch(r";?(.*);([^;]*);([1-9]\d*);\d+;;", text(site.source))
    if not said:
        return known
    function = known.function if known.kernel else said[2]
    return replace(known, function=function, file=said[1], line=int(said[3]))


def _addr2line(module: str, addresses: Sequence[int]) -> list[tuple[str, str]]:
    """The symbol and the place of each address, or nothing."""
    if not addresses or not shutil.which("addr2line") or not Path(module).is_file():
        return []
    asked = "".join(f"{address:#x}\n" for address in addresses).encode()
    command = ["addr2line", "--functions", "--exe", module]
    answer = subprocess.run(command, input=asked, capture_output=True, check=False).stdout
    said = text(answer).splitlines()
    return list(zip(said[::2], said[1::2], strict=False))


def _looked_up(
    module: str, addresses: Sequence[int], entries: Collection[int]
) -> Iterable[Source | None]:
    """`entries` are those of the addresses at which a function starts."""
    answers = _addr2line(module, addresses)
    starts = lines.of_starts(module, entries) if entries and answers else {}
    for address, (symbol, where) in zip(addresses, answers, strict=False):
        place, known = place_of(symbol), re.match(r"(.+):([1-9]\d*)", where)
        file, line = (known[1], int(known[2])) if known else (None, None)
        kernel = place if place.number is not None else None
        file, line = starts.get(address, (file, line))
        yield None if symbol == "??" else Source(place.function, file, line, kernel)


def _gcc_kernels(module: str) -> dict[int, str]:
    """By their host functions. libgomp pairs these two tables, and stripping removes neither."""
    try:
        file = elf.read(Path(module))
    except elf.UnreadableError:
        return {}
    memory = Pointers(file)
    table = gcc_device_table(memory)
    hosts = [at for span in file.named(".gnu.offload_funcs") for at in span[::_POINTER]]
    if not table or memory.number(table + 2 * _PAIR + _POINTER, 4) != len(hosts):
        return {}
    first = memory.pointer(table + 2 * _PAIR)
    return {
        memory.pointer(memory.address_of(at)): memory.text(memory.pointer(first + index * _PAIR))
        for index, at in enumerate(hosts)
    }


def _clang_kernels(module: str, addresses: Sequence[int]) -> dict[int, Source | None]:
    """Clang's offload entry has a region's address, and next the name of its kernel."""
    found: dict[int, Source | None] = dict.fromkeys(addresses)
    if not addresses:
        return found
    try:
        memory = Pointers(elf.read(Path(module)))
    except elf.UnreadableError:
        return found
    for address in addresses:
        names = (memory.text(memory.pointer(at + _POINTER)) for at in memory.holders_of(address))
        if name := next((each for each in names if re.fullmatch(LLVM_KERNEL, each.encode())), ""):
            found[address] = Source.of(name)
    return found
