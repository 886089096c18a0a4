"""`offbench tune`."""

import argparse
from pathlib import Path

from offbench import arguments
from offbench.errors import UsageError

DEFAULT_BUDGET = 600.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] -- COMMAND..."
    add = parser.add_argument
    add(
        "--budget",
        type=arguments.number(lambda value: 0 < value < 1e7, "a positive number of seconds"),
        metavar="SECONDS",
        help=f"the longest that all trials may take (default: {DEFAULT_BUDGET:g})",
    )
    add(
        "--tolerance",
        type=arguments.number(
            lambda value: 0 <= value < 1, "a fraction from 0 to under 1, such as 1e-4"
        ),
        metavar="X",
        help="the relative change that a result may show (default: 1e-6; 0 for whole numbers)",
    )
    add(
        "--in-place",
        action="store_true",
        default=None,
        help="let trials write in the working folder, and not in a copy of it",
    )
    add("--json", type=Path, metavar="FILE", help="also write the outcome as JSON")
    add("-o", "--output", type=Path, metavar="SETTINGS", help="save the settings here, for --apply")
    add("--apply", type=Path, metavar="SETTINGS", help="run the command once, with these settings")
    add("words", nargs=argparse.REMAINDER, metavar="COMMAND", help="a program, script or launcher")


def main(args: argparse.Namespace) -> int:
    from offbench.trace.recording import launch

    words = args.words[1:] if args.words[:1] == ["--"] else args.words
    program = launch.program_of(words)
    if args.apply:
        from offbench.tune import settings

        for name in ("budget", "tolerance", "in_place", "json", "output"):
            if getattr(args, name) is not None:
                raise UsageError(f"--apply tries nothing, so leave --{name.replace('_', '-')} out.")
        settings.apply(args.apply, words)
    from offbench.tune import session

    launch.require_outputs(program, {"--json": args.json, "-o": args.output})
    return session.run(words, args.budget or DEFAULT_BUDGET, args)
