"""Builds one config into build/<name>, with the toolchain that set-up chose for it."""

import dataclasses
import json
import os
import re
import shlex
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from offbench import project
from offbench.build import languages, make, own, recipes, references, salvage, tracer
from offbench.build.built import (
    OBSTACLES,
    SETTINGS,
    Build,
    Obstacle,
    obstacles_in,
    programs_of,
    settings_of,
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


@dataclass(frozen=True)
class Workshop:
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
    made = []
    for recipe in recipes.named(configs, for_shipping=for_shipping):
        try:
            made.append(_build(prepare(recipe), programs, sources))
        except store.UnavailableError as error:
            store.say(f"{recipe.name} is not usable:\n{textwrap.indent(str(error), '  ')}")
            if configs or recipe.cc:
                reason = f"no usable toolchain: {str(error).splitlines()[-1]}"
                made.append(Build(recipe.name, recipe.folder, reason, sources))
        except OSError as error:
            raise OffbenchError(f"{recipe.name} could not be set up: {error}") from error
    if not made:
        raise OffbenchError("no toolchain is usable. The lines above say what to install.")
    return made


def prepare(recipe: Recipe, *, linking: bool = True) -> Workshop:
    """With no usable toolchain, raises UnavailableError."""
    fragment = fragments.read(recipe.config)
    settings = _settings(recipe)
    arch = _arch(fragment, settings["arch"])
    chosen = choice.choose(fragment, arch, settings["cc"], linking=linking)
    variables = {"CONFIG": recipe.config, "ARCH": arch, "BUILD": f"build/{recipe.name}"}
    variables |= dict.fromkeys(("OWN", "LEFT_OUT", "PROGRAMS", "MPI_LIBS"), "")
    variables |= chosen.variables() | languages.variables(chosen)
    env = chosen.environment() | {"OFFBENCH_EXTRA_CFLAGS": settings["extra_cflags"]}
    return Workshop(recipe, chosen, settings, variables, env)


def _build(shop: Workshop, programs: Sequence[str], sources: tuple[Path, ...]) -> Build:
    """Each of a user's folders records its own failure."""
    folder, shipped = shop.recipe.folder, programs or not sources
    build = Build(shop.recipe.name, folder, "", sources)
    settings = ({} if shipped else settings_of(folder)) | shop.settings
    settings |= {"compiler_version": shop.chosen.version, "glibc": shop.chosen.glibc}
    variables, runtime = dict(shop.variables), shop.chosen.runtime
    # Only a program.mk can ask for MPI, so without one nobody waits for it to be fetched.
    may_use_mpi = shipped or any((source / "program.mk").exists() for source in sources)
    if may_use_mpi and not shop.chosen.is_cross:
        runtime = openblas.find() | runtime
        if found := mpi.find():
            variables["MPI_CFLAGS"] = shlex.join(found.compile_flags)
            variables["MPI_LIBS"] = shlex.join(found.link_flags)
            settings |= {"mpirun": found.launcher, "libmpi": found.library}
    with store.locked(folder / "obj" / "lock"):
        (folder / SETTINGS).write_text(json.dumps(settings, indent=1))
        for source in sources:
            own.build(source, folder, shop.chosen, runtime, variables, shop.env)
        if not shipped:
            return build
        runtime = runtime | references.build(variables["ARCH"], tuple(programs))
        runtime |= {} if shop.chosen.is_cross else tracer.for_shipping()
        libraries.link_into(folder / "lib", runtime)
        benchmarks = sorted((project.workspace() / "bench").glob("*/"))
        skips = {b.name: skip for b in benchmarks if (skip := languages.obstacle(shop.chosen, b))}
        variables |= {"PROGRAMS": " ".join(programs), "LEFT_OUT": " ".join(skips)}
        return _concluded(build, make.run(variables, shop.env), programs, skips)


def _concluded(
    build: Build, failures: make.Failures, asked: Sequence[str], skips: dict[str, Obstacle]
) -> Build:
    """Records which programs are lost, and says which kernels are."""
    lost, stray = make.by_program(failures, build.folder)
    # A program that was not asked for may be left from before a change that did not build.
    earlier = obstacles_in(build.folder).items() if asked else ()
    obstacles = {name: o for name, o in earlier if o[0] == "build-failed" and name not in asked}
    obstacles |= {name: ("build-failed", error) for name, error in lost.items()} | skips
    (build.folder / OBSTACLES).write_text(json.dumps(obstacles))
    for name in lost:  # A helper such as doctor-probe, whose starter could not tell it is old.
        if not any(project.workspace().glob(f"*/{name}/")):
            (build.folder / name).unlink(missing_ok=True)
    working = [
        p for p in programs_of(build) if p.name not in obstacles and p.name in (asked or [p.name])
    ]
    salvage.announce(build.config, working)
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
