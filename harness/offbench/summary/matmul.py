"""What the summary says of matmul beside its ladder: whether, and from what size, a GPU wins."""

from collections.abc import Iterator, Mapping, Sequence

from rich.table import Table
from rich.text import Text

from offbench.analysis.cases import ALL_DEVICES, Place, grouped
from offbench.analysis.crossover import challengers, side_of
from offbench.findings import Figure, by_type, fastest, figures_of, select
from offbench.report.content import Finding, Section
from offbench.report.sections.matmul import ladder
from offbench.results.row import Row
from offbench.summary.tables import side_by_side, table_of, variant_tables
from offbench.words import number


def _size_cells(
    own: Sequence[Figure], places: Sequence[Place], hosts: Mapping[Figure, Figure]
) -> list[Text]:
    host = hosts[own[0]] if own else None
    rivals = [host, *(fastest(f for f in own if f.place == place) for place in places)]
    winner = fastest(filter(None, rivals))
    return [Text(number(r.value) if r else "", "bold green" * (r is winner)) for r in rivals]


def _against_cpu(found: Sequence[Figure]) -> Iterator[tuple[str, Table]]:
    """At each square size: the CPU's best, and the device's best OpenMP variant with transfers."""
    hosts = challengers(found)
    rivals = [figure for figure in hosts if side_of(figure) > 1]
    for label, places in side_by_side(rivals):
        own = sorted((figure for figure in rivals if figure.place in places), key=side_of)
        names, types = ["CPU", *(place.config for place in places)], by_type(own)
        table = table_of(["n"], [(name, real_type) for real_type in types for name in names])
        for side, same in grouped(own, side_of).items():
            cells = [c for t in types for c in _size_cells(select(same, type=t), places, hosts)]
            table.add_row(str(side), *cells)
        yield f"The CPU beside {label} with transfers: best GFLOP/s", table


def tables(rows: Sequence[Row]) -> Iterator[tuple[str, Table]]:
    found = figures_of("matmul", rows)
    yield from variant_tables(ladder(found), rows, most=0)
    yield from _against_cpu(found)


def headlines(section: Section) -> list[Finding]:
    """The report's opening, then its findings on any other GPU and on all devices at once."""
    rest = (
        finding
        for finding in section.findings
        if finding.place and (finding.place.kind == "gpu" or finding.place.device == ALL_DEVICES)
    )
    return list(dict.fromkeys([*section.opening, *rest]))
