"""`offbench summary`."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a run folder or a CSV")
    parser.add_argument("--all", action="store_true", help="also every program's details")


def main(args: argparse.Namespace) -> int:
    from rich.console import Console

    from offbench.analysis.runs import load
    from offbench.summary import text

    (results,) = load([args.run])
    is_cut = text.show(results, Console(), in_full=args.all)
    print(f"\nCases    {text.tally(results.rows)}")
    if is_cut:
        print(text.details_line(str(args.run)))
    return 0
