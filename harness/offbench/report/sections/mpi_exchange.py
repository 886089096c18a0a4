"""Messages between ranks' devices: the fastest variant, and whether `direct` is what it claims."""

from collections.abc import Iterator, Sequence

from offbench.analysis.cases import other_params, place_of
from offbench.analysis.projection.ranks import sharing
from offbench.findings import Figure, by_place_and, figures_of, order, select, size_of
from offbench.report.content import (
    Advice,
    Chart,
    Display,
    Finding,
    Lines,
    Section,
    findings_on,
    leading,
)
from offbench.results.row import Row
from offbench.words import bytes_text, counted, joined, listed, number, sentence

BENCHMARKS = ("mpi-exchange",)


def _setting(figure: Figure) -> str:
    row = figure.row
    nodes = f" on {count} nodes" if (count := row.param("nodes")) else ""
    ranks = counted(row.ranks, "rank")
    who = "between two ranks" if row.param("pattern") == "pair" else f"in a halo of {ranks}"
    others = other_params(row, "pattern", "transport", "gpus", "nodes")
    details = joined(row.param("transport"), sharing([row]), *others, by="; ")
    return f"{who}{nodes}" + (f" ({details})" if details else "")


def _at(size: int, found: Sequence[Figure]) -> list[Figure]:
    return [figure for figure in found if size_of(figure) == size]


def _summary(own: Sequence[Figure]) -> Iterator[str]:
    parts = []
    for metric, end, sign in (("bandwidth", max, -1), ("latency", min, 1)):
        if found := select(own, metric=metric):
            size = end(map(size_of, found))
            ranked = sorted(_at(size, found), key=lambda figure: sign * figure.value)
            unit = ranked[0].row.unit.replace("us", "µs")
            values = listed(f"{number(f.value)} {unit} {f.row.variant}" for f in ranked)
            parts.append(f"{metric} at {bytes_text(size)} is {values}")
    yield sentence(f"{_setting(own[0])}, {'; '.join(parts)}")


def _slow_direct(own: Sequence[Figure]) -> Iterator[Advice]:
    direct, staged = (select(own, metric="bandwidth", variant=v) for v in ("direct", "staged"))
    size = max({*map(size_of, direct)} & {*map(size_of, staged)}, default=0)
    if not size:
        return
    by_address, by_host = _at(size, direct)[0], _at(size, staged)[0]
    if by_address.value > 0 and order(by_address, by_host) < 0:
        yield Advice(
            by_host.value / by_address.value,
            f"“direct” is slower than “staged” over the transport "
            f"{by_address.row.param('transport')}: {number(by_address.value)} against "
            f"{number(by_host.value)} GB/s at {bytes_text(size)}, {_setting(by_address)}, "
            f"under {by_address.row.config}.",
            "The MPI takes device addresses, but probably copies through the host.",
            "With Open MPI on one node, try --mca pml ob1 --mca btl self,smcuda.",
        )


def _unaware(rows: Sequence[Row]) -> list[Finding]:
    direct = [r for r in rows if (r.benchmark, r.variant) == ("mpi-exchange", "direct")]
    skipped = [row for row in direct if row.status == "skipped" and "CUDA-aware" in row.note]
    return [Finding(place_of(row), f"“direct” did not run: {row.note}.") for row in skipped[:1]]


def _lines(own: Sequence[Figure], metric: str) -> Lines:
    return Lines(
        figures=select(own, metric=metric),
        subtitle=_setting(own[0]),
        series=lambda figure: figure.row.variant,
        axis="µs" if metric == "latency" else "",
        x_axis="message size",
        x_text=bytes_text,
    )


def section(rows: Sequence[Row]) -> Section:
    found = [f for f in figures_of("mpi-exchange", rows) if size_of(f)]
    settings = by_place_and(found, _setting)
    summaries = findings_on(settings, _summary)
    warnings = findings_on(settings, lambda own: (joined(*a[1:]) for a in _slow_direct(own)))
    on_gpus = (own for own in settings if own[0].place.kind == "gpu")
    shared = any(f.row.device_kind == "gpu" and sharing([f.row]) for f in found)
    caption = "Ranks that share a GPU cross no link between GPUs." if shared else ""
    charts = [
        Chart(f"mpi-exchange-{metric}", title, [_lines(own, metric) for own in settings], caption)
        for metric, title in (
            ("bandwidth", "Bytes that a rank sends per second"),
            ("latency", "Time for one message, or for one halo exchange"),
        )
    ]
    return Section(
        "Messages between devices",
        [*warnings, *summaries, *_unaware(rows)],
        charts,
        headlines=[*leading(summaries), *leading(warnings)],
        display=Display.FOLDED,
        advice=[each for own in on_gpus for each in _slow_direct(own)],
    )
