"""What `offbench trace` loads into a program: its own library, and CUPTI."""

import functools
import os
from pathlib import Path

from offbench import project
from offbench.build import make
from offbench.errors import OffbenchError
from offbench.toolchains import caller, conda, cuda, libraries, store

NAME = "liboffbench-trace.so"
_CUPTI_PLACES = ("lib64", "extras/CUPTI/lib64", "targets/*/lib")


def library() -> Path:
    """Built on demand where there are sources, else the one that was shipped."""
    root = project.workspace()
    if not (root / "mk" / "tracer.mk").exists():
        for shipped in sorted(root.glob(f"build/*/lib/{NAME}")):
            return shipped.resolve()
        raise OffbenchError(f"{NAME} is not here: bundle or install offbench again.")
    compiler = caller.real_compiler("gcc") or caller.real_compiler("cc")
    if not compiler:
        raise OffbenchError(f"{NAME} needs a C compiler. Install gcc.")
    folder = Path("build", "tracer", "lib")
    with store.locked(root / folder / "lock"):
        failures = make.run({"OUT": str(folder), "CC": compiler}, {}, "library", rules="tracer.mk")
    if failures:
        raise OffbenchError(f"{NAME} did not build: {make.first(failures)}")
    return root / folder / NAME


@functools.cache
def for_shipping() -> dict[str, str]:
    """Its path under `NAME`, to be linked beside a config's runtime. A failure costs only this."""
    if not (project.workspace() / "tools" / "trace").is_dir():
        return {}
    try:
        return {NAME: str(library())}
    except OffbenchError as error:
        if os.environ.get("WERROR") == "1":
            raise
        store.say(str(error))
        return {}


def cupti() -> Path | None:
    """One for the library to try last. None where the loader has its own, or there is no driver."""
    if not libraries.system_folders("libcuda.so.1"):
        return None
    if any(libraries.system_folders(f"libcupti.so.{major}") for major in (13, 12)):
        return None
    for toolkit in cuda.installed_toolkits():
        for found in (
            file for place in _CUPTI_PLACES for file in toolkit.glob(f"{place}/libcupti.so*")
        ):
            return found
    if not project.has_sources():
        return None
    title, advice = "CUPTI 12.9 (2 MB)", "install the CUDA Toolkit, and name it with CUDA_HOME"
    try:
        folder = conda.environment("cupti-12.9", title, ["cuda-cupti=12.9.79"], advice)
    except store.UnavailableError as error:
        store.say(f"no CUPTI, so the trace will lack the GPU's own records. {error}")
        return None
    return next(folder.glob("targets/*/lib/libcupti.so.12"), None)
