"""`offbench cc`: becomes a config's compiler, with its offload flags and its run path."""

import argparse
import hashlib
import itertools
import os
import re
import signal
from pathlib import Path

from offbench import project
from offbench.build import compile, own, recipes
from offbench.build.languages import CXX, FORTRAN
from offbench.cc import inputs
from offbench.errors import UsageError
from offbench.toolchains import caller, fragments, libraries, store

_HOST_DEBUGGING = ["--start-no-unused-arguments", "-Xarch_device", "-g0"]
_HOST_DEBUGGING += ["--end-no-unused-arguments"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Any other option is the compiler's, so this parser must not know one when it sees it.
    parser.prefix_chars = "\0"
    parser.add_argument("words", nargs=argparse.REMAINDER)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="offbench cc",
        usage="%(prog)s [--config NAME] ARGS...",
        description="Calls a config's compiler for C, C++ or Fortran, as the files require, with "
        "its offload flags and its run path. All other arguments go to the compiler.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--config", metavar="NAME", help="(default: the first that is usable, GPUs first)"
    )
    return parser


def _choose(config: str | None, given: inputs.CompilerInputs) -> tuple[compile.Configured, str]:
    def rank(recipe: recipes.Recipe) -> tuple[bool, int]:
        lacks_openacc = given.openacc and not fragments.read(recipe.config).has_openacc
        return lacks_openacc, recipes.preference(recipe.name)

    language, reasons = given.driver, []
    for recipe in sorted(recipes.named([config] if config else [], for_shipping=True), key=rank):
        try:
            configured = compile.prepare(recipe)
        except store.UnavailableError as error:
            reasons.append(f"{recipe.name} is not usable: {error}")
            continue
        if compiler := language.compiler(configured.chosen):
            return configured, compiler
        reasons.append(f"{recipe.name}: {language.lack(configured.chosen)}.")
    raise UsageError("\n".join(reasons))


def _run_path(configured: compile.Configured) -> Path:
    """Among the tools, so that the user's programs outlive `make clean`."""
    digest = hashlib.sha256(repr(sorted(configured.chosen.runtime.items())).encode()).hexdigest()
    folder = project.notes_folder() / "runtimes" / f"{configured.recipe.config}-{digest[:8]}"
    if not all((folder / name).is_symlink() for name in configured.chosen.runtime):
        with store.tool_lock(folder.name):
            libraries.link_into(folder, configured.chosen.runtime)
    return folder


def _for_offload_lto(words: list[str]) -> list[str]:
    """Clang 19's device link is optimised even where the rest is not. It then crashes on -O0,
    though not when that is just the default, and ptxas refuses its debugging information."""
    levels = [word for word in words if word.startswith("-O")]
    if levels[-1:] not in ([], ["-O0"]):
        return words
    debugs = any(word.startswith("-g") for word in words)
    return [word for word in words if word not in levels] + _HOST_DEBUGGING * debugs


def main(args: argparse.Namespace) -> int:
    caller.refuse_to_nest(args.words)
    ours: list[str] = []
    words: list[str] = []
    for before, word in itertools.pairwise(["", *args.words]):
        is_ours = before == "--config" or re.match(r"--config(=|$)|(-h|--help)$", word)
        (ours if is_ours else words).append(word)
    config = _parser().parse_args(ours).config
    if not words:
        raise UsageError("give the compiler's arguments, as in `offbench cc -O2 app.c -o app`.")
    own.require_sources("compile a file")
    given = inputs.of(words)
    configured, compiler = _choose(config, given)
    flags, link_flags, fortran_link_flags = fragments.flags(
        configured.variables, configured.env, openacc=given.openacc
    )
    words, last = _for_offload_lto(words) if "-foffload-lto" in flags else words, []
    if given.links:
        flags += [*link_flags, "-Wl,-rpath", "-Xlinker", str(_run_path(configured))]
        flags += fortran_link_flags if FORTRAN in given.languages else []
        # An RPATH, unlike a RUNPATH, also serves what those libraries load in turn. This comes
        # last, because mpicc asks for a RUNPATH.
        last = ["-Wl,--disable-new-dtags"]
        last += ["-lstdc++", "-lm"] if CXX in given.languages and given.driver != CXX else []
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that.
    os.execve(
        compiler, [compiler, *flags, *words, *last], os.environ | caller.INSIDE | configured.env
    )
