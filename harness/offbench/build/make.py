"""Runs the rules in mk/, shows their progress and messages, and keeps each target's first error."""

import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from offbench import project
from offbench.build import diagnostics
from offbench.toolchains import caller, fragments, store
from offbench.words import counted

Failures = dict[str, str]  # By target. That of make itself, such as a bad variable, has none.

_FAILED_TARGET = re.compile(r"make: \*\*\* \[(?:\S+: )?(\S+)\] ")
_STEP = re.compile(r"  (?:CC|LD|AR) (\S+) (.*)")  # The rules announce the build and the file.
_ERASE_LINE = "\r\x1b[K"


def jobs() -> int:
    """What `make -j` asked for, or the cores at hand, up to a share that suits a login node."""
    return int(os.environ.get("OFFBENCH_JOBS") or min(len(os.sched_getaffinity(0)), 16))


def _shown(lines: Iterable[str]) -> Iterator[str]:
    """Prints every message. Unless V=1, the steps share one line on a terminal, or two in a log."""
    verbose = os.environ.get("V") == "1"
    in_place = sys.stderr.isatty() and os.environ.get("TERM") != "dumb" and not verbose
    erase, name, steps, start = _ERASE_LINE * in_place, "", 0, time.monotonic()
    try:
        for line in lines:
            if verbose or not (step := _STEP.match(line)):
                print(erase + line, end="", file=sys.stderr, flush=True)
            else:
                name, steps = step[1], steps + 1
                if in_place:
                    width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                    text = f"setup: building {name} [{steps}] {step[2]}"[: width - 1]
                    print(erase + text, end="", file=sys.stderr, flush=True)
                elif steps == 1:
                    store.say(f"building {name}")
            yield line
    finally:
        print(erase, end="", file=sys.stderr, flush=True)
    if steps:
        store.say(f"{name} took {counted(steps, 'step')} and {time.monotonic() - start:.0f} s")


def _failures(lines: Iterable[str]) -> Failures:
    """make prints each target's output together, from the line that announces it."""
    failures: Failures = {}
    output: list[str] = []
    for line in lines:
        output = [] if _STEP.match(line) else [*output, line]
        if re.search(r"^make: \*\*\*|: \*\*\* .*Stop\.$", line):
            target = _FAILED_TARGET.match(line)
            failures.setdefault(target[1] if target else "", next(diagnostics.errors(output)))
            output = []
    return failures


def run(
    variables: Mapping[str, str],
    env: Mapping[str, str],
    goal: str = "programs",
    reword: Callable[[str], str] = str,
    rules: str = "programs.mk",
) -> Failures:
    """Empty if the goal was made."""
    run_module = ["env", f"PYTHONPATH={project.PACKAGE.parent}", sys.executable, "-S", "-m"]
    variables = {"RUN_MODULE": shlex.join(run_module), **variables}
    command = fragments.make_command(rules, variables)
    with subprocess.Popen(
        [*command, f"--jobs={jobs()}", "--keep-going", "--output-sync=target", goal],
        env=caller.environment({"LANGUAGE": "en", **env}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as make:
        failures = _failures(_shown(map(reword, make.stdout or ())))
    return (failures or {"": f"make exited with {make.returncode}"}) if make.returncode else {}


def first(failures: Failures) -> str:
    return next(iter(failures.values()), "")


def by_program(failures: Failures, folder: Path) -> tuple[dict[str, str], str]:
    """The first error of each program in `folder`, and the first that belongs to none."""
    found: dict[str, str] = {}
    stray = dict(failures)
    for listing in sorted(folder.glob("obj/*.objects")):
        names, objects = (
            (listing.stem, f"lib{listing.stem}-openacc.so"),
            listing.read_text().split(),
        )
        for target, error in failures.items():
            if target in objects or Path(target).name in names:
                found[listing.stem] = found.get(listing.stem, error)
                stray.pop(target, None)
    return found, first(stray)
