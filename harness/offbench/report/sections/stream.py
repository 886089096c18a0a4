"""Memory bandwidth: what each loop reaches, plain and tuned, beside the driver's own copy."""

from collections.abc import Sequence

from offbench.analysis.cases import Place, grouped
from offbench.analysis.projection.model import ELEMENT_BYTES
from offbench.findings import Figure, by_place, figures_of, select, size_of
from offbench.findings.ranking import Ranking
from offbench.report.content import BLUE, GREY, ORANGE, Bars, Chart, Display, Finding, Section
from offbench.report.sections.generic import charts
from offbench.results.row import Row
from offbench.words import bytes_text, joined, number, percent

BENCHMARKS = ("stream",)

QUOTED: Sequence[str] = ("triad", "triad-tuned", "dot", "dot-tuned")
COLOURS = {"plain": ORANGE, "tuned": BLUE}


def _array_bytes(figure: Figure) -> int:
    return size_of(figure) * ELEMENT_BYTES.get(figure.row.type, 0)


def _leading(own: Sequence[Figure]) -> Ranking:
    """The largest arrays, with no --teams or --threads if there is such a case."""
    cases = grouped(own, lambda f: (not f.row.params, _array_bytes(f), f.row.type, f.row.params))
    return Ranking(cases[max(cases)])


def _case(figure: Figure) -> str:
    arrays = f"{figure.row.type} arrays of {bytes_text(_array_bytes(figure))}"
    return joined(arrays, figure.row.params, by=" with ")


def _finding(loops: Ranking) -> str:
    def speed(figure: Figure) -> str:
        share = None if figure.row.reference else loops.share(figure)
        beside = f" ({percent(share)})" if share else ""
        return f"{figure.row.variant} {number(figure.value)}{beside}"

    own = select(loops.found, reference="")
    quoted = [figure for name in QUOTED for figure in select(own, variant=name)] or own
    copy = loops.reference(own[0]) if own else None
    beside = f", beside {copy.row.reference}'s own copy at {number(copy.value)}" if copy else ""
    speeds = ", ".join(map(speed, quoted or loops.found))
    return f"GB/s on {_case(loops.found[0])}{beside}: {speeds}."


def _series(figure: Figure) -> str:
    return figure.row.reference or ("tuned" if figure.row.variant.endswith("-tuned") else "plain")


def _panel(place: Place, loops: Ranking) -> Bars:
    bars = Bars(
        figures=loops.found,
        subtitle=_case(loops.found[0]),
        series=_series,
        colour=lambda f: COLOURS.get(_series(f), GREY),
        log=False,
    )
    return charts.with_shares(loops, place, bars)


def section(rows: Sequence[Row]) -> Section:
    found = select(figures_of("stream", rows), metric="gbps")
    places = {place: _leading(own) for place, own in by_place(found).items()}
    chart = Chart(
        "stream",
        "Bandwidth of each loop",
        [_panel(place, loops) for place, loops in places.items()],
        "Bytes read plus bytes written, each second.",
    )
    findings = [Finding(place, _finding(loops)) for place, loops in places.items()]
    return Section("Memory bandwidth", findings, [chart], display=Display.FOLDED)
