"""The whole summary, which a run prints when it ends."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from offbench.analysis.cases import case_label, cases_with, failures, grouped
from offbench.analysis.content import Finding, under_places
from offbench.analysis.parts import parts
from offbench.analysis.runs import Results, in_order
from offbench.analysis.scoreboard import (
    CAPTION,
    Score,
    compiler_gap,
    scores,
    without_scored_headlines,
)
from offbench.analysis.sections.matmul import TITLE as MATMUL_TITLE
from offbench.analysis.words import first_few, printable
from offbench.results.row import STATUSES, Row
from offbench.summary import matmul, scoreboard
from offbench.summary.tables import plain, variant_tables

MOST_LINES = 30  # of a table that has every size
MOST_REASONS = 8
MOST_VARIANTS = 4
NOTE_WIDTH = 220
LABEL_WIDTH = len("mpi-exchange")  # so that every part's text starts in one column


def _section(console: Console, title: str, table: Table) -> None:
    """Prints a table without the spaces that pad its lines, which a pasted copy would keep."""
    with console.capture() as captured:
        console.print(plain(f"\n{title}", "bold"), table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), file=console.file)


def _labelled(lines: Iterable[tuple[Text, str]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True, min_width=LABEL_WIDTH)
    grid.add_column(overflow="fold")
    for label, text in lines:
        grid.add_row(label, plain(text))
    return grid


def _cases(rows: Sequence[Row]) -> str:
    """One case in full; several by their variants."""
    configs = ", ".join(dict.fromkeys(row.config for row in rows))
    if len(rows) == 1 and rows[0].status != "skipped":
        case = case_label(rows[0]).removeprefix(f"{rows[0].benchmark} ")
        return f"{case} ({configs}, device {rows[0].device})"
    names = first_few(list(dict.fromkeys(row.variant for row in rows)), MOST_VARIANTS)
    host = " on the CPU" if all(row.device == "host" for row in rows) else ""
    return f"{names}{host} ({configs})"


def _reason(rows: Sequence[Row]) -> str:
    """The rows' note or, where their notes differ only in figures, the words before those."""
    note = rows[0].note
    if any(row.note != note for row in rows) and (stem := re.match(r"[^\d:]+(?=:)", note)):
        note = stem.group()
    return f"{_cases(rows)}: {textwrap.shorten(note, NOTE_WIDTH, placeholder='...')}"


def _reasons(cases: Sequence[Row], label: Callable[[Row], Text]) -> Table:
    alike = grouped(cases, lambda r: (label(r).plain, re.sub(r"[\d.,]+", "", r.note)))
    groups = list(alike.values())
    lines = [(label(rows[0]), _reason(rows)) for rows in groups[:MOST_REASONS]]
    if rest := sum(map(len, groups[MOST_REASONS:])):
        lines.append((Text(), f"and {rest} more cases, each with its reason in results.csv"))
    return _labelled(lines)


def tally(rows: Sequence[Row]) -> str:
    """Such as `40 ok, 2 skipped`: cases, not rows or launches."""
    counts = Counter(row.status for row in cases_with(rows, STATUSES))
    return ", ".join(f"{counts[s]} {s}" for s in STATUSES if counts[s]) or "none"


def _scoreboard(console: Console, found: Sequence[Score]) -> None:
    for title, table in scoreboard.tables(found):
        _section(console, title, table)
    if found:
        for said in filter(None, [CAPTION, compiler_gap(found)]):
            print(f"\n{textwrap.fill(printable(said), console.width)}", file=console.file)


def show(results: Results, console: Console) -> None:
    rows, ordered = results.rows, in_order(results.rows, results.programs)
    tables: list[tuple[str, Table]] = []
    said: list[tuple[str, Finding]] = []
    every = parts(rows, results.programs)
    _scoreboard(console, found := scores(rows, every))
    for benchmarks, section, contests in without_scored_headlines(every, found):
        opening = section.opening
        if section.title == MATMUL_TITLE:
            tables += matmul.tables(ordered)
            opening = matmul.headlines(section)
        said += [(", ".join(benchmarks), finding) for finding in opening]
        tables += [
            table for each in contests for table in variant_tables(each, ordered, MOST_LINES)
        ]
    for title, table in tables:
        _section(console, title, table)
    for place, programs in under_places(said).items():
        lines = [(plain(name, "cyan"), "\n".join(said)) for name, said in programs.items()]
        _section(console, f"Findings on {place}" if place else "Findings", _labelled(lines))
    if skipped := cases_with(rows, ["skipped"]):
        _section(console, "Skipped", _reasons(skipped, lambda r: plain(r.benchmark, "yellow")))
    if failed := failures(rows):
        table = _reasons(failed, lambda r: plain(f"{r.benchmark} {r.status}", "bold red"))
        _section(console, "Failed", table)
