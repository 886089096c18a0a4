"""The names that compilers give to the kernels of target regions, and what they say of them."""

import contextlib
import ctypes
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from offbench.words import first_few

# Clang's has the source file's device and inode, the function, the line, and a count within it.
LLVM_KERNEL = rb"__omp_offloading_[0-9a-f]+_[0-9a-f]+_[\w$.]{1,4000}?_l\d{1,9}(?:_\d{1,9})?"

_LLVM_PARTS = re.compile(r"__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l(\d{1,9})(?:_\d+)?")
_GCC_PARTS = re.compile(r"(.+?)[.$]_omp_fn[.$](\d{1,9})\b.*")  # PTX has $ where the host has a dot.


@dataclass(frozen=True)
class KernelName:
    """Clang names a region's line. GCC numbers the functions that it outlines from a file."""

    function: str
    line: int | None = None
    number: int | None = None
    symbol: str = field(default="", compare=False)

    def __str__(self) -> str:
        if self.line is not None:
            return f"{self.function} (line {self.line})"
        return self.function if self.number is None else f"{self.function} (_omp_fn.{self.number})"


def parse(kernel: str) -> KernelName:
    if match := _LLVM_PARTS.fullmatch(kernel):
        return KernelName(_demangled(match[1]), line=int(match[2]), symbol=kernel)
    if match := _GCC_PARTS.fullmatch(kernel):
        return KernelName(_demangled(match[1]), number=int(match[2]), symbol=kernel)
    return KernelName(_demangled(kernel), symbol=kernel)


def short(function: str) -> str:
    """A function's name without its result, its parameters and the arguments of its templates."""
    name = re.sub(r"^__(\w+)_MOD_", r"\1::", function.replace("(anonymous namespace)::", ""))
    name, count = re.sub(r"operator(\(\)|[<>=-]+)", "operator", name), 1
    while count:
        name, count = re.subn(r"<[^<>]*>|\([^()]*\)( const)?|\[abi:\w+\]", "", name)
    return name.rpartition(" ")[2] or function


def listing(names: Iterable[KernelName]) -> str:
    return first_few([str(name) for name in names], 8)


def is_outlined_by_gcc(symbol: str) -> bool:
    """Whether GCC moved the body of a construct into this function."""
    return "_omp_fn" in symbol


def _demangled(symbol: str) -> str:
    """A C++ name as the source has it. Any other stays as it is."""
    with contextlib.suppress(OSError):
        if symbol.startswith("_Z"):
            runtime = ctypes.CDLL("libstdc++.so.6")
            demangle = runtime["__cxa_demangle"]
            demangle.restype = ctypes.c_char_p
            if text := demangle(symbol.encode(errors="replace"), None, None, None):
                return str(text.decode(errors="replace"))
    return symbol
