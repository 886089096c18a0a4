"""What documents are made of: blocks of text, tables, charts, findings and the report's sections.

Every string here is plain text, never markup. `offbench.output` renders them. The names that are
imported `as` themselves are those that the manual offers to a user's section.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from offbench.analysis.cases import Place, grouped, kind_rank
from offbench.analysis.cases import where as where
from offbench.analysis.peaks import is_past_peak
from offbench.findings import Figure, size_of
from offbench.findings import by_place as by_place
from offbench.findings.ranking import Ranking
from offbench.results.row import Row
from offbench.words import bytes_text as bytes_text
from offbench.words import counted as counted
from offbench.words import first_few, number
from offbench.words import listed as listed
from offbench.words import percent as percent
from offbench.words import sentence as sentence

# Places in the renderer's palette. A panel's `colour` may also be any that Matplotlib knows.
BLUE, ORANGE, GREEN, VERMILION = "C0", "C1", "C2", "C3"
PURPLE, BLACK, GREY, DARK_GREY = "C5", "C6", "C7", "C8"

INTERVALS = "Whiskers span the launches, or the median's 95% interval where there was one launch."
WORTH_ADVICE = 1.5  # times: beyond the noise between two launches


class Tone(StrEnum):
    """Why some text stands out. Each renderer has a look for it."""

    STRONG = auto()
    MUTED = auto()
    ACCENT = auto()
    GOOD = auto()
    WARNING = auto()
    BAD = auto()


Piece = tuple[str, Tone | None]


class _Marked(str):
    pieces: Sequence[Piece]


def pieces_of(text: str) -> Sequence[Piece]:
    return text.pieces if isinstance(text, _Marked) else [(text, None)]


def _of_pieces(pieces: Sequence[Piece]) -> str:
    text = _Marked("".join(piece for piece, _ in pieces))
    text.pieces = pieces
    return text


def marked(text: str, tone: Tone) -> str:
    """The same string, which also carries a tone."""
    return _of_pieces([(text, tone)])


def spaced(*texts: str) -> str:
    """Joins those that are not empty with spaces, and keeps their tones."""
    each = ([(" ", None), *pieces_of(text)] for text in texts if text)
    return _of_pieces([piece for pieces in each for piece in pieces][1:])


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    title: str = ""


@dataclass(frozen=True)
class Items:
    """A list. Each entry has a label, such as a bullet, a number or a name, and a text."""

    title: str
    entries: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Table:
    """A heading may have several lines. `numeric` has the headings of the columns of figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    numeric: Collection[str] = ()


Block = Heading | Paragraph | Items | Table  # A document is a sequence of these.


@dataclass(frozen=True, kw_only=True)
class Panel:
    """One plot, as wide as a phone. Figures from an emulated device are marked as such."""

    figures: Sequence[Figure]
    title: str = ""  # by default, where the first figure ran
    subtitle: str = ""
    series: Callable[[Figure], str] = lambda _: ""  # the figure's name in the legend
    colour: Callable[[Figure], str] | None = None  # by default, one for each series of the chart
    axis: str = ""  # what the values are; by default, the first figure's unit
    log: bool | None = None  # by default, where a panel of the chart spans more than 100-fold
    reach: float = 0  # a linear axis goes at least this far, so that panels can share a scale


@dataclass(frozen=True, kw_only=True)
class Bars(Panel):
    """A horizontal bar for each figure, with its interval and value. Equal labels form a group."""

    label: Callable[[Figure], str] = lambda figure: figure.row.variant
    size: Callable[[Figure], str] = lambda _: ""  # a column "n", where the bars' sizes differ
    note: Callable[[Figure], str] = lambda _: ""  # a short last column, such as a share
    note_heading: str = ""
    meter: Callable[[Figure], float] = lambda _: 0.0  # shades this fraction of the note's cell


@dataclass(frozen=True, kw_only=True)
class Lines(Panel):
    """A line for each series, with intervals, against a size on a base-2 logarithmic axis."""

    x: Callable[[Figure], float] = size_of
    x_axis: str
    x_text: Callable[[float], str] = lambda x: f"{x:,.0f}"
    dashed: Callable[[Figure], bool] = lambda _: False


@dataclass(frozen=True)
class Chart:
    """Panels under one heading. `name` names its files under `--figures`."""

    name: str
    title: str
    panels: Sequence[Bars | Lines]
    caption: str = ""


