"""Pageable, pinned or managed: what a copy costs from each, and which makes a whole job fastest."""

from collections.abc import Collection, Iterator, Sequence

from offbench.analysis.cases import Place, grouped, place_of
from offbench.findings import Figure, by_place, figures_of, order, select, size_of
from offbench.findings.ranking import Ranking
from offbench.report.content import (
    BLACK,
    BLUE,
    GREEN,
    ORANGE,
    PURPLE,
    Advice,
    Bars,
    Chart,
    Display,
    Lines,
    Question,
    Section,
    findings_on,
    leading,
)
from offbench.report.sections.generic.sentences import beside_reference
from offbench.results.row import Row
from offbench.words import bytes_text, joined, listed, number, sentence, times_text

BENCHMARKS = ("transfer",)

DIRECTIONS = {"h2d": "to the device", "d2h": "to the host"}
METHOD_COLOURS = {"map": ORANGE, "update": BLUE, "memcpy": GREEN}
KIND_COLOURS = {"pageable": ORANGE, "pinned": BLUE, "managed": GREEN}
SLOW_BECAUSE = {
    "pageable": "The driver copies it through a buffer of its own.",
    "managed": "Its pages move when they are touched.",
}


def _method(figure: Figure) -> str:
    return figure.row.variant.partition("-")[0]


def _kind(figure: Figure) -> str:
    return figure.row.variant.partition("-")[2]


def _work(job: Figure) -> str:
    return joined(bytes_text(size_of(job)), job.row.params, by=" with ")


def _fullest(found: Sequence[Figure]) -> list[Figure]:
    """The largest of the sizes at which the most variants ran."""
    cases = grouped(found, lambda figure: (size_of(figure), figure.row.params))
    return max(cases.values(), key=lambda same: (len(same), size_of(same[0])), default=[])


def _latencies(own: Sequence[Figure]) -> list[Figure]:
    times = [figure for figure in own if figure.row.metric in ("h2d_us", "d2h_us")]
    smallest = min(map(size_of, times), default=0)
    return [figure for figure in times if size_of(figure) == smallest]


def _best_send(own: Sequence[Figure], kind: str) -> Iterator[str]:
    """At the largest size that ran, beside the driver where it ran too."""
    sent = [figure for figure in select(own, metric="h2d_gbps") if _kind(figure) == kind]
    copies = Ranking(sent)
    openmp = select(sent, reference="")
    if best := max(
        openmp, key=lambda f: (bool(copies.share(f)), size_of(f), f.value), default=None
    ):
        said = f"{bytes_text(size_of(best))} of {kind} memory at up to {number(best.value)} GB/s"
        beside = beside_reference(copies, best) * (kind == "pinned")
        yield joined(said, best.row.params, beside and f"({beside}'s own copy)")


def _jobs(own: Sequence[Figure]) -> Iterator[str]:
    jobs = {figure.row.variant: figure for figure in _fullest(select(own, metric="job_ms"))}
    if not jobs:
        return
    best = min(jobs.values(), key=lambda figure: figure.value)
    rivals = [
        f"{number(jobs[name].value)} for {name}"
        for name in ("job-pageable", "job-pinned", "job-managed")
        if name in jobs and jobs[name] is not best
    ]
    against = f", against {listed(rivals)}" if rivals else ""
    yield (
        f"the quickest whole job on {bytes_text(size_of(best))} is {best.row.variant}: "
        f"{number(best.value)} ms{against}{best.row.params and f' ({best.row.params})'}"
    )
    if (mixed := jobs.get("job-mixed")) and (pinned := jobs.get("job-pinned")):
        yield (
            "copying between a pinned and a managed buffer on the host makes the job take "
            f"{mixed.value / pinned.value:,.1f} times as long as from pinned memory alone"
        )


def _plain_jobs(own: Sequence[Figure]) -> dict[str, Figure]:
    """On a GPU, the job without a pipeline by its kind of memory, the quickest first."""
    jobs = select(own, metric="job_ms", device_kind="gpu")
    plain = _fullest([job for job in jobs if _method(job) == "job" and _kind(job) in KIND_COLOURS])
    return {_kind(job): job for job in sorted(plain, key=lambda job: job.value)}


def _advice(jobs: dict[str, Figure]) -> Iterator[Advice]:
    for kind, cause in SLOW_BECAUSE.items():
        if (slow := jobs.get(kind)) and (pinned := jobs.get("pinned")):
            times = slow.value / pinned.value
            yield Advice(
                times,
                f"A job on {_work(slow)} takes {times_text(times)} as long from "
                f"{kind} memory as from pinned, under {slow.row.config}.",
                cause,
                "Pin large buffers, and keep them mapped (docs/transfer.md).",
            )


