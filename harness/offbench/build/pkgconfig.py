"""What an installation holds for users' own builds: the headers, and a library for each config."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from offbench import project
from offbench.build import compile, make, recipes
from offbench.build.built import Build
from offbench.build.contents import Tree
from offbench.errors import OffbenchError
from offbench.toolchains import fragments, store

_FIRST_LINE = "# Written by offbench's `make install`."

# The whole archive is linked, because linkers may leave device code out of one that they only
# search. Clang would link all of it into an emulated device's image too, so there it is searched.
_WHOLE = "-Wl,--whole-archive ${libdir}/liboffbench.a -Wl,--no-whole-archive"
_SEARCHED = "${libdir}/liboffbench.a"

_PKG_CONFIG = """\
{first_line}
prefix=${{pcfiledir}}/../..
includedir=${{prefix}}/include/offbench
libdir=${{prefix}}/lib/offbench/build/{name}/lib
fortran_module=${{includedir}}/offbench.f90

Name: offbench
Description: The benchmark driver, for {name} ({compiler})
Version: {version}
Cflags: -I${{includedir}} {flags}
Libs: {flags} {archive} {link_flags} -Wl,--disable-new-dtags -Wl,-rpath,${{libdir}} -lm -ldl
"""


def is_ours(pkg_config_file: Path) -> bool:
    return pkg_config_file.read_bytes().startswith(_FIRST_LINE.encode())


def tree(made: Sequence[Build]) -> Tree:
    """By path under the prefix. The plain `offbench` package is the best for this system's cc."""
    common = project.ROOT / "common"
    files: Tree = {
        f"include/offbench/{header.relative_to(project.ROOT)}": header
        for header in common.rglob("*.h")
    }
    for file in [*common.glob("offbench.h"), *common.glob("fortran/*.f90")]:
        files[f"include/offbench/{file.name}"] = file
    every = [compile.prepare(recipes.of_build(build.config)) for build in made]
    for configured in every:
        name = configured.recipe.name
        files[f"lib/offbench/build/{name}/lib/liboffbench.a"] = _archive(configured)
        files[f"lib/pkgconfig/offbench-{name}.pc"] = _pkg_config(configured)
    plain = min(every, key=_unfitness_for_cc)
    store.say(f"pkg-config's package offbench is {plain.recipe.name}, for {plain.chosen.version}")
    return files | {"lib/pkgconfig/offbench.pc": _pkg_config(plain)}


def _unfitness_for_cc(configured: compile.Configured) -> tuple[bool, bool, int]:
    """The system's cc is taken to be GCC, with none of the tools that set-up fetched for it."""
    is_gcc = "gcc" in Path(configured.chosen.compiler).name
    return not is_gcc, bool(configured.chosen.flags), recipes.preference(configured.recipe.name)


def _archive(configured: compile.Configured) -> Path:
    archive = configured.recipe.folder / "obj" / "liboffbench.a"
    with store.locked(archive.with_name("lock")):
        error = make.first(make.run(configured.variables, configured.env, "library"))
    if error:
        raise OffbenchError(f"the library of {configured.recipe.name} did not build: {error}")
    return archive


def _pkg_config(configured: compile.Configured) -> bytes:
    """The .pc file. It names none of set-up's tools, which an installation must not need."""
    flags, link_flags, _ = fragments.flags(configured.variables, configured.env)
    return _PKG_CONFIG.format(
        first_line=_FIRST_LINE,
        name=configured.recipe.name,
        compiler=configured.chosen.version,
        version=project.version(),
        flags=shlex.join(flag for flag in flags if flag not in configured.chosen.flags),
        archive=_SEARCHED if re.search(r"-fopenmp-targets=\S*-linux", " ".join(flags)) else _WHOLE,
        link_flags=shlex.join(
            flag for flag in link_flags if flag not in configured.chosen.link_flags
        ),
    ).encode()
