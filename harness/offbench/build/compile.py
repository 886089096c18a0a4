"""Builds one config into build/<name>, with the toolchain that set-up chose for it."""

import dataclasses
import os
import re
import shlex
import textwrap
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from offbench import project
from offbench.build import costs, languages, make, own, recipes, references, salvage, tracer
from offbench.build.built import (
    OBSTACLES,
    SETTINGS,
    Build,
    Obstacle,
    obstacles_in,
    programs_of,
    settings_of,
    write_record,
)
from offbench.build.recipes import Recipe
from offbench.errors import OffbenchError, UsageError
from offbench.toolchains import (
    choice,
    cuda,
    fragments,
    libraries,
    mpi,
    openblas,
    recognition,
    store,
)
from offbench.toolchains.toolchain import Toolchain

NONE_USABLE = "no toolchain is usable. The lines above say what to install."
_MPI = "MPI"


@dataclass(frozen=True)
class Configured:
    """A recipe with its toolchain: all that make needs."""

    recipe: Recipe
    chosen: Toolchain
    settings: dict[str, str]
    variables: dict[str, str]
    env: dict[str, str]


def build_each(
    configs: Sequence[str],
    programs: Sequence[str] = (),
    sources: tuple[Path, ...] = (),
    *,
    for_shipping: bool = False,
) -> list[Build]:
    """Each named config, or every usable one. A config that can't be had never stops the others."""
    every = recipes.named(configs, for_shipping=for_shipping)
    made = [build(recipe, programs, sources, named=bool(configs)) for recipe in every]
    if not any(made):
        raise OffbenchError(NONE_USABLE)
    return list(filter(None, made))


def build(
    recipe: Recipe,
    programs: Sequence[str],
    sources: tuple[Path, ...],
    *,
    named: bool,
    with_references: bool = True,
) -> Build | None:
    """The shipped `programs` and the users' folders in `sources`; with neither, every program.

    A config with no usable toolchain gives None, or a failed build if the user `named` it.
    """
    extras = _extras_for(programs, sources) - (set() if with_references else {references.NAME})
    try:
        with ThreadPoolExecutor() as pool:
            if _MPI in extras and not recipe.cc:  # So it is fetched while the compiler is.
                pool.submit(mpi.find)
            configured = prepare(recipe)
        return _build(configured, programs, sources, extras)
    except store.UnavailableError as error:
        store.say(f"{recipe.name} is not usable:\n{textwrap.indent(str(error), '  ')}")
        reason = f"no usable toolchain: {str(error).splitlines()[-1]}"
        return Build(recipe.name, recipe.folder, reason, sources) if named or recipe.cc else None
    except OSError as error:
        raise OffbenchError(f"{recipe.name} could not be set up: {error}") from error


def rules_of(program: str) -> str | None:
    """The text of a shipped program's program.mk, if any. None if there is no such program."""
    root = project.workspace()
    for folder in [*root.glob("bench/*/"), *root.glob("tools/*/")]:
        rules = _rules_in(folder)
        further = " ".join(re.findall(r"^ALL_PROGRAMS\s*\+=(.*)", rules, re.MULTILINE)).split()
        if program in further or (program == folder.name and languages.sources_in(folder)):
            return rules
    return None


def _rules_in(folder: Path) -> str:
    file = folder / "program.mk"
    return file.read_text(errors="replace") if file.exists() else ""


def _extras_for(programs: Sequence[str], sources: Sequence[Path]) -> set[str]:
    """The optional parts that these programs need. A build of every program needs them all."""
    rules = "".join([*(rules_of(name) or "" for name in programs), *map(_rules_in, sources)])
    needed = {
        _MPI: re.search(r"_MPI\b|\bMPI_", rules),
        openblas.NAME: re.search("libraries|openblas", rules),  # as in bench/matmul/libraries/
        references.NAME: any(map(references.exist_for, programs)),
        tracer.NAME: False,
    }
    return {name for name in needed if needed[name] or not (programs or sources)}


def _extras_in(folder: Path) -> set[str]:
    """Those that an earlier build set up. They stay, since its programs may use them."""
    linked = {link.name for link in folder.glob("lib/*")}
    return linked | {_MPI} if "mpirun" in settings_of(folder) else linked


def prepare(recipe: Recipe, *, linking: bool = True) -> Configured:
    """With no usable toolchain, raises UnavailableError."""
    fragment = fragments.read(recipe.config)
    settings = _settings(recipe)
    arch = _arch(fragment, settings["arch"])
    chosen = choice.choose(fragment, arch, settings["cc"], linking=linking)
    variables = {"CONFIG": recipe.config, "ARCH": arch, "BUILD": f"build/{recipe.name}"}
    variables |= dict.fromkeys(("OWN", "LEFT_OUT", "PROGRAMS", "MPI_LIBS"), "")
    variables |= chosen.variables() | languages.variables(chosen)
    env = chosen.environment() | {"OFFBENCH_EXTRA_CFLAGS": settings["extra_cflags"]}
    return Configured(recipe, chosen, settings, variables, env)


