"""The matmul ladder: the best variant, its share of cuBLAS, and the size from which a GPU wins."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from offbench.analysis.cases import (
    ALL_DEVICES,
    Place,
    grouped,
    representatives,
    variant_label,
    where,
)
from offbench.analysis.sizes import dimensions, size_label, square_side
from offbench.findings import Figure, by_place, by_type, fastest, figures_of, order, select
from offbench.findings.ranking import Ranking
from offbench.report.content import (
    Advice,
    Chart,
    Display,
    Finding,
    Lines,
    Section,
    Table,
    Tone,
    marked,
)
from offbench.report.sections.generic import charts
from offbench.report.sections.generic.sentences import WITH_PTX, verdicts
from offbench.report.sections.generic.tables import headings, side_by_side, variant_tables
from offbench.results.row import Row
from offbench.words import counted, joined, listed, number, percent

BENCHMARKS = ("matmul",)
RESIDENT, WITH_TRANSFER = "gflops", "gflops_with_transfer"
SMALLEST_SIDE = 16  # a smaller matmul tests for right results, and says nothing of speed


def _side(figure: Figure) -> int:
    return square_side(figure.row.size) or 0


def _extent(size: str) -> tuple[int, int]:
    """Orders sizes: any square but a tiny one comes after every other shape, the largest last."""
    m, n, k = dimensions(size) or (0, 0, 0)
    return (m if m == n == k >= SMALLEST_SIDE else 0), m * n * k


def ladder(found: Sequence[Figure]) -> Ranking:
    """The speeds with the data resident."""
    return Ranking(select(found, metric=RESIDENT), extent=_extent, busy=0.1)


def _extended(ranking: Ranking) -> dict[str, str]:
    """The variants that are not standard OpenMP. A pipeline's note names the kernel that it ran."""
    borrowers = (f.row.variant for f in ranking.found if "kernel: tuned" in f.row.note)
    return dict.fromkeys(("tuned", *borrowers), WITH_PTX) | {"openacc": "OpenACC"}


def _challengers(found: Sequence[Figure]) -> dict[Figure, Figure]:
    """Devices' OpenMP figures with transfers at square sizes, each with the CPU's best there."""

    def work(figure: Figure) -> tuple[str, str, str]:
        return figure.row.hostname, figure.row.type, figure.row.size

    on_host = (f for f in select(found, device_kind="host", metric=RESIDENT) if f.value > 0)
    best = {key: fastest(same) for key, same in grouped(on_host, work).items()}
    return {
        figure: host
        for figure in select(found, metric=WITH_TRANSFER, reference="")
        if figure.row.device_kind != "host" and _side(figure) and (host := best.get(work(figure)))
    }


def _crossover(own: Sequence[Figure], hosts: Mapping[Figure, Figure]) -> str:
    """Ends the sentence "With transfers, the GPU ...", and claims no size that did not run."""
    leads = {n: max(order(f, hosts[f]) for f in same) for n, same in grouped(own, _side).items()}
    last_loss = max((n for n, lead in leads.items() if lead <= 0), default=0)
    start = min((n for n in leads if n > last_loss), default=0)
    if not start:
        outcome = "does not beat" if leads[last_loss] else "is level, within noise, with"
        return f"{outcome} the CPU at n = {last_loss}, the largest size that both ran"
    if not last_loss:
        return f"beats the CPU from n = {start}, the smallest size that both ran"
    outcome = "not" if leads[last_loss] else "level, within noise,"
    return f"beats the CPU from n = {start} ({outcome} at {last_loss})"


def _wins(place: Place, hosts: Mapping[Figure, Figure]) -> Iterator[str]:
    """Only a real GPU is set against the CPU."""
    if place.kind != "gpu":
        return
    types = by_type(figure for figure in hosts if figure.place == place)
    alike = grouped(types, lambda name: _crossover(types[name], hosts))
    if parts := [f"in {listed(names)} the GPU {outcome}" for outcome, names in alike.items()]:
        yield f"With transfers, {'; '.join(parts)}."
    else:
        yield "This GPU shares no square size with the CPU, so the two are not compared."


def _copying(ranking: Ranking, own: Sequence[Figure]) -> Iterator[Advice]:
    """What one GPU's best variant keeps, in each type."""
    if not (best := ranking.leader(select(own, metric=RESIDENT))) or best.place.kind != "gpu":
        return
    row, kept = best.row, {}
    same = select(own, variant=row.variant, size=row.size, params=row.params)
    for real_type, typed in by_type(same).items():
        speeds = {figure.row.metric: figure.value for figure in typed if figure.value > 0}
        if speeds.keys() >= {RESIDENT, WITH_TRANSFER}:
            kept[real_type] = speeds[WITH_TRANSFER] / speeds[RESIDENT]
    if kept and (least := min(kept.values())) < 0.5:
        shares = listed(
            joined(percent(share), "of its speed" * (index == 0), name and f"in {name}")
            for index, (name, share) in enumerate(kept.items())
        )
        yield Advice(
            1 / least,
            f"With its copies, matmul keeps {shares} "
            f"(“{variant_label(row)}”, {size_label(row.size)}, {row.config}).",
            "Moving the matrices takes most of the time.",
            "Keep data on the GPU between kernels, with “target data”.",
        )


def _on_all_devices(found: Sequence[Figure]) -> Iterator[Finding]:
    """A case that uses every device at once is on no one device's ladder."""
    for place, own in by_place(select(found, device=ALL_DEVICES, metric=RESIDENT)).items():
        if best := fastest(own):
            row = best.row
            speed = f"{number(best.value)} {row.unit} in {row.type} at {size_label(row.size)}"
            devices = counted(best.param("devices") or 1, "device")
            yield Finding(place, f"“{row.variant}” on {devices}: {speed}.")


