"""A run cut down to one reading of each case, so that hundreds of runs fit in memory."""

import contextlib
import sys
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from offbench.analysis.cases import Case, Place
from offbench.analysis.peaks import is_past_peak
from offbench.analysis.programs import Declared, declared_for
from offbench.analysis.runs import Results, read
from offbench.analysis.selection import EVERYTHING, Selection
from offbench.analysis.series import Series, series_in
from offbench.results.row import Row


class Reading(NamedTuple):
    """The median over launches. There is none unless every launch was `ok`."""

    value: float | None
    unit: str
    higher_is_better: bool | None
    status: str
    note: str
    launches: Sequence[float] = ()
    last_launch: int = 0  # the highest number in the `launch` column
    throttled: str = ""  # each cause that any launch gave


@dataclass(frozen=True)
class RunReadings:
    name: str
    path: Path
    started: datetime | None
    suite: str
    facts: dict[str, str]  # of run.json, those that may explain a change
    is_finished: bool | None  # None without a run.json that says
    gpu_count: int  # by the driver; 0 if unknown, or if the run was given only some of them
    readings: dict[Place, dict[Case, Reading]] = field(default_factory=dict)
    # Every place, even one that `--only` leaves out, with its device's UUID.
    places: dict[Place, str] = field(default_factory=dict)
    past_peak: list[Row] = field(default_factory=list)


def _time(text: str) -> datetime | None:
    with contextlib.suppress(ValueError):
        time = datetime.fromisoformat(text)
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def _started(run: Results) -> datetime | None:
    """As run.json has it, or else the earliest of the rows'."""
    of_rows = filter(None, map(_time, {row.started for row in run.rows}))
    return _time(str(run.description.get("started"))) or min(of_rows, default=None)


def _gpu_count(said: dict[str, Any]) -> int:
    with contextlib.suppress(AttributeError, KeyError, TypeError):
        is_given_all = said.get("options", {}).get("device", "all") == "all"
        if is_given_all and "CUDA_VISIBLE_DEVICES" not in said.get("environment", {}):
            return len(said["gpus"])
    return 0


def _reading(series: Series, declared: Declared, metric: str) -> Reading:
    causes = {cause for row in series.rows for cause in row.throttled.lower().split()} - {"no"}
    return Reading(
        series.median,
        sys.intern(series.unit),
        declared.higher_is_better(metric, series.unit),
        series.status,
        series.note,
        array("d", series.values),
        max(row.launch for row in series.rows),
        sys.intern(" ".join(sorted(causes))),
    )


def _read_run(path: Path, name: str, only: Selection, shared: dict[Case, Case]) -> RunReadings:
    run = read(path)
    said = run.description
    suite = str(said["suite"].get("name", "")) if isinstance(said.get("suite"), dict) else ""
    facts = {key: str(said[key]) for key in ("driver", "os", "offbench") if said.get(key)}
    is_finished = bool(said["finished"]) if "finished" in said else None
    found = RunReadings(name, path, _started(run), suite, facts, is_finished, _gpu_count(said))
    for case, series in series_in(run.rows, EVERYTHING):
        place = series.place
        found.places[place] = found.places.get(place) or series.rows[0].device_uuid
        if only.takes_case(case) and only.takes_place(place):
            reading = _reading(series, declared_for(case.benchmark, run.programs), case.metric)
            found.readings.setdefault(place, {})[shared.setdefault(case, case)] = reading
            found.past_peak.extend(filter(is_past_peak, series.rows))
    return found


def read_runs(runs: Iterable[tuple[Path, str]], only: Selection) -> list[RunReadings]:
    """Takes each run's path and name. Only one run's rows are held at a time."""
    shared: dict[Case, Case] = {}  # All the runs use one object for a case, to save memory.
    found = [_read_run(path, name, only, shared) for path, name in runs]
    if only.patterns and not any(run.readings for run in found):
        raise only.refusal()
    return found
