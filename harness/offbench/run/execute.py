"""Running one job, so that each of its cases ends with rows whatever the process does."""

import contextlib
import csv
import itertools
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from offbench.analysis.cases import FAILED, grouped
from offbench.build.built import Obstacle
from offbench.errors import UsageError
from offbench.results import reader
from offbench.results.row import Row
from offbench.run import launch, lost_cases, queries
from offbench.run.job import Job
from offbench.run.process import Process

# With exit code 2, this tag means a size that this machine has no room for, not a bad flag.
NO_ROOM = re.compile(r"^(.*)\[no-room\]$", re.MULTILINE)


def _rows_in(lines: Iterator[str], log: Callable[[str], None]) -> Iterator[Row]:
    """Picks the rows out of standard output, which runtimes and launchers write to as well."""
    header = ""
    for line in lines:
        if line.startswith("schema,"):
            header = line
        elif header and re.match(r"\d+,", line):
            # A quoted cell may go on in later lines, of which the reader takes what it needs.
            source, taken = itertools.tee(itertools.chain([line], lines))
            record = csv.reader(source)
            try:
                next(record)
                text = "".join(itertools.islice(taken, record.line_num))
                yield from reader.parse_rows(header + text, "unreadable output")
            except (csv.Error, UsageError) as error:
                log(f"{error}\n{line}")
        else:
            log(line)


def _mishap(job: Job, ended: Process, rows: Sequence[Row]) -> Obstacle | None:
    """What went wrong that the process's own rows do not tell."""
    if ended.code is None:
        return "timeout", f"stopped after {job.timeout:g} s"
    if ended.code == 0:
        return None if rows else ("crashed", "the program wrote no result")
    if ended.code == 1 and any(row.status in FAILED for row in rows):
        return None
    if ended.code == queries.EXIT_USAGE and (refusal := NO_ROOM.search(ended.messages)):
        return "skipped", refusal[1].removeprefix(f"{job.entry.program}: ")
    return "crashed", ended.ending


def execute(job: Job, log: Callable[[str], None], tick: Callable[[], None]) -> Iterator[Row]:
    """Runs the job, and gives each row as it arrives. `tick` is called while a process runs."""
    command = launch.command(job)
    if not isinstance(command, Process):
        yield from lost_cases.rows_for(job, lost_cases.cases_of(job), *command)
        return
    settings = [f"{name}={value}" for name, value in command.env.items()]
    log(f"$ {shlex.join([*settings, *command.words])}\n")
    rows = []
    with contextlib.closing(command.lines(tick)) as lines:
        for row in _rows_in(lines, log):
            rows.append(row)
            yield job.marked(row)
    log(command.messages)
    if mishap := _mishap(job, command, rows):
        yield from _make_up_for(mishap, job, command, rows, lambda one: execute(one, log, tick))


def _make_up_for(
    mishap: Obstacle, job: Job, ended: Process, rows: list[Row], run: Callable[[Job], Iterator[Row]]
) -> Iterator[Row]:
    """The cases that a sweep never reached get a process each, so that one fault costs one case."""
    status, note = mishap
    cases = lost_cases.cases_of(job, ended)
    lost = [case for case in cases if not lost_cases.was_reached(job, case, rows)]
    singles = grouped(cases, lambda case: lost_cases.narrowed(job, case).key).values()
    explained = status == "skipped"
    for alike in singles:
        own = [case for case in alike if case in lost]
        again = own == alike and len(singles) > 1
        single = lost_cases.narrowed(job, alike[0])
        for row in run(single) if again else lost_cases.rows_for(job, own, status, note):
            explained |= row.status == status
            yield row
    # No case is to blame, as after a crash on the way out. The failure still goes on record.
    if not explained:
        if len(cases) > 1:
            note = f"in a process of {len(cases)} cases, perhaps not in this one: {note}"
        suspect = lost[0] if lost else cases[-1]
        yield from lost_cases.rows_for(job, [replace(suspect, units={})], status, note)
