"""Working through a plan, with progress on standard error."""

import itertools
import time
from collections.abc import Sequence
from dataclasses import replace

from rich.console import Console
from rich.progress import Progress

from offbench.analysis.cases import FAILED, case_key
from offbench.output.progress import bar
from offbench.results.row import Row
from offbench.run.execute import execute
from offbench.run.folder import RunFolder
from offbench.run.job import Job
from offbench.words import joined

# Another launch of such a case would cost time and tell nothing new.
SETTLED = ("skipped", "timeout", "build-failed")


def _with_compiler(row: Row, earlier: Sequence[Row]) -> Row:
    """A stand-in takes its own benchmark's: under one config, Fortran has another compiler."""
    twins = (r for r in earlier if (r.config, r.benchmark) == (row.config, row.benchmark))
    twin = next((known for known in itertools.chain([row], twins) if known.compiler), row)
    build = ("compiler", "compiler_version", "flags")
    return replace(row, **{column: getattr(twin, column) for column in build})


def _run_step(job: Job, launch: int, folder: RunFolder, progress: Progress) -> list[Row]:
    start = time.monotonic()
    # Two entries of a suite may cover the same case, and each process is a launch of its own.
    latest = {(row.config, row.device, case_key(row)): row.launch for row in folder.finished_rows}
    for row in execute(job, folder.log, progress.refresh):
        number = max(launch, latest.get((row.config, row.device, case_key(row)), 0) + 1)
        folder.add(replace(_with_compiler(row, folder.rows), launch=number))
    return folder.finish(job.key, launch, time.monotonic() - start)


def run(
    steps: Sequence[tuple[Job, int]], folder: RunFolder, console: Console, stage: str = ""
) -> None:
    """A terminal gets a bar and a line for each failure; a log file gets a line for each step.

    `stage` says how far the run is, where these steps are only a few of it.
    """
    with bar(console) as progress:
        task = progress.add_task("", total=len(steps))
        for index, (job, launch) in enumerate(steps):
            first = folder.rows_of(job.key, 1)
            settled = first and all(row.status in SETTLED for row in first)
            if settled or folder.rows_of(job.key, launch) is not None:
                continue
            label = job.label + (f", launch {launch}" if launch > 1 else "")
            shown = joined(stage, label, by=": ")
            progress.update(task, completed=index, description=shown, refresh=True)
            rows = _run_step(job, launch, folder, progress)
            statuses = ", ".join(dict.fromkeys(row.status for row in rows))
            failed = any(row.outcome in FAILED for row in rows)
            if failed or not console.is_interactive:
                line = f"[{stage or f'{index + 1}/{len(steps)}'}] {label}: {statuses}"
                line += f", {folder.seconds_of(job.key, launch):.1f} s"
                console.print(line, style="red" if failed else "", soft_wrap=True)
