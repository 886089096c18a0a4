"""Charts for any benchmark: its variants beside the reference, its compilers, and its sizes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from offbench.analysis.cases import Place, grouped, variant_label, where
from offbench.analysis.sizes import magnitude, short_size, size_label
from offbench.findings import Figure, by_place, by_type, select
from offbench.findings.ranking import Ranking
from offbench.report.content import BLUE, DARK_GREY, GREY, ORANGE, Bars, Chart, Lines
from offbench.words import joined, share_text

MOST_SIZES = 24  # in one panel of bars; the table of values has them all


def colour(figure: Figure) -> str:
    """The CPU's figures are all grey, as any other hue could pass for a device's."""
    own, reference = (GREY, DARK_GREY) if figure.row.device_kind == "host" else (BLUE, ORANGE)
    return reference if figure.row.reference else own


def _hardware(figure: Figure) -> str:
    kind = figure.row.device_kind
    return figure.row.reference or {"host": "CPU", "gpu": "GPU"}.get(kind, f"{kind} device")


def line_name(figure: Figure) -> str:
    return "CPU: " * (figure.row.device_kind == "host") + variant_label(figure.row)


def _by_variant(found: Iterable[Figure]) -> list[list[Figure]]:
    """In the order of the rows, with the references last."""
    in_order = sorted(found, key=lambda figure: bool(figure.row.reference))
    return list(grouped(in_order, lambda figure: variant_label(figure.row)).values())


def _leading_places(found: Sequence[Figure]) -> dict[Place, list[Figure]]:
    """Each device, and the CPU of any node and config that has no device to be drawn beside."""
    groups = by_place(found)
    offloaded = {(place.hostname, place.config) for place in groups if place.kind != "host"}
    return {
        place: own
        for place, own in groups.items()
        if place.kind != "host" or (place.hostname, place.config) not in offloaded
    }


def panel_groups(found: Sequence[Figure]) -> list[list[Figure]]:
    """The figures of each type in each leading place."""
    return [typed for own in _leading_places(found).values() for typed in by_type(own).values()]


def _host_beside(place: Place, ranking: Ranking) -> list[Figure]:
    """The CPU's figures from a device's node: of the same config, else compiler, else any."""
    on_host = ranking.on_hosts.get(place.hostname, []) * (place.kind != "host")
    closest = select(on_host, config=place.config) or select(on_host, compiler=place.compiler)
    return next(iter(by_place(closest or on_host).values()), [])


def _variant_bars(ranking: Ranking, shown: Sequence[Figure]) -> Bars:
    """A bar for each figure. The title gives the size if they share one, and a column if not."""
    row, sizes = shown[0].row, {figure.row.size for figure in shown}
    return Bars(
        figures=shown,
        title=joined(row.type, size_label(row.size) * (len(sizes) == 1), by=", ") or row.metric,
        label=lambda figure: variant_label(figure.row),
        size=lambda figure: short_size(figure.row.size) * (len(sizes) > 1),
        axis=ranking.measure if ranking.measure != row.unit else "",
    )


def with_shares(ranking: Ranking, place: Place, bars: Bars, *, at_any_size: bool = False) -> Bars:
    """Adds a column with each of that place's figures as a share of the reference's."""
    share_of = ranking.share if at_any_size else ranking.fair_share
    shares = {f: share for f in bars.figures if f.place == place and (share := share_of(f))}
    label = ranking.reference_label(place)
    return replace(
        bars,
        note=lambda figure: share_text(shares[figure]) if figure in shares else "",
        meter=lambda figure: shares.get(figure, 0.0),
        log=False if shares else bars.log,  # On any other scale, a tenth would look like most.
        note_heading=f"of {label.removeprefix('the ').removesuffix(' on the CPU')}",
    )


def _variant_panel(ranking: Ranking, own: list[Figure]) -> Bars:
    place, size = own[0].place, ranking.largest(own).row.size
    host = select(_host_beside(place, ranking), type=own[0].row.type)
    variants = _by_variant(host) + _by_variant(own)
    shown = [ranking.largest(select(alike, size=size) or alike) for alike in variants]
    subtitle = joined(place.compiler, f"beside {host[0].place.label}" if host else "", by="; ")
    if host and host[0].row.compiler != place.compiler:
        subtitle += f" under {host[0].row.config}"
    bars = replace(
        _variant_bars(ranking, shown), subtitle=subtitle, series=_hardware, colour=colour
    )
    return with_shares(ranking, place, bars)


def variants(ranking: Ranking, name: str, title: str, caption: str) -> list[Chart]:
    """For each device, every variant at its largest size, beside the CPU's."""
    charts = []
    for place, own in _leading_places(ranking.found).items():
        panels = [_variant_panel(ranking, typed) for typed in by_type(own).values()]
        device = "cpu" if place.kind == "host" else f"{place.kind}{place.device}"
        full_name = f"{name} {place.config} {device}"
        charts.append(Chart(full_name, f"{title} on {where(place)}", panels, caption))
    return charts


