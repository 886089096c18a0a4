"""What GCC's PTX says of a kernel: which levels of the GPU it uses, and its private data."""

import functools
import re
from pathlib import Path
from typing import NamedTuple

from offbench.binaries import elf

_DEFINITION = re.compile(
    rb"// BEGIN (?:GLOBAL )?FUNCTION DEF: (\S+)\n([^\0]*?)"
    rb"(?=// BEGIN |\}\s*(?:\.visible )?\.entry |\0)"
)
_READS_LANE = re.compile(rb"mov\.u32\s+%r\d+,\s*%laneid")  # Prologues use a named register.
_LANE_STACK = re.compile(rb"%simtstack_ar \+ (\d+);\s*sub\.u64 %\w+, ?%\w+, ?(\d+);")
_FRAME = re.compile(rb"sub\.u64 %frame, ?%sspprev, ?(\d+);")
_SAVED_POINTER, _DRIVERS_STACK, _WARP_STACK = 8, 1024, 128 << 10
_OUTLINED = re.compile(rb"[\w$]+\$_omp_fn\$[\w$]+")
# The gangs' share of a loop of N iterations is (gangs + N - 1) / gangs.
_SHARED_BY_GANGS = re.compile(
    rb"mov\.u32\s+(%r\d+),\s*%nctaid\.x;(?:[^;]*;){0,4}?\s*add\.u32\s+(%r\d+),\s*\1,\s*(\d+);"
    rb"[^;]*div\.[su]32\s+%r\d+,\s*\2,\s*\1;"
)
_CALLED = re.compile(rb"call\s+(?:\([^)]*\),\s*)?([\w$]+)")


class PrivateData(NamedTuple):
    """Each `owner`, a thread or a `simd` lane, needs `size` bytes and is given `room`."""

    size: int
    room: int
    owner: str


class Levels(NamedTuple):
    """Whether a kernel spreads its work over each. For OpenACC: gangs, workers and the vector."""

    teams: bool | None = None
    threads: bool | None = None
    lanes: bool | None = None
    is_openacc: bool = False
    gang_iterations: int | None = None  # of the loop that the gangs share, where it is a constant


def levels(path: Path, kernel: str) -> Levels:
    """Outside `simd`, only the first lane of a warp works."""
    if code := b"".join(_bodies(path, kernel)):
        return Levels(
            b"GOMP_teams" in code, b"GOMP_parallel" in code, bool(_READS_LANE.search(code))
        )
    if not (code := _functions(path).get(kernel.encode(errors="replace"), b"")):
        return Levels()
    loops = [int(last) + 1 for *_, last in _SHARED_BY_GANGS.findall(code)]
    is_every_loop = len(loops) == code.count(b"%nctaid.x") > 0
    forks = {int(mask) for mask in re.findall(rb"// fork (\d);", code)}
    workers, vector = (any(mask & level for mask in forks) for level in (2, 4))
    return Levels(b"%ctaid.x" in code, workers, vector, True, max(loops) if is_every_loop else None)


def asks_for_teams(path: Path, kernel: str) -> bool:
    """`distribute` asks once for its team and once for their number, in the kernel's own body."""
    first, *others = _bodies(path, kernel) or [b""]
    routines = b"omp_get_team_num", b"omp_get_num_teams"
    is_elsewhere = any(routine in body for body in others for routine in routines)
    return is_elsewhere or len(set(map(first.count, routines))) > 1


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
    names, bodies = [f"{kernel}$impl".encode(errors="replace")], []
    for name in names:
        bodies.append(body := _functions(path).get(name, b""))
        found = dict.fromkeys(_OUTLINED.findall(body) + _CALLED.findall(body))
        names += [each for each in found if each not in names and not _is_of_runtime(each)]
    return bodies if bodies[0] else []


def _is_of_runtime(name: bytes) -> bool:
    is_of_fortran_module = b"_MOD_" in name
    return name.startswith((b"GOMP_", b"gomp_", b"omp_", b"__")) and not is_of_fortran_module


@functools.lru_cache(maxsize=4)
def _functions(path: Path) -> dict[bytes, bytes]:
    """The text of each, by its name. OpenMP's kernel only calls a function that has `$impl`."""
    file = elf.read_or_none(path)
    return dict(reversed(_DEFINITION.findall(file.data))) if file else {}
