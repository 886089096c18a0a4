"""Sorting rows into series: the launches of one case and metric, from one build on one device."""

import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from offbench.analysis.cases import Case, Place, case_of, grouped, locate
from offbench.analysis.selection import Selection
from offbench.results.row import Row


@dataclass(slots=True)
class Series:
    """The launches of one case in one place. `status` is `ok` only if every launch was."""

    place: Place
    rows: list[Row]
    status: str
    note: str
    values: list[float]
    median: float | None

    @property
    def unit(self) -> str:
        return self.rows[0].unit


Grouped = dict[Case, dict[Place, list[Row]]]


def by_case_and_place(located: Iterable[tuple[Place, Row]], variant: str | None = None) -> Grouped:
    """With `variant`, every case is filed under that name, so that two variants can meet."""
    found: Grouped = {}
    for place, row in located:
        case = case_of(row) if variant is None else case_of(row)._replace(variant=variant)
        found.setdefault(case, {}).setdefault(place, []).append(row)
    return found


def _could_be(guess: Case, full: Case) -> bool:
    """Whatever the size. A suite may leave the variant and the type to the program."""
    named = guess.variant in ("all", full.variant) and guess.type in ("", full.type)
    return named and (guess.benchmark, guess.ranks) == (full.benchmark, full.ranks)


def _never_started(row: Row) -> bool:
    return row.status == "build-failed" or (row.status == "crashed" and not row.device_kind)


def spread_failures(*sides: Grouped) -> None:
    """Files each row with no metric under every metric that its case has on any side.

    Its process died before it could add what it finds to `params`, such as an MPI's transport.
    A program that never started could not even spell its sizes, so there a row that matches
    nothing stands for each case that it could be, and that its side lacks.
    """
    vague = dict.fromkeys(case for side in sides for case in side if not case.metric)
    if not vague:
        return
    every = dict.fromkeys(case for side in sides for case in side if case.metric)
    known = grouped(every, lambda case: case._replace(params="", metric=""))
    lacking = [[full for full in every if full not in side] for side in sides]
    for case in vague:
        alike = known.get(case._replace(params=""), [])
        exact = [full for full in alike if full.params == case.params]
        meant = exact or [f for f in alike if set(case.params.split()) <= set(f.params.split())]
        for side, lacks in zip(sides, lacking, strict=True):
            unnamed = any(_never_started(rows[0]) for rows in side.get(case, {}).values())
            cases = meant or [full for full in lacks if unnamed and _could_be(case, full)]
            for place, rows in side.pop(case, {}).items() if cases else ():
                for full in cases:
                    side.setdefault(full, {}).setdefault(place, []).extend(rows)


def _without_copies(rows: list[Row]) -> list[Row]:
    """A timing that repeats in every column is one launch joined twice, and no new evidence."""
    if len({row.value for row in rows}) == len(rows):
        return rows
    timed = dict.fromkeys(row for row in rows if row.ci_low != row.ci_high)
    return [*timed, *(row for row in rows if row.ci_low == row.ci_high)]


def summarise(place: Place, rows: list[Row]) -> Series:
    if len(rows) == 1 and rows[0].status == "ok" and (value := rows[0].value) is not None:
        return Series(place, rows, "ok", "", [value], value)
    failed = [row for row in rows if row.status != "ok" or row.value is None]
    if failed:
        worst = min(failed, key=lambda row: row.outcome == "skipped")
        share = f" in {len(failed)} of {len(rows)} launches" if len(failed) < len(rows) else ""
        note = f"{worst.status}{share}" + (f": {worst.note}" if worst.note else "")
        return Series(place, rows, worst.outcome, note, [], None)
    rows = _without_copies(rows)
    values = [row.value for row in rows if row.value is not None]
    return Series(place, rows, "ok", "", values, statistics.median(values))


def series_in(rows: Sequence[Row], only: Selection) -> Iterator[tuple[Case, Series]]:
    cases = by_case_and_place(only.in_places(locate(rows)))
    spread_failures(cases)
    for case, places in cases.items():
        if only.takes_case(case):
            yield from ((case, summarise(place, own)) for place, own in places.items())
