"""A compiler, with what it needs to start and what its programs need to run."""

import shlex
from dataclasses import dataclass, field

from offbench.toolchains import libraries, store


@dataclass(frozen=True)
class Toolchain:
    compiler: str
    flags: list[str] = field(default_factory=list)
    link_flags: list[str] = field(default_factory=list)
    program_folders: list[str] = field(default_factory=list)
    library_folders: list[str] = field(default_factory=list)  # The compiler's, and its runtime's.
    runtime_folders: list[str] = field(default_factory=list)  # Its runtime's alone.
    glibc: str = ""  # The folder of a newer C library than this system's, if its runtime needs one.
    # The probe fills these in.
    version: str = ""
    is_cross: bool = False  # Its programs are for another kind of CPU.
    runtime: dict[str, str] = field(default_factory=dict)
    identity: str = ""

    def __str__(self) -> str:
        return " ".join([self.compiler, *self.flags])

    def environment(self) -> dict[str, str]:
        return {
            **libraries.search_path("PATH", self.program_folders),
            **libraries.search_path("LD_LIBRARY_PATH", self.library_folders),
        }

    def variables(self) -> dict[str, str]:
        return {
            "CC": shlex.quote(self.compiler),
            "TOOLCHAIN_FLAGS": shlex.join(self.flags),
            "TOOLCHAIN_LINK_FLAGS": shlex.join(self.link_flags),
            "TOOLCHAIN_VERSION": self.version,
            "TOOLCHAIN_ID": self.identity,
        }

    def says(self, *arguments: str) -> str:
        return store.output_of([self.compiler, *arguments], self.environment()).strip()
