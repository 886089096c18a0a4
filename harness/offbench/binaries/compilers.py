"""Which compilers and which linker made a file, by what they wrote into its .comment section."""

import re

from offbench.binaries.elf import Elf

_VENDOR_RUNTIME = re.compile(r"lib(nvomp|acchost|accdevice|pgmp|craymp|crayacc|xlsmp|imf)\b")
_COMPILER = re.compile(r"GCC: |.*\b(clang|flang|flang-new) version \d")
_VENDOR_COMPILER = re.compile(r"Intel|Cray|NVIDIA|PGI|IBM|\bAMD\b")
_LINKER = re.compile(r"Linker: |mold |GNU (ld|gold)")
_LINKER_WITHOUT_GCC_OFFLOAD = re.compile(r"\b(LLD|mold)\b")


def of(file: Elf) -> list[str]:
    """GCC comes last, because it also signs the start-up code of what other compilers link."""
    named = (producer for producer in file.producers if not _LINKER.match(producer))
    return sorted(named, key=lambda producer: producer.startswith("GCC: "))


def named(producer: str) -> str:
    """Such as `clang 19.1.7`, as the `compiler` column has it. Empty for an unknown compiler."""
    match = re.search(r"(clang|flang)(?:-new)? version ([\d.]+)|(GCC): \(.*?\) ([\d.]+)", producer)
    return " ".join(filter(None, match.groups())).lower() if match else ""


def newest_gcc(file: Elf) -> int:
    """The highest major release of GCC that signed the file, or 0."""
    majors = re.findall(r"GCC: \(.*?\) (\d{1,3})\.", " ".join(file.producers))
    return max(map(int, majors), default=0)


def foreign_toolchain(file: Elf) -> str:
    """Evidence of a compiler other than Clang and GCC, whose rules are not known here, or ""."""
    for name in of(file):
        if _VENDOR_COMPILER.search(name) or not _COMPILER.match(name):
            return f"it was built by an unknown compiler, {name}"
    runtimes = [name for name in file.needed if _VENDOR_RUNTIME.match(name)]
    return f"it was built by an unknown compiler, with {runtimes[0]}" if runtimes else ""


def likely_family(file: Elf) -> str:
    """`llvm` or `gcc`, for a file that has no target region to tell by."""
    clues = " ".join(file.producers + file.needed)
    return "llvm" if re.search(r"clang|flang|libomp", clues) else "gcc"


def linker_that_drops_gcc_code(file: Elf) -> str:
    """`lld` or `mold` if one of them linked the file, or else ""."""
    found = _LINKER_WITHOUT_GCC_OFFLOAD.search(" ".join(filter(_LINKER.match, file.producers)))
    return found[1].lower() if found else ""
