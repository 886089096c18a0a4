"""CUDA's tools, the GPUs' architectures, and whether an image will load."""

import functools
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from offbench.binaries import images
from offbench.toolchains import conda, libraries, store

_FETCHED = "cuda-12.9"
_SPECS = ("cuda-nvcc-tools=12.9.86", "cuda-nvvm-impl=12.9.86", "cuda-cudart-dev=12.9.79")
_NVCC_SPECS = ("cuda-nvcc-impl=12.9.86",)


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
