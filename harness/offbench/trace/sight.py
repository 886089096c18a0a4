"""What this trace could not see, so that it reports nothing as absent that it never looked for."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from offbench import images
from offbench.analysis.words import counted, first_few
from offbench.doctor import elf
from offbench.trace import launch
from offbench.trace.ledger import C, Ledger, text

KINDS = (
    "fallback",
    "no-offload",
    "repeated-transfer",
    "pageable",
    "private-memory",
    "stray-context",
    "low-parallelism",
    "growing-memory",
)
OF_GPUS_ALONE = {"pageable", "private-memory", "low-parallelism"}

_WITHOUT_CUPTI = (
    "time on the device, teams, threads, registers, stacks, GPU memory, "
    "and code that is not OpenMP's"
)


@dataclass
class Sight:
    """`unchecked` has the kinds of finding that may have been missed."""

    limits: list[str] = field(default_factory=list)
    unchecked: set[str] = field(default_factory=set)
    ran_on_gpu: bool = False
    is_emulated: bool = False

    def lacks(self, limit: str, *kinds: str) -> None:
        self.limits += [] if limit in self.limits else [limit]
        self.unchecked.update(kinds)


def of(
    program: Path, ledgers: Sequence[Ledger], loaded: set[tuple[int, int]], *, hashing: bool
) -> Sight:
    sight = Sight()
    _check_reach(sight, program, loaded)
    if not hashing:
        sight.lacks("With --no-hash, repeated transfers are not looked for.", "repeated-transfer")
    if launch.is_profiled():
        why = f"Another profiler holds CUPTI, through {launch.INJECTION}."
        _lack_cupti(sight, why)
    for ledger in ledgers:
        _check_gpus(sight, ledger)
        _check_hooks(sight, ledger)
        _check_wholeness(sight, ledger)
    if sight.ran_on_gpu:
        sight.unchecked.discard("no-offload")
    return sight


def _check_reach(sight: Sight, program: Path, loaded: set[tuple[int, int]]) -> None:
    if _is_static(program):
        why = f"{program.name} is statically linked, so its own work can't be seen."
        sight.lacks(f"{why} Link it dynamically.", *(() if loaded else KINDS))
    elif not loaded:
        why = "No process took the preloaded library: a setuid program refuses one."
        sight.lacks(why, *KINDS)
    ranks = max((count for _, count in loaded), default=0)
    if missing := [str(rank) for rank in range(ranks) if (rank, ranks) not in loaded]:
        sight.lacks(
            f"Nothing was seen of {counted(len(missing), 'rank')}: {first_few(missing, 8)}. Put "
            "`offbench trace` inside the launcher, with a --folder that every node shares.",
            *KINDS,
        )


def _is_static(program: Path) -> bool:
    try:
        return not elf.read(program).needed
    except elf.UnreadableError:
        return False


@functools.cache
def _image_kinds(module: str) -> set[str]:
    try:
        return {image.kind for image in images.from_llvm(elf.read(Path(module)).data)}
    except elf.UnreadableError:
        return set()


def _lack_cupti(sight: Sight, why: str) -> None:
    kinds = (*OF_GPUS_ALONE, "stray-context", "no-offload")
    sight.lacks(f"{why} Missing: {_WITHOUT_CUPTI}.", *kinds)


def _check_gpus(sight: Sight, ledger: Ledger) -> None:
    """Without CUPTI, a file's images tell LLVM's emulated devices from GPUs."""
    kinds = [_image_kinds(ledger.module_of(site)) for site in ledger.sites if site.on_device]
    is_emulated = bool(kinds) and all(each == {"host"} for each in kinds)
    is_emulated |= ledger.has_cupti and not ledger.kernels and any("host" in k for k in kinds)
    sight.ran_on_gpu |= bool(ledger.kernels) or any("host" not in each for each in kinds)
    if is_emulated:
        sight.is_emulated = True
        sight.lacks(f"The devices are emulated. Missing: {_WITHOUT_CUPTI}.", *OF_GPUS_ALONE)
    elif ledger.head.tracing == C.CUPTI_FAILED:
        _lack_cupti(sight, f"CUPTI did not start: {text(ledger.head.cupti_problem)}.")
    elif kinds and not ledger.kernels and not launch.is_profiled():
        _lack_cupti(sight, "CUPTI saw none of the kernels. It knows only NVIDIA's GPUs.")
    if any(gpu.opened and gpu.basis == C.OF_CARD for gpu in ledger.head.gpus):
        sight.lacks("NVML gives only each card's total, so a context's size may include others'.")
    elif any(gpu.opened and not gpu.basis for gpu in ledger.head.gpus):
        sight.lacks("NVML did not give a context's size, so its peak leaves that out.")


def _check_hooks(sight: Sight, ledger: Ledger) -> None:
    sites = ledger.sites[1:]
    if any(site.runtime == C.LLVM for site in sites):
        sight.lacks(
            "Under Clang, a region that has a false `if` clause, or was compiled without offload "
            "flags, runs on the host unseen."
        )
    if not all(map(ledger.sees_data_of, sites)):
        sight.lacks(
            "LLVM's runtime did not take the trace as its OMPT tool, so mapped data is not seen.",
            "repeated-transfer",
            "growing-memory",
        )
    if ledger.head.deferred_gomp_calls:
        sight.lacks(
            "Under GCC, the bytes of a `nowait` construct follow from what was mapped when it was "
            "met, and its data is not checked for repeats."
        )
    elif any(site.deferred for site in sites):
        sight.lacks("What a `nowait` construct brings back is not checked for repeats.")
    if ledger.kernels and not sites:
        sight.lacks(
            "The kernels came from no construct of LLVM's or GCC's OpenMP, so regions on the host "
            "and growth of mapped data are not seen.",
            "fallback",
            "growing-memory",
        )


def _check_wholeness(sight: Sight, ledger: Ledger) -> None:
    if not ledger.head.has_exited and (ledger.kernels or len(ledger.sites) > 1):
        lacking = ", and its last moment's device times may be missing" * ledger.has_cupti
        sight.lacks(
            f"A process did not end normally. What it held is not called unreleased{lacking}."
        )
    if ledger.head.lost_records or any(each.timed < each.launches for each in ledger.kernels):
        sight.lacks(
            "CUPTI lost records, so times on the device and the driver's bytes are too low.",
            "pageable",
            "low-parallelism",
        )
    if ledger.head.overflowed:
        sight.lacks("Some regions are left out: there are too many, or the disk is full.", *KINDS)
    if ledger.head.lost_events:
        sight.lacks(f"The timeline has at most the first {C.MOST_EVENTS:,} events of a process.")
