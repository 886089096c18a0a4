"""`offbench trace`."""

import argparse
import sys
import time
from pathlib import Path

from offbench import arguments
from offbench.errors import DeviceUnavailableError, UsageError
from offbench.trace.kinds import KINDS, NEED_HASHING, OF_CHECK

SLOWDOWN = 2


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
        "--check",
        action="store_true",
        help="first run it several times in a copy of this folder, to find faults in its mapping",
    )
    parser.add_argument(
        "--slowdown",
        type=arguments.number(lambda value: 0 < value < 1e7, "a positive number"),
        metavar="X",
        help=f"how long --check may compare data, over the program's time (default: {SLOWDOWN})",
    )
    parser.add_argument(
        "--no-hash",
        action="store_true",
        help="don't read the data, and so miss repeated and needless transfers",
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
    for kind in (kind for kind in NEED_HASHING if args.no_hash and kind in args.fail_on):
        raise UsageError(f"--fail-on {kind} needs the hashing that --no-hash turns off.")
    launch.require_outputs(program, {"--json": args.json, "--timeline": args.timeline})
    wanted = [f"--fail-on {kind}" for kind in args.fail_on if kind in OF_CHECK]
    for option in [] if args.check else wanted + ["--slowdown"] * bool(args.slowdown):
        raise UsageError(f"{option} needs --check.")
    checked = None
    if args.check:
        from offbench.trace.check import session

        checked = session.run(words, args.slowdown or SLOWDOWN, args.folder)
    records = folder.create(words, args.folder)
    reports = records.ranks == 1
    try:
        env = launch.environment(records.path, events=bool(args.timeline), hashing=hashing)
        start = time.monotonic()
        status = launch.run(words, env)
        seconds = time.monotonic() - start
        reports = reports or records.claim_report(has_failed=status != 0)
        if reports:
            found = report.recorded(words, program, status, seconds, records.path, hashing=hashing)
            found = report.judged(found, program, checked.beside(found) if checked else None)
            write.report(found, args.json, args.timeline)
            status = status or write.verdict(found, args.fail_on)
            if checked and checked.obstacle:
                print(f"offbench trace: could not check: {checked.obstacle}", file=sys.stderr)
                status = status or DeviceUnavailableError.exit_code
    finally:
        if reports:
            records.remove()
    sys.stderr.flush()
    return launch.end_by(-status) if status < 0 else status
