"""The `offbench compare` subcommand."""

from __future__ import annotations

import argparse
import gc
from pathlib import Path
from typing import TYPE_CHECKING

from offbench.analysis import selection, threshold
from offbench.analysis.cases import locate
from offbench.analysis.selection import SPLITS, Selection
from offbench.errors import UsageError

if TYPE_CHECKING:
    from offbench.compare import cases


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("first", type=Path, metavar="BASE", help="a result CSV or a run folder")
    add("others", type=Path, metavar="OTHER", nargs="*", help="results to set against BASE")
    add("--by", choices=SPLITS, help="with BASE alone, what to compare (default: config)")
    add("--base", metavar="NAME", help="with BASE alone, the config, variant... to compare against")
    threshold.add_argument(parser)
    selection.add_argument(parser)
    add(
        "--format",
        choices=("table", "markdown", "csv", "json", "junit"),
        default="table",
        help="(default: table)",
    )
    add(
        "--explain",
        type=Path,
        metavar="DIR",
        help="write each changed case's source, PTX, remarks and a reproducer into this new folder",
    )
    for flag, purpose in (
        ("--changes", "print only the cases that changed"),
        ("--across-kinds", "also set GPU, emulated and host rows against each other"),
        ("--no-control", "judge the figures as measured, where the machine itself is the question"),
        ("--fail-slower", "exit 1 if a case broke or is slower beyond chance, 3 if it can't tell"),
        ("--fail-missing", "exit 1 if a case that is ok in the base has no ok counterpart"),
        ("--bisect", "for git bisect run: exit 1 if a case is slower, 125 if it can't tell"),
    ):
        add(flag, action="store_true", help=purpose)


def _read(path: Path, only: Selection, *, strict: bool = True) -> cases.Side:
    from offbench.analysis.runs import read
    from offbench.compare import cases, differences

    run = read(path, strict=strict)
    if not run.rows:
        raise UsageError(f"{path} has a header but no results. Give a run that measured something.")
    rows = only.in_places(locate(run.rows))
    recorded = differences.settings_of(run), differences.assemblers_of(run)
    return cases.Side(run.name, rows, run.programs, *recorded, run.name * run.is_unfinished)


def _comparisons(args: argparse.Namespace, only: Selection) -> list[cases.Comparison]:
    from offbench.compare import cases, within

    options = {"threshold": args.threshold, "across_kinds": args.across_kinds, "only": only}
    options["controls"] = not args.no_control
    if not args.others:
        whole, by = _read(args.first, only, strict=False), args.by or "config"
        # The first command of `offbench time` is its base.
        labels = (name.partition(".")[2] for name in whole.settings if name.startswith("commands."))
        first = next(labels, None) if by == "config" and not only.patterns.get("config") else None
        return within.compare_within(whole, by, args.base or first, **options) if whole.rows else []
    if args.by or args.base:
        raise UsageError(
            f"--by and --base compare within one file or run, but {1 + len(args.others)} were "
            "given. Leave them out, or join the files with cat."
        )
    base = _read(args.first, only)
    return [cases.compare(base, _read(other, only), **options) for other in args.others]


def main(args: argparse.Namespace) -> int:
    from offbench.compare import bisect, explain
    from offbench.compare.formats import show
    from offbench.compare.gate import Gate, allow_for_chance
    from offbench.output.gate import conclude

    gate = Gate(args.fail_slower, args.fail_missing)
    if args.bisect and any(gate):
        raise UsageError(
            "--bisect has its own exit codes: leave out --fail-slower and --fail-missing."
        )
    if args.explain:
        explain.require_empty(args.explain)
    gc.disable()  # The rows hold no cycles, and large files spend seconds on looking for some.
    try:
        only = selection.asked_for(args)
        comparisons = [each for each in _comparisons(args, only) if each.results]
        if not comparisons:
            raise only.refusal()
        allow_for_chance(comparisons, args.threshold)
        if args.explain:
            explain.write(args.explain, comparisons)
        checks = show(comparisons, gate, args.format, changes_only=args.changes)
        return bisect.exit_code(comparisons) if args.bisect else conclude("compare", checks)
    finally:
        gc.enable()
