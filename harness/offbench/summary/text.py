"""Lays the report out as text. A run prints this when it ends."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console

from offbench.analysis.cases import cases_with
from offbench.analysis.runs import Results
from offbench.output.text import Terminal
from offbench.report.content import Block, Items, Paragraph, Tone, marked, spaced, under_places
from offbench.report.document import Report, report_of, scoreboard
from offbench.report.document.chapters import Chapter
from offbench.report.document.questions import TO_FIND_OUT, Answer
from offbench.results.row import STATUSES, Row


def _answers(answers: Iterable[Answer]) -> Iterator[tuple[str, str]]:
    """A command alone gets a line of its own, so that it can be copied."""
    for question, text, _ in answers:
        if text.startswith(TO_FIND_OUT):
            yield from (("-", marked(question, Tone.STRONG)), ("", text))
        else:
            yield "-", spaced(marked(question, Tone.STRONG), text)


def _details(chapters: Sequence[Chapter]) -> Iterator[Block]:
    """The sections' tables, and then their findings on each device."""
    yield from (table for chapter in chapters for table in chapter.section.terminal_tables)
    said = [
        (", ".join(each.benchmarks), finding)
        for each in chapters
        for finding in dict.fromkeys([*each.section.top_findings, *each.section.terminal_findings])
    ]
    for place, programs in under_places(said).items():
        entries = [
            ("" if index else marked(name, Tone.ACCENT), text)
            for name, texts in programs.items()
            for index, text in enumerate(texts)
        ]
        yield Items(f"Findings on {place}" if place else "Findings", entries)


def _document(report: Report, *, in_full: bool) -> Iterator[Block]:
    detailed = report.chapters if in_full else report.in_focus
    is_whole = len(detailed) == len(report.chapters)
    notices = (marked(notice, Tone.WARNING) for notice in report.notices)
    outcome = spaced(report.warning, *report.where_it_ran, report.counts, *notices)
    yield Paragraph(outcome, title=" · ".join(report.circumstances))
    yield report.failures
    yield from scoreboard.tables(report.scores)
    yield from report.applications
    points = [point for point in report.points if point.chapter not in detailed]
    points += report.lesser if in_full else []
    texts = (spaced(marked(point.lead, Tone.STRONG), point.text) for point in points)
    yield Items(report.points_title, [(f"{n}.", text) for n, text in enumerate(texts, 1)])
    asked = (each for each in report.answers if in_full or not is_whole or each.is_measured)
    yield Items("Questions", list(_answers(asked)))
    yield from _details(detailed)
    if is_whole:
        yield report.skips


def show(results: Results, console: Console, *, in_full: bool = False) -> bool:
    """Returns whether it left out any program's details."""
    report = report_of([results])
    text = "".join(Terminal(console, wraps=True).render(_document(report, in_full=in_full)))
    print(f"\n{text.rstrip()}", file=console.file)
    return not in_full and len(report.in_focus) < len(report.chapters)


def tally(rows: Sequence[Row]) -> str:
    """Such as `40 ok, 2 skipped`: cases, not rows or launches."""
    cases = cases_with(rows, STATUSES)
    counts = Counter("unsupported" if row.is_unsupported else row.status for row in cases)
    return ", ".join(f"{counts[s]} {s}" for s in (*STATUSES, "unsupported") if counts[s]) or "none"


def details_line(run: str) -> str:
    return f"Details  offbench summary --all {shlex.quote(run)}"
