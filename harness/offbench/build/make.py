"""Runs the rules in mk/, shows what they print, and keeps each target's first error."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from offbench import project
from offbench.build import diagnostics
from offbench.toolchains import caller, fragments

Failures = dict[str, str]  # By target. That of make itself, such as a bad variable, has none.

_FAILED_TARGET = re.compile(r"make: \*\*\* \[(?:\S+: )?(\S+)\] ")


def jobs() -> int:
    """What `make -j` asked for, or the cores at hand, up to a share that suits a login node."""
    return int(os.environ.get("OFFBENCH_JOBS") or min(len(os.sched_getaffinity(0)), 16))


def _echoed(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        print(line, end="", file=sys.stderr)
        yield line


def _failures(lines: Iterable[str]) -> Failures:
    """make prints each target's output together, from the line that announces it."""
    failures: Failures = {}
    output: list[str] = []
    for line in lines:
        output = [] if re.match(r"  (CC|LD|AR) ", line) else [*output, line]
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
    salvage = ["env", f"PYTHONPATH={project.PACKAGE.parent}", sys.executable, "-S", "-m"]
    variables = {"SALVAGE": shlex.join([*salvage, "offbench.build.salvage"]), **variables}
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
        failures = _failures(_echoed(map(reword, make.stdout or ())))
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
