"""What a cubin from Clang says of each of its kernels."""

import functools
import io
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from elftools.elf.elffile import ELFFile

from offbench.binaries import elf, images
from offbench.binaries.kernel_names import LLVM_KERNEL

# A section `.nv.info` is a list of attributes: a format, a kind, and a value or the size of one.
_ATTRIBUTE, _HAS_SIZE = struct.Struct("<BBH"), 4
_FRAME_BYTES, _STACK_BYTES, _REGISTERS, _BARRIERS = 0x11, 0x12, 0x2F, 0x4C
_UNBOUNDED = 0xFFFFFFFF  # the stack of a kernel that makes indirect or recursive calls
_BARRIER_FLAGS = 0x1F << 20  # where ABI 7 counts them, in the flags of a kernel's section
_ENVIRONMENT = struct.Struct("<2xB13xi")  # LLVM's KernelEnvironmentTy: the mode, and the most teams
_MODES = ("bare", "generic", "spmd", "generic-spmd")


class CubinKernel(NamedTuple):
    """`most_teams` is 0 where `teams` sets no number, and -1 or 1 for a variable or no `teams`."""

    registers: int | None = None
    stack_bytes: int | None = None
    mode: str | None = None
    most_teams: int | None = None
    has_barriers: bool | None = None


@functools.lru_cache(maxsize=16)
def kernels(path: Path, sm: int = 0) -> dict[str, CubinKernel]:
    """By symbol, from the cubin that this GPU would run, or else from the first."""
    if not (file := elf.read_or_none(path)):
        return {}
    found = [image for image in images.every_llvm_image(file.data) if image.kind == "cubin"]
    for image in [image for image in found if image.fits(sm)][:1] or found[:1]:
        try:
            return dict(
                _kernels(ELFFile(io.BytesIO(file.data[image.span.start : image.span.stop])))
            )
        except Exception:  # On damaged input, pyelftools raises errors of every kind.
            return {}
    return {}


def _attributes(section: Any) -> Iterator[tuple[int, bytes]]:
    data, at = section.data() if section else b"", 0
    while at < len(data):
        form, kind, size = _ATTRIBUTE.unpack_from(data, at)
        start = at + _ATTRIBUTE.size
        at = start + size * (form == _HAS_SIZE)
        yield kind, data[start:at]


def _kernels(cubin: Any) -> Iterator[tuple[str, CubinKernel]]:
    symbols = list(cubin.get_section_by_name(".symtab").iter_symbols())
    by_name = {symbol.name: symbol for symbol in symbols}
    said = {
        (kind, index): value
        for kind, data in _attributes(cubin.get_section_by_name(".nv.info"))
        if kind in (_FRAME_BYTES, _STACK_BYTES, _REGISTERS)
        for index, value in struct.iter_unpack("<II", data)
        if value != _UNBOUNDED
    }
    for index, symbol in enumerate(symbols):
        if not re.fullmatch(LLVM_KERNEL, symbol.name.encode()):
            continue
        mode, most_teams = 0, None
        if variable := by_name.get(f"{symbol.name}_kernel_environment"):
            data = cubin.get_section(variable["st_shndx"]).data()
            mode, most_teams = _ENVIRONMENT.unpack_from(data, variable["st_value"])
        own = dict(_attributes(cubin.get_section_by_name(f".nv.info.{symbol.name}")))
        flags = cubin.get_section(symbol["st_shndx"])["sh_flags"]
        stack = said.get((_STACK_BYTES, index), said.get((_FRAME_BYTES, index)))
        has_barriers = bool(flags & _BARRIER_FLAGS) or _BARRIERS in own
        registers = said.get((_REGISTERS, index))
        yield symbol.name, CubinKernel(registers, stack, _MODES[mode & 3], most_teams, has_barriers)
