"""`offbench fleet`."""

import argparse
from pathlib import Path

from offbench.analysis import selection, threshold


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", type=Path, metavar="RUN", help="run folders or CSVs, from every node")
    threshold.add_argument(parser)
    selection.add_argument(parser)
    add("--limits", type=Path, metavar="FILE", help="the site's own pass marks, in TOML")
    add("--format", choices=("table", "json", "junit"), default="table", help="(default: table)")


def main(args: argparse.Namespace) -> int:
    from offbench.analysis.readings import read_runs
    from offbench.analysis.runs import named
    from offbench.fleet import formats, limits
    from offbench.fleet.survey import survey
    from offbench.output import judgement, progress
    from offbench.output.gate import conclude

    marks, only = limits.read(args.limits) if args.limits else [], selection.asked_for(args)
    with progress.through(named(args.runs), "reading runs") as each:
        runs = read_runs(each, only)
    found = survey(runs, args.threshold, marks, only)
    checks = list(map(formats.check, found.devices))
    judgement.show("fleet", args.format, formats.document(found), formats.record(found), checks)
    return conclude("fleet", checks)
