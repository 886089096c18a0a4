"""The library that `offbench trace` loads into a program, and the one that `--check` adds."""

import functools
import os
from pathlib import Path

from offbench import project
from offbench.build import make
from offbench.errors import OffbenchError
from offbench.toolchains import caller, store

NAME, HEAP = "liboffbench-trace.so", "liboffbench-heap.so"


def library(name: str = NAME) -> Path:
    """Built on demand where there are sources, else the one that was shipped."""
    root = project.workspace()
    if not (root / "mk" / "tracer.mk").exists():
        for shipped in sorted(root.glob(f"build/*/lib/{name}")):
            return shipped.resolve()
        raise OffbenchError(f"{name} is not here: bundle or install offbench again.")
    compiler = caller.real_compiler("gcc") or caller.real_compiler("cc")
    if not compiler:
        raise OffbenchError(f"{NAME} needs a C compiler. Install gcc.")
    folder = Path("build", "tracer", "lib")
    with store.locked(root / folder / "lock"):
        failures = make.run({"OUT": str(folder), "CC": compiler}, {}, "library", rules="tracer.mk")
    if failures:
        raise OffbenchError(f"{NAME} did not build: {make.first(failures)}")
    return root / folder / name


@functools.cache
def for_shipping() -> dict[str, str]:
    """Their paths by name, to be linked beside a config's runtime. A failure costs only this."""
    if not (project.workspace() / "tools" / "trace").is_dir():
        return {}
    try:
        return {NAME: str(library()), HEAP: str(library(HEAP))}
    except OffbenchError as error:
        if os.environ.get("WERROR") == "1":
            raise
        store.say(str(error))
        return {}
