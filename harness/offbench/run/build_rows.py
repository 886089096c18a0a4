"""build.csv: what the programs of a run cost to build, as rows like any others.

They are kept out of results.csv so that they can neither fail nor satisfy a gate on speed.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from offbench.build.built import costs_in
from offbench.results import writer
from offbench.results.row import Row
from offbench.run.job import Job

FILE = "build.csv"
_SIZE = "device_code_kib"


def _rows(job: Job, measured: Sequence[Row]) -> Iterator[Row]:
    name, config = job.entry.program, job.target.config
    program = job.target.program(name)
    own = (row for row in measured if (row.benchmark, row.config) == (name, config))
    if program and (like := next((row for row in own if row.compiler), None)):
        for metric, value in costs_in(program.parent).get(program.name, {}).items():
            exact = value if metric == _SIZE else None  # one time says nothing of its noise
            yield Row(
                benchmark="build",
                variant=name,
                config=config,
                compiler=like.compiler,
                compiler_version=like.compiler_version,
                flags=like.flags,
                hostname=like.hostname,
                device="host",
                device_kind="host",
                status="ok",
                metric=metric,
                unit="KiB" if metric == _SIZE else "s",
                value=value,
                ci_low=exact,
                ci_high=exact,
                program_hash=like.program_hash,
                started=like.started,
            )


def write(folder: Path, jobs: Sequence[Job], measured: Sequence[Row]) -> None:
    programs = {(job.entry.program, job.target.config): job for job in jobs}
    rows = [row for job in programs.values() for row in _rows(job, measured)]
    if rows:
        text = writer.header_line() + "".join(map(writer.row_line, rows))
        (folder / FILE).write_text(text, encoding="utf-8", errors="replace", newline="")
