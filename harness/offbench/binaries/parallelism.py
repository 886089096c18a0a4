"""Whether a kernel spreads its work over teams, threads and lanes. What can't be told is None."""

import functools
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from offbench.binaries import cubins, elf, images, ptx
from offbench.binaries.cubins import CubinKernel
from offbench.binaries.ptx import Levels

# Clang names the body of each `teams` and `parallel` after the function around it.
_OUTLINED = re.compile(rb"\0([\w$]+?)((?:(?:_debug__)?[._]omp_outlined)+)(?:_debug__|\.\d+)?(?=\0)")


def of(path: Path, kernel: str, sm: int = 0) -> Levels:
    if not kernel.startswith("__omp_offloading_"):
        return ptx.levels(path, kernel)
    if found := cubins.kernels(path, sm).get(kernel):
        return _of_cubin(path, kernel, found)
    if reached := _reached_from(kernel, _emulated_references(path)):
        return Levels("__kmpc_fork_teams" in reached, "__kmpc_fork_call" in reached)
    return Levels()


def _of_cubin(path: Path, kernel: str, found: CubinKernel) -> Levels:
    """A `parallel` in a function that the kernel calls can't be told from one on the host."""
    has_teams = found.most_teams not in (-1, 1)
    depths = _depths(path)
    if found.mode in ("spmd", "bare") or depths.get(kernel, 0) > has_teams:
        is_unsure = not has_teams and depths.get(kernel, 0) > 1  # `num_teams` may have a variable.
        return Levels(None if is_unsure else has_teams, True)
    others = [name for name in depths if not name.startswith("__omp_offloading_")]
    is_serial = not found.has_barriers or (kernel in depths and not others)
    is_serial |= found.mode == "generic" and not others
    return Levels(has_teams, False if is_serial else None)


@functools.lru_cache(maxsize=4)
def _depths(path: Path) -> dict[str, int]:
    """For each function, how deeply `teams` and `parallel` nest in it."""
    file = elf.read_or_none(path)
    found = _OUTLINED.findall(file.data) if file else []
    pairs = ((name.decode(), bodies.count(b"omp_outlined")) for name, bodies in found)
    return dict(sorted(pairs))


@functools.lru_cache(maxsize=4)
def _emulated_references(path: Path) -> dict[str, set[str]]:
    """The symbols that each function names, in the image for LLVM's emulated devices.

    A function with no symbol counts as part of the one before it.
    """
    file = elf.read_or_none(path)
    spans = (
        [each.span for each in images.from_llvm(file.data) if each.kind == "host"] if file else []
    )
    if not file or not spans or not shutil.which("objdump"):
        return {}
    with tempfile.NamedTemporaryFile() as image:
        image.write(file.data[spans[0].start : spans[0].stop])
        image.flush()
        command = ["objdump", "--disassemble", "--no-show-raw-insn", image.name]
        listing = subprocess.run(command, capture_output=True, check=False).stdout
    _, *parts = re.split(r"(?m)^[0-9a-f]+ <(.+)>:$", listing.decode(errors="replace"))
    return {
        name: set(re.findall(r"<([^>+@]+)", code))
        for name, code in zip(parts[::2], parts[1::2], strict=True)
    }


def _reached_from(kernel: str, references: dict[str, set[str]]) -> list[str]:
    """Not every architecture's code names the bodies that it hands to the runtime."""
    reached = [name for name in references if re.match(rf"{re.escape(kernel)}($|\.|_debug)", name)]
    for name in reached:
        reached += references.get(name, set()) - set(reached)
    return reached
