"""The languages of a benchmark, and a toolchain's compiler for each."""

import os
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from offbench.build.built import Obstacle
from offbench.toolchains import caller
from offbench.toolchains.toolchain import Toolchain


@dataclass(frozen=True, eq=False)
class Language:
    """`drivers` gives its compiler's name for each C compiler's. mk/languages.mk has its rules."""

    name: str
    suffixes: tuple[str, ...]
    drivers: dict[str, str]
    advice: str = ""

    def compiler(self, chosen: Toolchain) -> str | None:
        """The one beside the C compiler, or else on PATH: gcc-14 has g++-14 and gfortran-14."""
        folder, name = os.path.split(chosen.compiler)
        path = os.pathsep.join([folder, chosen.environment()["PATH"]])
        names = (name.replace(c, own) for c, own in self.drivers.items() if c in name)
        return caller.real_compiler(next(names, ""), path) if self.drivers else chosen.compiler

    def lack(self, chosen: Toolchain) -> str:
        return f"no {self.name} compiler goes with {Path(chosen.compiler).name}: {self.advice}"


C = Language("C", (".c",), {})
CXX = Language(
    "C++",
    (".cpp", ".cc", ".cxx"),
    {"clang": "clang++", "gcc": "g++", "icx": "icpx", "nvc": "nvc++", "cc": "CC"},
    "install that toolchain's, such as g++",
)
FORTRAN = Language(
    "Fortran", (".f90", ".F90"), {"gcc": "gfortran"}, "it takes gfortran and a GCC config"
)


def of_files(files: Iterable[Path]) -> list[Language]:
    """The last is the one whose compiler links them."""
    suffixes = {file.suffix for file in files}
    return [language for language in (C, CXX, FORTRAN) if suffixes.intersection(language.suffixes)]


def sources_in(folder: Path) -> list[Path]:
    files = [*folder.glob("[!.]*"), *folder.glob("variants/[!.]*")]
    return sorted(file for file in files if of_files([file]))


def obstacle(chosen: Toolchain, folder: Path) -> Obstacle | None:
    lacking = (each for each in of_files(sources_in(folder)) if not each.compiler(chosen))
    return next((("skipped", language.lack(chosen)) for language in lacking), None)


def variables(chosen: Toolchain) -> dict[str, str]:
    return {
        "CXX": shlex.quote(CXX.compiler(chosen) or ""),
        "FC": shlex.quote(FORTRAN.compiler(chosen) or ""),
    }
