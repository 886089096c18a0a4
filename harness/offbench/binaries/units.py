"""The files of a program that hold OpenMP or OpenACC code for a device, and what built them."""

import re
from dataclasses import dataclass, field

from offbench.binaries import images, kernels
from offbench.binaries.elf import Elf
from offbench.binaries.images import DeviceImage
from offbench.binaries.kernels import Kernels
from offbench.binaries.loader import Closure

# For each family of compilers: the calls that start a target region, and that register an image.
_LAUNCH = {"llvm": rb"__tgt_target(?!_data)\w*\0", "gcc": rb"GOMP_target(_ext)?\0"}
_OPENACC_LAUNCH = rb"GOACC_parallel(_keyed)?\0"
_REGISTER = {"llvm": b"__tgt_register_lib\0", "gcc": b"GOMP_offload_register"}
_READERS = {"llvm": images.from_llvm, "gcc": images.from_gcc}

_OPENMP_RUNTIME = re.compile(r"lib(gomp|omp|iomp5|omptarget|LLVMOffload)[.-]")
_VENDOR_RUNTIME = re.compile(r"lib(nvomp|acchost|accdevice|pgmp|craymp|crayacc|xlsmp|imf)\b")
_COMPILER = re.compile(r"GCC: |.*\b(clang|flang|flang-new) version \d")
_VENDOR_COMPILER = re.compile(r"Intel|Cray|NVIDIA|PGI|IBM|\bAMD\b")
_LINKER = re.compile(r"Linker: |mold |GNU (ld|gold)")
_LINKER_WITHOUT_GCC_OFFLOAD = re.compile(r"\b(LLD|mold)\b")


@dataclass(frozen=True)
class Unit:
    """An executable or library with target regions. `doubt` says why its images are not known."""

    file: Elf
    family: str
    images: list[DeviceImage]
    doubt: str = ""
    kernels: Kernels = field(default_factory=Kernels)
    is_openacc: bool = False


def with_target_regions(closure: Closure) -> list[Unit]:
    files = (each.file for each in (closure.program, *closure.libraries.values()))
    users = [file for file in files if not _OPENMP_RUNTIME.match(file.soname)]
    found = [unit for file in users for unit in _units_in(file)]
    return found or _linked_statically(closure.program.file)


def _units_in(file: Elf) -> list[Unit]:
    families = [family for family, call in _LAUNCH.items() if re.search(call, file.names)]
    units = [_unit(file, family) for family in families]
    if "gcc" not in families and re.search(_OPENACC_LAUNCH, file.names):
        units.append(_unit(file, "gcc", is_openacc=True))
    if (
        "llvm" not in families
        and file.holds(b"__omp_offloading_")
        and not images.from_llvm(file.data)
    ):
        # Without offload flags, Clang calls a region directly. Only the function's name is left.
        traces = kernels.of_llvm(file, launches=False)
        units += [Unit(file, "llvm", [], kernels=traces)] if traces.host_only else []
    return units


def _unit(file: Elf, family: str, *, is_openacc: bool = False) -> Unit:
    registers = _REGISTER[family] in file.names
    found = _READERS[family](file.data) if registers else []
    doubt = "its device images are in an unknown format" if registers and not found else ""
    if family == "llvm":
        return Unit(file, family, found, doubt, kernels.of_llvm(file, launches=True))
    has_ptx = any(image.kind == "ptx" for image in found)
    return Unit(
        file, family, found, doubt, kernels.of_gcc(file) if has_ptx else Kernels(), is_openacc
    )


def _linked_statically(file: Elf) -> list[Unit]:
    if _OPENMP_RUNTIME.match(file.soname) or any(call in file.names for call in _REGISTER.values()):
        return []
    for family, reader in _READERS.items():
        if found := reader(file.data):
            return [Unit(file, family, found, "its offload runtime is linked statically")]
    return []


def linker_that_drops_gcc_code(file: Elf) -> str:
    """Its name, if such a one signed the file."""
    found = _LINKER_WITHOUT_GCC_OFFLOAD.search(" ".join(filter(_LINKER.match, file.producers)))
    return found[1].lower() if found else ""


def compilers(file: Elf) -> list[str]:
    """GCC comes last, because it also signs the start-up code of what other compilers link."""
    named = (producer for producer in file.producers if not _LINKER.match(producer))
    return sorted(named, key=lambda producer: producer.startswith("GCC: "))


def foreign_toolchain(file: Elf) -> str:
    """Evidence of a compiler other than Clang and GCC, whose rules are not known here, or ""."""
    for name in compilers(file):
        if _VENDOR_COMPILER.search(name) or not _COMPILER.match(name):
            return f"it was built by an unknown compiler, {name}"
    runtimes = [name for name in file.needed if _VENDOR_RUNTIME.match(name)]
    return f"it was built by an unknown compiler, with {runtimes[0]}" if runtimes else ""


def likely_family(file: Elf) -> str:
    """For a file with no target region: whose flags to suggest."""
    clues = " ".join(file.producers + file.needed)
    return "llvm" if re.search(r"clang|flang|libomp", clues) else "gcc"
