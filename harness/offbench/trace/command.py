"""`offbench trace`."""

import argparse
import os
import sys
from pathlib import Path

from offbench.errors import UsageError
from offbench.trace.kinds import KINDS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] -- COMMAND..."
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write all of it as JSON")
    parser.add_argument("--timeline", type=Path, metavar="FILE", help="write a file for Perfetto")
    parser.add_argument(
        "--fail-on",
        type=_kinds,
        action="extend",
        default=[],
        metavar="KIND,...",
        help=f"exit with 1 on such a finding: {', '.join(KINDS)}",
    )
    parser.add_argument(
        "--no-hash", action="store_true", help="don't read the data, and so miss repeated transfers"
    )
    parser.add_argument(
        "--folder",
        type=Path,
        metavar="DIR",
        help="where processes keep their records meanwhile; a job's nodes must share it",
    )
    parser.add_argument(
        "words", nargs=argparse.REMAINDER, metavar="COMMAND", help="a program, script or launcher"
    )


def _kinds(text: str) -> list[str]:
    kinds = [kind.strip() for kind in text.split(",")]
    for unknown in (kind for kind in kinds if kind not in KINDS):
        raise argparse.ArgumentTypeError(f"{unknown!r} is not one of {', '.join(KINDS)}")
    return kinds


def main(args: argparse.Namespace) -> int:
    from offbench.trace import report
    from offbench.trace.output import write
    from offbench.trace.recording import folder, launch

    words = args.words[1:] if args.words[:1] == ["--"] else args.words
    program, hashing = launch.program_of(words), not args.no_hash
    _check(args, program)
    records = folder.create(words, args.folder)
    reports = records.ranks == 1
    try:
        env = launch.environment(records.path, events=bool(args.timeline), hashing=hashing)
        status = launch.run(words, env)
        reports = reports or records.claim_report(has_failed=status != 0)
        if reports:
            found = report.of(words, program, status, records.path, hashing=hashing)
            write.report(found, args.json, args.timeline)
            status = status or write.verdict(found, args.fail_on)
    finally:
        if reports:
            records.remove()
    sys.stderr.flush()
    return launch.end_by(-status) if status < 0 else status


def _check(args: argparse.Namespace, program: Path) -> None:
    """Before the run, which may be long."""
    if args.no_hash and "repeated-transfer" in args.fail_on:
        raise UsageError("--fail-on repeated-transfer needs the hashing that --no-hash turns off.")
    outputs = [path for path in (args.json, args.timeline) if path]
    if len({path.resolve() for path in [*outputs, program]}) <= len(outputs):
        raise UsageError("--json, --timeline and the program must be different files.")
    for path in outputs:
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise UsageError(f"{path} can't be written. Name a file in a folder that exists.")