def _build(
    configured: Configured, programs: Sequence[str], sources: tuple[Path, ...], extras: set[str]
) -> Build:
    recipe, chosen, env = configured.recipe, configured.chosen, configured.env
    made = Build(recipe.name, recipe.folder, "", sources)
    settings = configured.settings | {"compiler_version": chosen.version, "glibc": chosen.glibc}
    variables, runtime = dict(configured.variables), chosen.runtime
    with store.locked(made.folder / "obj" / "lock"):
        extras = extras | _extras_in(made.folder)
        if openblas.NAME in extras and not chosen.is_cross:
            runtime = openblas.find() | runtime
        if _MPI in extras and not chosen.is_cross and (found := mpi.find()):
            variables["MPI_CFLAGS"] = shlex.join(found.compile_flags)
            variables["MPI_LIBS"] = shlex.join(found.link_flags)
            settings |= {"mpirun": found.launcher, "libmpi": found.library}
        write_record(made.folder / SETTINGS, settings)
        for source in sources:  # Each records its own failure.
            own.build(source, made.folder, chosen, runtime, variables, env)
        if sources and not programs:
            return made
        if references.NAME in extras:
            runtime = runtime | references.build(variables["ARCH"], tuple(programs))
        if tracer.NAME in extras and not chosen.is_cross:
            runtime = runtime | tracer.for_shipping()
        libraries.link_into(made.folder / "lib", runtime)
        benchmarks = sorted((project.workspace() / "bench").glob("*/"))
        skips = {b.name: skip for b in benchmarks if (skip := languages.obstacle(chosen, b))}
        # A doctor that was left from other flags would give a false diagnosis of this build.
        doctor = ["doctor"] if programs and (made.folder / "doctor").exists() else []
        variables |= {
            "PROGRAMS": " ".join(sorted({*programs, *doctor})),
            "LEFT_OUT": " ".join(skips),
        }
        return _concluded(made, make.run(variables, env), programs, skips)


def _concluded(
    build: Build, failures: make.Failures, asked: Sequence[str], skips: dict[str, Obstacle]
) -> Build:
    """Records which programs are lost, and says which kernels are."""
    blamed, stray = make.by_program(failures, build.folder)
    # The rules of the programs that were asked for name their helpers.
    tried = {*asked, *" ".join(rules_of(name) or "" for name in asked).split()} or set(blamed)
    lost = {n: error for n, error in blamed.items() if n in tried or (build.folder / n).exists()}
    # A program that was not asked for may be left from before a change that did not build.
    earlier = obstacles_in(build.folder).items() if asked else ()
    obstacles = {name: o for name, o in earlier if o[0] == "build-failed" and name not in asked}
    obstacles |= {name: ("build-failed", error) for name, error in lost.items()} | skips
    write_record(build.folder / OBSTACLES, obstacles)
    # Remove an old helper, such as doctor-probe: the program that starts it reads no obstacles.
    # That of a program which was not asked for stays, since the next build would not restore it.
    for name in lost:
        if name in tried and not any(project.workspace().glob(f"*/{name}/")):
            (build.folder / name).unlink(missing_ok=True)
    working = [
        p for p in programs_of(build) if p.name not in obstacles and p.name in (asked or [p.name])
    ]
    salvage.announce(build.config, working)
    costs.record(build.folder, (p for p in programs_of(build) if p.name not in obstacles))
    failure = stray or ("" if working else make.first(failures))
    wanted = (each for each in lost.items() if each[0].startswith(tuple(asked) or ""))
    return dataclasses.replace(build, failure=failure, lost=tuple(wanted))


def _settings(recipe: Recipe) -> dict[str, str]:
    """What the user asked for. A labelled build keeps its settings until it is given others."""
    names = ("arch", "extra_cflags")
    asked = {name: os.environ.get(f"OFFBENCH_{name.upper()}", "") for name in names}
    asked["cc"] = os.path.abspath(os.path.expanduser(recipe.cc)) if "/" in recipe.cc else recipe.cc
    kept = settings_of(recipe.folder) if recipe.label else {}
    return {name: asked[name] or kept.get(name, "") for name in asked}


def _arch(fragment: fragments.Fragment, asked: str) -> str:
    if not re.fullmatch(r"((sm_\d+[a-z]?|gfx[0-9a-f]+)(,|$))*", asked):
        raise UsageError(f"ARCH={asked!r} is not a list such as sm_90, sm_80,sm_90 or gfx90a")
    family = re.match(r"sm_|gfx", fragment.default_arch)
    if not family:
        return fragment.default_arch
    offered = (asked or cuda.detected_arch() or recognition.amd_arch()).split(",")
    return ",".join(arch for arch in offered if arch.startswith(family[0])) or fragment.default_arch
