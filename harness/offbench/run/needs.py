"""Building what a run will use, and nothing else.

The plan depends on which configs are usable and which devices they see, and only building shows
that. So a config is taken to have the devices that it is meant for until it is built, and the
needs are worked out again after each build.
"""

from collections.abc import Sequence
from dataclasses import replace

from offbench.analysis.cases import KIND_ORDER
from offbench.build import compile, own, recipes
from offbench.build.built import Build
from offbench.build.recipes import Recipe
from offbench.errors import OffbenchError
from offbench.run import program, suite, targets
from offbench.run.plan import Options
from offbench.run.targets import HOST, Target, has_gpu, intended_kind
from offbench.toolchains import gpus, store
from offbench.words import listed

# Small programs that can list a build's devices where none of the suite's can.
_SPARE_PROGRAMS = ("stream", "overhead")


def build(chosen: suite.Suite, options: Options) -> list[Target]:
    """The builds that the run uses, with their devices."""
    own.checked(chosen.folders)
    for entry in chosen.entries:
        if not entry.folder and compile.rules_of(entry.program) is None:
            raise program.unknown(entry)
    builder = _Builder(chosen, options)
    while builder.build_next():
        pass
    if not builder.targets:
        raise OffbenchError(compile.NONE_USABLE)
    # With nothing to build there is nothing to run, and the plan says for which configs.
    return builder.built() or list(builder.targets.values())


def _for_this_node(every: Sequence[Recipe], vendors: set[str]) -> list[Recipe]:
    """All but the configs for other GPUs. A compiler's only config stays, for its host rows."""
    others = [r for r in every if r.default_arch and not r.suits(vendors)]
    compilers = {targets.compiler_of(r.name) for r in every if r not in others}
    return [r for r in every if r not in others or targets.compiler_of(r.name) not in compilers]


def _expected(recipe: Recipe, vendors: set[str], device: str) -> Target:
    kind = intended_kind(recipe.name)
    kind = "host" if kind == "gpu" and not recipe.suits(vendors) else kind
    request = targets.parse_request(device)
    numbers = [word for word in request if word.isdecimal()] or [targets.default_number()]
    return Target(Build(recipe.name, recipe.folder, asked=()), targets.assumed(kind, numbers))


class _Builder:
    """`targets` has each config that may be usable, in the order in which the plan prefers them."""

    def __init__(self, chosen: suite.Suite, options: Options) -> None:
        self._suite, self._device = chosen, options.device
        self._named = bool(options.configs or recipes.compilers_given())
        self._vendors = set() if options.device == HOST else gpus.vendors()
        every = recipes.named(options.configs)
        kept = every if self._named else _for_this_node(every, self._vendors)
        if left := [r.name for r in every if r not in kept]:
            why = "no GPU was asked for" if options.device == HOST else "this node has no such GPU"
            store.say(
                f"not building {listed(left)}, as {why}. CONFIG or --config can name any config."
            )
        self._recipes = {recipe.name: recipe for recipe in kept}
        expected = (_expected(recipe, self._vendors, options.device) for recipe in kept)
        self.targets = {target.config: target for target in targets.in_order(expected)}

    def built(self) -> list[Target]:
        return [target for target in self.targets.values() if target.build.asked != ()]

    def build_next(self) -> bool:
        """Builds the first config that lacks something. False if none does."""
        used = targets.narrowed(list(self.targets.values()), self._device)
        for target in used:
            needed = self._planned(target, used) | self._for_survey(target)
            programs = needed & {entry.program for entry in self._suite.entries}
            if programs and programs <= self._suite.mpi_programs:
                needed |= self._spare()
            if missing := {name for name in needed if not target.build.was_asked(name)}:
                self._build(target, missing)
                return True
        return False

    def _planned(self, target: Target, used: Sequence[Target]) -> set[str]:
        """The programs and wrappers of the entries that may run under that config."""
        return {
            name
            for entry in self._suite.entries
            for kind in entry.on or KIND_ORDER
            if target in targets.for_entry(entry, kind, used, named=self._named)
            for name in filter(None, (entry.program, entry.wrapper))
        }

    def _for_survey(self, target: Target) -> set[str]:
        """What it takes to learn a config's devices, and why a GPU is not among them."""
        whole, kind = self.targets[target.config], intended_kind(target.config)
        names = [entry.program for entry in self._suite.entries]
        if whole.build.asked == ():  # not built yet
            # The plan turns on whether there is a GPU, and on who has the device that was named.
            decides = kind == "gpu" or (kind == "emulated" and self._device != "all")
            is_open = self._device != HOST and not has_gpu(self.built())
            return set(names[:1]) if self._named or (decides and is_open) else set()
        if whole.trouble and whole.trouble[0] != "crashed":
            return self._spare()  # Nothing that was built can list the devices.
        return {"doctor"} if kind == "gpu" and self._vendors and not has_gpu([whole]) else set()

    def _spare(self) -> set[str]:
        """It prefers one that the suite does not run, since those may be what failed."""
        names = [entry.program for entry in self._suite.entries]
        return {min(_SPARE_PROGRAMS, key=names.__contains__)}

    def _build(self, target: Target, missing: set[str]) -> None:
        asked, folders = sorted({*(target.build.asked or ()), *missing}), self._suite.folders
        own_names = {folder.name for folder in folders}
        shipped = [n for n in asked if n not in own_names and compile.rules_of(n) is not None]
        made = compile.build(
            self._recipes[target.config],
            shipped,
            tuple(folder for folder in folders if folder.name in missing),
            named=self._named,
            with_references=bool(target.of_kind("gpu")),
        )
        if made:
            is_hopeless = made.failure and not made.lost  # No other program would build either.
            made = replace(made, own_folders=folders, asked=None if is_hopeless else tuple(asked))
            (self.targets[target.config],) = targets.survey([made], self._suite)
        else:
            del self.targets[target.config]
