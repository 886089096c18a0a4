"""The command line of `offbench run`."""

import argparse
from pathlib import Path
from typing import Any

from offbench import arguments
from offbench.run.entry import MAX_LAUNCHES, MAX_SECONDS


def _launches(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= MAX_LAUNCHES):
        raise argparse.ArgumentTypeError(f"{text!r} is not from 1 to {MAX_LAUNCHES}")
    return int(text)


_seconds = arguments.number(
    lambda value: 0 < value <= MAX_SECONDS, f"a number of seconds above 0, up to {MAX_SECONDS:,}"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    names: dict[str, Any] = {"type": lambda s: s.split(","), "action": "extend", "metavar": "A,B"}
    add("--suite", metavar="NAME|FILE", help="quick, default, full, managed, or a TOML file")
    add("--device", metavar="N|host|all|auto", help="or a list such as 0,host (default: all)")
    add("--config", **names, help="the toolchains to run (default: every usable one)")
    add("--program", **names, help="only these programs of the suite, or your own, as ./DIR")
    add("--variant", **names, help="run these variants of --program, in place of a suite")
    add("--size", **names, help="run --program at these sizes, in place of a suite")
    add("--launches", type=_launches, metavar="N", help="fresh processes for each case")
    add(
        "--budget",
        type=_seconds,
        metavar="SECONDS",
        help="with several builds, time for more launches of the cases that are still unclear",
    )
    add(
        "--no-bind",
        action="store_true",
        default=None,
        help="leave the host free to move between CPUs while a GPU is timed",
    )
    add("--output", type=Path, metavar="DIR", help="the run folder (default: results/<run>)")
    add("--resume", type=Path, metavar="RUN", help="finish an interrupted run")
    add("--no-build", action="store_true", help="use the programs that are built already")
    add("--dry-run", action="store_true", help="print each process's command, and run nothing")


def main(args: argparse.Namespace) -> int:
    from offbench.run import session  # It needs libraries, and --help must not.

    return session.run(args)
