"""The fixed cost of each construct, beside an empty launch through the driver."""

from collections.abc import Iterator, Sequence

from offbench.analysis.cases import Place, grouped
from offbench.findings import Figure, by_place, figures_of, order, select
from offbench.findings.ranking import Ranking
from offbench.report.content import BLUE, GREY, Advice, Bars, Chart, Display, Finding, Section
from offbench.results.row import Row
from offbench.words import joined, listed, number, sentence, times_text

BENCHMARKS = ("overhead",)

FIRST_USE = "first-use"
UNBOUND = "target-unbound"


def _leading(own: Sequence[Figure]) -> dict[str, Figure]:
    """By variant: the cases with no --teams or --threads, if there are any."""
    cases = grouped(own, lambda figure: figure.row.params)
    return {figure.row.variant: figure for figure in cases[min(cases)]}


def _times_driver(figure: Figure, costs: dict[str, Figure]) -> float | None:
    return Ranking(list(costs.values()), higher_is_better=False).share(figure)


def _empty_region(costs: dict[str, Figure]) -> Iterator[str]:
    if target := costs.get("target"):
        times = _times_driver(target, costs)
        bound = "" if target.row.cpu is None else " with the host bound to one CPU"
        said = f"an empty target region{bound} costs {number(target.value)} µs"
        said += f" ({times:,.1f} times the driver's launch)" if times else ""
        if (polling := costs.get("target-polling")) and order(polling, target) < 0:
            said += f", or {number(polling.value)} µs if the host polls"
        yield said
    if unbound := costs.get(UNBOUND):
        free = "with the host free to move between CPUs"
        yield f"{free}, {'it' if target else 'an empty region'} costs {number(unbound.value)} µs"


def _reduction(reduction: Figure, without: Figure | None) -> str:
    if not without:
        return f"a region with a reduction costs {number(reduction.value)} µs"
    clear = order(reduction, without) > 0
    added = f"{number(reduction.value - without.value)} µs" if clear else "nothing clear"
    return f"a reduction adds {added} to the {number(without.value)} µs of a parallel region"


def _clauses(costs: dict[str, Figure]) -> Iterator[str]:
    if reduction := costs.get("reduction"):
        yield _reduction(reduction, costs.get("parallel"))
    one, many = costs.get("map-1"), costs.get("map-16")
    if one and many and order(many, one) > 0 and one.row.device_kind != "host":
        yield f"each further mapped array adds {number((many.value - one.value) / 15)} µs"
    if first := costs.get(FIRST_USE):
        yield f"a process's first use takes {number(first.value / 1000)} ms"


def _finding(costs: dict[str, Figure]) -> str:
    others = (f"{name} costs {number(figure.value)} µs" for name, figure in costs.items())
    said = [*_empty_region(costs), *filter(None, [listed(_clauses(costs))])]
    params = next(iter(costs.values())).row.params
    return joined(
        *map(sentence, said) if said else [f"{listed(others)}."], params and f"({params})"
    )


def _advice(place: Place, costs: dict[str, Figure]) -> Iterator[Advice]:
    if place.kind != "gpu" or not (parallel := costs.get("parallel")):
        return
    why = (
        "Every region pays that, however little it does.",
        "Merge short kernels, or queue them with “nowait”.",
    )
    if place.is_gcc:
        why = (
            "libgomp allocates for each team at each launch.",
            "In short kernels, use “teams distribute simd” (docs/overhead.md).",
        )
    given = parallel.row.params and f" with {parallel.row.params}"
    if times := _times_driver(parallel, costs):
        yield Advice(
            times,
            f"An empty parallel region{given} takes {number(parallel.value)} µs under "
            f"{place.config}, {times_text(times)} a CUDA launch.",
            *why,
        )


def _panel(costs: dict[str, Figure]) -> Bars:
    names = [name for name in costs if name != FIRST_USE or len(costs) == 1]
    if {"target", UNBOUND} <= costs.keys():
        names.remove(UNBOUND)
        names.insert(names.index("target") + 1, UNBOUND)
    return Bars(
        figures=[costs[name] for name in names],
        subtitle=next(iter(costs.values())).row.params,
        colour=lambda f: GREY if f.row.reference else BLUE,
        axis="µs for each region (lower is better)",
        note=lambda f: f"{times:,.1f}" if (times := _times_driver(f, costs)) else "",
        note_heading="times driver",
    )


def section(rows: Sequence[Row]) -> Section:
    found = select(figures_of("overhead", rows), metric="us")
    places = {place: _leading(own) for place, own in by_place(found).items()}
    chart = Chart(
        "overhead",
        "The cost of a region that does nothing",
        list(map(_panel, places.values())),
        "From the start of the construct until the host knows that it has ended.",
    )
    findings = [Finding(place, _finding(costs)) for place, costs in places.items()]
    advice = [each for pair in places.items() for each in _advice(*pair)]
    return Section("Fixed costs", findings, [chart], display=Display.FOLDED, advice=advice)