class Finding(NamedTuple):
    """A sentence or two. It is shown under the name of its place, and so leaves that out."""

    place: Place | None
    text: str


class Advice(NamedTuple):
    """A finding that the reader can act on. Each part is a whole sentence, with its place."""

    cost: float  # the time or the memory that it takes, over what it would take with the remedy
    figure: str
    cause: str
    remedy: str


def costliest(advice: Iterable[Advice]) -> list[Advice]:
    """Of several instances of one kind, the worst, if that is worth the reader's time."""
    worst = max(advice, key=lambda each: each.cost, default=None)
    return [worst] if worst and worst.cost >= WORTH_ADVICE else []


class Question(Enum):
    ON_GPU = "Is my code on the GPU?"
    UNASKED_MEMORY = "Why does GPU 0 hold memory that I never asked for?"
    FREEING = "Why doesn't freeing give memory back?"
    HOST_MEMORY = "Pageable, pinned or managed?"
    LARGE_OR_SMALL = "One large GPU or several small ones?"


def leading(findings: Sequence[Finding], each: int = 1) -> list[Finding]:
    """The first few, and as many on a GPU under every other config."""
    on_gpus = (finding for finding in findings if finding.place and finding.place.kind == "gpu")
    by_config = grouped(on_gpus, lambda finding: finding.place and finding.place.config)
    others = (finding for own in by_config.values() for finding in own[:each])
    return list(dict.fromkeys([*findings[:each], *others]))


class Display(Enum):
    """How much of the report a section gets."""

    FULL = auto()  # Every headline is on the first screen, and every chart is drawn.
    OPEN = auto()  # Its headlines and charts are shown as far as there is room.
    FOLDED = auto()  # Likewise, and among many programs its details are shown only on request.


@dataclass(frozen=True)
class Section:
    """One program's part. Its `headlines` are by default `leading`'s."""

    title: str
    findings: Sequence[Finding] = ()
    charts: Sequence[Chart] = ()
    tables: Sequence[Table] = ()
    headlines: Sequence[Finding] | None = None
    _: KW_ONLY
    display: Display = Display.FULL
    advice: Sequence[Advice] = ()  # each instance of one pattern: the report shows the costliest
    answers: Mapping[Question, str] = field(default_factory=dict)
    ranking: Ranking | None = None  # of its main metric, which the scoreboard takes
    # A terminal has no charts, and only the headlines of the findings. It shows these too.
    terminal_tables: Sequence[Table] = ()
    terminal_findings: Sequence[Finding] = ()

    @property
    def top_findings(self) -> Sequence[Finding]:
        return leading(self.findings) if self.headlines is None else self.headlines

    @property
    def every_finding(self) -> list[Finding]:
        """With the headlines that no finding starts with."""

        def is_told(line: Finding) -> bool:
            return any(
                f.place == line.place and f.text.startswith(line.text) for f in self.findings
            )

        return [*(line for line in self.top_findings if not is_told(line)), *self.findings]


def findings_on(
    groups: Iterable[Sequence[Figure]], say: Callable[[Sequence[Figure]], Iterable[str]]
) -> list[Finding]:
    """Whatever `say` has to say of each group of figures, all of which are from one place."""
    return [Finding(own[0].place, text) for own in groups for text in say(own) if text]


def under_places(said: Iterable[tuple[str, Finding]]) -> dict[str, dict[str, list[str]]]:
    """Labelled findings by their place's name, and then by label. GPUs come first."""
    ordered = sorted(said, key=lambda item: kind_rank(item[1].place.kind if item[1].place else ""))
    several_nodes = len({f.place.hostname for _, f in ordered if f.place}) > 1
    groups: dict[str, dict[str, list[str]]] = {}
    for label, (place, text) in ordered:
        name = where(place) + f" on {place.hostname}" * several_nodes if place else ""
        groups.setdefault(name, {}).setdefault(label, []).append(text)
    return groups


def past_peak_warning(rows: Iterable[Row]) -> Iterator[str]:
    """One sentence with each benchmark's highest impossible rate, if there is any."""
    programs = grouped(filter(is_past_peak, rows), lambda row: row.benchmark)
    highest = {name: max((r.value or 0, r.unit) for r in own) for name, own in programs.items()}
    if named := [f"{name} at {number(rate)} {unit}" for name, (rate, unit) in highest.items()]:
        yield (
            "Far past the device's peak, and so not to be believed: "
            f"{first_few(named, 3)}. Check the count of bytes or operations."
        )
