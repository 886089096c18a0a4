"""What became of each case: the counts, the causes of failures and skips, and a grid of all."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from offbench.analysis.cases import ALL_DEVICES, case_label, cases_with, grouped, kind_rank
from offbench.report.content import Items, Tone, marked
from offbench.results.row import STATUSES, Row
from offbench.words import counted, first_few, joined, listed

MOST_CAUSES = 8  # in a list; the grid has them all
MOST_VARIANTS = 4
LONGEST_NOTE = 220
OUTCOMES = {
    "wrong": "gave a wrong result",
    "fallback": "fell back to the host",
    "crashed": "crashed",
    "timeout": "ran out of time",
    "build-failed": "did not build",
}

Where = tuple[str, str, str]


class SharedCause(NamedTuple):
    """Cases of one program that ended alike, with notes that differ only in their figures."""

    benchmark: str
    status: str
    cases: Sequence[Row]

    @property
    def notes_differ(self) -> bool:
        return any(row.note != self.cases[0].note for row in self.cases)

    @property
    def reason(self) -> str:
        """The note or, of several, their words before a colon, or else the first as an example."""
        note = self.cases[0].note
        if not self.notes_differ:
            return note
        stem = re.match(r"[^\d:]+(?=:)", note)
        return stem.group() if stem else f"for example, {note}"

    @property
    def labels(self) -> list[str]:
        """Each case, with its own note where the reason is not all of it."""
        differ = self.notes_differ
        each = (joined(case_label(row), row.note * differ, by=": ") for row in self.cases)
        return list(dict.fromkeys(each))


def causes(cases: Iterable[Row]) -> list[SharedCause]:
    alike = grouped(
        cases, lambda row: (row.benchmark, row.status, re.sub(r"[\d.,]+", "", row.note))
    )
    return [SharedCause(benchmark, status, rows) for (benchmark, status, _), rows in alike.items()]


def _cases(rows: Sequence[Row]) -> str:
    """One case in full; several by their variants."""
    configs = ", ".join(dict.fromkeys(row.config for row in rows))
    if len(rows) == 1 and rows[0].status != "skipped":
        case = case_label(rows[0]).removeprefix(f"{rows[0].benchmark} ")
        device = rows[0].device and f"device {rows[0].device}"
        return f"{case} ({joined(configs, device, by=', ')})"
    names = first_few(list(dict.fromkeys(row.variant for row in rows)), MOST_VARIANTS)
    host = " on the CPU" if all(row.device == "host" for row in rows) else ""
    return f"{names}{host} ({configs})"


def _entry(cause: SharedCause) -> tuple[str, str]:
    label = marked(f"{cause.benchmark} {cause.status}", Tone.BAD)
    if cause.status == "skipped":
        label = marked(cause.benchmark, Tone.WARNING)
    reason = " ".join(cause.reason.split())
    reason = reason[:LONGEST_NOTE] + "..." * (len(reason) > LONGEST_NOTE)
    return label, joined(_cases(cause.cases), reason, by=": ")


def list_of_causes(title: str, cases: Sequence[Row]) -> Items:
    found = causes(cases)
    entries = list(map(_entry, found[:MOST_CAUSES]))
    if rest := sum(len(cause.cases) for cause in found[MOST_CAUSES:]):
        entries.append(
            ("", f"and {counted(rest, 'more case')}, each with its reason in results.csv")
        )
    return Items(title, entries)


def counts_sentence(failed: Sequence[Row], skipped: Sequence[Row]) -> str:
    said = "Nothing failed."
    if failed:
        counts = Counter(row.status for row in failed)
        parts = listed(f"{count} {OUTCOMES[status]}" for status, count in counts.items())
        said = f"{counted(len(failed), 'case')} failed: {parts}."
    lacking = sum(row.is_unsupported for row in skipped)
    if count := len(skipped) - lacking:
        said += f" {counted(count, 'case')} {'was' if count == 1 else 'were'} skipped."
    if lacking:
        said += f" Compilers do not support {counted(lacking, 'case')}."
    return said


class StatusColumn(NamedTuple):
    config: str
    device: str
    kind: str


class Grid(NamedTuple):
    """A cell has, for each status, the number of each case's cause: from 1, or 0 for none."""

    benchmark: str
    columns: list[StatusColumn]
    cells: dict[str, list[dict[str, list[int]]]]  # by variant, then by column
    causes: list[SharedCause]


def _where(row: Row) -> Where:
    return row.hostname, row.config, row.device


def _columns(rows: Sequence[Row]) -> dict[Where, StatusColumn]:
    """Only an `ok` row is evidence of a device's kind: a fallback names a device it never used."""
    kinds = {_where(row): row.device_kind for row in rows if row.status == "ok"}
    several_nodes = len({row.hostname for row in rows if row.hostname}) > 1
    columns = {}
    for hostname, config, device in dict.fromkeys(map(_where, rows)):
        kind = "host" if device == "host" else kinds.get((hostname, config, device), "")
        names = {"gpu": f"GPU {device}", "emulated": f"emulated {device}", "host": "CPU"}
        name = names.get(kind, f"device {device}" if device else "any device")
        if device == ALL_DEVICES:
            name = {"gpu": "all GPUs", "emulated": "all emulated"}.get(kind, "all devices")
        node = f" on {hostname}" if several_nodes else ""
        columns[hostname, config, device] = StatusColumn(config, name + node, kind)
    return dict(sorted(columns.items(), key=lambda c: kind_rank(c[1].kind)))


def _grid(benchmark: str, cases: Sequence[Row], columns: dict[Where, StatusColumn]) -> Grid:
    found = causes(row for row in cases if row.status != "ok")
    numbers = {row: number for number, cause in enumerate(found, 1) for row in cause.cases}
    present = set(map(_where, cases))
    used = [where for where in columns if where in present]
    cells: dict[str, list[dict[str, list[int]]]] = defaultdict(lambda: [{} for _ in used])
    for row in cases:
        cell = cells[row.variant][used.index(_where(row))]
        cell.setdefault(row.status, []).append(numbers.get(row, 0))
    return Grid(benchmark, [columns[where] for where in used], cells, found)


def grids(rows: Sequence[Row]) -> list[Grid]:
    columns = _columns(rows)
    programs = grouped(cases_with(rows, STATUSES), lambda row: row.benchmark)
    return [_grid(benchmark, cases, columns) for benchmark, cases in programs.items()]
