"""The scoreboard as images: a narrow column for each config, so that several fit side by side."""

from collections.abc import Sequence

from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from offbench.analysis.cases import grouped, where
from offbench.analysis.programs import SCORED_ROLES
from offbench.findings.scoreboard import MEAN, Score
from offbench.output.charts.canvas import (
    FONT,
    LEADING,
    MUTED,
    RULE,
    SMALL,
    Canvas,
    text_width,
    wrapped,
)
from offbench.report.content import BLUE, GREY, ORANGE
from offbench.report.document.scoreboard import TITLE, column_names
from offbench.words import joined, percent

_COLOURS = dict(zip(SCORED_ROLES, (GREY, BLUE, ORANGE), strict=True))
_WIDTH, _NAMES, _VALUES = 160.0, 52.0, 30.0  # points: a column, and its text on each side
_HEAD, _FOOT = 40.0, 11.0  # above and below the bars
_PITCH, _GAP = 7.3, 3.2  # from one bar to the next, and between kernels
_ROW = len(SCORED_ROLES) * _PITCH + _GAP
_TINY = SMALL - 0.7


class Column:
    """One place's scores. Its kernels and its scale are those of `every` place's."""

    def __init__(self, title: str, scores: Sequence[Score], every: Sequence[Score]) -> None:
        self.title, self.scores = title, scores
        self.kernels = list(dict.fromkeys(score.kernel for score in every))
        self.reach = max(1, *(score.share for score in every))  # the share at the end of the scale
        self.width, self.height = _WIDTH, _HEAD + len(self.kernels) * _ROW + _FOOT
        shares = (f"{score.kernel} {score.role}: {percent(score.share)}" for score in scores)
        self.description = joined(f"{TITLE}, on {where(scores[0].place)}", *shares, by="; ")

    def _draw_head(self, canvas: Canvas) -> None:
        title = wrapped(self.title, _WIDTH - 4, FONT + 1, bold=True, most=1)
        canvas.paragraph(2, 0, title, FONT + 1, weight="bold")
        device = wrapped(self.scores[0].place.label, _WIDTH - 4, _TINY, most=1)
        canvas.paragraph(2, 14, device, _TINY, color=MUTED)
        x = 2.0
        for role, colour in _COLOURS.items():
            canvas.add(Rectangle((x, 29), 7, 7, facecolor=colour, linewidth=0))
            canvas.text(x + 10, 32.5, role, _TINY)
            x += text_width(role, _TINY) + 18

    def draw(self, canvas: Canvas) -> None:
        self._draw_head(canvas)
        whole, bottom = (_WIDTH - _NAMES - _VALUES) / self.reach, self.height - _FOOT
        for share in (0, 1):
            x = _NAMES + share * whole
            canvas.add(Line2D([x, x], [_HEAD - 2, bottom], color=RULE, linewidth=0.8, zorder=0))
            canvas.text(x, bottom + 5, f"{share:.0%}", _TINY, color=MUTED, ha="center")
        for index, kernel in enumerate(self.kernels):
            name = wrapped("geom. mean" if kernel == MEAN else kernel, _NAMES - 8, SMALL, most=2)
            top = _HEAD + (index + 0.5) * _ROW - (len(name) * SMALL * LEADING + _GAP) / 2
            weight = "bold" if kernel == MEAN else "normal"
            canvas.paragraph(_NAMES - 4, top, name, SMALL, ha="right", weight=weight)
        for score in self.scores:
            row, line = self.kernels.index(score.kernel), SCORED_ROLES.index(score.role)
            y = _HEAD + row * _ROW + line * _PITCH
            length, colour = score.share * whole, _COLOURS[score.role]
            canvas.add(Rectangle((_NAMES, y), length, _PITCH - 1, facecolor=colour, linewidth=0))
            canvas.text(_NAMES + length + 2, y + (_PITCH - 1) / 2, percent(score.share), _TINY)


def columns(found: Sequence[Score]) -> list[Column]:
    places = grouped(found, lambda score: score.place)
    several_nodes = len({place.hostname for place in places}) > 1
    return [
        Column(joined(place.hostname * several_nodes, name, by=": "), own, found)
        for name, (place, own) in zip(column_names(list(places)), places.items(), strict=True)
    ]
