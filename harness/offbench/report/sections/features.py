"""What each feature of the language costs over its twin, under each compiler."""

from collections.abc import Iterator, Sequence

from offbench.analysis.cases import Place, grouped, locate
from offbench.analysis.programs import DEVICE_TIME
from offbench.findings import Figure, by_place, figures_of, select, size_of
from offbench.report.content import Bars, Chart, Display, Finding, Section, Table
from offbench.results.row import Row
from offbench.words import first_few, joined, listed, number

BENCHMARKS = ("features",)

QUOTED = 3


def _at_largest_size(own: Sequence[Figure]) -> list[Figure]:
    sizes = grouped(own, size_of)
    return sizes[max(sizes)]


def _said(costs: Sequence[Figure], lost: dict[str, str]) -> Iterator[str]:
    dearest = sorted(costs, key=lambda figure: -figure.value)[:QUOTED]
    named = listed(f"{figure.row.variant} ({number(figure.value)} times)" for figure in dearest)
    yield f"Beside their twins, the slowest features are {named}."
    for status, names in grouped(lost, lost.__getitem__).items():
        yield f"The status is “{status}” for {first_few(names, QUOTED)}."


def _table(
    costs: dict[Place, list[Figure]], lost: dict[Place, dict[str, str]], names: Sequence[str]
) -> Table:
    cells = [{f.row.variant: number(f.value) for f in own} | lost[p] for p, own in costs.items()]
    headings = [joined(place.config, place.short_label, by="\n") for place in costs]
    rows = [[name, *(column.get(name, "") for column in cells)] for name in names]
    return Table(
        "Each feature's time over its twin's", ["feature", *headings], rows, numeric=headings
    )


def section(rows: Sequence[Row]) -> Section:
    found = select(figures_of("features", rows), metric="cost")
    costs = {place: _at_largest_size(own) for place, own in by_place(found).items()}
    own = locate([row for row in rows if row.benchmark == "features" and row.metric != DEVICE_TIME])
    lost = {
        place: {row.variant: row.status for at, row in own if at == place and row.status != "ok"}
        for place in costs
    }
    names = list(dict.fromkeys(row.variant for _, row in own))
    figures = [figure for each in costs.values() for figure in each]
    panels = [
        Bars(
            figures=sorted(alike, key=lambda figure: names.index(figure.row.variant)),
            title=alike[0].place.label,
            series=lambda figure: figure.row.config,
            axis="times as long as its twin (lower is better)",
            log=True,
        )
        for alike in grouped(figures, lambda figure: figure.place.label).values()
    ]
    caption = "A feature has no bar under a compiler that lacks it or gets it wrong."
    table = _table(costs, lost, names)
    return Section(
        "Language features",
        [Finding(place, joined(*_said(each, lost[place]))) for place, each in costs.items()],
        [Chart("features", "The cost of each feature under each compiler", panels, caption)],
        [table],
        display=Display.FOLDED,
        terminal_tables=[table],
    )
