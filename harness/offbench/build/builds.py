"""The builds that a run can use: made on demand where there are sources, else those shipped."""

import contextlib
import shutil
from collections.abc import Sequence
from pathlib import Path

from offbench import project
from offbench.build import compile, own, recipes
from offbench.build.built import (
    Build,
    is_for_another_processor,
    own_program,
    programs_of,
    settings_of,
)
from offbench.errors import UsageError
from offbench.toolchains import gpus, libraries, mpi, store


def available(
    configs: Sequence[str] = (),
    *,
    build: bool = True,
    programs: Sequence[str] = (),
    folders: Sequence[Path] = (),
) -> list[Build]:
    """Each named config, or every usable one. A config that can't be had never stops the others.

    A user's `folders` are built in place of the shipped programs, but for those in `programs`.
    Each gives a program that has the name of the folder, once its path is resolved.
    """
    sources = own.checked(folders)
    if not (build and project.has_sources()):
        return _existing(configs, sources)
    return compile.build_each(configs, programs, sources)


def missing_for_gpu(built: Sequence[Build]) -> list[str]:
    """The configs for this node's GPUs, if there are sources and no build is of such a config."""
    if not project.has_sources() or not (vendors := gpus.vendors()):
        return []
    suited = [r for r in recipes.named([]) if r.default_arch and r.suits(vendors)]
    if any(build.config.startswith(recipe.config) for build in built for recipe in suited):
        return []
    return [recipe.name for recipe in suited]


def mpi_launcher(build: Build) -> list[str] | None:
    """What starts the MPI that the build's programs load here, or None if they load none.

    They look for a carried MPI, then for the one that they were built with, then for the node's.
    A site with no mpirun may have mpiexec, or else srun.
    """
    settings = settings_of(build.folder)
    if "mpirun" not in settings:
        return None
    carried = build.folder.parents[1] / "mpi"
    if carried.is_dir():
        return mpi.under_prefix(carried / "bin" / "mpirun")
    launcher = shutil.which(settings["mpirun"])
    if not launcher and _loads(build, settings.get("libmpi", "")):
        launcher = next(filter(None, map(shutil.which, ("mpirun", "mpiexec", "srun"))), None)
    return mpi.at_home(Path(launcher)) if launcher else None


def _loads(build: Build, library: str) -> bool:
    """Whether the loader finds it here, by itself or by the path that a program records."""
    if libraries.system_folders(library):
        return True
    own_programs = (own_program(build.folder, source) for source in build.own_folders)
    for program in (*own_programs, *programs_of(build)):
        with contextlib.suppress(store.UnavailableError):
            if library in libraries.closure(program):
                return True
    return False


def _existing(configs: Sequence[str], sources: tuple[Path, ...]) -> list[Build]:
    def is_built(build: Build) -> bool:
        tried = (own_program(build.folder, source).parent.exists() for source in sources)
        return any(tried) if sources else bool(programs_of(build))

    root = project.workspace() / "build"
    found = (Build(folder.name, folder, "", sources) for folder in sorted(root.glob("*")))
    builds = {build.config: build for build in found if is_built(build)}
    if sources and not builds:
        raise UsageError(f"{sources[0]} is not built yet. Leave out --no-build.")
    for config in configs:
        if config not in builds:
            raise UsageError(
                f"{config!r} is not built; {root} has {', '.join(builds) or 'nothing'}"
            )
    if configs:
        return [builds[config] for config in dict.fromkeys(configs)]
    every = list(builds.values())
    return [build for build in every if not is_for_another_processor(build)] or every
