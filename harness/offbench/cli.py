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
from typing import Any, Optional, Sequence

from offbench.errors import OffbenchError
from offbench.project import version

COMMANDS = {
    "run": "run a suite on every device and the host",
    "compare": "say what changed between results, beyond noise",
    "history": "name the run in which each case stepped, and slow drifts",
    "fleet": "set each GPU of each node against the others of its model",
    "export": "write a run in the format of another tool",
    "summary": "print a run's scoreboard and findings again",
    "report": "write results as one self-contained HTML page",
    "doctor": "say why OpenMP code does not run on the GPU, and what fixes it",
    "trace": "run your own program, and say what it did on the GPU",
    "tune": "find the settings that make your own program faster, with no rebuild",
    "time": "measure your own programs, and say which regions are faster or slower",
    "scaling": "project a run's speeds to many GPUs, with a model of SUMMA",
    "new": "start a benchmark for a kernel of your own",
    "cc": "call a config's compiler, with its offload flags and run path",
}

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


def _parser(chosen: Optional[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="offbench", description="OpenMP target offload benchmarks, with proof."
    )
    parser.add_argument("--version", action="version", version=f"offbench {version()}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    subparsers.required = True
    for name, purpose in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=purpose, description=purpose)
        if name == chosen:
            module = importlib.import_module(f"offbench.{name}.command")
            module.add_arguments(subparser)
            subparser.set_defaults(main=module.main)
    return parser


def _fail(chosen: Optional[str], message: object, exit_code: int, cause: object = None) -> int:
    """Whichever command met it, a reader that left or a full disk has its own exit code."""
    if isinstance(cause, BrokenPipeError):
        return 128 + signal.SIGPIPE
    with contextlib.suppress(_LostOutput):
        name = f"offbench {chosen}" if chosen else "offbench"
        print(f"{name}: {message}", file=sys.stderr, flush=True)
    no_room = isinstance(cause, OSError) and cause.errno in _NO_ROOM
    return _NOT_WRITTEN if no_room and exit_code == 1 else exit_code


def main(argv: Optional[Sequence[str]] = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    chosen = command_in(arguments)
    if sys.stdout is sys.__stdout__:
        sys.stdout, sys.stderr = _guarded(sys.stdout, os.O_RDONLY), _guarded(sys.stderr, os.O_RDWR)
    try:
        try:
            args = _parser(chosen).parse_args(arguments)
            return int(args.main(args))
        finally:
            sys.stdout.flush()
    except _LostOutput as error:
        return _fail(chosen, error, _NOT_WRITTEN, error.__cause__)
    except OffbenchError as error:
        return _fail(chosen, error, error.exit_code, error.__context__)
    except OSError as error:
        return _fail(chosen, error, _NOT_WRITTEN if error.errno in _NO_ROOM else 2, error)
    except ModuleNotFoundError as error:
        return _fail(chosen, f"needs the Python library {error.name}, which is not installed.", 1)
    except KeyboardInterrupt as stop:  # It may carry the number of another signal.
        return 128 + int(stop.args[0] if stop.args else signal.SIGINT)