def _contenders(ranking: Ranking, found: Sequence[Figure]) -> list[Figure]:
    """The figures of the best variant and the reference: the fastest, where configs share them."""
    places = by_place(select(found, metric=RESIDENT)).values()
    best = fastest(filter(None, map(ranking.leader, places)))
    chosen = select(found, variant=best.row.variant, params=best.row.params) if best else []
    chosen += [figure for figure in found if figure.row.reference]
    cases = grouped(chosen, lambda f: (variant_label(f.row), f.row.size, f.row.metric))
    return [ranking.largest(alike) for alike in cases.values()]


def _size_panel(ranking: Ranking, own: list[Figure], on_hosts: Sequence[Figure]) -> Lines:
    def wanted(figure: Figure) -> bool:
        row = figure.row
        moves_data = row.device_kind != "host" and not row.reference
        return row.metric == RESIDENT or (row.metric == WITH_TRANSFER and moves_data)

    place, real_type = own[0].place, own[0].row.type
    on_host = select(on_hosts, hostname=place.hostname, type=real_type) * (place.kind != "host")
    shown = _contenders(ranking, own) + _contenders(ranking, on_host)
    return Lines(
        figures=list(filter(wanted, shown)),
        title=real_type,
        subtitle=where(place),
        x=_side,
        x_axis="n, for square matrices",
        x_text=lambda side: f"{side:.0f}",
        series=lambda f: charts.line_name(f) + " with transfers" * (f.row.metric == WITH_TRANSFER),
        colour=charts.colour,
        dashed=lambda figure: figure.row.metric == WITH_TRANSFER,
    )


def _against_size(ranking: Ranking, found: Sequence[Figure]) -> Chart:
    square = list(filter(_side, found))
    square = [figure for figure in square if _extent(figure.row.size)[0]] or square
    on_hosts = select(square, device_kind="host")
    panels = [_size_panel(ranking, own, on_hosts) for own in charts.panel_groups(square)]
    panels = [panel for panel in panels if len(set(map(panel.x, panel.figures))) > 1] or panels
    caption = (
        "The variant that is fastest at the largest size, beside the libraries and the CPU's best "
        "under any config. The dashed line also counts the time to send A and B and to fetch C."
    )
    return Chart("speed against size", "Speed against size", panels, caption)


def _shapes(ranking: Ranking) -> Chart:
    panels = [
        replace(charts.size_bars(ranking, shown, "shapes"), colour=charts.colour)
        for own in charts.panel_groups(ranking.found)
        if (shown := [figure for figure in _contenders(ranking, own) if not _side(figure)])
    ]
    caption = "MxNxK, where A is M by K and B is K by N. Data is already on the device."
    return Chart("shapes", "Shapes that are not square", panels, caption)


def _size_cells(
    own: Sequence[Figure], places: Sequence[Place], hosts: Mapping[Figure, Figure]
) -> Iterator[str]:
    host = hosts[own[0]] if own else None
    rivals = [host, *(fastest(f for f in own if f.place == place) for place in places)]
    winner = fastest(filter(None, rivals))
    for rival in rivals:
        text = number(rival.value) if rival else ""
        yield marked(text, Tone.GOOD) if rival is winner else text


def _against_cpu(hosts: Mapping[Figure, Figure]) -> Iterator[Table]:
    """At each square size: the CPU's best, and the device's best OpenMP variant with transfers."""
    rivals = [figure for figure in hosts if _side(figure) > 1]
    for label, places in side_by_side(rivals):
        own = sorted((figure for figure in rivals if figure.place in places), key=_side)
        names, types = ["CPU", *(place.config for place in places)], by_type(own)
        header = ["n", *headings([(name, real_type) for real_type in types for name in names])]
        rows = [
            [
                str(side),
                *(c for t in types for c in _size_cells(select(same, type=t), places, hosts)),
            ]
            for side, same in grouped(own, _side).items()
        ]
        title = f"The CPU beside {label} with transfers: best GFLOP/s"
        yield Table(title, header, rows, numeric=header)


def section(rows: Sequence[Row]) -> Section:
    every = figures_of("matmul", rows)
    found = [figure for figure in every if figure.row.device != ALL_DEVICES]
    ranking, hosts = ladder(found), _challengers(found)
    extended = _extended(ranking)
    said = {
        place: [
            Finding(place, t) for t in (*verdicts(ranking, own, extended), *_wins(place, hosts))
        ]
        for place, own in ranking.by_place.items()
        if ranking.leader(own)
    }
    leading = representatives(said)
    rest = [finding for place in said if place not in leading for finding in said[place]]
    rest += _on_all_devices(every)
    caption = (
        "Every result was checked, and transfers are not timed. Slower variants run at a smaller "
        "n. Each share is of the library at the same n, where that n keeps the library busy."
    )
    return Section(
        "Matrix multiplication",
        headlines=[finding for place in leading for finding in said[place]] or rest,
        findings=rest,
        display=Display.FOLDED,
        ranking=ranking,
        terminal_tables=[*variant_tables(ranking, rows, most=0), *_against_cpu(hosts)],
        terminal_findings=[
            f for f in rest if f.place and (f.place.kind == "gpu" or f.place.device == ALL_DEVICES)
        ],
        advice=[each for own in by_place(found).values() for each in _copying(ranking, own)],
        charts=[
            *charts.variants(ranking, "ladder", "OpenMP matmul ladder", caption),
            _against_size(ranking, found),
            *charts.compilers(ranking),
            _shapes(ranking),
        ],
    )
