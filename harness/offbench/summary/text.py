"""The summary, which a run prints when it ends: one screen, and then any details wanted."""

import shlex
from collections import Counter
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from offbench.analysis.answers import TO_FIND_OUT, Answer
from offbench.analysis.cases import cases_with, failures, grouped
from offbench.analysis.opening import Opening, opening_of
from offbench.analysis.parts import Part
from offbench.analysis.runs import Results, in_order
from offbench.analysis.scoreboard import KEY
from offbench.report.content import Finding, under_places
from offbench.report.sections.matmul import TITLE as MATMUL_TITLE
from offbench.results.row import STATUSES, Row
from offbench.summary import matmul, reasons, scoreboard
from offbench.summary.printing import labelled, put, section
from offbench.summary.tables import plain, variant_tables
from offbench.words import joined

MOST_LINES = 30  # of a table that has every size


def tally(rows: Sequence[Row]) -> str:
    """Such as `40 ok, 2 skipped`: cases, not rows or launches."""
    counts = Counter(row.status for row in cases_with(rows, STATUSES))
    return ", ".join(f"{counts[s]} {s}" for s in STATUSES if counts[s]) or "none"


def _listed(console: Console, title: str, lines: Sequence[tuple[str, str, str]]) -> None:
    """Each line has a mark, words that stand out, and the rest."""
    texts = [(Text(mark), plain(lead, "bold") + plain(f" {rest}")) for mark, lead, rest in lines]
    if texts:
        section(console, title, labelled(texts, width=0, gap=1))


def _answer(answer: Answer) -> tuple[str, str, str]:
    """A command alone gets a line of its own, so that it can be copied."""
    return "-", answer.question, "\n" * answer.text.startswith(TO_FIND_OUT) + answer.text


def _outcome(console: Console, opening: Opening) -> None:
    put(console, plain(" · ".join(opening.circumstances), "bold"))
    outcome = plain(joined(opening.warning, *opening.where_it_ran, opening.failure_summary))
    put(console, Text(" ").join([outcome, *(plain(each, "yellow") for each in opening.notices)]))
    if failed := failures(opening.rows):
        table = reasons.table(failed, lambda r: plain(f"{r.benchmark} {r.status}", "bold red"))
        section(console, "Failed", table)


def _details(console: Console, results: Results, shown: Sequence[Part]) -> None:
    ordered = grouped(in_order(results.rows, results.programs), lambda row: row.benchmark)
    tables: list[tuple[str, Table]] = []
    said: list[tuple[str, Finding]] = []
    for part in shown:
        headlines, rows = part.section.opening, ordered[part.benchmarks[0]]
        if part.section.title == MATMUL_TITLE:
            tables += matmul.tables(rows)
            headlines = matmul.headlines(part.section)
        said += [(", ".join(part.benchmarks), finding) for finding in headlines]
        tables += [t for each in part.contests for t in variant_tables(each, rows, MOST_LINES)]
    for title, table in tables:
        section(console, title, table)
    for place, programs in under_places(said).items():
        lines = [(plain(name, "cyan"), plain("\n".join(own))) for name, own in programs.items()]
        section(console, f"Findings on {place}" if place else "Findings", labelled(lines))


def show(results: Results, console: Console, *, in_full: bool = False) -> bool:
    """Returns whether it left out any program's details."""
    opening = opening_of([results])
    detailed = opening.parts if in_full else opening.in_focus
    is_whole = len(detailed) == len(opening.parts)
    print(file=console.file)
    _outcome(console, opening)
    for title, table in scoreboard.tables(opening.scores):
        section(console, title, table)
    if opening.scores:
        put(console, plain(KEY, "dim"))
    points = [point for point in opening.points if point.part not in detailed]
    points += opening.lesser if in_full else []
    numbered = [(f"{n}.", point.lead, point.text) for n, point in enumerate(points, 1)]
    _listed(
        console, "Findings, the costliest first" if opening.has_advice else "Findings", numbered
    )
    asked = [a for a in opening.answers if in_full or not is_whole or a.is_measured]
    _listed(console, "Questions", list(map(_answer, asked)))
    _details(console, results, detailed)
    if is_whole and (skipped := cases_with(results.rows, ["skipped"])):
        section(console, "Skipped", reasons.table(skipped, lambda r: plain(r.benchmark, "yellow")))
    return not is_whole


def details_line(run: str) -> str:
    return f"Details  offbench summary --all {shlex.quote(run)}"
