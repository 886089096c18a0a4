"""Google Benchmark's JSON, in which every entry is a time and less is better."""

import statistics
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from offbench.analysis.cases import Case, Place, grouped, telling_fields
from offbench.analysis.peaks import is_past_peak
from offbench.analysis.programs import is_rate_or_time, time_unit
from offbench.analysis.runs import Results
from offbench.analysis.series import Series
from offbench.words import joined

Entry = dict[str, Any]

_NANOSECONDS = 1e9


def is_timed(series: Series) -> bool:
    one_unit = len({row.unit for row in series.rows}) == 1
    return one_unit and is_rate_or_time(series.unit) and min(series.values) > 0


def _place_names(places: Collection[Place]) -> dict[Place, str]:
    """Each says only what tells it from the others, so that it holds from one run to the next."""
    has_versions = len({p.family for p in places}) != len({p.config for p in places})

    def name(place: Place) -> str:
        build = place.config if has_versions else place.family
        return f"{build.replace('-*', '')}/{place.short_label.replace(' ', ':')}"

    fields = telling_fields(places, name)
    return {p: "/".join([name(p), *(getattr(p, field) for field in fields)]) for p in places}


def _case_name(case: Case) -> str:
    settings = [pair.replace("=", ":", 1) for pair in case.params.split()]
    ranks = f"ranks:{case.ranks}" * (case.ranks > 1)
    return joined(*case[:4], *settings, ranks, case.metric, by="/")


def _entries(family: int, name: str, series: Series) -> Iterator[Entry]:
    """One for each launch, and then their mean and median."""
    unit = series.unit
    as_time = time_unit(unit)
    label = unit if as_time else f"{unit}, as the time for one"
    label += ", far past the device's peak" * any(map(is_past_peak, series.rows))

    def entry(value: float, time: float, iterations: int, **own: object) -> Entry:
        return {
            **{"name": name, "family_index": family, "per_family_instance_index": 0},
            **{"run_name": name, "repetitions": len(series.values), "threads": 1, **own},
            **{"iterations": iterations, "real_time": time, "cpu_time": time},
            **{"time_unit": as_time or "ns", "value": value},
            "label": label,
        }

    times = [value if as_time else _NANOSECONDS / value for value in series.values]
    for index, (row, value, time) in enumerate(zip(series.rows, series.values, times, strict=True)):
        yield entry(value, time, row.samples or 1, run_type="iteration", repetition_index=index)
    for centre in (statistics.mean, statistics.median) if len(times) > 1 else ():
        kind = {
            "run_type": "aggregate",
            "aggregate_name": centre.__name__,
            "aggregate_unit": "time",
        }
        own = entry(centre(series.values), centre(times), len(times), **kind)
        yield own | {"name": f"{name}_{centre.__name__}"}


def _context(run: Results, timed: Sequence[tuple[Case, Series]]) -> Entry:
    places = {series.place for _, series in timed}
    said = {"date": run.description.get("started"), "num_cpus": run.description.get("cpu_threads")}
    own = {
        "host_name": {place.hostname for place in places},
        "compiler": {place.compiler for place in places},
        "gpu": {place.name for place in places if place.kind == "gpu"},
    }
    known = {key: value for key, value in said.items() if value}
    texts = {key: joined(*sorted(values), by=", ") for key, values in own.items()}
    return known | texts | {"executable": "offbench", "library_build_type": "release"}


def document(run: Results, timed: Sequence[tuple[Case, Series]]) -> Entry:
    named: list[tuple[str, Series]] = []
    for own in grouped(timed, lambda pair: pair[0].benchmark).values():
        names = _place_names({series.place for _, series in own})
        named += ((f"{_case_name(case)}/{names[series.place]}", series) for case, series in own)
    entries = [entry for index, pair in enumerate(named) for entry in _entries(index, *pair)]
    return {"context": _context(run, timed), "benchmarks": entries}
