"""What the Makefile's verbs call: `python -m offbench.build VERB ...`."""

import argparse
import os
import signal
from collections.abc import Callable
from pathlib import Path

from offbench import project
from offbench.build import bundle, compile, install, lint
from offbench.build.built import Build
from offbench.errors import OffbenchError
from offbench.toolchains import cuda, python, store

# What `make test` was given must not reach the builds that the tests make for themselves.
_MAKE_SETTINGS = ["MAKEFLAGS", "MAKELEVEL", "MFLAGS", "CONFIG", "LABEL", "PROGRAMS", "EXTRA_CFLAGS"]
_MAKE_SETTINGS += ["OFFBENCH_LABEL", "OFFBENCH_CC"]


def _build(args: argparse.Namespace) -> int:
    made = compile.build_each(args.words, args.programs.split())
    complaints = [complaint for build in made for complaint in build.complaints()]
    for complaint in complaints:
        store.say(complaint)
    return int(bool(complaints))


def _test(args: argparse.Namespace) -> int:
    interpreter = python.interpreter_with(python.requirements("test"))
    env = {name: value for name, value in os.environ.items() if name not in _MAKE_SETTINGS}
    if os.environ.get("OFFBENCH_LABEL"):
        env.pop("OFFBENCH_EXTRA_CFLAGS", None)  # They were meant for the labelled build.
    os.chdir(project.ROOT)
    # On a GPU, one test would see the memory that another holds.
    words = args.words or ([] if cuda.detected_arch() else ["--numprocesses=2", "--dist=loadfile"])
    os.execve(interpreter, [str(interpreter), "-m", "pytest", *words], env)


def _shippable(names: list[str]) -> list[Build]:
    python.enter_environment()  # The libraries to ship are those of the running Python.
    made = compile.build_each(names, for_shipping=True)
    if complaints := [complaint for build in made for complaint in build.complaints()]:
        raise OffbenchError(complaints[0])
    return made


def _bundle(args: argparse.Namespace) -> int:
    bundle.write(_shippable(args.words), with_mpi=args.with_mpi)
    return 0


def _install(args: argparse.Namespace) -> int:
    install.write(_shippable(args.words), Path(args.prefix).expanduser())
    return 0


_VERBS: dict[str, Callable[[argparse.Namespace], int]] = {
    "build": _build,
    "test": _test,
    "bundle": _bundle,
    "install": _install,
    "lint": lambda args: lint.lint(args.words),
    "format": lambda args: lint.format_files(args.words),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m offbench.build")
    parser.add_argument("verb", choices=_VERBS)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--programs", default="")
    parser.add_argument("--prefix")
    parser.add_argument("--with-mpi", action="store_true")
    args = parser.parse_args()
    try:
        return _VERBS[args.verb](args)
    except OffbenchError as error:
        store.say(str(error))
        return error.exit_code
    except OSError as error:
        store.say(str(error))
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
