"""Which panels the page draws: those that show something, and no more than it has time for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from offbench.analysis.cases import Place, grouped, where
from offbench.analysis.programs import DEVICE_TIME
from offbench.report.content import Bars, Chart, Display, Lines
from offbench.report.document.chapters import Chapter
from offbench.words import differing, joined

# The room is counted in bars or points. Each takes about 0.4 KiB and 1.5 ms, and a panel's frame
# as much as 25 of them.
ROOM, _FRAME = 2000, 25
_ALWAYS = -1  # the rank of the panels that are drawn whatever the room
_FEWEST_BARS, _FEWEST_POINTS = 2, 3

Panel = Bars | Lines


class Chosen(NamedTuple):
    charts: list[Chart]
    left_out: int  # panels, for lack of room


def _shows_something(panel: Panel) -> bool:
    """A sentence or the table of values says as much as one bar, or a line of two points."""
    if all(figure.row.metric == DEVICE_TIME for figure in panel.figures):
        return False  # a second look at the cases of another panel
    if isinstance(panel, Bars):
        return len(panel.figures) >= _FEWEST_BARS
    lines = grouped(panel.figures, panel.series).values()
    return any(len(set(map(panel.x, line))) >= _FEWEST_POINTS for line in lines)


def _is_in_full(chapter: Chapter) -> bool:
    return chapter.section.display is Display.FULL


def _panels(chapter: Chapter) -> list[Panel]:
    every = (panel for chart in chapter.section.charts for panel in chart.panels if panel.figures)
    return [panel for panel in every if _is_in_full(chapter) or _shows_something(panel)]


def _turns(chapter: Chapter, panels: Sequence[Panel]) -> Iterator[tuple[int, int]]:
    """Panels that span the configs come first, then those of the first place, and so on."""
    places: dict[Place, int] = {}
    taken: dict[int, int] = {}
    for panel in panels:
        first = panel.figures[0].place
        spans = len({f.row.config for f in panel.figures if f.place.kind == first.kind}) > 1
        rank = 0 if spans and first.kind == "gpu" else places.setdefault(first, len(places))
        taken[rank] = taken.get(rank, 0) + 1
        yield _ALWAYS if _is_in_full(chapter) else rank, taken[rank]


def _told_apart(charts: Sequence[Chart]) -> list[Chart]:
    """Adds to any title that two charts share."""

    def traits(chart: Chart) -> list[str]:
        first = chart.panels[0].figures[0]
        return [first.row.hostname, where(first.place), first.row.metric]

    alike = grouped(charts, lambda chart: chart.title)
    telling = {title: differing(map(traits, same)) for title, same in alike.items()}
    return [
        replace(c, title=joined(c.title, *(t for t in traits(c) if t in telling[c.title]), by=", "))
        for c in charts
    ]


def chosen(every: Sequence[Chapter]) -> list[Chosen]:
    """For each chapter, in order."""
    wanted = list(map(_panels, every))
    queue = [
        (turn, panel)
        for chapter, own in zip(every, wanted, strict=True)
        for turn, panel in zip(_turns(chapter, own), own, strict=True)
    ]
    kept, room = set(), ROOM
    for (rank, _), panel in sorted(queue, key=lambda pair: pair[0]):
        if (needed := _FRAME + len(panel.figures)) <= room or rank == _ALWAYS:
            kept.add(id(panel))
            room -= needed
    result = []
    for chapter, own in zip(every, wanted, strict=True):
        cut = (
            replace(chart, panels=[panel for panel in chart.panels if id(panel) in kept])
            for chart in chapter.section.charts
        )
        charts = _told_apart([chart for chart in cut if chart.panels])
        result.append(Chosen(charts, len(own) - sum(len(chart.panels) for chart in charts)))
    return result
