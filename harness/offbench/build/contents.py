"""What a bundle and an installation hold: a tree that runs with no checkout and no compiler.

offbench, harness/, configs/suites/    the command
python/                                its libraries
bench/*/suite.toml                     each benchmark's cases
build/<config>/                        the programs, and in lib/ links into runtime/
runtime/                               each shared library, once
mpi/                                   the fetched Open MPI, where it is carried
"""

import hashlib
import importlib.metadata
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from offbench import project
from offbench.build.built import COSTS, OBSTACLES, SETTINGS, Build, programs_of, settings_of
from offbench.toolchains import mpi, store
from offbench.toolchains.openblas import NAME as OPENBLAS


@dataclass(frozen=True)
class Link:
    target: str


# By path within the tree: a file to copy, a link, or the bytes of a new file.
Tree = dict[str, Path | Link | bytes]

Libraries = Mapping[str, Mapping[str, Path]]  # For each build, by the name that asks for one.

# The programs try this name last, so that a node's own OpenBLAS, which knows its CPU, wins.
_CARRIED_OPENBLAS = "libopenblas-bundled.so"

# For system packages, which keep no list of their files.
_MODULE_NAMES = {"markdown-it-py": "markdown_it", "pyelftools": "elftools"}

_MPI_PARTS = ["bin/mpirun", "bin/mpiexec", "bin/ompi_info", "bin/prte*", "lib/**/*.so*", "etc/*"]
_MPI_PARTS += ["share/openmpi/**/*", "share/prte/**/*", "share/pmix/**/*"]


def mode(source: Path | bytes) -> int:
    runs = (
        source.startswith((b"#!", b"\x7fELF"))
        if isinstance(source, bytes)
        else source.stat().st_mode & 0o100
    )
    return 0o755 if runs else 0o644


def harness() -> Tree:
    names = ["offbench", "harness/offbench", "configs/suites", "docs", "integrations"]
    names += ["CHANGELOG.md", "LICENSE", "README.md", "results/reference/README.md", "VERSION"]
    # An empty suite.toml says, as none does in a checkout, that the benchmark has default cases.
    suites = {
        f"bench/{file.parent.name}/suite.toml": b"" for file in project.ROOT.glob("bench/*/*.c")
    }
    return (
        suites
        | _copies(project.ROOT, [*names, *suites])
        | {"COMMIT": f"{project.commit()}\n".encode()}
    )


def programs(made: Sequence[Build], libraries: Libraries) -> Tree:
    """The programs, with links to their libraries. `runtime` gives what the links point to."""
    tree: Tree = {}
    for build in made:
        own = programs_of(build)
        own += filter(Path.exists, (build.folder / name for name in (SETTINGS, OBSTACLES, COSTS)))
        own += [file for file in (build.folder / "lib").glob("*.so*") if not file.is_symlink()]
        tree |= {
            str(file.relative_to(project.ROOT)): file for file in own if file.suffix != ".failed"
        }
        for name, library in libraries[build.config].items():
            tree[f"build/{build.config}/lib/{name}"] = Link(f"../../../{_stored_as(library)}")
    return tree


def runtime(libraries: Libraries) -> Tree:
    return {_stored_as(path): path for own in libraries.values() for path in own.values()}


def libraries_of(build: Build, *, openblas: bool) -> dict[str, Path]:
    links = (link for link in sorted((build.folder / "lib").iterdir()) if link.is_symlink())
    found = {link.name: link.resolve() for link in links}
    if blas := found.pop(OPENBLAS, None):
        found |= {_CARRIED_OPENBLAS: blas} if openblas else {}
    return found


def _stored_as(library: Path) -> str:
    """Two toolchains may each have a library of one name, so the folder tells them apart."""
    return f"runtime/{hashlib.sha256(bytes(library.parent)).hexdigest()[:8]}/{library.name}"


def python_libraries(names: Iterable[str], *, pure: bool) -> Tree:
    """The named libraries of this Python and their dependencies. `pure` omits compiled parts."""
    tree: Tree = {}
    for name, distribution in _with_dependencies(names).items():
        tops = {file.parts[0] for file in distribution.files or ()} - {".."}
        tops.add(_MODULE_NAMES.get(name, name.replace("-", "_")))
        files = _copies(Path(str(distribution.locate_file(""))), sorted(tops))
        tree |= {
            f"python/{p}": file for p, file in files.items() if not (pure and p.endswith(".so"))
        }
    return tree


def _with_dependencies(names: Iterable[str]) -> dict[str, importlib.metadata.Distribution]:
    found: dict[str, importlib.metadata.Distribution] = {}
    waiting = list(names)
    while waiting:
        name = re.split(r"[^\w.-]", waiting.pop())[0].lower()
        distribution = next(iter(importlib.metadata.distributions(name=name)), None)
        if distribution and name not in found:
            found[name] = distribution
            waiting += [line for line in distribution.requires or () if "extra" not in line]
    return found


def fetched_mpi(made: Sequence[Build]) -> Tree:
    """What runs the programs, of the Open MPI that set-up fetched. Empty if they use another."""
    prefix = store.present(mpi.FETCHED)
    launchers = {settings_of(build.folder).get("mpirun") for build in made}
    if not prefix or str(prefix / "bin" / "mpirun") not in launchers:
        return {}
    tree: Tree = {}
    for file in sorted(file for part in _MPI_PARTS for file in prefix.glob(part)):
        if file.is_file():
            source = Link(os.readlink(file)) if file.is_symlink() else file
            tree[f"mpi/{file.relative_to(prefix)}"] = source
    return tree


def _copies(root: Path, names: Iterable[str]) -> Tree:
    files = (file for name in names for file in [root / name, *sorted((root / name).rglob("*"))])
    wanted = (file for file in files if file.is_file() and "__pycache__" not in file.parts)
    return {str(file.relative_to(root)): file for file in wanted}