def _compiler_panel(ranking: Ranking, found: Sequence[Figure]) -> Bars:
    """Each variant under each config, at the largest size that most of them ran."""
    shown = []
    for alike in _by_variant(found):
        sizes = grouped(alike, lambda figure: figure.row.size)
        shown += sizes[max(sizes, key=lambda size: (len(sizes[size]), ranking.extent(size)))]
    several_nodes = len({figure.row.hostname for figure in shown}) > 1
    return replace(
        _variant_bars(ranking, shown),
        subtitle=shown[0].place.label,
        series=lambda f: f"{f.row.config} on {f.row.hostname}" if several_nodes else f.row.config,
    )


def compilers(ranking: Ranking, name: str = "") -> list[Chart]:
    """Each model of hardware that several configs ran on, with the first device of each config."""
    caption = (
        "Each variant at the largest size that its compilers share. "
        "To tell a real difference from noise, use offbench compare."
    )
    charts, groups = [], ranking.by_place
    for (kind, model), alike in grouped(groups, lambda place: (place.kind, place.name)).items():
        firsts = [same[0] for same in grouped(alike, lambda p: (p.hostname, p.config)).values()]
        if len(firsts) > 1:
            found = [figure for place in firsts for figure in groups[place]]
            panels = [_compiler_panel(ranking, typed) for typed in by_type(found).values()]
            hardware = model if kind == "gpu" and model else firsts[0].label
            title = joined(name, f"Compiler beside compiler on {hardware}", by=": ")
            charts.append(Chart(joined(name, "compilers", kind), title, panels, caption))
    return charts


def size_bars(ranking: Ranking, shown: Sequence[Figure], noun: str) -> Bars:
    """A group of bars for each size, where the sizes lie on no one axis."""
    place, by_size = shown[0].place, grouped(shown, lambda figure: figure.row.size)
    largest = sorted(by_size, key=ranking.extent)[-MOST_SIZES:]
    cut = f"the largest {MOST_SIZES} of {len(by_size)} {noun}" * (len(by_size) > MOST_SIZES)
    bars = replace(
        _variant_bars(ranking, [figure for size in largest for figure in by_size[size]]),
        title=joined(shown[0].row.type, cut, by=", ") or shown[0].row.metric,
        subtitle=where(place),
        label=lambda figure: figure.row.size,
        size=lambda _: "",
        series=lambda figure: variant_label(figure.row),
    )
    return with_shares(ranking, place, bars, at_any_size=True)


def _sweep_panel(ranking: Ranking, own: list[Figure]) -> Bars | Lines:
    row, place = own[0].row, own[0].place
    host = select(_host_beside(place, ranking), type=row.type)
    best = ranking.leader(host)
    shown = own + [
        f for f in host if f.row.reference or (best and f.row.variant == best.row.variant)
    ]
    sizes = {figure.row.size for figure in shown}
    names: dict[float, str] = {magnitude(size): size for size in sizes}
    if 0 in names or len(names) < len(sizes):
        return size_bars(ranking, own, "sizes")
    return Lines(
        figures=shown,
        title=row.type or row.metric,
        subtitle=where(place),
        axis=ranking.measure,
        x_axis="size",
        x_text=lambda x: names.get(x, ""),
        series=line_name,
        dashed=lambda figure: bool(figure.row.reference),
    )


def sweep(ranking: Ranking, name: str, title: str) -> Chart:
    """Each device's variants at every size, beside the CPU's best and its reference."""
    swept = (own for own in panel_groups(ranking.found) if len({f.row.size for f in own}) > 1)
    return Chart(name, title, [_sweep_panel(ranking, own) for own in swept])
