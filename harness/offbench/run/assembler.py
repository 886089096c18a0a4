"""What makes the GPU's machine code for a build. The programs show it, wherever they were built."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from offbench.binaries import images

# From cubin ABI 8, a note names each tool. Before that, e_version holds the release: 129 is 12.9.
_PTXAS_NOTE = re.compile(rb"ptxas\0+Cuda compilation tools, release [\d.]+, V([\d.]+)")
_OLD_CUBIN = re.compile(rb"\x7fELF\x02\x01\x01.[\0-\x07].{9}\xbe\0(.{4})", re.DOTALL)


def of(programs: Sequence[Path], driver: str) -> str:
    """Empty where they hold no code for a GPU. `driver` is the version of NVIDIA's, if any."""
    found = {name for program in programs for name in _in_program(program.read_bytes(), driver)}
    return ", ".join(sorted(found))


def _in_program(data: bytes, driver: str) -> Iterator[str]:
    yield from (f"ptxas {version.decode()}" for version in _PTXAS_NOTE.findall(data))
    for field in _OLD_CUBIN.findall(data):
        yield "ptxas {}.{}".format(*divmod(int.from_bytes(field, "little"), 10))
    for image in (*images.from_llvm(data), *images.from_gcc(data)):
        if image.kind in ("ptx", "bitcode"):  # GCC's build runs ptxas only to check the PTX.
            yield f"the JIT of driver {driver}" if driver else "the driver's JIT"
        elif image.kind == "other":
            yield "the driver's JIT" if image.arch.startswith("spir") else "LLVM's, for AMD GPUs"
