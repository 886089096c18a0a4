"""`offbench time` from start to end."""

import argparse
import importlib
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from offbench.output import progress
from offbench.output.gate import Check, Outcome, conclude
from offbench.output.text import terminal, write
from offbench.report.content import Paragraph
from offbench.run import record
from offbench.run.folder import RESULTS, RunFolder, shown, start_run, write_description
from offbench.time import rows, samples, tables
from offbench.time.rows import Side
from offbench.trace.recording import folder as records
from offbench.trace.recording import launch
from offbench.trace.reruns import launches

_SHELL_WORDS = {"|", "||", "&&", ";", "&", "<", ">", ">>", "2>", "2>&1"}


def run(commands: Mapping[str, Sequence[str]], args: argparse.Namespace) -> int:
    programs = [launch.program_of(words) for words in commands.values()]
    if len(commands) > 1:  # It needs SciPy, whose absence should show before the launches.
        importlib.import_module("offbench.time.verdicts")
    for word in sorted(_SHELL_WORDS.intersection(w for words in commands.values() for w in words)):
        print(
            f"offbench time: no shell reads the command, so {word} is an argument.", file=sys.stderr
        )
    with launches.launcher("time", _home(commands)) as launcher:
        options = {"launches": args.launches}
        described = record.of_machine("") | {"suite": {"name": "time"}, "options": options}
        folder = RunFolder(start_run(args.output, "time", described))
        sides = [Side(label, words, str(described["started"])) for label, words in commands.items()]
        try:
            _measure(launcher, sides, args.launches)
            described["finished"] = record.now()
        finally:
            name = args.name or (sides[0].program or programs[0]).name
            for row in (row for side in sides for row in rows.of(side, name)):
                folder.add(row)
            write_description(folder.path, described | rows.description(sides, name))
    return _judge(sides, folder, args)


def _home(commands: Mapping[str, Sequence[str]]) -> Path:
    """The working folder, if any command may need it."""
    homes = [records.home_for(words) for words in commands.values()]
    return Path.cwd() if Path.cwd() in homes else homes[0]


def _measure(launcher: launches.Launcher, sides: Sequence[Side], count: int) -> None:
    """Reading a trace takes a while, so the launches with none all come first."""
    order = [sides[index] for _, index in launches.interleaved(len(sides), count)]
    steps = [(side, "the warm-up") for side in sides]
    steps += [(side, kind) for kind in ("a launch", "a traced launch") for side in order]
    with progress.through(steps, "launches") as each:
        for side, kind in (step for step in each if not step[0].failure):
            done = launcher.run(side.words, {}, traced=kind == "a traced launch")
            if done.code != 0:
                side.failure = f"{kind} failed, {done.ending}"
            elif done.trace:
                side.samples.append(samples.of(done.trace))
            elif kind == "a launch":
                side.seconds.append(done.seconds)


def _judge(sides: Sequence[Side], folder: RunFolder, args: argparse.Namespace) -> int:
    blocks = list(tables.overview(sides))
    checks = [Check(s.label, rows.WHOLE, Outcome.FAILED, s.failure) for s in sides if s.failure]
    working = [side for side in sides if not side.failure]
    if len(working) > 1 and working[0] is sides[0]:
        from offbench.time import verdicts

        judged = verdicts.of(working, folder.rows, args.threshold)
        blocks += [block for each in judged for block in each.document()]
        checks += [check for each in judged for check in each.checks() if args.fail_slower]
    else:
        blocks += [block for side in working for block in tables.regions_of(side)]
    blocks.append(Paragraph(f"Results  {shown(Path(folder.path, RESULTS))}"))
    write(terminal().render(blocks), "table")
    return conclude("time", checks)
