"""The settings that could help a program, as its trace shows it, and how a user keeps each."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from offbench.binaries import directives, elf, ptx
from offbench.trace.records.layout import Construct, RuntimeKind
from offbench.trace.records.regions import Region
from offbench.trace.report import TraceReport
from offbench.tune.settings import TEAMS, VARIABLES, Setting, Shape
from offbench.words import counted, first_few

HARMLESS = ("polling", "binding")  # These change only how the host waits, and so no result.
_LEAST_SHARE = 0.002  # of the run, for a region to be tuned
_COPY_SHARE = 0.03  # of the run, for pinning to be tried
_MOST_REGIONS = 200
_ABOUT_TEAMS = r"omp_(get_num_teams|get_team_num|get_max_teams|set_num_teams)"
_ABOUT_THREADS = r"omp_(get_num_threads|get_thread_num|get_thread_limit|set_teams_thread_limit)"

_HOW = {
    "polling": (
        "Call `cuCtxSetFlags(CU_CTX_SCHED_SPIN)` after the first target region, and link with "
        "-lcuda. The waiting thread then keeps a CPU busy."
    ),
    "binding": (
        "After the first target region, bind the thread that launches, and the driver's threads, "
        "to one CPU near the GPU with `sched_setaffinity`. For a program with no other threads, "
        "`taskset -c CPU` does that."
    ),
    "pinning": (
        "Call `cuMemHostRegister` on each large array of a data region before it is mapped, and "
        "`cuMemHostUnregister` before it is freed."
    ),
}


class Tunable(NamedTuple):
    """A region whose teams may change, and how it was launched without that."""

    place: str
    path: str  # of its source, with the line, or else of its function
    file: str
    offset: int
    is_gomp: bool
    keeps_threads: bool
    teams: int
    multiprocessors: int

    def shape(self, teams: int, threads: int) -> Shape:
        """GCC's own count is the most that can run at once, so no program has met more."""
        teams = min(teams, self.teams) if self.is_gomp else teams
        return Shape(self.file, self.offset, teams, 0 if self.keeps_threads else threads)


def names(trace: TraceReport) -> Iterator[str]:
    """In the order to try them: the usually largest gain first."""
    sites = [site for ledger in trace.ledgers for site in ledger.constructs]
    of_llvm = [site for site in sites if site.runtime == RuntimeKind.LLVM]
    on_gpu = trace.coverage.ran_on_gpu
    has_data = any(site.construct == Construct.DATA for site in sites)
    wanted = {
        "polling": on_gpu and of_llvm,
        "helper-threads": any(site.deferred for site in of_llvm),
        "memory-pool": of_llvm,
        TEAMS: on_gpu,
        "pinning": on_gpu and has_data and trace.time.parts["copy"] > _COPY_SHARE * trace.time.wall,
        "binding": on_gpu,
    }
    for name, is_wanted in wanted.items():
        if is_wanted and VARIABLES.get(name, ("OMP_NUM_TEAMS",))[0] not in os.environ:
            yield name


def _asks(region: Region, routines: str) -> bool:
    """Under GCC, `distribute` and `for` call these routines too, so its imports tell nothing."""
    source = region.source
    if region.is_gomp and routines == _ABOUT_TEAMS:
        is_in_text = re.search(routines, directives.text_of(source.file, source.line))
        return bool(is_in_text) or ptx.asks_for_teams(Path(region.module), region.symbol)
    if region.is_gomp:
        return bool(re.search(routines, directives.source_text(source.file)))
    file = elf.read_or_none(Path(region.module))
    return not file or bool(re.search(routines.encode(), file.names))


def tunable(trace: TraceReport) -> tuple[list[Tunable], str]:
    """With a sentence on the regions that are left alone, if there are any."""
    found, alone = [], []
    for region in trace.regions.longest_first():
        is_costly = trace.time.share(region.seconds) >= _LEAST_SHARE
        if region.construct != "target" or not region.longest or not is_costly:
            continue
        if region.total("sets_teams") or _asks(region, _ABOUT_TEAMS):
            alone.append(region.place)
            continue
        (ledger, kernel), source = region.longest, region.source
        found.append(
            Tunable(
                region.place,
                f"{source.file}:{source.line}" if source.file else region.place,
                Path(region.module).name,
                region.sites[0][1].offset,
                region.is_gomp,
                bool(region.total("sets_threads")) or _asks(region, _ABOUT_THREADS),
                kernel.blocks,
                ledger.head.gpus[kernel.gpu].multiprocessors or 1,
            )
        )
    why = "they have no `teams`, or may set or ask for their number"
    said = f"The teams of {counted(len(alone), 'region')} are left alone, since {why}: "
    return found[:_MOST_REGIONS], (f"{said}{first_few(alone, 4)}." if alone else "")


def shapes_to_try(regions: Sequence[Tunable]) -> Iterator[Setting]:
    """Each gives all regions one shape.

    GCC's teams are costly to start, and with over 1,024 of its threads it allocates their stacks
    anew for each launch. A kernel from Clang can't have more threads than it was compiled for.
    """
    count = regions[0].multiprocessors
    of_gcc = ((32, 8), (32, 32), (128, 8), (8, 32), (64, 16), (2 * count, 8))
    of_llvm = ((2 * count, 0), (4 * count, 0), (8 * count, 0), (16 * count, 0), (128 * count, 0))
    for gcc, llvm in zip(of_gcc, (*of_llvm, (16 * count, 64)), strict=True):
        yield Setting(TEAMS, [each.shape(*(gcc if each.is_gomp else llvm)) for each in regions])


def how(setting: Setting, regions: Sequence[Tunable]) -> list[str]:
    if setting.name != TEAMS:
        return [_HOW.get(setting.name) or "Set {}={}.".format(*VARIABLES[setting.name])]
    paths = {(region.file, region.offset): region.path for region in regions}
    return [
        f"Add `num_teams({teams}){f' thread_limit({threads})' * bool(threads)}` "
        f"at {paths[file, offset]}."
        for file, offset, teams, threads in setting.shapes
    ]
