"""The files of a program that hold OpenMP or OpenACC code for a device."""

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


@dataclass(frozen=True)
class OffloadCode:
    """A file's target regions from the `llvm` or `gcc` family. `doubt` says what is not known."""

    file: Elf
    family: str
    images: list[DeviceImage]
    doubt: str = ""
    kernels: Kernels = field(default_factory=Kernels)
    is_openacc: bool = False


def find(closure: Closure) -> list[OffloadCode]:
    """In the program, and in each library that loads with it."""
    files = (each.file for each in (closure.program, *closure.libraries.values()))
    users = [file for file in files if not _OPENMP_RUNTIME.match(file.soname)]
    found = [code for file in users for code in _in_file(file)]
    return found or _linked_statically(closure.program.file)


def _in_file(file: Elf) -> list[OffloadCode]:
    families = [family for family, call in _LAUNCH.items() if re.search(call, file.names)]
    found = [_of_family(file, family) for family in families]
    if "gcc" not in families and re.search(_OPENACC_LAUNCH, file.names):
        found.append(_of_family(file, "gcc", is_openacc=True))
    if (
        "llvm" not in families
        and file.holds(b"__omp_offloading_")
        and not images.from_llvm(file.data)
    ):
        # Without offload flags, Clang calls a region directly. Only the function's name is left.
        unbuilt = kernels.of_llvm(file, launches=False)
        found += [OffloadCode(file, "llvm", [], kernels=unbuilt)] if unbuilt.host_only else []
    return found


def _of_family(file: Elf, family: str, *, is_openacc: bool = False) -> OffloadCode:
    registers = _REGISTER[family] in file.names
    found = _READERS[family](file.data) if registers else []
    doubt = "its device images are in an unknown format" if registers and not found else ""
    if family == "llvm":
        return OffloadCode(file, family, found, doubt, kernels.of_llvm(file, launches=True))
    has_ptx = any(image.kind == "ptx" for image in found)
    return OffloadCode(
        file, family, found, doubt, kernels.of_gcc(file) if has_ptx else Kernels(), is_openacc
    )


def _linked_statically(file: Elf) -> list[OffloadCode]:
    if _OPENMP_RUNTIME.match(file.soname) or any(call in file.names for call in _REGISTER.values()):
        return []
    for family, reader in _READERS.items():
        if found := reader(file.data):
            return [OffloadCode(file, family, found, "its offload runtime is linked statically")]
    return []
