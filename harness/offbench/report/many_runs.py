"""The page for more runs or nodes than a report can set side by side: a history, or a fleet.

It stands outside the three commands, so that none imports another.
"""

import importlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from offbench.analysis.digest import Digest, digests
from offbench.analysis.runs import named
from offbench.analysis.selection import EVERYTHING
from offbench.analysis.threshold import DEFAULT_THRESHOLD
from offbench.errors import UsageError
from offbench.output import progress

MOST_REPEATS = 4  # of one case, in runs or on nodes. A history needs one more.


def _repeats(runs: Sequence[Digest]) -> tuple[int, int]:
    """The most times that a case was measured, and the most nodes that it was measured on."""
    times: Counter[object] = Counter()
    nodes: dict[object, set[str]] = {}
    for run in runs:
        seen = {
            ((case, place.family), place.hostname)
            for place, readings in run.readings.items()
            for case, reading in readings.items()
            if case.ranks == 1 and reading.value is not None
        }
        times.update(key for key, _ in seen)
        for key, hostname in seen:
            nodes.setdefault(key, set()).add(hostname)
    return max(times.values(), default=0), max(map(len, nodes.values()), default=0)


def _history(runs: Sequence[Digest]) -> str:
    found = importlib.import_module("offbench.history.changes").history_of(runs, DEFAULT_THRESHOLD)
    return str(importlib.import_module("offbench.history.page").html_text(found))


def _fleet(runs: Sequence[Digest]) -> str:
    survey = importlib.import_module("offbench.fleet.survey").survey
    found = survey(runs, DEFAULT_THRESHOLD, [], EVERYTHING)
    if not (found.outliers or any(device.compared for device in found.devices)):
        raise UsageError("no device has peers.")
    return str(importlib.import_module("offbench.fleet.page").html_text(found))


def view_of(paths: Sequence[Path]) -> tuple[str, str] | None:
    """The view's name and its page. None where the runs are few, or neither view can judge them."""
    with progress.through(named(paths), "reading runs") as each:
        runs = digests(each, EVERYTHING)
    times, nodes = _repeats(runs)
    if times <= MOST_REPEATS:
        return None
    name, page = ("fleet", _fleet) if 2 * nodes > times else ("history", _history)
    try:
        return name, page(runs)
    except (UsageError, ModuleNotFoundError):
        return None