def _winner(jobs: dict[str, Figure]) -> str:
    """The kind of memory that is quickest beyond noise, if any."""
    best, *rest = jobs.values()
    return _kind(best) if rest and order(best, rest[0]) else ""


def _answer(each: Sequence[dict[str, Figure]]) -> str:
    """From the first config that ran the most kinds, and any other that has another winner."""
    jobs = max(each, key=len, default={})
    if len(jobs) <= 1:
        return ""
    best, choice = next(iter(jobs.values())), _winner(jobs)
    times = listed(f"{number(job.value)} ms {kind}" for kind, job in jobs.items())
    winners = (own[kind] for own in each if own and (kind := _winner(own)) not in ("", choice))
    rivals = listed(f"{_kind(job)} wins under {job.row.config}" for job in winners)
    return joined(
        f"{choice.capitalize() or 'No clear winner'}: under {best.row.config}, a job on "
        f"{_work(best)} takes {times}.",
        rivals and sentence(rivals),
        "For managed: offbench run --suite managed" * ("managed" not in jobs),
    )


def _clauses(own: Sequence[Figure], unpinned: Collection[Place]) -> Iterator[str]:
    if speeds := [*_best_send(own, "pageable"), *_best_send(own, "pinned")]:
        yield f"OpenMP sends {listed(speeds)}"
    yield from _jobs(own)
    if sent := select(_latencies(own), metric="h2d_us", reference=""):
        quickest = min(figure.value for figure in sent)
        yield f"sending {bytes_text(size_of(sent[0]))} takes {number(quickest)} µs at best"
    if own[0].place in unpinned:
        yield "the allocator trait omp_atk_pinned is accepted, but pins nothing"


def _bandwidth_panel(own: Sequence[Figure], direction: str) -> Lines:
    return Lines(
        figures=select(own, metric=f"{direction}_gbps"),
        subtitle=DIRECTIONS[direction],
        x_axis="size of the copy",
        x_text=bytes_text,
        series=lambda f: f.row.variant,
        colour=lambda f: BLACK if f.row.reference else METHOD_COLOURS.get(_method(f), PURPLE),
        dashed=lambda f: _kind(f) == "pageable",
        log=False,
    )


def _latency_panel(own: Sequence[Figure]) -> Bars:
    smallest = _latencies(own)
    return Bars(
        figures=smallest,
        subtitle=bytes_text(size_of(smallest[0])) if smallest else "",
        series=lambda f: DIRECTIONS.get(f.row.metric[:3], f.row.metric),
        axis="µs (lower is better)",
    )


def _job_panel(own: Sequence[Figure]) -> Bars:
    jobs = _fullest(select(own, metric="job_ms"))
    return Bars(
        figures=jobs,
        subtitle=f"{bytes_text(size_of(jobs[0]))}, {jobs[0].row.params}" if jobs else "",
        colour=lambda f: KIND_COLOURS.get(_kind(f), PURPLE),
        axis="ms (lower is better)",
    )


def section(rows: Sequence[Row]) -> Section:
    found = figures_of("transfer", rows)
    places = by_place(f for f in found if size_of(f) > 0 and f.value > 0).values()
    charts = [
        Chart(
            "transfer-bandwidth",
            "Bandwidth against the size of a copy",
            [_bandwidth_panel(own, way) for own in places for way in DIRECTIONS],
            "Dashed lines are pageable memory. A map also allocates or frees.",
        ),
        Chart("transfer-latency", "The time of the smallest copy", [*map(_latency_panel, places)]),
        Chart(
            "transfer-job",
            "One whole job: send, compute, fetch, and read on the host",
            [*map(_job_panel, places)],
            "A pipeline does the job in eight parts, with nowait and depend.",
        ),
    ]
    asked = (row for row in rows if row.variant == "update-trait")
    unpinned = {place_of(row) for row in asked if "the driver says" in row.note}
    findings = findings_on(places, lambda own: map(sentence, _clauses(own, unpinned)))
    jobs = list(map(_plain_jobs, places))
    return Section(
        "Transfers",
        findings,
        charts,
        headlines=leading(findings, 2),
        display=Display.FOLDED,
        advice=[each for own in jobs for each in _advice(own)],
        answers={Question.HOST_MEMORY: _answer(jobs)},
    )
