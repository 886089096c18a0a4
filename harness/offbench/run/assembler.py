"""What makes the GPU's machine code for a build. The programs show it, wherever they were built."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from offbench.binaries import images


def of(programs: Sequence[Path], driver: str) -> str:
    """Empty where they hold no code for a GPU. `driver` is the version of NVIDIA's, if any."""
    found = {name for program in programs for name in _in_program(program.read_bytes(), driver)}
    return ", ".join(sorted(found))


def _in_program(data: bytes, driver: str) -> Iterator[str]:
    yield from (f"ptxas {version}" for version in images.ptxas_versions(data))
    for image in images.find(data):
        if image.kind in ("ptx", "bitcode"):  # GCC's build runs ptxas only to check the PTX.
            yield f"the JIT of driver {driver}" if driver else "the driver's JIT"
        elif image.kind == "other":
            yield "the driver's JIT" if image.arch.startswith("spir") else "LLVM's, for AMD GPUs"
