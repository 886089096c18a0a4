"""Target regions that Clang ran on the host without asking its offload runtime.

They show as teams or threads that the host started. Clang names the function that those run after
the one around it, so the name tells a target's from those that were written for the host.
"""

import copy
import functools
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from offbench.binaries import debug_info, elf, kernels
from offbench.binaries.kernel_names import LLVM_KERNEL
from offbench.trace.records import sources
from offbench.trace.records.layout import Construct, RegionOutcome, RuntimeKind, Site
from offbench.trace.records.ledger import Ledger
from offbench.trace.records.sources import Address, Source

_TARGET = rf"({LLVM_KERNEL.decode()})(?:_debug__)?"
_OUTLINED = re.compile(r"\.(?:omp_outlined|\.?omp_par)")  # by Clang, and by Flang
_BODY = re.compile(_TARGET)
_TASK = re.compile(rf"{_TARGET}{_OUTLINED.pattern}(?:\.\d+)?")  # Not one that is nested in it.


@dataclass
class HostRuns:
    """Each run gets a site like a target region's. `unnamed` are the files that lack symbols."""

    runs: list[tuple[Ledger, Site, Source]] = field(default_factory=list)
    unnamed: set[str] = field(default_factory=set)


def of(ledgers: Sequence[Ledger], known: dict[Address, Source]) -> HostRuns:
    found = HostRuns()
    for ledger in ledgers:
        by_module = defaultdict(list)
        for site in ledger.forks:
            by_module[ledger.module_of(site)].append(site)
        for module, forks in by_module.items():
            failures: dict[str | None, int] = defaultdict(int)
            for site in ledger.constructs:
                if site.runtime == RuntimeKind.LLVM and ledger.module_of(site) == module:
                    failures[known[module, site.offset].symbol] += site.on_host
            _add(found, ledger, module, forks, failures)
    return found


def _add(
    found: HostRuns, ledger: Ledger, module: str, forks: list[Site], failures: dict[str | None, int]
) -> None:
    """`failures` are calls that the offload runtime refused. The host then ran those too."""
    by_kernel, unnamed_calls = defaultdict(list), 0
    for site, name in _named(module, forks):
        if match := (_BODY if site.construct == Construct.HOST_SERIAL else _TASK).fullmatch(name):
            by_kernel[match[1]].append(site)
        elif site.construct == Construct.HOST_TEAMS and (not name or _OUTLINED.match(name)):
            unnamed_calls += site.calls
    if unnamed_calls > sum(failures.values()):
        found.unnamed.add(module)
    for kernel, sites in by_kernel.items():
        if calls := _unasked_calls(sites, failures[kernel]):
            site = copy.copy(sites[0])
            site.construct, site.calls, site.on_host = Construct.TARGET, calls, calls
            file = elf.read_or_none(Path(module))
            is_built = file and kernels.llvm_asks_for(file, kernel)
            site.why_on_host = RegionOutcome.NOT_ASKED if is_built else RegionOutcome.NOT_BUILT
            found.runs.append((ledger, site, sources.of_host_run(site, kernel)))


def _unasked_calls(sites: list[Site], failures: int) -> int:
    """A region starts its teams once. One with no teams may start threads any number of times."""
    forks = max((s.calls for s in sites if s.construct != Construct.HOST_SERIAL), default=0)
    if any(site.construct == Construct.HOST_TEAMS for site in sites):
        return max(int(forks) - failures, 0)
    serial = sum(site.calls for site in sites if site.construct == Construct.HOST_SERIAL)
    return 0 if failures else int(forks + serial)


def _named(module: str, forks: list[Site]) -> list[tuple[Site, str]]:
    """Each fork with the symbol of its task, or of its caller if it was serialised, or ""."""
    if not _mentions_targets(module):
        forks = [site for site in forks if site.construct == Construct.HOST_TEAMS]
    tasks = [site for site in forks if site.construct != Construct.HOST_SERIAL]
    serial = [site for site in forks if site.construct == Construct.HOST_SERIAL]
    callers = _callers(module, tuple(site.offset - 1 for site in serial))
    named = [(site, _tasks(module).get(site.offset, "")) for site in tasks]
    return named + list(zip(serial, callers, strict=True))


@functools.cache
def _mentions_targets(module: str) -> bool:
    """Asked first, since reading all the symbols of a large library takes seconds."""
    file = elf.read_or_none(Path(module))
    return bool(file and file.holds(b"__omp_offloading_"))


@functools.cache
def _callers(module: str, addresses: tuple[int, ...]) -> list[str]:
    found = debug_info.locations(Path(module), addresses)
    return [found[address].symbol if address in found else "" for address in addresses]


@functools.cache
def _tasks(module: str) -> dict[int, str]:
    file = elf.read_or_none(Path(module))
    return file.symbols(lambda name: bool(_OUTLINED.search(name))) if file else {}
