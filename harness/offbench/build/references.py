"""The library of CUDA references, which nvcc builds once for every config that has NVIDIA GPUs."""

import functools
import hashlib
import os
from pathlib import Path

from offbench import project
from offbench.build import make
from offbench.errors import OffbenchError
from offbench.toolchains import cuda, store

NAME = "liboffbench-cuda.so"


def exist_for(program: str) -> bool:
    return (project.workspace() / "bench" / program / "cuda").is_dir()


@functools.cache
def build(arch: str, programs: tuple[str, ...]) -> dict[str, str]:
    """Its path under `NAME`, or nothing. It holds those of `programs`, and any built before."""
    root = project.workspace()
    if not arch.startswith("sm_") or not any(root.glob("bench/*/cuda/*.cu")):
        return {}
    try:
        nvcc = cuda.nvcc_for(arch)
    except store.UnavailableError as error:
        store.say(f"no usable nvcc, so the CUDA references' rows will be skipped. {error}")
        return {}
    identity = hashlib.sha256(f"{nvcc} {nvcc.stat().st_mtime_ns} {arch}".encode()).hexdigest()[:8]
    folder = Path("build", "cuda-references", identity)
    variables = {"OUT": str(folder), "NVCC": str(nvcc), "ARCH": arch}
    variables["PROGRAMS"] = " ".join(programs)
    with store.locked(root / folder / "lock"):
        failures = make.run(variables, cuda.nvcc_environment(), "objects", rules="references.mk")
        unlinked = make.run(variables, cuda.nvcc_environment(), "library", rules="references.mk")
    if failures or unlinked:
        cause = make.first(failures or unlinked)
        if os.environ.get("WERROR") == "1":
            raise OffbenchError(f"a CUDA reference did not build: {cause}")
        store.say(f"a CUDA reference did not build, so its rows will be skipped: {cause}")
    return {} if unlinked else {NAME: str(root / folder / NAME)}
