"""A Matplotlib figure laid out by hand, in points from the top left, whose text is only text.

Matplotlib's own layout engines draw everything twice, and give up when a label is long.
"""

import contextlib
import copy
import functools
import io
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath
from matplotlib.transforms import Affine2D, Transform

from offbench.words import legible

INK, MUTED, RULE = "#1b1f24", "#57606a", "#dfe3e8"
YELLOW = "#F0E442"  # kept for the warning on an emulated device
# Okabe and Ito's, which stay distinct under the common kinds of colour blindness, and a dark grey.
# Matplotlib calls them C0 to C8, and `report.content` has names for those that sections pick.
_PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7"),
    *("#222222", "#999999", "#5c5c5c"),
)
FONT = 9.5  # points; about 10 pixels when a panel fills a phone's screen
SMALL = FONT - 1
LEADING = 1.35
POINTS_PER_INCH = 72
STYLE = {
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # so that text is as wide in a PNG as it was measured
    "font.size": FONT,
    "text.color": INK,
    "axes.prop_cycle": f"cycler(color={_PALETTE})",
    "axes.edgecolor": MUTED,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": RULE,
    "hatch.linewidth": 1.2,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelsize": SMALL,
    "ytick.labelsize": SMALL,
    "font.sans-serif": ["DejaVu Sans"],  # Any font that takes its place is no wider.
    "svg.fonttype": "none",  # Outlines would make a page three times the size.
    "svg.hashsalt": "offbench",
}
# Half of Matplotlib's SVG: names of groups, turns by no angle, excess digits, and indents.
_NEEDLESS = re.compile(rb'(?<=<g) id="[^"]*"| transform="rotate\(-0 [^"]*"|(?<=\.\d{3})\d+|\n *$')


@contextlib.contextmanager
def plain_style() -> Iterator[None]:
    """Sets aside the user's matplotlibrc, which could hand labels to TeX."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=r"Glyph \d+|Matplotlib currently does not")
        yield


@functools.cache
def _advance(character: str, bold: bool) -> float:
    font = FontProperties(family=["DejaVu Sans"], size=100, weight="bold" if bold else "normal")
    measure = functools.partial(TextToPath().get_text_width_height_descent, prop=font, ismath=False)
    return (measure(f"|{character}|")[0] - measure("||")[0]) / 100


def text_width(text: str, size: float = FONT, *, bold: bool = False) -> float:
    return size * sum(_advance(character, bold) for character in text)


def wrapped(
    text: str, width: float, size: float = FONT, *, bold: bool = False, most: int = 3
) -> list[str]:
    """`text` in at most `most` lines that fit `width`, less the control characters XML forbids."""
    text = legible(text[:1000])
    for columns in range(int(width / size * 2.4) + 2, 1, -1):
        lines = textwrap.wrap(
            text, columns, max_lines=most, placeholder="…", break_on_hyphens=False
        )
        if all(text_width(line, size, bold=bold) <= width for line in lines):
            return lines
    return []


class Canvas:
    def __init__(self, width: float, height: float) -> None:
        self._size = (width, height)
        self._origin = (0.0, 0.0)
        self._figure = Figure(figsize=(width / POINTS_PER_INCH, height / POINTS_PER_INCH))

    def at(self, x: float, y: float) -> "Canvas":
        """The same figure, measured from another origin."""
        moved = copy.copy(self)
        moved._origin = (self._origin[0] + x, self._origin[1] + y)
        return moved

    def _fractions(self) -> Affine2D:
        width, height = self._size
        return Affine2D().translate(*self._origin).scale(1 / width, -1 / height).translate(0, 1)

    def _transform(self) -> Transform:
        return self._fractions() + self._figure.transFigure

    def add(self, artist: Artist) -> None:
        artist.set_transform(self._transform())
        self._figure.add_artist(artist)

    def text(self, x: float, y: float, text: str, size: float = FONT, **style: Any) -> None:
        """One line, centred on `y`."""
        baseline = y + 0.35 * size
        self._figure.text(x, baseline, text, size=size, transform=self._transform(), **style)

    def paragraph(
        self, x: float, top: float, lines: list[str], size: float = FONT, **style: Any
    ) -> float:
        """Returns where the paragraph ends."""
        for index, line in enumerate(lines):
            self.text(x, top + (index + 0.5) * size * LEADING, line, size, **style)
        return top + len(lines) * size * LEADING

    def axes(self, x: float, y: float, width: float, height: float) -> Axes:
        left, bottom = self._fractions().transform((x, y + height))
        return self._figure.add_axes((left, bottom, width / self._size[0], height / self._size[1]))

    def save(self, kind: str) -> bytes:
        """The figure as `svg` or `png`. The same figure gives the same bytes."""
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type") if kind == "svg" else ())
        data = io.BytesIO()
        self._figure.savefig(data, format=kind, dpi=200, metadata=metadata)
        if kind == "svg":
            return re.sub(
                rb"<[^>]*>(\n *)?", lambda tag: _NEEDLESS.sub(b"", tag[0]), data.getvalue()
            )
        return data.getvalue()


class Drawing(Protocol):
    width: float
    height: float

    def draw(self, canvas: Canvas) -> None: ...


@plain_style()
def svg(drawing: Drawing, margin: float = 0) -> bytes:
    canvas = Canvas(drawing.width + 2 * margin, drawing.height + 2 * margin)
    drawing.draw(canvas.at(margin, margin))
    return canvas.save("svg")


@plain_style()
def sheet(
    title: str, caption: str, drawings: Sequence[Drawing], *, across: int, gap: float = 0
) -> dict[str, bytes]:
    """Drawings of one width in rows, between a title and a caption, by kind of file."""
    margin, title_size, least_width = 18, 15, 350  # The scoreboard's title fits that width.
    rows = [drawings[first : first + across] for first in range(0, len(drawings), across)]
    pitch = drawings[0].width + gap
    width = max(len(rows[0]) * pitch - gap, least_width)
    above = wrapped(title, width, title_size, bold=True)
    below = wrapped(caption, width, SMALL, most=12)
    heights = [max(drawing.height for drawing in row) + 10 for row in rows]
    text = (len(above) * title_size + len(below) * SMALL) * LEADING + 10
    canvas = Canvas(width + 2 * margin, text + sum(heights) + 2 * margin).at(margin, margin)
    y = canvas.paragraph(0, 0, above, title_size, weight="bold") + 10
    for row, height in zip(rows, heights, strict=True):
        for column, drawing in enumerate(row):
            drawing.draw(canvas.at(column * pitch, y))
        y += height
    canvas.paragraph(0, y, below, SMALL, color=MUTED)
    return {kind: canvas.save(kind) for kind in ("svg", "png")}
