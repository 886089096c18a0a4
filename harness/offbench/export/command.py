"""`offbench export`."""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from offbench.analysis import selection
from offbench.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a run folder or a CSV")
    parser.add_argument("--format", choices=("google-benchmark",), required=True)
    selection.add_argument(parser)


def main(args: argparse.Namespace) -> int:
    from offbench.analysis.runs import read
    from offbench.analysis.series import series_in
    from offbench.export import google
    from offbench.output.text import write

    run, only = read(args.run), selection.asked_for(args)
    timed, left_out = [], Counter[str]()
    for case, series in series_in(run.rows, only):
        if series.status == "ok" and google.is_timed(series):
            timed.append((case, series))
        else:
            left_out["not a time or a rate" if series.status == "ok" else series.status] += 1
    if only.patterns and not (timed or left_out):
        raise only.refusal()
    if not timed:
        raise UsageError(
            f"{args.run} has no time or rate that is ok, so there is nothing to export."
        )
    write([json.dumps(google.document(run, timed), indent=2), "\n"], args.format)
    if left_out:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in left_out.items())
        print(f"offbench export: figures left out: {counts}.", file=sys.stderr)
    return 0
