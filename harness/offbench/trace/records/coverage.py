"""What a trace could not see. A kind of finding that it may have missed never counts as absent."""

import functools
import platform
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from offbench.binaries import compilers, elf, images
from offbench.toolchains import libraries
from offbench.trace.kinds import GPU_ONLY, KINDS, NEED_HASHING, OF_CHECK
from offbench.trace.recording import launch
from offbench.trace.records.layout import Basis, Construct, RuntimeKind, Tracing
from offbench.trace.records.ledger import Ledger, text
from offbench.words import first_few

_WITHOUT_CUPTI = (
    "time on the device apart from launching, teams, threads, registers, stacks, GPU memory, "
    "and code that is not OpenMP's"
)
EMULATED = f"The devices are emulated. Missing: {_WITHOUT_CUPTI}."

_OTHER_VENDORS = ("libhsa-runtime64.so.1", "libze_loader.so.1")
_OF_COPIES = (*NEED_HASHING, "small-transfers")
_SEES_FORKS = ("x86_64", "aarch64")


@dataclass
class Coverage:
    """`unchecked` has the kinds of finding that may have been missed, each with its limits."""

    limits: list[str] = field(default_factory=list)
    unchecked: dict[str, list[str]] = field(default_factory=dict)
    gaps: Sequence[str] = ()  # the limits by which whole processes may have gone unseen
    ran_on_gpu: bool = False
    is_emulated: bool = False

    def lacks(self, limit: str, *kinds: str) -> None:
        self.limits += [] if limit in self.limits else [limit]
        for kind in kinds:
            known = self.unchecked.setdefault(kind, [])
            known += [] if limit in known else [limit]


def of(
    ledgers: Sequence[Ledger],
    gaps: Sequence[str],
    unnamed: set[str],
    *,
    was_killed: bool,
    hashing: bool,
) -> Coverage:
    coverage = Coverage(gaps=gaps)
    for gap in gaps:
        coverage.lacks(gap, *KINDS)
    if not ledgers and not gaps:
        coverage.lacks(
            "No process that was traced used OpenMP or CUDA. One that a service starts, as for ssh "
            "or a container, needs the trace inside it.",
            *(kind for kind in KINDS if kind != "no-offload"),
        )
    if unnamed:
        names = first_few(sorted(Path(module).name or "a file" for module in unnamed), 4)
        coverage.lacks(
            f"Teams ran on the host from {names}, with no symbols to tell whether they are a "
            "target region's. Trace a build that is not stripped.",
            "fallback",
        )
    if not hashing:
        why = "With --no-hash, repeated and needless transfers are not looked for."
        coverage.lacks(why, *NEED_HASHING)
    if launch.is_profiled():
        why = f"Another profiler holds CUPTI, through {launch.INJECTION}."
        _lack_cupti(coverage, why)
    for ledger in ledgers:
        _check_gpus(coverage, ledger)
        _check_hooks(coverage, ledger)
        _check_completeness(coverage, ledger)
    _check_other_vendors(coverage, ledgers, was_killed=was_killed)
    if coverage.ran_on_gpu:
        coverage.unchecked.pop("no-offload", None)
    return coverage


def _check_other_vendors(
    coverage: Coverage, ledgers: Sequence[Ledger], *, was_killed: bool
) -> None:
    """MPI may load such a runtime only to look for GPUs. A process that is killed can't tell."""
    if any(ledger.kernels for ledger in ledgers):
        return
    has_constructs = any(ledger.constructs for ledger in ledgers)
    if any(ledger.head.has_other_vendor for ledger in ledgers) or (
        was_killed and not has_constructs and any(map(libraries.system_folders, _OTHER_VENDORS))
    ):
        why = "The runtime of AMD's or Intel's GPUs is here, and work on those is not seen."
        _lack_cupti(coverage, why, *(() if has_constructs else KINDS))


@functools.cache
def _has_other_directives(program: str, *, has_constructs: bool) -> bool:
    """Whether it uses OpenACC, or a compiler whose runtime the trace has no hooks for."""
    if not (file := elf.read_or_none(Path(program))):
        return False
    is_foreign = bool(compilers.foreign_toolchain(file)) and not has_constructs
    return is_foreign or b"GOACC_parallel" in file.names


@functools.cache
def _image_kinds(module: str) -> set[str]:
    file = elf.read_or_none(Path(module))
    return {image.kind for image in images.from_llvm(file.data)} if file else set()


def _lack_cupti(coverage: Coverage, why: str, *others: str) -> None:
    kinds = (*GPU_ONLY, "stray-context", "no-offload", *others)
    coverage.lacks(f"{why} Missing: {_WITHOUT_CUPTI}.", *kinds)


