"""`offbench report`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from offbench.analysis.runs import load
from offbench.output import html
from offbench.report import many_runs
from offbench.report.page import check_output, write_page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a run folder or a CSV")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="the page to write (default: RUN/report.html for a folder, NAME.html for NAME.csv, "
        "./report.html for several)",
    )
    parser.add_argument(
        "--figures", type=Path, metavar="DIR", help="also write each figure there, as SVG and PNG"
    )


def _default_output(runs: Sequence[Path]) -> Path:
    if len(runs) > 1:
        return Path("report.html")
    return runs[0] / "report.html" if runs[0].is_dir() else runs[0].with_suffix(".html")


def main(args: argparse.Namespace) -> int:
    output = args.output or _default_output(args.runs)
    loaded = load(args.runs) if len(args.runs) <= many_runs.MOST_REPEATS else []
    check_output(args.runs, output)
    nodes = {row.hostname for run in loaded for row in run.rows}
    may_be_many = not loaded or len(nodes) > many_runs.MOST_REPEATS
    if may_be_many and not args.figures and (view := many_runs.view_of(args.runs)):
        name, page = view
        html.save(output, page.encode(errors="replace"))
        print(f"Wrote {output}, as a {name}: see offbench {name} --help.", file=sys.stderr)
        return 0
    write_page(loaded or load(args.runs), output, args.figures)
    also = f" and the figures in {args.figures}" if args.figures else ""
    print(f"Wrote {output}{also}", file=sys.stderr)
    return 0
