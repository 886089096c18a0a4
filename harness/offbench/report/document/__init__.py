"""Assembles the report, which `summary` renders for a terminal and `report` as a page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

from offbench.analysis.cases import cases_with, failures
from offbench.analysis.runs import Results
from offbench.findings import Figure, figures
from offbench.findings.applications import scores as application_scores
from offbench.findings.scoreboard import Score, scores
from offbench.report.content import (
    Advice,
    Display,
    Items,
    Table,
    costliest,
    past_peak_warning,
    under_places,
)
from offbench.report.document import applications, overview, questions, scoreboard, statuses
from offbench.report.document.chapters import Chapter, chapters_of
from offbench.words import joined

MOST_POINTS = 5
FEW_PROGRAMS = 2  # Whoever runs no more than this wants their details.


class LeadFinding(NamedTuple):
    """A finding on the first screen. `lead` is its figure or, for a headline, what it speaks of."""

    lead: str
    text: str
    chapter: Chapter | None = None  # whose headline it is


@dataclass(frozen=True)
class Report:
    """Everything that is said of some runs, in the order in which it is read."""

    runs: Sequence[Results]
    found: Sequence[Figure]
    circumstances: Sequence[str]
    warning: str
    where_it_ran: Sequence[str]
    counts: str  # of the failures and skips
    notices: Sequence[str]  # impossible rates, throttling, and a change in a compiler's versions
    failures: Items
    scores: Sequence[Score]
    applications: Sequence[Table]  # the scoreboard's second block
    points: Sequence[LeadFinding]  # the costliest first
    lesser: Sequence[LeadFinding]  # the advice that found no room among them
    answers: Sequence[questions.Answer]
    chapters: Sequence[Chapter]
    in_focus: Sequence[Chapter]  # those whose details are shown unasked
    skips: Items

    @property
    def points_title(self) -> str:
        has_advice = any(not point.chapter for point in self.points)
        return "Findings" + ", the costliest first" * has_advice


def _headlines(chapter: Chapter, *, with_emulated: bool = True) -> list[LeadFinding]:
    title = chapter.section.title
    said = (
        (title, finding)
        for finding in chapter.section.top_findings
        if with_emulated or not finding.place or finding.place.kind != "emulated"
    )
    return [
        LeadFinding(joined(title, place, by=" on ") + ".", " ".join(own[title]), chapter)
        for place, own in under_places(said).items()
    ]


def _ranked(advice: Sequence[Advice]) -> list[LeadFinding]:
    ordered = sorted(advice, key=lambda each: -each.cost)
    return [LeadFinding(each.figure, joined(each.cause, each.remedy)) for each in ordered]


def _in_turns(each: Iterable[Sequence[LeadFinding]]) -> list[LeadFinding]:
    return list(filter(None, chain(*zip_longest(*each))))


def _points(
    chapters: Sequence[Chapter], in_focus: Sequence[Chapter], scored: Sequence[Score]
) -> tuple[list[LeadFinding], list[LeadFinding]]:
    """The first screen's, and the advice that is left over.

    Sections that are shown in full come first, then advice, then other headlines as room allows.
    """
    in_full = [chapter for chapter in chapters if chapter.section.display is Display.FULL]
    of_sections = (each for chapter in chapters for each in costliest(chapter.section.advice))
    advice = _ranked([*scoreboard.advice(scored), *of_sections])
    kernels = {score.kernel for score in scored}
    others = (
        _headlines(chapter, with_emulated=chapter in in_focus)
        for chapter in dict.fromkeys([*in_focus, *([] if advice else chapters)])
        if chapter not in in_full
        # A generic section's headline would repeat its line of the scoreboard.
        if not (chapter.is_generic and kernels.issuperset(chapter.benchmarks))
    )
    first = _in_turns(map(_headlines, in_full))
    room = max(MOST_POINTS - len(first), 0)
    return first + [*advice, *_in_turns(others)][:room], advice[room:]


def report_of(runs: Sequence[Results]) -> Report:
    rows = [row for run in runs for row in run.rows]
    programs = {name: said for run in runs for name, said in run.programs.items()}
    found, chapters = figures(rows), chapters_of(rows, programs)
    sections = [chapter.section for chapter in chapters]
    scored = scores(found, filter(None, (section.ranking for section in sections)), programs)
    unfolded = [chapter for chapter in chapters if chapter.section.display is not Display.FOLDED]
    in_focus = chapters if len(chapters) <= FEW_PROGRAMS else unfolded
    points, lesser = _points(chapters, in_focus, scored)
    changes = overview.version_changes(found, programs)
    failed, skipped = failures(rows), cases_with(rows, ["skipped"])
    return Report(
        runs=runs,
        found=found,
        circumstances=overview.circumstances(runs),
        warning=overview.warning(runs),
        where_it_ran=overview.where_it_ran(rows),
        counts=statuses.counts_sentence(failed, skipped),
        notices=[
            *past_peak_warning(rows),
            *overview.throttling(rows),
            *(joined(change.figure, change.cause) for change in changes[:1]),
        ],
        failures=statuses.list_of_causes("Failed", failed),
        scores=scored,
        applications=applications.tables(list(application_scores(found))),
        points=points,
        lesser=lesser + _ranked(changes[1:]),
        answers=questions.answers(rows, found, sections),
        chapters=chapters,
        in_focus=in_focus,
        skips=statuses.list_of_causes(
            "Skipped" + " or unsupported" * any(row.is_unsupported for row in skipped), skipped
        ),
    )
