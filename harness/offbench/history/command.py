"""`offbench history`."""

import argparse
import sys
from pathlib import Path

from offbench.analysis import selection, threshold
from offbench.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", type=Path, metavar="RUN", help="run folders or CSVs, one for each night")
    threshold.add_argument(parser)
    selection.add_argument(parser)
    add("--fail-slower", action="store_true", help="exit 1 if a case is still slower, or broken")
    add("--format", choices=("table", "json", "junit"), default="table", help="(default: table)")
    add(
        "-o",
        "--output",
        type=Path,
        default=Path("history.html"),
        metavar="PAGE",
        help="the page of plots to write (default: %(default)s)",
    )


def main(args: argparse.Namespace) -> int:
    from offbench.analysis.readings import read_runs
    from offbench.analysis.runs import files_of, named
    from offbench.history import page, tables
    from offbench.history.changes import history_of
    from offbench.history.checks import checks_of
    from offbench.history.shapes import FEWEST_RUNS
    from offbench.output import html, judgement, progress
    from offbench.output.gate import conclude

    runs = named(args.runs)
    if len(runs) < FEWEST_RUNS:
        raise UsageError(
            f"too few runs to judge: it takes {FEWEST_RUNS} to tell a change from noise, and got "
            f"{len(runs)}. Give more, or use offbench compare."
        )
    html.check_page(args.output, [file for path, _ in runs for file in files_of(path)])
    with progress.through(runs, "reading runs") as each:
        read = read_runs(each, selection.asked_for(args))
    history = history_of(read, args.threshold)
    checks = checks_of(history)
    judgement.show("history", args.format, tables.document(history), tables.record(history), checks)
    html.save_page(args.output, page.html_text(history))
    print(f"Wrote {args.output}", file=sys.stderr)
    return conclude("history", checks) if args.fail_slower else 0
