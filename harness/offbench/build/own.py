"""Builds a user's folder, wherever it lies, by the rules for a folder in bench/.

make sees it through a link in build/, so its path may hold anything, and nothing is written to it.
"""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from offbench import project
from offbench.build import costs, languages, make, salvage
from offbench.build.built import OBSTACLES, own_program, write_record
from offbench.errors import UsageError
from offbench.toolchains import libraries
from offbench.toolchains.toolchain import Toolchain


def require_sources(task: str) -> None:
    if not project.has_sources():
        raise UsageError(
            f"a bundle or an installation carries no compiler, so it can't {task}. Use a checkout "
            "or a pip install of offbench. An installation also has a library for your own "
            f"compiler, through pkg-config: see {project.ROOT / 'docs' / 'own-kernel.md'}."
        )


def checked(folders: Sequence[Path]) -> tuple[Path, ...]:
    """Their real paths, once each, if they can be built."""
    by_name: dict[str, Path] = {}
    for folder in folders:
        require_sources(f"build {folder}")
        source = Path(os.path.realpath(folder))
        files = languages.sources_in(source) if os.path.isdir(source) else []
        if not any(file.parent == source for file in files):
            found = "has no C, C++ or Fortran source" if os.path.isdir(source) else "is no folder"
            raise UsageError(f"{folder} {found}. `offbench new DIR` starts a benchmark.")
        for file in files:
            if not re.fullmatch(r"[\w.+-]+", file.name):
                raise UsageError(f"make can't build {file}. Name it with letters, digits and ._+-")
        if by_name.setdefault(source.name, source) != source:
            raise UsageError(f"{by_name[source.name]} and {source} have one name. Rename either.")
    return tuple(by_name.values())


def build(
    source: Path,
    folder: Path,
    chosen: Toolchain,
    runtime: Mapping[str, str],
    variables: Mapping[str, str],
    env: Mapping[str, str],
) -> None:
    """Makes its program under a config's `folder`, or records there why there is none."""
    program = own_program(folder, source)
    libraries.link_into(program.parent / "lib", runtime)
    libraries.link_into(program.parent / "obj" / "bench", {program.name: str(source)})
    home = program.parent.relative_to(project.workspace())
    link = re.escape(f"{home}/obj/bench/{program.name}")

    def with_real_paths(line: str) -> str:
        return re.sub(rf"(?<!/){link}(?=/)", lambda _: str(source), line)

    obstacle = languages.obstacle(chosen, source)
    if not obstacle:
        error = make.first(make.run({**variables, "OWN": str(home)}, env, reword=with_real_paths))
        salvage.announce(folder.name, [] if error else [program])
        costs.record(program.parent, [] if error else [program])
        obstacle = ("build-failed", error) if error else None
    write_record(program.with_name(OBSTACLES), {program.name: obstacle})
