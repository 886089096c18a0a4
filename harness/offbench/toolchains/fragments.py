"""What the fragments in configs/ say of themselves, and the way to run make on them."""

import functools
import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from offbench import project
from offbench.toolchains import caller, store


@dataclass(frozen=True)
class Fragment:
    """The variables of configs/<name>.mk that set-up acts on; docs/compilers.md describes them."""

    name: str
    compilers: tuple[str, ...]
    fetched: str
    needs_cuda: bool
    dlopened: tuple[str, ...]
    default_arch: str
    never_run: bool
    family: str
    oldest_gcc: int
    has_openacc: bool


def path(name: str) -> Path:
    return project.workspace() / "configs" / f"{name}.mk"


def names() -> list[str]:
    return sorted(file.stem for file in (project.workspace() / "configs").glob("*.mk"))


def make_command(makefile: str, variables: Mapping[str, str]) -> list[str]:
    """To be run in `caller.environment`."""
    command = ["make", "--no-print-directory", "--directory", str(project.workspace())]
    command += ["--file", f"mk/{makefile}"]
    return command + [f"{name}={value.replace('$', '$$')}" for name, value in variables.items()]


@functools.cache
def read(name: str) -> Fragment:
    text = store.output_of([*make_command("toolchain.mk", {"CONFIG": name}), "describe"])
    values = {key: value.strip() for key, _, value in (s.partition("=") for s in text.splitlines())}
    return Fragment(
        name=name,
        compilers=tuple(values["COMPILERS"].split()),
        fetched=values["FETCHED"],
        needs_cuda=bool(values["NEEDS_CUDA"]),
        dlopened=tuple(values["DLOPENED"].split()),
        default_arch=values["DEFAULT_ARCH"],
        never_run=bool(values["NEVER_RUN"]),
        family=values["COMPILER_FAMILY"],
        oldest_gcc=int(values["OLDEST_GCC"] or 0),
        has_openacc=bool(values["OPENACC_FLAGS"]),
    )


def flags(
    variables: Mapping[str, str], env: Mapping[str, str], *, openacc: bool = False
) -> list[list[str]]:
    """A config's offload flags: those for every step, for linking, and for linking Fortran."""
    goal = "openacc-flags" if openacc else "flags"
    text = store.output_of([*make_command("toolchain.mk", variables), goal], env)
    return [shlex.split(line) for line in text.splitlines()]


def installed_compilers(fragment: Fragment) -> list[str]:
    """The fragment's compilers that are on PATH, each once."""
    found: dict[str, str] = {}
    for compiler in filter(None, map(caller.real_compiler, fragment.compilers)):
        found.setdefault(os.path.realpath(compiler), os.path.abspath(compiler))
    return list(found.values())
