"""The first screen, which the summary and the report share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

from offbench.analysis import overview, scoreboard, versions
from offbench.analysis.answers import Answer, answers
from offbench.analysis.cases import grouped
from offbench.analysis.general import is_beside_cuda
from offbench.analysis.parts import Part, parts
from offbench.analysis.peaks import past_peak
from offbench.analysis.programs import Declared
from offbench.analysis.runs import Results
from offbench.findings import Figure, figures
from offbench.report.content import Advice, under_places
from offbench.results.row import Row
from offbench.words import joined

MOST_POINTS = 5
FEW_PROGRAMS = 2  # Whoever runs no more than this wants their details.


class Point(NamedTuple):
    """A finding. `lead` is its figure or, for a section's headline, what it speaks of."""

    lead: str
    text: str
    part: Part | None = None  # whose headline it is


@dataclass(frozen=True)
class Opening:
    rows: Sequence[Row]
    found: Sequence[Figure]
    parts: Sequence[Part]
    in_focus: Sequence[Part]  # those whose details are shown unasked
    circumstances: Sequence[str]
    warning: str
    where_it_ran: Sequence[str]
    failure_summary: str
    failures: Sequence[str]
    notices: Sequence[str]  # impossible rates, throttling, and a change in a compiler's versions
    scores: Sequence[scoreboard.Score]
    points: Sequence[Point]  # the costliest first
    lesser: Sequence[Point]  # the advice that found no room among them
    answers: Sequence[Answer]

    @property
    def has_advice(self) -> bool:
        return any(not point.part for point in self.points)


def _headlines(part: Part, *, with_emulated: bool = True) -> list[Point]:
    title = part.section.title
    said = (
        (title, finding)
        for finding in part.section.opening
        if with_emulated or not finding.place or finding.place.kind != "emulated"
    )
    return [
        Point(joined(title, place, by=" on ") + ".", " ".join(own[title]), part)
        for place, own in under_places(said).items()
    ]


def _ranked(advice: Sequence[Advice]) -> list[Point]:
    costliest = sorted(advice, key=lambda each: -each.cost)
    return [Point(each.figure, joined(each.cause, each.remedy)) for each in costliest]


def _in_turns(each: Iterable[Sequence[Point]]) -> list[Point]:
    return list(filter(None, chain(*zip_longest(*each))))


def _in_focus(
    every: Sequence[Part], programs: Mapping[str, Declared], rows: Sequence[Row]
) -> list[Part]:
    """All of a few programs, and else the user's own."""
    rows_of = grouped(rows, lambda row: row.benchmark)

    def is_own(part: Part) -> bool:
        name = part.benchmarks[0]
        declared = programs.get(name, Declared())
        is_shipped = not part.contests or is_beside_cuda(name, declared, rows_of[name])
        return part.is_users or not is_shipped

    return list(every if len(every) <= FEW_PROGRAMS else filter(is_own, every))


def opening_of(runs: Sequence[Results]) -> Opening:
    """A user's own section always has its say. Headlines fill in where advice is short."""
    rows = [row for run in runs for row in run.rows]
    programs = {name: said for run in runs for name, said in run.programs.items()}
    every = parts(rows, programs)
    found = figures(rows)
    scores = scoreboard.scores(found, every)
    changes = versions.advice(found, programs)
    advice = _ranked([*scoreboard.advice(scores), *(a for p in every for a in p.section.advice)])
    in_focus = _in_focus(every, programs, rows)
    scored = {score.kernel for score in scores}
    speaking = (
        _headlines(part, with_emulated=part in in_focus)
        for part in dict.fromkeys([*in_focus, *([] if advice else every)])
        if not part.is_users and not (part.contests and scored.issuperset(part.benchmarks))
    )
    written = _in_turns(_headlines(part) for part in every if part.is_users)
    room = max(MOST_POINTS - len(written), 0)
    summary, failures = overview.what_failed(rows)
    return Opening(
        rows=rows,
        found=found,
        parts=every,
        in_focus=in_focus,
        circumstances=overview.circumstances(runs),
        warning=overview.warning(runs),
        where_it_ran=overview.where_it_ran(rows),
        failure_summary=summary,
        failures=failures,
        notices=[
            *past_peak(rows),
            *overview.throttling(rows),
            *(joined(c.figure, c.cause) for c in changes[:1]),
        ],
        scores=scores,
        points=written + [*advice, *_in_turns(speaking)][:room],
        lesser=advice[room:] + _ranked(changes[1:]),
        answers=answers(rows, found, every),
    )
