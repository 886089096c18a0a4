"""SUMMA: its speed and memory as ranks are added, what overlap hides, and a projection."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from offbench.analysis.cases import grouped, other_params
from offbench.analysis.projection.ranks import has_own_gpus, sharing
from offbench.analysis.sizes import size_label
from offbench.findings import Figure, by_place_and, figures, select
from offbench.findings.projection import inputs_of
from offbench.report.content import Bars, Chart, Display, Section, Table, findings_on, leading
from offbench.report.sections import projection
from offbench.results.row import Row
from offbench.words import counted, joined, number, percent

BENCHMARKS = ("mpi-matmul",)
PHASES = {"compute_time": "computing", "wait_time": "waiting"}
MEMORY = "memory_per_rank"


def _problem(figure: Figure) -> str:
    row = figure.row
    each = " a rank" if row.param("scaling") == "weak" else ""
    chosen = [pair.replace("=", " ", 1) for pair in other_params(row, "scaling", "gpus", "nodes")]
    return ", ".join([f"{row.type} at {size_label(row.size)}{each}", *chosen])


def _ranks(figure: Figure) -> str:
    row = figure.row
    gpus = row.param("gpus") if sharing([row]) else None
    return counted(row.ranks, "rank") + (f" on {counted(gpus, 'GPU')}" if gpus else "")


def _label(figure: Figure) -> str:
    return _ranks(figure) + ("" if figure.row.variant == "summa" else f", {figure.row.variant}")


def _overlapped(series: Sequence[Figure], metric: str) -> list[Figure]:
    return [figure for figure in select(series, variant="summa", metric=metric) if figure.value > 0]


def _speed(series: Sequence[Figure]) -> Iterator[str]:
    speeds = _overlapped(series, "gflops")
    if not speeds:
        return
    subject = f"SUMMA in {_problem(series[0])}"
    apart = [figure for figure in speeds if has_own_gpus(figure.row)]
    first, last = speeds[0], speeds[-1]
    if len(apart) > 1:
        first, last = apart[0], apart[-1]
        share = last.value / first.value * first.row.ranks / last.row.ranks
        yield (
            f"{subject} runs at {number(last.value)} GFLOP/s on {last.row.ranks} GPUs, "
            f"{percent(share)} of perfect scaling from {first.row.ranks}."
        )
        return
    ends = [f"{number(f.value)} GFLOP/s with {_ranks(f)}" for f in dict.fromkeys((first, last))]
    shared = sharing(figure.row for figure in speeds)
    yield f"{subject} runs at {' and '.join(ends)}." + (
        f" The {shared}, so this is not scaling." * bool(shared)
    )


def _overlap(series: Sequence[Figure]) -> Iterator[str]:
    for waiting in reversed(_overlapped(series, "wait_time")):
        row = waiting.row
        without = select(series, variant="no-overlap", metric=row.metric, params=row.params)
        if row.ranks > 1 and (same := select(without, ranks=row.ranks)):
            yield (
                f"With {row.ranks} ranks it waits {number(waiting.value)} ms, and "
                f"{number(same[0].value)} ms without overlap."
            )
            return


def _memory(series: Sequence[Figure]) -> Iterator[str]:
    held = _overlapped(series, MEMORY)
    if len(held) > 1:
        first, last = held[0], held[-1]
        yield (
            f"To what a rank already held, this adds {number(first.value)} MiB with "
            f"{counted(first.row.ranks, 'rank')} and {number(last.value)} MiB with "
            f"{last.row.ranks}."
        )


def _product(figure: Figure) -> object:
    row = figure.row
    return row.config, row.device_kind, row.hostname, row.type, row.size


def _one_process(series: Sequence[Figure], alone: Mapping[object, list[Figure]]) -> Iterator[str]:
    row, spread = series[0].row, alone.get(_product(series[0]))
    if spread and row.param("scaling") != "weak":
        devices = counted(spread[0].param("devices") or 1, "device")
        speed = number(spread[0].value)
        yield f"One process with {devices} (“multi-device”) runs at {speed} GFLOP/s."


def _bars(series: Sequence[Figure], metrics: Collection[str]) -> Bars:
    shared = sharing(figure.row for figure in series)
    return Bars(
        figures=[figure for figure in series if figure.row.metric in metrics],
        subtitle=_problem(series[0]) + (f"; {shared}: not scaling" if shared else ""),
        label=_label,
        series=lambda figure: PHASES.get(figure.row.metric, ""),
        log=False,
    )


def _projection(found: Sequence[Figure]) -> list[Table]:
    inputs = inputs_of(select(found, device_kind="gpu"), "f64")
    if not (machine := inputs.machine()) or inputs.link_lacks:
        return []
    table = projection.speeds_table((projection.SIDE,) * 3, "f64", machine)
    title = f"Projection, not a measurement: SUMMA in f64 at n = {projection.SIDE}"
    caption = f"A model fed with: {'; '.join(projection.sources(inputs))}. {table.caption}"
    return [replace(table, title=title, caption=caption)]


def section(rows: Sequence[Row]) -> Section:
    found = figures(rows)
    ordered = sorted(select(found, benchmark="mpi-matmul"), key=lambda figure: figure.row.ranks)
    everything = by_place_and(ordered, _problem)
    alone = grouped(select(found, variant="multi-device", metric="gflops"), _product)

    def in_full(series: Sequence[Figure]) -> Iterator[str]:
        for speed in _speed(series):
            yield joined(speed, *_overlap(series), *_memory(series), *_one_process(series, alone))

    def chart(name: str, title: str, metrics: Collection[str], caption: str = "") -> Chart:
        return Chart(f"mpi-matmul-{name}", title, [_bars(s, metrics) for s in everything], caption)

    return Section(
        "Matrix multiplication over MPI",
        findings=findings_on(everything, in_full),
        charts=[
            chart("speed", "Speed of all ranks together", ["gflops"]),
            chart("time", "Computing and waiting", PHASES, "On the rank that computed longest."),
            chart("memory", "Memory added to each rank", [MEMORY], "What the case added, at most."),
        ],
        tables=_projection(found),
        headlines=leading(findings_on(everything, _speed)),
        display=Display.FOLDED,
    )
