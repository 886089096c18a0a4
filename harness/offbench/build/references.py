"""The library of CUDA references, which nvcc builds once for every config that has NVIDIA GPUs."""

import functools
import hashlib
import os
import shutil
import tempfile
from pathlib import Path

from offbench import project
from offbench.build import make
from offbench.errors import OffbenchError
from offbench.toolchains import caller, cuda, store

NAME = "liboffbench-cuda.so"
_PROBE = """#include <cub/version.cuh>
#if CUB_VERSION < 200800
#error its CUB is older than 2.8, which came with CUDA 12.9
#endif
"""


@functools.cache
def build(arch: str, programs: tuple[str, ...]) -> dict[str, str]:
    """Its path under `NAME`, or nothing. With `programs`, only theirs are brought up to date."""
    root = project.workspace()
    if not arch.startswith("sm_") or not any(root.glob("bench/*/cuda/*.cu")):
        return {}
    try:
        nvcc = _nvcc_for(arch)
    except store.UnavailableError as error:
        store.say(f"no usable nvcc, so the CUDA references' rows will be skipped. {error}")
        return {}
    identity = hashlib.sha256(f"{nvcc} {nvcc.stat().st_mtime_ns} {arch}".encode()).hexdigest()[:8]
    folder = Path("build", "cuda-references", identity)
    variables = {"OUT": str(folder), "NVCC": str(nvcc), "ARCH": arch}
    variables["PROGRAMS"] = " ".join(programs)
    with store.locked(root / folder / "lock"):
        failures = make.run(variables, _host_compiler(), "objects", rules="references.mk")
        unlinked = make.run(variables, _host_compiler(), "library", rules="references.mk")
    if failures or unlinked:
        cause = make.first(failures or unlinked)
        if os.environ.get("WERROR") == "1":
            raise OffbenchError(f"a CUDA reference did not build: {cause}")
        store.say(f"a CUDA reference did not build, so its rows will be skipped: {cause}")
    return {} if unlinked else {NAME: str(root / folder / NAME)}


def _host_compiler() -> dict[str, str]:
    """nvcc would take the first gcc on PATH, which may be a wrapper for `offbench cc`."""
    named = os.environ.get("NVCC_CCBIN", "gcc")
    real = caller.real_compiler(named) or caller.real_compiler("gcc")
    return {"NVCC_CCBIN": real} if real and shutil.which(named) not in (None, real) else {}


def _nvcc_for(arch: str) -> Path:
    """The first that takes these GPUs and this machine's g++, and has a recent CUB."""
    codes = [f"-gencode=arch=compute_{a.removeprefix('sm_')},code={a}" for a in arch.split(",")]
    reasons = []
    with tempfile.TemporaryDirectory() as scratch:
        (source := Path(scratch, "probe.cu")).write_text(_PROBE)
        for nvcc in cuda.compilers():
            try:
                store.output_of([nvcc, *codes, "-E", source], _host_compiler())
            except store.UnavailableError as error:
                reasons.append(f"{nvcc}: {error}")
            else:
                return nvcc
    raise store.UnavailableError(" ".join(reasons))
