"""Writes a trace to the terminal and to the files that were asked for, and ends `--fail-on`."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from offbench.output.gate import Check, Outcome, conclude
from offbench.output.text import terminal
from offbench.trace.kinds import GPU_ONLY
from offbench.trace.output import summary, timeline
from offbench.trace.records.coverage import EMULATED
from offbench.trace.report import TraceReport
from offbench.words import counted


def report(found: TraceReport, json_file: Path | None, timeline_file: Path | None) -> None:
    """Standard output is the program's. The files come first, in case the terminal is gone."""
    try:
        if json_file:
            _save(json_file, [json.dumps(found.as_json(), indent=2), "\n"])
        if timeline_file:
            _save(timeline_file, timeline.lines(found))
    finally:
        sys.stderr.write("\n" + "".join(terminal(stderr=True).render(summary.document(found))))


def _save(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(lines)


def verdict(found: TraceReport, kinds: Sequence[str]) -> int:
    """The exit code for `--fail-on` these kinds. Standard error says why it is not 0."""
    return conclude("trace", [_check(found, kind) for kind in dict.fromkeys(kinds)])


def _check(found: TraceReport, kind: str) -> Check:
    """A kind that the trace could not look for does not pass, unless only a GPU can have it."""
    count = sum(finding.kind == kind for finding in found.findings)
    outcome, message = Outcome.PASSED, ""
    if count:
        outcome, message = Outcome.FAILED, counted(count, "finding")
    elif limits := found.coverage.unchecked.get(kind):
        is_moot = kind in GPU_ONLY and limits == [EMULATED]
        outcome = Outcome.SKIPPED if is_moot else Outcome.NOT_SEEN
        message = next((why for why in limits if why != EMULATED), "")
    return Check("--fail-on", kind, outcome, message)
