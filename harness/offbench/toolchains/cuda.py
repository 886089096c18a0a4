"""CUDA's toolkit, nvcc and CUPTI, the GPUs' architectures, and whether an image will load."""

import functools
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from offbench import project
from offbench.binaries import images
from offbench.toolchains import caller, conda, libraries, store

_FETCHED = "cuda-12.9"
_SPECS = ("cuda-nvcc-tools=12.9.86", "cuda-nvvm-impl=12.9.86", "cuda-cudart-dev=12.9.79")
_NVCC_SPECS = ("cuda-nvcc-impl=12.9.86",)
_NVCC_PROBE = """#include <cub/version.cuh>
#if CUB_VERSION < 200800
#error its CUB is older than 2.8, which came with CUDA 12.9
#endif
"""
_CUPTI_FOLDERS = ("lib64", "extras/CUPTI/lib64", "targets/*/lib")


def installed_toolkits() -> list[Path]:
    """The toolkits on this machine, those that the user points to first."""
    folders = [Path(os.environ[name]) for name in ("CUDA_PATH", "CUDA_HOME") if os.getenv(name)]
    for tool in filter(None, map(shutil.which, ("ptxas", "nvcc"))):
        folders.append(Path(tool).resolve().parents[1])
    folders += sorted(Path("/usr/local").glob("cuda*"), reverse=True)
    folders.append(Path("/usr/lib/cuda"))
    toolkits = (folder.resolve() for folder in folders if (folder / "nvvm").is_dir())
    return list(dict.fromkeys(toolkits))


def toolkits() -> Iterator[Path]:
    """Lazily, so that nothing is fetched while something here may still do."""
    yield from installed_toolkits()
    yield fetched_toolkit()


def compilers() -> Iterator[Path]:
    """Each nvcc, as lazily. The toolkit that is fetched for Clang lacks some of its headers."""
    installed = [folder / "bin" / "nvcc" for folder in installed_toolkits()]
    yield from filter(Path.exists, installed)
    if on_path := shutil.which("nvcc"):  # Debian keeps it apart from the toolkit's folder.
        yield Path(on_path)
    if not shutil.which("g++"):
        raise store.UnavailableError("nvcc needs g++, which is not installed")
    title, advice = "CUDA 12.9's nvcc (about 100 MB)", "install the CUDA Toolkit"
    yield conda.environment(f"{_FETCHED}-nvcc", title, _NVCC_SPECS, advice) / "bin" / "nvcc"


def nvcc_environment() -> dict[str, str]:
    """nvcc would take the first gcc on PATH, which may be a wrapper for `offbench cc`."""
    named = os.environ.get("NVCC_CCBIN", "gcc")
    real = caller.real_compiler(named) or caller.real_compiler("gcc")
    return {"NVCC_CCBIN": real} if real and shutil.which(named) not in (None, real) else {}


def nvcc_for(arch: str) -> Path:
    """The first that takes these GPUs and this machine's g++, and has a recent CUB."""
    codes = [f"-gencode=arch=compute_{a.removeprefix('sm_')},code={a}" for a in arch.split(",")]
    reasons = []
    with tempfile.TemporaryDirectory() as scratch:
        (source := Path(scratch, "probe.cu")).write_text(_NVCC_PROBE)
        for nvcc in compilers():
            try:
                store.output_of([nvcc, *codes, "-E", source], nvcc_environment())
            except store.UnavailableError as error:
                reasons.append(f"{nvcc}: {error}")
            else:
                return nvcc
    raise store.UnavailableError(" ".join(reasons))


def cupti() -> Path | None:
    """One for a trace to try last. None where the loader has its own, or there is no driver."""
    if not libraries.system_folders("libcuda.so.1"):
        return None
    if any(libraries.system_folders(f"libcupti.so.{major}") for major in (13, 12)):
        return None
    for toolkit in installed_toolkits():
        for folder in _CUPTI_FOLDERS:
            for found in toolkit.glob(f"{folder}/libcupti.so*"):
                return found
    if not project.has_sources():
        return None
    title, advice = "CUPTI 12.9 (2 MB)", "install the CUDA Toolkit, and name it with CUDA_HOME"
    try:
        prefix = conda.environment("cupti-12.9", title, ["cuda-cupti=12.9.79"], advice)
    except store.UnavailableError as error:
        store.say(f"no CUPTI, so the trace will lack the GPU's own records. {error}")
        return None
    return next(prefix.glob("targets/*/lib/libcupti.so.12"), None)


def fetched_toolkit() -> Path:
    advice = "install a CUDA 12 toolkit, and name it with CUDA_PATH"
    folder = conda.environment(_FETCHED, "CUDA 12.9's tools (about 90 MB)", _SPECS, advice)
    # Clang takes a folder for a toolkit only if it has include/, and reads the version there.
    if not (header := folder / "include" / "cuda.h").exists():
        header.parent.mkdir(exist_ok=True)
        real = next(folder.glob("targets/*/include/cuda.h"))
        libraries.point(header, os.path.relpath(real, header.parent))
    return folder


@functools.cache
def detected_arch() -> str:
    """Such as `sm_80,sm_90` for this node's NVIDIA GPUs, or nothing where it has none."""
    try:
        text = store.output_of(["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"])
    except store.UnavailableError:
        return ""
    found = {
        int(major + minor) for major, minor in re.findall(r"^(\d+)\.(\d)$", text, re.MULTILINE)
    }
    return ",".join(f"sm_{number}" for number in sorted(found))


def check_images(binary: bytes, clang: images.Release) -> None:
    """Refuses a program that would build cleanly, then see no device and run on the host."""
    cubins = images.cubins(binary)
    if not cubins:
        raise store.UnavailableError("the probe holds no GPU image")
    for cubin in cubins:
        if cubin.is_read_by(clang) is False:
            raise store.UnavailableError(
                f"these CUDA tools write images of ABI version {cubin.abi}, "
                f"which the runtime of Clang {images.dotted(clang)} drops without a word"
            )
