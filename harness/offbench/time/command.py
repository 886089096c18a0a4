"""`offbench time`."""

import argparse
import shlex
import string
from pathlib import Path

from offbench.analysis import threshold
from offbench.errors import UsageError

_MOST_LAUNCHES = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "commands",
        nargs="+",
        metavar="COMMAND",
        help="a program and its arguments in one string, for no shell; the first is the base",
    )
    add(
        "--launches",
        type=_launches,
        default=5,
        metavar="N",
        help="of each command with no tracing, and as many with it (default: 5)",
    )
    add(
        "--name", type=_name, help="the `benchmark` of the rows (default: the first program's name)"
    )
    add("--label", metavar="A,B", help="the `config` of each command (default: A, B and so on)")
    add(
        "--output", type=Path, metavar="DIR", help="the run folder (default: a new one in results/)"
    )
    threshold.add_argument(parser)
    add(
        "--fail-slower",
        action="store_true",
        help="exit 1 if the whole or a region is slower or has left the device, 3 if it can't tell",
    )


def _launches(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and 1 <= int(text) <= _MOST_LAUNCHES):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 to {_MOST_LAUNCHES}")
    return int(text)


def _name(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise argparse.ArgumentTypeError(f"{text!r} is empty, or has a control character")
    return text.strip()


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError as error:
        raise UsageError(f"{command!r} can't be split into words: {str(error).lower()}.") from None


def _labels(given: str | None, count: int) -> list[str]:
    if given is None:
        letters = string.ascii_uppercase
        return [letters[i] if count <= len(letters) else f"A{i + 1}" for i in range(count)]
    labels = [label.strip() for label in given.split(",")]
    if (
        len(set(labels)) != count
        or len(labels) != count
        or not all(labels)
        or not given.isprintable()
    ):
        raise UsageError(f"--label needs {count} different names, one for each command: {given!r}.")
    return labels


def main(args: argparse.Namespace) -> int:
    from offbench.time import session

    if args.fail_slower and len(args.commands) < 2:
        raise UsageError("--fail-slower needs two commands. For two runs, use `offbench compare`.")
    labels = _labels(args.label, len(args.commands))
    return session.run(dict(zip(labels, map(_words, args.commands), strict=True)), args)
