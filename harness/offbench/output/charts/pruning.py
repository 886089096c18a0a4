"""Which panels the page draws: those that show something, and no more than it has time for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from offbench.analysis.cases import Place, grouped, where
from offbench.analysis.programs import DEVICE_TIME
from offbench.output.charts.panels import titled_apart
from offbench.report.content import Bars, Chart, Display, Lines, Section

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


def _wanted(section: Section) -> Iterator[tuple[tuple[int, int], Panel]]:
    """Each panel that is worth drawing, after its rank and its turn within that rank.

    Panels that span a GPU's configs rank first, then those of the first place, and so on.
    """
    places: dict[Place, int] = {}
    turns: Counter[int] = Counter()
    for panel in (panel for chart in section.charts for panel in chart.panels if panel.figures):
        if section.display is Display.FULL:
            yield (_ALWAYS, 0), panel
        elif _shows_something(panel):
            first = panel.figures[0].place
            spans = len({f.row.config for f in panel.figures if f.place.kind == first.kind}) > 1
            rank = 0 if spans and first.kind == "gpu" else places.setdefault(first, len(places))
            turns[rank] += 1
            yield (rank, turns[rank]), panel


def _traits(chart: Chart) -> list[str]:
    first = chart.panels[0].figures[0]
    return [first.row.hostname, where(first.place), first.row.metric]


def chosen(sections: Sequence[Section]) -> Iterator[Chosen]:
    """For each section, in order."""
    wanted = [list(_wanted(section)) for section in sections]
    kept, room = set(), ROOM
    for (rank, _), panel in sorted(chain(*wanted), key=lambda pair: pair[0]):
        if (needed := _FRAME + len(panel.figures)) <= room or rank == _ALWAYS:
            kept.add(id(panel))
            room -= needed
    for section, own in zip(sections, wanted, strict=True):
        cut = (replace(c, panels=[p for p in c.panels if id(p) in kept]) for c in section.charts)
        charts = titled_apart([chart for chart in cut if chart.panels], _traits)
        yield Chosen(charts, sum(id(panel) not in kept for _, panel in own))
