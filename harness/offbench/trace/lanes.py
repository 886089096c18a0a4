"""What the lanes of a kernel of GCC's do and hold, from its PTX."""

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


class Private(NamedTuple):
    size: int
    room: int
    owner: str


def uses_simd(module: str, kernel: str) -> bool | None:
    """Outside `simd`, only the first lane of a warp works. None if the PTX is not found."""
    bodies = _bodies(module, kernel)
    return any(map(_READS_LANE.search, bodies)) if bodies else None


def private_data(module: str, kernel: str) -> Private:
    """GCC keeps it on stacks of its own, of which the driver knows nothing. Gives the fullest."""
    bodies = _bodies(module, kernel)
    stacks = [
        Private(int(size), min(int(room) - _SAVED_POINTER, _DRIVERS_STACK), "`simd` lane")
        for body in bodies
        for room, size in _LANE_STACK.findall(body)
    ]
    frames = [int(size) for body in bodies for size in _FRAME.findall(body)]
    stacks.append(Private(max(frames, default=0), _WARP_STACK, "thread"))
    return max(stacks, key=lambda each: each.size / each.room)


@functools.cache
def _bodies(module: str, kernel: str) -> list[bytes]:
    """Of the kernel and of all that it calls."""
    try:
        file = elf.read(Path(module))
    except elf.UnreadableError:
        return []
    names, bodies = [f"{kernel}$impl".encode(errors="replace")], []
    for name in names:
        bodies.append(body := _body(file, name))
        found = dict.fromkeys(_OUTLINED.findall(body) + _CALLED.findall(body))
        names += [each for each in found if each not in names and not _is_runtimes(each)]
    return bodies if bodies[0] else []


def _is_runtimes(name: bytes) -> bool:
    is_fortran_modules = b"_MOD_" in name
    return name.startswith((b"GOMP_", b"gomp_", b"omp_", b"__")) and not is_fortran_modules


def _body(file: Elf, name: bytes) -> bytes:
    match = re.search(_DEFINITION + re.escape(name) + rb"\n(.*?)" + _NEXT, file.data, re.DOTALL)
    return match[1] if match else b""
