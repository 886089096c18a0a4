"""The `offbench` command: picks the subcommand and turns failures into exit codes.

Each subcommand is a module `offbench.<name>.command` with `add_arguments(parser)` and
`main(args)`. Only the chosen one is imported, and it imports its libraries in `main`, so that
`--help` needs none. This module runs under Python 3.6 too, for `--help` and `--version`.
"""

import argparse
import contextlib
import errno
import importlib
import io
import itertools
import os
import signal
import sys
import traceback
from typing import Any, Iterator, Optional, Sequence

from offbench.errors import UNTESTABLE, OffbenchError
from offbench.project import version

_TASKS = {
    "measure this machine and its compilers": {
        "run": "run a suite on every device and the host",
        "doctor": "say why OpenMP code does not run on the GPU, and what fixes it",
    },
    "work on your own program": {
        "trace": "run your own program, and say what it did on the GPU",
        "time": "measure your programs, and say which regions are faster or slower",
        "tune": "find the settings that make your program faster, with no rebuild",
        "cc": "call a config's compiler, with its offload flags and run path",
        "new": "start a benchmark for a kernel of your own",
    },
    "find what changed": {
        "compare": "say what changed between results, beyond noise",
        "history": "name the run in which each case stepped, and slow drifts",
        "fleet": "set each GPU of each node against the others of its model",
    },
    "show results": {
        "summary": "print a run's scoreboard and findings again",
        "report": "write results as one self-contained HTML page",
        "export": "write a run in the format of another tool",
        "scaling": "project a run's speeds to many GPUs, with a model of SUMMA",
    },
}
COMMANDS = {name: purpose for task in _TASKS.values() for name, purpose in task.items()}

_NOT_WRITTEN = 4
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _LostOutput(BaseException):
    """Not an OSError, which argparse would swallow and rich would turn into exit code 1."""


class _StandardFile(io.FileIO):
    """Stops the command at the first write that fails, and drops the rest."""

    failed = False

    def write(self, data: Any) -> int:
        try:
            return len(data) if self.failed else super().write(data)
        except OSError as error:
            self.failed = True
            raise _LostOutput(f"can't write the output: {error.strerror}.") from error


def _guarded(stream: Any, if_closed: int) -> io.TextIOWrapper:
    stream = stream or os.fdopen(os.open(os.devnull, if_closed), "w", closefd=False)
    file = io.BufferedWriter(_StandardFile(stream.fileno(), "w", closefd=False))
    by_line = stream.line_buffering or getattr(stream, "write_through", False)
    errors = stream.errors if stream.encoding.lower() == "utf-8" else "backslashreplace"
    return io.TextIOWrapper(file, stream.encoding, errors, line_buffering=by_line)


def command_in(arguments: Sequence[str]) -> Optional[str]:
    return arguments[0] if arguments and arguments[0] in COMMANDS else None


def only_asks(arguments: Sequence[str]) -> bool:
    """Whether they have `--version`, `-h` or `--help`, which argparse lets users cut short."""
    return any(
        word == "-h" or (len(word) > 2 and "--help".startswith(word)) or word == "--version"
        for word in itertools.takewhile(lambda word: word != "--", arguments)
    )


def _bisects(arguments: Sequence[str]) -> bool:
    asked = any(len(word) > 3 and "--bisect".startswith(word) for word in arguments)
    return asked and command_in(arguments) == "compare"


@contextlib.contextmanager
def skipping_commits(arguments: Sequence[str]) -> Iterator[None]:
    """Under `compare --bisect`, a fault of any kind must not blame the commit, as 1 and 2 would."""
    try:
        yield
    except SystemExit as stop:
        if not _bisects(arguments) or stop.code in (0, 128 + signal.SIGINT):
            raise
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
        sys.exit(UNTESTABLE)
    except Exception:
        if not _bisects(arguments):
            raise
        traceback.print_exc()
        sys.exit(UNTESTABLE)


def _parser(chosen: Optional[str]) -> argparse.ArgumentParser:
    lines = ["OpenMP target offload benchmarks, with proof."]
    for task, commands in _TASKS.items():
        lines += ["", f"{task}:", *(f"  {name:9}{purpose}" for name, purpose in commands.items())]
    parser = argparse.ArgumentParser(
        prog="offbench",
        description="\n".join(lines),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"offbench {version()}")
    subparsers = parser.add_subparsers(
        dest="command", metavar="COMMAND", help="one of the above. Each takes --help"
    )
    subparsers.required = True
    for name, purpose in COMMANDS.items():
        subparser = subparsers.add_parser(name, description=purpose)
        if name == chosen:
            module = importlib.import_module(f"offbench.{name}.command")
            module.add_arguments(subparser)
            subparser.set_defaults(main=module.main)
    return parser


def _fail(arguments: Sequence[str], message: object, exit_code: int, cause: object = None) -> int:
    """Whichever command met it, a reader that left or a full disk has its own exit code."""
    if isinstance(cause, BrokenPipeError):
        return 128 + signal.SIGPIPE
    chosen = command_in(arguments)
    with contextlib.suppress(_LostOutput):
        name = f"offbench {chosen}" if chosen else "offbench"
        print(f"{name}: {message}", file=sys.stderr, flush=True)
    if _bisects(arguments):
        return UNTESTABLE
    no_room = isinstance(cause, OSError) and cause.errno in _NO_ROOM
    return _NOT_WRITTEN if no_room and exit_code == 1 else exit_code


def _run(arguments: Sequence[str]) -> int:
    if sys.stdout is sys.__stdout__:
        sys.stdout, sys.stderr = _guarded(sys.stdout, os.O_RDONLY), _guarded(sys.stderr, os.O_RDWR)
    try:
        try:
            args = _parser(command_in(arguments)).parse_args(arguments)
            return int(args.main(args))
        finally:
            sys.stdout.flush()
    except _LostOutput as error:
        return _fail(arguments, error, _NOT_WRITTEN, error.__cause__)
    except OffbenchError as error:
        return _fail(arguments, error, error.exit_code, error.__context__)
    except OSError as error:
        return _fail(arguments, error, _NOT_WRITTEN if error.errno in _NO_ROOM else 2, error)
    except ModuleNotFoundError as error:
        return _fail(
            arguments, f"needs the Python library {error.name}, which is not installed.", 1
        )
    except KeyboardInterrupt as stop:  # It may carry the number of another signal.
        return 128 + int(stop.args[0] if stop.args else signal.SIGINT)


def main(argv: Optional[Sequence[str]] = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    with skipping_commits(arguments):
        return _run(arguments)
