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
from typing import Any

from offbench.binaries import elf
from offbench.binaries.kernel_names import LLVM_KERNEL
from offbench.binaries.pointers import Pointers
from offbench.trace import sources
from offbench.trace.ledger import C, Ledger
from offbench.trace.sources import Address, Source

_TARGET = rf"({LLVM_KERNEL.decode()})(?:_debug__)?"
_OUTLINED = re.compile(r"\.(?:omp_outlined|\.?omp_par)")  # by Clang, and by Flang
_BODY = re.compile(_TARGET)
_TASK = re.compile(rf"{_TARGET}{_OUTLINED.pattern}(?:\.\d+)?")  # Not one that is nested in it.


@dataclass
class HostRuns:
    """Each run has a site as a hook would have made it. `unnamed` are files with no symbols."""

    runs: list[tuple[Ledger, Any, Source]] = field(default_factory=list)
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
                if site.runtime == C.LLVM and ledger.module_of(site) == module:
                    failures[known[module, site.offset].symbol] += site.on_host
            _add(found, ledger, module, forks, failures)
    return found


def _add(
    found: HostRuns, ledger: Ledger, module: str, forks: list[Any], failures: dict[str | None, int]
) -> None:
    """`failures` are calls that the offload runtime refused. The host then ran those too."""
    by_kernel, unnamed_calls = defaultdict(list), 0
    for site, name in _named(module, forks):
        if match := (_BODY if site.construct == C.HOST_SERIAL else _TASK).fullmatch(name):
            by_kernel[match[1]].append(site)
        elif site.construct == C.HOST_TEAMS and (not name or _OUTLINED.match(name)):
            unnamed_calls += site.calls
    if unnamed_calls > sum(failures.values()):
        found.unnamed.add(module)
    for kernel, sites in by_kernel.items():
        if calls := _unasked_calls(sites, failures[kernel]):
            site = copy.copy(sites[0])
            site.construct, site.calls, site.on_host = C.TARGET, calls, calls
            site.why_on_host = C.NOT_ASKED if _has_kernel(module, kernel) else C.NOT_BUILT
            found.runs.append((ledger, site, sources.of_host_run(site, kernel)))


def _unasked_calls(sites: list[Any], failures: int) -> int:
    """A region starts its teams once. One with no teams may start threads any number of times."""
    forks = max((s.calls for s in sites if s.construct != C.HOST_SERIAL), default=0)
    if any(site.construct == C.HOST_TEAMS for site in sites):
        return max(int(forks) - failures, 0)
    serial = sum(site.calls for site in sites if site.construct == C.HOST_SERIAL)
    return 0 if failures else int(forks + serial)


def _named(module: str, forks: list[Any]) -> list[tuple[Any, str]]:
    """With its task's symbol or, for a serialised one, its caller's. "" where there is none."""
    if not _mentions_targets(module):
        forks = [site for site in forks if site.construct == C.HOST_TEAMS]
    tasks = [site for site in forks if site.construct != C.HOST_SERIAL]
    serial = [site for site in forks if site.construct == C.HOST_SERIAL]
    callers = sources.symbols_at(module, tuple(site.offset - 1 for site in serial))
    named = [(site, _tasks(module).get(site.offset, "")) for site in tasks]
    return named + list(zip(serial, callers, strict=False))


@functools.cache
def _mentions_targets(module: str) -> bool:
    """Reading all the symbols of a large library takes seconds."""
    try:
        return elf.read(Path(module)).holds(b"__omp_offloading_")
    except elf.UnreadableError:
        return False


@functools.cache
def _tasks(module: str) -> dict[int, str]:
    return elf.symbols(Path(module), lambda name: bool(_OUTLINED.search(name)))


@functools.cache
def _has_kernel(module: str, kernel: str) -> bool:
    """The host asks for a kernel by a name in its data."""
    return any(Pointers(elf.read(Path(module))).find(f"{kernel}\0".encode()))