def _check_gpus(coverage: Coverage, ledger: Ledger) -> None:
    """Without CUPTI, a file's images tell LLVM's emulated devices from GPUs."""
    kinds = [_image_kinds(ledger.module_of(site)) for site in ledger.sites if site.on_device]
    is_emulated = bool(kinds) and all(each == {"host"} for each in kinds)
    is_emulated |= ledger.has_cupti and not ledger.kernels and any("host" in k for k in kinds)
    coverage.ran_on_gpu |= bool(ledger.kernels) or any("host" not in each for each in kinds)
    if is_emulated:
        coverage.is_emulated = True
        coverage.lacks(EMULATED, *GPU_ONLY)
    elif ledger.head.tracing == Tracing.CUPTI_FAILED:
        why = f"CUPTI did not start: {text(ledger.head.cupti_problem)}."
        _lack_cupti(coverage, why, *(() if ledger.constructs else _OF_COPIES))
    elif kinds and not ledger.kernels and not launch.is_profiled():
        _lack_cupti(coverage, "CUPTI saw none of the kernels. It knows only NVIDIA's GPUs.")
    if ledger.kernels and ledger.head.ranks > 1 and not ledger.head.cards[0].uuid:
        coverage.lacks("NVML did not list the node's GPUs.", "shared-gpu")
    if any(gpu.opened and gpu.basis == Basis.OF_CARD for gpu in ledger.head.gpus):
        coverage.lacks(
            "NVML gives only each card's total, so a context's size may include others'."
        )
    elif any(gpu.opened and not gpu.basis for gpu in ledger.head.gpus):
        coverage.lacks("NVML did not give a context's size, so its peak leaves that out.")


def _check_hooks(coverage: Coverage, ledger: Ledger) -> None:
    sites = ledger.constructs
    if ledger.head.has_libomp or any(site.runtime == RuntimeKind.LLVM for site in ledger.sites):
        coverage.lacks(
            "Under Clang, a bare `target` runs on the host unseen if its `if` clause is false, or "
            "its file had no offload flags. So may a `target parallel` that was built without -g."
        )
        if platform.machine() not in _SEES_FORKS:
            coverage.lacks(f"On {platform.machine()}, so does any other `target`.", "fallback")
    if not all(ledger.sees_data_of(site) or site.open_calls for site in sites):
        coverage.lacks(
            "LLVM's runtime did not take the trace as its OMPT tool, so mapped data is not seen.",
            *_OF_COPIES,
            *OF_CHECK,
            "growing-memory",
        )
    if ledger.head.deferred_gomp_calls:
        coverage.lacks(
            "Under GCC, the bytes of a `nowait` construct follow from what was mapped when it was "
            "met."
        )
    of_gcc = [site for site in sites if site.runtime == RuntimeKind.GOMP and site.bytes_in]
    if not ledger.has_cupti and any(s.deferred or s.construct == Construct.MEMCPY for s in of_gcc):
        coverage.lacks(
            "Under GCC without CUPTI, `nowait` and omp_target_memcpy are not checked for repeats.",
            "repeated-transfer",
        )
    if not ledger.has_cupti and any(
        site.runtime == RuntimeKind.GOMP and site.bytes_in + site.bytes_out for site in sites
    ):
        why = "Under GCC without CUPTI, the copies that make up a construct's bytes are not seen."
        coverage.lacks(why, "needless-transfer", "small-transfers")
    if any(site.unread_fetches for site in ledger.sites):
        why = "What a `nowait` or asynchronous copy brings to the host is not read."
        coverage.lacks(why, "needless-transfer")
    program = text(ledger.head.program)
    if (ledger.kernels and not sites) or _has_other_directives(program, has_constructs=bool(sites)):
        coverage.lacks(
            "It has code that is not LLVM's or GCC's OpenMP, whose regions on the host and growth "
            "of mapped data are not seen.",
            "fallback",
            "growing-memory",
            *OF_CHECK,
        )


def _check_completeness(coverage: Coverage, ledger: Ledger) -> None:
    if not ledger.head.has_exited and (ledger.kernels or ledger.constructs):
        lacking = ", so its last moment's device times may be missing" * ledger.has_cupti
        coverage.lacks(f"A process did not end normally{lacking}.")
    untimed = Counter[int]()
    for kernel in ledger.kernels:
        untimed[kernel.hash] += kernel.launches - kernel.timed
    if ledger.head.lost_records or any(count > 0 for count in untimed.values()):
        coverage.lacks(
            "CUPTI lost records, so times on the device and the driver's bytes are too low.",
            "pageable",
            "low-parallelism",
            "launch-bound",
            "host-bound",
        )
    if ledger.head.lost_arrays:
        coverage.lacks("Some arrays are left out, for want of room.", "needless-transfer")
    if ledger.head.overflowed:
        why = "there are too many, the disk is full, or file size is limited"
        coverage.lacks(f"Some regions are left out: {why}.", *KINDS)
    if ledger.head.lost_events:
        coverage.lacks(
            f"The timeline has only the first {ledger.head.event_count:,} events of a process."
        )
