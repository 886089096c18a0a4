"""Which builds are asked for: by their configs, their labels, or their compilers."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from offbench import project
from offbench.build.built import settings_of
from offbench.errors import UsageError
from offbench.toolchains import caller, choice, cuda, fetchable, fragments, gpus, recognition, store


@dataclass(frozen=True)
class Recipe:
    """A config, and the label of a build of it with other flags or with one of several `cc`s."""

    config: str
    label: str = ""
    cc: str = ""

    @property
    def name(self) -> str:
        return f"{self.config}-{self.label}" if self.label else self.config

    @property
    def folder(self) -> Path:
        return project.workspace() / "build" / self.name

    @property
    def default_arch(self) -> str:
        """Empty for a config that is for no GPU."""
        return fragments.read(self.config).default_arch

    def suits(self, vendors: set[str]) -> bool:
        """Whether the GPUs that it is for may be from one of these vendors."""
        return bool(vendors & gpus.vendors_for(self.default_arch))


def named(names: Sequence[str], *, for_shipping: bool = False) -> list[Recipe]:
    """With no names and no CC, every config whose compiler is here or can be fetched."""
    label = os.environ.get("OFFBENCH_LABEL", "")
    if not re.fullmatch(r"[\w.+-]*", label, re.ASCII):
        raise UsageError(f"LABEL={label!r} names a folder: use only letters, digits and . _ + -")
    given, commands = [_parse(name, label) for name in dict.fromkeys(names)], compilers_given()
    if len(commands) > bool(given):
        return _of_compilers(commands, given, label, for_shipping)
    if given:
        return [Recipe(recipe.config, recipe.label, *commands) for recipe in given]
    found = map(fragments.read, fragments.names())
    usable = (f for f in found if not f.never_run or fragments.installed_compilers(f))
    return [Recipe(fragment.name, label) for fragment in usable]


def of_build(name: str) -> Recipe:
    """The recipe of an existing build, with the compiler that it was made with."""
    recipe = _parse(name, "")
    return Recipe(recipe.config, recipe.label, settings_of(recipe.folder).get("cc", ""))


def compilers_given() -> list[str]:
    """Those in CC. `offbench cc` calls each config's own compiler, so it does not count."""
    text = os.environ.get("OFFBENCH_CC", "")
    words = [text] if shutil.which(text) else [word.strip() for word in text.split(",")]
    return [word for word in dict.fromkeys(words) if word and not _is_only_offbench(word)]


def _is_only_offbench(command: str) -> bool:
    """A wrapper on PATH may have a real compiler of its name behind it."""
    command = os.path.expanduser(command)
    if shutil.which(command):
        return not caller.real_compiler(command)
    return " " in command and caller.is_offbench(["sh", "-c", f'{command} "$@"', "sh"])


def preference(name: str) -> int:
    """Orders builds where one must stand for all: the main configs come first."""
    return {"clang-nvptx": 0, "gcc-nvptx": 1}.get(name, 2)


def _parse(name: str, new_label: str) -> Recipe:
    configs = fragments.names()
    if name in configs:
        return Recipe(name)
    for config in sorted(configs, key=len, reverse=True):
        recipe = Recipe(config, name.removeprefix(f"{config}-"))
        if recipe.name == name and (recipe.label == new_label or settings_of(recipe.folder)):
            return recipe
    raise UsageError(
        f"there is no config {name!r}. The configs are {', '.join(configs)}; "
        "`make CONFIG=... LABEL=...` adds a labelled build."
    )


def _recognised(command: str) -> recognition.Compiler:
    try:
        if toolchain := choice.locate(command):
            return recognition.recognise(toolchain)
    except store.UnavailableError as error:
        raise UsageError(f"CC names {command}, which is not usable: {error}") from error
    advice = "`make test-compilers` fetches it" if command in fetchable.COMPILERS else ""
    found = "is no program" if "/" in command else "is not on PATH"
    raise UsageError(f"CC names {command}, which {found}. {advice or 'Load its module first'}.")


def _of_compilers(
    commands: Sequence[str], given: Sequence[Recipe], label: str, for_shipping: bool
) -> list[Recipe]:
    """Each compiler under the `given` configs of its family, or else that for this node's GPUs."""
    arch = os.environ.get("OFFBENCH_ARCH") or cuda.detected_arch() or recognition.amd_arch()
    if not arch and (for_shipping or gpus.NVIDIA in gpus.vendors()):
        arch = fragments.read("clang-nvptx").default_arch
    made: dict[str, Recipe] = {}
    for command in commands:
        compiler = _recognised(command)
        suited = [r.config for r in given if compiler.suits(fragments.read(r.config).family)]
        if not (configs := suited if given else list(filter(None, [compiler.config(arch)]))):
            cause = "suits none of CONFIG" if given else "is no compiler that offbench knows"
            raise UsageError(
                f"CC names {command} ({compiler.line[:80]}), which {cause}. "
                "Give its config in CONFIG: docs/compilers.md lists them."
            )
        machine = compiler.machine * compiler.is_cross
        stem = "-".join(filter(None, [compiler.version or "unknown", machine, label]))
        for config in configs:
            # Two builds of one version are numbered in the order given.
            labels = (stem, *(f"{stem}-{number}" for number in range(2, len(commands) + 1)))
            free = (Recipe(config, each, command) for each in labels)
            recipe = next(each for each in free if each.name not in made)
            made[recipe.name] = recipe
    return list(made.values())
