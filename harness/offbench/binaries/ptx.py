"""What GCC's PTX says of a kernel: whether it uses `simd`, and how much private data it has."""

import functools
import re
from pathlib import Path
from typing import NamedTuple

from offbench.binaries import elf
from offbench.binaries.elf import Elf

_DEFINITION = rb"// BEGIN (?:GLOBAL )?FUNCTION DEF: "
_NEXT = rb"(?:// BEGIN |\.entry |\0)"
_READS_LANE = re.compile(rb"mov\.u32\s+%r\d+,\s*%laneid")  # Prologues use a named register.
_LANE_STACK = re.compile(rb"%simtstack_ar \+ (\d+);\s*sub\.u64 %\w+, ?%\w+, ?(\d+);")
_FRAME = re.compile(rb"sub\.u64 %frame, ?%sspprev, ?(\d+);")
_SAVED_POINTER, _DRIVERS_STACK, _WARP_STACK = 8, 1024, 128 << 10
_OUTLINED = re.compile(rb"[\w$]+\$_omp_fn\$[\w$]+")
_CALLED = re.compile(rb"call\s+(?:\([^)]*\),\s*)?([\w$]+)")


class PrivateData(NamedTuple):
    """Each `owner`, a thread or a `simd` lane, needs `size` bytes and is given `room`."""

    size: int
    room: int
    owner: str


def uses_simd(path: Path, kernel: str) -> bool | None:
    """Outside `simd`, only the first lane of a warp works. None if the PTX is not found."""
    bodies = _bodies(path, kernel)
    return any(map(_READS_LANE.search, bodies)) if bodies else None


def private_data(path: Path, kernel: str) -> PrivateData:
    """That of the fullest stack. GCC keeps its own stacks, of which the driver knows nothing."""
    bodies = _bodies(path, kernel)
    stacks = [
        PrivateData(int(size), min(int(room) - _SAVED_POINTER, _DRIVERS_STACK), "`simd` lane")
        for body in bodies
        for room, size in _LANE_STACK.findall(body)
    ]
    frames = [int(size) for body in bodies for size in _FRAME.findall(body)]
    stacks.append(PrivateData(max(frames, default=0), _WARP_STACK, "thread"))
    return max(stacks, key=lambda each: each.size / each.room)


@functools.cache
def _bodies(path: Path, kernel: str) -> list[bytes]:
    """Of the kernel and of all that it calls."""
    if not (file := elf.read_or_none(path)):
        return []
    names, bodies = [f"{kernel}$impl".encode(errors="replace")], []
    for name in names:
        bodies.append(body := _body(file, name))
        found = dict.fromkeys(_OUTLINED.findall(body) + _CALLED.findall(body))
        names += [each for each in found if each not in names and not _is_of_runtime(each)]
    return bodies if bodies[0] else []


def _is_of_runtime(name: bytes) -> bool:
    is_of_fortran_module = b"_MOD_" in name
    return name.startswith((b"GOMP_", b"gomp_", b"omp_", b"__")) and not is_of_fortran_module


def _body(file: Elf, name: bytes) -> bytes:
    match = re.search(_DEFINITION + re.escape(name) + rb"\n(.*?)" + _NEXT, file.data, re.DOTALL)
    return match[1] if match else b""
