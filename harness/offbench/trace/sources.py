"""Where in the source a site is, from what its file says of the address."""

import functools
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from offbench.doctor import elf
from offbench.doctor.pointers import Pointers
from offbench.kernel_names import LLVM_KERNEL, Place, place_of
from offbench.trace import lines
from offbench.trace.ledger import C, Ledger, text

_POINTER = 8


@dataclass(frozen=True)
class Source:
    """`kernel` is what a target region's kernel will be called."""

    function: str
    file: str | None = None
    line: int | None = None
    kernel: Place | None = None

    @classmethod
    def of(cls, kernel: Place) -> "Source":
        """All that a kernel's name says."""
        return cls(kernel.function, line=kernel.line, kernel=kernel)


Address = tuple[str, int]  # A file, and an address as that file has it.


def of_sites(ledgers: Sequence[Ledger]) -> dict[Address, Source]:
    by_module: dict[str, dict[int, Any]] = defaultdict(dict)
    for ledger in ledgers:
        for site in ledger.sites[1:]:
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
    return twin or Source.of(place)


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
    sources = {}
    for offset, site in sites.items():
        known = found.get(offset) or Source(f"{Path(module).name or '?'}+{offset:#x}")
        said = re.fullmatch(r";?(.*);([^;]*);([1-9]\d*);\d+;;", text(site.source))
        function = known.function if known.kernel or not said else said[2]
        sources[offset] = Source(function, said[1], int(said[3]), known.kernel) if said else known
    return sources


def _looked_up(
    module: str, addresses: Sequence[int], entries: Collection[int]
) -> Iterable[Source | None]:
    """`entries` are those of the addresses at which a function starts."""
    if not addresses or not shutil.which("addr2line") or not Path(module).is_file():
        return
    asked = "".join(f"{address:#x}\n" for address in addresses).encode()
    command = ["addr2line", "--functions", "--exe", module]
    answer = subprocess.run(command, input=asked, capture_output=True, check=False).stdout
    said = text(answer).splitlines()
    answers = list(zip(addresses, said[::2], said[1::2], strict=False))
    starts = lines.of_starts(module, entries) if entries else {}
    for address, symbol, where in answers:
        place, known = place_of(symbol), re.match(r"(.+):([1-9]\d*)", where)
        file, line = (known[1], int(known[2])) if known else (None, None)
        kernel = place if place.number is not None else None
        file, line = starts.get(address, (file, line))
        yield None if symbol == "??" else Source(place.function, file, line, kernel)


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
            found[address] = Source.of(place_of(name))
    return found
