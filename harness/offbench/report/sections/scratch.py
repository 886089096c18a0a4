"""What a private scratch array costs in device memory and time, beside a workspace."""

from collections.abc import Iterator, Sequence

from offbench.analysis.cases import grouped, other_params
from offbench.analysis.sizes import magnitude, size_label
from offbench.findings import Figure, by_place, by_place_and, figures_of, select
from offbench.report.content import (
    Advice,
    Bars,
    Chart,
    Display,
    Lines,
    Question,
    Section,
    findings_on,
)
from offbench.report.sections.footprint import is_card_total
from offbench.results.row import Row
from offbench.words import joined, number, percent

BENCHMARKS = ("scratch",)
REMEDY = "workspace"
ON_STACKS = ("thread-private", "firstprivate")
ELEMENTS = {"f32": "floats", "f64": "doubles"}
AXES = {"device_mib": "MiB taken", "gflops": "GFLOP/s"}
WORTH_A_REMEDY = 2  # times the workspace's memory


def _length(figure: Figure) -> int:
    return magnitude(figure.param("scratch"))


def _array(figure: Figure) -> str:
    return f"{_length(figure):,} {ELEMENTS.get(figure.row.type, 'elements')}"


def _beside(figure: Figure, own: Sequence[Figure], variant: str, metric: str) -> Figure | None:
    """Another variant's figure, or another metric's, for the same work."""
    row = figure.row
    same = select(own, type=row.type, size=row.size, params=row.params)
    return next(iter(select(same, variant=variant, metric=metric)), None)


def _remedy(greedy: Figure, own: Sequence[Figure]) -> str:
    memory, speed = (_beside(greedy, own, REMEDY, metric) for metric in ("device_mib", "gflops"))
    before = _beside(greedy, own, greedy.row.variant, "gflops")
    if not (memory and speed and before and before.value > 0):
        return ""
    if greedy.value < WORTH_A_REMEDY * memory.value:
        change = memory.value / greedy.value - 1 if greedy.value > 0 else 0
        than = f", {percent(abs(change))} {'more' if change > 0 else 'less'}" * bool(change)
        return f" A workspace takes {memory.value:,.0f} MiB{than}, and so is no remedy here."
    return (
        f" A workspace does the same work in {memory.value:,.0f} MiB, "
        f"at {number(speed.value / before.value)} times the speed."
    )


def _finding(own: Sequence[Figure]) -> str:
    """Speaks of the plain thread-private array where it ran, else of the greediest variant."""
    taken = select(own, metric="device_mib")
    arrays = [figure for figure in taken if figure.row.variant != REMEDY]
    if not (chosen := select(taken, variant="thread-private") or arrays or taken):
        return ""
    greedy = max(chosen, key=lambda figure: (figure.value, _length(figure)))
    opening = _named(greedy)
    if greedy.place.kind != "gpu":
        return f"{opening} adds {greedy.value:,.1f} MiB of host memory. That says nothing of a GPU."
    held = _beside(greedy, own, greedy.row.variant, "held_mib")
    kept = f", and {held.value:,.0f} MiB stays held afterwards" if held else ""
    remedy = "" if greedy.row.variant == REMEDY else _remedy(greedy, own)
    shared = " These are the card's totals." if is_card_total(greedy) else ""
    return f"{opening} takes {greedy.value:,.0f} MiB of device memory{kept}.{remedy}{shared}"


def _on_gpus(found: Sequence[Figure], metric: str) -> list[Figure]:
    """Where the figure is this process's own."""
    return [f for f in select(found, metric=metric, device_kind="gpu") if not is_card_total(f)]


def _named(figure: Figure) -> str:
    given = joined(*other_params(figure.row, "scratch"))
    return joined(f"A “{figure.row.variant}” array of {_array(figure)}", given and f"({given})")


def _advice(same: Sequence[Figure]) -> Iterator[Advice]:
    for greedy in _on_gpus(same, "device_mib"):
        lean = _beside(greedy, same, REMEDY, "device_mib")
        is_on_stacks = greedy.row.variant in ON_STACKS
        if is_on_stacks and lean and greedy.value >= WORTH_A_REMEDY * lean.value > 0:
            yield Advice(
                greedy.value / lean.value,
                f"{_named(greedy)} takes {greedy.value:,.0f} MiB under {greedy.row.config}.",
                "libgomp keeps a stack for each warp that it launches."
                if greedy.place.is_gcc
                else "Every thread gets a stack for it.",
                f"A workspace takes {lean.value:,.0f} MiB (docs/scratch.md).",
            )


def _freeing(found: Sequence[Figure]) -> str:
    held = max(_on_gpus(found, "held_mib"), key=lambda figure: figure.value, default=None)
    if not held or held.value < 1:
        return ""
    return f"{_named(held)} leaves up to {held.value:,.0f} MiB ({held.row.config})."


def _work(figure: Figure) -> str:
    """All that two figures must share to be set side by side, but the array's length."""
    row = figure.row
    return ", ".join([row.type, size_label(row.size), *other_params(row, "scratch")])


def _at_longest(own: Sequence[Figure]) -> list[Bars]:
    longest = max(own, key=_length)
    there = [figure for figure in own if _length(figure) == _length(longest)]
    held = {f.row.variant: f"{f.value:,.0f}" for f in select(there, metric="held_mib")}
    return [
        Bars(
            figures=select(there, metric=metric),
            subtitle=f"{_array(longest)}; {_work(longest)}",
            axis=axis,
            log=False,
            note=lambda f: held.get(f.row.variant, "") if f.row.metric == "device_mib" else "",
            note_heading="held" if metric == "device_mib" else "",
        )
        for metric, axis in AXES.items()
    ]


def _against_length(own: Sequence[Figure]) -> list[Lines]:
    lines = grouped(own, lambda f: (f.row.variant, f.row.metric)).values()
    swept = [figure for line in lines if len(line) > 1 for figure in line]
    return [
        Lines(
            figures=select(swept, metric=metric),
            subtitle=_work(own[0]),
            series=lambda figure: figure.row.variant,
            axis=axis,
            x=_length,
            x_axis="length of the scratch array",
        )
        for metric, axis in AXES.items()
    ]


def section(rows: Sequence[Row]) -> Section:
    found = list(filter(_length, figures_of("scratch", rows)))
    groups = by_place_and(found, _work)
    return Section(
        "Private scratch arrays",
        findings=findings_on(by_place(found).values(), lambda own: [_finding(own)]),
        display=Display.FOLDED,
        advice=[each for group in groups for each in _advice(group)],
        answers={Question.FREEING: _freeing(found)},
        charts=[
            Chart(
                "scratch",
                "Device memory and speed, by where the array lies",
                [panel for group in groups for panel in _at_longest(group)],
                "Memory includes the matrices, and is counted from after the device was opened. "
                "“Held” is the MiB that stays once they are unmapped.",
            ),
            Chart(
                "scratch-length",
                "Device memory and speed against the array's length",
                [panel for group in groups for panel in _against_length(group)],
            ),
        ],
    )
